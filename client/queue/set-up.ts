import * as vscode from 'vscode';
import { parseTableName, ROLES, type Mapping, type Role } from '../../core/queue/mapping';
import { DEFAULT_TABLE, findQueue, readLayout } from '../../core/queue/queue';
import { planSetup, runSetup } from '../../core/queue/setup';
import { plain, withoutIcons } from '../ui/errors';
import { ask, pick } from '../ui/prompts';
import { saveMapping } from './source';
import type { QueueArgument, QueueView } from './view';

const MEANINGS: Record<Role, string> = {
  work_id: "the item's unique number",
  group: 'its group',
  assignment: 'what it asks for',
  is_active: 'the flag that a claim sets',
  is_done: 'the flag for a finished item',
};

export async function setUp(view: QueueView, row: QueueArgument): Promise<void> {
  const title = 'Set Up Work Queue';
  const source = await view.chooseSource(row, title);
  await source.target.server?.signIn();
  const setup = await planSetup(source.link, source.mapping);
  if (setup.advice) void vscode.window.showWarningMessage(plain(setup.advice));
  if (setup.missing.length === 0)
    return void vscode.window.showInformationMessage(plain(`The queue on ${source.name} lacks nothing.`));
  const missing = new Intl.ListFormat('en').format(setup.missing);
  // The heading keeps the statements clear of the question. The language `sql` would be checked as T-SQL.
  const heading = '-- Creates what the work queue lacks.\n-- No table that exists is altered.\n\n\n';
  await view.documents.show(`Work queue script.${source.target.server ? 'sql' : 'txt'}`, heading + setup.script);
  // Not a dialog, which would keep the user from scrolling through the script.
  await pick([{ label: '$(play) Run This Script', detail: withoutIcons(`Creates ${missing}.`) }], {
    title: `${title} on ${source.name}`,
    placeHolder: 'Read the script, then run it. Escape leaves the database as it is.',
  });
  await source.confirmChange(`Create ${missing}`, 'Create');
  await runSetup(source.link, setup).finally(() => view.refresh(source));
  view.reveal(source);
  void vscode.window.showInformationMessage(plain(`Created ${missing}.`));
}

export async function mapTable(view: QueueView, row: QueueArgument): Promise<void> {
  const title = 'Use Another Table';
  const source = await view.chooseSource(row, title);
  await source.target.server?.signIn();
  const value = source.mapping.table ?? DEFAULT_TABLE;
  const table = (
    await ask({ title, prompt: 'The table, as NAME or SCHEMA.NAME', value }, (text) => parseTableName(text))
  ).trim();
  let { columns: left } = await readLayout(source.link, { table });
  const columns: Mapping['columns'] = {};
  if (left.length === 0) {
    await pick([{ label: 'Use This Name for a New Queue' }], {
      title,
      placeHolder: `${table} does not exist, or this login may not read it`,
    });
    return saveMapping(source, { table });
  }
  if (left.length < ROLES.length) throw new Error(`${table} has too few columns. A queue needs ${ROLES.join(', ')}.`);
  for (const role of ROLES) {
    const choices = left.map(({ name, type }) => ({ label: withoutIcons(name), description: type, name }));
    const { name } =
      choices.find((choice) => choice.name.toLowerCase() === role) ??
      (await pick(choices, { title, placeHolder: `The column for ${role}: ${MEANINGS[role]}` }));
    if (name !== role) columns[role] = name;
    left = left.filter((column) => column.name !== name);
  }
  await findQueue(source.link, { table, columns });
  await saveMapping(source, { table, columns });
}
