import type { DuckDBInstance } from '@duckdb/node-api';
import { closeSync, openSync } from 'node:fs';
import { messageOf } from '../../errors';

type DuckDb = typeof import('@duckdb/node-api');

const NO_DOWNLOADS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
};

/** From `openDuckDb`, when it fails only because another process has the file open. */
export class HeldElsewhere extends Error {}

function isHeld(file: string, failure: unknown): boolean {
  if (process.platform !== 'win32') return /Could not set lock/i.test(messageOf(failure));
  // Windows translates its message. Elsewhere, closing the file would drop this process's own lock.
  try {
    closeSync(openSync(file, 'r+'));
    return /already open in|used by another process/i.test(messageOf(failure));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EBUSY';
  }
}

/** Loads the native module, which everything else must work without. */
export async function loadDuckDb(): Promise<DuckDb> {
  try {
    return await import('@duckdb/node-api');
  } catch (cause) {
    throw new Error(
      `The embedded database (DuckDB) cannot be loaded on ${process.platform}-${process.arch}. ` +
        `Install the build of ETL Ops made for this platform. (${messageOf(cause).split('\n')[0]})`,
      { cause },
    );
  }
}

/** Opens a database file, or `:memory:`. `settings` are DuckDB's own. Close the instance with `closeSync()`. */
export async function openDuckDb(file: string, settings: Record<string, string> = {}): Promise<DuckDBInstance> {
  const { DuckDBInstance } = await loadDuckDb();
  try {
    return await DuckDBInstance.create(file, { ...settings, ...NO_DOWNLOADS });
  } catch (cause) {
    const opening = `The embedded database ${file} cannot be opened:`;
    throw isHeld(file, cause)
      ? new HeldElsewhere(
          `${opening} another process is using it. Try again when the script that runs there has ended.`,
        )
      : new Error(`${opening} ${messageOf(cause)}`, { cause });
  }
}
