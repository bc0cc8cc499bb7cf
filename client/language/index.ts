/** Starts the language server when the first script or package opens, or the workspace holds a package. */
import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import { showError } from '../ui/errors';
import type { MetadataSource, RunningServer } from './server';

export type { MetadataSource };

export interface LanguageClientHandle extends vscode.Disposable {
  /** The whole top-level statement at the cursor. Undefined when there is none, or it has a syntax error. */
  statementAt(document: vscode.TextDocument, position: vscode.Position): Promise<vscode.Range | undefined>;
}

const LANGUAGES = ['sql', 'hplsql'];
const PACKAGES = '**/*.[dD][tT][sS][xX]';
const SELECTOR = [...LANGUAGES.map((language) => ({ language })), { scheme: 'file', pattern: PACKAGES }];

export function registerLanguageClient(context: vscode.ExtensionContext, source: MetadataSource): LanguageClientHandle {
  let server: Promise<RunningServer> | undefined;

  function start(): Promise<RunningServer> {
    return (server ??= import('./server').then(({ startServer }) => startServer(context, source, SELECTOR)));
  }

  function startFor({ languageId, uri }: vscode.TextDocument): void {
    if (LANGUAGES.includes(languageId) || /\.dtsx$/i.test(uri.path)) startOnce();
  }

  function startOnce(): void {
    if (server) return;
    start().catch((error: unknown) =>
      showError(new Error(`The ETL Ops language server did not start: ${messageOf(error)}`)),
    );
  }

  const opening = vscode.workspace.onDidOpenTextDocument(startFor);
  vscode.workspace.textDocuments.forEach(startFor);
  // Packages are checked without being opened.
  if (!server) void vscode.workspace.findFiles(PACKAGES, undefined, 1).then(([found]) => found && startOnce());

  return {
    statementAt: async (document, position) => (await start()).statementAt(document, position),
    dispose() {
      opening.dispose();
      // A failure to start was shown when it happened.
      server?.then((running) => running.stop()).catch(() => undefined);
    },
  };
}
