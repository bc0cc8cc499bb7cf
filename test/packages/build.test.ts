import { unzipSync, zipSync } from 'fflate';
import { randomBytes } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { buildIspac, writeIspac } from '../../core/packages/build';
import { readIspac } from '../../core/packages/ispac';
import { editedProject, replaced } from './support';

const edit = (from, to) => (text) => replaced(text, from, to);
const built = (project) => readIspac(buildIspac(project), 'Staging.ispac');
const beside = (project, name) => path.join(path.dirname(project), name);

describe('the builder', () => {
  it('builds the sample project, the same each time', () => {
    const project = built(editedProject());
    expect(project.packages.map(({ fileName }) => fileName)).toEqual([
      'LoadStaging1.dtsx',
      'NightlyLoad.dtsx',
      'ClaimWork.dtsx',
      'SlowLoad.dtsx',
      'WeeklyLoad.dtsx',
    ]);
    expect(Object.fromEntries(project.parameters.map(({ name, value }) => [name, value]))).toMatchObject({
      SourceSystem: 'Local',
      SourcePassword: undefined,
      'CM.Sample.InitialCatalog': 'Sample',
    });
    expect(buildIspac(editedProject())).toEqual(buildIspac(editedProject()));
  });

  it('takes parameters from the package, not from the project file, and keeps their text exact', () => {
    const project = editedProject({ 'LoadStaging1.dtsx': edit('>1000<', '>&lt;a&gt; &amp; "Ж"&#13;\n<') });
    expect(built(project).packages[0].parameters).toMatchObject([{ name: 'assignment', value: '<a> & "Ж"\r\n' }]);
  });

  it('gives any other kind of connection the properties that the project lists, with its own values', () => {
    const listed = (name, type, value, sensitive = 0) =>
      `<Parameter Name="CM.Sample.${name}"><Properties><Property Name="DataType">${type}</Property>
      <Property Name="Sensitive">${sensitive}</Property><Property Name="Value">${value}</Property></Properties></Parameter>`;
    const project = editedProject({
      'Sample.conmgr': () => `<ConnectionManager ObjectName="Sample" CreationName="FTP"><ObjectData>
        <ConnectionManager ConnectionString="new:21"><FtpConnection ServerName="new" UsePassiveMode="True" />
        </ConnectionManager></ObjectData></ConnectionManager>`,
      'Staging.dtproj': edit(
        /<SSIS:ProjectConnectionParameters\b[^]*(?=<SSIS:PackageInfo)/,
        `<ProjectConnectionParameters>${listed('ConnectionString', 18, 'old:21')}${listed('ServerName', 18, 'old')}
        ${listed('ServerPassword', 18, 'hunter2', 1)}${listed('Timeout', 9, 60)}${listed('UsePassiveMode', 3, false)}
        </ProjectConnectionParameters>`,
      ),
    });
    const exposed = built(project).parameters.filter(({ name }) => name.startsWith('CM.'));
    expect(exposed.map(({ name, value, sensitive }) => [name.slice('CM.Sample.'.length), value, sensitive])).toEqual([
      ['ConnectionString', 'new:21', false],
      ['ServerName', 'new', false],
      ['ServerPassword', undefined, true],
      ['Timeout', '60', false],
      ['UsePassiveMode', 'true', false],
    ]);
    expect(Buffer.from(unzipSync(buildIspac(project))['@Project.manifest']).toString()).not.toContain('hunter2');
  });

  it('encodes member names, and finds a file whose case differs', () => {
    const project = editedProject({ 'Staging.dtproj': edit('"SlowLoad.dtsx"', '"Загрузка 100%.dtsx"') });
    renameSync(beside(project, 'SlowLoad.dtsx'), beside(project, 'Загрузка 100%.DTSX'));
    expect(Object.keys(unzipSync(buildIspac(project)))[3]).toMatch(/^%D0%97.*%20100%25\.dtsx$/);
    expect(built(project).packages[3].content.name).toBe('SlowLoad');
  });

  it('writes a UTF-16 member as UTF-8', () => {
    const utf16 = (text) => Buffer.from(`\uFEFF${replaced(text, '?>', ' encoding="utf-16"?>')}`, 'utf16le');
    const entry = unzipSync(buildIspac(editedProject({ 'SlowLoad.dtsx': utf16 })))['SlowLoad.dtsx'];
    expect(Buffer.from(entry).toString()).toMatch(/^<\?xml version="1.0" encoding="utf-8"\?>/);
  });

  const sensitive = '<SSIS:Property SSIS:Name="Sensitive">1</SSIS:Property>';
  const stored = 'Integrated Security=True;" />';
  it.each([
    ['Sample.conmgr', edit('Integrated Security=True', 'Password=hunter2'), 'Sample'],
    [
      'Sample.conmgr',
      edit(stored, '"><DTS:Password Sensitive="1" Encrypted="1">hunter2</DTS:Password></DTS:ConnectionManager>'),
      'Sample',
    ],
    ['Sample.conmgr', edit(stored, '"><EncryptedData>hunter2</EncryptedData></DTS:ConnectionManager>'), 'Sample'],
    [
      'Project.params',
      edit(sensitive, `${sensitive}<SSIS:Property SSIS:Name="Value">hunter2</SSIS:Property>`),
      'SourcePassword',
    ],
    [
      'LoadStaging1.dtsx',
      edit('DTS:ObjectName="assignment"', 'DTS:ObjectName="assignment" DTS:Sensitive="True"'),
      'assignment',
    ],
  ])('refuses a secret in %s without showing it (%#)', (file, change, owner) => {
    const build = () => buildIspac(editedProject({ [file]: change }));
    expect(build).toThrow(`${file}: a sensitive value is stored in ${owner},`);
    expect(build).not.toThrow('hunter2');
  });

  it.each([
    [
      'SlowLoad.dtsx',
      edit('ProtectionLevel="0"', 'ProtectionLevel="2"'),
      /EncryptSensitiveWithPassword and the project's is DontSaveSensitive/,
    ],
    ['SlowLoad.dtsx', edit('>8<', '>3<'), /older than SQL Server 2012/],
    [
      'Staging.dtproj',
      edit('DontSaveSensitive', 'EncryptAllWithPassword'),
      /cannot encrypt for EncryptAllWithPassword/,
    ],
    ['Staging.dtproj', edit('"SlowLoad.dtsx"', '"../SlowLoad.dtsx"'), /not a .dtsx or .conmgr file beside the project/],
    ['Staging.dtproj', edit('"SlowLoad.dtsx"', '"claimwork.dtsx"'), /listed twice/],
    ['Staging.dtproj', () => '<Project><DTSPackages /></Project>', /only the project deployment model/],
    ['Staging.dtproj', () => '<Project Sdk="Microsoft.NET.Sdk" />', /not an SSIS project/],
  ])('refuses a wrong %s (%#)', (file, change, cause) => {
    expect(() => buildIspac(editedProject({ [file]: change }))).toThrow(cause);
  });

  const setting = ({ id, name }, value, more = '') =>
    `<ConfigurationSetting><Id>${id.toLowerCase()}</Id><Name>${name}</Name><Value${more}>${value}</Value></ConfigurationSetting>`;
  const configuration = (name, ...settings) =>
    `<Configuration><Name>${name}</Name><Options><ParameterConfigurationValues>${settings.join('')}</ParameterConfigurationValues></Options></Configuration>`;
  const configured = (...all) =>
    editedProject({ 'Staging.dtproj': edit(/<Configuration>[^]*<\/Configuration>/, all.join('')) });

  it("applies a configuration's values, and asks which when they differ", () => {
    const { parameters, packages } = built(editedProject());
    const production = configuration(
      'Production',
      setting(parameters[0], 'A &amp; B'),
      setting(packages[0].parameters[0], '7'),
    );
    const values = (project) => [
      project.parameters[0].value,
      project.packages[0].parameters[0].value,
      project.packages[0].content.parameters[0].value,
    ];
    expect(values(built(configured(production)))).toEqual(['A & B', '7', '7']);

    const both = configured(configuration('Development'), production);
    expect(() => buildIspac(both)).toThrow('different values. Choose one of Development, Production.');
    expect(() => buildIspac(both, 'Test')).toThrow('there is no configuration Test.');
    expect(values(readIspac(buildIspac(both, 'production'), 'a'))).toEqual(['A & B', '7', '7']);
    expect(values(readIspac(buildIspac(both, 'Development'), 'a'))).toEqual(['Local', '1000', '1000']);
  });

  it("neither drops nor exposes a configuration's sensitive value", () => {
    const secret = built(editedProject()).parameters.find(({ sensitive }) => sensitive);
    expect(() => buildIspac(configured(configuration('Development', setting(secret, 'hunter2'))))).toThrow(
      /stored in SourcePassword/,
    );
    const project = editedProject();
    const stored = configuration('Development', setting(secret, 'AQAAANCM', ' Sensitive="1"'));
    writeFileSync(
      `${project}.user`,
      `<DataTransformationsUserConfiguration><Configurations>${stored}</Configurations></DataTransformationsUserConfiguration>`,
    );
    expect(() => buildIspac(project)).toThrow(/Development holds a sensitive value for SourcePassword/);
  });

  it("writes where Visual Studio does, but never outside the project's folder", async () => {
    const project = editedProject();
    expect(await writeIspac(project)).toBe(beside(project, 'bin/Development/Staging.ispac'));
    const outward = editedProject({ 'Staging.dtproj': edit('>bin<', '>\\\\host\\share<') });
    expect(await writeIspac(outward)).toBe(beside(outward, 'bin/Staging.ispac'));
  });

  it('names a missing member, and a missing project', () => {
    const project = editedProject();
    rmSync(beside(project, 'Sample.conmgr'));
    expect(() => buildIspac(project)).toThrow(/lists Sample.conmgr, which is not in its folder/);
    expect(() => buildIspac(beside(project, 'Other.dtproj'))).toThrow(/Other.dtproj: there is no such file/);
  });
});

