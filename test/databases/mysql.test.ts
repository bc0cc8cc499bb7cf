import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { DatabaseServer } from '../servers/account';
import { writeCertificate } from '../servers/certificate';
import { startMariadb, startMysql } from '../servers/mysql';
import { lacks, toolPath } from '../servers/process';
import { behavesAsADatabase, type Target } from './contract';
import { events, failure, hplsql, open, PATIENCE, relay, rows, scratchFolder, siteOf, startHplsql } from './support';
import { expectTextsToSurvive } from './texts';

const series = (count: number) =>
  `JSON_TABLE(CONCAT('[0', REPEAT(',0', ${count - 1}), ']'), '$[*]' COLUMNS (n FOR ORDINALITY))`;

const MYSQL: Omit<Target, 'profile'> = {
  numbers: (count) =>
    `SELECT a.n, REPEAT('x', 50) FROM ${count > 100_000 ? `${series(100_000)} a, ${series(count / 100_000)} b` : `${series(count)} a`}`,
  sleep: 'SLEEP(600)',
  sleepers: "SELECT COUNT(*) FROM information_schema.processlist WHERE state = 'User sleep'",
  marker: '?',
};

const isEncrypted = async (profile: string) =>
  (await rows(await open(profile), "SHOW SESSION STATUS LIKE 'Ssl_cipher'"))[0]![1] !== '';

