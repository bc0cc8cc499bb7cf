/** The language server: its life cycle, and the news that it takes from the editor. */
import {
  createConnection,
  DidChangeWatchedFilesNotification,
  TextDocumentSyncKind,
  WatchKind,
  type Connection,
} from 'vscode-languageserver/node';
import { Method, type EditorSettings } from '../../core/language/protocol';
import { version } from '../../package.json';
import { featureCapabilities, registerFeatures } from './features';
import { Session } from './session';

const WATCHED = '**/{*.sql,*.hplsql,*.hpl,*hplsqlrc,hplsql-site.xml,*.dtsx,*.dtproj,*.conmgr,project.params}';

export function serveOnStdio(): void {
  serve(createConnection(process.stdin, process.stdout));
}

export function serve(connection: Connection): void {
  const session = new Session(connection);

  connection.onInitialize((params) => {
    session.initialize(params);
    return {
      serverInfo: { name: 'etlops', version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
        ...featureCapabilities(session),
      },
    };
  });

  connection.onInitialized(() => {
    const { workspace } = session.client;
    if (workspace?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) =>
        session.changeFolders(
          added.map(({ uri }) => uri),
          removed.map(({ uri }) => uri),
        ),
      );
    }
    if (workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      const anyCase = WATCHED.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
      const watchers = [{ globPattern: anyCase }, { globPattern: '**/*', kind: WatchKind.Create | WatchKind.Delete }];
      session.tell(connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }));
    }
  });

  connection.onDidChangeWatchedFiles(({ changes }) => session.filesChanged(changes));

  connection.onDidChangeConfiguration(({ settings }: { settings: { etlops?: EditorSettings } | null }) => {
    session.settings = settings?.etlops ?? session.settings;
    session.worldChanged();
    if (session.client.workspace?.codeLens?.refreshSupport)
      session.tell(connection.sendRequest('workspace/codeLens/refresh'));
  });

  connection.onNotification(Method.metadataChanged, () => {
    session.metadata.clear();
    session.worldChanged(true);
  });

  registerFeatures(connection, session);
  connection.listen();
}
