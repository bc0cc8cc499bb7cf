import { condition, type Fault } from '../errors';
import type { Runtime } from '../runtime/runtime';
import type { Eventually } from '../runtime/tasks';
import type { Target, Variable } from '../runtime/variables';
import { Row } from '../values/composite';
import type { Truth } from '../values/logic';
import { toCount } from '../values/types';
import { Handle, type Value } from '../values/value';
import type { Sql } from './databases';
import { collect, openQuery, store, traceColumn } from './queries';
import type { Result } from './result';

export class Cursor extends Handle {
  readonly kind = 'CURSOR';
  /** Present while the cursor is open. */
  result: Result | undefined;
  /** Whether the last FETCH gave a row; NULL before the first. */
  found: Truth = null;
  /** What the last FETCH of one row gave. */
  row: Value[] | undefined;

  /** `returnsTo` is the procedure whose caller may claim the cursor. */
  constructor(
    readonly name: string,
    readonly query?: () => Eventually<Sql>,
    readonly returnsTo?: string,
  ) {
    super();
  }

  /** The cursor that a variable holds, made if it holds none. */
  static in(variable: Variable, name: string): Cursor {
    return variable.value instanceof Cursor ? variable.value : (variable.set(new Cursor(name)) as Cursor);
  }

  close(): void {
    this.result?.close();
    this.result = this.row = undefined;
    this.found = null;
  }
}

function invalid(message: string): Fault {
  return condition('INVALID_CURSOR', message);
}

export function findCursor(runtime: Runtime, { value }: Variable, name: string, line: number): Cursor {
  if (value instanceof Cursor) return value;
  const message = `Cursor not ${value === null ? 'open' : 'found'}: ${name}`;
  runtime.trace(line, message);
  throw invalid(message);
}

export function declaredQuery({ query, name }: Cursor): Eventually<Sql> {
  if (!query) throw invalid(`The cursor ${name} has no query of its own. Write OPEN ${name} FOR ...`);
  return query();
}

export async function openCursor(runtime: Runtime, sql: Sql, cursor: Cursor, line: number): Promise<void> {
  runtime.trace(line, `${cursor.name}: ${sql.text}`);
  cursor.close();
  cursor.result = await openQuery(runtime, sql);
  if (cursor.returnsTo === undefined) return;
  const { returnedCursors } = runtime;
  returnedCursors.set(cursor.returnsTo, [...(returnedCursors.get(cursor.returnsTo) ?? []), cursor]);
}

export function claimCursor(runtime: Runtime, procedure: string): Cursor {
  const cursor = runtime.returnedCursors.get(procedure)?.shift();
  if (!cursor) throw invalid(`${procedure} has left no open cursor to claim.`);
  return cursor;
}

export function closeCursor(runtime: Runtime, variable: Variable): void {
  const cursor = variable.get();
  if (cursor instanceof Cursor) cursor.close();
  runtime.succeed();
}

export function cursorAttribute(variable: Variable, attribute: 'ISOPEN' | 'FOUND' | 'NOTFOUND'): Value {
  const cursor = variable.get();
  if (cursor !== null && !(cursor instanceof Cursor)) throw invalid(`${variable.name} is not a cursor.`);
  if (attribute === 'ISOPEN') return cursor?.result !== undefined;
  const found = cursor?.found ?? null;
  return found === null ? null : found === (attribute === 'FOUND');
}

function resultOf({ result, name }: Cursor): Result {
  if (!result) throw invalid(`Cursor not open: ${name}`);
  return result;
}

/** Waits only when the next row has not arrived yet. */
export function fetchOne(
  runtime: Runtime,
  cursor: Cursor,
  targets: readonly Target[],
  line: number,
  raisesNotFound: boolean,
): void | Promise<void> {
  const result = resultOf(cursor);
  const deliver = (row: Value[] | undefined): void => {
    cursor.row = row;
    cursor.found = row !== undefined;
    if (row) return store(runtime, result, row, targets, line);
    runtime.setStatus(100, '01000');
    const end = raisesNotFound && condition('NO_DATA_FOUND', 'FETCH found no row.');
    if (end && runtime.handlers.resumesAfter(end)) throw end;
  };
  const row = result.take();
  return row ? deliver(row) : result.next().then(deliver);
}

export async function fetchMany(
  runtime: Runtime,
  cursor: Cursor,
  targets: readonly Target[],
  limit?: Value,
): Promise<void> {
  cursor.row = undefined;
  const most = limit === undefined ? Infinity : toCount(limit, 'The LIMIT');
  cursor.found = (await collect(runtime, resultOf(cursor), targets, most)) > 0;
  if (!cursor.found) runtime.setStatus(100, '01000');
}

/** The rows of a FOR loop. */
class LoopRows {
  private count = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly result: Result,
    private readonly line: number,
  ) {}

  take(): Row | undefined {
    return this.rowOf(this.result.take());
  }

  async refill(): Promise<Row | undefined> {
    const row = this.rowOf(await this.result.next());
    if (row) return row;
    this.runtime.rowCount.value = this.count;
    this.runtime.succeed();
    return undefined;
  }

  close(): void {
    this.result.close();
  }

  private rowOf(values: Value[] | undefined): Row | undefined {
    if (!values) return undefined;
    const { runtime, result, line } = this;
    this.count++;
    if (runtime.tracing)
      result.columns.forEach(({ name }, at) => traceColumn(runtime, result, at, name, values[at] as Value, line));
    return new Row(result.shape, values);
  }
}

export async function loopOver(runtime: Runtime, sql: Sql, line: number): Promise<LoopRows> {
  runtime.trace(line, sql.text);
  const result = await openQuery(runtime, sql);
  runtime.trace(line, 'SELECT completed successfully');
  return new LoopRows(runtime, result, line);
}
