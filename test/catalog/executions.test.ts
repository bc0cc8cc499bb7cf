import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { readExecution } from '../../core/catalog/execution';
import type { LogMessage } from '../../core/catalog/log-message';
import { LogTail } from '../../core/catalog/log-tail';
import { listParameters } from '../../core/catalog/parameters';
import { startPackage, UnknownStartError } from '../../core/catalog/start';
import { Status } from '../../core/catalog/status';
import { stopExecution } from '../../core/catalog/stop';
import { watchExecution, type WatchEvent } from '../../core/catalog/watch';
import type { Connection } from '../../core/databases/connection';
import { query } from '../../core/databases/query';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { startSandbox } from '../../sandbox';

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
let catalog: Connection;

beforeAll(async () => {
  sandbox = await startSandbox({});
  await sandbox.setRunSpeed(20);
  catalog = pooled(() => connectCatalog(parseConnectionString(sandbox.connectionString)));
});
afterAll(async () => {
  await catalog.close();
  await sandbox.close();
});

const pathOf = (name: string) => ({ folder: 'Samples', project: 'Staging', package: `${name}.dtsx` });
const start = (name: string) => startPackage(catalog, { path: pathOf(name), values: new Map() });
const serverLog = async (id: string) =>
  (await query(catalog, `SELECT message FROM catalog.event_messages WHERE operation_id = ${id}`)).map((row) =>
    String(row.message).trimEnd(),
  );
const startedCount = async () =>
  (await query(catalog, 'SELECT COUNT(*) AS n FROM catalog.executions WHERE status <> 1'))[0]!.n as number;

function watch(id: string, onEvent?: (event: WatchEvent) => unknown) {
  const seen = {
    texts: [] as string[],
    latest: new Map<string, LogMessage>(),
    statuses: [] as Status[],
    interruptions: 0,
    rootError: undefined as LogMessage | undefined,
  };
  const ended = (async () => {
    for await (const event of watchExecution(new LogTail(catalog, id))) {
      if (event.kind === 'execution' && seen.statuses.at(-1) !== event.execution.status)
        seen.statuses.push(event.execution.status);
      if (event.kind === 'interrupted') seen.interruptions++;
      if (event.kind === 'rootError') seen.rootError = event.error;
      if (event.kind === 'log') {
        for (const message of event.added) seen.texts.push(message.text);
        for (const message of [...event.added, ...event.completed]) seen.latest.set(message.key, message);
      }
      await onEvent?.(event);
    }
    return seen;
  })();
  return { seen, ended };
}

/** A run that does only what the test tells it to. */
async function heldRun() {
  const id = await start('SlowLoad');
  await sandbox.setExecutionStatus(id, Status.running);
  return id;
}

describe('starting', () => {
  it('sets typed parameters and the logging level', async () => {
    const path = pathOf('SlowLoad');
    const batches = (await listParameters(catalog, path)).find(({ name }) => name === 'batches')!;
    const id = await startPackage(catalog, { path, values: new Map([[batches, '1']]), loggingLevel: 3 });
    const rows = await query(
      catalog,
      `SELECT parameter_name, parameter_value FROM catalog.execution_parameter_values WHERE execution_id = ${id} AND runtime_override = 1 ORDER BY object_type`,
    );
    expect(rows.map(Object.values)).toEqual([
      ['batches', 1],
      ['LOGGING_LEVEL', 3],
    ]);
    expect((await watch(id).ended).statuses.at(-1)).toBe(Status.succeeded);
  });

  it('creates nothing when a value is wrong', async () => {
    const path = pathOf('SlowLoad');
    const batches = (await listParameters(catalog, path)).find(({ name }) => name === 'batches')!;
    const before = await sandbox.counts();
    await expect(startPackage(catalog, { path, values: new Map([[batches, 'many']]) })).rejects.toThrow('whole number');
    expect((await sandbox.counts()).batches).toBe(before.batches);
  });

  it("waits out the catalog's lock", async () => {
    await sandbox.failNextCreates(2);
    expect((await watch(await start('LoadStaging1')).ended).statuses.at(-1)).toBe(Status.succeeded);
  });

  it.each(['create_execution', 'set_execution_parameter_value', 'start_execution'])(
    'starts once when %s is the victim of a deadlock',
    async (containing) => {
      const before = await startedCount();
      await sandbox.failAt({ number: 1205, containing });
      await startPackage(catalog, { path: pathOf('LoadStaging1'), values: new Map(), loggingLevel: 1 });
      expect(await startedCount()).toBe(before + 1);
    },
  );

  it('starts nothing when the reply to create is lost', async () => {
    const before = await startedCount();
    await sandbox.dropAt({ when: 'after', containing: 'create_execution' });
    await expect(start('LoadStaging1')).rejects.toThrow('was not started');
    expect(await startedCount()).toBe(before);
  });

  it('starts once when the reply to start is lost', async () => {
    const before = await startedCount();
    await sandbox.dropAt({ when: 'after', containing: 'start_execution' });
    expect((await watch(await start('LoadStaging1')).ended).statuses.at(-1)).toBe(Status.succeeded);
    expect(await startedCount()).toBe(before + 1);
  });

  it('gives the id when it cannot tell whether the start arrived', async () => {
    await sandbox.dropAt({ when: 'before', containing: 'start_execution' });
    const error = await start('LoadStaging1').catch((e) => e);
    expect(error).toBeInstanceOf(UnknownStartError);
    expect((await readExecution(catalog, error.executionId)).status).toBe(Status.created);
  });
});

