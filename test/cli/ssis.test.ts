import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { query } from '../../core/databases/query';
import { connectSqlServer } from '../../core/databases/sqlserver/connect';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { startSandbox } from '../../sandbox';
import { etlops, startEtlops } from '../support/programs';

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
beforeAll(async () => {
  sandbox = await startSandbox({});
  await sandbox.setRunSpeed(20);
});
afterAll(() => sandbox.close());

const ssis = (args: string[], connection = sandbox.connectionString) =>
  etlops(['ssis', ...args], { ETLOPS_CONNECTION: connection, SECRET: 'planted-secret' });
const LOAD = 'Samples/Staging/LoadStaging1.dtsx';

async function select(sql: string) {
  const connection = await connectSqlServer(parseConnectionString(sandbox.connectionString));
  return query(connection, sql).finally(() => connection.close());
}

describe('etlops ssis ls', () => {
  it('lists packages as paths that run takes', async () => {
    const { status, stdout, stderr } = await ssis(['ls']);
    expect([status, stderr]).toEqual([0, '']);
    expect(stdout.split('\n')).toEqual(expect.arrayContaining([LOAD, 'Samples/Staging/NightlyLoad.dtsx']));
    expect(JSON.parse((await ssis(['ls', 'samples/staging', '--json'])).stdout)).toContainEqual({
      folder: 'Samples',
      project: 'Staging',
      package: 'LoadStaging1.dtsx',
    });
  });

  it('treats a name as a value', async () => {
    expect(await ssis(['ls', "x' OR 1=1 --"])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('There is no package in'),
    });
  });
});

describe('etlops ssis run', () => {
  it('runs with parameters, an environment and a logging level', async () => {
    const { status, stdout, stderr } = await ssis([
      'run',
      LOAD,
      '--param',
      'assignment=3000',
      '--environment',
      'test',
      '--logging-level',
      'verbose',
    ]);
    expect([status, stderr]).toEqual([0, '']);
    const id = /Execution (\d+): Succeeded\n$/.exec(stdout)![1];
    expect(await select('SELECT DISTINCT [Range] FROM dbo.Staging1')).toEqual([{ Range: 3000 }]);
    expect(await select(`SELECT environment_name FROM SSISDB.catalog.executions WHERE execution_id = ${id}`)).toEqual([
      { environment_name: 'Test' },
    ]);
  });

  it('exits 1 with the first error and its task', async () => {
    const { status, stderr } = await ssis(['run', 'Samples/Staging/NightlyLoad', '--environment', 'Test']);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^First error, in \\NightlyLoad\\Load warehouse\\Load totals: .*conver/i);
  });

  it('prints only the id with --no-wait, and warns of a binding that will not resolve', async () => {
    const { status, stdout, stderr } = await ssis([
      'run',
      LOAD,
      '--no-wait',
      '--param',
      'Project::SourcePassword=planted-secret',
    ]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^\d+\n$/)]);
    expect(stderr).toBe(
      'Warning: SourceSystem is bound to the variable SourceSystem, but no environment is chosen, so its design value is used.\n',
    );
  });

  it.skipIf(process.platform === 'win32')(
    'exits 3 with the id when interrupted, and leaves the run alone',
    async () => {
      const { child, output, result } = startEtlops(['ssis', 'run', 'Samples/Staging/SlowLoad.dtsx'], {
        ETLOPS_CONNECTION: sandbox.connectionString,
      });
      await expect.poll(() => output.stdout).toContain('Status: Running');
      child.kill('SIGINT');
      const { status, stderr } = await result;
      const id = /Execution (\d+) was not stopped/.exec(stderr)![1];
      expect(status).toBe(3);
      expect(await select(`SELECT status FROM SSISDB.catalog.executions WHERE execution_id = ${id}`)).toEqual([
        { status: 2 },
      ]);
    },
  );

  it.skipIf(process.platform === 'win32')('tells the id when it is interrupted during the start', async () => {
    const { child, result } = startEtlops(['ssis', 'run', LOAD], { ETLOPS_CONNECTION: sandbox.connectionString });
    onTestFinished(sandbox.onBatch(({ sql }) => sql.includes('start_execution') && child.kill('SIGINT')));
    expect(await result).toMatchObject({ status: 3, stderr: expect.stringMatching(/Execution \d+ was not stopped/) });
  });

  it.each([
    [['run', 'Samples/Staging'], 'FOLDER/PROJECT/PACKAGE'],
    [['run', LOAD, '--param', 'Assignment=1'], 'case-sensitive'],
    [['run', LOAD, '--param', 'planted-secret'], 'NAME=VALUE'],
    [['run', 'Samples/Staging/SlowLoad', '--param', 'batches=planted-secret'], 'whole number'],
    [['run', LOAD, '--environment', 'Dev'], 'Samples/Test'],
    [['run', LOAD, '--logging-level', 'loud'], 'Basic'],
    [['run', LOAD, '--param-env', 'SourcePassword=planted-secret'], 'Give its name, not its value'],
    [['run', LOAD, '--param', 'assignment=1', '--param', 'Package::assignment=2'], 'given twice'],
    [['run', LOAD, '--set', '\\Package.X=1', '--set', '\\package.x =2'], 'overridden twice'],
    [['run', LOAD, '--job', '--param', 'assignment=1'], 'cannot be used with'],
    [['run', LOAD, '--job', ''], 'after --job is empty'],
    [['deploy', 'missing.ispac', 'Samples'], 'does not exist'],
    [['rerun', 'last'], 'number of an execution'],
    [['ls', 'Server=db1;User Id=a;Password=planted-secret'], 'goes after --connection'],
    [['ls', '--conection=Password=planted-secret'], "unknown option '--conection'"],
  ])('exits 2 for %j', async (args, advice) => {
    const { status, stderr } = await ssis(args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(advice)]);
    expect(stderr).not.toContain('planted-secret');
  });
});

