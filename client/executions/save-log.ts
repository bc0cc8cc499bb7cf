import * as vscode from 'vscode';
import { cancellable } from '../../core/catalog/cancellable';
import { writeLog } from '../../core/catalog/log-file';
import type { LogFilter } from '../../core/catalog/log-filter';
import { fileOf } from '../scripts/documents';
import { withCancel } from '../ui/progress';
import { askWhereToSave } from '../ui/prompts';
import type { ExecutionArgument } from './argument';

export async function saveLog({ server, executionId, path }: ExecutionArgument, filter: LogFilter): Promise<void> {
  const name = `${path.package.replace(/\.dtsx$/i, '')}-${executionId}.log`;
  const chosen = await askWhereToSave('Save Log', name, { Log: ['log'] });
  const file = fileOf(chosen);
  if (!file) throw new Error('Choose a file on the machine where the workspace is.');
  const count = await withCancel('Saving the log', (signal, report) =>
    writeLog(cancellable(server.catalog, signal), executionId, filter, file, (written) =>
      report(`${written.toLocaleString('en')} messages`),
    ),
  );
  const note = Object.values(filter).some(Boolean) ? ' Those that the filter hides were left out.' : '';
  const saved = `Saved ${count.toLocaleString('en')} ${count === 1 ? 'message' : 'messages'}.${note}`;
  if (await vscode.window.showInformationMessage(saved, 'Open'))
    await vscode.commands.executeCommand('vscode.open', chosen);
}
