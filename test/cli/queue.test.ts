import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { query } from '../../core/databases/query';
import { buildIspac } from '../../core/packages/build';
import { Child } from '../../core/process/child';
import { deadlineIn, now } from '../../core/process/deadline';
import { addItems } from '../../core/queue/add';
import { listItems } from '../../core/queue/browse';
import { Link } from '../../core/queue/link';
import { openQueue } from '../../core/queue/queue';
import { raw } from '../../core/queue/sql';
import type { ItemService } from '../../core/run/items/service';
import { startSandbox } from '../../sandbox';
import { editedProject, replaced } from '../packages/support';
import { deployForTest } from '../queue/catalog';
import { GROUP, newQueue, numbers, onSqlServer, START, type QueueServer } from '../queue/servers';
import { PASSWORD, USER } from '../servers/account';
import { lacks, LOOPBACK, temporaryFolder } from '../servers/process';
import { dist } from '../support/paths';
import { etlops, startEtlops } from '../support/programs';

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
let server: QueueServer;
let link: Link;
const folder = temporaryFolder();
const ODD_GROUP = "Загрузка 'a]%";
const LOAD = ['--package', 'Samples/Staging/LoadStaging1.dtsx'];
const onUnix = process.platform !== 'win32';

beforeAll(async () => {
  sandbox = await startSandbox();
  await sandbox.setRunSpeed(50);
  server = onSqlServer(sandbox.connectionString);
  link = new Link(server.database);
});
afterAll(async () => {
  await link.close();
  await sandbox.close();
  rmSync(folder, { recursive: true });
});

const queue = (args: string[], connection = sandbox.connectionString) =>
  etlops(['queue', ...args], { ETLOPS_CONNECTION: connection });
const run = (statement: string) => link.send(raw(statement));

