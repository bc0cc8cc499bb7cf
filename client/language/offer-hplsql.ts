/** HPL/SQL usually lives in .sql files, which VS Code opens as T-SQL. */
import path from 'node:path';
import * as vscode from 'vscode';
import { plain } from '../ui/errors';

const THIS_FILE = 'This File';
const WHOLE_FOLDER = 'All .sql Files in Its Folder';
const OFFERED = 'etlops.hplsqlOffered';

/** Offers to switch the language, once for each folder. */
export async function offerHplsql(uri: vscode.Uri, state: vscode.Memento): Promise<void> {
  if (uri.scheme !== 'file') return;
  const folder = path.posix.dirname(uri.path);
  const offered = state.get<string[]>(OFFERED, []);
  if (offered.includes(folder)) return;
  await state.update(OFFERED, [...offered, folder]);

  const name = path.posix.basename(uri.path);
  const workspaceFolder = vscode.workspace.getWorkspaceFolder(uri);
  const choices = workspaceFolder ? [THIS_FILE, WHOLE_FOLDER] : [THIS_FILE];
  const choice = await vscode.window.showInformationMessage(
    plain(`${name} looks like HPL/SQL. Treat it so?`),
    ...choices,
  );
  if (!choice) return;

  await vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), 'hplsql');
  if (!workspaceFolder) return;
  // VS Code matches these patterns against the absolute path, so a file in the root is told apart by the root's name.
  const inside = path.posix.relative(workspaceFolder.uri.path, folder) || path.posix.basename(folder);
  await associate(`**/${escapeGlob(inside)}/${choice === THIS_FILE ? escapeGlob(name) : '*.sql'}`);
}

function escapeGlob(text: string): string {
  return text.replace(/[[{}*?]/g, '[$&]');
}

async function associate(pattern: string): Promise<void> {
  const files = vscode.workspace.getConfiguration('files');
  const existing = files.inspect<Record<string, string>>('associations')?.workspaceValue;
  await files.update('associations', { ...existing, [pattern]: 'hplsql' }, vscode.ConfigurationTarget.Workspace);
}
