import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { isFarSlower, readDurations, readUsualSeconds, usualSeconds } from '../../core/catalog/durations';
import { readExecution, type Execution } from '../../core/catalog/execution';
import { lastGoodRun, lastRuns, readHistory, runningNow, type HistoryFilter } from '../../core/catalog/history';
import { readLog } from '../../core/catalog/log-pages';
import { parsePeriod } from '../../core/catalog/period';
import { RecentRuns } from '../../core/catalog/recent-runs';
import { Status } from '../../core/catalog/status';
import { StatusPoller } from '../../core/catalog/status-poller';
import { formatDuration } from '../../core/catalog/times';
import type { Connection } from '../../core/databases/connection';
import { query } from '../../core/databases/query';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { useCatalog } from '../sandbox/ssisdb-support';

const context = useCatalog();
const open = ({ connectionString }: { connectionString: string }) =>
  pooled(() => connectCatalog(parseConnectionString(connectionString)));
const path = { folder: 'Samples', project: 'Staging', package: 'SlowLoad.dtsx' };
let catalog: Connection;
let newest: number;

beforeAll(async () => {
  // More than one window of ids.
  newest = Number(await context.sandbox.fill({ packages: 100, executions: 25_000 }));
  catalog = open(context.sandbox);
});
afterAll(() => catalog.close());

const idsWhere = async (condition: string) =>
  (await query(catalog, `SELECT execution_id FROM catalog.executions WHERE ${condition} ORDER BY 1 DESC`)).map((row) =>
    String(row.execution_id),
  );

async function allPages(filter: HistoryFilter, connection = catalog, size = 50) {
  let page = await readHistory(connection, filter, undefined, size);
  const ids = page.executions.map(({ id }) => id);
  while (page.next) {
    page = await readHistory(connection, filter, page.next, size);
    ids.push(...page.executions.map(({ id }) => id));
  }
  return ids;
}

function batches() {
  const seen: string[] = [];
  onTestFinished(context.sandbox.onBatch(({ sql }) => void seen.push(sql)));
  return seen;
}

async function heldRuns(count: number) {
  const ids: string[] = [];
  for (let i = 0; i < count; i++) {
    ids.push(await context.admin.create('SlowLoad'));
    await context.sandbox.setExecutionStatus(ids[i]!, Status.running);
  }
  onTestFinished(
    async () =>
      void (await Promise.all(
        ids.map((id) => context.sandbox.setExecutionStatus(id, Status.canceled).catch(() => {})),
      )),
  );
  return ids;
}

