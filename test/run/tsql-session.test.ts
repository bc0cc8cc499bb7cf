import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { describeProcedure, procedureCall } from '../../core/run/procedure-call';
import { TsqlSession } from '../../core/run/tsql/session';
import { startSandbox, type Sandbox } from '../../sandbox';
import { script, transcript } from './support';

let sandbox: Sandbox;
let session: TsqlSession;
let sent: string[];
beforeAll(async () => {
  sandbox = await startSandbox();
  sandbox.onBatch(({ sql }) => sent.push(sql));
});
beforeEach(async () => {
  sent = [];
  session = await TsqlSession.open(parseConnectionString(sandbox.connectionString));
  sent = [];
});
afterEach(() => session.close());
afterAll(() => sandbox?.close());

const run = (text: string, extra?, options?) => transcript(session, script(text, extra), options);

describe('a session', () => {
  it('keeps temporary tables, USE and a transaction between runs', async () => {
    await run('CREATE TABLE #t (n int)\nGO\nINSERT #t VALUES (1)\nGO 3');
    await run('BEGIN TRAN; INSERT #t VALUES (2)');
    expect(session.state()).toEqual({ inTransaction: true, database: 'Sample', lost: false });
    await run('ROLLBACK; USE SSISDB');
    expect(session.state()).toEqual({ inTransaction: false, database: 'SSISDB', lost: false });
    expect((await run('SELECT SUM(n) FROM #t')).rows).toEqual([[3]]);
  });

  it('ends the run at a failed batch, says so, and points into the file', async () => {
    const result = await run("PRINT 'a'\nGO\n\nSELECT * FROM missing\nGO\nPRINT 'b'\nGO 2", {
      firstLine: 11,
      file: 'f.sql',
    });
    expect(result).toMatchObject({ outcome: 'failed', messages: ['a'] });
    expect(result.errors).toEqual([
      { kind: 'error', text: "Invalid object name 'missing'. (error 208, severity 16)", file: 'f.sql', line: 14 },
      { kind: 'error', text: 'The run ended here: 2 later batches were not run.' },
    ]);
  });

  it('goes on after :on error ignore, and still fails', async () => {
    expect(await run(":on error ignore\nSELECT * FROM missing\nGO\nPRINT 'b'")).toMatchObject({
      outcome: 'failed',
      messages: ['b'],
    });
  });

  it('points at the call when the error is inside a procedure', async () => {
    const { errors } = await run("CREATE PROC fails AS\nRAISERROR('no', 16, 1)\nGO\nPRINT 1\nPRINT 2\nEXEC dbo.fails");
    expect(errors).toMatchObject([{ line: 6, text: expect.stringMatching(/^no .*line 2 of (dbo\.)?fails/) }]);
  });

  it('sends nothing of a script with a fault further down', async () => {
    const { outcome, errors } = await run('DELETE dbo.Staging1\nGO\nPRINT $(unset)');
    expect([outcome, errors[0]!.line, sent]).toEqual(['failed', 3, []]);
  });

  it('streams messages, and cancels on the server', async () => {
    const cancel = new AbortController();
    const text =
      "CREATE TABLE #c (n int)\nGO\nRAISERROR('early', 0, 1) WITH NOWAIT; WAITFOR DELAY '01:00'; INSERT #c VALUES (1)";
    const result = await run(
      text,
      {},
      { signal: cancel.signal, onEvent: ({ kind }) => kind === 'message' && cancel.abort() },
    );
    expect(result).toMatchObject({ outcome: 'cancelled', messages: ['early'] });
    expect((await run('SELECT COUNT(*) FROM #c')).rows).toEqual([[0]]);
  });

  it('says when an error has taken the open transaction with it', async () => {
    await run('BEGIN TRAN');
    expect((await run('SELECT 1 / 0')).errors).toHaveLength(1);
    const { errors } = await run('SET XACT_ABORT ON; SELECT 1 / 0');
    expect([errors.at(-1)!.text, session.state().inTransaction]).toEqual([expect.stringContaining('has ended'), false]);
  });

  it('leaves no transaction to be reported as rolled back when the answer to its COMMIT is lost', async () => {
    await run('BEGIN TRAN');
    await sandbox.dropAt({ when: 'after', containing: 'COMMIT' });
    expect((await run('COMMIT')).outcome).toBe('unknown');
    expect(session.state()).toMatchObject({ inTransaction: false, lost: true });
  });

  it('never goes on with another connection', async () => {
    await run('BEGIN TRAN');
    await sandbox.dropAt({ when: 'after', containing: 'cut' });
    expect((await run("PRINT 'cut'\nGO\nPRINT 'later'")).outcome).toBe('unknown');
    const { logins } = await sandbox.counts();
    expect(await run('DELETE dbo.SourceTable')).toMatchObject({
      outcome: 'failed',
      errors: [{ text: expect.stringContaining('Nothing was run') }],
    });
    expect([session.state().lost, (await sandbox.counts()).logins]).toEqual([true, logins]);
    expect(sent.join()).not.toMatch(/later|DELETE/);
  });
});

