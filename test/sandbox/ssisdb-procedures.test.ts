import { readFileSync } from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it, onTestFinished } from 'vitest';
import { buildIspac } from '../../core/packages/build';
import { readIspac } from '../../core/packages/ispac';
import { editedProject } from '../packages/support';
import { hasShared, shared } from '../support/paths';
import { edit, override, set, useCatalog } from './ssisdb-support';

const catalog = useCatalog();

const create = (name = 'LoadStaging1', more = '') =>
  `DECLARE @id bigint; EXEC catalog.create_execution N'Samples', N'Staging', N'${name}.dtsx', ${more} @execution_id = @id OUTPUT;`;
const start = 'EXEC catalog.start_execution @id;';
const variable = (name, type, value, sensitive = 0, folder = 'Samples') =>
  `EXEC catalog.create_environment_variable N'${folder}', N'Test', N'${name}', N'${type}', ${sensitive}, ${value};`;
const reference = (args, folder = 'Samples') =>
  `DECLARE @reference bigint; EXEC catalog.create_environment_reference N'${folder}', N'Staging', ${args}, @reference_id = @reference OUTPUT;`;

const NO_WORKER = '00000000-0000-0000-0000-000000000009';

const REFUSALS: [procedure: string, number: number, batch: string][] = [
  ['create_execution', 27146, create('Missing')],
  ['create_execution', 27208, create('LoadStaging1', '999,')],
  ['create_execution', 27138, create('LoadStaging1', 'NULL, NULL,')],
  ['set_execution_parameter_value', 27176, create() + set(30, 'Assignment', "N'1'")],
  ['set_execution_parameter_value', 27176, create() + set(20, 'assignment', "N'1'")],
  ['set_execution_parameter_value', 27176, create() + set(50, 'CUSTOMIZED_LOGGING_LEVEL', "N'Tasks and errors'")],
  [
    'set_execution_parameter_value',
    27237,
    create() + set(50, 'LOGGING_LEVEL', '100') + set(50, 'CUSTOMIZED_LOGGING_LEVEL', "N'x'"),
  ],
  ['set_execution_parameter_value', 27147, create() + set(30, 'assignment', "'varchar'")],
  ['set_execution_parameter_value', 27147, create('SlowLoad') + set(30, 'batches', "N'1'")],
  ['set_execution_parameter_value', 27138, create() + set(30, 'assignment', 'NULL')],
  ['set_execution_parameter_value', 27101, create() + set(40, 'assignment', '1')],
  ['set_execution_parameter_value', 27217, create() + set(50, 'LOGGING_LEVEL', '5')],
  ['set_execution_parameter_value', 27224, create() + start + set(30, 'assignment', "N'1'")],
  ['set_execution_property_override_value', 27225, create() + start + override('\\Package.Disable', 'True')],
  ['start_execution', 27121, create() + start + start],
  ['start_execution', 27103, 'EXEC catalog.start_execution 999999'],
  ['stop_operation', 27124, `${create()} EXEC catalog.stop_operation @id`],
  ['stop_operation', 27100, 'EXEC catalog.stop_operation NULL'],
  ['create_folder', 27190, "EXEC catalog.create_folder N'SAMPLES'"],
  ['create_folder', 27189, "EXEC catalog.create_folder N''"],
  ['create_folder', 27199, "EXEC catalog.create_folder N'a|b'"],
  ['deploy_project', 27104, "EXEC catalog.deploy_project N'Missing', N'P', 0x00"],
  ['deploy_project', 27145, "EXEC catalog.deploy_project N'Samples', N'@P', 0x00"],
  ['get_project', 27109, "EXEC catalog.get_project N'Samples', N'Missing'"],
  ['create_environment', 27157, "EXEC catalog.create_environment N'Samples', N'test'"],
  ['create_environment', 27142, "EXEC catalog.create_environment N'Samples', N' a'"],
  ['create_environment_variable', 27173, variable('SourceSystem', 'String', "N'a'")],
  ['create_environment_variable', 27147, variable('Rate', 'Double', '1')],
  ['create_environment_variable', 27159, variable('Rate', 'Money', '1')],
  ['create_environment_variable', 27182, variable('Rate', 'Int32', '1', 0, 'Missing')],
  ['create_environment_reference', 27204, reference("N'Test', 'R'")],
  ['create_environment_reference', 27101, reference("N'Test', 'X'")],
  [
    'set_object_parameter_value',
    27106,
    "EXEC catalog.set_object_parameter_value 20, N'Samples', N'Staging', N'sourcesystem', N'a'",
  ],
  [
    'create_environment_variable',
    27147,
    `DECLARE @t datetimeoffset = '2027-01-01'; ${variable('At', 'DateTime', '@t')}`,
  ],
  ['add_execution_worker', 27255, `${create()} EXEC catalog.add_execution_worker @id, '${NO_WORKER}'`],
  [
    'add_execution_worker',
    27251,
    `${create('SlowLoad', 'NULL, 0, 1,')} EXEC catalog.add_execution_worker @id, '${NO_WORKER}'`,
  ],
  [
    'add_execution_worker',
    27243,
    `${create('SlowLoad', 'NULL, 0, 1, 0,')} EXEC catalog.add_execution_worker @id, '${NO_WORKER}'`,
  ],
  ['create_environment_reference', 27182, reference("N'Missing', 'R'")],
  ...(
    [
      ['clear_object_parameter_value', 27106, "N'Samples', N'Staging', 20, NULL, N'Missing'"],
      ['configure_catalog', 27163, "N'RETENTION_WINDOW', N'0'"],
      ['configure_catalog', 27241, "N'SERVER_LOGGING_LEVEL', N'100'"],
      ['create_customized_logging_level', 27235, "N'Tasks and errors'"],
      ['create_customized_logging_level', 27240, "N'New', NULL, -1"],
      ['delete_customized_logging_level', 27237, "N'Missing'"],
      ['delete_environment_reference', 27114, '999'],
      ['delete_environment_variable', 27183, "N'Samples', N'Test', N'Missing'"],
      ['delete_folder', 27196, "N'Samples'"],
      ['enable_worker_agent', 27243, `'${NO_WORKER}'`],
      ['get_parameter_values', 27208, "N'Samples', N'Staging', N'SlowLoad.dtsx', 999"],
      ['move_environment', 27115, "N'Samples', N'Test', N'Missing'"],
      ['move_project', 27181, "N'Samples', N'Staging', N'Samples'"],
      ['rename_environment', 27157, "N'Samples', N'Test', N'Production'"],
      ['rename_folder', 27104, "N'Missing', N'Other'"],
      ['restore_project', 27155, "N'Samples', N'Staging', 1"],
      ['restore_project', 27179, "N'Samples', N'Staging', 999"],
      ['set_environment_property', 27101, "N'Samples', N'Test', N'NAME', N'x'"],
      ['set_environment_reference_type', 27101, "1, 'A'"],
      ['set_environment_reference_type', 27182, "1, 'A', N'Missing'"],
      ['set_environment_variable_property', 27210, "N'Samples', N'Test', N'SourceSystem', N'TYPE', N'Int32'"],
      ['set_environment_variable_value', 27147, "N'Samples', N'Test', N'SourceSystem', 1"],
      ['validate_project', 27101, "N'Samples', N'Staging', 'D', NULL"],
      ['validate_project', 27101, "N'Samples', N'Staging', 'F', NULL, 0, 'S'"],
      ['validate_package', 27101, "N'Samples', N'Staging', N'SlowLoad.dtsx', NULL, 0, 'A', 1"],
      ['validate_package', 27146, "N'Samples', N'Staging', N'Missing.dtsx', NULL"],
    ] as const
  ).map(([name, number, args]) => [name, number, `EXEC catalog.${name} ${args}`]),
];

