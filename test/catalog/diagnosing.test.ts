import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { compareWithLastGood } from '../../core/catalog/comparison';
import { connectCatalog } from '../../core/catalog/connect';
import { readDurations } from '../../core/catalog/durations';
import { readExecution } from '../../core/catalog/execution';
import { lastRuns, readHistory, runningNow } from '../../core/catalog/history';
import { keepReading } from '../../core/catalog/keep-reading';
import { writeLog } from '../../core/catalog/log-file';
import type { LogFilter } from '../../core/catalog/log-filter';
import type { LogMessage } from '../../core/catalog/log-message';
import { LogPager, readLog } from '../../core/catalog/log-pages';
import { LogTail } from '../../core/catalog/log-tail';
import { describeFailure, readErrorContext, readRootError } from '../../core/catalog/root-error';
import { readRowCounts } from '../../core/catalog/row-counts';
import { Status } from '../../core/catalog/status';
import { StatusPoller } from '../../core/catalog/status-poller';
import { readTaskResults, TaskTracker, type TaskResult } from '../../core/catalog/task-results';
import { readUsedValues } from '../../core/catalog/used-values';
import { watchExecution } from '../../core/catalog/watch';
import type { Connection } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { startSandbox } from '../../sandbox';
import { addDataFlow, Client, edit, set, useCatalog } from '../sandbox/ssisdb-support';

const context = useCatalog();
const open = ({ connectionString }: { connectionString: string }) =>
  pooled(() => connectCatalog(parseConnectionString(connectionString)));
let catalog: Connection;
beforeAll(() => void (catalog = open(context.sandbox)));
afterAll(() => catalog.close());

/** SlowLoad without its wait of a second in each batch. */
const quick = (text: string) => edit("'00:00:01'", "'00:00:00'")(edit('>600<', '>3<')(text));
const batches = (count: number) => set(30, 'batches', String(count));
const outline = (tasks: TaskResult[]) =>
  tasks.map(({ depth, name, state, runs }) => `${' '.repeat(depth)}${name} ${state} ${runs}`);

async function logOf(id: string, filter?: LogFilter, connection = catalog) {
  const messages: LogMessage[] = [];
  for await (const page of readLog(connection, id, filter)) messages.push(...page);
  return messages;
}

async function heldRun() {
  const id = await context.admin.create('SlowLoad');
  await context.sandbox.setExecutionStatus(id, Status.running);
  return id;
}

const CHILD_TASK = `<DTS:Executable DTS:refId="Package\\Call" DTS:ObjectName="Call" DTS:DTSID="{00000000-0000-0000-0000-0000000000C1}"
  DTS:ExecutableType="Microsoft.ExecutePackageTask"><DTS:ObjectData><ExecutePackageTask>
  <UseProjectReference>True</UseProjectReference><PackageName>SlowLoad.dtsx</PackageName>
  </ExecutePackageTask></DTS:ObjectData></DTS:Executable>`;