function file(name: string, content: string | Uint8Array) {
  writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

async function ownQueue(assignments: (string | null)[], on = server) {
  const own = await newQueue(on, assignments);
  onTestFinished(() => own.link.close());
  const start = (args: string[]) => {
    const started = startEtlops(['queue', 'drain', '--table', own.table, '--group', GROUP, ...args], {
      ETLOPS_CONNECTION: on.connection(),
    });
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  };
  const states = async () => (await own.items()).map(({ state }) => state);
  return { ...own, start, states, drain: (args: string[]) => start(args).result };
}

describe("on the sample's table", () => {
  it('adds and lists items, keeping their text', async () => {
    expect(await queue(['add', '--group', ODD_GROUP, '--', '-1', 'a\tb'])).toMatchObject({
      status: 0,
      stdout: `Added 2 items to ${ODD_GROUP}.\n`,
    });
    expect(JSON.parse((await queue(['ls', '--json', '--group', ODD_GROUP])).stdout)).toEqual(
      ['-1', 'a\tb'].map((assignment, i) => ({
        work_id: 10 + i,
        group: ODD_GROUP,
        assignment,
        is_active: false,
        is_done: false,
        state: 'waiting',
      })),
    );
    const lines = (await queue(['ls'])).stdout.split('\n');
    expect([lines[0], lines[1], lines[11]]).toEqual([
      'work_id\tgroup\tstate\tassignment',
      '1\tSSISLoad\twaiting\t1000',
      `11\t${ODD_GROUP}\twaiting\t"a\tb"`,
    ]);
  });

  it('adds the lines of a file as Windows saves it', async () => {
    await queue([
      'add',
      '--group',
      'file',
      '--file',
      file('list.txt', Buffer.from('\ufeffÅ \r\n\r\nb, c\r\n', 'utf16le')),
    ]);
    expect(
      (await listItems(await openQueue(link), { group: 'file', limit: 9 })).map(({ assignment }) => assignment),
    ).toEqual(['Å', 'b, c']);
  });

  it('takes no header of a CSV file for an item', async () => {
    const { table, items } = await ownQueue([]);
    const add = ['add', '--table', table, '--group', GROUP, '--file', file('days.CSV', '"day"\r\n"2024-01-31"\r\n')];
    expect(await queue(add)).toMatchObject({ status: 2, stderr: expect.stringContaining('--skip-lines 1') });
    await queue([...add, '--skip-lines', '1']);
    expect(await items()).toMatchObject([{ assignment: '2024-01-31' }]);
  });

  it('drains with a package, and alters nothing in the database', async () => {
    const { status, stdout, stderr } = await queue(['drain', '--group', 'SSISLoad', '--parallel', '4', ...LOAD]);
    expect([status, stderr]).toEqual([0, expect.stringContaining('no companion table')]);
    expect(stdout).toMatch(/\[#9 9000\] Done \([\d.]+ s, execution \d+\)\.\n/);
    expect(await run("SELECT COUNT(*) AS n, OBJECT_ID('dbo.work_queue_state') AS companion FROM dbo.Staging1")).toEqual(
      [{ n: 900, companion: null }],
    );
  });

  it('resets the group, and drains it with copies that claim their own items', async () => {
    expect(await queue(['release', '3'])).toMatchObject({ status: 1, stderr: expect.stringContaining('Add --reset') });
    expect((await queue(['release', '--group', 'SSISLoad', '--reset'])).stdout).toBe('Put 9 items back to waiting.\n');
    const copies = ['--parallel', '3', '--package', 'Samples/Staging/ClaimWork', '--self-claiming'];
    const { status, stdout } = await queue(['drain', '--group', 'SSISLoad', ...copies]);
    expect([status, stdout.match(/Started/g)?.length]).toEqual([0, 3]);
    expect(stdout).toContain('0 waiting, 0 active, 9 done');
  });

  it('stops starting copies of a package that claims nothing', async () => {
    const { status, stdout } = await queue([
      'drain',
      '--group',
      'file',
      ...LOAD,
      '--param',
      'assignment=1000',
      '--self-claiming',
    ]);
    expect([status, stdout]).toEqual([1, expect.stringContaining('without claiming an item')]);
  });

  it('releases an item that something else claimed only when it is named or forced', async () => {
    await run('UPDATE dbo.work_queue SET is_active = 1 WHERE work_id IN (10, 11)');
    expect(await queue(['release', '--group', ODD_GROUP])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--force'),
    });
    expect(await queue(['release', '10'])).toMatchObject({ status: 0, stdout: 'Put 1 item back to waiting.\n' });
  });

  it('prints what it creates', async () => {
    expect((await queue(['init', '--dry-run'])).stdout).toMatch(/^CREATE TABLE \[dbo\]\.\[work_queue_state\]/);
    expect((await queue(['init'])).stderr).toBe('Created the companion table dbo.work_queue_state.\n');
    await addItems(await openQueue(link), 'later', ['1']);
  });

  it('says when the database has no queue, or the login no right to it', async () => {
    const elsewhere = await queue(['ls'], sandbox.connectionString.replace('Sample', 'master'));
    expect(elsewhere).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('has no work queue') });
    const denied = await sandbox.addLogin({ name: 'denied', deniedObjects: ['Sample.dbo.work_queue'] });
    expect(await queue(['ls'], denied.connectionString)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/permission was denied|may not read/),
    });
  });
});

