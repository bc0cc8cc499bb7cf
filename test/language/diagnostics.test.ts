import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { diagnose } from '../../core/language/diagnostics';
import { CODES } from '../../core/language/diagnostics/finding';
import { root } from '../support/paths';
import { GET_WORK, hplsql, SET_MESSAGE, site, tsql } from './support';

const files = {
  'db.sql': `${GET_WORK}CREATE PROC dbo.load @source int, @rows int = 0 AS RETURN
GO
CREATE FUNCTION dbo.twice(@n int, @times int = 2) RETURNS int BEGIN RETURN @n END`,
  'lib.sql': `${SET_MESSAGE}DECLARE shared INT := 1;`,
  'hive.hplsql': 'CREATE TABLE users (id INT, name STRING);',
  'hplsql-site.xml': site('mysqlconn'),
};
const inTsql = (text) => tsql(text, { files });
const inHplsql = (text) => hplsql(text, { files, settings: { hplsql: { hiveVersion: 'none' } } });

describe('T-SQL', () => {
  it.each([
    ['EXEC dbo.load @sourse = 1', 'unknown-parameter: @sourse', 'EXEC dbo.load @source = 1'],
    ['EXEC dbo.load 1, @source = 2', 'repeated-parameter: @source', 'EXEC dbo.load 1'],
    ['EXEC dbo.load @rows = 1', 'missing-parameter: dbo.load', 'EXEC dbo.load @rows = 1, @source = NULL'],
    ['EXEC dbo.load;', 'missing-parameter: dbo.load', 'EXEC dbo.load @source = NULL;'],
    ['SELECT dbo.twice(1)', 'missing-parameter: dbo.twice', 'SELECT dbo.twice(1, DEFAULT)'],
    ['EXEC dbo.load 1, 2, 3, 4', 'too-many-arguments: 3, 4'],
    ['EXEC dbo.load @source = 1, 2', 'positional-after-named: 2'],
    ['DECLARE @w int EXEC sp_get_work 1, @w', 'missing-output: @w', 'DECLARE @w int EXEC sp_get_work 1, @w OUTPUT'],
    ['EXEC sp_get_work ?, ?, ? OUTPUT', 'missing-output: ?', 'EXEC sp_get_work ?, ? OUTPUT, ? OUTPUT'],
    ['DECLARE @w int EXEC dbo.load @w OUT', 'not-an-output: @w OUT', 'DECLARE @w int EXEC dbo.load @w'],
    ['EXEC sp_get_work 1, 5 OUTPUT', 'literal-to-output: 5 OUTPUT', 'EXEC sp_get_work 1, 5'],
    ['EXEC catalog.start_execution @execution_id = 1, @retries = 1', 'unknown-parameter: @retries'],
    ['DECLARE @total int; PRINT @totla', 'undeclared-variable: @totla', 'DECLARE @total int; PRINT @total'],
    ['DECLARE @a int\nGO\nPRINT @a + @a', 'undeclared-variable: @a'],
    ['SELECT * FROM @t', 'undeclared-variable: @t'],
    ['EXEC dbo.load @s', 'undeclared-variable: @s', 'DECLARE @s int;\nEXEC dbo.load @s'],
    ['INSERT t (a, b) VALUES (1, 2), (3)', 'insert-count: (3)'],
    ['INSERT t (a) SELECT 1, 2 FROM u', 'insert-count: SELECT 1, 2'],
    ['DECLARE @t TABLE (id int IDENTITY, a int); INSERT @t VALUES (1, 2)', 'insert-count: (1, 2)'],
    ['MERGE t USING u ON 1 = 1 WHEN NOT MATCHED THEN INSERT (a) VALUES (1, 2);', 'insert-count: (1, 2)'],
    ['SELECT 1 +;', 'syntax: ;'],
  ])('finds the mistake in %j', async (text, problem, fixed?) => {
    const script = await inTsql(text);
    expect(script.problems()).toEqual([problem]);
    if (fixed) expect(script.fixed()).toBe(fixed);
  });

  it.each([
    'EXEC dbo.unknown @anything = 1',
    'EXEC sp_get_work NULL, 5, DEFAULT',
    'EXEC dbo.load $(arguments), $(more), $(still)',
    'EXEC linked.db.dbo.load',
    'SELECT a FROM t WHERE b IN $(list) $(more) ORDER BY a $(direction)',
    'CREATE TABLE t (a int $(nullable), $(columns)) $(options); UPDATE t SET $(values); ALTER DATABASE d SET $(option)',
    'SELECT twice(1), dbo.twice(1, DEFAULT)',
    "EXEC sp_executesql N'x', N'@a int', @a = 1",
    'IF 1 = 0 BEGIN DECLARE @a int END PRINT @A + @@ROWCOUNT',
    ':r variables.sql\nPRINT @from_there',
    'CREATE FUNCTION f() RETURNS @r TABLE (a int) BEGIN INSERT @r VALUES (1) RETURN END',
    'INSERT t (a, b) SELECT * FROM u',
    'CREATE TABLE t (a int); ALTER TABLE t ADD b int; INSERT t VALUES (1, 2)',
    'CREATE TABLE t (a int, v rowversion); INSERT t VALUES (1, DEFAULT)',
    'CREATE PROC p @t dbo.ids READONLY AS RETURN\nGO\nEXEC p',
    'CREATE PROC p @a int AS RETURN\nGO\nEXEC p 1\nGO\nALTER PROC p AS RETURN\nGO\nEXEC p',
    'USE other\nGO\nCREATE PROC p @a int AS RETURN\nGO\nUSE third\nEXEC p',
  ])('says nothing about %j', async (text) => {
    expect((await inTsql(text)).problems()).toEqual([]);
  });

  it.each(['DECLARE @a int = , @b int; PRINT @b', 'CREATE PROC p @a int @b int AS PRINT @b\nGO\nEXEC p @b = 1'])(
    'adds nothing to the syntax error in %j',
    async (text) => expect((await inTsql(text)).problems()).toEqual([expect.stringMatching(/^syntax/)]),
  );

  it('reports a slip beside a SQLCMD variable that is part of a name', async () => {
    expect((await inTsql('SELECT a FORM $(db).dbo.t')).problems()).toEqual(['syntax: $(db)']);
  });

  it('checks calls against a procedure that has no body yet', async () => {
    const { problems } = await tsql(`${GET_WORK.replace('AS RETURN;', '')}DECLARE @w int EXEC sp_get_work 1, @w`);
    expect(problems()).toEqual([expect.stringMatching(/^syntax/), 'missing-output: @w']);
  });

  it('checks the statements around a syntax error', async () => {
    const { problems } = await inTsql('EXEC dbo.load;\nSELECT FROM;\nINSERT t (a) VALUES (1, 2);');
    expect(problems().map((problem) => problem.split(':')[0])).toEqual(['missing-parameter', 'syntax', 'insert-count']);
  });
});

