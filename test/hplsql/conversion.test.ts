import { describe, expect, test } from 'vitest';
import { openSession } from './support';

const PROFILES = `SET hplsql.conn.my = 'x;jdbc:mysql://127.0.0.1/d'; SET hplsql.conn.pg = 'x;jdbc:postgresql://127.0.0.1/d';
  SET hplsql.conn.ms = 'x;jdbc:sqlserver://127.0.0.1';
  DECLARE n INT := -5; DECLARE s STRING := 'it''s'; DECLARE ts TIMESTAMP := '2024-01-02 03:04:05.678';
  CREATE FUNCTION twice(a INT) RETURNS INT BEGIN PRINT 'called'; RETURN 2 * a; END;\n`;

/** What a script would send. Nothing is connected to. */
async function convert(script: string, profile?: string) {
  const sent: string[] = [];
  const session = openSession({ dryRun: true, profile, onSql: (_, sql) => void sent.push(sql) });
  return { ...(await session.run(PROFILES + script)), sent };
}

describe('for Hive', () => {
  test.each([
    ['SELECT UPPER(name), LENGTH(name) FROM t', 'SELECT UPPER(name), LENGTH(name) FROM t'],
    [
      "SELECT s, 'a''b\\d', \"text\" FROM t WHERE a = 1-n LIMIT :n",
      "SELECT 'it\\'s', 'a\\'b\\d', \"text\" FROM t WHERE a = 1- -5 LIMIT -5",
    ],
    ['CREATE TABLE t (a BIGINT(20), b tinyint(1))', 'CREATE TABLE t (a BIGINT, b tinyint)'],
    ['delete t where a = n', 'DELETE FROM t where a = -5'],
    ['SELECT ts', "SELECT TIMESTAMP '2024-01-02 03:04:05.678'"],
    [
      'SELECT max(n), t.n FROM t JOIN u ON n = :n GROUP BY n HAVING n > 0 ORDER BY n',
      'SELECT max(n), t.n FROM t JOIN u ON n = -5 GROUP BY n HAVING n > 0 ORDER BY n',
    ],
    [
      "SEL TOP 3 a || 'x' || b FROM [dbo].[my t] ORDER BY a WITH UR",
      "SELECT CONCAT(a, 'x', b) FROM `my t` ORDER BY a LIMIT 3",
    ],
    ['SELECT TOP 1 a || b', 'SELECT CONCAT(a, b) LIMIT 1'],
    ['SELECT n = a, s = b FROM t // note\nWHERE 1 = 1', 'SELECT a, b FROM t \nWHERE 1 = 1'],
    [
      'SELECT CAST(a AS VARCHAR2(10)), CURRENT DATE FROM t',
      'SELECT CAST(a AS STRING), TO_DATE(FROM_UNIXTIME(UNIX_TIMESTAMP())) FROM t',
    ],
    [
      "SELECT * FROM TABLE (VALUES (1, 'a'), (2, s)) v (k, w)",
      "SELECT * FROM (SELECT 1 AS k, 'a' AS w\nUNION ALL\nSELECT 2 AS k, 'it\\'s' AS w) v",
    ],
    ['UPDATE t SET n = n, b = s WHERE c = n', "UPDATE t SET n = -5, b = 'it\\'s' WHERE c = -5"],
    [
      "INSERT INTO t (b, a) VALUES (7 / 2, 'x' || NULL || n), (year(d), NULL)",
      "INSERT INTO TABLE t (b, a) VALUES\n(3, 'x-5'),\n(year(d), NULL)",
    ],
    [
      'INSERT OVERWRITE TABLE t PARTITION (n = n, d) SELECT * FROM u',
      'INSERT OVERWRITE TABLE t PARTITION (n = -5, d) SELECT * FROM u',
    ],
    ['ALTER TABLE t DROP IF EXISTS PARTITION (d < s)', "ALTER TABLE t DROP IF EXISTS PARTITION (d < 'it\\'s')"],
    ['LOAD DATA INPATH s INTO TABLE t', "LOAD DATA INPATH 'it\\'s' INTO TABLE t"],
    [
      'SELECT x FROM t LATERAL VIEW explode(split(a, s)) v AS x',
      "SELECT x FROM t LATERAL VIEW explode(split(a, 'it\\'s')) v AS x",
    ],
    [
      "CREATE EXTERNAL TABLE t (a INT NOT NULL COMMENT 'c') PARTITIONED BY (d TEXT) STORED AS ORC LOCATION :s TBLPROPERTIES ('a'='b')",
      "CREATE EXTERNAL TABLE t (a INT COMMENT 'c') PARTITIONED BY (d STRING) STORED AS ORC LOCATION 'it\\'s' TBLPROPERTIES ('a'='b')",
    ],
    [
      'INSERT INTO t PARTITION (m = n + 1, d = DATE(ts) - 1, k = "s") SELECT n + 1 FROM u LIMIT 1 - n',
      'INSERT INTO t PARTITION (m = -4, d = DATE \'2024-01-01\', k = "s") SELECT -5 + 1 FROM u LIMIT 6',
    ],
    [
      "ALTER TABLE t ADD PARTITION (d = 'd' || n) LOCATION '/t/' || n",
      "ALTER TABLE t ADD PARTITION (d = 'd-5') LOCATION '/t/-5'",
    ],
    ["LOAD DATA INPATH '/in/' || n INTO TABLE t", "LOAD DATA INPATH '/in/-5' INTO TABLE t"],
    ["CREATE TABLE t (a INT) LOCATION '/t/' || n", "CREATE TABLE t (a INT) LOCATION '/t/-5'"],
    ["CREATE DATABASE d COMMENT UPPER('c') LOCATION '/d/' || n", "CREATE DATABASE d COMMENT 'C' LOCATION '/d/-5'"],
    ['INSERT INTO t VALUES (CAST(n AS DECIMAL(5,2)))', 'INSERT INTO TABLE t VALUES\n(CAST(-5 AS DECIMAL(5,2)))'],
    [
      'MAP OBJECT t TO db.u; SELECT TOP 1 t.* FROM v JOIN t ON t.a = v.a',
      'SELECT t.* FROM v JOIN db.u t ON t.a = v.a LIMIT 1',
    ],
    ['MAP OBJECT t TO db.u; SELECT TOP 1 t.a FROM t', 'SELECT t.a FROM db.u t LIMIT 1'],
    ['MAP OBJECT t TO db.u; SELECT a FROM t FOR UPDATE OF t', 'SELECT a FROM db.u t FOR UPDATE OF t'],
    [
      'ALTER TABLE t ADD CONSTRAINT k PRIMARY KEY (a) DISABLE NOVALIDATE',
      'ALTER TABLE t ADD CONSTRAINT k PRIMARY KEY (a) DISABLE NOVALIDATE',
    ],
    ['DROP FUNCTION IF EXISTS db.udf', 'DROP FUNCTION IF EXISTS db.udf'],
    ["SELECT 'a\r\nb'", "SELECT 'a\nb'"],
    ['DECLARE GLOBAL TEMPORARY TABLE t (a INT)', 'CREATE TEMPORARY TABLE t (a INT)'],
    ["SET SCHEMA = 'a; DROP TABLE t'", 'USE `a; DROP TABLE t`'],
    ["DROP DATABASE IF EXISTS 'db' || 1 CASCADE", 'DROP DATABASE IF EXISTS db1 CASCADE'],
    ['DELETE t WHERE a = n', 'DELETE FROM t WHERE a = -5'],
    ['DESC TABLE t', 'DESCRIBE t'],
    ['SET hive.exec.parallel=true', 'SET hive.exec.parallel=true'],
    [
      "MAP OBJECT t TO db.u; SET hplsql.dual.table = 'dual'; DELETE FROM t WHERE a IN (SELECT 1)",
      'DELETE FROM db.u WHERE a IN (SELECT 1 FROM dual)',
    ],
    [
      "SET hplsql.insert.values = 'select'; INSERT INTO t VALUES (1), (2)",
      'INSERT INTO TABLE t SELECT 1\nUNION ALL\nSELECT 2',
    ],
    ["EXECUTE IMMEDIATE 'SELECT ?, ''?'', 1-? -- ?' USING s, n", "SELECT 'it\\'s', '?', 1- -5 -- ?"],
    ["EXECUTE 'SELECT :2, :1, :2' USING 1, 2", 'SELECT 2, 1, 2'],
    ["s := '${env:HOME}\\d'; SELECT s", "SELECT '$\\173env:HOME}\\\\d'"],
  ])('%s', async (script, sql) => {
    expect(await convert(script)).toMatchObject({ error: undefined, sent: [sql] });
  });

  test("the script's function is called once, before the statement is sent", async () => {
    expect(await convert('SELECT nvl(a, twice(n + 1)) FROM t')).toMatchObject({
      out: ['called'],
      sent: ['SELECT nvl(a, -8) FROM t'],
    });
    expect(await convert('INSERT INTO t VALUES (twice(twice(1)))')).toMatchObject({ out: ['called', 'called'] });
  });

  test.each([
    ['SELECT a FROM t WHERE twice(a) = 2', /TWICE is defined in the script/],
    ['DELETE FROM t LIMIT 1 1;', /Did not expect '1'/],
    ['INSERT INTO t VALUES (1) ON DUPLICATE KEY a = 1;', /Expected UPDATE/],
    ['DELETE FROM t\nWHER (d = 1);', /Did not expect 'WHER \(d = 1\)' on line 6/],
    ['TRUNCATE TABLE t\nPARTITON (d = 1);', /Did not expect 'PARTITON/],
    ['INSERT OVERWRITE TABLE t SELECT * FROM a x\nUNOIN\nSELECT * FROM b;', /Did not expect 'UNOIN'/],
    ['INSERT INTO t VALUES (1)\n(2);', /Did not expect '\(2\)'/],
    ['DELETE FROM t WHERE a = 1\n# old\nAND b = 2;', /Did not expect 'old/],
    ['CREATE FUNCTION f() RETURNS INT\nDETERMINISTIC\nBEGIN DELETE FROM t; RETURN 1; END;', /'DETERMINISTIC'/],
    ['CREATE PROCEDURE p()\nDETERMINISTIC\nBEGIN NULL; END; PRINT 1', /'DETERMINISTIC'/],
    ["EXECUTE 'SELECT ?, ?' USING 1", /needs more/],
    ["EXECUTE 'SELECT 1' USING 1", /1 values for 0 markers/],
  ])('%s is refused', async (script, message) => {
    expect(await convert(script)).toMatchObject({ sent: [], error: expect.stringMatching(message) });
  });

  test('a call may follow a change that has no semicolon', async () => {
    const script = "DELETE FROM t WHERE a = 1\ntwice(1)\nTRUNCATE t\nDBMS_OUTPUT.PUT_LINE('x')\nTRUNCATE u;\n(3)";
    expect(await convert(script)).toMatchObject({ error: undefined, out: ['called', '2', 'x', '3'] });
  });

  test('what is left out is reported', async () => {
    const { sent, notices } = await convert('CREATE TABLE t (a INT DEFAULT 1); CREATE INDEX i ON t (a); ROLLBACK;');
    expect(sent).toEqual(['CREATE TABLE t (a INT)']);
    expect(notices).toEqual(
      [/Left out for Hive: DEFAULT/, /CREATE INDEX was skipped/, /ROLLBACK undid nothing/].map((n) =>
        expect.stringMatching(n),
      ),
    );
  });

  test('a managed temporary table has a name of its own and a location', async () => {
    const { sent } = await convert(
      'SET hplsql.temp.tables = managed; CREATE VOLATILE TABLE t AS (SELECT 1 a); SELECT * FROM T',
    );
    const name = /t_[\da-f]{32}/.exec(sent[0])[0];
    expect(sent).toEqual([
      `CREATE TABLE ${name}\nLOCATION '/tmp/hplsql/${name}' AS (SELECT 1 a)`,
      `SELECT * FROM ${name}`,
    ]);
  });

  test('a chain of thousands of conditions is converted', async () => {
    const chain = (value) => Array.from({ length: 5000 }, () => `a = ${value}`).join(' OR ');
    expect((await convert(`DELETE FROM t WHERE ${chain('n')}`)).sent).toEqual([`DELETE FROM t WHERE ${chain(-5)}`]);
  });
});

describe('for other databases', () => {
  test.each([
    ['my', "s := 'a\\b'; INSERT INTO t (`a`) VALUES (s)", "INSERT INTO t (`a`) VALUES\n(_utf8mb4 X'615c62')"],
    ['my', 'CREATE TABLE t (a TEXT NOT NULL, PRIMARY KEY (a))', 'CREATE TABLE t (a TEXT NOT NULL, PRIMARY KEY (a))'],
    ['pg', "s := s || '\\b'; SELECT `a` || s FROM [t]", `SELECT "a" || E'it''s\\\\b' FROM "t"`],
    [
      'ms',
      "SELECT TOP 1 s, ts, 'é' FROM dbo.t",
      "SELECT TOP 1 N'it''s', CAST('2024-01-02 03:04:05.678' AS datetime2), 'é' FROM dbo.t",
    ],
    [
      'pg',
      'DECLARE d NUMBER := 7; SELECT (d + 1) / 3, n / 2, substr(a, d)',
      'SELECT (7.0 + 1) / 3, -5 / 2, substr(a, 7)',
    ],
    ['pg', "DECLARE f DOUBLE := 'NaN'; SELECT f", "SELECT CAST('NaN' AS DOUBLE PRECISION)"],
    ['pg', "EXECUTE 'SELECT :a::text, :a' USING s", "SELECT 'it''s'::text, 'it''s'"],
  ])('%s: %s', async (profile, script, sql) => {
    expect(await convert(script, profile)).toMatchObject({ error: undefined, sent: [sql] });
  });

  test('a statement leaves the default profile only when all its tables do', async () => {
    const profiles = [];
    const session = openSession({ dryRun: true, profile: 'local', onSql: (profile) => void profiles.push(profile) });
    await session.output(`${PROFILES} MAP OBJECT a AT my; SELECT * FROM a; SELECT * FROM a, b; SELECT 1;
      WITH c AS (SELECT * FROM a) SELECT * FROM c;`);
    expect(profiles).toEqual(['my', 'local', 'local', 'my']);
  });
});
