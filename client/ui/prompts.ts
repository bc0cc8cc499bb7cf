/** Questions whose dismissal ends the whole command, by a CancellationError that nothing reports. */
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import { withLineBreaks, withLineMarks } from '../../core/line-marks';
import { withoutIcons } from './errors';

function answered<T>(answer: T | undefined): T {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

export async function pick<Item extends vscode.QuickPickItem>(
  items: Item[] | Promise<Item[]>,
  options: vscode.QuickPickOptions,
): Promise<Item> {
  return answered(
    await vscode.window.showQuickPick(items, { ignoreFocusOut: true, matchOnDescription: true, ...options }),
  );
}

/** `check` refuses the text by throwing. The box would drop the line breaks of a value, so they are shown as marks. */
export async function ask(options: vscode.InputBoxOptions, check?: (text: string) => unknown): Promise<string> {
  const value = options.value && withLineMarks(options.value);
  const meant = (text: string): string => (value === options.value ? text : withLineBreaks(text));
  const validateInput = (text: string): string | undefined => {
    try {
      check?.(meant(text));
      return undefined;
    } catch (error) {
      return withoutIcons(messageOf(error));
    }
  };
  const prompt = options.prompt && withoutIcons(options.prompt);
  return meant(
    answered(await vscode.window.showInputBox({ ignoreFocusOut: true, validateInput, ...options, prompt, value })),
  );
}

/** Suggests `name`, less what Windows does not allow in one, in the workspace's folder. */
export async function askWhereToSave(
  title: string,
  name: string,
  filters: vscode.SaveDialogOptions['filters'],
): Promise<vscode.Uri> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const defaultUri = vscode.Uri.joinPath(folder, name.replace(/[\\/:*?"<>|\p{Cc}]/gu, '_'));
  return answered(await vscode.window.showSaveDialog({ title, defaultUri, filters }));
}

export async function confirm<Action extends string>(
  question: string,
  detail: string,
  ...actions: Action[]
): Promise<Action> {
  return answered(await vscode.window.showWarningMessage(question, { modal: true, detail }, ...actions));
}
