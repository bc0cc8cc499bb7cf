import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { findJobSteps } from '../../core/catalog/agent-jobs';
import type { PackagePath } from '../../core/catalog/browse';
import { distinctOverrides, parseOverride, replaceOverrides } from '../../core/catalog/overrides';
import { readPastRun } from '../../core/catalog/past-run';
import { callCatalog } from '../../core/catalog/procedures';
import { describeRerun, planRerun } from '../../core/catalog/rerun';
import { readResuming } from '../../core/catalog/run-checkpoint';
import { readConfiguration, type RunConfiguration } from '../../core/catalog/run-configuration';
import { resolveRun, reviewRun, runValuesOf } from '../../core/catalog/run-review';
import { runAsScript } from '../../core/catalog/run-script';
import { withoutSecrets, type RunSettings } from '../../core/catalog/run-settings';
import { describeResuming } from '../../core/catalog/run-summary';
import { readRunTarget } from '../../core/catalog/run-target';
import { prepareExecution } from '../../core/catalog/start';
import { Status } from '../../core/catalog/status';
import type { Connection } from '../../core/databases/connection';
import { query } from '../../core/databases/query';
import { buildIspac } from '../../core/packages/build';
import { startSandbox } from '../../sandbox';
import { editedProject, replaced } from '../packages/support';
import { catalogForTest, catalogOf, endOf, samplePath, startRun } from './run-support';

let sandbox: Awaited<ReturnType<typeof startSandbox>>;
let catalog: Connection;
beforeAll(async () => {
  sandbox = await startSandbox({});
  await sandbox.setRunSpeed(100);
  catalog = catalogOf(sandbox);
});
afterAll(async () => {
  await catalog.close();
  await sandbox.close();
});

const LOAD = samplePath('LoadStaging1');
const DESCRIPTION = '\\Package.Properties[Description]';
const THREADS = '\\Package.Properties[MaxConcurrentExecutables]';
const AWKWARD = "O'Brien [50%] Загрузка $(x)";
const TYPE_CODES = { Flag: 3, Big: 11, Small: 13, Ratio: 14, Amount: 15, Day: 16, Text: 18 };

const count = async (source: string) => (await query(catalog, `SELECT COUNT(*) AS n FROM ${source}`))[0]!.n as number;
const startedCount = () => count('catalog.executions WHERE status <> 1');
const review = async (path: PackagePath, settings: RunSettings) =>
  reviewRun(await readRunTarget(catalog, path), settings);

/** The sample project with more parameters, in a folder of its own. */
async function deploy(folder: string, types: Record<string, number>, { required = '', again = false } = {}) {
  const declare = ([name, code]: [string, number], index: number) => {
    const ID = `{0ae2b807-c7e6-5c93-ad98-00000000000${index}}`;
    const Value = { 3: 'false', 16: '2020-01-01T00:00:00' }[code] ?? 0;
    const properties = Object.entries({ ID, Required: Number(name === required), Sensitive: 0, Value, DataType: code });
    const xml = properties.map(([key, value]) => `<SSIS:Property SSIS:Name="${key}">${value}</SSIS:Property>`);
    return `<SSIS:Parameter SSIS:Name="${name}"><SSIS:Properties>${xml.join('')}</SSIS:Properties></SSIS:Parameter>`;
  };
  const end = '</SSIS:Parameters>';
  const edit = (text: string) => replaced(text, end, `${Object.entries(types).map(declare).join('')} ${end}`);
  const project_stream = buildIspac(editedProject({ 'Project.params': edit }));
  if (!again) await callCatalog(catalog, 'create_folder', { folder_name: folder });
  await callCatalog(catalog, 'deploy_project', { folder_name: folder, project_name: 'Staging', project_stream });
  return { ...LOAD, folder };
}

/** Gives the project the environment Live, and binds a parameter to its one variable. */
async function bind(folder: string, parameter: string, variable: { type: string; value: string; sensitive?: boolean }) {
  const environment = { folder_name: folder, environment_name: 'Live' };
  await callCatalog(catalog, 'create_environment', environment);
  const { type: data_type, value, sensitive = false } = variable;
  await callCatalog(catalog, 'create_environment_variable', {
    ...environment,
    variable_name: 'V',
    data_type,
    sensitive,
    value,
  });
  const project = { folder_name: folder, project_name: 'Staging' };
  const reference = { ...project, environment_name: 'Live', reference_type: 'R' };
  await callCatalog(catalog, 'create_environment_reference', reference, { output: 'reference_id' });
  const binding = { object_type: 20, parameter_name: parameter, parameter_value: 'V', value_type: 'R' };
  await callCatalog(catalog, 'set_object_parameter_value', { ...project, ...binding });
  return environment;
}