describe('values', () => {
  it("mean the same under any language, while literals follow the login's own", async () => {
    const { connectionString } = await sandbox.addLogin({ name: 'dutch', language: 'Dutch' });
    const dutch = await TsqlSession.open(parseConnectionString(connectionString));
    const values = { '@day': { type: 'datetime', value: '2024-03-04' } };
    const { rows } = await transcript(
      dutch,
      script("SELECT MONTH(CAST('03/04/2024' AS datetime)), MONTH(@day)", { values }),
    );
    await dutch.close();
    expect(rows).toEqual([[4, 3]]);
  });

  it('are bound, exact, and never part of the text', async () => {
    const cases = [
      ['nvarchar(max)', "é'; DROP TABLE t --"],
      ['bigint', '9223372036854775807'],
      ['decimal(38,10)', '1234567890123456789012345678.0123456789'],
      ['datetime', '2024-03-04 10:00:00.000'],
      ['varbinary(4)', '0x1F2E'],
      ['int', null],
    ];
    const values = Object.fromEntries(cases.map(([type, value], i) => [`?${i + 1}`, { type, value }]));
    const result = await run('SELECT?,?,?,?,?,? -- end', { values });
    expect([result.errors, result.rows]).toEqual([[], [cases.map(([, value]) => value)]]);
    expect(sent.join()).not.toMatch(/DROP|922337/);
  });

  it('leave temporary tables, options, USE and a transaction to later batches', async () => {
    const values = { '@a': { type: 'nvarchar(max)', value: "o'clock" }, '@d': { type: 'datetime', value: null } };
    const batches = [
      'SELECT @a AS a, @d AS d INTO #kept',
      'INSERT #kept VALUES (@a, @d)\nGO 2',
      'SET DATEFIRST 3; PRINT @a',
      'BEGIN TRAN; PRINT @a',
      'USE SSISDB; PRINT @a',
      "SELECT COUNT(*), MAX(a), MAX(d), @@DATEFIRST, DB_NAME(), @@TRANCOUNT, OBJECT_ID('tempdb..#etlops_values') FROM #kept",
    ];
    const { errors, rows } = await run(batches.join('\nGO\n'), { values });
    expect([errors, rows]).toEqual([[], [[3, "o'clock", null, 3, 'SSISDB', 1, null]]]);
    expect(sent.join()).not.toContain('clock');
    expect((await run('ROLLBACK; PRINT @a', { values })).errors).toEqual([]);
  });

  it('are new after a batch that did not compile', async () => {
    const given = (value: string) => ({ values: { '@a': { type: 'int', value } } });
    expect((await run('\nSELECT @a INTO #t FROM', given('1'))).errors).toMatchObject([{ line: 2 }]);
    expect((await run('SELECT @a AS a INTO #t; SELECT a FROM #t', given('2'))).rows).toEqual([[2]]);
  });

  it('reach a batch that only the server may understand, unless it defines a routine', async () => {
    const values = { '@a': { type: 'int', value: '1' }, '@b': { type: 'int', value: '2' } };
    await run(":on error ignore\nNEW SYNTAX @A, '@b', @c, @A\nGO\nCREATE PROC p @a int AS NEW SYNTAX @a", { values });
    expect(sent.filter((sql) => sql.includes('NEW SYNTAX')).map((sql) => sql.match(/DECLARE \S+/g))).toEqual([
      ['DECLARE @A'],
      null,
    ]);
  });

  it('keep line numbers', async () => {
    const { errors } = await run('PRINT @a\nSELECT * FROM missing', { values: { '@a': { type: 'int', value: '1' } } });
    expect(errors[0]!.line).toBe(2);
  });

  const definition =
    'CREATE OR ALTER PROCEDURE dbo.twice @n int, @by int = 2, @result int OUTPUT AS SET @result = @n * @by; RETURN 7';
  const [n, empty] = [
    { type: 'int', value: '21' },
    { type: 'int', value: null },
  ];

  it.each([
    ['EXEC ? = dbo.twice ?, 2, ? OUTPUT', { '?2': n, '?3': empty }, { 'Return code (?1)': 7, '?3': 42 }],
    ['EXEC dbo.twice @n = @a, @result = @b OUT -- end', { '@a': n, '@b': empty }, { '@b': 42, 'Return code': 7 }],
    ['{call dbo.twice(?, 2, NULL)}', { '?1': n }, { 'Return code': 7 }],
    ['{? = CALL dbo.twice (?, 2, NULL) }', { '?2': n }, { 'Return code (?1)': 7 }],
    ['dbo.twice @a, 2, @b OUT', { '@a': n, '@b': empty }, { '@b': 42, 'Return code': 7 }],
  ])('%s shows its output and return code', async (text, values, expected) => {
    await run(definition);
    expect((await run(text, { values })).sets).toEqual([
      { names: Object.keys(expected), rows: [Object.values(expected)] },
    ]);
  });

  it('call a procedure from its definition, leaving out what has a default', async () => {
    await run(definition);
    const at = { dialect: 'tsql', text: definition, offset: 0 } as const;
    expect(describeProcedure(at).inputs).toEqual([
      { name: '@n', type: 'int', output: false },
      { name: '@by', type: 'int', output: false, default: '2' },
      { name: '@result', type: 'int', output: true },
    ]);
    const values = { '@n': n, '@result': empty };
    expect((await run(procedureCall(at, values), { values })).rows).toEqual([[7, 42]]);
  });
});
