import { fork } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { wordsOf } from '../../core/hplsql/runtime/processes';
import { Child, ChildEndedError } from '../../core/process/child';
import { runProgram } from '../../core/process/program';
import type { ItemService } from '../../core/run/items/service';
import { folderWith } from '../support/folders';
import { LOOPBACK } from '../servers/process';
import { dist } from '../support/paths';

const onWindows = process.platform === 'win32';

/** A shell script that starts a program, as `hive` starts Java. The program holds a socket for as long as it lives. */
async function wrappedProgram() {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const cwd = folderWith({
    'load.js': `require('net').connect(${(server.address() as AddressInfo).port}, '${LOOPBACK}').resume()`,
    'load.cmd': '@node load.js\r\n',
    load: '#!/bin/sh\nnode load.js\nexit\n',
  });
  chmodSync(path.join(cwd, 'load'), 0o755);
  const started = once(server, 'connection').then(([socket]: Socket[]) => {
    onTestFinished(() => void socket!.destroy());
    server.close();
    return { ended: new Promise((resolve) => socket!.on('error', () => {}).on('close', () => resolve('ended'))) };
  });
  const command = onWindows ? 'load.cmd' : './load';
  const script = {
    dialect: 'hplsql',
    text: `HOST '${command}';`,
    file: 'a',
    firstLine: 1,
    workingDirectory: cwd,
  } as const;
  return { cwd, command, started, item: { script, id: '1', assignment: null } };
}

describe('a program', () => {
  test('gets its input and arguments as they are, and gives its lines and status', async () => {
    const cwd = folderWith({
      'echo.js': `console.error(process.argv.slice(2).join('|')); process.exitCode = 4; process.stdin.pipe(process.stdout)`,
    });
    const lines = { stdout: [] as string[], stderr: [] as string[] };
    const onLine = (line: string, stream: keyof typeof lines) => void lines[stream].push(line);
    expect(await runProgram(['node', 'echo.js', 'a b', '%PATH% & "c"'], { cwd, input: 'é\r\n\r\nb', onLine })).toBe(4);
    expect(lines).toEqual({ stdout: ['é', '', 'b'], stderr: ['a b|%PATH% & "c"'] });
  });

  test('that is missing is named', async () => {
    await expect(runProgram(['no-such-program'], { cwd: folderWith({}), onLine() {} })).rejects.toThrow(
      'The program no-such-program cannot be run: it is not on the PATH.',
    );
  });

  test('is split at spaces, and on Windows not inside quotes', () => {
    const command = String.raw` "C:\Program Files\7z.exe"  a -o"D:\a b" "" `;
    expect(wordsOf(command, 'win32')).toEqual([String.raw`C:\Program Files\7z.exe`, 'a', String.raw`-oD:\a b`, '']);
    expect(wordsOf(' echo "a b" ', 'linux')).toEqual(['echo', '"a', 'b"']);
  });
});

describe('what a shell script has started ends', () => {
  test('on a cancel', async () => {
    const { cwd, command, started } = await wrappedProgram();
    const cancel = new AbortController();
    const status = runProgram([command], { cwd, signal: cancel.signal, onLine() {} });
    const { ended } = await started;
    cancel.abort();
    expect([await status, await ended]).toEqual([null, 'ended']);
  });

  test('when the process that runs the HPL/SQL is killed', async () => {
    const { item, started } = await wrappedProgram();
    const host = new Child<ItemService>(path.join(dist, 'item-host.js'));
    const call = host.call('run', item);
    const { ended } = await started;
    host.kill();
    await expect(call).rejects.toThrow(ChildEndedError);
    expect(await ended).toBe('ended');
  });

  test('when that process loses its parent', async () => {
    const { item, started } = await wrappedProgram();
    const parent = `const { Child } = require(${JSON.stringify(path.join(dist, 'child.js'))});
      new Child(${JSON.stringify(path.join(dist, 'item-host.js'))}).call('run', ${JSON.stringify(item)})`;
    const child = fork(path.join(folderWith({ 'parent.js': parent }), 'parent.js'), { execArgv: [] });
    const { ended } = await started;
    child.kill('SIGKILL');
    expect(await ended).toBe('ended');
  });
});
