import { statSync } from 'node:fs';
import path from 'node:path';

export const SITE_FILE = 'hplsql-site.xml';

export function firstFile(candidates: readonly string[]): string | undefined {
  return candidates.find((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Never in a parent folder: a stray file there must not decide which database a load writes to. */
export function findSiteFile(workingDirectory: string, scriptFile?: string): string | undefined {
  const { HPLSQL_CONF_DIR, HIVE_CONF_DIR } = process.env;
  const folders = [workingDirectory, scriptFile && path.dirname(scriptFile), HPLSQL_CONF_DIR, HIVE_CONF_DIR];
  return firstFile(folders.flatMap((folder) => (folder ? [path.resolve(workingDirectory, folder, SITE_FILE)] : [])));
}

/** The file that runs before every script. */
export function findStartupFile(workingDirectory: string): string | undefined {
  return firstFile(['.hplsqlrc', 'hplsqlrc'].map((name) => path.join(workingDirectory, name)));
}

/** Where INCLUDE and `:r` look, in order. A script from Windows finds its files anywhere. */
export function includeCandidates(target: string, workingDirectory: string, includingFile?: string): string[] {
  const folders = includingFile ? [workingDirectory, path.dirname(includingFile)] : [workingDirectory];
  return [...new Set(folders.map((folder) => path.resolve(folder, target.replaceAll('\\', '/'))))];
}

export function defaultLocalDatabase(workingDirectory: string): string {
  return path.join(workingDirectory, '.hplsql', 'local.duckdb');
}
