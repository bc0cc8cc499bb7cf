import spawn from 'cross-spawn';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import which from 'which';
import { messageOf } from '../errors';
import { signalTree } from './tree';

interface ProgramOptions {
  cwd: string;
  input?: string;
  /** Stops the program, and those that it has started. */
  signal?: AbortSignal;
  /** The next line of that stream waits for this. */
  onLine(line: string, stream: 'stdout' | 'stderr'): void | Promise<void>;
}

/** cross-spawn would hand an unknown name to cmd.exe, and report any failure of `del` or `copy` as a missing program. */
function requireOnWindows(program: string, cwd: string): void {
  if (![path.resolve(cwd, program), program].some((name) => which.sync(name, { nothrow: true })))
    throw new Error('it is not on the PATH. Put cmd /c before a command of cmd.exe');
}

/** Runs a user's program without a shell. Gives its exit status, or null if it was stopped. */
export async function runProgram(
  [program = '', ...args]: readonly string[],
  { cwd, input, signal, onLine }: ProgramOptions,
): Promise<number | null> {
  if (signal?.aborted) return null;
  const refuse = (cause: unknown): never => {
    const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    const reason = isMissing ? 'it is not on the PATH' : messageOf(cause);
    throw new Error(`The program ${program} cannot be run: ${reason}.`, { cause });
  };
  let child: ChildProcess;
  try {
    if (process.platform === 'win32') requireOnWindows(program, cwd);
    // On Windows `hplsql`, `hive` and `hdfs` are .cmd files, which Node's own spawn cannot start.
    child = spawn(program, args, { cwd, windowsHide: true, stdio: [input === undefined ? 'ignore' : 'pipe'] });
  } catch (error) {
    return refuse(error);
  }
  // A program that ends without reading its input is judged by its status.
  child.stdin?.on('error', () => {}).end(input);
  const relay = async (stream: 'stdout' | 'stderr'): Promise<void> => {
    for await (const line of createInterface({ input: child[stream]!, crlfDelay: Infinity, signal }))
      await onLine(line, stream);
  };
  const stop = (): void => signalTree(child, 'SIGTERM');
  signal?.addEventListener('abort', stop);
  try {
    const [[status]] = await Promise.all([
      once(child, 'exit', { signal }).catch(refuse),
      relay('stdout'),
      relay('stderr'),
    ]);
    return signal?.aborted ? null : (status as number | null);
  } catch (error) {
    if (signal?.aborted) return null;
    stop();
    throw error;
  } finally {
    signal?.removeEventListener('abort', stop);
  }
}