describe('tasks', () => {
  it('counts the rounds of a loop as one task, and follows a child package', async () => {
    await context.admin.deploy('Family', {
      'SlowLoad.dtsx': quick,
      'LoadStaging1.dtsx': edit('<DTS:Executables>', `<DTS:Executables>${CHILD_TASK}`),
    });
    const tasks = await readTaskResults(catalog, (await context.admin.run('Family/Staging/LoadStaging1')).id);
    const call = tasks.findIndex(({ name }) => name === 'Call');
    expect(outline(tasks.slice(call, call + 4))).toEqual([
      ' Call succeeded 1',
      '  SlowLoad succeeded 1',
      '   For each batch succeeded 1',
      '    Load batch succeeded 3',
    ]);
    expect(tasks[call + 3]).toMatchObject({
      packageName: 'SlowLoad.dtsx',
      packagePath: '\\Package\\For each batch\\Load batch',
    });
  });

  it('shows what is running, and what a crash left unfinished', async () => {
    onTestFinished(() => context.sandbox.setRunSpeed(1000));
    const id = await context.admin.create('SlowLoad');
    await context.sandbox.setRunSpeed(5);
    await context.admin.rows(`EXEC catalog.start_execution ${id}`);
    const tracker = new TaskTracker(catalog, id);
    await expect
      .poll(async () => (await tracker.advance()) && outline(tracker.results(true)), { interval: 20 })
      .toEqual(['SlowLoad running 0', ' For each batch running 0', expect.stringMatching(/Load batch running [1-9]/)]);
    await context.sandbox.setExecutionStatus(id, Status.canceled);

    const crashed = await heldRun();
    await context.sandbox.appendMessage(crashed, { text: 'Start', type: 30, source: 'Copy' });
    await context.sandbox.setExecutionStatus(crashed, Status.endedUnexpectedly);
    expect(outline(await readTaskResults(catalog, crashed))).toEqual(['SlowLoad unfinished 0', ' Copy unfinished 0']);
  });

  it('follows a run at the level Performance with two queries a turn, and names its tasks', async () => {
    await context.atSpeed(10);
    const id = await context.admin.create('SlowLoad', set(50, 'LOGGING_LEVEL', '2'));
    const tracker = new TaskTracker(catalog, id);
    await tracker.advance();
    let queries = 0;
    const costs = new Set<number>();
    onTestFinished(context.sandbox.onBatch(({ sql }) => sql.includes('= @id') && queries++));
    await context.admin.rows(`EXEC catalog.start_execution ${id}`);
    const lastTask = async () => {
      queries = 0;
      await tracker.advance();
      costs.add(queries);
      return tracker.results(true).at(-1)?.packagePath;
    };
    await expect.poll(lastTask, { interval: 50 }).toBe('\\Package\\For each batch\\Load batch');
    await context.sandbox.setExecutionStatus(id, Status.canceled);
    expect([...costs]).toEqual([2]);
  });
});

describe('a failure', () => {
  let id: string;
  beforeAll(async () => {
    id = await context.admin.start('NightlyLoad');
    await new StatusPoller(catalog, 20).waitForEnd(id);
  });

  it('has its handler under the failed task', async () => {
    expect(outline(await readTaskResults(catalog, id)).slice(-6)).toEqual([
      ' Load warehouse failed 1',
      '  Clear totals succeeded 1',
      '  Load totals failed 1',
      '   OnError failed 1',
      '    Remove bad rows succeeded 1',
      '    Alert the operator failed 1',
    ]);
  });

  it('is told with its task, code and variables', async () => {
    const error = (await readRootError(catalog, id))!;
    const text = describeFailure(
      await readExecution(catalog, id),
      'Warehouse',
      error,
      await readErrorContext(catalog, error),
    );
    expect(text.split('\n').slice(0, 2)).toEqual([
      `Samples/Staging/NightlyLoad.dtsx on Warehouse, execution ${id}: Failed`,
      expect.stringMatching(/^Error 0xC002F210 in \\NightlyLoad\\Load warehouse\\Load totals at \d{4}-/),
    ]);
    expect(text).toMatch(/conver[^]*\n {2}\w+ = /i);
  });

  it('passes over an error that only reports another, and explains ANONYMOUS LOGON in a later one', async () => {
    const run = await heldRun();
    const errors = [
      { text: 'ProcessInput failed', code: 0xc0047022 | 0 },
      { text: 'Cannot acquire the connection', code: 0xc020801c | 0 },
      { text: "Login failed for user 'NT AUTHORITY\\ANONYMOUS LOGON'." },
    ];
    for (const error of errors) await context.sandbox.appendMessage(run, { ...error, type: 120, source: 'Copy' });
    expect(await readRootError(catalog, run)).toMatchObject({
      text: 'Cannot acquire the connection',
      hasOthers: true,
      doubleHop: expect.stringContaining('double hop'),
    });
  });

  it('has a password in its text masked', async () => {
    const run = await heldRun();
    await context.sandbox.appendMessage(run, { text: 'Cannot open Server=a;Password=planted;User=b', type: 120 });
    expect((await readRootError(catalog, run))!.text).toBe('Cannot open Server=a;Password=***;User=b');
    expect((await logOf(run)).at(-1)!.text).toBe('Cannot open Server=a;Password=***;User=b');
  });

  it('is filtered on the server by severity, task and text', async () => {
    const all = await logOf(id);
    const task = '\\NightlyLoad\\Load warehouse\\Load totals';
    const cases: [LogFilter, (message: LogMessage) => unknown][] = [
      [{ severity: 'error' }, ({ severity }) => severity === 'error'],
      [{ severity: 'warning' }, ({ severity }) => severity !== 'information'],
      [{ task }, ({ taskPath }) => taskPath?.startsWith(task)],
      [{ task: 'Extract' }, ({ source }) => source === 'Extract'],
      [{ text: 'FINISHED', task }, ({ text, taskPath }) => text.includes('Finished') && taskPath?.startsWith(task)],
    ];
    for (const [filter, matches] of cases) {
      expect(all.filter(matches).length).toBeGreaterThan(0);
      expect(await logOf(id, filter)).toEqual(all.filter(matches));
    }
    for (const filter of [
      { text: '%' },
      { text: "' OR 1=1 --" },
      { task: '\\NightlyLoad\\Load' },
      { task: '\\Nightly%' },
      { task: '\\NightlyLoa_' },
    ])
      expect(await logOf(id, filter)).toEqual([]);
  });
});

