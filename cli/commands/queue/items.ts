import { Option, type Command } from 'commander';
import { buffer } from 'node:stream/consumers';
import { decodeText, readTextFile } from '../../../core/files/text';
import { addItems } from '../../../core/queue/add';
import { fromDates, fromLines, fromNumbers, fromQuery } from '../../../core/queue/assignments';
import { itemPages, listItems } from '../../../core/queue/browse';
import { isLost, type Link } from '../../../core/queue/link';
import { openQueue, type Queue } from '../../../core/queue/queue';
import { describeRepaired, mayBeRunning, repairItems, type Repair } from '../../../core/queue/repair';
import { planSetup, runSetup } from '../../../core/queue/setup';
import { ITEM_STATES, items, type ItemState } from '../../../core/queue/states';
import { Exit, OutcomeUnknownError, UsageError } from '../../exit';
import { field, print } from '../../output';
import { checked, collect, numberFrom, queueCommand, withLink, type QueueOptions } from './options';

interface AddOptions extends QueueOptions {
  group: string;
  file?: string;
  skipLines?: number;
  range?: string;
  dates?: string;
  query?: string;
}

interface ListOptions extends QueueOptions {
  group?: string;
  state?: ItemState;
  json?: boolean;
}

interface ReleaseOptions extends QueueOptions {
  group?: string;
  state?: string[];
  reset?: boolean;
  markDone?: boolean;
  force?: boolean;
}

const PAGE_SIZE = 10_000;

function withQueue(options: QueueOptions, work: (queue: Queue) => Promise<void>): Promise<void> {
  return withLink(options, async (link, mapping) => work(await openQueue(link, mapping)));
}

export function addItemCommands(queue: Command): void {
  queueCommand(queue, 'init', 'create the queue, its companion table and sp_get_work, where they are missing')
    .option('--dry-run', 'only print the script')
    .action(init);
  queueCommand(queue, 'add', 'add items, all or none')
    .argument('[assignment...]')
    .requiredOption('--group <name>', 'their group')
    .option('--file <file>', 'one to a line; - is the standard input')
    .option('--skip-lines <count>', "the file's title and header", numberFrom(0, 1000))
    .option('--range <first..last[:step]>', 'whole numbers, such as 1000..9000:1000')
    .option('--dates <first..last[:step]>', 'dates, such as 2024-01-01..2024-12-31:month')
    .option('--query <sql>', "the one column of a query on the queue's database")
    .action(add);
  queueCommand(queue, 'ls', 'list the items')
    .option('--group <name>', 'only this group')
    .addOption(new Option('--state <state>', 'only those in this state').choices(ITEM_STATES))
    .option('--json', 'print a JSON list')
    .action((options: ListOptions) => withQueue(options, (opened) => list(opened, options)));
  queueCommand(queue, 'release', "put items back to waiting: those named, or a group's failed and interrupted ones")
    .argument('[work_id...]')
    .option('--group <name>', 'only this group')
    .option('--state <state>', 'only those in this state (repeatable)', collect)
    .addOption(new Option('--reset', 'also those that are done').conflicts('markDone'))
    .option('--mark-done', 'mark them done instead')
    .option('--force', 'also those that a worker without a lease, or an execution without a drain, may be running')
    .action(release);
}

function init(options: QueueOptions & { dryRun?: boolean }): Promise<void> {
  return withLink(options, async (link, mapping) => {
    const setup = await planSetup(link, mapping);
    if (setup.advice) console.error(`Warning: ${setup.advice}`);
    if (setup.missing.length === 0) return console.error('Nothing is missing.');
    await print([setup.script]);
    if (options.dryRun) return;
    await runSetup(link, setup);
    console.error(`Created ${new Intl.ListFormat('en').format(setup.missing)}.`);
  });
}