describe('the .ispac reader', () => {
  const without = (name) => zipSync(unzipSync(buildIspac(editedProject()), { filter: (entry) => entry.name !== name }));

  it('needs no Project.params', () => {
    expect(readIspac(without('Project.params'), 'a.ispac').parameters[0].name).toMatch(/^CM\./);
  });

  it.each(['@Project.manifest', 'SlowLoad.dtsx'])('names the missing %s', (name) => {
    expect(() => readIspac(without(name), 'a.ispac')).toThrow(`a.ispac: ${name} is missing`);
  });

  it('refuses what is not a whole zip', () => {
    for (const bytes of [new Uint8Array(), Buffer.from('<xml/>'), buildIspac(editedProject()).subarray(0, 2000)]) {
      expect(() => readIspac(bytes, 'a.ispac')).toThrow(/^a.ispac: this is not an .ispac, or it is damaged/);
    }
  });

  it('refuses an archive that declares too much, before unzipping it', () => {
    const bytes = Buffer.from(zipSync({ 'a.dtsx': randomBytes(2 ** 21) }, { level: 1 }));
    bytes.writeUInt32LE(2 ** 30 + 1, bytes.lastIndexOf('PK\x01\x02') + 24);
    expect(() => readIspac(bytes, 'a.ispac')).toThrow(/more than the limit of 1024 MB/);
  });
});
