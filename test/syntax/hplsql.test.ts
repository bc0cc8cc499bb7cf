import { describe, expect, it } from 'vitest';
import { parse, walk } from '../../core/syntax';
import { HPLSQL } from './samples';
import { grouped, kinds, messages, spanFaults, textsOf } from './support';

const first = (text: string) => parse(text, 'hplsql').statements[0];

describe('HPL/SQL', () => {
  it.each(HPLSQL)('reads sample %#', (text) => {
    expect(messages(text, 'hplsql')).toEqual([]);
    expect(spanFaults(parse(text, 'hplsql'))).toEqual([]);
  });

  it('binds AND tighter than OR, and || tighter than arithmetic', () => {
    expect(grouped('true OR false AND false', 'hplsql')).toBe('[true OR [false AND false]]');
    expect(grouped('a || b * 2 - 7 / 2 * 2', 'hplsql')).toBe('[[[a || b] * 2] - [[7 / 2] * 2]]');
    expect(grouped('d - 1 DAY + n SECONDS', 'hplsql')).toBe('[[d - 1 DAY] + n SECONDS]');
  });

  it('unescapes quotes and leaves other backslashes', () => {
    expect(first(String.raw`PRINT 'a\'b''c\n\\'`).value.value).toBe(String.raw`a'b'c\n\\`);
  });

  it('tells a DECLARE that opens a block from one that stands alone', () => {
    expect(first('DECLARE a INT; b INT; BEGIN NULL; END').declarations).toHaveLength(2);
    expect(kinds('DECLARE x INT; PRINT x; BEGIN NULL; END', 'hplsql')).toEqual(['declare', 'print', 'block']);
    expect(kinds('DECLARE x INT; BEGIN TRANSACTION; END TRANSACTION', 'hplsql')).toEqual([
      'declare',
      'transaction',
      'transaction',
    ]);
  });

  it('ends a routine at its block, or else at GO', () => {
    expect(kinds('PROC p BEGIN NULL; END; p;', 'hplsql')).toEqual(['routine', 'expressionStatement']);
    expect(kinds('CREATE PROC p AS PRINT 1; PRINT 2\nGO\np', 'hplsql')).toEqual(['routine', 'expressionStatement']);
  });

  it('reads directions before and after the name', () => {
    const { parameters } = first('PROC p(a INT, OUT b INT, c IN OUT INT, INOUT d INT) BEGIN END');
    expect(parameters.map((parameter) => parameter.direction)).toEqual(['IN', 'OUT', 'INOUT', 'INOUT']);
  });

  it('tells a call from dynamic SQL', () => {
    expect(kinds("EXEC p 1, 2; EXEC s INTO a; EXEC s || 'x'; EXEC ('x'); EXEC s + 'x'", 'hplsql').join()).toBe(
      'call,executeSql,executeSql,executeSql,executeSql',
    );
  });

  it('needs no semicolons', () => {
    expect(kinds('SELECT a FROM t\nx := 1\nDELETE FROM t\np(1)\nCALL q\nPRINT x', 'hplsql').join()).toBe(
      'query,set,delete,expressionStatement,call,print',
    );
  });

  it('keeps paths, commands and settings as written', () => {
    expect(first('INCLUDE ..\\lib\\a-1.sql').file).toMatchObject({ kind: 'path', value: '..\\lib\\a-1.sql' });
    expect(first("INCLUDE dir || 'a.sql'").file.kind).toBe('binary');
    expect(first("!echo 'a;b' /*;").command.value).toBe("echo 'a;b' /*");
    expect(first('SET tez.opts=-Xmx4g -XX:+G1;')).toMatchObject({ options: ['tez.opts'], setting: '-Xmx4g -XX:+G1' });
  });

  it('reaches the variables inside Hive statements', () => {
    expect(textsOf('ALTER TABLE t ADD PARTITION (dt = v_day) LOCATION v_path', 'hplsql', 'reference')).toEqual([
      'v_day',
      'v_path',
    ]);
  });

  it('leaves the parentheses out of a cursor query', () => {
    expect(textsOf('FOR r IN ( (SELECT 1) ) LOOP END LOOP', 'hplsql', 'query')).toEqual(['SELECT 1']);
  });

  it.each([
    'DELETE FROM t WHRE a = 1',
    'DELETE FROM t x\nWHRE a = 1',
    'DELETE FROM t\nWHRE\n  a = 1',
    'UPDATE t SET a = 1\nb = 2\nWHERE c = 3',
    'DELETE FROM t WHERE a = 1\n  b = 2;',
    'SELECT a FROM t GROUP a',
    'CREATE TABLE t (a INT) PARTITION BY (b INT)',
    "PRNT 'x'",
    'IF a THEN PRINT 1; END;',
    'DECLARE c CONSTANT INT;',
    '!ls',
  ])('never cuts %j short in silence', (text) => {
    expect(messages(text, 'hplsql')).not.toEqual([]);
  });
});

it('reads a path with three slashes as a path, not as a comment', () => {
  const script = parse('ADD JAR hdfs:///tmp/x.jar;\nPRINT 1;', 'hplsql');
  expect([script.errors, script.comments, script.statements.length]).toEqual([[], [], 2]);
});

it.each([
  ['x::int[]', 'int[]', 'INT[]'],
  ['x::varchar(9)[3][]', 'varchar(9)[3][]', 'VARCHAR[][]'],
  ['x::timestamp with time zone', 'timestamp with time zone', 'TIMESTAMP WITH TIME ZONE'],
  ['x::time(3) without time zone[]', 'time(3) without time zone[]', 'TIME WITHOUT TIME ZONE[]'],
  ['CAST(x AS TIMESTAMP WITH LOCAL TIME ZONE)', 'TIMESTAMP WITH LOCAL TIME ZONE', 'TIMESTAMP WITH LOCAL TIME ZONE'],
  ['x::double precision', 'double precision', 'DOUBLE PRECISION'],
])('the type in %s is read whole', (value, written, name) => {
  const text = `SELECT ${value} FROM t`;
  const script = parse(text, 'hplsql');
  const types = [];
  walk(script.statements, (node) => {
    if (node.kind === 'dataType') types.push([text.slice(node.start, node.end), node.name]);
  });
  expect([script.errors, types]).toEqual([[], [[written, name]]]);
});

it('a JSON arrow takes a negative index, and only that', () => {
  expect(textsOf("SELECT j->-1->>'a' FROM t", 'hplsql', 'clause')).toEqual(["j->-1->>'a'", 'j->-1']);
  expect(messages('SELECT j->>-1 FROM t; CREATE TABLE t (a int[] NOT NULL)', 'hplsql')).toEqual([]);
});
