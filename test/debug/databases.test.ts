import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { openSession, siteXml } from '../hplsql/support';
import { debug, MAIN, type Options } from './support';

const withoutTimes = (text: string) => text.replace(/, (\d+ ms|[\d.]+ s)/g, ', T');

test('each statement is shown as it was sent, with its rows and time', async () => {
  const script = `DECLARE who STRING := 'O''Neil';
CREATE TABLE people (id NUMBER(5), name VARCHAR2(20));
INSERT INTO people VALUES (1, who), (2, NULL);
FOR r IN (SELECT id FROM people ORDER BY id) LOOP PRINT r.id; END LOOP;
SELECT id, name FROM people ORDER BY id;
SELECT missing FROM people;`;
  const client = await debug(script, { filters: [] });
  await client.begin();
  expect(withoutTimes(client.text())).toMatchInlineSnapshot(`
    "local> CREATE TABLE people (id DECIMAL(5), name STRING)
    -- done, T
    local> INSERT INTO TABLE people VALUES
    (1, 'O\\'Neil'),
    (2, NULL)
    -- 2 rows changed, T
    local> SELECT id FROM people ORDER BY id
    1
    2
    -- 2 rows, T: SELECT id FROM people ORDER BY id
    local> SELECT id, name FROM people ORDER BY id
    id  name
    --  ------
    1   O'Neil
    2   NULL
    -- 2 rows, T
    local> SELECT missing FROM people
    -- failed, T
    Invalid table alias or column reference 'missing'.
    The script failed.
    "
  `);
  expect(client.outputs.find(({ output }) => output.includes('INSERT'))).toMatchObject({
    line: 3,
    source: { name: MAIN },
  });
});

test('a long result says what it leaves out', async () => {
  const digits = Array.from({ length: 11 }, (_, n) => `SELECT ${n} n`).join(' UNION ALL ');
  const client = await debug(`WITH d AS (${digits}) SELECT a.n FROM d a, d b;`);
  await client.begin();
  expect(withoutTimes(client.text())).toContain('… and 21 more rows. Run the query to see them all.\n-- 121 rows, T\n');
});

test("the console shares the script's transaction, which Stop rolls back and reports", async () => {
  const script = 'CREATE TABLE t (a INT);\nBEGIN TRANSACTION;\nINSERT INTO t VALUES (1);\nCOMMIT;';
  const client = await debug(script, { breakpoints: [4] });
  const open: unknown[] = [];
  client.on('transactions', ({ body }) => open.push(body.profiles));
  await client.begin();
  await client.ask('INSERT INTO t VALUES (2)', 'repl');
  expect(await client.ask('SELECT COUNT(*) FROM t')).toBe('2');
  await client.disconnectRequest();
  expect(client.text('stderr')).toBe('A transaction was still open at the end, and was rolled back.\n');
  expect(open).toEqual([['local']]);
  await client.exited;
  const { output } = openSession({ workingDirectory: client.folder, profile: 'local' });
  expect(await output('SELECT COUNT(*) FROM t')).toEqual(['0']);
});

test('a transaction that the script commits is not reported', async () => {
  const client = await debug('CREATE TABLE t (a INT); BEGIN TRANSACTION; INSERT INTO t VALUES (1); COMMIT;');
  const open: unknown[] = [];
  client.on('transactions', ({ body }) => open.push(body.profiles));
  await client.begin();
  expect([open, client.text('stderr'), client.exitCode]).toEqual([[['local'], []], '', 0]);
});

