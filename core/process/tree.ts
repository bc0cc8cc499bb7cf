/** Ends a process with the programs under it. `hive` and `hplsql` are scripts, and the work is done by what they start. */
import { spawnSync, type ChildProcess } from 'node:child_process';
import path from 'node:path';

/** Windows has neither signals nor groups. Only this finds a process's descendants, and only while that process lives. */
export function taskkillCommand(pid: number): [program: string, args: string[]] | undefined {
  if (process.platform !== 'win32') return undefined;
  const program = path.join(process.env['SystemRoot'] ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  return [program, ['/pid', `${pid}`, '/t', '/f']];
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has ended.
  }
}

/** Reaches a detached process, and the programs that it and they have started. It does nothing on Windows. */
export function signalGroup(leader: number, signal: NodeJS.Signals): void {
  send(-leader, signal);
}

function descendantsOf(pid: number): number[] {
  const listing = spawnSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8' }).stdout ?? '';
  const pairs = [...listing.matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family) for (const [, child, parent] of pairs) if (+parent! === member) family.add(+child!);
  return [...family].slice(1);
}

/** Synchronous, since the caller may be about to exit. On Windows any signal ends them at once. */
export function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  // The number of a process that has ended may be another's by now.
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const taskkill = taskkillCommand(child.pid);
  if (taskkill) spawnSync(...taskkill, { windowsHide: true });
  const descendants = taskkill ? [] : descendantsOf(child.pid);
  // A script first, or it would go on to its next line.
  child.kill(signal);
  for (const pid of descendants) send(pid, signal);
}
