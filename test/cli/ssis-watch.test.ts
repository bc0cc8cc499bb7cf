import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { useCatalog } from '../sandbox/ssisdb-support';
import { etlops, startEtlops } from '../support/programs';

const context = useCatalog();
const env = () => ({ ETLOPS_CONNECTION: context.sandbox.connectionString });
const ssis = (...args: string[]) => etlops(['ssis', ...args], env());
let failed: string;
beforeAll(async () => {
  failed = await context.admin.start('NightlyLoad');
  await ssis('status', failed, '--wait');
});

async function runAt(status: number) {
  const id = await context.admin.create('SlowLoad');
  await context.sandbox.setExecutionStatus(id, status);
  return id;
}

describe('etlops ssis status', () => {
  it('exits 0 only for Succeeded, and 3 for a run that has not ended', async () => {
    const exits = { 7: 0, 9: 1, 3: 1, 5: 3 };
    for (const [status, exit] of Object.entries(exits)) {
      const id = await runAt(Number(status));
      expect(await ssis('status', id)).toMatchObject({
        status: exit,
        stdout: expect.stringContaining(`Execution ${id}: `),
      });
    }
  });

  it('gives the cause of a failure as JSON', async () => {
    const { status, stdout } = await ssis('status', failed, '--json');
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      {
        id: failed,
        path: 'Samples/Staging/NightlyLoad.dtsx',
        statusName: 'Failed',
        ended: true,
        environment: null,
        startTime: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+[+-]\d\d:\d\d$/),
        error: { taskPath: '\\NightlyLoad\\Load warehouse\\Load totals', text: expect.stringMatching(/conver/i) },
      },
    ]);
  });

  it('waits through Pending, Stopping and a lost connection', async () => {
    const id = await runAt(5);
    const { output, result } = startEtlops(['ssis', 'status', id, '--wait'], env());
    await expect.poll(() => output.stdout).toContain('Pending');
    await context.sandbox.dropAt({ when: 'after', containing: 'catalog.executions' });
    await context.sandbox.setExecutionStatus(id, 8);
    await expect.poll(() => output.stderr).toContain('Reconnected');
    await context.sandbox.setExecutionStatus(id, 7);
    expect(await result).toMatchObject({
      status: 0,
      stdout: `Status: Pending\nStatus: Stopping\nExecution ${id}: Succeeded\n`,
    });
  });

  it('exits 3 with the id at a time-out, even in the middle of a query', async () => {
    const id = await runAt(2);
    onTestFinished(() => context.sandbox.setLatency(0));
    onTestFinished(
      context.sandbox.onBatch(({ sql }) => sql.includes('catalog.executions') && context.sandbox.setLatency(120_000)),
    );
    const { status, stdout, stderr } = await ssis('status', id, '--timeout', '1.5', '--json');
    expect([status, stderr]).toEqual([
      3,
      `etlops: Timed out after 1.5 s. Execution ${id} was not stopped, and its outcome is unknown.\n`,
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ id, ended: false });
  });

  it('tells a wrong id from a server that cannot be reached', async () => {
    expect(await ssis('status', '999999', '--wait')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('does not exist'),
    });
    expect(await ssis('status', '1; DROP')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('number of an execution'),
    });
    await context.sandbox.dropAt({ when: 'after', containing: 'catalog.executions' });
    expect(await ssis('status', failed)).toMatchObject({
      status: 3,
      stderr: expect.stringContaining(`execution ${failed} is unknown`),
    });
  });
});

describe('etlops ssis logs', () => {
  it('prints what the filter lets through, as JSON lines', async () => {
    const { status, stdout } = await ssis('logs', failed, '--severity', 'error', '--task', 'Load totals', '--json');
    const lines = stdout
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect([status, lines.map(({ severity, source }) => [severity, source])]).toEqual([
      0,
      Array(2).fill(['error', 'Load totals']),
    ]);
  });

  it('follows a run, exits by its outcome, and prints no control character or password', async () => {
    const id = await runAt(2);
    const { output, result } = startEtlops(['ssis', 'logs', id, '--follow', '--text', 'row'], env());
    for (const text of ['other', 'bad row \u001b[2J;Pwd=planted']) await context.sandbox.appendMessage(id, { text });
    await expect.poll(() => output.stdout).toContain('bad row');
    await context.sandbox.setExecutionStatus(id, 3);
    expect(await result).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^[\d :-]{21}bad row \uFFFD\[2J;Pwd=\*{3}\n$/),
    });
  });
});

describe('etlops ssis stop', () => {
  it('waits until the run is canceled, and counts that as success', async () => {
    await context.sandbox.setRunSpeed(2);
    const id = await context.admin.start('SlowLoad');
    const { status, stdout } = await ssis('stop', id, '--wait', '--json');
    expect([status, JSON.parse(stdout).statusName]).toEqual([0, 'Canceled']);
    expect(await ssis('stop', failed)).toMatchObject({ status: 0, stdout: `Execution ${failed}: Failed\n` });
  });
});