describe('the log', () => {
  it('filters a task in a loop over all its rounds', async () => {
    await context.admin.deploy('Quick', { 'SlowLoad.dtsx': quick });
    const { id } = await context.admin.run('Quick/Staging/SlowLoad');
    const task = (await readTaskResults(catalog, id)).at(-1)!;
    expect(task.latestPath).toBe('\\SlowLoad\\For each batch[3]\\Load batch');
    expect(await logOf(id, { task: task.latestPath })).toEqual(
      (await logOf(id)).filter(({ source }) => source === 'Load batch'),
    );
  });

  it.each([undefined, 'scale-out'] as const)('is paged both ways and followed, with the trap %s', async (trap) => {
    const id = await heldRun();
    const append = async (from: number, to: number) => {
      for (let i = from; i <= to; i++) await context.sandbox.appendMessage(id, { text: `m${i}`, trap });
    };
    const pager = new LogPager(id, {}, { size: 3, cut: true });
    const texts = () => pager.page.messages.map(({ text }) => text);
    await append(1, 10);
    await pager.go(catalog, 'newest');
    const backward = texts();
    while ((await pager.go(catalog, 'earlier')).messages[0]!.text !== backward[0]) backward.unshift(...texts());
    expect(backward.toSorted()).toEqual((await logOf(id)).map(({ text }) => text).toSorted());
    expect(backward).toHaveLength(10);

    await pager.go(catalog, 'newest');
    const before = texts();
    await append(11, 12);
    await pager.follow(catalog, { whole: false, mayDrop: true });
    expect(texts().toSorted()).toEqual([...before, 'm11', 'm12'].toSorted());
    await append(13, 30);
    expect(await pager.follow(catalog, { whole: false, mayDrop: false })).toMatchObject({ hasLater: true });
    expect(texts()).toContain(before[0]);

    // A page that overflows keeps its newest messages, and the page before it has the others.
    await pager.go(catalog, 'newest');
    await append(31, 39);
    await pager.follow(catalog, { whole: false, mayDrop: true });
    await append(40, 40);
    await pager.follow(catalog, { whole: false, mayDrop: true });
    const all = texts();
    expect(all.length).toBeLessThan(12);
    while ((await pager.go(catalog, 'earlier')).messages[0]!.text !== all[0]) all.unshift(...texts());
    expect(all.toSorted()).toEqual((await logOf(id)).map(({ text }) => text).toSorted());

    // However much is new, following costs one query.
    await pager.go(catalog, 'newest');
    await append(41, 60);
    const execute = vi.fn<Connection['execute']>((sql, options) => catalog.execute(sql, options));
    const page = await pager.follow({ ...catalog, execute }, { whole: false, mayDrop: true });
    expect([execute.mock.calls.length, page.hasEarlier, page.hasLater]).toEqual([1, true, false]);
    const newest = texts().toSorted();
    expect(newest).toEqual(expect.arrayContaining(['m58', 'm59', 'm60']));
    await pager.go(catalog, 'newest');
    expect(newest).toEqual(texts().toSorted());
  });

  it('cuts a huge message on screen and saves it whole, keeping an older file when the save fails', async () => {
    const id = await heldRun();
    await context.sandbox.appendMessage(id, { text: 'я'.repeat(20_000) });
    expect((await new LogPager(id).go(catalog, 'newest')).messages[0]!.text.length).toBeLessThan(8100);
    const folder = mkdtempSync(path.join(tmpdir(), 'etlops-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = path.join(folder, 'run.log');
    writeFileSync(file, 'older');
    await context.sandbox.dropAt({ when: 'after', containing: 'time_text' });
    await expect(writeLog(catalog, id, {}, file, () => {})).rejects.toThrow();
    expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['run.log'], 'older']);
    expect(await writeLog(catalog, id, {}, file, () => {})).toBe(1);
    expect(readFileSync(file, 'utf8')).toContain('я'.repeat(20_000));
  });

  it("equals the server's at the end, with connections dropped at random", async () => {
    const { sandbox, admin } = context;
    await sandbox.setRunSpeed(10);
    await sandbox.setLogTraps(['late-commit', 'late-event-columns', 'scale-out', 'after-end']);
    onTestFinished(() => Promise.all([sandbox.setRunSpeed(1000), sandbox.setLogTraps([])]).then(() => {}));
    await admin.deploy('Dropped', { 'SlowLoad.dtsx': quick });
    const id = await admin.start('Dropped/Staging/SlowLoad', batches(20));
    const drops = fc.sample(
      fc.record({ when: fc.constantFrom('before', 'after'), skip: fc.integer({ min: 1, max: 6 }) }),
      { seed: 6, numRuns: 8 },
    );
    let interruptions = 0;
    const dropNext = async () =>
      drops[interruptions] && sandbox.dropAt({ ...drops[interruptions]!, containing: 'event_messages' });
    await dropNext();

    const tailed = new Map<string, LogMessage>();
    let added = 0;
    let isWhole = false;
    const tailing = (async () => {
      for await (const event of watchExecution(new LogTail(catalog, id))) {
        if (event.kind === 'interrupted' && ++interruptions) await dropNext();
        if (event.kind !== 'log') continue;
        added += event.added.length;
        for (const message of [...event.added, ...event.completed]) tailed.set(message.key, message);
      }
      isWhole = true;
    })();
    const pager = new LogPager(id);
    const paging = keepReading({
      async read() {
        const isLast = isWhole && interruptions >= drops.length;
        await pager.follow(catalog, { whole: isLast, mayDrop: true });
        return isLast ? 'done' : 'wait';
      },
      report: (trouble) => void (trouble && ++interruptions && dropNext()),
      tickMilliseconds: 50,
      signal: new AbortController().signal,
    });
    expect((await Promise.all([tailing, paging]))[1]).toBe(true);

    const server = (await admin.log(id)).map((row) => `${row.execution_path} ${row.message}`).sort();
    const lines = (messages: Iterable<LogMessage>) =>
      [...messages].map(({ taskPath, text }) => `${taskPath} ${text}`).sort();
    expect(server.length).toBeGreaterThan(24);
    expect([lines(tailed.values()), added]).toEqual([server, server.length]);
    expect(lines(pager.page.messages)).toEqual(server);
  });
});