describe('a run', () => {
  it('has the same settings whether it is started, run as T-SQL, or rerun', async () => {
    const path = await deploy(AWKWARD, TYPE_CODES);
    await bind(AWKWARD, 'SourceSystem', { type: 'String', value: 'ERP' });
    const target = await readRunTarget(catalog, path);
    const settings = {
      parameters: {
        'Project::Flag': 'true',
        'Project::Big': '9223372036854775807',
        'Project::Small': '16777216',
        'Project::Ratio': '0.30000000000000004',
        'Project::Amount': '20.250000000000000001',
        'Project::Day': '2024-01-31 23:59:59.9999999',
        'Project::Text': `${AWKWARD}\\\r\nGO\n`,
      },
      environment: `${AWKWARD}/Live`,
      loggingLevel: target.levels.find(({ value }) => typeof value === 'string')!.name,
      use32Bit: true,
      overrides: [
        { path: DESCRIPTION, value: `${'я'.repeat(4000)}\n'` },
        { path: THREADS, value: '2' },
      ],
      scaleOut: false,
      dumpOnError: true,
      dumpOnCodes: '0xC020801C',
    };
    const sent: string[] = [];
    const stopListening = sandbox.onBatch(({ sql }) => sent.push(sql));
    const started = await startRun(catalog, path, settings);
    const rerun = await startRun(catalog, path, (await planRerun(catalog, started)).settings);
    stopListening();
    expect(sent.filter((sql) => sql.includes('Brien'))).toEqual([]);

    const { script } = runAsScript((await resolveRun(target, settings)).request, target.features);
    expect(script).not.toMatch(/^GO|\$\(|\\$/m);
    const [scripted] = await query(catalog, script);
    for (const id of [started, rerun, String(scripted!.execution_id)]) {
      expect(await endOf(catalog, id)).toBe(Status.succeeded);
      expect((await readPastRun(catalog, id)).settings).toEqual(settings);
    }
  });

  it('keeps its secrets out of scripts and saved settings, and asks for them again', async () => {
    const target = await readRunTarget(catalog, LOAD);
    const settings = {
      parameters: { SourcePassword: 'planted', 'CM.Sample.ConnectionString': 'Server=a;Password=planted' },
      overrides: [{ path: '\\Package.Connections[Sample].Properties[Password]', value: 'planted' }],
    };
    const { script } = runAsScript((await resolveRun(target, settings)).request, target.features);
    const saved = withoutSecrets(settings, target.parameters);
    expect(script + JSON.stringify(saved)).not.toContain('planted');
    expect(runAsScript((await reviewRun(target, saved)).request, target.features).script).toBe(script);
    const before = await count('catalog.executions');
    await expect(query(catalog, script)).rejects.toThrow('Fill in the sensitive values');
    expect(await count('catalog.executions')).toBe(before);

    const [filled] = await query(catalog, script.replaceAll('= NULL;', "= N'planted';"));
    const plan = await planRerun(catalog, String(filled!.execution_id));
    expect((await reviewRun(target, plan.settings)).problems).toMatchObject([
      { field: 'Project::SourcePassword', needsSecret: true },
      { field: 'override 0', needsSecret: true },
    ]);
  });

  it('leaves a gap in a script for a secret of any type', async () => {
    const target = await readRunTarget(catalog, LOAD);
    target.parameters.push({ scope: 'package', name: 'Pin', type: 'Int32', required: true, sensitive: true });
    const { request } = await reviewRun(target, { parameters: { Pin: null } });
    expect(runAsScript(request, target.features).script).toContain('DECLARE @value1 int = NULL; -- Pin is sensitive');
  });

  it('is not started by a script after one of its values was refused', async () => {
    const target = await readRunTarget(catalog, LOAD);
    const { script } = runAsScript(
      (await resolveRun(target, { parameters: { assignment: '1' } })).request,
      target.features,
    );
    const before = await startedCount();
    await expect(query(catalog, replaced(script, "N'assignment'", "N'renamed'"))).rejects.toThrow('renamed');
    expect(await startedCount()).toBe(before);
  });

  it('is refused for a missing value, and for a binding that the catalog would refuse', async () => {
    const path = await deploy('Bindings', { Text: 18 }, { required: 'Text' });
    await bind('Bindings', 'SourceSystem', { type: 'String', value: 'planted', sensitive: true });
    expect((await review(path, { environment: 'live' })).problems.map(({ text }) => text)).toEqual([
      expect.stringContaining('The variable V is sensitive and the parameter SourceSystem is not'),
      'Text is required, and needs a value.',
    ]);
    expect(await review(path, { parameters: { Text: '' } })).toMatchObject({
      problems: [],
      warnings: [expect.stringContaining('no environment is chosen, so its design value is used')],
    });
  });
});

describe('property overrides', () => {
  const overrides = [
    { path: DESCRIPTION, value: 'a' },
    { path: THREADS, value: '2' },
  ];

  it('name each path once, in any case and with any trailing spaces', () => {
    const twin = { path: `${DESCRIPTION.toUpperCase()}  `, value: 'a' };
    expect(distinctOverrides([...overrides, twin])).toMatchObject(overrides);
    expect(() => distinctOverrides([...overrides, { ...twin, value: 'b' }])).toThrow('overridden twice');
    expect(() => distinctOverrides([{ path: `${DESCRIPTION}${'x'.repeat(4000)}`, value: '' }])).toThrow('at most');
    expect(parseOverride('\\Package.Connections[a=b].X=c=d')).toEqual({
      path: '\\Package.Connections[a=b].X',
      value: 'c=d',
    });
  });

  it('of an earlier run give way to another spelling of their path', () => {
    const earlier = [{ path: '\\Package.Variables[User::Day].Properties[Value]', value: '1' }];
    const changes = [{ path: '\\Package.Variables[Day].Value', value: '2' }];
    expect(replaceOverrides(earlier, changes)).toEqual(changes);
    expect(() => distinctOverrides([...earlier, ...changes])).toThrow('overridden twice');
  });

  it('are not set twice by a script that was edited to', async () => {
    const target = await readRunTarget(catalog, LOAD);
    const { script } = runAsScript((await resolveRun(target, { overrides })).request, target.features);
    await expect(query(catalog, script.replaceAll(THREADS, DESCRIPTION.toLowerCase()))).rejects.toThrow('same path');
  });

  it.each([
    ['after', 'create_execution'],
    ['after', 'set_execution_parameter_value'],
    ['before', 'set_execution_property_override_value'],
    ['after', 'set_execution_property_override_value'],
  ] as const)('nothing is sent again or started when the connection drops %s %s', async (when, containing) => {
    const before = await startedCount();
    const sent: string[] = [];
    onTestFinished(sandbox.onBatch(({ sql }) => sent.push(sql)));
    await sandbox.dropAt({ when, containing });
    await expect(startRun(catalog, LOAD, { parameters: { assignment: '1' }, overrides })).rejects.toThrow(
      'not started',
    );
    expect(sent.filter((sql) => sql.includes(containing)).length).toBeLessThanOrEqual(1);
    expect(await startedCount()).toBe(before);
  });
});

describe('a rerun', () => {
  it('says what has changed, and is held up by what is gone', async () => {
    const path = await deploy('Changes', { Old: 18 });
    const environment = await bind('Changes', 'SourceSystem', { type: 'String', value: 'before' });
    const id = await startRun(catalog, path, { environment: 'Live', parameters: { Old: 'x' } });
    await endOf(catalog, id);
    const describe = async (connection = catalog) => {
      const plan = await planRerun(connection, id);
      const review = await reviewRun(plan.target, plan.settings);
      return { ...describeRerun(plan, review), problems: review.problems.map(({ field }) => field) };
    };
    expect(await describe()).toEqual({
      changes: ['No version or value has changed since.'],
      identities: ['It ran as sa. A rerun runs as you, sa.'],
      problems: [],
    });

    await callCatalog(catalog, 'set_environment_variable_value', {
      ...environment,
      variable_name: 'V',
      value: 'after',
    });
    await deploy('Changes', { New: 18 }, { again: true });
    const later = await startRun(catalog, path);
    expect(await describe(catalogForTest(sandbox.windowsAccount))).toEqual({
      changes: [
        expect.stringMatching(/^The project went from version \d+ to \d+/),
        expect.stringContaining(`started again, last by sa: execution ${later}`),
        'New is new, and is "0" (design value).',
        'SourceSystem was "before", and is now "after" (environment variable V).',
      ],
      identities: [expect.stringContaining(`${sandbox.windowsAccount.user}, and can fail`)],
      problems: ['Project::Old'],
    });

    await query(
      catalog,
      `DECLARE @r bigint = ${(await readPastRun(catalog, id)).referenceId}; EXEC catalog.delete_environment_reference @r`,
    );
    expect((await describe()).problems).toContain('environment');
  });

  it('says whether it may resume from a checkpoint', async () => {
    const nightly = samplePath('NightlyLoad');
    const notice = async (path: PackagePath, settings = {}) =>
      describeResuming(await readResuming(catalog, path, runValuesOf(await review(path, settings))));
    expect(await notice(nightly)).toMatch(/may resume .*C:\\Checkpoints\\NightlyLoad\.xml/);
    const never = { overrides: [{ path: '\\Package.Properties[CheckpointUsage]', value: '0' }] };
    expect(await notice(nightly, never)).toBeUndefined();
    expect(await notice(LOAD)).toBeUndefined();
  });
});

describe('Scale Out', () => {
  it('runs on a chosen worker, with retries, and is rerun there by a login that may choose', async () => {
    const settings = { workers: ['worker2'], retries: 1 };
    const id = await startRun(catalog, samplePath('NightlyLoad'), settings);
    await endOf(catalog, id);
    const [row] = await query(catalog, `SELECT executed_count FROM catalog.executions WHERE execution_id = ${id}`);
    expect(row).toEqual({ executed_count: 2 });
    expect(await planRerun(catalog, id)).toMatchObject({ settings: { scaleOut: true, workers: ['WORKER2'] } });
    expect((await planRerun(catalogForTest(sandbox.windowsAccount), id)).settings.workers).toBeUndefined();

    const target = await readRunTarget(catalog, LOAD);
    const [scripted] = await query(
      catalog,
      runAsScript((await resolveRun(target, settings)).request, target.features).script,
    );
    await endOf(catalog, String(scripted!.execution_id));
    expect((await planRerun(catalog, String(scripted!.execution_id))).worker?.name).toBe('WORKER2');
  });

  it('keeps in Scale Out the rerun of a run that no worker took', async () => {
    await sandbox.setMasterSilent(true);
    onTestFinished(() => sandbox.setMasterSilent(false));
    const id = await startRun(catalog, LOAD, { scaleOut: true });
    await sandbox.setExecutionStatus(id, Status.endedUnexpectedly);
    expect((await planRerun(catalog, id)).settings.scaleOut).toBe(true);
  });

  it('says which right choosing a worker takes', async () => {
    const administrator = catalogForTest(sandbox.windowsAccount);
    await expect(startRun(administrator, LOAD, { workers: ['WORKER2'] })).rejects.toThrow('Run on any worker');
  });

  it('refuses a disabled worker, and one that fell silent after it was chosen', async () => {
    const before = await count('catalog.executions');
    await expect(startRun(catalog, LOAD, { workers: ['WORKER3'] })).rejects.toThrow('WORKER3 is disabled');
    const { request } = await review(LOAD, { workers: ['WORKER1'] });
    await sandbox.setWorker('WORKER1', { silent: true });
    await expect(prepareExecution(catalog, request)).rejects.toThrow('WORKER1');
    expect(await count('catalog.executions')).toBe(before);
  });
});

describe('other servers', () => {
  async function serverOf(edition: '2012' | 'azure') {
    const other = await startSandbox({ edition });
    onTestFinished(() => other.close());
    await other.setRunSpeed(100);
    return catalogForTest(other);
  }

  it.each(['2012', 'azure'] as const)('%s runs, reruns and takes the script', async (edition) => {
    const other = await serverOf(edition);
    const id = await startRun(other, LOAD, { environment: 'Test', loggingLevel: 'Verbose' });
    expect(await endOf(other, id)).toBe(Status.succeeded);
    const { target, settings } = await planRerun(other, id);
    const { script } = runAsScript((await resolveRun(target, settings)).request, target.features);
    expect(script.includes('@runinscaleout = 1, @useanyworker = 1')).toBe(edition === 'azure');
    expect(await endOf(other, String((await query(other, script))[0]!.execution_id))).toBe(Status.succeeded);
    expect(await endOf(other, await startRun(other, LOAD, settings))).toBe(Status.succeeded);
    if (edition === 'azure') await expect(findJobSteps(other)).rejects.toThrow('has no SQL Agent');
    const { problems } = await reviewRun(target, { loggingLevel: 'RuntimeLineage', scaleOut: true });
    expect(problems.map(({ field }) => field)).toEqual(edition === 'azure' ? [] : ['loggingLevel', 'workers']);
  });
});

describe('a run configuration', () => {
  const read = (more: object) =>
    readConfiguration({ name: 'n', connection: 'c', package: 'F/P/K', ...more } as RunConfiguration);

  it('takes whole numbers and Booleans without quotes', () => {
    expect(read({ parameters: { a: 1, b: true, c: null } })).toMatchObject({
      path: { package: 'K.dtsx' },
      settings: { parameters: { a: '1', b: 'true', c: null } },
    });
  });

  it.each(['/SSISDB/F/P/K', '\\SSISDB\\F\\P\\K.dtsx'])('takes the package as %s', (text) =>
    expect(read({ package: text }).path).toEqual({ folder: 'F', project: 'P', package: 'K.dtsx' }),
  );

  it.each([
    [{ enviroment: 'Test' }, '"enviroment" is unknown'],
    [{ use32Bit: 'false' }, 'true or false'],
    [{ parameters: { a: 2 ** 60 } }, 'in quotes'],
    [{ connection: undefined }, 'name of a connection'],
  ])('refuses %j', (more, message) => expect(() => read(more)).toThrow(message));
});
