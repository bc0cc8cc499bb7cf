import type { Cell, Connection, QueryParameter } from '../databases/connection';
import { advisedQuery, type Row } from '../databases/query';
import { NEXT_STEPS } from './errors';
import { checkLength, MAX_LENGTHS } from './names';

/** Catalog ids are bigint. They are kept as text, and never compared for order. */
export type Id = string;

export function text(name: string, value: string): QueryParameter {
  checkLength(`The ${name.replaceAll('_', ' ')}`, value, MAX_LENGTHS.text);
  return { name, type: `nvarchar(${MAX_LENGTHS.text})`, value };
}

export const bigint = (name: string, value: Id | null): QueryParameter => ({ name, type: 'bigint', value });

/** A SQL expression for a datetimeoffset as text, with its offset and all seven digits. */
export const timeAsText = (column: string): string => `CONVERT(nvarchar(34), ${column}, 121)`;

export function optionalText(cell: Cell | undefined): string | undefined {
  return cell === null || cell === undefined ? undefined : String(cell);
}

/**
 * Runs one batch in SSISDB. Names have two parts, because Azure allows no others, and views are read WITH (NOLOCK),
 * because a reader would otherwise wait on every running package.
 */
export function catalogQuery(
  connection: Connection,
  sql: string,
  parameters?: QueryParameter[],
  timeoutSeconds?: number,
): Promise<Row[]> {
  return advisedQuery(connection, sql, parameters, NEXT_STEPS, timeoutSeconds);
}

/**
 * One SELECT on what the execution `id` has logged, which it knows as `@id`. A plan made for a cursor at the table's end,
 * or for a huge run, reads the table by its key. The server would keep that plan, and scan all history for the next run.
 */
export function logQuery(connection: Connection, id: Id, sql: string, ...parameters: QueryParameter[]): Promise<Row[]> {
  return catalogQuery(connection, `${sql} OPTION (OPTIMIZE FOR UNKNOWN)`, [bigint('id', id), ...parameters]);
}
