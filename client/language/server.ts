/** The connection to the language server: settings and metadata go in. */
import * as vscode from 'vscode';
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  TransportKind,
  type LanguageClientOptions,
} from 'vscode-languageclient/node';
import { messageOf } from '../../core/errors';
import { answerMetadata, type Databases } from '../../core/language/metadata/answer';
import {
  Method,
  type EditorSettings,
  type InitializationOptions,
  type MetadataQuery,
  type StatementAtParams,
  type StatementAtResult,
} from '../../core/language/protocol';
import { withoutIcons } from '../ui/errors';
import { offerHplsql } from './offer-hplsql';

export interface MetadataSource extends Databases {
  /** Fires when the connection changes, or a script ran DDL. */
  onDidChange: vscode.Event<void>;
}

export interface RunningServer {
  statementAt(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Range | undefined>;
  stop(): Promise<void>;
}

export async function startServer(
  context: vscode.ExtensionContext,
  source: MetadataSource,
  documentSelector: LanguageClientOptions['documentSelector'],
): Promise<RunningServer> {
  const client = new LanguageClient(
    'etlops',
    'ETL Ops Language Server',
    { module: context.asAbsolutePath('dist/language-server.js'), transport: TransportKind.ipc },
    {
      documentSelector,
      initializationOptions: (): InitializationOptions => ({ etlopsClient: true, settings: readSettings() }),
      middleware: {
        async provideCompletionItem(document, position, trigger, token, next) {
          const list = await next(document, position, trigger, token);
          (Array.isArray(list) ? list : list?.items)?.forEach(showAsWritten);
          return list;
        },
      },
    },
  );

  client.onRequest(Method.metadata, async (query: MetadataQuery): Promise<unknown> => {
    try {
      return (await answerMetadata(query, source)) ?? null;
    } catch (error) {
      client.warn(`Could not read ${query.kind} from the database: ${messageOf(error)}`, undefined, false);
      return null;
    }
  });
  client.onRequest(
    Method.taskMappings,
    // A task that is gone leaves a document of plain SQL.
    async ({ uri }: { uri: string }): Promise<unknown> =>
      (await vscode.commands.executeCommand('etlops.taskContext', uri).then(undefined, () => undefined)) ?? null,
  );
  client.onNotification(Method.looksLikeHplsql, ({ uri }: { uri: string }) =>
    offerHplsql(vscode.Uri.parse(uri), context.workspaceState),
  );
  await client.start();

  const sendSettings = (): Promise<void> =>
    client.sendNotification(DidChangeConfigurationNotification.type, { settings: { etlops: readSettings() } });
  const listeners = vscode.Disposable.from(
    source.onDidChange(() => client.sendNotification(Method.metadataChanged)),
    vscode.extensions.onDidChange(sendSettings),
    vscode.workspace.onDidChangeWorkspaceFolders(sendSettings),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('etlops') && sendSettings()),
  );

  return {
    async statementAt(document, position) {
      const params: StatementAtParams = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
      const range = await client.sendRequest<StatementAtResult>(Method.statementAt, params);
      return client.protocol2CodeConverter.asRange(range);
    },
    stop() {
      listeners.dispose();
      return client.stop();
    },
  };
}

/** The list of suggestions would draw the `$(Db)` of a SQLCMD name as an icon. */
function showAsWritten(item: vscode.CompletionItem): void {
  const written = typeof item.label === 'string' ? { label: item.label } : item.label;
  if (!written.label.includes('$(')) return;
  item.filterText ??= written.label;
  item.label = { ...written, label: withoutIcons(written.label) };
}

/** Only what the server needs: the section also holds the connections. */
function readSettings(): EditorSettings {
  const settings = vscode.workspace.getConfiguration('etlops');
  const basics = settings.get<'auto' | 'on' | 'off'>('tsql.basics', 'auto');
  const leaveToMssql = basics === 'auto' && vscode.extensions.getExtension('ms-mssql.mssql') !== undefined;
  const siteFiles = (vscode.workspace.workspaceFolders ?? []).map(({ uri }): [string, string] => [
    uri.toString(),
    vscode.workspace.getConfiguration('etlops', uri).get('hplsql.siteFile', ''),
  ]);
  return {
    diagnostics: { disabled: settings.get('diagnostics.disabled') },
    hplsql: {
      hiveVersion: settings.get('hplsql.hiveVersion'),
      siteFile: settings.get('hplsql.siteFile'),
      siteFiles: Object.fromEntries(siteFiles),
    },
    tsql: { basics: leaveToMssql ? 'off' : basics },
  };
}
