import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors';
import { CANCEL_SECONDS } from '../common/session';
import { DatabaseError, type QueryEvent, type QueryOptions } from '../connection';
import { toColumn, toRows } from './columns';
import { serverError, type OperationHandle, type OperationStatus, type Rpc } from './rpc';

const STATE = { initialized: 0, running: 1, finished: 2, cancelled: 3, error: 5, pending: 7, timedOut: 8 };
const UNFINISHED = [STATE.initialized, STATE.running, STATE.pending];
const PROGRESS_NOT_AVAILABLE = 2;
const STILL_EXECUTING = 2;
const FETCH_NEXT = 0;
const FETCH_LOG = 1;

const FIRST_FETCH_ROWS = 1000;
/** Hive's default limit. */
const MOST_FETCH_ROWS = 10_000;
const FETCH_BYTES = 1 << 20;
const LONGEST_POLL_MILLISECONDS = 500;

/** Runs one statement. A session can have several open at once. */
export async function* runOperation(
  rpc: Rpc,
  sessionHandle: object,
  statement: string,
  { parameters, signal, onProgress }: QueryOptions = {},
): AsyncGenerator<QueryEvent> {
  signal?.throwIfAborted();
  if (parameters?.length) throw new DatabaseError('HiveServer2 takes no parameters.');
  let operation: Operation | undefined;
  let cancelling: Promise<string | undefined> | undefined;
  const cancel = (): void => {
    cancelling = operation?.cancel();
    void rpc.hurry(CANCEL_SECONDS);
  };
  signal?.addEventListener('abort', cancel);
  try {
    // Hive 4 runs HPL/SQL only when there is a confOverlay.
    const request = { sessionHandle, statement, confOverlay: {}, runAsync: true };
    const { operationHandle } = await rpc.call('ExecuteStatement', request);
    operation = new Operation(rpc, operationHandle, signal);
    const status = yield* operation.wait(onProgress);
    if (status.hasResultSet ?? operationHandle.hasResultSet) yield* operation.results();
    else if ((status.numModifiedRows ?? 0) > 0) yield { kind: 'count', count: status.numModifiedRows! };
  } catch (error) {
    if (!signal?.aborted) throw error;
    const refusal = await (cancelling ??= operation?.cancel());
    if (refusal) yield { kind: 'message', text: `The statement may still be running on the server: ${refusal}` };
    throw signal.reason;
  } finally {
    signal?.removeEventListener('abort', cancel);
    await (cancelling ?? operation?.close());
  }
}

class Operation {
  private hasLog = true;
  private finished = false;

  constructor(
    private readonly rpc: Rpc,
    private readonly operationHandle: OperationHandle,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Yields the query's log until the query has ended. */
  async *wait(onProgress: QueryOptions['onProgress']): AsyncGenerator<QueryEvent, OperationStatus> {
    const { operationHandle, signal } = this;
    const started = Date.now();
    for (;;) {
      signal?.throwIfAborted();
      const status = await this.rpc.call('GetOperationStatus', { operationHandle, getProgressUpdate: !!onProgress });
      signal?.throwIfAborted();
      const progress = status.progressUpdateResponse;
      if (progress && progress.status !== PROGRESS_NOT_AVAILABLE) onProgress?.(progress.progressedPercentage);
      this.finished = !UNFINISHED.includes(status.operationState);
      yield* this.log();
      if (status.operationState === STATE.finished) return status;
      if (this.finished) throw failureOf(status);
      // Most servers hold the call until something changes. This is for those that answer at once.
      await sleep(Math.min((Date.now() - started) / 10, LONGEST_POLL_MILLISECONDS), undefined, { signal });
    }
  }

  async *results(): AsyncGenerator<QueryEvent> {
    const { operationHandle } = this;
    const { schema } = await this.rpc.call('GetResultSetMetadata', { operationHandle });
    const columns = schema?.columns.map(toColumn) ?? [];
    if (columns.length === 0) return;
    yield { kind: 'columns', columns };
    for (let next = this.fetch(FIRST_FETCH_ROWS); ;) {
      const { results, bytes, hasMoreRows, status } = await next;
      this.signal?.throwIfAborted();
      if (results?.binaryColumns?.length) {
        throw new DatabaseError('Set hive.server2.thrift.resultset.serialize.in.tasks=false to read this result.');
      }
      const rows = toRows(results, columns);
      // Hive's hasMoreRows is always false. Impala answers with no rows when they take more than ten seconds.
      if (rows.length === 0 && !hasMoreRows && status.statusCode !== STILL_EXECUTING) return;
      // The server prepares the next batch while the caller works on this one.
      next = this.fetch(Math.min(Math.ceil((rows.length * FETCH_BYTES) / bytes) || FIRST_FETCH_ROWS, MOST_FETCH_ROWS));
      next.catch(() => {});
      if (rows.length > 0) yield { kind: 'rows', rows };
    }
  }

  /** Gives the server's reason when it would not cancel. */
  async cancel(): Promise<string | undefined> {
    // A server can take long over this, and the session's own connection must stay free for cleaning up.
    const side = this.rpc.beside();
    const stop = async (rpc: Rpc): Promise<void> => {
      const request = { operationHandle: this.operationHandle };
      const calls = [rpc.call('CancelOperation', request), rpc.call('CloseOperation', request).catch(() => {})];
      await Promise.all([...calls, rpc.hurry(CANCEL_SECONDS)]);
    };
    try {
      await stop(side).catch((error: unknown) => {
        // A load balancer may send the second connection to a server that does not know the operation.
        if (!/Invalid OperationHandle/.test(messageOf(error))) throw error;
        return stop(this.rpc);
      });
      return undefined;
    } catch (error) {
      return this.finished ? undefined : messageOf(side.breakdown ?? error);
    } finally {
      await side.hurry(CANCEL_SECONDS);
      side.destroy('it was closed');
    }
  }

  /** Closing also cancels. The outcome is known by now, so a failure here must not hide it. */
  async close(): Promise<void> {
    await this.rpc.call('CloseOperation', { operationHandle: this.operationHandle }).catch(() => {});
  }

  private async *log(): AsyncGenerator<QueryEvent> {
    while (this.hasLog) {
      // A server may keep no log, and a broken connection shows at the next call.
      const answer = await this.fetch(FIRST_FETCH_ROWS, FETCH_LOG).catch(() => undefined);
      this.hasLog = answer !== undefined;
      const lines = toRows(answer?.results ?? null);
      for (const [line] of lines) yield { kind: 'message', text: String(line) };
      if (lines.length < FIRST_FETCH_ROWS) return;
    }
  }

  private fetch(maxRows: number, fetchType = 0): ReturnType<typeof this.rpc.call<'FetchResults'>> {
    const { operationHandle } = this;
    return this.rpc.call('FetchResults', { operationHandle, orientation: FETCH_NEXT, maxRows, fetchType });
  }
}

function failureOf(status: OperationStatus): DatabaseError {
  if (status.operationState === STATE.timedOut)
    return new DatabaseError('The query ran past the time limit of the server.');
  if (status.operationState === STATE.error) return serverError(status);
  return new DatabaseError(status.errorMessage ?? 'The query was cancelled on the server.');
}
