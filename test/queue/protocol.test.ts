/** The queue's statements and the drain's protocol, on each database. The jobs here run in this process. */
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { DatabaseError, type Connection } from '../../core/databases/connection';
import { addItems } from '../../core/queue/add';
import { fromQuery } from '../../core/queue/assignments';
import { countGroups, listItems } from '../../core/queue/browse';
import type { QueueDatabase } from '../../core/queue/database';
import type { DrainEvent } from '../../core/queue/drain/drain';
import type { Job, Outcome, Task } from '../../core/queue/drain/job';
import { startDrain, type DrainOptions } from '../../core/queue/drain/start';
import { findQueue, openQueue } from '../../core/queue/queue';
import { repairItems } from '../../core/queue/repair';
import { planSetup, runSetup } from '../../core/queue/setup';
import { startSandbox } from '../../sandbox';
import { lacks } from '../servers/process';
import { GROUP, newQueue, numbers, onSqlServer, START, type QueueServer, type TestQueue } from './servers';

const DONE: Outcome = { kind: 'done' };
const AWKWARD = [
  "x'); DROP TABLE work_queue; --",
  'Загрузка 😀 \\ ? $1 @p1',
  ' two\nlines ',
  '',
  null,
  'é'.repeat(5000),
];

async function onSandbox() {
  const sandbox = await startSandbox({ ssisdb: false, edition: '2012' });
  return onSqlServer(sandbox.connectionString, () => sandbox.close());
}

function gate<Value = void>() {
  let open!: (value: Value) => void;
  return Object.assign(new Promise<Value>((resolve) => (open = resolve)), { open: (value: Value) => open(value) });
}

/** Breaks the connection when `rule` says so, before or after the statement has had its effect. */
function breaking(
  database: QueueDatabase,
  rule: (sql: string) => 'before' | 'after' | undefined,
  details: DatabaseError['details'] = { connectionLost: true },
): QueueDatabase {
  const wrap = (connection: Connection): Connection => ({
    ...connection,
    async *execute(sql, options) {
      const when = rule(sql);
      if (when !== 'before') yield* connection.execute(sql, options);
      if (when) throw new DatabaseError('The connection was lost.', details);
    },
  });
  return { ...database, connect: async () => wrap(await database.connect()) };
}

