import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { etlops, startEtlops } from '../support/programs';
import { folderWith } from '../support/folders';

let sandbox: Sandbox;
beforeAll(async () => void (sandbox = await startSandbox()));
afterAll(() => sandbox?.close());

function start(content: string | Uint8Array, ...args: string[]) {
  const file = path.join(folderWith({ 'job.sql': content }), 'job.sql');
  return startEtlops(['sql', '-f', file, ...args], { ETLOPS_CONNECTION: sandbox.connectionString });
}
const sql = (content: string | Uint8Array, ...args: string[]) => start(content, ...args).result;

describe('etlops sql', () => {
  it('prints rows and messages of a file as SSMS saves it', async () => {
    const text = "\ufeffPRINT N'é $(who)'\r\nGO\r\nSELECT 1 AS n, NULL AS a, '' AS b, 'NULL' AS c, 'x\ty' AS d";
    expect(await sql(Buffer.from(text, 'utf16le'), '-v', 'who=a=b')).toEqual({
      status: 0,
      stdout: 'é a=b\nn\ta\tb\tc\td\n1\tNULL\t\t"NULL"\t"x\ty"\n(1 row affected)\n',
      stderr: '',
    });
  });

  it('gives a pipe the exact text, and a terminal no escape', async () => {
    const script = "PRINT 'a\x1b[2J'; THROW 50000, 'b\x1b[2J', 1";
    const file = path.join(folderWith({ 'job.sql': script }), 'job.sql');
    const [piped, shown] = await Promise.all([
      sql(script),
      etlops(['sql', '-f', file], {
        ETLOPS_CONNECTION: sandbox.connectionString,
        NODE_OPTIONS: '--import=data:text/javascript,process.stdout.isTTY=true',
      }),
    ]);
    expect([piped.stdout, shown.stdout]).toEqual(['a\x1b[2J\n', 'a\ufffd[2J\n']);
    expect(shown.stderr).toContain('b\ufffd[2J');
  });

  it('exits 1 at a failed batch, naming its line', async () => {
    const { status, stdout, stderr } = await sql("\nSELECT * FROM missing\nGO\nPRINT 'later'");
    expect([status, stdout]).toEqual([1, '']);
    expect(stderr).toMatch(/job\.sql:2: Invalid object name.*\netlops: The run ended here: 1 later batch was not run/);
  });

  it('exits 1 when a transaction is left open', async () => {
    expect(await sql('BEGIN TRAN')).toMatchObject({ status: 1, stderr: expect.stringContaining('rolled back') });
  });

  it('exits 2 for wrong usage', async () => {
    const env = { ETLOPS_CONNECTION: sandbox.connectionString };
    const results = await Promise.all([
      etlops(['sql'], env),
      etlops(['sql', '-f', 'none.sql'], env),
      sql('', '-v', 'x'),
    ]);
    expect(results.map(({ status }) => status)).toEqual([2, 2, 2]);
    expect(results[1].stderr).toContain('none.sql');
  });

  it('exits 3 when the connection breaks', async () => {
    await sandbox.dropAt({ when: 'after', containing: 'cut' });
    expect((await sql("PRINT 'cut'")).status).toBe(3);
  });

  it.skipIf(process.platform === 'win32')('cancels on Ctrl+C', async () => {
    const { child, output, result } = start("RAISERROR('begun', 0, 1) WITH NOWAIT; WAITFOR DELAY '01:00'");
    await expect.poll(() => output.stdout).toContain('begun');
    child.kill('SIGINT');
    expect(await result).toMatchObject({ status: 1, stderr: expect.stringContaining('cancelled') });
  });
});