describe('a server', () => {
  let sandbox: Sandbox;
  let sent: string[] = [];
  beforeAll(async () => {
    sandbox = await startSandbox({ ssisdb: false });
    sandbox.onBatch(({ sql }) => sent.push(sql));
  });
  afterAll(() => sandbox.close());

  async function onServer(script: string, options: Options = {}, password = sandbox.password) {
    sent = [];
    const url = `jdbc:sqlserver://127.0.0.1:${sandbox.port};databaseName=Sample;trustServerCertificate=true`;
    const definition = `com.microsoft.sqlserver.jdbc.SQLServerDriver;${url};${sandbox.user};${password}`;
    const files = { 'hplsql-site.xml': siteXml({ 'hplsql.conn.dw': definition }) };
    const client = await debug(script, { files, profile: 'dw', ...options });
    const questions: { statement: string }[] = [];
    const policy = { isAllowed: true as boolean | undefined };
    client.on('change', ({ body }) => {
      questions.push(body);
      if (policy.isAllowed !== undefined) void client.customRequest('answerChange', { id: body.id, ...policy });
    });
    return { client, questions, policy };
  }
  const update = (id: number) => `UPDATE work_queue SET is_done = 0 WHERE work_id = ${id}`;
  const updates = () => sent.filter((sql) => sql.startsWith('UPDATE'));

  test('is changed only with leave: once for the script, and anew for each entry in the console', async () => {
    const script = `SELECT COUNT(*) INTO n FROM work_queue;\n${update(1)};\n${update(2)};\nPRINT n;`;
    const { client, questions, policy } = await onServer(script, { breakpoints: [4] });
    await client.begin();
    await client.ask(update(3), 'repl');
    policy.isAllowed = false;
    await expect(client.ask(update(4), 'repl')).rejects.toThrow('The statement was not sent.');
    expect([await client.to(), client.exitCode]).toEqual(['end', 0]);
    expect(questions.map(({ statement }) => statement)).toEqual([1, 3, 4].map(update));
    expect(questions[0]).toMatchObject({
      profile: { name: 'dw', address: `127.0.0.1:${sandbox.port};databaseName=Sample` },
    });
    expect(updates()).toEqual([1, 2, 3].map(update));
    for (const sql of updates()) expect(client.text()).toContain(`dw> ${sql}\n-- 1 row changed, `);
    expect(client.wire).not.toContain(sandbox.password);
  });

  test('a refusal ends the script, past its handlers', async () => {
    const { client, policy } = await onServer(`BEGIN ${update(1)}; EXCEPTION WHEN OTHERS THEN PRINT 'on'; END;`);
    policy.isAllowed = false;
    expect([await client.begin(), client.text(), sent]).toEqual(['end', 'The script was stopped.\n', []]);
  });

  test('a refused temporary table is not dropped either', async () => {
    const { client, policy } = await onServer(
      'SET hplsql.temp.tables = managed; CREATE LOCAL TEMPORARY TABLE t (a INT);',
    );
    policy.isAllowed = false;
    expect([await client.begin(), client.text(), sent]).toEqual(['end', 'The script was stopped.\n', []]);
  });

  test('Stop ends an unanswered question', async () => {
    const { client, policy } = await onServer(update(1));
    policy.isAllowed = undefined;
    await Promise.all([once(client, 'change'), client.go('configurationDone')]);
    await client.terminateRequest();
    expect([await client.halt(), sent]).toEqual(['end', []]);
  });

  test('a failed login shows no password', async () => {
    const { client } = await onServer('SELECT 1;', {}, 'n0t-the-passw0rd');
    await client.begin();
    expect((await client.exceptionInfoRequest({ threadId: 1 })).body.description).toContain('Login failed');
    await client.to();
    expect(client.wire).not.toContain('n0t-the-passw0rd');
  });

  test('when the editor goes away, the adapter rolls back and ends, also from an endless loop', async () => {
    const { client } = await onServer(`BEGIN TRANSACTION; ${update(1)}; PRINT 'looping'; LOOP NULL; END LOOP;`);
    await client.go('configurationDone');
    await expect.poll(() => client.text()).toContain('looping');
    client.process.stdout.destroy();
    client.process.stdin.destroy();
    expect(await client.exited).toEqual([0, null]);
    expect(sent.findLast((sql) => /UPDATE|COMMIT|ROLLBACK/.test(sql))).toMatch(/ROLLBACK/);
  });
});
