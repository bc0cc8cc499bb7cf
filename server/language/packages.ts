/** Keeps the diagnostics of SSIS files up to date, open or not: few people open a package as text. */
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { CancellationToken, CodeAction, CodeActionParams, Connection } from 'vscode-languageserver';
import { messageOf } from '../../core/errors';
import { Consulted } from '../../core/workspace/consulted';
import { byFolder, isSsisName, pathOf, uriOf } from '../../core/workspace/scripts';
import { normalized } from './documents';
import { checkRequest, fixesRequest, type PackageReport } from './package-protocol';
import { PackageThread } from './package-thread';
import type { Session } from './session';
import { PAUSE_MS } from './validator';

/** The thread is ended after this long with nothing to do, which gives back its memory. */
const IDLE_MS = 60_000;

interface Known {
  consulted: Consulted;
  siblings: string[];
  /** What was last sent, and to which spelling of the URI. */
  sent: { uri: string; diagnostics: string };
  /** Of an open file: the version that was checked, and the thread that holds its findings. */
  open?: { version: number; thread: PackageThread };
}

const folderOf = (uri: string): string => uri.slice(0, uri.lastIndexOf('/'));
const nameOf = (uri: string): string => basename(pathOf(uri) ?? '').toLowerCase();
const WHOLE_FOLDER = '*';

export class Packages {
  private readonly known = new Map<string, Known>();
  private readonly due = new Set<string>();
  private timer?: NodeJS.Timeout;
  private running = Promise.resolve();
  private turn: Promise<unknown> = Promise.resolve();
  private thread?: PackageThread;
  private idleTimer?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly session: Session,
  ) {
    session.documents.texts.onDidChangeContent(({ document }) => {
      if (isSsisName(document.uri)) this.schedule([normalized(document.uri)]);
    });
  }

  get uris(): string[] {
    return [...this.known.keys()];
  }

  /** A project's files bear on its whole folder, and a package only on those whose check looked at it. */
  changed(uris: string[]): void {
    const byFolderUri = new Map<string, Set<string>>();
    for (const uri of uris) {
      const names = byFolderUri.get(folderOf(uri)) ?? new Set();
      byFolderUri.set(folderOf(uri), names.add(/\.dtsx$/i.test(uri) ? nameOf(uri) : WHOLE_FOLDER));
    }
    const affected = [...this.known].flatMap(([uri, { siblings }]) => {
      const names = byFolderUri.get(folderOf(uri));
      return names && [WHOLE_FOLDER, ...siblings].some((name) => names.has(name)) ? uri : [];
    });
    this.schedule([...uris, ...affected]);
  }

  /** Only an open package is compared with the database. */
  worldChanged(isDatabase: boolean): void {
    const { settings } = this.session;
    this.schedule(
      [...this.known].flatMap(([uri, { consulted, open }]) =>
        (isDatabase && open) || consulted.isStale(settings) ? uri : [],
      ),
    );
  }

  async codeActions(
    { textDocument: { uri }, range }: CodeActionParams,
    token: CancellationToken,
  ): Promise<CodeAction[]> {
    const file = pathOf(uri);
    return this.inTurn(async (thread) => {
      const document = this.session.documents.texts.get(uri);
      if (!file || !document || token.isCancellationRequested) return [];
      const { version } = document;
      const open = this.known.get(uriOf(file))?.open;
      if (open?.version !== version || open.thread !== thread) await this.check(thread, file, false);
      const actions = await thread.connection.sendRequest(fixesRequest, { file, uri, range });
      return document.version === version ? actions : [];
    });
  }

  private schedule(uris: string[]): void {
    if (uris.length === 0) return;
    for (const uri of uris) this.due.add(uri);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void (this.running = this.running.then(() => this.run())), PAUSE_MS);
  }

  private async run(): Promise<void> {
    await this.session.indexing;
    const files = byFolder([...this.due].flatMap((uri) => pathOf(uri) ?? []));
    this.due.clear();
    for (const [index, file] of files.entries()) {
      await this.inTurn((thread) => this.check(thread, file, index > 0)).catch((error: unknown) =>
        this.connection.console.error(`Checking ${file} failed: ${messageOf(error)}`),
      );
    }
  }

  /** One piece of work at a time, so that what has gone stale while it waited is never begun. */
  private inTurn<T>(work: (thread: PackageThread) => Promise<T>): Promise<T> {
    const result = this.turn.then(async () => {
      clearTimeout(this.idleTimer);
      const thread = this.thread?.hasEnded === false ? this.thread : (this.thread = new PackageThread());
      try {
        return await work(thread);
      } finally {
        this.idleTimer = setTimeout(() => thread.stop(), IDLE_MS);
      }
    });
    this.turn = result.catch(() => undefined);
    return result;
  }

  private async check(thread: PackageThread, file: string, continues: boolean): Promise<void> {
    const { session } = this;
    const { settings, metadata } = session;
    const key = uriOf(file);
    const document = session.documents.named(key);
    const version = document?.version;
    const isWanted = document !== undefined || (session.isInFolders(key) && existsSync(file));
    const { answers } = metadata;
    const consulted = new Consulted(session.workspace.definitions, settings);
    // A file that is not open is no reason to connect to a database.
    thread.answer = (question) =>
      'name' in question ? consulted.named(question.name) : document && metadata.get(question.kind, ...question.args);
    const check = { file, text: document?.getText(), settings, continues };
    const report = await thread.connection.sendRequest(checkRequest, check);
    const { diagnostics, siblings }: PackageReport = isWanted ? report : { diagnostics: [], siblings: [] };

    const earlier = this.known.get(key)?.sent;
    const uri = document?.uri ?? earlier?.uri ?? key;
    const sent = { uri, diagnostics: JSON.stringify([version, diagnostics]) };
    const open = version === undefined ? undefined : { version, thread };
    if (isWanted) this.known.set(key, { consulted, siblings, sent, open });
    else this.known.delete(key);
    // The index, the settings or the database may have had news while the thread worked.
    if (isWanted && (consulted.isStale(session.settings) || (open && metadata.answers !== answers)))
      this.schedule([key]);
    const isNews = earlier ? earlier.diagnostics !== sent.diagnostics : diagnostics.length > 0 || open !== undefined;
    if (isNews) await this.connection.sendDiagnostics({ uri, version, diagnostics });
  }
}
