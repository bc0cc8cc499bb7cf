/**
 * A drain's use of its slots, its rate on empty items, and opening a million items, on real PostgreSQL and MariaDB.
 * A drain is timed as a whole process, the bare statements without start-up. Linux only.
 * Usage: npm run build && npx tsx bench/queue.ts [busy] [empty] [open] [postgres] [mariadb]
 */
import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { query } from '../core/databases/query';
import { countGroups, listItems } from '../core/queue/browse';
import type { Send } from '../core/queue/dialects/dialect';
import type { Job } from '../core/queue/drain/job';
import { startDrain } from '../core/queue/drain/start';
import { Link } from '../core/queue/link';
import { openQueue } from '../core/queue/queue';
import { all, integer, raw, sql, text, token, type Assignments } from '../core/queue/sql';
import { installDatabaseTools } from '../scripts/tools/databases';
import { GROUP, newQueue, numbers, START, type QueueServer, type TestQueue } from '../test/queue/servers';
import { temporaryFolder } from '../test/servers/process';
import { etlops } from '../test/support/programs';

const SLOTS = 8;
const folder = temporaryFolder();

async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

async function onQueue(
  server: QueueServer,
  items: number,
  work: (queue: TestQueue) => Promise<unknown>,
): Promise<number> {
  const queue = await newQueue(server, numbers(items));
  const seconds = await secondsOf(() => work(queue));
  const { done } = await queue.counts();
  await queue.link.close();
  if (done !== items) throw new Error(`${done} of ${items} items are done.`);
  return seconds;
}

function drain(server: QueueServer, { table }: TestQueue, slots: number, script: string): Promise<unknown> {
  const file = path.join(folder, 'item.hplsql');
  writeFileSync(file, script);
  const options = ['--table', table, '--group', GROUP, '--parallel', String(slots), '--script', file];
  return etlops(['queue', 'drain', ...options], { ETLOPS_CONNECTION: server.connection() });
}

/** The drain's own cost, without a script's process and session. */
async function drainNothing({ database }: QueueServer, { table }: TestQueue): Promise<unknown> {
  const job: Job = { name: 'script none', kind: 'script', run: async () => ({ kind: 'done' }), close() {} };
  return (await startDrain({ database, mapping: { table }, group: GROUP, parallel: SLOTS }, job, () => {})).ended;
}

/** Each slot has a connection, on which it claims one item and finishes it, and does nothing else. */
async function bare(server: QueueServer, { open }: TestQueue, withCompanion: boolean): Promise<void> {
  const queue = await open();
  const { dialect, columns, id, is } = queue;
  const slot = async (): Promise<void> => {
    const connection = await server.database.connect();
    for (const statement of dialect.sessionSetup(60)) await query(connection, statement);
    const send: Send = (statement) => {
      const rendered = dialect.render(statement);
      return query(connection, rendered.text, rendered);
    };
    for (let last = integer(0); ;) {
      const [claim, zero] = [token(randomUUID()), raw('0')];
      const lease = { state: raw("'running'"), owner: text('bench'), claim, lease_until: dialect.later(60_000) };
      const insert: Assignments = {
        ...lease,
        attempts: raw('1'),
        failures: zero,
        interruptions: zero,
        changed_at: dialect.now,
      };
      const record = withCompanion ? { insert, update: () => lease } : undefined;
      const where = all(queue.inGroup(GROUP), is.waiting, sql`${id} > ${last}`);
      const [row] = await dialect.claim(send, queue, { where, count: 1, record });
      if (!row) return connection.close();
      last = integer(row['work_id'] as number);
      const done = { [columns.is_done]: dialect.yes };
      const owned = sql`s.work_id = ${last} AND s.claim = ${claim}`;
      await send(
        withCompanion
          ? dialect.changeBoth(queue, {
              ids: last,
              where: owned,
              companion: { state: raw("'done'") },
              queue: done,
              stillClaimed: is.claimed,
            })
          : dialect.update('q', sql`${queue.table} AS q`, done, sql`${id} = ${last}`),
      );
    }
  };
  await Promise.all(Array.from({ length: SLOTS }, slot));
}

