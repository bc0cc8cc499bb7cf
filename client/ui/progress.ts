import * as vscode from 'vscode';
import { plain, withoutIcons } from './errors';

/** Shows `title` in the status bar until the work is done. */
export async function withStatus<Result>(title: string, work: () => Promise<Result>): Promise<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: withoutIcons(title) }, work);
}

/** Shows a notification with a Cancel button. Work that fails once it is cancelled ends in a CancellationError. */
export async function withCancel<Result>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<Result>,
): Promise<Result> {
  const options = { location: vscode.ProgressLocation.Notification, title: plain(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    return work(cancel.signal, (message) => progress.report({ message: plain(message) })).catch((error: unknown) => {
      throw cancel.signal.aborted ? new vscode.CancellationError() : error;
    });
  });
}
