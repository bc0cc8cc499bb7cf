import type { DuckDBConnection, DuckDBDataChunk, DuckDBInstance, DuckDBResult } from '@duckdb/node-api';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors';
import { DatabaseError, type Connection, type QueryEvent, type QueryOptions, type Transactions } from '../connection';
import { interleaved } from '../profiles/interleave';
import { Catalog, LISTING } from './catalog';
import { rowReader } from './cells';
import { HeldElsewhere } from './duckdb';
import type { Plan } from './hive/plan';
import type { Field } from './hive/scope';
import { plan } from './hive/statements';
import { describeColumn } from './hive/types';
import { SharedFile } from './shared-file';

interface Attachment {
  shared: SharedFile;
  instance: DuckDBInstance;
  duck: DuckDBConnection;
  /** That of the catalog which this connection has read. */
  catalogVersion: number;
}

const INTERRUPT_INTERVAL_MILLIS = 20;
const RETRY_MILLIS = 50;
/** The default holds some 10 MB more of a long result, and is no quicker. */
const SMALL_READ_AHEAD = "SET streaming_buffer_size = '100KB'";

function explained(error: unknown): DatabaseError {
  if (error instanceof DatabaseError) return error;
  // What follows the first line quotes the translated SQL, which the user did not write.
  const [message = ''] = messageOf(error).split('\n');
  if (!message.includes('transaction is aborted'))
    return new DatabaseError(message.replace(/^Invalid Input Error: /, ''));
  return new DatabaseError('A statement failed in this transaction, and the embedded database has discarded its work.');
}

function columnsOf(fields: readonly Field[]): QueryEvent {
  return { kind: 'columns', columns: fields.map(({ name, type }) => describeColumn(name, type)) };
}

/** Hive's SQL on DuckDB, one statement at a time. */
class LocalConnection implements Connection {
  readonly kind = 'local';
  private readonly catalog = new Catalog();
  private attachment: Attachment | undefined;
  /** The result that is being read. */
  private stream: DuckDBResult | undefined;
  private inTransaction = false;

  readonly transactions: Transactions = {
    begin: async () => {
      await (await this.ready()).duck.run('BEGIN');
      this.inTransaction = true;
    },
    // DuckDB's COMMIT reports success after a failed statement, though it keeps nothing. Any query tells.
    commit: () => this.endTransaction('SELECT 1; COMMIT'),
    rollback: () => this.endTransaction('ROLLBACK').then(() => undefined),
  };

  constructor(
    private readonly file: string,
    private readonly workingDirectory: string,
    private readonly keepsWaiting: () => boolean,
  ) {}

  async *execute(sql: string, { signal }: QueryOptions = {}): AsyncGenerator<QueryEvent> {
    const { query, answer, remark, count } = await this.cancellable(signal, () => this.perform(sql));
    if (remark) yield { kind: 'message', text: remark };
    if (count !== undefined) yield { kind: 'count', count };
    if (answer) yield* [columnsOf(answer.fields), { kind: 'rows', rows: answer.rows }];
    if (!query) return;
    const stream = (this.stream = await this.cancellable(signal, async () =>
      (await this.ready()).duck.stream(query.sql),
    ));
    const rowsOf = rowReader(query.fields);
    const next = async (): Promise<DuckDBDataChunk | undefined> => {
      const chunk = await this.cancellable(signal, () => stream.fetchChunk());
      return chunk?.rowCount ? chunk : undefined;
    };
    try {
      yield columnsOf(query.fields);
      for (let chunk = await next(); chunk; chunk = await next()) yield { kind: 'rows', rows: rowsOf(chunk) };
    } finally {
      // Interrupting a query that has not ended would cost the transaction its work.
      if (this.inTransaction) while (await next().catch(() => undefined));
      this.closeStream();
    }
  }

  /** Unlocks the file, unless a transaction, a temporary table or an open result depends on it. */
  async rest(): Promise<void> {
    if (!this.attachment || this.inTransaction || this.stream) return;
    await this.loadCatalog(this.attachment);
    if (![...this.catalog.tables.values()].some(({ isTemporary }) => isTemporary)) await this.close();
  }

