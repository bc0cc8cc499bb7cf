import { describe, expect, it } from 'vitest';
import { codeLenses, statementRangeAt } from '../../core/language/runnable';
import { hplsql, tsql } from './support';

const textIn = (file, range) => file.text.slice(file.lines.offsetAt(range.start), file.lines.offsetAt(range.end));

describe('the statement at the cursor', () => {
  it.each([
    [
      'SELECT 1\nDELETE ‸FROM t\n\n-- only these\nWHERE a = 1;\nSELECT 2',
      'DELETE FROM t\n\n-- only these\nWHERE a = 1;',
    ],
    ['SELECT 1; ‸\nSELECT 2', 'SELECT 1;'],
    ['IF 1 = 0\n  DELETE ‸t', 'IF 1 = 0\n  DELETE t'],
    ['CREATE PROC p AS\nSELECT 1;\nDELETE ‸t;\nGO', 'CREATE PROC p AS\nSELECT 1;\nDELETE t;'],
    ['MERGE ‸t USING u ON 1 = 1 WHEN MATCHED THEN DELETE;', 'MERGE t USING u ON 1 = 1 WHEN MATCHED THEN DELETE;'],
    ['SELECT 1 +;\nSELECT ‸2;', 'SELECT 2;'],
    ['SELECT 1 +;\nDELETE ‸t;\n$(more)', 'DELETE t;'],
    ['SELEC 1\n\nSELECT ‸2;\n\nSELECT CASE WHEN 1 = 1 THEN', 'SELECT 2;'],
    ['CRATE PROC p AS\nGO\nSELECT ‸2', 'SELECT 2'],
  ])('in %j', async (text, expected) => {
    const { file, offset } = await tsql(text);
    expect(textIn(file, statementRangeAt(file, offset))).toBe(expected);
  });

  it.each([
    [tsql, 'SELECT 1\n\n‸\nSELECT 2'],
    [tsql, 'DELETE ‸FROM t\nWHER a = 1'],
    [tsql, 'DELETE ‸FROM t;\nWHERE a = 1'],
    [tsql, 'DELETE ‸FROM t WHERE a = 1\n  ADN b = 2'],
    [tsql, 'DELETE ‸FROM t WHERE'],
    [tsql, 'FI 1 = 0\n  DELETE ‸t'],
    [tsql, 'SELECT 1\nFI @a = 0\n  DELETE ‸t'],
    [tsql, 'IF 1 = = 0 BEGIN\nSELECT 1;\nDELETE ‸t;\nEND'],
    [tsql, 'SELECT 1;\nCRATE PROC p AS\nSELECT 1;\n\nDELETE ‸t;'],
    [tsql, 'SELECT 1\nCRATE PROC p AS\nSELECT 1;\n\nDELETE ‸t;'],
    [tsql, 'IF 1 = 0\nSELECT 1;\nDELETE ‸t;\nSELECT 2;\nEND'],
    [tsql, 'WITH t AS (SELECT TOP 1 * FROM dbo.t);\nDELETE ‸t'],
    [tsql, 'WIHT t AS (SELECT TOP 1 * FROM dbo.t)\n\nUPDATE ‸t SET a = 1'],
    [tsql, 'SELECT 1;\nFI @a = 0\n\n  DELETE ‸t'],
    [tsql, 'DELETE ‸FROM t\n$(filter)'],
    [tsql, 'DELETE ‸FROM t\n:r filter.sql\nSELECT 1'],
    [hplsql, 'DELETE ‸FROM t\nWHER (a = 1);'],
    [hplsql, 'DELETE ‸FROM t WHERE a = 1\nb = 2;'],
    [hplsql, 'UPDATE ‸t SET a = 1\nb = 2\nWHERE c = 3;'],
    [hplsql, 'DELETE ‸FROM t\nWHER a = 1;'],
    [hplsql, 'DELETE ‸FROM t WHERE a = 1\n  ADN b = 2;'],
    [hplsql, 'CREATE PROCEDURE p(a INT BEGIN\nPRINT 1;\nDELETE ‸FROM t;\nEND;'],
    [hplsql, 'FI 1 = 0 THEN\nPRINT 1;\nDELETE ‸FROM t;\nPRINT 2;\nEND IF;'],
  ])('is nothing in $1', async (open, text) => {
    const { file, offset } = await open(text);
    expect(statementRangeAt(file, offset)).toBeNull();
  });
});

describe('run buttons', () => {
  it('sit on the file and on the statements that do something', async () => {
    const { file } = await tsql(
      'DECLARE @a int;\nSET @a = 1;\nSELECT @a = 2;\nEXEC p; SELECT 1;\nGO\nCREATE PROC p AS SELECT 1',
    );
    const lenses = codeLenses(file, 7);
    expect(lenses.map(({ range, command }) => `${range.start.line} ${command.title} ${command.command}`)).toEqual([
      '0 Run script etlops.runFile',
      '3 Run etlops.runRange',
      '5 Run etlops.runRange',
      '5 Run with arguments... etlops.runProcedure',
    ]);
    expect(lenses[0].command.arguments).toEqual([file.uri]);
    expect(lenses[1].command.arguments).toEqual([file.uri, lenses[1].range, 7]);
    expect(textIn(file, lenses[1].range)).toBe('EXEC p;');
  });

  it('are bounded', async () => {
    expect(codeLenses((await tsql('SELECT 1;\n'.repeat(2000))).file, 1)).toHaveLength(501);
  });
});
