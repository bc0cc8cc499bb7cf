import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CompletionItemKind } from 'vscode-languageserver';
import { complete } from '../../core/language/completion';
import { Context } from '../../core/language/context';
import { focusOn } from '../../core/language/focus';
import { withEdit } from '../../core/language/model/changes';
import { parseScript } from '../../core/workspace/scripts';
import { GET_WORK, hplsql, site, tsql } from './support';

const { Field, Variable, Method, Struct, Keyword, Value, Property } = CompletionItemKind;
const files = {
  'tables.sql':
    'CREATE TABLE dbo.orders (id int, [group] nvarchar(9));\nCREATE TABLE stage.lines (order_id int, [сумма] money);',
  'work.sql': GET_WORK,
  'hive.hplsql': 'CREATE TABLE ods.mail (code STRING, sent DATE) PARTITIONED BY (day STRING);',
  'hplsql-site.xml': site('hive2conn', 'mysqlconn'),
};

describe('T-SQL names', () => {
  it.each([
    ['SELECT o.‸ FROM dbo.orders o', Field, 'id group'],
    ['SELECT ‸ FROM orders o JOIN stage.lines AS l ON 1 = 1', Field, 'id group order_id сумма'],
    ['SELECT * FROM orders o JOIN stage.lines l ON l.', Field, 'order_id сумма'],
    ['SELECT * FROM orders WHERE ', Field, 'id group'],
    ['SELECT * FROM orders ORDER BY ', Field, 'id group'],
    ['WITH a AS (SELECT id AS n, * FROM orders), b AS (SELECT a.* FROM a) SELECT b.‸ FROM b', Field, 'n id group'],
    ['WITH r (x) AS (SELECT 1 UNION ALL SELECT * FROM r) SELECT ‸ FROM r', Field, 'x'],
    ['WITH r AS (SELECT * FROM r) SELECT ‸ FROM r', Field, ''],
    ['SELECT d.‸ FROM (SELECT total = 1 FROM orders) d', Field, 'total'],
    ['SELECT 1 FROM orders o WHERE EXISTS (SELECT 1 FROM stage.lines WHERE o.‸)', Field, 'id group'],
    ['DECLARE @t TABLE (a int, b int); SELECT t.‸ FROM @t t', Field, 'a b'],
    ['SELECT id INTO #t FROM orders; SELECT ‸ FROM #t', Field, 'id'],
    ['UPDATE o SET ‸ FROM orders o', Field, 'id group'],
    ['INSERT INTO orders (‸', Field, 'id group'],
    ['SELECT f.‸ FROM SSISDB.catalog.master_properties f', Field, 'property_name property_value'],
    ['SELECT x.‸ FROM unknown x', Field, ''],
    ['WITH c AS (SELECT 1 a) SELECT * FROM ', Struct, 'c dbo.orders stage.lines'],
    ['SELECT * FROM stage.', Struct, 'lines'],
    [
      'DECLARE @old int\nGO\nCREATE PROC p @a int AS IF 1 = 1 BEGIN DECLARE @b int END PRINT @‸ DECLARE @c int',
      Variable,
      '@a @b',
    ],
    ['DECLARE @w int; EXEC sp_get_work @work_id = ', Variable, '@w'],
    ['EXEC sp_get_wo', Method, 'dbo.sp_get_work'],
    ['EXEC catalog.stop', Method, 'stop_operation'],
  ])('in %j', async (text, kind, labels) => {
    const found = (await tsql(text, { files })).labels(kind);
    expect((kind === Method ? found.filter((label) => label.includes(text.slice(-4))) : found).join(' ')).toBe(labels);
  });

  it.each([
    ['SELECT o.gr‸ FROM orders o', 'group', 'SELECT o.[group] FROM orders o'],
    ['SELECT o.[gr‸] FROM orders o', 'group', 'SELECT o.[group] FROM orders o'],
    ['EXEC start_exec', 'SSISDB.catalog.start_execution', 'EXEC SSISDB.catalog.start_execution'],
    ['USE SSISDB; EXEC start_exec', 'catalog.start_execution', 'USE SSISDB; EXEC catalog.start_execution'],
  ])('in %j writes %s', async (text, label, result) => {
    expect((await tsql(text, { files })).accept(label)).toBe(result);
  });

  it('leaves keywords to another extension when told to', async () => {
    expect((await tsql('SELEC')).labels(Keyword)).toEqual(['SELECT']);
    expect((await tsql('SELEC', { settings: { tsql: { basics: 'off' } } })).labels()).toEqual([]);
  });
});

