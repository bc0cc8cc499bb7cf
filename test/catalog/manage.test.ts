/** What only a simulated server can be made to show: other editions, few rights, silence and faults. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { checkCatalog, checkReport } from '../../core/catalog/check';
import { connectCatalog } from '../../core/catalog/connect';
import { openIspac, planDeployment } from '../../core/catalog/deployment-plan';
import { planReport } from '../../core/catalog/deployment-report';
import { catalogFeatures } from '../../core/catalog/features';
import { createFolder } from '../../core/catalog/folders';
import { readMaster, scaleOutReport } from '../../core/catalog/master';
import { checkNewName } from '../../core/catalog/names';
import { exportProject } from '../../core/catalog/projects';
import { scaleOutSetting } from '../../core/catalog/scale-out-settings';
import { lostValues, type OwnedParameter } from '../../core/catalog/server-values';
import { startPackage } from '../../core/catalog/start';
import { Status } from '../../core/catalog/status';
import { surfaceDifferences, USED_COLUMNS, USED_PROCEDURES } from '../../core/catalog/surface';
import { variablesAsText } from '../../core/catalog/variables';
import { listWorkerRuns, listWorkers, setWorkerEnabled, usableWorkers } from '../../core/catalog/workers';
import type { Connection } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { catalogDefinitions } from '../../core/language/builtins/ssisdb';
import { buildIspac } from '../../core/packages/build';
import { readIspac } from '../../core/packages/ispac';
import { startSandbox, type Sandbox, type SandboxOptions } from '../../sandbox';
import { replaced } from '../packages/support';
import { root } from '../support/paths';
import { editedIspac, withBuild } from './edited-ispac';

const STAGING = { folder: 'Samples', project: 'Staging' };
let sandbox: Sandbox;
let catalog: Connection;
const deployed = buildIspac(path.join(root, 'examples/ssis/Staging/Staging.dtproj'));

const open = ({ connectionString }: { connectionString: string }) =>
  pooled(() => connectCatalog(parseConnectionString(connectionString)));

function connect(account: { connectionString: string }) {
  const connection = open(account);
  onTestFinished(() => connection.close());
  return connection;
}

async function another(options: SandboxOptions) {
  const other = await startSandbox(options);
  onTestFinished(() => other.close());
  return other;
}

beforeAll(async () => {
  sandbox = await startSandbox({ refuseSqlLogins: true });
  catalog = open(sandbox.windowsAccount);
});
afterAll(async () => {
  await catalog.close();
  await sandbox.close();
});

const report = async (connection: Connection) => checkReport(await checkCatalog(connection), 'Kind').join('\n');

describe('Check Connection', () => {
  const source = globSync('core/**/*.ts', { cwd: root, ignore: ['core/language/**'] })
    .map((file) => ({ file, text: readFileSync(path.join(root, file), 'utf8').replace(/\/\*.*?\*\//gs, '') }))
    .filter(({ file, text }) =>
      file.startsWith('core/catalog/') ? !file.endsWith('/surface.ts') : /catalogQuery/.test(text),
    )
    .map(({ text }) => text)
    .join('\n');

  it('knows every view and procedure that the catalog code names', () => {
    const named = catalogDefinitions()
      .filter(({ name, kind }) =>
        new RegExp(kind === 'view' ? `catalog\\.${name}\\b` : `(catalog\\.|')${name}\\b`).test(source),
      )
      .map(({ name }) => name);
    expect([...Object.keys(USED_COLUMNS), ...USED_PROCEDURES].sort()).toEqual(named.sort());
  });

  // Queries are put together across files, so a name counts for every used view that has such a column.
  it('knows every column of those views that the catalog code names', () => {
    const words = new Set(source.match(/\w+/g));
    const unlisted = catalogDefinitions().flatMap(({ name: view, columns = [] }) =>
      columns
        .filter(({ name }) => words.has(name) && USED_COLUMNS[view]?.split(/\s+/).includes(name) === false)
        .map(({ name }) => `${view}.${name}`),
    );
    expect(unlisted).toEqual([]);
  });

  it('tells a SQL login what it cannot do, as the refusal does', async () => {
    const sqlLogin = connect(sandbox);
    expect(await report(sqlLogin)).toMatch(/the server says SQL\).*error 27123.*Roles: sysadmin/s);
    await expect(createFolder(sqlLogin, 'New')).rejects.toThrow(/every SQL login.*Windows account.*27123/);
    expect(await report(catalog)).not.toContain('27123');
    await sandbox.refuseSqlLogins(false);
    onTestFinished(() => sandbox.refuseSqlLogins(true));
    expect(await report(sqlLogin)).not.toContain('27123');
  });

  it("lists an ordinary login's rights, and misses no procedure that is only hidden from it", async () => {
    const reader = connect(await sandbox.addLogin({ name: 'CORP\\reader', roles: [] }));
    await sandbox.grantFolder('CORP\\reader', 'Samples', 'read');
    expect(await checkCatalog(reader)).toMatchObject({ admin: false, roles: [], folders: 1, differences: [] });
    expect(await report(reader)).toContain('Projects: READ on 1\n');
    await expect(usableWorkers(reader, [])).rejects.toThrow('visible only to ssis_admin');
  });

  it('names what a catalog lacks', async () => {
    const odd = await another({});
    for (const name of ['executions.worker_agent_id', 'worker_agents', 'create_execution.@runinscaleout'])
      await odd.removeFromCatalog(name);
    expect((await checkCatalog(connect(odd))).differences).toEqual([
      'catalog.executions has no column worker_agent_id.',
      'The view catalog.worker_agents is missing.',
      'catalog.create_execution has no parameter @runinscaleout.',
    ]);
  });

  it('names a column of another type', async () => {
    const objects = new Map((await catalogFeatures(catalog)).objects);
    objects.set('executions', new Map(objects.get('executions')).set('start_time', 'datetime'));
    expect(surfaceDifferences(objects, 2019, true)).toEqual([
      'catalog.executions gives start_time as datetime, not datetimeoffset.',
    ]);
  });

  it('expects nothing later of SQL Server 2012', async () => {
    const old = connect(await another({ edition: '2012' }));
    expect(await checkCatalog(old)).toMatchObject({
      version: expect.stringContaining('2012'),
      features: { scaleOut: false, customLogging: false, azure: false },
      differences: [],
    });
    expect(await listWorkers(old)).toEqual([]);
    await expect(usableWorkers(old, [])).rejects.toThrow('2017');
    expect((await planDeployment(old, 'Samples', openIspac(deployed, 'a.ispac'))).plan.files).toEqual([]);
  });

  it('holds nothing against a SQL login on Azure', async () => {
    const azure = connect(await another({ edition: 'azure', refuseSqlLogins: true }));
    expect(await checkCatalog(azure)).toMatchObject({ features: { azure: true, agent: false }, differences: [] });
    expect(await report(azure)).not.toContain('27123');
  });

  it('probes once', async () => {
    const connection = connect(sandbox);
    expect(await catalogFeatures(connection)).toBe(await catalogFeatures(connection));
  });
});

describe('Scale Out', () => {
  const status = async () => scaleOutReport(await readMaster(catalog), await listWorkers(catalog), false).join('\n');

  it('refuses a worker that is disabled, silent or unknown', async () => {
    await sandbox.setWorker('WORKER2', { silent: true });
    onTestFinished(async () => void (await sandbox.setWorker('WORKER2', { silent: false })));
    expect((await listWorkers(catalog)).map(({ state }) => state)).toEqual(['online', 'silent', 'disabled']);
    expect(await usableWorkers(catalog, ['worker1'])).toMatchObject([{ name: 'WORKER1' }]);
    await expect(usableWorkers(catalog, ['WORKER1', 'WORKER2'])).rejects.toThrow('WORKER2 has been silent for');
    await expect(usableWorkers(catalog, ['WORKER3'])).rejects.toThrow('WORKER3 is disabled');
    await expect(usableWorkers(catalog, ['WORKER9'])).rejects.toThrow('There are: WORKER1, WORKER2, WORKER3');
    expect(await status()).toMatch(/WORKER2.*is silent.*ScaleOut\\Agent.*WorkerSettings\.config/s);

    const [first] = await listWorkers(catalog);
    await setWorkerEnabled(catalog, first!.id, false);
    await expect(usableWorkers(catalog, [])).rejects.toThrow('would wait at Pending');
    await setWorkerEnabled(catalog, first!.id, true);
    expect(await usableWorkers(catalog, [])).toEqual([]);
  });

  it('lists the runs on a worker while they last', async () => {
    const [, worker] = await listWorkers(catalog);
    const path = { ...STAGING, package: 'SlowLoad.dtsx' };
    const id = await startPackage(connect(await sandbox.addLogin({ name: 'CORP\\dba', roles: ['sysadmin'] })), {
      path,
      values: new Map(),
      scaleOut: { workerIds: [worker!.id], retries: 0 },
    });
    await expect.poll(() => listWorkerRuns(catalog)).toMatchObject([{ id, path, workerId: worker!.id }]);
    await sandbox.setExecutionStatus(id, Status.canceled);
    expect(await listWorkerRuns(catalog)).toEqual([]);
  });

  it("points to a silent master's settings and log, for the server's version", async () => {
    expect(await status()).not.toContain('MasterSettings.config');
    await sandbox.setMasterSilent(true);
    const text = await status();
    expect(text).toContain('The master has been silent for');
    expect(text).toContain('\\Users\\SSISScaleOutMaster160\\AppData\\Local\\SSIS\\ScaleOut\\Master');
    expect(text).toContain('\\Microsoft SQL Server\\160\\DTS\\Binn\\MasterSettings.config');
  });

  it('explains a key only in its own file', () => {
    expect(scaleOutSetting('/C:/Binn/MasterSettings.config', 'PortNumber')?.default).toBe('8391');
    expect(scaleOutSetting('WorkerSettings.config', 'LeaseInternval')?.default).toBe('00:01:00');
    expect(scaleOutSetting('WorkerSettings.config', 'PortNumber')).toBeUndefined();
  });
});

describe('the plan of a deployment', () => {
  const plan = (edits: Parameters<typeof editedIspac>[1], connection = catalog) =>
    planDeployment(connection, 'samples', openIspac(editedIspac(deployed, edits), 'a.ispac'));

  it("sees no change in the file that was deployed, although the catalog's copy was saved again", async () => {
    expect(readIspac(await exportProject(catalog, STAGING), 'export').protectionLevel).toBe('ServerStorage');
    expect((await plan({})).plan).toMatchObject({ path: STAGING, files: [], parameters: [], warnings: [] });
  });

  it('sees an edit that left the version alone, and shows only that, with no password', async () => {
    const { plan: planned, texts } = await plan({
      'SlowLoad.dtsx': (text) => replaced(text, "'00:00:01'", "'00:00:02'; -- password=hunter2"),
      'NightlyLoad.dtsx': (text) =>
        `\ufeff${replaced(text, 'VersionBuild="', 'VersionBuild="9').replace(/\r?\n/g, '\r\n')}`,
    });
    expect(planned.files).toEqual([{ kind: 'changed', name: 'SlowLoad.dtsx', detail: 'its content differs' }]);
    const { deployed: before, incoming } = texts.get('SlowLoad.dtsx')!;
    expect(incoming.split('\n').filter((line) => !before.includes(line))).toEqual([
      expect.stringContaining("'00:00:02'; -- password=***"),
    ]);
  });

  it('marks an older build and a removed package, and prints no password', async () => {
    const { plan: planned } = await plan({
      'SlowLoad.dtsx': withBuild(0),
      '@Project.manifest': (text) => replaced(text, /<SSIS:Package SSIS:Name="ClaimWork.dtsx".*?Package>/s, ''),
      'Project.params': (text) => replaced(text, '>Local<', '>Server=a;Password=hunter2<'),
    });
    expect(planReport(planned)).toEqual(
      expect.arrayContaining([
        '- ClaimWork.dtsx: removed',
        expect.stringMatching(/^! SlowLoad.dtsx: build \d+ → 0, which is OLDER/),
        '! Project::SourceSystem: design value Local → Server=a;Password=***',
      ]),
    );
  });

  it("tells a connection's new server, but not the properties that another version of SSIS gives it", async () => {
    const { plan: planned } = await plan({
      '@Project.manifest': (text) =>
        replaced(text, 'CM.Sample.RetainSameConnection', 'CM.Sample.ConnectByProxy').replace(
          /(CM\.Sample\.ServerName.*?"Value">)[^<]*/s,
          '$1other',
        ),
    });
    expect(planned.parameters).toMatchObject([{ kind: 'changed', name: 'Project::CM.Sample.ServerName' }]);
  });

  it('warns of an encrypted value only where one is saved', async () => {
    const protect = {
      '@Project.manifest': (text: string) => replaced(text, 'DontSaveSensitive', 'EncryptSensitiveWithUserKey'),
    };
    const flag = '"Sensitive">1</SSIS:Property>';
    const saved = `${flag}<SSIS:Property SSIS:Name="Value" SSIS:Sensitive="1">AQAAANCM</SSIS:Property>`;
    expect((await plan(protect)).plan.warnings).toEqual([]);
    expect((await plan({ ...protect, 'Project.params': (text) => replaced(text, flag, saved) })).plan.warnings).toEqual(
      [expect.stringContaining('cannot decrypt the sensitive values saved for SourcePassword')],
    );
  });

  it('compares build numbers for a SQL login, which may not export', async () => {
    expect((await plan({ 'SlowLoad.dtsx': withBuild(99) }, connect(sandbox))).plan).toMatchObject({
      files: [{ kind: 'changed', name: 'SlowLoad.dtsx' }],
      warnings: [expect.stringContaining('compared only by their build number')],
    });
  });

  it('can replace a deployed file that cannot be read', async () => {
    const damaged: Connection = {
      ...catalog,
      execute: (sql, options) =>
        sql.includes('get_project')
          ? catalog.execute('SELECT 0x504B AS project_stream')
          : catalog.execute(sql, options),
    };
    expect((await plan({}, damaged)).plan.warnings).toEqual([expect.stringContaining('could not be read')]);
  });

  const declared: OwnedParameter = {
    scope: 'package',
    package: 'Load.dtsx',
    name: 'Day',
    type: 'String',
    required: false,
    sensitive: false,
  };
  it.each([
    [{ package: 'LOAD.dtsx', designDefault: 'other' }, undefined],
    [{ name: 'day' }, 'no longer declared'],
    [{ package: 'Other.dtsx' }, 'no longer declared'],
    [{ type: 'DateTime' }, 'now DateTime instead of String'],
    [{ sensitive: true }, 'now sensitive'],
    [{ required: true }, 'now required'],
  ])('after %o, a server value is lost for the reason: %s', (change, reason) => {
    const lost = lostValues([{ ...declared, server: { value: '' } }], [{ ...declared, ...change }]);
    expect(lost).toEqual(reason ? [{ parameter: 'Load.dtsx::Day', value: '(empty)', reason }] : []);
  });
});

it('writes environments so that only real differences show', () => {
  expect(
    variablesAsText([
      { name: 'b', type: 'String', sensitive: false, value: 'C:\\in \n' },
      { name: 'C', type: 'String', sensitive: true },
      { name: 'A', type: 'Int32', sensitive: false, value: '1' },
    ]),
  ).toBe('A (Int32) = 1\nb (String) = "C:\\in ␊"\nC (String) = <sensitive, so not compared>\n');
});

it('compares passwords in plain variables without showing them', () => {
  const using = (password: string) => [
    { name: 'Source', type: 'String', sensitive: false, value: `Server=a;Password=${password}` },
  ];
  expect(variablesAsText(using('hunter2'), using('hunter2'))).toBe('Source (String) = "Server=a;Password=***"\n');
  expect(variablesAsText(using('hunter2'), using('hunter3'))).toBe(
    'Source (String) = "Server=a;Password=***" (the masked part differs)\n',
  );
});

it.each(['', ' a', 'a ', '@a', 'a|b', 'a/b', 'a\tb', '😀'.repeat(65)])('refuses the name %j', (name) => {
  expect(() => checkNewName(name)).toThrow(/name/);
});
