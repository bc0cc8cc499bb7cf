import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Cell, DatabaseKind } from '../../databases/connection';
import { replaceFile } from '../../files/replace';
import { localPath } from '../builtins/files';
import { Fault } from '../errors';
import { runForScript } from '../runtime/processes';
import type { Runtime } from '../runtime/runtime';
import { toCount } from '../values/types';
import { text, type Value } from '../values/value';
import { cellText } from './cells';
import { dialectOf, type Render, type Sql } from './databases';
import { computedName, literal, type Dialect } from './dialect';
import { findProfile } from './profiles';
import { openQuery } from './queries';
import type { Result } from './result';
import { TextOutput } from './text-output';

interface CopyOptions {
  target: Value;
  hdfs: boolean;
  delimiter: Value | undefined;
  /** The table that the file's INSERT statements name. */
  sqlInsert: string | undefined;
  profile: string | undefined;
  batchSize: Value | undefined;
  line: number;
}

const MOST_ROWS_IN_VALUES: Partial<Record<DatabaseKind, number>> = { sqlserver: 1000, oracle: 1, teradata: 1 };
/** cmd.exe takes 8,191, and other systems at least 128 KB. Each command costs a start of Java. */
const MOST_COMMAND_CHARACTERS = process.platform === 'win32' ? 6000 : 100_000;
const ESCAPES: Record<string, string> = { t: '\t', n: '\n', r: '\r', '\\': '\\' };

/** Reads Java's escapes, as in `'\t'` and `'\001'`. */
function unescaped(written: string): string {
  return written.replace(
    /\\(?:u([\da-f]{4})|([0-7]{1,3})|([tnr\\]))/gi,
    (all, hex?: string, octal?: string, letter = '') =>
      (hex ?? octal)
        ? String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal as string, 8))
        : (ESCAPES[letter] ?? all),
  );
}

async function writeRows(
  result: Result,
  file: string,
  { delimiter, sqlInsert }: CopyOptions,
  dialect: Dialect,
): Promise<number> {
  const separator = delimiter === undefined ? '\t' : unescaped(text(delimiter));
  const { columns } = result;
  const quote = (cell: Cell, position: number): string => literal(cellText(cell, columns[position]), dialect);
  const insert = (row: Cell[]): Cell[] => [`INSERT INTO ${sqlInsert} VALUES (${row.map(quote).join(', ')});`];
  const handle = await (await import('node:fs/promises')).open(file, 'w');
  const output = new TextOutput(handle);
  let count = 0;
  try {
    for (let rows = await result.nextCells(); rows; rows = await result.nextCells()) {
      await output.addRows(sqlInsert ? rows.map(insert) : rows, columns, separator);
      count += rows.length;
    }
    await output.finish();
  } finally {
    await handle.close();
  }
  return count;
}

async function hdfs(runtime: Runtime, args: string[]): Promise<void> {
  const status = await runForScript(runtime, 'hdfs', ['dfs', ...args]);
  if (status !== 0) throw new Fault(`hdfs dfs ${args.join(' ')} ended with status ${status}.`);
}

/** Never read as an option of `hdfs`. */
function hdfsPath(target: Value): string {
  return text(target).replace(/^-/, './-');
}

