import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { UsageError } from './exit';

/** The files and folders that arguments name. No shell on Windows fills in `*` and `?` in a name, so that is done here. */
export async function existingPaths(given: string[]): Promise<string[]> {
  return (await Promise.all(given.map(async (name) => (existsSync(name) ? [name] : matchesOf(name))))).flat();
}

async function matchesOf(given: string): Promise<string[]> {
  const [folder, name] = [path.dirname(given), path.basename(given)];
  if (!/[*?]/.test(name) || !existsSync(folder)) throw new UsageError(`${given} does not exist.`);
  const source = name.replace(/\*+|[?$()+.[\\\]^{|}]/g, (mark) =>
    mark[0] === '*' ? '.*' : mark === '?' ? '.' : `\\${mark}`,
  );
  const pattern = new RegExp(`^${source}$`, 'iu');
  const found = (await readdir(folder)).filter((entry) => pattern.test(entry));
  if (found.length === 0) throw new UsageError(`Nothing matches ${given}.`);
  return found.sort().map((entry) => path.join(folder, entry));
}
