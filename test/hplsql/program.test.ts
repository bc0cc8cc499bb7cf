import { zipSync } from 'fflate';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { dist } from '../support/paths';
import { folderWith, program, siteXml, startProgram } from './support';

const LOCAL_SITE = siteXml({ 'hplsql.conn.default': 'local' });

test("runs text with Apache's options and a start-up file", async () => {
  const args = [
    '-d',
    'a=1=2',
    '--hivevar',
    'b=x',
    '-hiveconf',
    'c=y',
    '-e',
    '-- a comment\nPRINT a || b || c || d; CURRENT_DATE - 1 < CURRENT_DATE',
  ];
  expect(await program(args, folderWith({ '.hplsqlrc': "d := 'z';" }))).toEqual({
    status: 0,
    stdout: '1=2xyz\ntrue\n',
    stderr: '',
  });
});

test('-main calls one routine and skips the rest', async () => {
  const folder = folderWith({
    'a.sql': "PRINT 'no'; CREATE FUNCTION start() RETURNS INT BEGIN PRINT 'in'; RETURN 5; END;",
  });
  expect((await program(['-f', 'a.sql', '-main', 'start'], folder)).stdout).toBe('in\n5\n');
});

test('a failure exits 1 with its place, and QUIT gives the status', async () => {
  const folder = folderWith({ 'a.sql': 'PRINT 1;\nPRINT 1 / 0;' });
  const stderr = `Ln:2 Division by zero.\n    at ${path.join(folder, 'a.sql')}:2\n`;
  expect(await program(['-f', 'a.sql'], folder)).toEqual({ status: 1, stdout: '1\n', stderr });
  expect((await program(['-e', 'QUIT 7'])).status).toBe(7);
});

test.each([[[]], [['-e', '1', '-f', 'a']], [['--nonsense']], [['-e']], [['-d', 'a', '-e', '1']]])(
  '%j is wrong usage',
  async (args) => {
    expect(await program(args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('usage: hplsql'),
    });
  },
);

test('without a site file the first SQL statement fails, past any handler, and no database is made', async () => {
  const folder = folderWith();
  const result = await program(['-e', 'PRINT 1; BEGIN SELECT 2; EXCEPTION WHEN OTHERS THEN PRINT 3; END;'], folder);
  expect(result).toMatchObject({
    status: 1,
    stdout: '1\n',
    stderr: expect.stringMatching(/--site FILE.*--profile local/),
  });
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ['the working directory', { 'hplsql-site.xml': Buffer.from(`\ufeff${LOCAL_SITE}`, 'utf16le') }, [], {}],
  ["the script's folder", { 'jobs/hplsql-site.xml': LOCAL_SITE }, [], {}],
  ['HIVE_CONF_DIR', { 'conf/hplsql-site.xml': LOCAL_SITE }, [], { HIVE_CONF_DIR: 'conf' }],
  ['a jar', { 'h.jar': zipSync({ 'hplsql-site.xml': Buffer.from(LOCAL_SITE) }) }, ['--site', 'h.jar'], {}],
])('the site file is found in %s', async (_, files, args, env) => {
  const folder = folderWith({ ...files, 'jobs/a.sql': "SELECT 4 / 2, NULL, 'a'" });
  expect(await program(['-f', 'jobs/a.sql', ...args], folder, env)).toEqual({
    status: 0,
    stdout: '2.0\tnull\ta\n',
    stderr: '',
  });
});

test('a password is in neither a trace nor the error of a broken site file', async () => {
  const traced = await program([
    '-trace',
    '-offline',
    '-e',
    "SET hplsql.conn.a = 'x;jdbc:mysql://127.0.0.1/d;u;s3cret'",
  ]);
  const broken = await program(
    ['-e', '1'],
    folderWith({ 'hplsql-site.xml': siteXml({ 'hplsql.conn.a': 'x;y;u;s3cret&' }) }),
  );
  expect(traced.stdout).toContain('SET hplsql.conn.a');
  expect(broken).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/not well-formed XML at line 3.*Write & as &amp;/),
  });
  expect(JSON.stringify([traced, broken])).not.toContain('s3cret');
});