describe('etlops ssis rerun', () => {
  it('repeats a run with changes, and needs its secret again', async () => {
    const secret = ['--param-env', 'SourcePassword=SECRET'];
    const given = ['--param', 'assignment=5000', '--environment', 'Test', '--32-bit', '--worker', 'WORKER1'];
    const first = await ssis(['run', LOAD, ...given, ...secret, '--json']);
    const { id } = JSON.parse(first.stdout);
    expect(await ssis(['rerun', id])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/SourcePassword is sensitive.*--param-env/),
    });

    const preview = await ssis(['rerun', id, ...secret, '--no-environment', '--no-scale-out', '--dry-run']);
    expect(preview.stdout).toMatch(/Environment: none\nassignment = "5000" \(this run\)\n.*32-bit runtime\n$/s);
    const second = await ssis([
      'rerun',
      id,
      '--unset',
      'SourcePassword',
      '--no-scale-out',
      '--param',
      'assignment=6000',
    ]);
    expect(second).toMatchObject({ status: 0, stderr: expect.stringContaining('it ran on WORKER1') });
    expect(await select('SELECT DISTINCT [Range] FROM dbo.Staging1 WHERE [Range] = 6000')).toHaveLength(1);
    expect(await ssis(['rerun', id, '--job'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('To start another, name it: Nightly load'),
    });
    expect(JSON.stringify([first, preview, second])).not.toContain('planted-secret');
  });

  it('exits 3 with the id at a time-out, and starts no second run beside that one', async () => {
    const { status, stderr } = await ssis([
      'run',
      'Samples/Staging/SlowLoad',
      '--param',
      'batches=999',
      '--timeout',
      '0.1',
    ]);
    const id = /Execution (\d+)/.exec(stderr)![1]!;
    expect(status).toBe(3);
    expect(await ssis(['rerun', id])).toMatchObject({ status: 1, stderr: expect.stringContaining('is still') });
    await sandbox.setExecutionStatus(id, 3);
  });

  it("offers the job first for a run of SQL Agent's, also to logins that may do little else", async () => {
    const other = await startSandbox({ refuseSqlLogins: true });
    onTestFinished(() => other.close());
    await other.setRunSpeed(100);
    const as =
      ({ connectionString }: { connectionString: string }) =>
      (...args: string[]) =>
        ssis(args, connectionString);
    const admin = as(other);
    const role = 'SQLAgentOperatorRole';
    const reader = as(await other.addLogin({ name: 'reader', roles: [role, 'ssis_logreader'] }));
    const outsider = as(await other.addLogin({ name: 'outsider', roles: [role], deniedDatabases: ['SSISDB'] }));

    expect((await outsider('jobs')).stdout).toContain(`Nightly load, step 2 (Load staging): ${LOAD}`);
    const night = await admin('run', LOAD, '--job', '--json');
    expect(night.status).toBe(1);
    const { id } = JSON.parse(night.stdout).executions[1];
    expect(await admin('rerun', id)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/--job .* --as-me .*starts at step 3 .*follow on success: 4 \(Report\)/s),
    });
    expect(await reader('rerun', id, '--job')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/starts at step 3.*Execution \d+: Succeeded.*Job Nightly load: Succeeded/s),
    });
    expect(await outsider('run', LOAD, '--job', '--step', '4')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Job Nightly load: Succeeded'),
      stderr: expect.stringContaining('ssis_logreader'),
    });

    await other.setRunSpeed(0.01);
    const cutShort = await admin('run', LOAD, '--job', '--json', '--timeout', '0.1');
    expect([cutShort.status, JSON.parse(cutShort.stdout).outcome]).toEqual([3, 'Unknown']);
  });
});