describe('with scripts', () => {
  it('binds the assignment, marks the output, and carries nothing from item to item', async () => {
    const own = await ownQueue(["'); THROW 50000, 'ran', 1; --", 'bad', null, 'open']);
    const script = `CREATE TABLE #seen (n int)\nGO\nPRINT CONCAT(@work_id + 1, ' got ', ISNULL(@assignment, 'nothing'));
      IF @assignment = 'bad' THROW 50001, 'No good.', 1;\nGO\nIF (SELECT COUNT(*) FROM ${own.table} WHERE is_active = 1) = 4 BEGIN TRANSACTION`;
    const { status, stdout, stderr } = await own.drain(['--script', file('item.sql', script)]);
    expect(status).toBe(1);
    expect(stdout).toContain("] 2 got '); THROW 50000, 'ran', 1; --\n");
    expect(stdout).toContain('[#3 NULL] 4 got nothing\n');
    expect(stderr).toMatch(/\[#2 bad\] Failed .* No good\..*item\.sql:4\)/);
    expect(stderr).toMatch(/\[#4 open\] Failed .*left a transaction open/);
    expect(await own.states()).toEqual(['done', 'failed', 'done', 'failed']);
  });

  it.each([
    ['own.sql', 'DECLARE @assignment int = 1000; PRINT @assignment', 'declares @assignment'],
    ['own.hplsql', "DECLARE Assignment STRING := '1';", 'declares Assignment'],
    ['text.sql', "PRINT '$(assignment)'", 'text.sql:1:'],
    ['broken.hplsql', 'PRINT 1;\nIF THEN', 'broken.hplsql:2:'],
  ])('refuses %s before it claims anything', async (name, script, complaint) => {
    expect(await queue(['drain', '--group', 'later', '--script', file(name, script)])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining(complaint),
    });
  });

  it.runIf(onUnix).each(['SIGTERM', 'SIGKILL', 'SIGSTOP'] as const)(
    'ends the programs that a HOST command has started when the drain gets %s',
    async (signal) => {
      const own = await ownQueue(['1']);
      const alive = new Set<Socket>();
      const witness = createServer((socket) => alive.add(socket.resume().on('close', () => alive.delete(socket))));
      await once(witness.listen(0, LOOPBACK), 'listening');
      onTestFinished(() => (alive.forEach((socket) => socket.destroy()), void witness.close()));
      const { port } = witness.address() as AddressInfo;
      const shell = file('load.sh', `"${process.execPath}" -e 'net.connect(${port}, "${LOOPBACK}")'\necho after`);
      // Should a busy machine let the short lease lapse too early, the script is simply run again.
      const lease = signal === 'SIGSTOP' ? ['--lease', '4', '--safe-to-repeat'] : [];
      const { child } = own.start(['--script', file('host.hplsql', `HOST 'sh ${shell}';`), ...lease]);
      await expect.poll(() => alive.size).toBe(1);
      child.kill(signal);
      await expect.poll(() => alive.size).toBe(0);
      if (signal === 'SIGTERM') await expect.poll(own.states).toEqual(['interrupted']);
    },
  );

  it('takes commands, and marks what it stops at once as interrupted', async () => {
    const own = await ownQueue(numbers(4));
    const { child, output, result } = own.start([
      '--script',
      file('endless.hplsql', "PRINT 'in'; WHILE 1 = 1 LOOP NULL; END LOOP;"),
      '--interactive',
    ]);
    child.stdin.write('2\n');
    await expect.poll(() => output.stdout.match(/\] in/g)).toHaveLength(2);
    child.stdin.write('abort\n');
    expect((await result).status).toBe(1);
    expect(await own.states()).toEqual(['interrupted', 'interrupted', 'waiting', 'waiting']);
  });
});

describe('with packages', () => {
  const executionsOf = async (catalog: Parameters<typeof query>[0], where: string) =>
    (
      await query(
        catalog,
        `SELECT status FROM catalog.executions WHERE folder_name = N'${where}' ORDER BY execution_id`,
      )
    ).map(({ status }) => status);
  const checkpointed = (name: string) =>
    buildIspac(
      editedProject({
        'LoadStaging1.dtsx': (text) =>
          replaced(
            replaced(
              text,
              'DTS:ObjectName="LoadStaging1"',
              'DTS:ObjectName="LoadStaging1" DTS:SaveCheckpoints="True" DTS:CheckpointUsage="1"',
            ),
            '<DTS:Executables>',
            `<DTS:PropertyExpression DTS:Name="CheckpointFileName">"C:\\\\Checkpoints\\\\" + ${name}</DTS:PropertyExpression><DTS:Executables>`,
          ),
      }),
    );
  const CALLS_NIGHTLY = `<DTS:Executable DTS:refId="Package\\Child" DTS:CreationName="Microsoft.ExecutePackageTask"
    DTS:ExecutableType="Microsoft.ExecutePackageTask" DTS:DTSID="{0C0C0C0C-0000-4000-8000-000000000001}" DTS:ObjectName="Child">
    <DTS:ObjectData><ExecutePackageTask><UseProjectReference>True</UseProjectReference>
    <PackageName>NightlyLoad.dtsx</PackageName></ExecutePackageTask></DTS:ObjectData></DTS:Executable>`;
  const ASSIGNMENT = '(DT_WSTR, 20) @[$Package::assignment]';

  it('refuses checkpoints unless each item has a file of its own', async () => {
    const own = await ownQueue(['1000', '1001']);
    const { folder: where, redeploy, catalog } = await deployForTest(server, checkpointed('"load.xml"'));
    const drain = () => own.drain(['--package', `${where}/Staging/LoadStaging1`, '--assume-no-checkpoints']);
    expect(await drain()).toMatchObject({ status: 1, stderr: expect.stringContaining('one file for all items') });
    await redeploy(checkpointed(`LEFT(${ASSIGNMENT}, 3)`));
    expect(await drain()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('the assignments 1000 and 1001'),
    });
    await redeploy(
      buildIspac(
        editedProject({
          'LoadStaging1.dtsx': (text) => replaced(text, '<DTS:Executables>', `<DTS:Executables>${CALLS_NIGHTLY}`),
        }),
      ),
    );
    expect(await drain()).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('NightlyLoad.dtsx saves checkpoints'),
    });
    expect([await own.states(), await executionsOf(catalog, where)]).toEqual([['waiting', 'waiting'], []]);
    await redeploy(checkpointed(ASSIGNMENT));
    expect((await drain()).status).toBe(0);
  });

  it('names the checkpoints first when the package also lacks the parameter', async () => {
    const drain = (name: string) => queue(['drain', '--group', 'later', '--package', `Samples/Staging/${name}`]);
    expect(await drain('NightlyLoad')).toMatchObject({ status: 1, stderr: expect.stringContaining('checkpoints') });
    expect(await drain('SlowLoad')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('parameter assignment'),
    });
  });

  it('refuses a package that it may not read, unless told that it saves no checkpoints', async () => {
    const own = await ownQueue(['1000']);
    const login = await sandbox.addLogin({
      name: 'runner',
      roles: ['ssis_admin'],
      deniedObjects: ['SSISDB.catalog.get_project'],
    });
    const options = [...LOAD, '--catalog-connection', login.connectionString];
    expect(await own.drain(options)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('--assume-no-checkpoints'),
    });
    expect((await own.drain([...options, '--assume-no-checkpoints', '--scale-out'])).status).toBe(0);
  });

  it.each(['before', 'after'] as const)(
    'starts a package once when the drain is killed just %s the start',
    async (when) => {
      const own = await ownQueue(['1000']);
      const { folder: where, catalog } = await deployForTest(server, buildIspac(editedProject()));
      const options = ['--package', `${where}/Staging/LoadStaging1`];
      await sandbox.dropAt({ when, containing: 'start_execution' });
      const first = own.start([...options, '--lease', '3600']);
      onTestFinished(
        sandbox.onBatch(({ sql }) => void (sql.includes('start_execution') && first.child.kill('SIGKILL'))),
      );
      await first.result;
      await own.run(`UPDATE ${own.table}_state SET lease_until = '2001-01-01'`);
      const second = await own.drain(options);
      expect(second).toMatchObject({ status: 0, stdout: expect.stringContaining('Following execution') });
      expect(await executionsOf(catalog, where)).toEqual([7]);
    },
  );

  it('stops its executions on the second Ctrl+C', { skip: !onUnix }, async () => {
    const own = await ownQueue(['1000000', '2']);
    const { child, output, result } = own.start([
      '--package',
      'Samples/Staging/SlowLoad',
      '--assignment-param',
      'batches',
    ]);
    await expect
      .poll(async () => (await run('SELECT status FROM SSISDB.catalog.executions WHERE status = 2')).length)
      .toBe(1);
    child.kill('SIGINT');
    await expect.poll(() => output.stderr).toContain('Ctrl+C again');
    child.kill('SIGINT');
    expect([(await result).status, await own.states()]).toEqual([1, ['interrupted', 'waiting']]);
  });
});

