/** An editor's side of the protocol, talking to a language server in a process of its own. */
import { spawn } from 'node:child_process';
import { EventEmitter, on, once } from 'node:events';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  TextDocumentSyncKind,
  type CompletionItem,
  type CompletionList,
  type Diagnostic,
  type InitializeResult,
  type MessageConnection,
  type PublishDiagnosticsParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';

export class LspClient {
  readonly connection: MessageConnection;
  readonly process;
  capabilities: ServerCapabilities = {};
  private readonly documents = new Map<string, TextDocument>();
  private readonly latest = new Map<string, PublishDiagnosticsParams>();
  private readonly published = new EventEmitter();

  /** `args` are Node's. */
  constructor(args: string[]) {
    this.process = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    this.connection = createMessageConnection(this.process.stdout, this.process.stdin);
    this.connection.onNotification('textDocument/publishDiagnostics', (params: PublishDiagnosticsParams) => {
      this.latest.set(params.uri, params);
      this.published.emit('any');
    });
    this.connection.listen();
  }

  async initialize(folder: string, initializationOptions?: unknown, capabilities = {}): Promise<void> {
    const rootUri = pathToFileURL(folder).href;
    const params = { processId: process.pid, rootUri, rootPath: folder, capabilities, initializationOptions };
    ({ capabilities: this.capabilities } = await this.connection.sendRequest<InitializeResult>('initialize', params));
    await this.connection.sendNotification('initialized', {});
  }

  open(uri: string, languageId: string, text: string): Promise<void> {
    this.documents.set(uri, TextDocument.create(uri, languageId, 1, text));
    return this.connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId, version: 1, text },
    });
  }

  /** Replaces `removed` characters at an offset. */
  edit(uri: string, offset: number, text: string, removed = 0): Promise<void> {
    const document = this.documents.get(uri)!;
    const change = { range: { start: document.positionAt(offset), end: document.positionAt(offset + removed) }, text };
    TextDocument.update(document, [change], document.version + 1);
    const sync = this.capabilities.textDocumentSync;
    const isIncremental = (typeof sync === 'object' ? sync.change : sync) === TextDocumentSyncKind.Incremental;
    return this.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version: document.version },
      contentChanges: [isIncremental ? change : { text: document.getText() }],
    });
  }

  /** A request about a document, at an offset that is by default its end. */
  ask<T>(method: string, uri: string, offset = Infinity, more: object = {}): Promise<T> {
    const position = this.documents.get(uri)!.positionAt(offset);
    return this.connection.sendRequest<T>(method, { textDocument: { uri }, position, ...more });
  }

  async complete(uri: string, offset?: number): Promise<CompletionItem[]> {
    const list = await this.ask<CompletionList | CompletionItem[]>('textDocument/completion', uri, offset);
    return Array.isArray(list) ? list : list.items;
  }

  /** Waits for diagnostics of the current version that pass a test. */
  async diagnostics(uri: string, wanted: (list: Diagnostic[]) => boolean = () => true): Promise<Diagnostic[]> {
    const events = on(this.published, 'any');
    try {
      for (; ; await events.next()) {
        const { version, diagnostics } = this.latest.get(uri) ?? {};
        const isCurrent = version === undefined || version === this.documents.get(uri)?.version;
        if (diagnostics && isCurrent && wanted(diagnostics)) return diagnostics;
      }
    } finally {
      await events.return?.();
    }
  }

  /** Gives the exit status. */
  async stop(): Promise<number> {
    const exited = once(this.process, 'exit');
    await this.connection.sendRequest('shutdown');
    await this.connection.sendNotification('exit');
    const [status] = (await exited) as [number];
    this.connection.dispose();
    return status;
  }
}
