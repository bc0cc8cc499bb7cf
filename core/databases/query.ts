import { DatabaseError, type Cell, type Connection, type QueryOptions, type QueryParameter } from './connection';

export type Row = Record<string, Cell>;

/** Runs a small query to its end and returns every result set, with rows keyed by column name. Throws its first error. */
export async function queryAll(connection: Connection, sql: string, options?: QueryOptions): Promise<Row[][]> {
  const sets: Row[][] = [];
  let names: string[] = [];
  let firstError: DatabaseError | undefined;
  for await (const event of connection.execute(sql, options)) {
    if (event.kind === 'columns') {
      names = event.columns.map((column) => column.name);
      sets.push([]);
    } else if (event.kind === 'rows') {
      const set = sets.at(-1);
      for (const row of event.rows) set?.push(Object.fromEntries(names.map((name, i) => [name, row[i] ?? null])));
    } else if (event.kind === 'error') {
      firstError ??= event.error;
    }
  }
  if (firstError) throw firstError;
  return sets;
}

/** The first result set of `queryAll`. */
export async function query(connection: Connection, sql: string, options?: QueryOptions): Promise<Row[]> {
  return (await queryAll(connection, sql, options))[0] ?? [];
}

const TIMEOUT_SECONDS = 60;

/** One of our own queries: it has a time-out, and a refusal gains the next step listed for its error number. */
export async function advisedQueryAll(
  connection: Connection,
  sql: string,
  parameters: QueryParameter[] | undefined,
  nextSteps: Record<number, string>,
  timeoutSeconds = TIMEOUT_SECONDS,
): Promise<Row[][]> {
  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    return await queryAll(connection, sql, { parameters, signal });
  } catch (error) {
    if (error === signal.reason) {
      throw new DatabaseError(`The server did not answer within ${timeoutSeconds} seconds. Check its load.`, {
        connectionLost: true,
      });
    }
    const next = error instanceof DatabaseError && nextSteps[error.details.number ?? 0];
    throw next ? new DatabaseError(`${error.message} ${next} (Error ${error.details.number})`, error.details) : error;
  }
}

/** The first result set of `advisedQueryAll`. */
export async function advisedQuery(...args: Parameters<typeof advisedQueryAll>): Promise<Row[]> {
  return (await advisedQueryAll(...args))[0] ?? [];
}