async function toFile(runtime: Runtime, result: Result, options: CopyOptions, dialect: Dialect): Promise<number> {
  const target = text(options.target);
  runtime.trace(options.line, `Query executed: ${result.columns.length} columns, output file: ${target}`);
  const write = (file: string): Promise<number> => writeRows(result, file, options, dialect);
  if (!options.hdfs) return replaceFile(localPath(runtime.options.workingDirectory, target), write);
  const folder = mkdtempSync(path.join((await import('node:os')).tmpdir(), 'hplsql-'));
  try {
    const file = path.join(folder, 'rows');
    const count = await write(file);
    await hdfs(runtime, ['-put', '-f', file, hdfsPath(target)]);
    return count;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function tuples(rows: readonly Value[][], dialect: Dialect): string {
  let sql = '';
  for (const row of rows) {
    for (let i = 0; i < row.length; i++) sql += (i > 0 ? ', ' : sql ? '), (' : '(') + literal(row[i] as Value, dialect);
  }
  return `${sql})`;
}

async function toTable(runtime: Runtime, result: Result, options: CopyOptions): Promise<number> {
  const { databases } = runtime;
  runtime.trace(options.line, `SELECT executed: ${result.columns.length} columns`);
  const binary = result.columns.find(({ kind }) => kind === 'binary');
  if (binary) throw new Fault(`COPY cannot put the binary column ${binary.name} into a table.`);
  const table = computedName(options.target);
  const asked = Math.max(toCount(options.batchSize ?? 1000, 'BATCHSIZE'), 1);
  const size = Math.min(asked, MOST_ROWS_IN_VALUES[findProfile(runtime, options.profile).kind] ?? asked);
  let count = 0;
  const nextInsert = async (): Promise<Sql | undefined> => {
    const rows = await result.some(size);
    count += rows.length;
    const render: Render = (context) => `INSERT INTO ${context.table(table)} VALUES ${tuples(rows, context.dialect)}`;
    return rows.length > 0 ? databases.prepare({ tables: [], render }, [], options.profile) : undefined;
  };
  for (let insert = await nextInsert(); insert; insert = await nextInsert()) await databases.run(insert);
  return count;
}

export async function copy(runtime: Runtime, sql: Sql, options: CopyOptions): Promise<void> {
  if (options.target === null) throw new Fault('The target of COPY is NULL.');
  if (runtime.offline) return runtime.databases.run(sql);
  if (options.hdfs) await runtime.databases.askForCommand('hdfs', `COPY TO HDFS ${text(options.target)}`);
  const result = await openQuery(runtime, sql);
  try {
    const count = await (options.profile
      ? toTable(runtime, result, options)
      : toFile(runtime, result, options, dialectOf(sql.profile)));
    runtime.rowCount.value = count;
    runtime.notice(`Ln:${options.line} COPY completed: ${count} row(s)`);
  } finally {
    result.close();
  }
}

/** Divides files so that no command is too long. */
function commandLines(files: string[]): string[][] {
  const longest = files.reduce((most, { length }) => Math.max(most, length + 3), 1);
  const size = Math.ceil(MOST_COMMAND_CHARACTERS / longest);
  return Array.from({ length: Math.ceil(files.length / size) }, (_, i) => files.slice(i * size, (i + 1) * size));
}

export async function copyFromLocal(
  runtime: Runtime,
  sources: Value[],
  target: Value,
  options: readonly string[],
): Promise<void> {
  if (runtime.offline) return runtime.notice('Not executed - offline mode set');
  await runtime.databases.askForCommand('hdfs', `COPY FROM LOCAL ${sources.map(text).join(', ')} TO ${text(target)}`);
  let status = 0;
  runtime.hostCode.value = 1;
  for (const source of sources) {
    const file = localPath(runtime.options.workingDirectory, text(source));
    try {
      if (!existsSync(file)) throw new Fault(`COPY FROM LOCAL found no ${file}.`);
      const isFolder = statSync(file).isDirectory();
      const contents = isFolder ? readdirSync(file).map((name) => path.join(file, name)) : [file];
      if (isFolder || sources.length > 1) await hdfs(runtime, ['-mkdir', '-p', hdfsPath(target)]);
      for (const files of commandLines(contents))
        await hdfs(runtime, ['-put', ...(options.includes('OVERWRITE') ? ['-f'] : []), ...files, hdfsPath(target)]);
      if (options.includes('DELETE')) for (const copied of contents) rmSync(copied, { recursive: true });
    } catch (error) {
      if (!(error instanceof Fault) || !options.includes('IGNORE')) throw error;
      runtime.notice(error.message);
      status = 1;
    }
  }
  runtime.hostCode.value = status;
}
