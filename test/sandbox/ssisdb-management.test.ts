import sql from 'mssql';
import { describe, expect, it, onTestFinished } from 'vitest';
import { Client, edit, set, useCatalog } from './ssisdb-support';

const catalog = useCatalog();

const exec = (...calls: string[]) => catalog.admin.rows(calls.map((call) => `EXEC catalog.${call};`).join('\n'));
const inFolder = (folder: string) =>
  `(SELECT project_id FROM catalog.projects WHERE folder_id = (SELECT folder_id FROM catalog.folders WHERE name = N'${folder}'))`;
const createIn = (folder: string, reference = 'NULL') =>
  `DECLARE @id bigint; EXEC catalog.create_execution N'${folder}', N'Staging', N'LoadStaging1.dtsx', ${reference}, @execution_id = @id OUTPUT`;

/** A copy of the sample project whose `SourceSystem` is bound to the variable `System` of `Live`. Gives the reference. */
async function boundProject(folder: string) {
  await catalog.admin.deploy(folder);
  await exec(
    `create_environment N'${folder}', N'Live'`,
    `create_environment_variable N'${folder}', N'Live', N'System', N'String', 0, N'${folder} ERP'`,
    `set_object_parameter_value 20, N'${folder}', N'Staging', N'SourceSystem', N'System', NULL, 'R'`,
    `create_environment_reference N'${folder}', N'Staging', N'Live', 'R', NULL, NULL`,
  );
  return (await catalog.admin.column('SELECT MAX(reference_id) FROM catalog.environment_references'))[0];
}

async function preview(folder: string, reference = 'NULL') {
  const rows = await exec(`get_parameter_values N'${folder}', N'Staging', N'LoadStaging1.dtsx', ${reference}`);
  return Object.fromEntries(rows.map((row) => [row.parameter_name, row.parameter_value]));
}

describe('environments', () => {
  it('resolves a reference by name, in the folder where the project now is', async () => {
    const reference = await boundProject('From');
    expect(await preview('From', reference)).toMatchObject({ SourceSystem: 'From ERP', assignment: null });
    await exec("create_folder N'To'", "move_project N'From', N'Staging', N'To'");
    expect(await catalog.admin.errorOf(createIn('To', reference))).toBe(27182);
    await exec(`set_environment_reference_type ${reference}, 'A', N'From'`);
    expect(await catalog.admin.errorOf(createIn('To', reference))).toBe(0);
    await exec("rename_folder N'From', N'Renamed'");
    expect(await catalog.admin.errorOf(createIn('To', reference))).toBe(27182);
    await exec("move_environment N'Renamed', N'Live', N'To'", `set_environment_reference_type ${reference}, 'R'`);
    expect((await preview('To', reference)).SourceSystem).toBe('From ERP');
  });

  it('leaves a parameter unset, and raises nothing, when its variable is gone', async () => {
    const reference = await boundProject('Unbound');
    await exec("set_environment_variable_property N'Unbound', N'Live', N'System', N'NAME', N'Other'");
    const { id, status } = await catalog.admin.run('Unbound/Staging/LoadStaging1', '', reference);
    expect(status).toBe(7);
    expect(
      await catalog.admin.column(`SELECT value_set FROM catalog.execution_parameter_values
        WHERE execution_id = ${id} AND parameter_name = N'SourceSystem'`),
    ).toEqual([false]);
  });

  it('shows a secret once its protection is off, garbled if it came as char', async () => {
    const variable = (name) => `N'Samples', N'Test', N'${name}'`;
    const values = () =>
      catalog.admin.column("SELECT value FROM catalog.environment_variables WHERE name LIKE 'Secret%'");
    await exec(`create_environment_variable ${variable('Secret1')}, N'String', 1, N'12'`);
    await catalog.admin.rows(
      `DECLARE @c char(2) = '12'; EXEC catalog.create_environment_variable ${variable('Secret2')}, N'String', 1, @c`,
    );
    expect(await values()).toEqual([null, null]);
    await exec(...['Secret1', 'Secret2'].map((name) => `set_environment_variable_protection ${variable(name)}, 0`));
    expect(await values()).toEqual(['12', '\u3231']);
    await exec(`set_environment_variable_property ${variable('Secret1')}, N'TYPE', N'Int32'`);
    expect((await values())[0]).toBe(12);
  });

  it('takes no (max) text as a value, and cuts a long name without a word', async () => {
    const create = "EXEC catalog.create_environment_variable N'Samples', N'Test', @name, N'String', 0, @value";
    expect(await catalog.admin.errorOf(`DECLARE @value nvarchar(max) = N'x'; ${create}`, { name: 'Max' })).toBe(206);
    await catalog.admin.rows(create, { name: 'n'.repeat(200), value: '' });
    expect(await catalog.admin.column('SELECT MAX(LEN(name)) FROM catalog.environment_variables')).toEqual([128]);
  });
});