describe('what a run used and moved', () => {
  it('compares with the last good run, and shows no secret', async () => {
    const { admin, sandbox } = context;
    const secret = (password: string) =>
      set(20, 'SourcePassword', `N'${password}'`) + set(20, 'SourceSystem', `N'Server=a;Password=${password}'`);
    await admin.deploy('Versions', { 'SlowLoad.dtsx': quick });
    const first = await admin.run('Versions/Staging/SlowLoad', batches(1));
    expect(await compareWithLastGood(catalog, await readExecution(catalog, first.id))).toBeUndefined();
    const good = await admin.run('Versions/Staging/SlowLoad', batches(2) + secret('planted-1'));
    await sandbox.setExecutionStatus((await admin.run('Versions/Staging/SlowLoad', batches(1))).id, Status.failed);
    await admin.deploy('Versions', { 'SlowLoad.dtsx': (text) => addDataFlow(quick(text)) });
    const { id } = await admin.run('Versions/Staging/SlowLoad', batches(3) + secret('planted-2'));
    const comparison = (await compareWithLastGood(catalog, await readExecution(catalog, id)))!;
    expect(comparison.good.id).toBe(good.id);
    expect(comparison.versions?.current).toMatch(/^\d+, deployed 20\d\d-.* by sa$/);
    expect(comparison.values.map((pair) => [pair.good?.name, pair.good?.value, pair.current?.value])).toEqual([
      ['Package::batches', '2', '3'],
    ]);
    expect(comparison.notCompared).toEqual(['Project::SourcePassword', 'Project::SourceSystem']);
    expect(comparison.tasks.map(({ good, current }) => `${current?.name} ${good?.runs} ${current?.runs}`)).toEqual(
      expect.arrayContaining(['Copy rows undefined 1', 'Load batch 2 3']),
    );
    expect(JSON.stringify([comparison, await readUsedValues(catalog, id)])).not.toContain('planted');
  });

  it("counts each path's rows at Verbose, and the destination's at Basic", async () => {
    await context.admin.deploy('Flows', { 'LoadStaging1.dtsx': addDataFlow });
    const countsAt = async (level: number) => {
      const { id } = await context.admin.run('Flows/Staging/LoadStaging1', set(50, 'LOGGING_LEVEL', String(level)));
      return { id, ...(await readRowCounts(catalog, await readExecution(catalog, id))) };
    };
    const verbose = await countsAt(3);
    const [sent] = await context.admin.column(
      `SELECT SUM(rows_sent) FROM catalog.execution_data_statistics WHERE execution_id = ${verbose.id}`,
    );
    const count = { taskPath: '\\LoadStaging1\\Copy rows', to: 'Destination', rows: Number(sent) };
    expect(verbose.counts).toEqual([{ ...count, from: 'Source' }]);
    expect((await countsAt(1)).counts).toEqual([count]);
    expect((await countsAt(0)).counts).toEqual([]);
  });
});