describe('HPL/SQL', () => {
  it.each([
    ["CALL set_message('a', 'b');", "literal-to-output: 'b'"],
    ["CALL set_message('a');", 'missing-parameter: set_message'],
    [
      "CALL set_message(nmae => 'a', result => r);",
      'unknown-parameter: nmae',
      "CALL set_message(name => 'a', result => r);",
    ],
    ['DECLARE total INT; PRINT totl;', 'undeclared-variable: totl', 'DECLARE total INT; PRINT total;'],
    ['BEGIN DECLARE x INT; END; PRINT x;', 'undeclared-variable: x'],
    ['INSERT INTO log (`a`, `b`) VALUES (1);', 'insert-count: (1)'],
    ['CREATE FUNCTION f() BEGIN NULL; END;', 'missing-return-type: f'],
    ['INCLUDE gone.sql\nPRINT anything;', 'missing-include: gone.sql'],
    ['MAP OBJECT a TO b AT mysqlcon;', 'unknown-profile: mysqlcon', 'MAP OBJECT a TO b AT mysqlconn;'],
    ["SET hplsql.conn.default = 'prod';", 'unknown-profile: prod'],
    [
      'DECLARE name STRING; SELECT name FROM users u;',
      'variable-hides-column: name',
      'DECLARE name STRING; SELECT u.name FROM users u;',
    ],
    ['DECLARE id INT; DELETE FROM unknown WHERE id = id;', 'variable-hides-column: id'],
  ])('finds the mistake in %j', async (text, problem, fixed?) => {
    const script = await inHplsql(text);
    expect(script.problems()).toEqual([problem]);
    if (fixed) expect(script.fixed()).toBe(fixed);
  });

  it.each([
    "CALL set_message('a', made); PRINT made;",
    'x := 1; PRINT x || SQLCODE || SYSDATE;',
    'INCLUDE lib.sql\nPRINT shared;',
    "DECLARE f STRING := 'a'; INCLUDE f || '.sql'; PRINT anything;",
    'INCLUDE hdfs://cluster/lib.sql\nPRINT anything;',
    'CREATE PROCEDURE p() BEGIN PRINT later; END; DECLARE later INT;',
    'stored_procedure; USE some_db; SELECT a_column FROM t;',
    "PRINT MAX_PART_STRING(sales, day, code = 'A');",
    'INSERT INTO t PARTITION (day) (a) VALUES (1, 2);',
    'DELETE FROM users RETURNING id, name INTO gone, called; PRINT gone || called;',
    "SET hplsql.conn.mine = 'local'; MAP OBJECT a TO b AT mine; MAP OBJECT c TO d AT local;",
    'DECLARE id INT; DECLARE name STRING; UPDATE users SET name = name WHERE users.id = id OR users.id > :id + 1;',
  ])('says nothing about %j', async (text) => {
    expect((await inHplsql(text)).problems()).toEqual([]);
  });

  it('says nothing about profiles when there is no site file', async () => {
    expect((await hplsql('MAP OBJECT a TO b AT anything;')).problems()).toEqual([]);
  });

  it('does not call a name that --define may give a warning', async () => {
    expect(diagnose((await hplsql('PRINT run_date;')).context).map(({ severity }) => severity)).toEqual([
      'information',
    ]);
  });
});