describe('history', () => {
  it('gives each run of a status once, in order, over pages and windows of ids', async () => {
    const expected = await idsWhere('status = 6');
    expect(expected.length).toBeGreaterThan(100);
    expect(await allPages({ statuses: [Status.endedUnexpectedly] })).toEqual(expected);
  });

  it('filters by package, also for a login that cannot see folders', async () => {
    const reader = open(await context.sandbox.addLogin({ name: 'LAB\\logs', roles: ['ssis_logreader'] }));
    onTestFinished(() => reader.close());
    const expected = await idsWhere("folder_name = N'Samples' AND package_name = N'SlowLoad.dtsx'");
    expect(await query(reader, 'SELECT name FROM catalog.folders')).toEqual([]);
    expect(await allPages({ path }, reader, 100)).toEqual(expected);
    expect((await lastRuns(reader, path)).get('slowload.dtsx')?.id).toBe(expected[0]);
  });

  it('filters by time, with an end that is left out', async () => {
    const [from, to] = await Promise.all(
      [newest - 22_000, newest - 21_930].map((id) => readExecution(catalog, String(id))),
    );
    const period = { since: from!.startTime!.slice(0, 23), until: to!.startTime!.slice(0, 23) };
    const expected = await idsWhere(`created_time >= '${from!.startTime}' AND created_time < '${to!.startTime}'`);
    expect(expected).toContain(from!.id);
    const single = await connectCatalog(parseConnectionString(context.sandbox.connectionString));
    onTestFinished(() => single.close());
    expect(await allPages({ period }, single)).toEqual(expected);
    // Time passes between the queries.
    const lastHours = () => idsWhere('created_time >= DATEADD(hour, -2, SYSDATETIMEOFFSET())');
    const [before, found, after] = [await lastHours(), await allPages({ period: { lastHours: 2 } }), await lastHours()];
    expect(found.length).toBeGreaterThan(100);
    expect([before, after]).toContainEqual(found);
  });

  it('names an indexed column in every read of executions, and bounds a range of ids', async () => {
    const seen = batches();
    await Promise.all([
      readHistory(catalog, { statuses: [Status.completed] }),
      readHistory(catalog, { path }),
      runningNow(catalog),
    ]);
    const reads = seen.filter((sql) => sql.includes('catalog.executions'));
    expect(reads.filter((sql) => !/execution_id > @after|object_id IN/.test(sql))).toEqual([]);
    // A status that no run has takes a query for each window.
    expect(reads.filter((sql) => sql.includes('status IN (9)'))).toHaveLength(2);
  });

  it('treats a name as a value, and searches by name for a project that was deleted', async () => {
    expect(await allPages({ path: { folder: "x' OR 1=1 --", project: '%', package: '[Загрузка]' } })).toEqual([]);
    await context.admin.deploy('Gone');
    const { id } = await context.admin.run('Gone/Staging/LoadStaging1');
    await context.admin.rows("EXEC catalog.delete_project N'Gone', N'Staging'");
    const gone = { folder: 'Gone', project: 'Staging', package: 'LoadStaging1.dtsx' };
    expect(await allPages({ path: gone })).toEqual([id]);
    await context.admin.deploy('Gone');
    const again = await context.admin.run('Gone/Staging/LoadStaging1');
    expect(await allPages({ path: gone })).toEqual([again.id, id]);
    expect((await lastGoodRun(catalog, await readExecution(catalog, again.id)))?.id).toBe(id);
  });

  it('gives the last run of each package in one query, passing over one that was never started', async () => {
    const [last] = await idsWhere("folder_name = N'Samples' AND package_name = N'SlowLoad.dtsx'");
    await context.admin.create('SlowLoad');
    const seen = batches();
    const runs = await lastRuns(catalog, path);
    expect([seen.length, runs.size, runs.get('slowload.dtsx')?.id]).toEqual([1, 5, last]);
  });

  it.each([
    ['2024-01-31', '2024-01-31 00:00:00', '2024-02-01 00:00:00'],
    ['2024-01-30 22:00 to 2024-01-31 06:00', '2024-01-30 22:00:00', '2024-01-31 06:00:00'],
    [' 2024-02-28 22:00  TO 2024-02-29', '2024-02-28 22:00:00', '2024-03-01 00:00:00'],
  ])('reads the period %s', (text, since, until) => expect(parsePeriod(text)).toEqual({ since, until }));

  it.each(['', 'yesterday', '2024-02-30', '2024-01-31 25:00', '2024-02-01 to 2024-01-01'])(
    'refuses the period "%s"',
    (text) => expect(() => parsePeriod(text)).toThrow(/not a time|comes after/),
  );
});