test('the compiled form of the program is not used once the program has changed', () => {
  const folder = folderWith({ 'hplsql.js': readFileSync(path.join(dist, 'hplsql.js')) });
  const start = () => spawnSync(process.execPath, [path.join(folder, 'hplsql.js')], { encoding: 'utf8' }).stdout;
  for (const version of [1, 2]) {
    writeFileSync(path.join(folder, 'hplsql-main.js'), `(() => console.log('${version}'))`);
    expect([start(), start()]).toEqual([`${version}\n`, `${version}\n`]);
    expect(readdirSync(folder)).toContain('hplsql-main.cache');
  }
});

test('much output arrives whole', async () => {
  const { stdout } = await program(['-e', "FOR i IN 1..200000 LOOP PRINT 'é' || i; END LOOP;"]);
  expect(stdout === Array.from({ length: 200000 }, (_, i) => `é${i + 1}\n`).join('')).toBe(true);
});

test('a reader that leaves ends the run', async () => {
  const { child, result } = startProgram(['-e', 'LOOP PRINT 1; END LOOP;'], folderWith());
  child.stdout.destroy();
  expect(await result).toMatchObject({ status: 1, stderr: '' });
});

test.skipIf(process.platform === 'win32')('Ctrl+C ends a tight loop and drops managed tables', async () => {
  const folder = folderWith({ 'hplsql-site.xml': LOCAL_SITE });
  const script =
    "SET hplsql.temp.tables = managed; DECLARE TEMPORARY TABLE t (a INT); PRINT 'ready'; LOOP NULL; END LOOP;";
  const { child, result } = startProgram(['-e', script], folder);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  expect(await result).toMatchObject({ status: 1, stderr: 'hplsql: cancelled\n' });
  expect(await program(['-e', 'SHOW TABLES'], folder)).toEqual({ status: 0, stdout: '', stderr: '' });
});

test.each([
  [['--profile', 'org.postgresql.Driver;jdbc:postgresql://127.0.0.1/d;u;hunter2', '-e', 'SELECT 1'], /by its name/],
  [['-e', "SET hplsql.conn.default = 'x;jdbc:hive2://127.0.0.1;u;hunter2'; SELECT 1"], /by its name/],
  [['-offline', '-trace', '-e', 'SET fs.s3a.secret.key=hunter2'], /secret.key=\*\*\*/],
  [
    ['-offline', '-trace', '-e', "ALTER TABLE t SET TBLPROPERTIES ('hive.sql.dbcp.password'='a hunter2')"],
    /password'=\*\*\*\)/,
  ],
])('%j shows no password', async (args, shown) => {
  const { stdout, stderr } = await program(args);
  expect(stdout + stderr).toMatch(shown);
  expect(stdout + stderr).not.toContain('hunter2');
});

test('-d may touch its value', async () => {
  expect((await program(['-dday=1', '-define=b=2', '-d=c=3', '-e', 'PRINT day || b || c'])).stdout).toBe('123\n');
});

test('FROM_UNIXTIME writes each letter of a Java pattern, in the zone of the machine', async () => {
  const format = "EEEE EEE d MMMM MMM M yy yyyy, h:mm a, HH''''mm''''ss.SSS ''at'' é";
  const script = `FOR i IN 0..1 LOOP PRINT FROM_UNIXTIME(1710050707 + i * 43200, '${format}'); END LOOP;`;
  expect((await program(['-e', script], folderWith(), { TZ: 'America/New_York' })).stdout).toBe(
    "Sunday Sun 10 March Mar 3 24 2024, 1:05 AM, 01'05'07.000 at é\n" +
      "Sunday Sun 10 March Mar 3 24 2024, 2:05 PM, 14'05'07.000 at é\n",
  );
});

test('FROM_UNIXTIME tells a letter from its capital next to it, and reads a doubled quote within quotes', async () => {
  const format = "yyyyMMddHHmmssSSS MMmm Hh 'o''clock'".replaceAll("'", "''");
  const script = `PRINT FROM_UNIXTIME(1710050707, '${format}')`;
  expect((await program(['-e', script], folderWith(), { TZ: 'UTC' })).stdout).toBe(
    "20240310060507000 0305 66 o'clock\n",
  );
});

test.each([
  ['--help', /^usage: hplsql .*print this help\n$/s],
  ['-version', /^HPL\/SQL \(ETL Ops\) \d+\.\d+\.\d+\n$/],
])('%s is printed before the program ends', async (option, text) => {
  expect((await program([option])).stdout).toMatch(text);
});