describe('stopping', () => {
  it('stops a run that has only just been started, and leaves an ended one alone', async () => {
    const id = await start('SlowLoad');
    await stopExecution(catalog, id);
    expect((await watch(id).ended).statuses.at(-1)).toBe(Status.canceled);
    await stopExecution(catalog, id);
    expect(
      await query(catalog, 'SELECT status FROM catalog.operations WHERE operation_type = 202 AND status = 4'),
    ).toEqual([]);
  });
});

describe('watching', () => {
  it('gives the cause of a failure and its task', async () => {
    const { statuses, rootError } = await watch(await start('NightlyLoad')).ended;
    expect(statuses.at(-1)).toBe(Status.failed);
    expect(rootError).toMatchObject({
      source: 'Load totals',
      taskPath: '\\NightlyLoad\\Load warehouse\\Load totals',
      text: expect.stringMatching(/conver/i),
    });
  });

  it('does not end on Pending or Stopping, and ends on Ended unexpectedly', async () => {
    const id = await heldRun();
    const next: Status[] = [Status.pending, Status.stopping, Status.endedUnexpectedly];
    const { statuses } = await watch(
      id,
      (event) => event.kind === 'execution' && next.length > 0 && sandbox.setExecutionStatus(id, next.shift()!),
    ).ended;
    expect(statuses).toEqual([2, 5, 8, 6]);
  });

  it('finds each message once, through the traps of a real log', async () => {
    const id = await heldRun();
    let pollsSinceEnd = 0;
    const { seen, ended } = watch(id, async (event) => {
      if (event.kind === 'execution' && event.execution.status === Status.succeeded && ++pollsSinceEnd === 2)
        await sandbox.appendMessage(id, { text: 'after the end' });
    });
    await sandbox.appendMessage(id, { text: 'lower id', trap: 'late-commit' });
    await sandbox.appendMessage(id, { text: 'bare at first', source: 'Copy', trap: 'late-event-columns' });
    for (const text of ['worker', 'worker']) await sandbox.appendMessage(id, { text, trap: 'scale-out' });
    await sandbox.appendMessage(id, { text: 'higher id' });
    await expect.poll(() => seen.texts).toContain('higher id');
    expect(seen.texts).not.toContain('lower id');
    await sandbox.releaseMessages();
    await sandbox.setExecutionStatus(id, Status.succeeded);
    await ended;
    expect(seen.texts.toSorted()).toEqual((await serverLog(id)).toSorted());
    expect(seen.texts).toEqual(expect.arrayContaining(['lower id', 'worker', 'after the end']));
    expect([...seen.latest.values()].find(({ text }) => text === 'bare at first')?.source).toBe('Copy');
  });

  it('resumes after an outage with no message lost or doubled', async () => {
    const id = await heldRun();
    const { seen, ended } = watch(id);
    await sandbox.appendMessage(id, { text: 'before' });
    await expect.poll(() => seen.texts).toContain('before');
    await sandbox.dropAt({ when: 'after', containing: 'event_message_id > @after' });
    await sandbox.appendMessage(id, { text: 'in a lost reply' });
    await expect.poll(() => seen.interruptions).toBe(1);
    await sandbox.stopListening();
    await sandbox.appendMessage(id, { text: 'during' });
    await sandbox.setExecutionStatus(id, Status.succeeded);
    await expect.poll(() => seen.interruptions).toBeGreaterThan(2);
    await sandbox.listen();
    await ended;
    expect(seen.texts.slice(-3)).toEqual(['before', 'in a lost reply', 'during']);
    expect(seen.texts.toSorted()).toEqual((await serverLog(id)).toSorted());
  });

  it('reads a long log in pages', async () => {
    const { texts, latest } = await watch(await sandbox.fill({ executions: 1, messages: 12_000 })).ended;
    expect([texts.length, latest.size]).toEqual([12_000, 12_000]);
  });

  it('says so when the execution is not there', async () => {
    await expect(watch('99999999').ended).rejects.toThrow('does not exist');
  });
});