describe('versions', () => {
  const versions = (folder) =>
    catalog.admin.rows(`SELECT * FROM catalog.object_versions WHERE object_id = ${inFolder(folder)} ORDER BY 1`);

  it('restores a version with the values that still fit, and refuses runs of the other', async () => {
    const { admin } = catalog;
    await admin.deploy('Versions');
    await admin.deploy('Versions', {
      'LoadStaging1.dtsx': edit(
        'DTS:ObjectName="assignment"',
        'DTS:ObjectName="assignment" DTS:Sensitive="False" DTS:Required="True"',
      ),
    });
    await exec(
      "set_object_parameter_value 20, N'Versions', N'Staging', N'SourceSystem', N'kept'",
      "set_object_parameter_value 30, N'Versions', N'Staging', N'assignment', N'lost', N'LoadStaging1.dtsx'",
    );
    const id = await admin.create('Versions/Staging/LoadStaging1');
    await exec(`restore_project N'Versions', N'Staging', ${(await versions('Versions'))[0].object_version_lsn}`);
    expect(await preview('Versions')).toMatchObject({ SourceSystem: 'kept', assignment: null });
    expect((await versions('Versions')).map((row) => row.restored_by)).toEqual(['sa', null]);
    expect(await admin.errorOf(`EXEC catalog.start_execution ${id}`)).toBe(27150);
    expect(await admin.status(id)).toBe(1);
    await exec("clear_object_parameter_value N'Versions', N'Staging', 20, NULL, N'SourceSystem'");
    expect((await preview('Versions')).SourceSystem).toBeNull();
  });

  it('keeps as many as the catalog is set to', async () => {
    await exec("configure_catalog N'MAX_PROJECT_VERSIONS', N'2'");
    for (let count = 0; count < 3; count++) await catalog.admin.deploy('Trimmed');
    expect(await versions('Trimmed')).toHaveLength(2);
  });

  const deploy = "EXEC catalog.deploy_project N'Samples', N'Busy', 0x00";

  it('logs the cause of a failed deployment', async () => {
    await catalog.sandbox.failNextDeploy('The disk is full.');
    expect(await catalog.admin.errorOf(deploy)).toBe(27203);
    expect(await catalog.admin.column('SELECT message FROM catalog.operation_messages')).toContain('The disk is full.');
  });

  it('lets one deployment of a project run at a time', async () => {
    await catalog.atSpeed(0.001);
    const requests = [catalog.admin.pool.request(), catalog.admin.pool.request()];
    const errors = requests.map((request) => request.query(deploy).catch((error) => error.number));
    expect(await Promise.race(errors)).toBe(27118);
    for (const request of requests) request.cancel();
    await Promise.all(errors);
  });
});

it('validates after the call has returned, with a result for each package and reference', async () => {
  const { admin } = catalog;
  const reference = await boundProject('Checked');
  async function validate(call: string) {
    const [id] = await admin.column(
      `DECLARE @id bigint; EXEC catalog.${call}, @validation_id = @id OUTPUT; SELECT @id`,
    );
    const status = async () =>
      (await admin.column(`SELECT status FROM catalog.validations WHERE validation_id = ${id}`))[0];
    await expect.poll(status).toBeOneOf([4, 7]);
    const where = `WHERE operation_id = ${id}`;
    return {
      status: await status(),
      parts: await admin.column(
        `SELECT CONCAT(status, ' ', reference_id) FROM catalog.extended_operation_info ${where}`,
      ),
      errors: await admin.column(`SELECT message FROM catalog.operation_messages ${where} AND message_type = 120`),
    };
  }
  const project = "validate_project N'Checked', N'Staging', @environment_scope = 'A'";
  expect(await validate(project)).toEqual({ status: 7, parts: Array(5).fill(`7 ${reference}`), errors: [] });
  await exec("delete_environment_variable N'Checked', N'Live', N'System'");
  expect(await validate(project)).toMatchObject({
    status: 4,
    errors: Array(5).fill(expect.stringContaining("no variable 'System'")),
  });
  expect(
    await admin.column(`SELECT validation_status FROM catalog.projects WHERE project_id = ${inFolder('Checked')}`),
  ).toEqual(['F']);
  await exec("set_object_parameter_value 20, N'Checked', N'Staging', N'CM.Sample.InitialCatalog', N'Nowhere'");
  const { parts, errors } = await validate("validate_package N'Checked', N'Staging', N'SlowLoad.dtsx'");
  expect([parts, errors]).toEqual([['4 '], [expect.stringContaining('"Nowhere"')]]);
});

