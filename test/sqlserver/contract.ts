import { expect, it, onTestFinished } from 'vitest';
import type { Connection } from '../../core/databases/connection';
import { query } from '../../core/databases/query';
import type { Sandbox } from '../../sandbox';
import { events } from '../databases/support';

/** What holds whichever driver reaches SQL Server. */
export function behavesAsSqlServer(connect: () => Promise<Connection>, sandbox: () => Sandbox): void {
  it.each([
    ['bigint', '9007199254740993', '9007199254740993'],
    ['bigint', '42', 42],
    ['decimal(38,18)', '-12345678901234567890.123456789012345678', '-12345678901234567890.123456789012345678'],
    ['decimal(5,2)', '0.05', '0.05'],
    ['money', '-922337203685477.5807', '-922337203685477.5807'],
    ['smallmoney', '-1.5', '-1.5000'],
    ['real', '0.1', 0.1],
    ['float', '1.23456789e-7', 1.23456789e-7],
    ['bit', '1', true],
    ['smalldatetime', '2024-02-29T13:14:00', '2024-02-29 13:14:00'],
    ['date', '0001-01-01', '0001-01-01'],
    ['time(3)', '23:59:59.007', '23:59:59.007'],
    ['datetime', '2024-02-29T13:14:15.997', '2024-02-29 13:14:15.997'],
    ['datetime2(6)', '2024-02-29 13:14:15.123456', '2024-02-29 13:14:15.123456'],
    ['datetimeoffset(3)', '2024-03-01 01:00:00.500 +05:45', '2024-03-01 01:00:00.500 +05:45'],
    ['datetimeoffset(0)', '2024-02-29 23:00:00 -08:00', '2024-02-29 23:00:00 -08:00'],
    ['nvarchar(10)', '', ''],
    ['nvarchar(max)', 'Загрузка 読込', 'Загрузка 読込'],
  ])('keeps a %s of %s exact', async (type, text, expected) => {
    const all = await events(await connect(), `SELECT CAST(N'${text}' AS ${type}) AS a, CAST(NULL AS ${type}) AS a`);
    expect(all).toMatchObject([
      {
        columns: [
          { name: 'a', type },
          { name: 'a', type },
        ],
      },
      { rows: [[expected, null]] },
      { count: 1 },
    ]);
  });

  it('keeps a decimal inside a sql_variant exact', async () => {
    const rows = await query(
      await connect(),
      `SELECT CAST(CAST('20.250000000000000001' AS decimal(38,18)) AS sql_variant) AS v`,
    );
    expect(rows).toEqual([{ v: '20.250000000000000001' }]);
  });

  it('sends a parameter as a value', async () => {
    const value = "'; DROP TABLE dbo.work_queue; --";
    expect(
      await query(await connect(), 'SELECT @v AS v', { parameters: [{ name: 'v', type: 'nvarchar(100)', value }] }),
    ).toEqual([{ v: value }]);
  });

  it('sends parameters of each type and any length', async () => {
    const long = `x${'😀'.repeat(20_000)}`;
    const parameters = [
      { name: 'a', type: 'bigint', value: '9007199254740993' },
      { name: 'b', type: 'nvarchar(max)', value: long },
      { name: 'c', type: 'bit', value: true },
      { name: 'd', type: 'varbinary(max)', value: new Uint8Array(20_000).fill(0xab) },
      { name: 'e', type: 'int', value: null },
      { name: 'f', type: 'nvarchar(9)', value: '' },
    ];
    expect(await query(await connect(), "SELECT @a a, @b b, @c c, @d d, @e e, @f f, '?' g", { parameters })).toEqual([
      { a: '9007199254740993', b: long, c: true, d: `0x${'AB'.repeat(20_000)}`, e: null, f: '', g: '?' },
    ]);
  });

  it('gives messages and errors in order, and goes on after an error, also in the first statement', async () => {
    const sql = `RAISERROR('one', 16, 1);\nPRINT '[two]';\nSELECT 3 AS n;\nRAISERROR('four', 11, 1);`;
    expect(await events(await connect(), sql)).toMatchObject([
      { error: { message: 'one', details: { number: 50000, severity: 16, line: 1 } } },
      { text: '[two]' },
      { kind: 'columns' },
      { rows: [[3]] },
      { count: 1 },
      { error: { message: 'four', details: { severity: 11, line: 4 } } },
    ]);
  });

  it.each(['', 'SELECT 1 AS one;'])('cancels a wait after "%s" on the server, and stays usable', async (before) => {
    const connection = await connect();
    const cancel = new AbortController();
    onTestFinished(sandbox().onBatch(({ sql }) => sql.includes('WAITFOR') && cancel.abort(new Error('enough'))));
    const waiting = query(connection, `${before} WAITFOR DELAY '01:00:00'`, { signal: cancel.signal });
    await expect(waiting).rejects.toThrow('enough');
    expect(await query(connection, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });

  it('gives a slow reader every row, and lets a reader leave early', async () => {
    const connection = await connect();
    const sql =
      'SELECT TOP (30000) a.[Value] FROM dbo.SourceTable a CROSS JOIN dbo.SourceTable b CROSS JOIN dbo.work_queue c CROSS JOIN dbo.work_queue d';
    let rows = 0;
    for await (const event of connection.execute(sql)) {
      if (event.kind === 'rows') rows += event.rows.length;
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    expect(rows).toBe(30000);
    for await (const event of connection.execute(sql)) if (event.kind === 'rows') break;
    expect(await query(connection, 'SELECT 1 AS one')).toEqual([{ one: 1 }]);
  });

  it('reports a lost connection, and does not reconnect', async () => {
    const connection = await connect();
    await sandbox().dropAt({ when: 'after', containing: 'doomed' });
    for (const sql of ["SELECT 'doomed' AS a", 'SELECT 1 AS one']) {
      await expect(query(connection, sql)).rejects.toMatchObject({
        message: expect.stringContaining('was lost'),
        details: { connectionLost: true, sqlState: '08006' },
      });
    }
  });
}
