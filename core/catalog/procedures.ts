/** Calls a procedure of the catalog. Every argument goes by name, as a parameter. */
import type { Connection, QueryParameter } from '../databases/connection';
import type { Row } from '../databases/query';
import { checkLength, MAX_LENGTHS } from './names';
import type { TypedValue } from './parameter-values';
import { catalogQuery, text } from './sql';

/** An argument that is undefined keeps the procedure's default. A `TypedValue` is for a sql_variant. */
export type Arguments = Record<string, string | number | boolean | bigint | Uint8Array | TypedValue | undefined>;

interface CallOptions {
  /** A bigint OUTPUT parameter, whose value comes back in the column `output`. */
  output?: string;
  timeoutSeconds?: number;
}

/** The server would cut a longer argument without a word, and might then act on another object. */
function maxLengthOf(argument: string): number | undefined {
  if (argument === 'package_name' || argument === 'object_name') return MAX_LENGTHS.package;
  if (argument.endsWith('description')) return MAX_LENGTHS.description;
  return /_(name|folder)$/.test(argument) ? MAX_LENGTHS.name : undefined;
}

function parameterOf(name: string, value: Exclude<Arguments[string], TypedValue | undefined>): QueryParameter {
  if (value instanceof Uint8Array) return { name, type: 'varbinary(max)', value };
  if (typeof value === 'bigint') return { name, type: 'bigint', value: String(value) };
  if (typeof value !== 'string') return { name, type: typeof value === 'number' ? 'int' : 'bit', value };
  const maxLength = maxLengthOf(name);
  if (maxLength) checkLength(`The ${name.replaceAll('_', ' ')}`, value, maxLength);
  return text(name, value);
}

/** Gives the first row that the procedure returns, or else one with its `output`. */
export async function callCatalog(
  connection: Connection,
  procedure: string,
  args: Arguments,
  { output, timeoutSeconds }: CallOptions = {},
): Promise<Row> {
  const declarations = ['@result int', '@output bigint'];
  const assignments: string[] = [];
  const parameters: QueryParameter[] = [];
  for (const [name, value] of Object.entries(args)) {
    if (value === undefined) continue;
    assignments.push(`@${name} = @${name}`);
    if (typeof value === 'object' && 'sqlType' in value) {
      declarations.push(`@${name} ${value.sqlType} = CAST(@${name}_text AS ${value.sqlType})`);
      parameters.push(text(`${name}_text`, value.text));
    } else parameters.push(parameterOf(name, value));
  }
  if (output) assignments.push(`@${output} = @output OUTPUT`);
  const sql = `DECLARE ${declarations.join(', ')};
    EXEC @result = catalog.${procedure} ${assignments.join(', ')};
    SELECT @result AS result, @output AS [output]`;
  const [row] = await catalogQuery(connection, sql, parameters, timeoutSeconds);
  // Some failures raise nothing, and only return 1.
  if (!row || row['result'])
    throw new Error(`catalog.${procedure} failed without an error. Its cause may be in catalog.operation_messages.`);
  return row;
}