describe('refusals name the cause and the next step', () => {
  const failure = (pattern: RegExp) => ({ status: 1, stderr: expect.stringMatching(pattern) });

  it('no connection', async () => {
    expect(await etlops(['ssis', 'ls'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('ETLOPS_CONNECTION'),
    });
  });

  it('an untrusted certificate', async () => {
    const connection = sandbox.connectionString.replace(/TrustServerCertificate=\w+/i, '');
    expect(await ssis(['ls'], connection)).toMatchObject(
      failure(/^etlops: The certificate .* is not trusted .* add TrustServerCertificate=True/),
    );
  });

  it('a server without SSISDB', async () => {
    const bare = await startSandbox({ ssisdb: false });
    onTestFinished(() => bare.close());
    expect(await ssis(['ls'], bare.connectionString)).toMatchObject(
      failure(/has no SSISDB catalog. Connect to the server that hosts/),
    );
  });

  it('a login that may not enter SSISDB', async () => {
    const outsider = await sandbox.addLogin({ name: 'outsider', deniedDatabases: ['SSISDB'] });
    expect(await ssis(['ls'], outsider.connectionString)).toMatchObject(
      failure(/may not use SSISDB .* Ask an administrator/),
    );
  });

  it('a login that sees nothing, and one that may only look', async () => {
    const reader = await sandbox.addLogin({ name: 'LAB\\reader' });
    expect(await ssis(['ls'], reader.connectionString)).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('needs READ'),
    });
    await sandbox.grantFolder('LAB\\reader', 'Samples', 'read');
    expect(await ssis(['run', LOAD], reader.connectionString)).toMatchObject(
      failure(/READ and EXECUTE on the project.*Error 27178/),
    );
  });

  it('a SQL login on a boxed server, where a Windows account works', async () => {
    await sandbox.refuseSqlLogins(true);
    onTestFinished(() => sandbox.refuseSqlLogins(false));
    expect(await ssis(['run', LOAD])).toMatchObject(failure(/Windows account. \(Error 27123\).*etlops ssis jobs/));
    expect((await ssis(['run', LOAD], sandbox.windowsAccount.connectionString)).status).toBe(0);
  });
});
