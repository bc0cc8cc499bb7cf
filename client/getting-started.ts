import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { showError } from './ui/errors';

const RESUMED = 'walkthroughResumed';

export function registerGettingStarted(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    vscode.commands.registerCommand('etlops.getStarted', () => openWalkthrough(context)),
    vscode.commands.registerCommand('etlops.openExamples', () => openExamples(context)),
  );
  resumeInExamples(context).catch(showError);
}

/**
 * VS Code reads extensions' walkthroughs only once one is asked for, so the first request can show its own instead.
 * That tab would keep its title, and so is replaced.
 */
async function openWalkthrough({ extension }: vscode.ExtensionContext): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', `${extension.id}#start`);
  await open();
  await sleep(300);
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  // The wrong title may not have come yet.
  if (tab && !tab.input && /^(Welcome|Walkthrough: (?!.*ETL Ops))/.test(tab.label))
    await vscode.window.tabGroups.close(tab);
  await open();
}

/** A copy keeps the user's edits: the extension's own folder is replaced by every update. */
function copyOfExamples(context: vscode.ExtensionContext): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.file(context.globalStorageUri.fsPath), 'examples');
}

async function openExamples(context: vscode.ExtensionContext): Promise<void> {
  const copy = copyOfExamples(context);
  const exists = await vscode.workspace.fs.stat(copy).then(
    () => true,
    () => false,
  );
  if (!exists) await vscode.workspace.fs.copy(vscode.Uri.joinPath(context.extensionUri, 'examples'), copy);
  await vscode.commands.executeCommand('vscode.openFolder', copy, {
    forceNewWindow: Boolean(vscode.workspace.workspaceFolders),
  });
}

/** The examples open in another window than the walkthrough that led to them, so it follows, once. */
async function resumeInExamples(context: vscode.ExtensionContext): Promise<void> {
  const isExamples = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath === copyOfExamples(context).fsPath;
  if (!isExamples || context.workspaceState.get(RESUMED)) return;
  await context.workspaceState.update(RESUMED, true);
  await vscode.commands.executeCommand('workbench.view.extension.etlops');
  await openWalkthrough(context);
}