describe.for([
  { name: 'PostgreSQL', start: START.postgres, skip: lacks('postgres') },
  { name: 'MariaDB', start: START.mariadb, skip: lacks('mariadb') },
  { name: 'MySQL', start: START.mysql, skip: lacks('mysql') },
  { name: 'the sandbox', start: onSandbox, skip: false },
])('on $name', ({ name, start, skip }) => {
  if (skip) return it.skip('needs its server');
  let server: QueueServer;
  beforeAll(async () => void (server = await start()));
  afterAll(() => server.stop());

  async function queueOf(...args: [(string | null)[]?, { companion: boolean }?]) {
    const queue = await newQueue(server, ...args);
    onTestFinished(() => queue.link.close());
    return queue;
  }

  async function drainOf(
    { table }: TestQueue,
    run: (task: Task) => Outcome | Promise<Outcome>,
    more: Partial<DrainOptions & Pick<Job, 'kind'>> = {},
  ) {
    const { kind = 'script' } = more;
    const [ran, events] = [[] as Task[], [] as DrainEvent[]];
    const job: Job = { name: `${kind} test`, kind, run: async (task) => (ran.push(task), run(task)), close() {} };
    // So long that no heartbeat renews a lease that a test has made lapse.
    const leaseSeconds = 3600;
    const options = { database: server.database, mapping: { table }, group: GROUP, parallel: 3, leaseSeconds, ...more };
    const endings = () => events.flatMap((event) => (event.kind === 'ended' ? event.ending : []));
    return { ...(await startDrain(options, job, (event) => void events.push(event))), ran, endings };
  }

  const states = async (queue: TestQueue) => (await queue.items()).map(({ state }) => state);
  const lapse = ({ run, table }: TestQueue) => run(`UPDATE ${table}_state SET lease_until = '2001-01-01'`);

  it('hands each assignment over as it was added, and leaves other groups alone', async () => {
    const queue = await queueOf(AWKWARD);
    await addItems(await queue.open(), "other's", ['1']);
    const { ended, ran } = await drainOf(queue, () => DONE);
    expect(await ended).toEqual({
      verdict: 'succeeded',
      summary: 'Ended after 6 done. The group has 0 waiting, 0 active, 6 done.',
    });
    expect(ran.map(({ assignment }) => assignment)).toEqual(AWKWARD);
    expect(await states(queue)).toEqual([...AWKWARD.map(() => 'done'), 'waiting']);
    expect((await planSetup(queue.link, { table: queue.table })).missing).toEqual([]);
  });

  it('keeps a failed item claimed with its error, retries it when asked, and goes on', async () => {
    const queue = await queueOf(numbers(4));
    let flaky = 0;
    const failure: Outcome = { kind: 'failed', error: "Bad 'row' \0" };
    const run = ({ id }: Task) => (id === '1' || (id === '2' && ++flaky < 3) ? failure : DONE);
    expect((await (await drainOf(queue, run)).ended).verdict).toBe('failed');
    expect((await queue.items())[0]).toMatchObject({
      state: 'failed',
      is_active: true,
      is_done: false,
      attempts: 1,
      last_error: "Bad 'row' \ufffd",
    });
    const again = await drainOf(queue, run);
    expect([(await again.ended).verdict, again.ran]).toEqual(['failed', []]);

    expect(
      await repairItems(await queue.open(), { repair: 'release', group: GROUP, states: ['failed'] }),
    ).toMatchObject({ changed: 2 });
    await (
      await drainOf(queue, run, { retries: 1, retryDelaySeconds: 0.01 })
    ).ended;
    expect((await queue.items()).map(({ state, attempts }) => `${state} ${attempts}`)).toEqual([
      'failed 3',
      'done 3',
      'done 1',
      'done 1',
    ]);
  });

  it('shares the queue with another drain and with sp_get_work, and never releases what that claimed', async () => {
    const queue = await queueOf(numbers(40));
    const drains = await Promise.all([0, 1].map(() => drainOf(queue, () => DONE, { safeToRepeat: true })));
    const foreign = await queue.getWork();
    await Promise.all(drains.map(({ ended }) => ended));
    const taken = [...drains.flatMap(({ ran }) => ran.map(({ id }) => id)), ...(foreign ? [String(foreign)] : [])];
    expect(taken.sort()).toEqual(numbers(40).sort());

    // A row that is left from an earlier claim says nothing about the new one.
    await queue.run(`UPDATE ${queue.table} SET is_active = '0', is_done = '0' WHERE work_id = 1`);
    expect(await queue.getWork()).toBe(1);
    await lapse(queue);
    const later = await drainOf(queue, () => DONE, { safeToRepeat: true });
    expect([(await later.ended).verdict, later.ran]).toEqual(['succeeded', []]);
    expect((await queue.items())[0]).toEqual(expect.not.objectContaining({ owner: expect.anything() }));
    expect(await repairItems(await queue.open(), { repair: 'release', ids: [1] })).toEqual({
      changed: 0,
      running: 0,
      doubtful: 1,
    });
  });

  it('runs each item once whichever reply is lost', async () => {
    for (let lost = 0, sent = Infinity; lost < sent; lost++) {
      const queue = await queueOf(['1']);
      let [count, isCounting] = [0, false];
      const rule = (sql: string) => {
        isCounting ||= sql.includes('lease_until <');
        return isCounting && count++ === lost ? 'after' : undefined;
      };
      const { ended, ran } = await drainOf(queue, () => DONE, {
        database: breaking(server.database, rule),
        parallel: 1,
      });
      expect([lost, (await ended).verdict, ran.length]).toEqual([lost, 'succeeded', 1]);
      expect(await queue.items()).toMatchObject([{ state: 'done', attempts: 1 }]);
      sent = count;
      expect(sent).toBeGreaterThan(5);
    }
  });

  it("marks a dead drain's script as interrupted, and does not let that drain overwrite what follows", async () => {
    const queue = await queueOf(['1']);
    const frozen = gate<Outcome>();
    const old = await drainOf(queue, () => frozen, { parallel: 1 });
    await expect.poll(() => old.ran).toHaveLength(1);
    expect(await repairItems(await queue.open(), { repair: 'reset', ids: [1], force: true })).toMatchObject({
      changed: 0,
      running: 1,
    });
    await lapse(queue);
    expect(await states(queue)).toEqual(['abandoned']);
    const next = await drainOf(queue, () => DONE);
    expect([(await next.ended).verdict, next.ran, await states(queue)]).toEqual(['failed', [], ['interrupted']]);

    await (
      await drainOf(queue, () => ({ kind: 'failed', error: 'New.' }), { safeToRepeat: true })
    ).ended;
    frozen.open(DONE);
    await old.ended;
    expect(old.endings()).toEqual(['lost']);
    expect(await queue.items()).toMatchObject([{ state: 'failed', is_done: false, attempts: 2, last_error: 'New.' }]);
  });

  it('hands a recorded execution to the next drain, and refuses to record one for the old', async () => {
    const queue = await queueOf(numbers(2));
    const [execution, frozen] = [{ id: '9007199254740993', created: 'then' }, gate()];
    const answers: boolean[] = [];
    const old = await drainOf(
      queue,
      async (task) => {
        if (task.id === '2') await frozen;
        answers.push(await task.record(execution));
        return frozen.then(() => DONE);
      },
      { kind: 'package', parallel: 2 },
    );
    await expect.poll(() => answers).toEqual([true]);
    await lapse(queue);
    expect((await (await drainOf(queue, () => DONE)).ended).verdict).toBe('unknown');
    expect(await repairItems(await queue.open(), { repair: 'release', ids: [1] })).toMatchObject({
      changed: 0,
      doubtful: 1,
    });
    const next = await drainOf(queue, () => DONE, { kind: 'package' });
    await next.ended;
    expect(next.ran.map((task) => task.execution)).toEqual([execution, undefined]);
    frozen.open();
    await old.ended;
    expect([answers, old.endings()]).toEqual([
      [true, false],
      ['lost', 'lost'],
    ]);
  });

  it('does not take a claim for the dead one that was reset by hand before it', async () => {
    const queue = await queueOf(numbers(2));
    await (
      await drainOf(queue, () => ({ kind: 'interrupted', error: 'Cut off.' }))
    ).ended;
    await queue.run(`UPDATE ${queue.table} SET is_active = '0'`);
    expect(await queue.getWork()).toBe(1);
    expect((await queue.items())[0]).toMatchObject({ state: 'active' });
    // A worker that knows nothing of the companion is safe once anything has tidied it.
    await addItems(await queue.open(), GROUP, ['3']);
    await queue.run(`UPDATE ${queue.table} SET is_active = '1' WHERE work_id = 2`);
    const { ended, ran } = await drainOf(queue, () => DONE, { safeToRepeat: true });
    await ended;
    expect([ran.map(({ id }) => id), await states(queue)]).toEqual([['3'], ['active', 'active', 'done']]);
  });

  it('runs an item that was reset by hand again only when its first run has ended', async () => {
    const queue = await queueOf(numbers(2));
    const first = gate<Outcome>();
    const old = await drainOf(queue, () => first, { parallel: 1 });
    await expect.poll(() => old.ran).toHaveLength(1);
    old.drain.setMode('stopping');
    await queue.run(`UPDATE ${queue.table} SET is_active = '0'`);
    const next = await drainOf(queue, () => DONE);
    await expect.poll(next.endings).toContain('done');
    expect(next.ran.map(({ id }) => id)).toEqual(['2']);
    first.open(DONE);
    await Promise.all([old.ended, next.ended]);
    expect(next.ran.map(({ id }) => id)).toEqual(['2', '1']);
  });

  it("refuses ids and groups that would lead to another group's items", async () => {
    const queue = await queueOf();
    const group = queue.link.dialect.quote('group');
    await queue.run(
      `CREATE TABLE ${queue.table} (work_id int, ${group} int, assignment int, is_active int, is_done int)`,
    );
    await queue.run(`INSERT INTO ${queue.table} VALUES (1, 0, 10, 0, 0), (1, 5, 50, 0, 0)`);
    const drain = (group: string) => drainOf(queue, () => DONE, { group });
    await expect(drain('0')).rejects.toThrow('several items have 1');
    await expect(repairItems(await queue.open(), { repair: 'markDone', group: '0' })).rejects.toThrow('unique');
    await queue.run(`UPDATE ${queue.table} SET work_id = NULL WHERE assignment = 50`);
    await expect(drain('5')).rejects.toThrow('an item has none');
    await queue.run(`DELETE FROM ${queue.table} WHERE assignment = 50`);
    await expect(drain('typo')).rejects.toThrow('a group is a number');
    expect(await states(queue)).toEqual(['waiting']);
  });

  it.runIf(name === 'the sandbox')('owns up to a claim that timed out, without the companion table', async () => {
    const queue = await queueOf(numbers(2), { companion: false });
    let isFirst = true;
    const rule = (sql: string) => (sql.includes('COMMIT;') && isFirst ? ((isFirst = false), 'after') : undefined);
    const database = breaking(server.database, rule, { number: 1222 });
    const { ended } = await drainOf(queue, () => DONE, { database, parallel: 1 });
    expect([(await ended).verdict, await states(queue)]).toEqual(['unknown', ['active', 'done']]);
  });

  it.runIf(name === 'the sandbox')('locks the tables in the order that sp_get_work does', async () => {
    const queue = await queueOf(numbers(2));
    const [outcome, sent] = [gate<Outcome>(), gate()];
    const database = breaking(server.database, (sql) => void (sql.includes("state = 'done', changed") && sent.open()));
    const { drain, ended, ran } = await drainOf(queue, () => outcome, { database, parallel: 1 });
    await expect.poll(() => ran).toHaveLength(1);
    drain.setMode('stopping');
    await queue.run(`BEGIN TRANSACTION; UPDATE ${queue.table} SET is_active = 1 WHERE work_id = 2`);
    outcome.open(DONE);
    await sent;
    await queue.items();
    await queue.run(`UPDATE ${queue.table}_state SET state = 'released' WHERE work_id = 2; COMMIT`);
    await ended;
    expect(await states(queue)).toEqual(['done', 'active']);
  });

  it.runIf(name === 'the sandbox')('adds nothing that a varchar would turn into other text', async () => {
    const queue = await queueOf();
    await queue.run(
      `CREATE TABLE ${queue.table} (work_id int, [group] varchar(9), assignment varchar(9), is_active bit, is_done bit)`,
    );
    await expect(addItems(await queue.open(), GROUP, ['é', 'Ж'])).rejects.toThrow(
      'characters of Ж. No item was added.',
    );
    await addItems(await queue.open(), GROUP, ['é']);
    expect(await queue.items()).toMatchObject([{ work_id: 1, assignment: 'é' }]);
  });

  it('changes its number of slots, pauses and stops', async () => {
    const queue = await queueOf(numbers(9));
    const gates = numbers(9).map(() => gate<Outcome>());
    const { drain, ended, ran } = await drainOf(queue, ({ id }) => gates[+id - 1], { parallel: 1 });
    drain.setParallel(3);
    await expect.poll(() => ran).toHaveLength(3);
    drain.setMode('paused');
    gates.slice(0, 3).forEach(({ open }) => open(DONE));
    await expect.poll(queue.counts).toMatchObject({ done: 3, active: 0, waiting: 6 });
    drain.setParallel(2);
    drain.setMode('running');
    await expect.poll(() => ran).toHaveLength(5);
    drain.setMode('stopping');
    expect(ran[3].stop.aborted).toBe(false);
    gates.forEach(({ open }) => open(DONE));
    expect(await ended).toEqual({
      verdict: 'failed',
      summary: 'Stopped after 5 done. The group has 4 waiting, 0 active, 5 done.',
    });
  });

  it('puts items back, and stops, when nothing can be run at all', async () => {
    const queue = await queueOf(numbers(9));
    const { ended } = await drainOf(queue, () => ({ kind: 'untouched', fault: new Error('Login failed.') }));
    expect(await ended).toMatchObject({
      verdict: 'failed',
      summary: expect.stringMatching(/^Login failed\. .* 9 waiting/),
    });
  });

  it('keeps an item that has run before claimed when its next attempt cannot start', async () => {
    const queue = await queueOf(['1']);
    await (
      await drainOf(queue, () => ({ kind: 'interrupted', error: 'Cut off.' }))
    ).ended;
    await (
      await drainOf(queue, () => ({ kind: 'untouched', fault: new Error('No.') }), { safeToRepeat: true })
    ).ended;
    expect(await queue.items()).toMatchObject([{ state: 'interrupted', attempts: 1, last_error: 'Cut off.' }]);
  });

  it('works without the companion table, and owns up to a claim whose reply was lost', async () => {
    const queue = await queueOf(numbers(4), { companion: false });
    let isFirst = true;
    const commit = server.database.kind === 'postgres' ? /SKIP LOCKED/ : /\bCOMMIT\b/;
    const rule = (sql: string) => (commit.test(sql) && isFirst ? ((isFirst = false), 'after') : undefined);
    const more = { database: breaking(server.database, rule), parallel: 1, retries: 1, retryDelaySeconds: 0 };
    const { ended, ran } = await drainOf(
      queue,
      ({ id }) => (id === '2' ? { kind: 'failed', error: 'No.' } : DONE),
      more,
    );
    expect(await ended).toMatchObject({ verdict: 'unknown', summary: expect.stringContaining('lost during a claim') });
    expect(ran.map(({ id }) => id)).toEqual(['2', '2', '3', '4']);
    expect(await states(queue)).toEqual(['active', 'active', 'done', 'done']);
    await repairItems(await queue.open(), { repair: 'markDone', ids: [1], force: true });
    await repairItems(await queue.open(), { repair: 'reset', group: GROUP });
    expect(await states(queue)).toEqual(['waiting', 'active', 'waiting', 'waiting']);
  });

  it('does not succeed over an item that failed in an earlier drain, without the companion table', async () => {
    const queue = await queueOf(numbers(2), { companion: false });
    const verdict = async (run: Parameters<typeof drainOf>[1]) => (await drainOf(queue, run)).ended;
    expect(await verdict(({ id }) => (id === '1' ? { kind: 'failed', error: 'No.' } : DONE))).toMatchObject({
      verdict: 'failed',
    });
    expect(await verdict(() => DONE)).toMatchObject({
      verdict: 'unknown',
      summary: expect.stringContaining('1 item that was claimed before'),
    });
    // Its worker was alive after all, and goes on to the next.
    await addItems(await queue.open(), GROUP, ['3']);
    const beside = async () => {
      await queue.run(`UPDATE ${queue.table} SET is_done = '1' WHERE work_id = 1`);
      await queue.run(
        `INSERT INTO ${queue.table} (${queue.link.dialect.quote('group')}, is_active) VALUES ('${GROUP}', '1')`,
      );
      return DONE;
    };
    expect(await verdict(beside)).toMatchObject({ verdict: 'succeeded' });
  });

  it('maps a table with other names, no identity and NULL flags, and leaves it as it is', async () => {
    const queue = await queueOf();
    const { quote } = queue.link.dialect;
    const table = `${queue.schema}.${quote('Load ]"` jobs')}`;
    await queue.run(
      `CREATE TABLE ${table} (id int PRIMARY KEY, ${quote('order')} varchar(9), part int, owner smallint, state smallint)`,
    );
    await queue.run(`INSERT INTO ${table} (id, ${quote('order')}, part) VALUES (7, '${GROUP}', 70)`);
    const mapping = {
      table,
      columns: { work_id: 'ID', group: 'order', assignment: 'part', is_active: 'owner', is_done: 'state' },
    };
    await expect(openQueue(queue.link, { table })).rejects.toThrow(
      'Map work_id to one of its columns: id, order, part, owner, state',
    );
    await expect(openQueue(queue.link, { table, columns: { ...mapping.columns, is_done: 'order' } })).rejects.toThrow(
      'must be a bit',
    );
    const setup = await planSetup(queue.link, mapping);
    expect(setup.missing).toEqual([`the companion table ${queue.schema}.Load ]"\` jobs_state`]);
    await runSetup(queue.link, setup);
    const mapped = await openQueue(queue.link, mapping);
    await expect(addItems(mapped, GROUP, [...numbers(600), 'x'])).rejects.toThrow('No item was added.');
    await addItems(mapped, GROUP, ['80']);
    const { ended, ran } = await drainOf(queue, () => DONE, { mapping });
    expect((await ended).verdict).toBe('succeeded');
    expect(ran.map(({ id, assignment }) => `${id} ${assignment}`)).toEqual(['7 70', '8 80']);
    expect((await countGroups(mapped))[0].counts.done).toBe(2);
    expect(await listItems(mapped, { state: 'done', after: 7, limit: 5 })).toMatchObject([{ work_id: 8 }]);
  });

  it('reads the groups for the view with two queries', async () => {
    const queue = await newQueue(server, numbers(3));
    onTestFinished(() => queue.link.close());
    await queue.getWork();
    const sent = vi.spyOn(queue.link, 'send');
    const groups = await countGroups((await findQueue(queue.link, { table: queue.table }))!);
    expect(groups).toMatchObject([{ name: GROUP, counts: { waiting: 2, active: 1, done: 0 } }]);
    expect(sent).toHaveBeenCalledTimes(2);
  });

  it('refuses a companion table of another format', async () => {
    const queue = await queueOf([], { companion: false });
    await queue.run(`CREATE TABLE ${queue.table}_state (format_version int)`);
    await expect(queue.open()).rejects.toThrow('is not the companion table');
    await queue.run(`INSERT INTO ${queue.table}_state VALUES (2)`);
    await expect(queue.open()).rejects.toThrow('has format 2');
  });

  it('refuses a newer format that has all the columns, in the view too', async () => {
    const queue = await queueOf(['1'], { companion: false });
    const mapping = { table: queue.table };
    const [table] = (await planSetup(queue.link, mapping)).statements;
    await queue.run(table.replace(/DEFAULT 1 CHECK \(.*?\)/, 'DEFAULT 2'));
    await queue.run(`INSERT INTO ${queue.table}_state (work_id, state, attempts, failures, interruptions, lease_until, changed_at)
      VALUES (1, 'done', 1, 0, 0, '2001-01-01', '2001-01-01')`);
    await expect(countGroups((await findQueue(queue.link, mapping))!)).rejects.toThrow('has format 2');
    await expect(planSetup(queue.link, mapping)).rejects.toThrow('has format 2');
    await expect(drainOf(queue, () => DONE)).rejects.toThrow('has format 2');
  });

  it("says what a procedure of the user's own lacks", async () => {
    const queue = await queueOf([]);
    const advice = async () => (await planSetup(queue.link, { table: queue.table })).advice;
    expect(await advice()).toBeUndefined();
    const own = {
      sqlserver: ['PROCEDURE', 'AS SELECT 1'],
      mysql: ['PROCEDURE', '() SELECT 1'],
      postgres: ['FUNCTION', "() RETURNS int LANGUAGE sql AS 'SELECT 1'"],
    };
    const [type, rest] = own[server.database.kind];
    await queue.run(`DROP ${type} ${queue.schema}.sp_get_work`);
    await queue.run(`CREATE ${type} ${queue.schema}.sp_get_work ${rest}`);
    expect(await advice()).toMatch(/UPDATE \S+work_queue_state. SET state = 'released'/);
  });

  it('takes assignments from a query, which may change nothing', async () => {
    const queue = await queueOf(['a']);
    expect(await fromQuery(server.database, `SELECT work_id + 1 FROM ${queue.table}`)).toEqual(['2']);
    await expect(fromQuery(server.database, 'SELECT 1, 2')).rejects.toThrow('one column');
    for (const change of ['DELETE FROM', 'DROP TABLE'])
      await expect(fromQuery(server.database, `${change} ${queue.table}`)).rejects.toThrow(/read/i);
    expect(await queue.items()).toHaveLength(1);
  });

  it.runIf(name !== 'the sandbox')('passes over an item that another claim has locked', async () => {
    const queue = await queueOf(numbers(3));
    await queue.run('START TRANSACTION');
    await queue.run(`SELECT 1 FROM ${queue.table} WHERE work_id = 1 FOR UPDATE`);
    const { ended, ran, endings } = await drainOf(queue, () => DONE);
    await expect.poll(endings).toHaveLength(2);
    await queue.run('ROLLBACK');
    await ended;
    expect(ran.map(({ id }) => id)).toEqual(['2', '3', '1']);
  });

  it.runIf(name === 'MariaDB')('refuses to drain a table without row locks', async () => {
    const queue = await queueOf(['1']);
    await queue.run(`ALTER TABLE ${queue.table} ENGINE = MyISAM`);
    await expect(drainOf(queue, () => DONE)).rejects.toThrow('InnoDB');
  });
});
