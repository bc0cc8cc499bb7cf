import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageService as service } from '../../core/packages/diagram/service';
import { replaced, sample } from '../packages/support';
import { packageFile } from './support';
import { connection, expression, packageXml, sqlTask, variable } from './xml';

const at = 'Package\\Clear extract';

describe('saving', () => {
  async function opened(encode: (text: string) => Buffer = Buffer.from) {
    const request = packageFile(encode(sample('NightlyLoad.dtsx')));
    const { stamp } = await service.taskDocument({ ...request, path: at });
    const { file } = request.reference;
    return {
      request,
      file,
      stamp,
      save: (sql: string, to = file) => service.saveTaskSql({ file: to, path: at, sql, stamp }),
    };
  }

  it.each([
    ['UTF-8', (text: string) => Buffer.from(text)],
    ['a BOM and CRLF', (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16', (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ])('changes one attribute of a file with %s', async (_, encode) => {
    const { request, file, save } = await opened(encode);
    const sql = 'SELECT "é" < 1\n-- &';
    const stamp = await save(sql);
    const expected = replaced(
      sample('NightlyLoad.dtsx'),
      '"DELETE FROM dbo.DailyExtract;"',
      '"SELECT &quot;é&quot; &lt; 1&#xA;-- &amp;"',
    );
    expect(readFileSync(file).equals(encode(expected))).toBe(true);
    expect(await service.taskDocument({ ...request, path: at })).toMatchObject({ text: sql, stamp });
    expect(readdirSync(path.dirname(file))).toEqual(['Load.dtsx']);
  });

  it('refuses a package that has changed since', async () => {
    const { file, save } = await opened();
    appendFileSync(file, ' ');
    await expect(save('SELECT 1')).rejects.toThrow('Load.dtsx has changed since this SQL was opened');
    expect(readFileSync(file, 'utf8')).toBe(`${sample('NightlyLoad.dtsx')} `);
  });
});

describe('SQL that the task does not store', () => {
  const documentOf = (text: string) =>
    service.taskDocument({
      ...packageFile(
        packageXml(
          variable('table', 8, 'Sales') + sqlTask('T', 'SELECT 0', [], '', expression('SqlStatementSource', text)),
        ),
      ),
      path: 'Package\\T',
    });

  it('is worked out, read-only, and says where it comes from', async () => {
    expect(await documentOf('"TRUNCATE TABLE " + @[User::table]')).toMatchObject({
      editable: false,
      text: '-- The SQL comes from an expression.\n-- It is shown as worked out with design values.\nTRUNCATE TABLE Sales',
    });
  });

  it('says so when it cannot be worked out', async () => {
    const { text, editable } = await documentOf('"SELECT " + @[System::UserName]');
    expect(editable).toBe(false);
    expect(text).toMatch(/^(-- .*\n)+SELECT 0$/);
    expect(text).toContain('-- What runs is unknown.');
  });
});

describe('running', () => {
  const variables =
    variable('id', 20, '9007199254740993') +
    variable('day', 7, '1/31/2024 6:30:00 PM') +
    variable('full', 11, '-1') +
    variable('rate', 14, '0.1234567890123456789') +
    variable('count', 3, '0') +
    variable('ApiToken', 8, 'abc');
  const run = (type: string, task: string, text: string, above?: string) =>
    service.taskRun({
      ...packageFile(packageXml(connection(type) + variables + task)),
      path: 'Package\\T',
      text,
      above,
    });

  it('gives each marker the exact value of its variable, whatever the order of the list', async () => {
    const bindings = [
      ['1', 'User::day'],
      ['0', 'User::id'],
      ['2', 'User::full'],
      ['3', 'User::rate'],
      ['4', 'User::ApiToken'],
      ['5', 'User::count', 'Output'],
    ];
    const sql = "EXEC p ?, ?, /* ? */ '?', ?, ?, ?, ? OUTPUT";
    const { suggestions, database } = await run('OLEDB', sqlTask('T', sql, bindings), sql);
    expect(database).toEqual({ connection: 'Db', name: 'Sales', use: 'USE Sales;' });
    expect(suggestions).toEqual({
      '?1': { source: 'User::id', type: 'bigint', value: '9007199254740993' },
      '?2': { source: 'User::day', type: 'datetime', value: '2024-01-31 18:30:00' },
      '?3': { source: 'User::full', type: 'bit', value: '1' },
      '?4': { source: 'User::rate', type: 'decimal(38,19)', value: '0.1234567890123456789' },
      '?5': { source: 'User::ApiToken', type: 'nvarchar(max)', secret: true },
      '?6': { source: 'User::count', type: 'int', value: null },
    });
  });

  it('counts the markers above a selection', async () => {
    const task = sqlTask('T', '', [
      ['1', 'User::id'],
      ['2', 'User::full'],
    ]);
    const { suggestions } = await run('ODBC', task, 'SELECT ?', 'SELECT ?;\n');
    expect(suggestions).toMatchObject({ '?1': { source: 'User::full' } });
  });

  it('calls a procedure of which the task holds only the name', async () => {
    const bindings = [
      ['@return', 'User::id', 'ReturnValue'],
      ['full', 'User::full'],
      ['@Count', 'User::count', 'Output'],
    ];
    const { text, suggestions } = await run(
      'ADO.NET:SQL',
      sqlTask('T', 'dbo.Load', bindings, 'SQLTask:IsStoredProc="True"'),
      'dbo.Load',
    );
    expect(text).toBe('EXEC dbo.Load @full = @full, @Count = @Count OUTPUT');
    expect(suggestions).toMatchObject({ '@full': { value: '1' }, '@count': { value: null } });
  });

  it('leaves the text of an OLE DB task as it is, since that provider ignores IsStoredProc', async () => {
    const { text } = await run('OLEDB', sqlTask('T', '', [], 'SQLTask:IsStoredProc="True"'), 'SELECT 1');
    expect(text).toBeUndefined();
  });

  it("knows the task's database from an expression or an execution, and when it is no SQL Server", async () => {
    const databaseOf = async (manager: string, parameters?) => {
      const request = packageFile(packageXml(manager + variable('db', 8, 'a]b') + sqlTask('T', '')));
      const values = { parameters: new Map<string, string>(parameters) };
      return (await service.taskRun({ ...request, values, path: 'Package\\T', text: '' })).database;
    };
    const computed = connection('OLEDB').replace(
      '<DTS:ObjectData>',
      `${expression('ConnectionString', '"Initial Catalog=" + @[User::db]')}$&`,
    );
    expect(await databaseOf(computed)).toMatchObject({ name: 'a]b', use: 'USE [a]]b];' });
    const recorded = [
      ['$Package::CM.Db.InitialCatalog', 'Sales'],
      ['$Package::CM.Db.ConnectionString', 'Server=live;Database=Live'],
    ];
    expect(await databaseOf(connection('OLEDB'), recorded)).toMatchObject({ name: 'Live' });
    expect(await databaseOf(connection('EXCEL'))).toEqual({ connection: 'Db', isOtherKind: true });
  });

  it('doubts the design value of a variable that a task sets', async () => {
    const tasks =
      sqlTask('Count', 'EXEC c ? OUTPUT', [['0', 'User::count', 'Output']]) + sqlTask('T', '', [['0', 'User::count']]);
    const { suggestions } = await run('OLEDB', tasks, 'SELECT ?');
    expect(suggestions['?1']).toMatchObject({ value: '0', doubt: 'User::count is set while the package runs.' });
  });
});
