/** The options that say where the queue is. */
import { InvalidArgumentError, Option, type Command } from 'commander';
import { connectSqlServer } from '../../../core/databases/sqlserver/connect';
import { messageOf } from '../../../core/errors';
import { databaseAtUrl, isUrl, type QueueDatabase } from '../../../core/queue/database';
import { Link } from '../../../core/queue/link';
import { checkRoles, parseTableName, ROLES, type Mapping } from '../../../core/queue/mapping';
import { settingsFrom, type ConnectionOptions } from '../../connection';
import { UsageError } from '../../exit';

export interface QueueOptions extends ConnectionOptions {
  table?: string;
  column?: string[];
}

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function numberFrom(least: number, most: number, form = /^\d+$/): (text: string) => number {
  return (text) => {
    if (form.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

export function queueCommand(queue: Command, name: string, description: string): Command {
  const connection =
    'an ADO.NET string, or a postgres://, mysql:// or mariadb:// URL; the variable keeps it out of the process list';
  return queue
    .command(name)
    .description(description)
    .addOption(new Option('--connection <string>', connection).env('ETLOPS_CONNECTION'))
    .option('--table <name>', 'the queue (default: work_queue)')
    .option('--column <ROLE=NAME>', `the column that stands for ${ROLES.join(', ')} (repeatable)`, collect);
}

/** What `read` refuses is wrong usage. */
export function checked<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

export function databaseFrom(options: ConnectionOptions): QueueDatabase {
  const { connection = '' } = options;
  if (isUrl(connection)) return checked(() => databaseAtUrl(connection));
  const settings = settingsFrom(options);
  return { kind: 'sqlserver', connect: () => connectSqlServer(settings) };
}

export function mappingFrom({ table, column = [] }: QueueOptions): Mapping {
  return checked(() => {
    const columns = Object.fromEntries(column.map((text) => text.split(/=(.*)/s, 2)));
    checkRoles(columns);
    if (table !== undefined) parseTableName(table);
    return { table, columns };
  });
}

export async function withLink(
  options: QueueOptions,
  work: (link: Link, mapping: Mapping) => Promise<void>,
): Promise<void> {
  const [link, mapping] = [new Link(databaseFrom(options)), mappingFrom(options)];
  await work(link, mapping).finally(() => link.close());
}
