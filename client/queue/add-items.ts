import * as vscode from 'vscode';
import { addItems } from '../../core/queue/add';
import { fromCommas, fromDates, fromLines, fromNumbers, fromQuery } from '../../core/queue/assignments';
import { items } from '../../core/queue/states';
import { plain, withoutIcons } from '../ui/errors';
import { withCancel } from '../ui/progress';
import { ask, pick } from '../ui/prompts';
import type { Source } from './source';
import type { QueueArgument, QueueView } from './view';

type Assignments = (string | null)[];

const title = 'Add Items';

export async function addQueueItems(view: QueueView, row: QueueArgument): Promise<void> {
  const source = await view.chooseSource(row, title);
  const queue = await source.open();
  const group =
    (typeof row === 'object' ? row.group : undefined) ??
    (
      await ask({ title, prompt: 'The group, new or existing' }, (text) => {
        if (!text.trim()) throw new Error('Give a name.');
      })
    ).trim();
  const assignments = await (await pick(ways(source), { title: `${title} to ${group}` })).read();
  if (assignments.length === 0) throw new Error('That gives no assignments, so nothing was added.');
  const shown = assignments.length > 6 ? [...assignments.slice(0, 4), '…', assignments.at(-1)] : assignments;
  const what = `Add ${items(assignments.length)} to ${group}`;
  await pick(
    [{ label: withoutIcons(what), detail: withoutIcons(shown.map((each) => each?.slice(0, 40) ?? 'NULL').join(', ')) }],
    { title },
  );
  await source.confirmChange(what, 'Add');
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: plain(`Adding ${items(assignments.length)}`),
  };
  await vscode.window.withProgress(progress, () =>
    addItems(queue, group, assignments).finally(() => view.refresh(source)),
  );
  view.reveal(source);
}

function ways(source: Source): (vscode.QuickPickItem & { read(): Promise<Assignments> })[] {
  const typed = (prompt: string, value: string, read: (text: string) => Assignments) => async () =>
    read(await ask({ title, prompt, value }, read));
  const editor = vscode.window.activeTextEditor;
  const selected = editor && !editor.selection.isEmpty ? editor.document.getText(editor.selection) : undefined;
  return [
    {
      label: '$(list-flat) A List',
      description: 'typed, with commas',
      read: typed('Assignments, with commas between them', '', fromCommas),
    },
    {
      label: '$(clippy) The Lines on the Clipboard',
      description: 'such as a column from a spreadsheet',
      read: async () => fromLines(await vscode.env.clipboard.readText()),
    },
    ...(selected ? [{ label: '$(selection) The Selected Lines', read: async () => fromLines(selected) }] : []),
    {
      label: '$(symbol-number) A Range of Numbers',
      read: typed('FIRST..LAST, or FIRST..LAST:STEP', '1000..9000:1000', fromNumbers),
    },
    {
      label: '$(calendar) A Range of Dates',
      read: typed('FIRST..LAST, or with a step of :week, :month, :year or :10days', thisYear(), fromDates),
    },
    {
      label: '$(database) A Query',
      description: withoutIcons(`on ${source.target.name}`),
      async read() {
        const statement = await ask({ title, prompt: 'A query with one column: the assignments', value: selected });
        return withCancel('Running the query', (signal) => fromQuery(source.link.database, statement, signal));
      },
    },
  ];
}

function thisYear(): string {
  const year = new Date().getFullYear();
  return `${year}-01-01..${year}-12-31:month`;
}