describe.skipIf(!hasShared)('the contract', () => {
  const contract = () => JSON.parse(readFileSync(path.join(shared, 'reference/ssisdb-contract.json'), 'utf8'));

  function typeOf({ type: { declaration }, length, scale }) {
    if (declaration === 'datetimeoffset') return `${declaration}(${scale})`;
    if (!/char|binary/.test(declaration)) return declaration;
    return `${declaration}(${length === 65535 ? 'max' : length / (declaration[0] === 'n' ? 2 : 1)})`;
  }

  it('gives every view its columns', async () => {
    for (const [view, expected] of Object.entries(contract().views)) {
      const { columns } = await catalog.admin.rows(`SELECT * FROM catalog.${view}`);
      expect(
        Object.values(columns).map((column) => `${column.name} ${typeOf(column)}`),
        view,
      ).toEqual(expected.columns.map(({ name, type }) => `${name} ${type}`));
    }
  });

  it('refuses each procedure to the logins that the real one refuses', async () => {
    const user = await catalog.signIn(await catalog.sandbox.addLogin({ name: 'plain' }));
    await catalog.sandbox.refuseSqlLogins(true);
    onTestFinished(() => catalog.sandbox.refuseSqlLogins(false));
    for (const [name, { parameters, refusesSqlAuth, executeGrantedTo }] of Object.entries(contract().procedures)) {
      const call = `EXEC catalog.${name} ${parameters.map(() => 'NULL')}`;
      expect((await catalog.admin.errorOf(call)) === 27123, name).toBe(refusesSqlAuth);
      expect((await user.errorOf(call)) === 229, name).toBe(!executeGrantedTo.includes('public'));
    }
  });

  it.each([2012, 2016])('has only what SQL Server %i has', async (year) => {
    const { admin } = await catalog.another({ edition: String(year) });
    const { views, procedures } = contract();
    const had = ({ since = 2012 }) => since <= year;
    const expected = Object.entries({ ...views, ...procedures })
      .filter(([, object]) => had(object))
      .flatMap(([owner, { columns, parameters }]) =>
        (columns ?? parameters).filter(had).map(({ name }) => `${owner}.${name}`),
      );
    const found = await admin.column(`SELECT CONCAT(o.name, '.', m.name) FROM sys.objects AS o
      JOIN (SELECT object_id, name FROM sys.columns UNION ALL SELECT object_id, name FROM sys.parameters) AS m
      ON m.object_id = o.object_id WHERE o.schema_id = SCHEMA_ID('catalog')`);
    expect(found.sort()).toEqual(expected.sort());
  });

  it('lists each error that is tested below for its procedure', () => {
    const { procedures } = contract();
    for (const [name, number] of REFUSALS) expect(procedures[name].errors, name).toContain(number);
  });
});