const MEASURES: Record<string, (server: QueueServer) => Promise<string[]>> = {
  async busy(server) {
    const lines = [];
    for (const [slots, rounds] of [
      [SLOTS, 20],
      [32, 40],
    ] as const) {
      const seconds = await onQueue(server, slots * rounds, (queue) => drain(server, queue, slots, "HOST 'sleep 1';"));
      lines.push(`${slots} slots, ${slots * rounds} one-second items: ${((rounds / seconds) * 100).toFixed(1)}% busy`);
    }
    return lines;
  },

  async empty(server) {
    const items = 30_000;
    const ours = items / (await onQueue(server, items, (queue) => drain(server, queue, SLOTS, '')));
    const own = items / (await onQueue(server, items, (queue) => drainNothing(server, queue)));
    const lines = [
      `${SLOTS} slots: ${ours.toFixed(0)} empty scripts/s, and ${own.toFixed(0)} items/s that run no script`,
    ];
    for (const withCompanion of [true, false]) {
      const rate = items / (await onQueue(server, items, (queue) => bare(server, queue, withCompanion)));
      const what = withCompanion ? 'bare claim and finish' : 'the same on the two flags alone';
      lines.push(
        `${what}: ${rate.toFixed(0)} items/s, of which those are ${[ours, own].map((each) => `${((each / rate) * 100).toFixed(0)}%`).join(' and ')}`,
      );
    }
    return lines;
  },

  async open(server) {
    const { run, table, schema, link } = await newQueue(server, []);
    const isPostgres = server.database.kind === 'postgres';
    const million = isPostgres ? 'generate_series(1, 1000000) AS seq' : 'seq_1_to_1000000';
    await run(`INSERT INTO ${table} (${link.dialect.quote('group')}, assignment, is_active, is_done)
      SELECT CONCAT('group ', seq % 5), seq, seq <= 500100, seq <= 500000 FROM ${million}`);
    await run(`INSERT INTO ${table}_state (work_id, state, attempts, failures, interruptions, lease_until, changed_at)
      SELECT work_id, CASE WHEN is_done THEN 'done' ELSE 'failed' END, 1, 0, 0, NOW(), NOW() FROM ${table} WHERE is_active`);
    await run(`ANALYZE ${isPostgres ? '' : 'TABLE'} ${table}, ${table}_state`);
    // As the view does: connect, count the groups, and list the first page of a state.
    const open = async (): Promise<void> => {
      const fresh = new Link(server.database);
      const queue = await openQueue(fresh, { table });
      const [group] = await countGroups(queue);
      const page = await listItems(queue, { group: group!.name, state: 'waiting', limit: 101 });
      if (page.length !== 101 || group!.counts.failed !== 20) throw new Error('The queue was misread.');
      await fresh.close();
    };
    const indexed = await secondsOf(open);
    await run(isPostgres ? `DROP INDEX ${schema}.work_queue_next` : `DROP INDEX work_queue_next ON ${table}`);
    const plain = await secondsOf(open);
    await link.close();
    return [`a million items open in ${indexed.toFixed(2)} s, and in ${plain.toFixed(2)} s with no index but the key`];
  },
};

function chosen<Name extends string>(names: Name[]): Name[] {
  const named = names.filter((name) => process.argv.includes(name));
  return named.length > 0 ? named : names;
}

async function main(): Promise<void> {
  await installDatabaseTools();
  for (const name of chosen(['postgres', 'mariadb'])) {
    const server = await START[name]();
    try {
      for (const measure of chosen(Object.keys(MEASURES)))
        for (const line of await MEASURES[measure]!(server)) console.log(`${name}: ${line}`);
    } finally {
      await server.stop();
    }
  }
}

void main().finally(() => rmSync(folder, { recursive: true }));
