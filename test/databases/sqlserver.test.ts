import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { failure, hplsql, open, siteOf, value } from './support';
import { expectTextsToSurvive } from './texts';

describe('a SQL Server profile, on the simulated server', () => {
  let sandbox: Sandbox;
  beforeAll(async () => void (sandbox = await startSandbox()));
  afterAll(() => sandbox?.close());
  const url = () =>
    `com.microsoft.sqlserver.jdbc.SQLServerDriver;jdbc:sqlserver://127.0.0.1:${sandbox.port};databaseName=Sample`;
  const profile = () => `${url()};trustServerCertificate=true;${sandbox.user};${sandbox.password}`;

  it('signs in with a login or a Windows account', async () => {
    expect(await value(await open(profile()), 'SELECT DB_NAME()')).toBe('Sample');
    const { domain, user, password } = sandbox.windowsAccount;
    const ntlm = `integratedSecurity=true;authenticationScheme=NTLM;domain=${domain};user=${user};password={${password}}`;
    expect(await value(await open(`${url()};trustServerCertificate=true;${ntlm}`), 'SELECT SUSER_SNAME()')).toBe(
      `${domain}\\${user}`,
    );
  });

  it('checks the certificate unless told not to', async () => {
    expect((await failure(open(`${url()};${sandbox.user};${sandbox.password}`))).details.refusal).toBe('certificate');
  });

  it('hplsql: keeps quotes, backslashes and non-Latin text as they are', () => expectTextsToSurvive(siteOf(profile())));

  it('says when an error had ended the transaction before its ROLLBACK', async () => {
    const connection = await open(`${profile()};loginTimeout=0`);
    const { begin, rollback } = connection.transactions!;
    await begin();
    expect(await rollback()).toBeUndefined();
    await begin();
    await value(connection, "SET XACT_ABORT ON; THROW 50000, 'no', 1;");
    expect(await rollback()).toContain('undid nothing');
  });

  it('hplsql: commits no statement that follows an error which ended the transaction', async () => {
    const failing = (error: string) => `BEGIN TRANSACTION; INSERT INTO halves VALUES (1);
      BEGIN EXECUTE IMMEDIATE '${error}'; EXCEPTION WHEN OTHERS THEN NULL; END;
      INSERT INTO halves VALUES (2);
      BEGIN COMMIT; EXCEPTION WHEN OTHERS THEN PRINT 'refused'; END;
      SELECT COUNT(*) FROM halves;`;
    const script = `CREATE TABLE halves (n INT);
      ${failing("SET XACT_ABORT ON; THROW 50000, ''no'', 1;")}
      ${failing("SET XACT_ABORT OFF; RAISERROR (''no'', 16, 1);")}`;
    expect(await hplsql(script, siteOf(profile()))).toEqual(['refused', '0', '2']);
  });

  it('hplsql: CMP sums past the range of int, and counts the spaces at the end of a text', async () => {
    const script = `CREATE TABLE big (n INT, s VARCHAR(9)); CREATE TABLE padded (n INT, s VARCHAR(9));
      INSERT INTO big VALUES (2000000000, 'a'), (2000000000, NULL);
      INSERT INTO padded VALUES (2000000000, 'a '), (2000000000, NULL);
      CMP SUM big, big; PRINT SQLCODE; CMP SUM big, padded; PRINT SQLCODE;`;
    expect(await hplsql(script, siteOf(profile()))).toEqual(['0', '1']);
  });

  it('hplsql: writes inside a cursor loop, commits and rolls back', async () => {
    const script = `CREATE TABLE copied (n INT);
      BEGIN TRANSACTION;
      FOR item IN (SELECT work_id FROM work_queue) LOOP INSERT INTO copied VALUES (item.work_id); END LOOP;
      COMMIT;
      BEGIN TRANSACTION; DELETE FROM copied; ROLLBACK;
      SELECT COUNT(*) FROM copied;`;
    expect(await hplsql(script, siteOf(profile()))).toEqual(['9']);
  });
});