describe('HPL/SQL names', () => {
  it.each([
    ['FOR item IN (SELECT code, sent AS at FROM ods.mail) LOOP\n PRINT item.‸;\nEND LOOP;', Field, 'code at'],
    ['FOR item IN (SELECT * FROM ods.mail) LOOP PRINT item.', Field, 'code sent day'],
    ['DECLARE r ods.mail%ROWTYPE; PRINT r.', Field, 'code sent day'],
    ['DECLARE v_a INT; BEGIN NULL; END; DECLARE v_b INT; v_c := 1; PRINT v_', Variable, 'v_b v_c'],
    ['CREATE PROCEDURE p(v_a INT) BEGIN PRINT v_‸; END; DECLARE v_later INT;', Variable, 'v_a v_later'],
    ['CREATE PACKAGE k AS total INT; END;\nPRINT k.', Variable, 'total'],
    ['MAP OBJECT log TO a.b AT ', Value, 'hive2conn mysqlconn local'],
    ['SET hplsql.temp.', Property, 'hplsql.temp.tables hplsql.temp.tables.schema hplsql.temp.tables.location'],
    ['INSERT OVERWRITE TABLE ods.mail PARTITION (', Field, 'day'],
    ['INSERT OVERWRITE TABLE ods.mail PARTITION (‸) SELECT 1', Field, 'day'],
    ['INSERT INTO ods.mail PARTITION (x = 1, d‸) SELECT 1', Field, 'day'],
    [
      'DECLARE v INT; INSERT INTO ods.mail PARTITION (day = ‸) SELECT 1',
      Variable,
      'v SQLCODE ERRORCODE SQLSTATE HOSTCODE',
    ],
    ['SHOW PARTITIONS ods.', Struct, 'mail'],
    ['DESCRIBE ', Struct, 'ods.mail'],
    ['SET hplsql.onerror = ', Value, 'exception seterror stop'],
    ["SET hplsql.conn.default = 'my‸'", Value, 'mysqlconn'],
  ])('in %j', async (text, kind, labels) => {
    const found = (await hplsql(text, { files })).labels(kind).filter((label) => label !== 'ACTIVITY_COUNT');
    expect(found.join(' ')).toBe(labels);
  });

  it('completes an option and quotes its value', async () => {
    expect((await hplsql('SET hplsql.one')).accept('hplsql.onerror')).toBe('SET hplsql.onerror');
    expect((await hplsql('SET hplsql.onerror=st')).accept('stop')).toBe("SET hplsql.onerror='stop'");
  });
});

it.each([
  'DELETE t OUTPUT deleted.',
  'INSERT t OUTPUT inserted.‸ VALUES (1, 2)',
  'UPDATE x SET a = 1 OUTPUT inserted.‸ FROM t x',
  'MERGE t x USING u ON 1 = 1 WHEN MATCHED THEN DELETE OUTPUT deleted.‸;',
])("offers the target's columns in %j", async (text) => {
  expect((await tsql(`CREATE TABLE t (a int, b int);\n${text}`)).labels()).toEqual(['a', 'b']);
});