it('logs what a customized level names, also as the default of the server', async () => {
  await exec(
    "create_customized_logging_level N'Ends'",
    "set_customized_logging_level_value N'Ends', N'EVENTS', 8",
    "configure_catalog N'SERVER_CUSTOMIZED_LOGGING_LEVEL', N'Ends'",
    "configure_catalog N'SERVER_LOGGING_LEVEL', N'100'",
  );
  onTestFinished(() => exec("configure_catalog N'SERVER_LOGGING_LEVEL', N'1'"));
  const { log, tasks } = await catalog.admin.run('LoadStaging1');
  expect([new Set(log.map((row) => row.event_name)), tasks]).toEqual([new Set(['OnPostExecute']), []]);
});

it('lets a login change a folder only with the right to, and lists only granted rights', async () => {
  const { admin, sandbox } = catalog;
  const user = await catalog.signIn(await sandbox.addLogin({ name: 'developer' }));
  const onProject = `SELECT permission_type FROM catalog.effective_object_permissions WHERE object_type = 2`;
  const change = "EXEC catalog.create_environment N'Samples', N'Mine'";
  await sandbox.grantFolder('developer', 'Samples', 'execute');
  expect([await user.column(onProject), await user.errorOf(change)]).toEqual([[1, 3], 27209]);
  await sandbox.grantFolder('developer', 'Samples', 'modify');
  expect([await user.column(onProject), await user.errorOf(change)]).toEqual([[1, 3, 2], 0]);
  expect(await admin.column(onProject)).toEqual([]);
  expect(await user.errorOf(createIn('Samples', 'NULL, 0, 1'))).toBe(27178);
  expect(await user.rows('SELECT * FROM catalog.worker_agents')).toHaveLength(0);
});

describe('Scale Out', () => {
  const row = async (id) =>
    (await catalog.admin.rows(`SELECT * FROM catalog.executions WHERE execution_id = ${id}`))[0];

  it('waits at Pending, past stopping, for a worker that is disabled or silent', async () => {
    const { admin, sandbox } = catalog;
    const worker = await sandbox.setWorker('WORKER3', { silent: true });
    const id = await admin.start('LoadStaging1', `EXEC catalog.add_execution_worker @id, '${worker}'`, 'NULL, 0, 1, 0');
    await exec(`enable_worker_agent '${worker}'`);
    expect((await admin.run('LoadStaging1', '', 'NULL, 0, 1')).status).toBe(7);
    expect(await admin.errorOf(`EXEC catalog.stop_operation ${id}`)).toBe(27124);
    expect(await row(id)).toMatchObject({ status: 5, worker_agent_id: null });
    expect(
      await admin.column(
        'SELECT MachineName FROM catalog.worker_agents WHERE LastOnlineTime < DATEADD(minute, -5, SYSDATETIMEOFFSET())',
      ),
    ).toEqual(['WORKER3']);
    await sandbox.setWorker('WORKER3', { silent: false });
    await admin.reaches(id, 7);
    expect(await row(id)).toMatchObject({ worker_agent_id: worker, machine_name: 'WORKER3' });
    const log = await admin.log(id);
    expect(new Set(log.map((each) => each.event_message_id))).toEqual(new Set([null]));
    expect(new Set(log.map((each) => each.event_message_guid)).size).toBe(log.length);
  });

  it.each([
    ['on a worker', 1, 3],
    ['on the server', 0, 1],
  ])('counts the attempts of a failing run %s', async (_, scaleOut, attempts) => {
    const settings = `${set(30, 'assignment', "N'x'")} EXEC catalog.start_execution @id, 2`;
    const id = await catalog.admin.create('LoadStaging1', settings, `NULL, 0, ${scaleOut}`);
    await catalog.admin.reaches(id, 4);
    expect((await row(id)).executed_count).toBe(attempts);
  });

  it('follows the default of the catalog unless told otherwise', async () => {
    await exec("configure_catalog N'DEFAULT_EXECUTION_MODE', N'1'");
    onTestFinished(() => exec("configure_catalog N'DEFAULT_EXECUTION_MODE', N'0'"));
    const machine = async (args) => (await row((await catalog.admin.run('LoadStaging1', '', args)).id)).machine_name;
    expect([await machine('NULL'), await machine('NULL, 0, 0')]).toEqual([
      expect.stringContaining('WORKER'),
      'SANDBOX',
    ]);
  });

  it('shows when the master was last heard of', async () => {
    const age = async () =>
      (
        await catalog.admin.column(`SELECT DATEDIFF(second, property_value, SYSDATETIMEOFFSET())
        FROM catalog.master_properties WHERE property_name = N'LAST_ONLINE_TIME'`)
      )[0];
    expect(await age()).toBeLessThan(32);
    await catalog.sandbox.setMasterSilent(true);
    onTestFinished(() => catalog.sandbox.setMasterSilent(false));
    expect(await age()).toBeGreaterThan(3000);
  });
});

