import spawn from 'cross-spawn';
import type { SpawnOptions } from 'node:child_process';
import path from 'node:path';
import which from 'which';
import { root } from './paths';

/** The first of these programs that is on the PATH, or exists at its absolute path. */
export function findProgram(...candidates: string[]): string | undefined {
  return candidates.map((name) => which.sync(name, { nothrow: true })).find((found) => found !== null);
}

/** Resolves to whether the program succeeded. */
export function run(program: string, args: string[], options: SpawnOptions = {}): Promise<boolean> {
  return new Promise((resolve) => {
    spawn(program, args, { cwd: root, stdio: 'inherit', ...options })
      .on('error', () => resolve(false))
      .on('close', (status) => resolve(status === 0));
  });
}

/** Runs a script from node_modules directly, since Windows can start the wrappers in .bin only through a shell. */
export function runPackageScript(script: string, args: string[], options?: SpawnOptions): Promise<boolean> {
  return run(process.execPath, [path.join(root, 'node_modules', script), ...args], options);
}

export function build(): Promise<boolean> {
  return run(process.execPath, ['--import', 'tsx', path.join(root, 'scripts/build.ts')]);
}