async function add(given: string[], options: AddOptions): Promise<void> {
  const { file, skipLines, range, dates, query, group } = options;
  if ([given[0], file, range, dates, query].filter((source) => source !== undefined).length !== 1)
    throw new UsageError('Give assignments, or one of --file, --range, --dates and --query.');
  if (skipLines === undefined && /\.[ct]sv$/i.test(file ?? ''))
    throw new UsageError(
      `A header in ${file} would become an item. Add --skip-lines 1, or --skip-lines 0 if it has none.`,
    );
  const piped = file === '-' ? await buffer(process.stdin) : undefined;
  const listed = checked(() => {
    if (file !== undefined)
      return fromLines(piped ? decodeText(piped, 'The standard input') : readTextFile(file), skipLines);
    return range !== undefined ? fromNumbers(range) : dates !== undefined ? fromDates(dates) : given;
  });
  const read = async ({ database }: Link): Promise<(string | null)[]> =>
    query === undefined ? listed : fromQuery(database, query);
  await withQueue(options, async (queue) => {
    const assignments = await read(queue.link);
    await addItems(queue, group, assignments).catch((error: unknown) => {
      throw isLost(error) ? new OutcomeUnknownError(error.message) : error;
    });
    await print([`Added ${items(assignments.length)} to ${group}.`]);
  });
}

async function list(queue: Queue, { group, state, json }: ListOptions): Promise<void> {
  const pages = itemPages(queue, { group, state, limit: PAGE_SIZE });
  let page = await pages.next();
  const details = queue.hasCompanion ? (['attempts', 'execution_id', 'last_error'] as const) : [];
  await print([json ? '[' : ['work_id', 'group', 'state', 'assignment', ...details].join('\t')]);
  while (!page.done) {
    const shown = page.value;
    page = await pages.next();
    const last = page.done ? shown.at(-1) : undefined;
    await print(
      shown.map((item) =>
        json
          ? `  ${JSON.stringify(item)}${item === last ? '' : ','}`
          : [item.work_id, item.group, item.state, item.assignment, ...details.map((name) => item[name] ?? '')]
              .map(field)
              .join('\t'),
      ),
    );
  }
  if (json) await print([']']);
}

function release(given: string[], options: ReleaseOptions): Promise<void> {
  const { group, state, reset, markDone } = options;
  if (given.length === 0 && group === undefined) throw new UsageError('Give work ids, or --group.');
  if (given.some((id) => !/^-?\d{1,18}$/.test(id))) throw new UsageError('A work id is a whole number.');
  if (state?.some((each) => !ITEM_STATES.includes(each as ItemState)))
    throw new UsageError(`A state is one of ${ITEM_STATES.join(', ')}.`);
  const ids = given.length > 0 ? [...new Set(given.map((id) => String(BigInt(id))))] : undefined;
  const repair: Repair = markDone ? 'markDone' : reset ? 'reset' : 'release';
  const troubled = ITEM_STATES.filter((each) => each !== 'waiting' && each !== 'done');
  const states = (state as ItemState[] | undefined) ?? (ids || reset ? undefined : troubled);
  return withQueue(options, async (queue) => {
    const named = [];
    for (const id of ids ?? []) {
      const [item] = await listItems(queue, { group, ids: [id], limit: 1 });
      if (!item)
        throw new Error(`There is no item ${id}${group === undefined ? '' : ` in ${group}`}. Nothing was changed.`);
      if (item.is_done && repair === 'release')
        throw new Error(`Item ${id} is done. Add --reset to run it again. Nothing was changed.`);
      named.push(item);
    }
    // Nothing can tell whether a claim without a lease is alive, so naming its item is the user's word. An execution can be followed.
    const force =
      options.force || (ids !== undefined && !named.some((item) => item.state === 'abandoned' && mayBeRunning(item)));
    const repaired = await repairItems(queue, { repair, group, ids, states, force });
    await print([describeRepaired(repair, repaired)]);
    if (repaired.doubtful > 0) console.error('etlops: If you know that nothing is running those, add --force.');
    if (repaired.doubtful > 0 || (repaired.running > 0 && (ids || reset))) process.exitCode = Exit.failed;
  });
}