describe('a busy or damaged server', () => {
  it('keeps the lock on creating executions until a transaction ends', async () => {
    const transaction = await catalog.admin.pool.transaction().begin();
    await transaction.request().query(createIn('Samples'));
    expect(await catalog.admin.errorOf(createIn('Samples'))).toBe(27195);
    await transaction.commit();
    expect(await catalog.admin.errorOf(createIn('Samples'))).toBe(0);
  });

  it('ends a run without a process at start-up, and later forgets it', async () => {
    const { admin, sandbox } = catalog;
    const id = await admin.create('LoadStaging1');
    await sandbox.setExecutionStatus(id, 2);
    await sandbox.appendMessage(id, { text: 'Last words' });
    await exec('startup');
    expect(await admin.status(id)).toBe(6);
    await sandbox.forgetExecution(id);
    expect([await admin.status(id), (await admin.log(id)).length]).toEqual([undefined, 0]);
  });

  it('fails one chosen request, and any with too many parameters', async () => {
    const { admin, sandbox } = catalog;
    await sandbox.failAt({ containing: 'folders', number: 601 });
    const read = () => admin.errorOf('SELECT * FROM catalog.folders');
    expect([await read(), await read()]).toEqual([601, 0]);
    const withParameters = (count) =>
      admin.errorOf('SELECT 1', Object.fromEntries(Array.from({ length: count }, (_, i) => [`p${i}`, i])));
    expect([await withParameters(2098), await withParameters(2099)]).toEqual([0, 8003]);
  });

  it('refuses READPAST under SERIALIZABLE', async () => {
    const claim = (level) => `SET TRANSACTION ISOLATION LEVEL ${level}; EXEC Sample.dbo.sp_get_work N'None'`;
    expect(await catalog.admin.errorOf(claim('SERIALIZABLE'))).toBe(650);
    expect(await catalog.admin.errorOf(claim('REPEATABLE READ'))).toBe(0);
  });

  it.each([
    ['object_versions', 'SELECT * FROM catalog.object_versions', 208],
    ['executions.cpu_count', 'SELECT cpu_count FROM catalog.executions', 207],
    ['create_execution.@runinscaleout', createIn('Samples', '@runinscaleout = 0'), 8145],
  ])('can lack %s', async (name, batch, number) => {
    await catalog.sandbox.removeFromCatalog(name);
    expect(await catalog.admin.errorOf(batch)).toBe(number);
    await catalog.sandbox.restoreCatalog();
    expect(await catalog.admin.errorOf(batch)).toBe(0);
  });
});

describe('editions', () => {
  it('runs packages as SQL Server 2012, and refuses later T-SQL', async () => {
    const { admin } = await catalog.another({ edition: '2012' });
    expect((await admin.run('LoadStaging1')).status).toBe(7);
    expect(await admin.errorOf(`${createIn('Samples')}; ${set(50, 'LOGGING_LEVEL', '4')}`)).toBe(27217);
    expect(await admin.errorOf("SELECT TRIM(' a')")).toBe(195);
    expect(await admin.errorOf('DROP TABLE IF EXISTS t')).toBe(102);
  });

  it('takes SQL logins as Azure, with no other database in reach', async () => {
    const { admin, sandbox } = await catalog.another({ edition: 'azure', refuseSqlLogins: true });
    expect((await admin.run('ClaimWork')).status).toBe(7);
    expect(await admin.column("SELECT SERVERPROPERTY('EngineEdition')")).toEqual([5]);
    expect(await admin.errorOf('SELECT * FROM SSISDB.catalog.folders')).toBe(0);
    expect(await admin.errorOf('EXEC msdb.dbo.sp_help_job')).toBe(40515);
    expect(await admin.errorOf('USE Sample')).toBe(40508);
    await expect(Client.connect(sandbox.port, sandbox.windowsAccount)).rejects.toThrow(sql.ConnectionError);
  });
});