describe.skipIf(lacks('postgres'))('on PostgreSQL', () => {
  let postgres: QueueServer;
  beforeAll(async () => void (postgres = await START.postgres()));
  afterAll(() => postgres.stop());
  const siteFile = () =>
    file(
      'site.xml',
      `<configuration><property><name>hplsql.conn.pg</name><value>${postgres.profile!.replace('&', '&amp;')}</value></property></configuration>`,
    );

  it('runs packages in a catalog elsewhere, and fails only the item that its parameter cannot take', async () => {
    const own = await ownQueue(['1', 'many'], postgres);
    const options = ['--package', 'Samples/Staging/SlowLoad', '--assignment-param', 'batches'];
    expect(await own.drain(options)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('--catalog-connection'),
    });
    expect(
      (await own.drain([...options, '--catalog-connection', sandbox.connectionString, '--worker', 'WORKER2'])).status,
    ).toBe(1);
    expect(await own.items()).toMatchObject([
      { state: 'done' },
      { state: 'failed', last_error: expect.stringContaining('whole number') },
    ]);
  });

  const sleepers = (own: { run: typeof run }) => own.run("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'");

  it.runIf(onUnix)("cancels a script's statement when its drain is killed", async () => {
    const own = await ownQueue(['1'], postgres);
    const after = path.join(folder, 'after');
    const script = file('slow.hplsql', `SELECT pg_sleep(600); HOST 'touch ${after}';`);
    const { child } = own.start(['--script', script, '--site', siteFile(), '--profile', 'pg']);
    await expect.poll(() => sleepers(own)).toHaveLength(1);
    child.kill('SIGKILL');
    await expect.poll(() => sleepers(own)).toEqual([]);
    expect(existsSync(after)).toBe(false);
  });

  it("cancels a script's statement when its lease runs out, with no word from the drain", async () => {
    const own = await ownQueue([], postgres);
    const host = new Child<ItemService>(path.join(dist, 'item-host.js'), { serialization: 'json' });
    onTestFinished(() => host.kill());
    const place = { file: 'slow.hplsql', firstLine: 1, workingDirectory: folder, siteFile: siteFile(), profile: 'pg' };
    const script = { ...place, dialect: 'hplsql', text: 'SELECT pg_sleep(600);' } as const;
    const ending = host.call('run', { script, id: '1', assignment: '1' });
    await expect.poll(() => sleepers(own)).toHaveLength(1);
    await host.call('extend', { cancel: now(), kill: deadlineIn(600_000) });
    expect(await ending).toMatchObject({ outcome: 'cancelled' });
    await expect.poll(() => sleepers(own)).toEqual([]);
  });

  it('gives HPL/SQL the assignment as a value, in a new session each time', async () => {
    const assignments = ["'); DROP TABLE loaded; --", "\\' OR 1=1 ${work_id}", null];
    const own = await ownQueue(assignments, postgres);
    await own.run('CREATE TABLE loaded (id int, assignment text)');
    const script = file(
      'insert.sql',
      'CREATE TEMPORARY TABLE once (n int); INSERT INTO loaded VALUES (work_id + 1, assignment);',
    );
    const options = ['--script', script, '--site', siteFile()];
    expect(await own.drain([...options, '--profile', 'typo'])).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('no profile typo'),
    });
    expect((await own.drain([...options, '--profile', 'pg'])).status).toBe(0);
    expect(await own.run('SELECT id, assignment FROM loaded ORDER BY id')).toEqual(
      assignments.map((assignment, i) => ({ id: i + 2, assignment })),
    );
  });

  it("stops when the script's own database has refused three items in a row", async () => {
    const own = await ownQueue(numbers(4), postgres);
    const site = file('wrong.xml', readFileSync(siteFile(), 'utf8').replace('/etl', '/absent'));
    const { status } = await own.drain([
      '--script',
      file('one.hplsql', 'DELETE FROM loaded;'),
      '--site',
      site,
      '--profile',
      'pg',
    ]);
    expect([status, await own.states()]).toEqual([1, ['failed', 'failed', 'failed', 'waiting']]);
  });

  it('takes an @ among the options for no part of the address', async () => {
    const url = `postgres://${postgres.address.host}:${postgres.address.port}/etl?ApplicationName=a@127.0.0.1:1&user=${USER}&password=${encodeURIComponent(PASSWORD)}`;
    expect((await queue(['ls'], url)).stderr).toContain('has no work queue');
  });

  it('keeps the password out of its errors', async () => {
    const { status, stderr } = await queue(['ls'], `${postgres.connection()}?${encodeURIComponent(PASSWORD)}=1`);
    expect([status, stderr]).toEqual([2, 'etlops: The URL of a queue cannot have the option ***.\n']);
  });
});
