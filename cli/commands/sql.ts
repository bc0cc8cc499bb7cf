import type { Command } from 'commander';
import path from 'node:path';
import { messageOf } from '../../core/errors';
import { readTextFile } from '../../core/files/text';
import { printable } from '../../core/printable';
import type { ScriptEvent } from '../../core/run/session';
import { connectionOption, settingsFrom, type ConnectionOptions } from '../connection';
import { Exit, UsageError } from '../exit';
import { field, print } from '../output';
import { STOP_SIGNALS } from '../signals';

interface SqlOptions extends ConnectionOptions {
  file: string;
  variable?: string[];
  variables: boolean;
}

const STATUS = { succeeded: Exit.success, failed: Exit.failed, cancelled: Exit.failed, unknown: Exit.unknown };

export function addSqlCommand(program: Command): void {
  program
    .command('sql')
    .description('run a T-SQL script')
    .requiredOption('-f, --file <file>', 'the script')
    .option('-v, --variable <name=value...>', 'give $(name) a value')
    .option('--no-variables', 'send $(name) as it is written')
    .addOption(connectionOption())
    .action(runScript);
}

async function runScript(options: SqlOptions): Promise<void> {
  const settings = settingsFrom(options);
  const script = {
    text: readScript(options.file),
    file: path.resolve(options.file),
    firstLine: 1,
    workingDirectory: process.cwd(),
    variables: options.variables && Object.fromEntries((options.variable ?? []).map(splitAssignment)),
  };
  const { TsqlSession } = await import('../../core/run/tsql/session');
  const session = await TsqlSession.open(settings);
  const cancellation = new AbortController();
  for (const signal of STOP_SIGNALS) process.once(signal, () => cancellation.abort());
  try {
    const outcome = await session.run(script, report, cancellation.signal);
    process.exitCode = STATUS[outcome];
    if (outcome === 'cancelled') console.error('etlops: The script was cancelled.');
    if (session.state().inTransaction && outcome !== 'unknown') {
      console.error('etlops: The script left a transaction open, so it was rolled back.');
      process.exitCode = Exit.failed;
    }
  } finally {
    await session.close();
  }
}

function readScript(file: string): string {
  try {
    return readTextFile(file);
  } catch (error) {
    throw new UsageError(`The script ${file} cannot be read: ${messageOf(error)}`);
  }
}

function splitAssignment(text: string): [string, string] {
  const separator = text.indexOf('=');
  if (separator < 1) throw new UsageError('Write --variable name=value.');
  return [text.slice(0, separator), text.slice(separator + 1)];
}

function report(event: ScriptEvent): Promise<void> | void {
  switch (event.kind) {
    case 'columns':
      return print([event.columns.map(({ name }) => field(name)).join('\t')]);
    case 'rows':
      return print(event.rows.map((row) => row.map(field).join('\t')));
    case 'count':
      return print([`(${event.count} ${event.count === 1 ? 'row' : 'rows'} affected)`]);
    case 'message':
      return print([event.text]);
    case 'error':
      return console.error(printable(`${event.file ? `${event.file}:${event.line}` : 'etlops'}: ${event.text}`));
  }
}