describe('durations', () => {
  const runs = (...seconds: number[]) =>
    seconds.map((elapsedSeconds, i) => ({ id: String(100 - i), status: Status.succeeded as Status, elapsedSeconds }));

  it('takes the median of earlier successes, once there are five', () => {
    expect(usualSeconds('101', runs(60, 50, 900, 70, 40))).toBe(60);
    expect(usualSeconds('100', runs(60, 50, 900, 70, 40))).toBeUndefined();
    expect(
      usualSeconds('101', [{ id: '100', status: Status.failed, elapsedSeconds: 1 }, ...runs(10, 20, 30, 40, 50, 60)]),
    ).toBe(35);
  });

  it('marks a run that is twice as long and half a minute longer', () => {
    expect([isFarSlower(121, 60), isFarSlower(120, 60), isFarSlower(20, 2), isFarSlower(500, undefined)]).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  it('marks the same runs in the list as in the plot', async () => {
    const { executions } = await readHistory(catalog, { path, statuses: [3, 4, 6, 7] });
    const plotted = new Map((await readDurations(catalog, executions[0]!)).map((run) => [run.id, run.usualSeconds]));
    const listed = await readUsualSeconds(catalog, executions);
    expect([...listed.values()].every((seconds) => seconds! > 0)).toBe(true);
    expect(listed).toEqual(new Map(executions.map(({ id }) => [id, plotted.get(id)])));
  });

  it('plots up to an old run', async () => {
    const oldest = await readExecution(
      catalog,
      (await idsWhere("folder_name = N'Samples' AND package_name = N'SlowLoad.dtsx'")).at(-3)!,
    );
    expect((await readDurations(catalog, oldest)).map(({ id }) => id).slice(2)).toEqual([oldest.id]);
  });

  it('writes a duration in two units', () => {
    expect([0.04, 1.26, 9.96, 59.6, 3725].map(formatDuration)).toEqual([
      '0 s',
      '1.3 s',
      '10 s',
      '1 min 0 s',
      '1 h 2 min',
    ]);
  });
});

describe('following statuses', () => {
  it('asks about all runs in one query, and ends each only on a status that ends', async () => {
    const ids = await heldRuns(5);
    const poller = new StatusPoller(catalog, 10);
    const seen = batches();
    const ticks = ids.map(() => [] as Status[]);
    const ends = ids.map((id, i) =>
      poller.waitForEnd(id, undefined, (event) => event.kind === 'state' && ticks[i]!.push(event.state.status)),
    );
    for (const status of [Status.created, Status.pending, Status.stopping]) {
      await context.sandbox.setExecutionStatus(ids[0]!, status);
      await expect.poll(() => ticks[0]).toContain(status);
    }
    const last = [3, 4, 6, 7, 9];
    for (const [i, id] of ids.entries()) await context.sandbox.setExecutionStatus(id, last[i]!);
    expect((await Promise.all(ends)).map(({ status }) => status)).toEqual(last);
    expect(seen).toHaveLength(Math.max(...ticks.map(({ length }) => length)));
  });

  it('lets one other reader go on each tick, and all of them once nothing is watched', async () => {
    const [id] = await heldRuns(1);
    const poller = new StatusPoller(catalog, 10);
    let ticks = 0;
    const stop = poller.watch(id!, () => ++ticks === 3 && stop());
    const turns = Array.from({ length: 5 }, () => poller.nextTurn().then(() => ticks));
    expect(await Promise.all(turns)).toEqual([1, 2, 3, 3, 3]);
    await poller.nextTurn();
  });

  it('waits out an outage, and gives up on a run that was cleaned up or is no longer wanted', async () => {
    const [kept, forgotten] = await heldRuns(2);
    const poller = new StatusPoller(catalog, 10);
    const kinds = new Set<string>();
    await context.sandbox.dropAt({ when: 'after', containing: 'catalog.operations' });
    const abort = new AbortController();
    const waiting = poller.waitForEnd(kept!, abort.signal, ({ kind }) => kinds.add(kind));
    await context.sandbox.forgetExecution(forgotten!);
    await expect(poller.waitForEnd(forgotten!)).rejects.toThrow('was cleaned up');
    expect([...kinds]).toEqual(['interrupted', 'state']);
    abort.abort(new Error('enough'));
    await expect(waiting).rejects.toThrow('enough');
  });

  it('moves a run from the running list to the history, and finds those that others start', async () => {
    const [first] = await heldRuns(1);
    const runs = new RecentRuns(catalog, new StatusPoller(catalog, 10), { statuses: [Status.failed] }, () => {}, 0);
    await runs.load();
    expect([runs.live.map(({ id }) => id), runs.history.length]).toEqual([[first], 50]);
    const [second] = await heldRuns(1);
    const { id: failed } = await context.admin.run('NightlyLoad');
    const following = new AbortController();
    onTestFinished(() => following.abort());
    void runs.follow(following.signal);
    await expect.poll(() => runs.live.map(({ id }) => id)).toEqual([second, first]);
    await context.sandbox.setExecutionStatus(first!, Status.failed);
    await context.sandbox.setExecutionStatus(second!, Status.succeeded);
    await expect.poll(() => [runs.live, runs.justEnded]).toEqual([[], []]);
    const failures = await idsWhere('status = 4');
    expect(runs.history.map(({ id }) => id)).toEqual(failures.slice(0, 50));
    await runs.loadMore();
    expect(runs.history.map(({ id }) => id)).toEqual(failures.slice(0, 100));
    expect(runs.history[0]!.id).toBe(failed);
  });

  it('keeps a long run that has just ended in the history, and holds back the next to end', async () => {
    const [long, next] = await heldRuns(2);
    await context.sandbox.fill({ executions: 60 });
    const changes: unknown[] = [];
    const onChange = (run?: Execution) => run && changes.push([run.id, run.status]);
    const runs = new RecentRuns(catalog, new StatusPoller(catalog, 10), {}, onChange, 600_000);
    await runs.load();
    const following = new AbortController();
    onTestFinished(() => following.abort());
    await context.sandbox.setExecutionStatus(long!, Status.failed);
    void runs.follow(following.signal);
    await expect.poll(() => runs.history.map(({ id }) => id)).toContain(long);
    const { history } = runs;
    await context.sandbox.setExecutionStatus(next!, Status.canceled);
    await expect.poll(() => changes).toContainEqual([next, Status.canceled]);
    expect(runs.justEnded).toContainEqual(expect.objectContaining({ id: next, status: Status.canceled }));
    expect([runs.live, runs.history]).toEqual([[], history]);
  });

  it('pushes out the oldest of the runs that ended while nobody looked', async () => {
    const runs = new RecentRuns(catalog, new StatusPoller(catalog, 10), { statuses: [Status.canceled] }, () => {}, 0);
    await runs.load();
    const ids = await heldRuns(52);
    for (const id of ids) await context.sandbox.setExecutionStatus(id, Status.canceled);
    const following = new AbortController();
    onTestFinished(() => following.abort());
    void runs.follow(following.signal);
    await expect.poll(() => runs.history[0]?.id).toBe(ids.at(-1));
    following.abort();
    const [last] = await heldRuns(1);
    await context.sandbox.setExecutionStatus(last!, Status.canceled);
    await runs.lookFor(last!);
    await expect.poll(() => runs.history[0]?.id).toBe(last);
    expect(runs.history.map(({ id }) => id)).toEqual([last, ...ids.slice(-49).toReversed()]);
  });

  it.each(['load', 'loadMore'] as const)('shows a run once when %s is the first to see its end', async (read) => {
    const [id] = await heldRuns(1);
    if (read === 'loadMore') await context.sandbox.fill({ executions: 60 });
    const runs = new RecentRuns(catalog, new StatusPoller(catalog, 10), {}, () => {}, 0);
    await runs.load();
    await context.sandbox.setExecutionStatus(id!, Status.failed);
    await runs[read]();
    const shown = [...runs.live, ...runs.justEnded, ...runs.history].filter((run) => run.id === id);
    expect(shown.map(({ status }) => status)).toEqual([Status.failed]);
  });

  it('reads a log that is longer than a page, each message once', async () => {
    const texts: string[] = [];
    for await (const page of readLog(catalog, await context.sandbox.fill({ executions: 1, messages: 10_000 })))
      texts.push(...page.map(({ text }) => /\d+/.exec(text)![0]));
    expect(texts).toEqual(Array.from({ length: 10_000 }, (_, i) => String(i + 1)));
  });
});