describe('in a long script', () => {
  const tsqlBlock = (n) =>
    `IF @p > ${n}\nBEGIN\n  DECLARE @v${n} int;\n‸  SELECT o.id FROM orders o WHERE id = @v${n};\n‸END\n‸`;
  const hplsqlBlock = (n) =>
    `CREATE PROCEDURE p${n}(a${n} INT, OUT b INT)\nBEGIN\n  DECLARE v${n} INT;\n‸  PRINT a${n};\n‸END;\n‸`;
  const padded = (block) => Array.from({ length: 30 }, (_, n) => `-- ${'.'.repeat(700)}\n${block(n)}`).join('');

  it.each([
    [
      tsql,
      `CREATE PROC big @p int AS\n${padded(tsqlBlock)}`,
      ['EXEC sp_get_work 1, ', 'DECLARE @new int; PRINT @', 'SELECT * FROM orders x WHERE x.'],
    ],
    [hplsql, padded(hplsqlBlock), ['CALL p3(1, ', 'PRINT v', 'SELECT * FROM ods.mail m WHERE m.']],
  ])('parsing only the edited statement gives the same items', async (open, marked, edits) => {
    const pieces = marked.split('‸');
    const { file: earlier, context } = await open(pieces.join(''), { files });
    const itemsOf = (file, offset) =>
      complete(new Context(file, context.world), { offset, snippets: true })
        .items.map(({ label, textEdit }) => JSON.stringify([label, textEdit]))
        .sort();
    const place = fc.integer({ min: 1, max: pieces.length - 1 });
    const elsewhere = fc.constantFrom(
      'PRINT 1;',
      'SELECT a FROM t;',
      'PRINT 2; -- note',
      'DECLARE fresh INT;',
      'DECLARE @fresh INT;',
      '/*',
      "PRINT '",
    );
    let fragments = 0;
    fc.assert(
      fc.property(
        fc.array(fc.tuple(place, elsewhere), { maxLength: 2 }),
        place,
        fc.constantFrom(...edits),
        (others, last, edit) => {
          const current = [...pieces];
          let changes = [];
          for (const [at, typed] of [...others, [last, edit]]) {
            const start = current.slice(0, at).join('').length;
            changes = withEdit(changes, { start, end: start, growth: typed.length + 1 });
            current[at - 1] += `${typed}\n`;
          }
          const offset = current.slice(0, last).join('').length - 1;
          const whole = parseScript(earlier.uri, current.join(''), earlier.dialect);
          const fragment = focusOn(earlier, changes, whole.text, offset, (at) => whole.positionAt(at));
          if (!fragment) return;
          fragments++;
          expect(fragment.text.length).toBeLessThan(4000);
          expect(itemsOf(fragment, offset - fragment.outer.start)).toEqual(itemsOf(whole, offset));
        },
      ),
      { seed: 1, numRuns: 300 },
    );
    expect(fragments).toBeGreaterThan(75);
  });

  it.each([
    ['', 'PRINT @', true],
    ['PRINT 1;\n', 'PRINT @', true],
    ['DECLARE @new int\n', 'PRINT @', false],
    ["SET @folder = 'a'\n", 'PRINT @', false],
    ['', 'GO\nPRINT @', false],
  ])('after %j at the top and %j at the end, parses only a fragment: %s', async (top, bottom, expected) => {
    const { file } = await tsql(`PRINT 0;\n${padded(tsqlBlock).replaceAll('‸', '')}`);
    const text = top + file.text + bottom;
    const end = top.length + file.text.length;
    const changes = withEdit([{ start: 0, end: 0, growth: top.length }], { start: end, end, growth: bottom.length });
    expect(focusOn(file, changes, text, text.length, () => undefined) !== undefined).toBe(expected);
  });

  it.each([
    ['DECLARE @a int;\n‸', 'PRINT 1;', true],
    ["SET @sql = 'SELECT 1\n‸ FROM t';", 'DECLARE', true],
    ["SET @sql = 'SELECT 1\n‸ FROM t';", "'", false],
    ["SET @folder = 'St‸ging';", 'a', false],
  ])('after an edit in %j that adds %j, parses only a fragment at the end: %s', async (top, typed, expected) => {
    const { file, offset } = await tsql(top + padded(tsqlBlock).replaceAll('‸', ''));
    const text = file.text.slice(0, offset) + typed + file.text.slice(offset);
    const changes = [{ start: offset, end: offset, growth: typed.length }];
    expect(focusOn(file, changes, text, text.length, () => undefined) !== undefined).toBe(expected);
  });

  it('keeps track of where a text has changed', () => {
    const original = 'abcdefghijklmnopqrstuvwxyz';
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(30), fc.nat(6), fc.nat(4))), (edits) => {
        let [text, changes] = [original, []];
        for (const [at, removed, added] of edits) {
          const [start, end] = [Math.min(at, text.length), Math.min(at + removed, text.length)];
          changes = withEdit(changes, { start, end, growth: added - (end - start) });
          text = text.slice(0, start) + '#'.repeat(added) + text.slice(end);
        }
        const rebuilt = changes.reduceRight(
          (so, { start, end, growth }) => so.slice(0, start) + '#'.repeat(end - start + growth) + so.slice(end),
          original,
        );
        expect(rebuilt).toBe(text);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

it('quotes a column that is a reserved word of HPL/SQL', async () => {
  const script = await hplsql('CREATE TABLE t (`end` INT);\nSELECT t.‸ FROM t;');
  expect(script.accept('end')).toContain('SELECT t.`end` FROM');
});

it('offers nothing that would replace more than one line', async () => {
  const script = await tsql('CREATE TABLE [a\nb] (c int);\nSELECT * FROM [a\n‸');
  expect(script.items()).toEqual([]);
});
