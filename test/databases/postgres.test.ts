import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import type { DatabaseServer } from '../servers/account';
import { writeCertificate } from '../servers/certificate';
import { startPostgres } from '../servers/postgres';
import { lacks } from '../servers/process';
import { behavesAsADatabase } from './contract';
import { events, failure, hplsql, open, relay, rows, scratchFolder, siteOf, startReading, value } from './support';
import { expectTextsToSurvive } from './texts';

describe.skipIf(lacks('postgres'))('PostgreSQL', () => {
  let server: DatabaseServer;
  beforeAll(async () => void (server = await startPostgres()));
  afterAll(() => server?.stop());
  const numbers = (count: number) => `SELECT generate_series(1, ${count}), repeat('x', 50)`;
  const isEncrypted = async (profile: string) =>
    value(await open(profile), 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');

  behavesAsADatabase({
    profile: () => server.profile('?sslmode=disable'),
    numbers,
    sleep: 'pg_sleep(600)',
    sleepers: "SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    marker: '$1',
  });

  it('keeps values exact, whatever the session starts with', async () => {
    const options = '-c DateStyle=German -c bytea_output=escape -c extra_float_digits=-5 -c TimeZone=GMT-5:30';
    const connection = await open(server.profile(`?options=${encodeURIComponent(options)}`));
    const [columns, result] = await events(
      connection,
      `SELECT 9007199254740993 a, -9007199254740991 a, 12345678901234567890.10::numeric(30,2), 0.1::float8 + 0.2, 0.1::real,
        'NaN'::float8, true, '\\x001f'::bytea, DATE '2024-01-31', TIMESTAMP '2024-03-31 02:30:00.000001',
        TIMESTAMPTZ '2024-01-31 08:00:00Z', '{"n": 9007199254740993}'::json, NULL::int, ''::varchar(9)`,
    );
    expect(result).toEqual({
      kind: 'rows',
      rows: [
        [
          ...['9007199254740993', -9007199254740991, '12345678901234567890.10', 0.1 + 0.2, 0.1, 'NaN', true, '0x001F'],
          ...[
            '2024-01-31',
            '2024-03-31 02:30:00.000001',
            '2024-01-31 13:30:00 +05:30',
            '{"n": 9007199254740993}',
            null,
            '',
          ],
        ],
      ],
    });
    const types = columns?.kind === 'columns' ? columns.columns.map(({ type }) => type) : [];
    expect([types[0], types[2], types.at(-1)]).toEqual(['bigint', 'numeric(30,2)', 'varchar(9)']);
  });

  it('passes on notices, and takes currentSchema', async () => {
    const connection = await open(server.profile('?currentSchema=pg_catalog'));
    expect(await events(connection, "DO $$ BEGIN RAISE NOTICE 'in %', current_schema(); END $$")).toEqual([
      { kind: 'message', text: 'in pg_catalog' },
    ]);
  });

  it('does not call a COMMIT of an aborted transaction a success', async () => {
    const connection = await open(server.profile());
    await connection.transactions!.begin();
    await failure(rows(connection, 'SELECT 1 / 0'));
    expect((await failure(connection.transactions!.commit())).message).toContain('Nothing was committed');
  });

  it('keeps a transaction alive when a cursor is closed early', async () => {
    const connection = await open(server.profile());
    await connection.transactions!.begin();
    const slow = `${numbers(5000)} UNION ALL SELECT 0, pg_sleep(0.4)::text`;
    await (
      await startReading(connection, slow)
    ).iterator.return!();
    expect(await value(connection, 'SELECT 7')).toBe(7);
    await connection.transactions!.commit();
  });

  it('keeps an error for the cursor that it belongs to', async () => {
    const connection = await open(server.profile());
    const { iterator } = await startReading(connection, 'SELECT 1 / (50000 - generate_series(1, 50000))');
    expect(await value(connection, 'SELECT 7')).toBe(7);
    const read = async () => {
      while (!(await iterator.next()).done);
    };
    expect((await failure(read())).message).toBe('division by zero');
  });

  it('sees a session that the server ends as lost', async () => {
    const error = await failure(
      rows(await open(server.profile()), 'SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(9)'),
    );
    expect(error).toMatchObject({
      message: expect.stringContaining('administrator'),
      details: { connectionLost: true },
    });
  });

  it('honours each sslmode', async () => {
    const trusted = `&sslrootcert=${server.certificate}`;
    const byName = (profile: string) => profile.replace('127.0.0.1', 'localhost');
    expect(await isEncrypted(server.profile())).toBe(true);
    expect(await isEncrypted(server.profile('?sslmode=disable'))).toBe(false);
    expect(await isEncrypted(server.profile(`?sslmode=verify-full${trusted}`))).toBe(true);
    expect(await isEncrypted(byName(server.profile(`?sslmode=verify-ca${trusted}`)))).toBe(true);
    const stranger = (await writeCertificate(scratchFolder(), 'stranger')).certificate;
    for (const profile of [
      server.profile('?ssl=true'),
      server.profile(`?sslmode=require&sslrootcert=${stranger}`),
      byName(server.profile(`?sslmode=verify-full${trusted}`)),
    ]) {
      expect((await failure(open(profile))).details.refusal).toBe('certificate');
    }
  });

  it('cancels over TLS', async () => {
    const connection = await open(server.profile(`?sslmode=verify-full&sslrootcert=${server.certificate}`));
    const signal = AbortSignal.timeout(100);
    await expect(rows(connection, 'SELECT pg_sleep(600)', { signal })).rejects.toThrow('timeout');
    expect(await value(connection, 'SELECT 7')).toBe(7);
  });

  it('does not sign in to a server without TLS when the URL requires it', async () => {
    const plain = await startPostgres({ tls: false });
    onTestFinished(plain.stop);
    const wire = await relay(plain.profile('?sslmode=require'));
    expect((await failure(open(wire.profile))).details.refusal).toBe('encryption');
    expect(wire.seen.sent).not.toContain('loader');
    expect(await isEncrypted(plain.profile())).toBe(false);
  });

  it("hplsql: sends PostgreSQL's own clauses, and reads RETURNING", async () => {
    const script = `DECLARE name STRING := 'it''s'; DECLARE id INT;
      TYPE texts IS TABLE OF STRING INDEX BY BINARY_INTEGER; DECLARE names texts;
      CREATE FUNCTION twice(x INT) RETURNS INT BEGIN RETURN 2 * x; END;
      MAP OBJECT log TO load_log;
      CREATE TABLE log (id INT GENERATED ALWAYS AS IDENTITY, k TEXT UNIQUE, n INT, j JSONB);
      INSERT INTO log (k, n, j) VALUES (name, 1, CAST('{"a":2}' AS JSONB)) ON CONFLICT DO NOTHING RETURNING id INTO id;
      PRINT id;
      INSERT INTO log (k, n) VALUES (name || NULL, 5), ('b', 0)
        ON CONFLICT (k) DO UPDATE SET n = log.n + EXCLUDED.n WHERE log.n < 10 RETURNING k, n;
      SELECT j->>'a', id::text, twice(n) FROM log WHERE k ILIKE 'IT%' AND now() > now() - INTERVAL '1 day' FOR SHARE NOWAIT;
      DECLARE less INT := -3;
      SELECT less::text, :name, twice(MAX(n)) FROM log GROUP BY :name ORDER BY 1;
      UPDATE log SET n = n + 1 RETURNING k BULK COLLECT INTO names; PRINT names.COUNT;
      BEGIN UPDATE log SET n = 9 RETURNING id INTO id; EXCEPTION WHEN TOO_MANY_ROWS THEN PRINT 'several'; END;
      DELETE FROM log a USING log b WHERE a.k = b.k AND b.k = 'b' RETURNING a.n;
      TRUNCATE log RESTART IDENTITY;
      INSERT INTO log AS l (k) VALUES ('c') RETURNING l.id;`;
    expect(await hplsql(script, siteOf(server.profile()))).toEqual([
      '1',
      "it's\t6",
      'b\t0',
      '2\t1\t12',
      "-3\tit's\t12",
      '2',
      'several',
      '9',
      '1',
    ]);
  });

  it("hplsql: sends PostgreSQL's own types and operators, and locks a mapped table", async () => {
    const script = `MAP OBJECT shelf TO public.load_shelf;
      CREATE TABLE shelf (list TEXT, j JSONB, at TEXT);
      INSERT INTO shelf VALUES ('{1,2}', '[7,8]', '2024-01-31 08:00+01');
      SELECT list::int[], j->-1, at::timestamp with time zone = '2024-01-31 07:00Z' FROM shelf FOR UPDATE OF shelf;`;
    expect(await hplsql(script, siteOf(server.profile()))).toEqual(['{1,2}\t8\ttrue']);
  });

  it('hplsql: keeps text when backslashes are escapes', () =>
    expectTextsToSurvive(
      siteOf(server.profile(), { 'hplsql.conn.init.main': 'SET standard_conforming_strings = off' }),
    ));
});