  async close(): Promise<void> {
    const { attachment } = this;
    this.closeStream();
    this.attachment = undefined;
    this.inTransaction = false;
    attachment?.duck.closeSync();
    attachment?.shared.release(attachment.instance);
  }

  /** Closing waits for the query, and blocks the whole process meanwhile, so the query is stopped first. */
  private closeStream(): void {
    if (this.stream) this.attachment?.duck.interrupt();
    this.stream?.closeSync();
    this.stream = undefined;
  }

  private async cancellable<Result>(signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> {
    signal?.throwIfAborted();
    let interrupting: NodeJS.Timeout | undefined;
    // Repeated, since DuckDB forgets an interrupt that arrives before the query has started.
    const interrupt = (): void => {
      interrupting = setInterval(() => this.attachment?.duck.interrupt(), INTERRUPT_INTERVAL_MILLIS);
    };
    signal?.addEventListener('abort', interrupt);
    try {
      return await work();
    } catch (error) {
      throw signal?.aborted ? signal.reason : explained(error);
    } finally {
      signal?.removeEventListener('abort', interrupt);
      clearInterval(interrupting);
    }
  }

  private async ready(): Promise<Attachment> {
    if (this.attachment) return this.attachment;
    const [shared, instance] = await this.hold();
    const duck = await instance.connect();
    this.attachment = { shared, instance, duck, catalogVersion: -1 };
    await duck.run(SMALL_READ_AHEAD);
    return this.attachment;
  }

  private async hold(): ReturnType<typeof SharedFile.hold> {
    for (;;) {
      try {
        return await SharedFile.hold(this.file);
      } catch (error) {
        if (!(error instanceof HeldElsewhere) || !this.keepsWaiting()) throw error;
      }
      await sleep(RETRY_MILLIS);
    }
  }

  private async loadCatalog(attachment: Attachment): Promise<void> {
    const { catalogVersion } = attachment.shared;
    if (attachment.catalogVersion === catalogVersion) return;
    this.catalog.load((await attachment.duck.runAndReadAll(LISTING)).getRows() as string[][]);
    attachment.catalogVersion = catalogVersion;
  }

  private async perform(sql: string): Promise<Plan & { count?: number }> {
    const attachment = await this.ready();
    const { duck, shared } = attachment;
    await this.loadCatalog(attachment);
    const planned = plan(sql, this.catalog, this.workingDirectory);
    const steps = (planned.steps ?? []).map((step) => (typeof step === 'string' ? { sql: step } : step));
    const wraps = steps.length > 1 && !this.inTransaction;
    let count: number | undefined;
    try {
      if (wraps) await duck.run('BEGIN');
      for (const step of steps) {
        const { rowsChanged } = await duck.run(step.sql, step.parameters);
        if (step.counts) count = rowsChanged;
      }
      if (wraps) await duck.run('COMMIT');
    } catch (error) {
      // A COMMIT that fails has already ended the transaction.
      if (wraps) await duck.run('ROLLBACK').catch(() => undefined);
      throw error;
    } finally {
      if (planned.changesCatalog) shared.catalogVersion++;
    }
    return { ...planned, count };
  }

  private async endTransaction(sql: string): Promise<void> {
    const { duck, shared } = await this.ready();
    try {
      await duck.run(sql);
    } catch (error) {
      await duck.run('ROLLBACK').catch(() => undefined);
      throw explained(error);
    } finally {
      this.inTransaction = false;
      shared.catalogVersion++;
    }
  }
}

export interface RestingConnection extends Connection {
  /** Lets go of what other processes may need, if that loses nothing. */
  rest?(): Promise<void>;
}

/**
 * `workingDirectory` is where LOAD DATA LOCAL starts from. The file is opened by the first statement, which fails while
 * another process holds it, unless `keepsWaiting` says to try again.
 */
export function connectLocal(
  file: string,
  workingDirectory: string,
  keepsWaiting = (): boolean => false,
): RestingConnection {
  const connection = new LocalConnection(file, workingDirectory, keepsWaiting);
  return { ...interleaved(connection), rest: () => connection.rest() };
}