describe('the procedures', () => {
  it.each(REFUSALS)('%s raises %i', async (_, number, batch) =>
    expect(await catalog.admin.errorOf(batch)).toBe(number),
  );

  it('refuses what is not simulated, and says so', async () => {
    await expect(catalog.admin.rows('EXEC catalog.create_execution_dump 1')).rejects.toThrow(
      /simulator.*catalog.create_execution_dump/,
    );
  });

  it('leaves a failed operation, and no execution, when a create is refused', async () => {
    await catalog.admin.errorOf(create('Missing'));
    const [last] = await catalog.admin.rows('SELECT TOP (1) * FROM catalog.operations ORDER BY operation_id DESC');
    expect(last).toMatchObject({ operation_type: 200, status: 4 });
    expect(await catalog.admin.status(last.operation_id)).toBeUndefined();
  });

  it('resolves environments, and records where each value came from', async () => {
    const { admin } = catalog;
    const values = async (id) =>
      admin.rows(`SELECT parameter_value AS value, value_set, runtime_override FROM catalog.execution_parameter_values
        WHERE execution_id = ${id} AND parameter_name IN (N'SourceSystem', N'SourcePassword', N'assignment') ORDER BY parameter_name`);
    const [relative, absolute] = await admin.column(
      'SELECT reference_id FROM catalog.environment_references ORDER BY reference_type DESC',
    );
    expect(await values(await admin.create('LoadStaging1', set(20, 'SourcePassword', "N'hunter2'"), relative))).toEqual(
      [
        { value: '1000', value_set: false, runtime_override: false },
        { value: null, value_set: true, runtime_override: true },
        { value: 'ERP test', value_set: true, runtime_override: false },
      ],
    );
    expect((await values(await admin.create('LoadStaging1', '', absolute)))[2].value).toBe('ERP');
    expect((await values(await admin.create('LoadStaging1')))[2]).toMatchObject({ value: null, value_set: false });
  });

  it('checks a binding when the execution is created', async () => {
    const { admin } = catalog;
    await admin.deploy('Bound');
    await admin.rows("EXEC catalog.create_environment N'Bound', N'Test'");
    const [id] = await admin.column(`${reference("N'Test', 'R'", 'Bound')} SELECT @reference`);
    const numberFor = (name) =>
      admin
        .rows(
          `EXEC catalog.set_object_parameter_value 20, N'Bound', N'Staging', N'SourceSystem', N'${name}', @value_type = 'R'`,
        )
        .then(() => admin.create('Bound/Staging/LoadStaging1', '', id))
        .catch((error) => error.number);
    await admin.rows("EXEC catalog.rename_environment N'Bound', N'Test', N'Gone'");
    expect(await numberFor('Count')).toBe(27182);
    await admin.rows(`EXEC catalog.create_environment N'Bound', N'Test';
      ${variable('Count', 'Int32', '1', 0, 'Bound')} ${variable('Secret', 'String', "N'hunter2'", 1, 'Bound')}`);
    expect(await numberFor('Count')).toBe(27148);
    expect(await numberFor('Secret')).toBe(27221);
    expect(await admin.column("SELECT value FROM catalog.environment_variables WHERE name = N'Secret'")).toEqual([
      null,
    ]);
  });

  it('keeps a server value over a deployment only while the parameter is unchanged', async () => {
    const { admin } = catalog;
    const folder = "Ж's ]100%";
    const quoted = `N'${folder.replace("'", "''")}'`;
    const value = () =>
      admin.column(
        `SELECT TOP (1) default_value FROM catalog.object_parameters WHERE parameter_name = N'assignment' ORDER BY parameter_id DESC`,
      );
    await admin.deploy(folder);
    await admin.rows(
      `EXEC catalog.set_object_parameter_value 30, ${quoted}, N'Staging', N'assignment', N'7', N'LoadStaging1.dtsx'`,
    );
    const early = await admin.create(`${folder}/Staging/LoadStaging1`);
    await admin.deploy(folder);
    expect(await value()).toEqual(['7']);
    expect(await admin.errorOf(`EXEC catalog.start_execution ${early}`)).toBe(27150);

    await admin.deploy(folder, {
      'LoadStaging1.dtsx': edit('DTS:ObjectName="assignment"', 'DTS:ObjectName="assignment" DTS:Required="True"'),
    });
    expect(await value()).toEqual([null]);
    const unset = await admin.create(`${folder}/Staging/LoadStaging1`);
    expect(await admin.errorOf(`EXEC catalog.start_execution ${unset}`)).toBe(27184);
    expect(await admin.status(unset)).toBe(1);
  });

  it('gives each type of design value its base type', async () => {
    const parameters = [
      [11, '-1'],
      [17, '7'],
      [20, '9007199254740993'],
      [5, '1.5'],
      [14, '2.25'],
      [7, '1/2/2030 3:04:05 PM'],
    ].map(
      ([type, value]) =>
        `<DTS:PackageParameter DTS:DataType="${type}" DTS:ObjectName="typed${type}"><DTS:Property DTS:Name="ParameterValue">${value}</DTS:Property></DTS:PackageParameter>`,
    );
    await catalog.admin.deploy('Typed', {
      'SlowLoad.dtsx': edit('<DTS:PackageParameters>', `<DTS:PackageParameters>${parameters.join('')}`),
    });
    const rows = await catalog.admin
      .rows(`SELECT data_type, SQL_VARIANT_PROPERTY(design_default_value, 'BaseType') AS base, design_default_value
      FROM catalog.object_parameters WHERE parameter_name LIKE N'typed%' ORDER BY parameter_id`);
    expect(rows.map(Object.values)).toEqual([
      ['Boolean', 'bit', true],
      ['Byte', 'tinyint', 7],
      ['Int64', 'bigint', '9007199254740993'],
      ['Double', 'float', 1.5],
      ['Decimal', 'decimal', 2.25],
      ['DateTime', 'datetime', new Date('2030-01-02T15:04:05Z')],
    ]);
    expect((await catalog.admin.run('Typed/Staging/SlowLoad', set(30, 'batches', '0'))).status).toBe(7);
  });

  it('exports what was deployed as saved again, and logs why a deployment failed', async () => {
    const stream = Buffer.from(buildIspac(editedProject()));
    const [exported] = await catalog.admin.column("EXEC catalog.get_project N'Samples', N'Staging'");
    const [sent, kept] = [stream, exported as Buffer].map((bytes) => readIspac(bytes, 'a').packages[0]!.content);
    expect([kept!.id, kept!.protectionLevel]).toEqual([sent!.id, 'ServerStorage']);
    expect(kept!.version.guid).not.toBe(sent!.version.guid);
    const error = await catalog.admin
      .rows("EXEC catalog.deploy_project N'Samples', N'Other', @stream", { stream })
      .catch((e) => e);
    expect(error.number).toBe(27203);
    const [cause] = await catalog.admin.column(
      `SELECT message FROM catalog.operation_messages WHERE operation_id = ${/\d+/.exec(error.message)}`,
    );
    expect(cause).toMatch(/named 'Staging', not 'Other'/);
  });

  it('overwrites every override when one path is set twice, as the real procedure does', async () => {
    await catalog.admin.create('LoadStaging1', override('\\Package.Disable', 'other'));
    await catalog.admin.create(
      'LoadStaging1',
      override('\\Package.Description', 'a') + override('\\package.description ', 'b'),
    );
    expect(await catalog.admin.column('SELECT property_value FROM catalog.execution_property_override_values')).toEqual(
      ['b', 'b'],
    );
  });

  it('works for a caller who has a transaction open', async () => {
    const batch = `BEGIN TRANSACTION; UPDATE Sample.dbo.work_queue SET is_done = 0; ${create()} COMMIT;`;
    expect(await catalog.admin.errorOf(batch)).toBe(0);
  });

  it('fails as many creates as it is told to', async () => {
    await catalog.sandbox.failNextCreates(1);
    expect([await catalog.admin.errorOf(create()), await catalog.admin.errorOf(create())]).toEqual([27195, 0]);
  });
});

