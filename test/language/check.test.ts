import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { etlops } from '../support/programs';
import { folderWith, GET_WORK, SET_MESSAGE } from './support';

const CALL =
  'DECLARE @work_id int, @a nvarchar(max);\r\nEXEC [Sample].[dbo].[sp_get_work] NULL, @work_id, @a OUTPUT\r\n';

it('checks a folder, whose scripts know each other; warnings alone pass', async () => {
  const folder = folderWith({
    'db/work.sql': GET_WORK,
    'call.sql': Buffer.from(`\ufeff${CALL}`, 'utf16le'),
    'hive/lib.sql': SET_MESSAGE,
  });
  const { status, stdout } = await etlops(['check', '--json', folder]);
  expect(JSON.parse(stdout)).toEqual([
    {
      file: path.join(folder, 'call.sql'),
      line: 2,
      column: 41,
      severity: 'warning',
      code: 'missing-output',
      message: expect.stringContaining('@work_id'),
    },
  ]);
  expect(status).toBe(0);
  expect((await etlops(['check', '--json', '--disable', 'missing-output', folder])).stdout).toBe('[]\n');
});

it('fails on an error, and goes on past a file that cannot be opened', async () => {
  const folder = folderWith({ 'b.sql': 'SELECT é +;' });
  symlinkSync(path.join(folder, 'gone'), path.join(folder, 'a.sql'), 'junction');
  const { status, stdout, stderr } = await etlops(['check', folder]);
  expect(stdout).toMatch(/a\.sql:1:1: error: .*no such file.* \[unreadable\]\n.*b\.sql:1:11: error: .* \[syntax\]\n$/);
  expect([status, stderr]).toEqual([1, '2 scripts: 2 errors, 0 warnings.\n']);
});

it('refuses a Windows-1252 script as a run does, and a script that includes one', async () => {
  const folder = folderWith({
    'lib.hplsql': Buffer.from("PRINT 'café';", 'latin1'),
    'main.hplsql': 'PRINT 1;\nINCLUDE lib.hplsql',
  });
  const { status, stdout } = await etlops(['check', '--json', folder]);
  const refusal = { code: 'unreadable', message: expect.stringContaining('lib.hplsql is not UTF-8 or UTF-16 text') };
  expect(JSON.parse(stdout)).toMatchObject([
    { ...refusal, file: path.join(folder, 'lib.hplsql'), line: 1 },
    { ...refusal, file: path.join(folder, 'main.hplsql'), line: 2 },
  ]);
  expect(status).toBe(1);
});

it("keeps each problem on one line, and a script's control characters from the terminal", async () => {
  const folder = folderWith({ 'a.sql': 'CREATE PROC [a\n\x1b[2J] @x int AS RETURN\nGO\nEXEC [a\n\x1b[2J]' });
  expect((await etlops(['check', folder])).stdout).toMatch(/^.*: error: a\uFFFD\uFFFD\[2J needs @x\. .*\n$/);
});

it('takes the dialect and the Hive version', async () => {
  const file = path.join(folderWith({ 'a.sql': 'PRINT 7 / 2 * 2;\n' }), 'a.sql');
  expect((await etlops(['check', '--hive-version', '3', file])).stdout).toBe('');
  expect((await etlops(['check', '--hive-version', '3', '--dialect', 'hplsql', file])).stdout).toContain(
    '[apache-arithmetic]',
  );
});

it.each([
  [['nowhere.sql'], 'does not exist'],
  [['empty'], 'no scripts'],
  [['--disable=typo', 'empty'], 'no diagnostic "typo"'],
])('refuses %j', async (args, reason) => {
  const folder = folderWith({ 'empty/notes.txt': '' });
  const { status, stderr } = await etlops([
    'check',
    ...args.map((arg) => (arg.startsWith('-') ? arg : path.join(folder, arg))),
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