describe('turning a diagnostic off', () => {
  it.each([
    ['-- etlops-ignore undeclared-variable\nPRINT @a\nPRINT @b', ['@b']],
    ['PRINT @a -- etlops-ignore syntax, undeclared-variable\nPRINT @b', ['@b']],
    ['PRINT @a\n/* etlops-ignore-file undeclared-variable */ PRINT @b', []],
    ["PRINT '-- etlops-ignore-file undeclared-variable' + @a -- etlops-ignore syntax", ['@a']],
  ])('in %j leaves %j', async (text, left) => {
    expect((await tsql(text)).problems()).toEqual(left.map((name) => `undeclared-variable: ${name}`));
  });

  it('is offered as a fix, and works from the settings', async () => {
    expect((await tsql('BEGIN\r\n\tPRINT @a END')).fixed()).toBe(
      'BEGIN\r\n\t-- etlops-ignore undeclared-variable\r\n\tPRINT @a END',
    );
    expect(
      (await tsql('PRINT @a', { settings: { diagnostics: { disabled: ['undeclared-variable'] } } })).problems(),
    ).toEqual([]);
  });

  it('hides only T-SQL syntax errors beside another extension', async () => {
    const settings = { tsql: { basics: 'off' } };
    expect((await tsql('PRINT @a; SELECT FROM', { settings })).problems()).toEqual(['undeclared-variable: @a']);
    expect((await hplsql('PRINT (;', { settings })).problems()).toEqual(['syntax: ;']);
  });
});

it('documents every code, and no other', () => {
  const documented = readFileSync(path.join(root, 'docs/diagnostics.md'), 'utf8').matchAll(/^\| `([a-z-]+)` /gm);
  expect([...documented].map((match) => match[1]).sort()).toEqual(Object.keys(CODES).sort());
});

it('takes only the built-in partition functions for SQL', async () => {
  const script = await hplsql('PRINT part_total(nothing); PRINT PART_COUNT(t, region = 1);', {
    settings: { hplsql: { hiveVersion: 'none' } },
  });
  expect(script.problems()).toEqual(['undeclared-variable: nothing']);
});
