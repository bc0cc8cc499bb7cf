import path from 'node:path';
import * as vscode from 'vscode';
import { fileOf, nameOf, workingDirectoryOf } from '../scripts/documents';
import { plain } from '../ui/errors';
import { withCancel } from '../ui/progress';
import type { PageRequests } from './protocol';
import type { Run } from './run';
import type { ValueViewer } from './value-viewer';

/** Does what the page asks. Only the rows on screen pass through the extension host. */
export function pageRequests({ id: run, host, uri, progress, cancel }: Run, viewer: ValueViewer): PageRequests {
  return {
    rows: (request) => host.call('rows', { run, ...request }),
    messages: (request) => host.call('messages', { run, ...request }),
    async copy(request) {
      await vscode.env.clipboard.writeText(await host.call('copy', { run, ...request }));
      vscode.window.setStatusBarMessage('Copied', 2000);
    },
    async openCell({ name, ...request }) {
      const cell = await host.call('cell', { run, ...request });
      await viewer.show(`${name || 'Value'}, row ${request.row + 1}`, String(cell ?? 'NULL'));
    },
    async exportRows({ view, format }) {
      const file = await askFile(uri, format);
      const count = await saving(file, (signal) => host.call('exportRows', { run, view, format, file }, { signal }));
      const dropped = progress.tables[view.table]?.dropped ?? 0;
      const notes = [
        `Saved ${count.toLocaleString('en')} ${count === 1 ? 'row' : 'rows'} to ${path.basename(file)}.`,
        view.filter ? 'Rows that the filter hides were left out.' : '',
        dropped > 0 ? `${dropped.toLocaleString('en')} more were beyond the limit, and are missing.` : '',
      ];
      void vscode.window.showInformationMessage(plain(notes.filter(Boolean).join(' ')));
    },
    async exportMessages() {
      const file = await askFile(uri, 'log');
      await saving(file, (signal) => host.call('exportMessages', { run, file }, { signal }));
      void vscode.window.showInformationMessage(plain(`Saved the messages to ${path.basename(file)}.`));
    },
    async reveal({ file, line }) {
      const selection = new vscode.Range(line - 1, 0, line - 1, 0);
      await vscode.window.showTextDocument(file ? vscode.Uri.file(file) : uri, { selection });
    },
    cancel: async () => cancel(),
  };
}

async function askFile(script: vscode.Uri, extension: string): Promise<string> {
  const name = `${path.parse(nameOf(script)).name}.${extension}`;
  const chosen = await vscode.window.showSaveDialog({
    defaultUri: vscode.Uri.file(path.join(workingDirectoryOf(script), name)),
    filters: { [extension.toUpperCase()]: [extension] },
  });
  if (!chosen) throw new vscode.CancellationError();
  const file = fileOf(chosen);
  if (!file) throw new Error('Choose a file on the machine where the workspace is.');
  return file;
}

function saving<T>(file: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withCancel(`Saving ${path.basename(file)}`, work);
}
