import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from './exit';

/** The files and folders that arguments name. No shell on Windows fills in `*` and `?`, so that is done here. */
export async function existingPaths(given: string[]): Promise<string[]> {
  return (await Promise.all(given.map(async (name) => (existsSync(name) ? [name] : matchesOf(name))))).flat();
}

async function matchesOf(name: string): Promise<string[]> {
  const wildcard = name.search(/[*?]/);
  if (wildcard < 0) throw new UsageError(`${name} does not exist.`);
  const slashed = name.replaceAll(path.sep, '/');
  const folder = name.slice(0, slashed.lastIndexOf('/', wildcard) + 1);
  const { escapePath, glob } = await import('tinyglobby');
  const pattern = slashed.slice(folder.length).replace(/[^*?/]+/g, escapePath);
  const found = await glob(pattern, { cwd: path.resolve(folder), caseSensitiveMatch: false });
  if (found.length === 0) throw new UsageError(`No file matches ${name}.`);
  return found.sort().map((file) => path.join(folder, file));
}