describe.skipIf(!hasShared)("Visual Studio's builds", () => {
  it('are deployed with all their packages', async () => {
    const files = globSync('corpus/ssis/**/*.ispac', { cwd: shared, absolute: true });
    expect(files).toHaveLength(7);
    await catalog.admin.rows("EXEC catalog.create_folder N'Corpus'");
    for (const stream of files.map((file) => readFileSync(file))) {
      const { name, packages } = readIspac(stream, 'corpus');
      const rows = await catalog.admin.rows(
        `EXEC catalog.deploy_project N'Corpus', @name, @stream;
         SELECT k.name FROM catalog.packages AS k JOIN catalog.projects AS p ON p.project_id = k.project_id
         WHERE p.name = @name ORDER BY k.package_id`,
        { name, stream },
      );
      expect(rows).toEqual(packages.map(({ fileName }) => ({ name: fileName })));
    }
  });
});

describe('rights', () => {
  const visible = async (client) => {
    const views = await client.column(
      "SELECT name FROM sys.views WHERE schema_id = SCHEMA_ID('catalog') ORDER BY name",
    );
    const counts = await Promise.all(views.map((view) => client.column(`SELECT COUNT(*) FROM catalog.${view}`)));
    return views.filter((_, index) => counts[index][0] > 0);
  };

  it('refuses SQL logins when told to, but not their reading, nor a Windows account', async () => {
    await catalog.sandbox.refuseSqlLogins(true);
    onTestFinished(() => catalog.sandbox.refuseSqlLogins(false));
    expect(await catalog.admin.errorOf(create())).toBe(27123);
    expect(await catalog.admin.column('SELECT name FROM catalog.folders')).toContain('Samples');
    expect(await (await catalog.signIn(catalog.sandbox.windowsAccount)).errorOf(create())).toBe(0);
  });

  it('hides rows from a login without rights, and shows a granted one only its own runs', async () => {
    const { id: others } = await catalog.admin.run('LoadStaging1');
    const user = await catalog.signIn(await catalog.sandbox.addLogin({ name: 'analyst' }));
    expect(await visible(user)).toEqual(['catalog_properties', 'customized_logging_levels', 'master_properties']);
    expect(await user.errorOf(create())).toBe(27146);
    expect(await user.errorOf("EXEC catalog.create_folder N'Mine'")).toBe(229);
    await catalog.sandbox.grantFolder('analyst', 'Samples', 'read');
    expect(await user.errorOf(create())).toBe(27178);
    await catalog.sandbox.grantFolder('analyst', 'Samples', 'execute');
    const { id, status } = await user.run('LoadStaging1');
    expect(status).toBe(7);
    expect(await user.column('SELECT execution_id FROM catalog.executions')).toEqual([id]);
    expect(await user.errorOf(`EXEC catalog.start_execution ${others}`)).toBe(27103);
  });

  it('shows ssis_logreader runs and packages, but no folder, and lets it stop nothing', async () => {
    const id = await catalog.admin.create('LoadStaging1');
    await catalog.sandbox.setExecutionStatus(id, 2);
    const reader = await catalog.signIn(await catalog.sandbox.addLogin({ name: 'reader', roles: ['ssis_logreader'] }));
    const views = await visible(reader);
    expect(views).toEqual(expect.arrayContaining(['projects', 'packages', 'executions']));
    expect(views.filter((view) => /^(folders|environment|object_)/.test(view))).toEqual([]);
    expect(await reader.errorOf(`EXEC catalog.stop_operation ${id}`)).toBe(27143);
  });
});
