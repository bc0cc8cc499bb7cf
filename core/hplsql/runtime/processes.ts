import { messageOf } from '../../errors';
import { Fault } from '../errors';
import { toText } from '../values/types';
import { text, type Value } from '../values/value';
import type { Runtime } from './runtime';

/** Runs a program without a shell, passes its output on, and returns its exit status. */
export async function runForScript(runtime: Runtime, program: string, args: string[]): Promise<number> {
  const { runProgram } = await import('../../process/program');
  const status = await runProgram([program, ...args], {
    cwd: runtime.options.workingDirectory,
    signal: runtime.signal,
    onLine: (line, stream) => (stream === 'stdout' ? runtime.print(line) : runtime.notice(line)),
  }).catch((error: unknown) => {
    throw new Fault(messageOf(error));
  });
  runtime.signal?.throwIfAborted();
  return status ?? 1;
}

/** On Windows, where paths have spaces, double quotes hold a word together. */
export function wordsOf(command: string, platform = process.platform): string[] {
  if (platform !== 'win32') return command.match(/\S+/g) ?? [];
  return command.match(/(?:"[^"]*"?|[^\s"])+/g)?.map((word) => word.replaceAll('"', '')) ?? [];
}

export async function host(runtime: Runtime, command: Value, line: number): Promise<void> {
  runtime.trace(line, `HOST Command: ${text(command)}`);
  if (runtime.options.dryRun) return runtime.notice(`Ln:${line} HOST is not run: ${text(command)}`);
  runtime.hostCode.value = 1;
  const [program, ...args] = wordsOf(toText(command) ?? '');
  if (!program) throw new Fault('HOST was given no command.');
  runtime.hostCode.value = await runForScript(runtime, program, args);
  runtime.trace(line, `HOST Process exit code: ${runtime.hostCode.value}`);
}

export async function hive(runtime: Runtime, values: Value[], line: number): Promise<void> {
  const args = values.map(text);
  runtime.trace(line, `HIVE Parameters: ${['hive', ...args].join(' ')}`);
  if (runtime.offline) return;
  await runtime.databases.askForCommand('hive', ['HIVE', ...args].join(' '));
  const status = await runForScript(runtime, 'hive', args);
  runtime.hostCode.value = status;
  runtime.trace(line, `HIVE Process exit code: ${status}`);
  if (status !== 0) throw new Fault(`hive ended with status ${status}.`);
}