it.each(['2012', 'azure'] as const)('diagnoses a failure on the edition %s', async (edition) => {
  const sandbox = await startSandbox({ edition });
  const admin = await Client.connect(sandbox.port, sandbox);
  const connection = open(sandbox);
  onTestFinished(() => Promise.all([admin.pool.close(), connection.close()]).then(() => sandbox.close()));
  await sandbox.setRunSpeed(1000);
  await sandbox.fill({ executions: 40 });
  const { id, log } = await admin.run('NightlyLoad');
  const execution = await readExecution(connection, id);
  const error = (await readRootError(connection, id))!;
  expect([error.source, execution.scaleOut]).toEqual(['Load totals', edition === 'azure']);
  expect(await readErrorContext(connection, error)).toContainEqual(expect.objectContaining({ kind: 'variable' }));
  expect(await logOf(id, {}, connection)).toHaveLength(log.length);
  expect(outline(await readTaskResults(connection, id))).toContain('  Load totals failed 1');
  expect((await readHistory(connection, { path: execution.path, period: { lastHours: 1 } })).executions[0]!.id).toBe(
    id,
  );
  expect((await lastRuns(connection, execution.path)).get('nightlyload.dtsx')?.id).toBe(id);
  expect((await readDurations(connection, execution)).at(-1)).toMatchObject({ id, usualSeconds: expect.any(Number) });
  expect((await compareWithLastGood(connection, execution))?.good.status).toBe(Status.succeeded);
  expect([await runningNow(connection), (await readRowCounts(connection, execution)).counts]).toEqual([[], []]);

  await sandbox.setRunSpeed(5);
  const tracker = new TaskTracker(connection, await admin.start('SlowLoad'));
  await expect
    .poll(async () => (await tracker.advance()) && outline(tracker.results(true)).at(-1), { interval: 20 })
    .toMatch(/Load batch running [1-9]/);
});
