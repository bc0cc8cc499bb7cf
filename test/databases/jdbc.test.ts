import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { openProfile } from '../../core/databases/profiles/open';
import { PASSWORD, USER } from '../servers/account';
import { lacks, toolPath } from '../servers/process';
import {
  events,
  failure,
  open,
  PATIENCE,
  rows,
  scratchFolder,
  siteOf,
  startHplsql,
  startReading,
  value,
} from './support';
import { expectTextsToSurvive } from './texts';

const h2 = (database = 'mem:etl') => `org.h2.Driver;jdbc:h2:${database};${USER};${PASSWORD}`;
const ENDLESS = 'SELECT SUM(RAND()) FROM SYSTEM_RANGE(1, 1000000000000)';

function helperOf(parent: number): number {
  return Number(execFileSync('pgrep', ['-n', '-P', `${parent}`, 'java']));
}

function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe.skipIf(lacks('jdbc', 'java8'))('the JDBC helper, with H2', () => {
  const site = () => ({
    'hplsql.jdbc.classpath': toolPath('jdbc', '*'),
    'hplsql.jdbc.java.home': toolPath('java8', 'jre'),
  });

  it('keeps values exact', async () => {
    const connection = await open(h2(), site());
    expect(connection.kind).toBe('other');
    const [columns, result] = await events(
      connection,
      `SELECT 9007199254740993 a, -9007199254740991 a, CAST(0.00000001 AS DECIMAL(30,9)) b, CAST(0.1 AS REAL),
        CAST(1e300 AS DOUBLE), CAST('-Infinity' AS DOUBLE), TRUE, CAST(NULL AS BOOLEAN), CAST(X'00ff' AS BLOB), X'1f',
        DATE '1582-10-10', TIMESTAMP '2024-03-31 02:30:00.000000001', TIMESTAMP WITH TIME ZONE '2024-01-31 08:00:00+01',
        CAST('"\\' || CHAR(10) || CHAR(1) || '😀' AS CLOB), '', CAST(NULL AS INT)`,
    );
    expect(result).toEqual({
      kind: 'rows',
      rows: [
        [
          ...[
            '9007199254740993',
            -9007199254740991,
            '0.000000010',
            0.1,
            1e300,
            '-Infinity',
            true,
            null,
            '0x00FF',
            '0x1F',
          ],
          ...['1582-10-10', '2024-03-31 02:30:00.000000001', '2024-01-31 08:00:00 +01:00', '"\\\n\x01😀', '', null],
        ],
      ],
    });
    expect(columns?.kind === 'columns' && columns.columns[2]).toEqual({
      name: 'B',
      type: 'DECIMAL(30,9)',
      kind: 'decimal',
    });
    const long = 'é'.repeat(300_000);
    const values = [long, 1.5, true, Uint8Array.of(1), null];
    const parameters = values.map((given) => ({ name: '', type: '', value: given }));
    expect(
      await rows(
        connection,
        'VALUES (CAST(? AS VARCHAR), CAST(? AS REAL), CAST(? AS BOOLEAN), CAST(? AS VARBINARY), CAST(? AS INT))',
        { parameters },
      ),
    ).toEqual([[long, 1.5, true, '0x01', null]]);
  });

  it('gives every row of many batches, whatever dates they hold', async () => {
    const days = ['2024-02-29', '1582-10-10', '0001-01-01', '9999-12-31', null];
    const day = `CASE MOD(x, 5) ${days.map((text, i) => (text ? `WHEN ${i} THEN DATE '${text}'` : '')).join(' ')} END`;
    const all = await rows(
      await open(h2(), site()),
      `SELECT x * 1000003, '😀' || x, ${day} FROM SYSTEM_RANGE(0, 19999)`,
    );
    expect(all).toEqual(Array.from({ length: 20_000 }, (_, x) => [x * 1000003, `😀${x}`, days[x % 5]]));
  });

  it('shares one process, in which a result that is not read, or a connection that closes, stops no other', async () => {
    const first = await open(h2(), site());
    const pid = helperOf(process.pid);
    const [second, third] = [await open(h2(), site()), await open(h2(), site())];
    expect(helperOf(process.pid)).toBe(pid);
    const numbers = 'SELECT x, x FROM SYSTEM_RANGE(1, 100000)';
    const { first: some, rest } = await startReading(first, numbers);
    await startReading(third, numbers);
    await third.close();
    expect(await rows(second, 'SELECT x FROM SYSTEM_RANGE(1, 50000)')).toHaveLength(50_000);
    await second.close();
    let count = some.length;
    for await (const event of rest) if (event.kind === 'rows') count += event.rows.length;
    expect(count).toBe(100_000);
    await first.close();
    expect(isRunning(pid)).toBe(false);
  });

  it('cancels, and stays usable', async () => {
    const connection = await open(h2(), site());
    await expect(rows(connection, ENDLESS, { signal: AbortSignal.timeout(300) })).rejects.toThrow('timeout');
    expect(await value(connection, 'SELECT 7')).toBe(7);
  });

  it('keeps the password out of the arguments and the environment, and reports the end of Java as a lost connection', async () => {
    const connection = await open(h2(), site());
    const pid = helperOf(process.pid);
    expect(readFileSync(`/proc/${pid}/cmdline`, 'utf8')).toContain('JdbcHelper');
    for (const file of ['cmdline', 'environ'])
      expect(readFileSync(`/proc/${pid}/${file}`, 'utf8')).not.toContain(PASSWORD);
    const running = rows(connection, ENDLESS);
    process.kill(pid, 'SIGKILL');
    expect((await failure(running)).details.connectionLost).toBe(true);
  });

  it('ends when its parent is killed, and commits nothing that was open', async () => {
    const profile = h2(path.join(scratchFolder(), 'etl'));
    const script = `CREATE TABLE t (n INT); BEGIN TRANSACTION; INSERT INTO t VALUES (1); PRINT 'ready'; EXECUTE IMMEDIATE '${ENDLESS}';`;
    const run = startHplsql(script, siteOf(profile, site()));
    await expect.poll(() => run.output.stdout, PATIENCE).toBe('ready\n');
    const pid = helperOf(run.child.pid!);
    run.child.kill('SIGKILL');
    await expect.poll(() => isRunning(pid), PATIENCE).toBe(false);
    expect(await value(await open(profile, site()), 'SELECT COUNT(*) FROM t')).toBe(0);
  });

  it('takes the password out of a URL that the driver repeats', async () => {
    const error = await failure(open(`org.h2.Driver;jdbc:h2:relative;PASSWORD=${PASSWORD}`, site()));
    expect(error.message).toContain('jdbc:h2:relative;PASSWORD=***');
  });

  it('names what is missing', async () => {
    const message = async (profile: string, more = {}) =>
      (await failure(open(profile, { ...site(), ...more }))).message;
    expect(await message(h2().replace('org.h2.Driver', 'com.example.Driver'))).toMatch(
      /com.example.Driver .*hplsql.jdbc.classpath/,
    );
    expect(await message(h2().replace('jdbc:h2', 'jdbc:other'))).toContain('does not take this kind of URL');
    expect(await message(h2(), { 'hplsql.jdbc.java.home': scratchFolder() })).toContain('There is no Java in');
    expect(await message(h2(), { 'hplsql.kerberos.conf': '/no/krb5.conf' })).toContain('/no/krb5.conf does not exist');
    expect(await message('org.postgresql.Driver;jdbc:postgresql://127.0.0.1/etl?sslcert=me.crt')).toMatch(
      /^For the option sslcert, this profile needs its own JDBC driver/,
    );
  });

  it("runs from its source on the machine's own Java, where the build had no JDK", async () => {
    const connection = await openProfile(h2(), undefined, new Map([['hplsql.jdbc.classpath', toolPath('jdbc')]]));
    onTestFinished(() => connection.close());
    expect(await value(connection, 'SELECT 7')).toBe(7);
  });

  it('hplsql: keeps quotes, backslashes and non-Latin text as they are', () =>
    expectTextsToSurvive(siteOf(h2(), site())));
});