describe.each([
  { name: 'MariaDB', tool: 'mariadb', start: startMariadb },
  { name: 'MySQL', tool: 'mysql', start: startMysql },
] as const)('$name', ({ tool, start }) => {
  describe.skipIf(lacks(tool))('through mysql2', () => {
    let server: DatabaseServer;
    beforeAll(async () => void (server = await start()));
    afterAll(() => server?.stop());
    const plain = (tail = '') => server.profile(`?useSSL=false&allowPublicKeyRetrieval=true${tail}`);

    behavesAsADatabase({ ...MYSQL, profile: plain });

    it('keeps values exact, with and without parameters', async () => {
      const connection = await open(server.profile('?useUnicode=true&characterEncoding=utf8&serverTimezone=UTC'));
      await rows(
        connection,
        `CREATE TABLE kinds (a BIGINT, b BIGINT UNSIGNED, c DECIMAL(30,2), d DOUBLE, e FLOAT, f BIT(9), g VARBINARY(4),
          h DATE, i DATETIME(6), j TIME, k JSON, l TEXT, m INT)`,
      );
      await rows(
        connection,
        `INSERT INTO kinds VALUES (-9007199254740991, 18446744073709551615, 12345678901234567890.10, 0.30000000000000004, 0.1,
          257, X'001F', '2024-01-31', '2024-03-31 02:30:00.000001', '-838:59:59', '{"n": 9007199254740993}', '😀', NULL)`,
      );
      const expected = [
        ...[-9007199254740991, '18446744073709551615', '12345678901234567890.10', 0.1 + 0.2, 0.1, 257, '0x001F'],
        ...['2024-01-31', '2024-03-31 02:30:00.000001', '-838:59:59', '{"n": 9007199254740993}', '😀', null],
      ];
      expect(await rows(connection, 'SELECT * FROM kinds')).toEqual([expected]);
      const parameters = [{ name: 'g', type: 'varbinary', value: Uint8Array.of(0, 0x1f) }];
      expect(await rows(connection, 'SELECT * FROM kinds WHERE g = ?', { parameters })).toEqual([expected]);
      expect((await events(connection, 'SELECT b, c, g FROM kinds'))[0]).toMatchObject({
        columns: [{ type: 'bigint unsigned' }, { type: 'decimal(30,2)' }, { type: 'varbinary(4)' }],
      });
    });

    it('reads rows of only integers and text as mysql2 reads any others', async () => {
      const connection = await open(server.profile());
      const list = `n - 500, NULLIF(n, 7), 999999999999999 + n, -9007199254740500 - n, 18446744073709551615, n / 8, '',
        REPEAT('x', n % 300), CONCAT(REPEAT('y', n % 70), IF(n % 3, 'é😀', '')), NULLIF(CONCAT(n), '9'), DATE '2024-01-31' + INTERVAL n DAY`;
      const general = await rows(connection, `SELECT ${list}, 1e0 FROM ${series(2000)} a`);
      expect(general).toHaveLength(2000);
      expect(await rows(connection, `SELECT ${list} FROM ${series(2000)} a`)).toEqual(
        general.map((row) => row.slice(0, -1)),
      );
    });

    it('hplsql: does not commit the second half of a transaction whose first half a deadlock undid', async () => {
      const rival = await open(server.profile());
      await rows(rival, 'CREATE TABLE locks (n INT PRIMARY KEY, owner VARCHAR(9))');
      await rows(rival, 'INSERT INTO locks (n) VALUES (1), (2), (3), (4), (5), (6)');
      await rival.transactions!.begin();
      // The server undoes the smaller transaction.
      for (const n of [3, 4, 5, 6]) await rows(rival, `UPDATE locks SET owner = 'rival' WHERE n = ${n}`);
      const take = (n: number) => `UPDATE locks SET owner = 'script' WHERE n = ${n};`;
      const run = startHplsql(
        `BEGIN TRANSACTION; ${take(1)} PRINT 'holding';
        BEGIN ${take(3)} EXCEPTION WHEN OTHERS THEN PRINT SQLSTATE; END;
        ${take(2)} COMMIT;`,
        siteOf(server.profile()),
      );
      await expect.poll(() => run.output.stdout, PATIENCE).toContain('holding');
      await rows(rival, "UPDATE locks SET owner = 'rival' WHERE n = 1");
      expect(await run.ended).toMatchObject({
        status: 1,
        stdout: 'holding\n40001\n',
        stderr: expect.stringContaining('nothing was committed'),
      });
      await rival.transactions!.rollback();
      expect(await rows(rival, 'SELECT n FROM locks WHERE owner IS NOT NULL')).toEqual([]);
    });

    it('says when a ROLLBACK could not undo everything', async () => {
      const connection = await open(server.profile());
      const { begin, rollback } = connection.transactions!;
      await rows(connection, 'CREATE TABLE old_engine (n INT) ENGINE = MyISAM');
      await begin();
      await rows(connection, 'INSERT INTO old_engine VALUES (1)');
      expect(await rollback()).toContain('MyISAM');
      await begin();
      await rows(connection, 'CREATE TABLE in_between (n INT)');
      await rows(connection, 'INSERT INTO in_between VALUES (1)');
      expect(await rollback()).toContain('had committed');
      await begin();
      await rows(connection, 'INSERT INTO in_between VALUES (2)');
      expect(await rollback()).toBeUndefined();
      expect(await rows(connection, 'SELECT * FROM in_between')).toEqual([]);
    });

    it('runs several statements at once only when the URL allows it', async () => {
      await failure(rows(await open(server.profile()), 'SELECT 1; SELECT 2'));
      expect(await rows(await open(server.profile('?allowMultiQueries=true')), 'SELECT 1; SELECT 2')).toEqual([
        [1],
        [2],
      ]);
    });

    it('honours each TLS option', async () => {
      const trusted = `&trustCertificateKeyStoreUrl=file:${server.certificate}`;
      const byName = (profile: string) => profile.replace('127.0.0.1', 'localhost');
      expect(await isEncrypted(server.profile())).toBe(true);
      expect(await isEncrypted(plain())).toBe(false);
      expect(await isEncrypted(server.profile(`?sslMode=VERIFY_IDENTITY${trusted}`))).toBe(true);
      expect(await isEncrypted(byName(server.profile(`?sslMode=VERIFY_CA${trusted}`)))).toBe(true);
      const stranger = (await writeCertificate(scratchFolder(), 'stranger')).certificate;
      for (const profile of [
        server.profile('?useSSL=true&verifyServerCertificate=true'),
        server.profile(`?sslMode=verify-ca&serverSslCert=${stranger}`),
        byName(server.profile(`?sslMode=VERIFY_IDENTITY${trusted}`)),
      ]) {
        expect((await failure(open(profile))).details.refusal).toBe('certificate');
      }
    });

    it("hplsql: sends MySQL's own clauses", async () => {
      const script = `DECLARE name STRING := 'it''s'; DECLARE n INT := 2;
        MAP OBJECT log TO load_log;
        CREATE TABLE log (k VARCHAR(9) PRIMARY KEY, n INT, at TIMESTAMP DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP);
        INSERT INTO log SET k = name, n = n;
        INSERT INTO log (k, n) VALUES (name || NULL, 5)
          ON DUPLICATE KEY UPDATE n = log.n + VALUES(n) + n
        INSERT IGNORE INTO log (k, n) VALUES (name, 0), ('a', 1), ('b', 1), ('c', 1);
        REPLACE INTO log (k, n) VALUES ('b', 7);
        UPDATE log SET n = 0 ORDER BY k DESC LIMIT n - 2;
        UPDATE log a JOIN log b ON a.k = b.k AND b.n > :n SET a.n = a.n + 100;
        DELETE FROM log ORDER BY k LIMIT 1;
        SELECT GROUP_CONCAT(k, log.n ORDER BY k SEPARATOR ' ') FROM log LOCK IN SHARE MODE;`;
      expect(await hplsql(script, siteOf(server.profile()))).toEqual(["b107 c1 it's109"]);
    });

    it('hplsql: keeps text when backslashes are not escapes', () =>
      expectTextsToSurvive(
        siteOf(server.profile(), { 'hplsql.conn.init.main': "SET sql_mode = 'NO_BACKSLASH_ESCAPES'" }),
      ));

    // An option that mysql2 has no counterpart for sends the profile to Connector/J.
    if (tool !== 'mysql') return;
    describe.skipIf(lacks('jdbc', 'java8'))('through its JDBC driver, on a Java 8 JRE', () => {
      behavesAsADatabase({
        ...MYSQL,
        profile: () => plain('&useInformationSchema=true'),
        // Connector/J cannot cancel a result that has begun to arrive, and reads it to its end.
        plenty: 2_000_000,
        site: () => ({ 'hplsql.jdbc.classpath': toolPath('jdbc'), 'hplsql.jdbc.java.home': toolPath('java8', 'jre') }),
      });
    });
  });
});

it.skipIf(lacks('mariadb')).each([{ tls: false }, { tlsVersion: 'TLSv1.1' }])(
  'signs in to a server with %j only when the URL does not require TLS',
  async (options) => {
    const server = await startMariadb(options);
    onTestFinished(server.stop);
    const wire = await relay(server.profile('?useSSL=true'));
    expect((await failure(open(wire.profile))).details.refusal).toBe('encryption');
    expect(wire.seen.sent).not.toContain('loader');
    expect(await isEncrypted(server.profile())).toBe(false);
  },
);
