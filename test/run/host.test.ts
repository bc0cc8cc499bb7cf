/** The built script host, through its channel. */
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { Child } from '../../core/process/child';
import type { ScriptService } from '../../core/run/service';
import { startSandbox, type Sandbox } from '../../sandbox';
import { dist } from '../support/paths';
import { folderWith } from '../support/folders';
import { script } from './support';

let host: Child<ScriptService>;
let sandbox: Sandbox;
let lastId = 0;
beforeAll(async () => {
  host = new Child(path.join(dist, 'script-host.js'));
  sandbox = await startSandbox();
});
afterAll(async () => {
  host.kill();
  await sandbox?.close();
});

async function open(kind: 'runtime' | 'showSql', workingDirectory = folderWith()) {
  const session = ++lastId;
  await host.call('open', { session, spec: { kind, workingDirectory, profile: 'local' } });
  return async (text: string, onChange: (change) => void = () => expect.unreachable()) => {
    const run = ++lastId;
    const onEvent = (event) => (event.kind === 'change' ? onChange(event) : undefined);
    const end = await host.call('run', { session, run, script: script(text), production: false }, { onEvent });
    const { messages } = await host.call('messages', { run, from: 0 });
    return { run, ...end, texts: messages.map((message) => message.text) };
  };
}

it('asks once about a profile that the script itself switches to, and sends nothing when refused', async () => {
  const run = await open('runtime');
  const url = `jdbc:sqlserver://127.0.0.1:${sandbox.port};databaseName=Sample;trustServerCertificate=true`;
  await run(
    `SET hplsql.conn.local = 'com.microsoft.sqlserver.jdbc.SQLServerDriver;${url};${sandbox.user};${sandbox.password}';`,
  );
  const writes = 'DELETE FROM work_queue WHERE work_id = 1; DELETE FROM work_queue WHERE work_id = 2;';
  const count = 'DECLARE n INT; SELECT COUNT(*) INTO n FROM work_queue; PRINT n;';
  const refused = await run(`BEGIN ${writes} EXCEPTION WHEN OTHERS THEN PRINT 'caught'; END;`, () => {
    throw new Error('refused');
  });
  expect(refused).toMatchObject({ outcome: 'cancelled', texts: [] });
  expect((await run(count)).texts).toEqual(['9']);

  const asked: unknown[] = [];
  await run(writes, (change) => asked.push(change.profile));
  expect(asked).toEqual([{ name: 'local', address: `127.0.0.1:${sandbox.port};databaseName=Sample` }]);
  expect((await run(count)).texts).toEqual(['7']);
});

it('reports an HPL/SQL transaction for as long as it is open', async () => {
  const run = await open('runtime');
  expect((await run('CREATE TABLE t (n INT); BEGIN TRANSACTION; INSERT INTO t VALUES (1);')).state).toEqual({
    inTransaction: true,
  });
  expect((await run('ROLLBACK;')).state).toEqual({ inTransaction: false });
});

it('says why a script that quits has failed', async () => {
  expect(await (await open('runtime'))('QUIT 4;')).toMatchObject({
    outcome: 'failed',
    texts: ['The script quit with status 4.'],
  });
});

it('Show SQL leaves no trace', async () => {
  const folder = folderWith();
  const run = await open('showSql', folder);
  const { outcome, texts } =
    await run(`HOST 'node -e fs.mkdirSync(process.argv[1]) made'; CREATE TABLE t (n INT); COPY t TO out.txt;
    DECLARE f UTL_FILE.FILE_TYPE = UTL_FILE.FOPEN('.', 'log.txt', 'w'); UTL_FILE.PUT_LINE(f, 'x'); UTL_FILE.FCLOSE(f);`);
  expect([outcome, readdirSync(folder)]).toEqual(['succeeded', []]);
  expect(texts.join('\n')).toContain('CREATE TABLE');
});

it('replaces a file only with a whole export, and forgets released results', async () => {
  const folder = folderWith({ 'out.csv': 'older' });
  const { run } = await (await open('runtime'))(`SELECT 1 AS n;`);
  const request = { run, view: { table: 0 }, format: 'csv', file: path.join(folder, 'out.csv') } as const;
  await expect(host.call('exportRows', { ...request, view: { table: 1 } })).rejects.toThrow('no such result set');
  expect(readFileSync(request.file, 'utf8')).toBe('older');
  await host.call('exportRows', request);
  expect([readdirSync(folder), readFileSync(request.file, 'utf8')]).toEqual([['out.csv'], '\ufeffn\r\n1\r\n']);
  await host.call('release', run);
  await expect(host.call('exportRows', request)).rejects.toThrow('no longer kept');
});
