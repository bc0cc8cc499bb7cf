import { DatabaseError } from '../../databases/connection';
import { query } from '../../databases/query';
import { connectSqlServer } from '../../databases/sqlserver/connect';
import type { SqlServerConnection } from '../../databases/sqlserver/linked-connection';
import type { SqlServerSettings } from '../../databases/sqlserver/settings';
import { messageOf } from '../../errors';
import { tokenize } from '../../syntax/lexer';
import type { Values } from '../inputs';
import type { ScriptEvent, ScriptOutcome, ScriptSession, ScriptSink, SessionState } from '../session';
import { countLineEnds, refusal } from '../stitched-text';
import { isDefinition } from './definitions';
import { binder, type BoundBatch } from './parameters';
import { planBatches, type PlannedBatch, type SqlcmdScript } from './sqlcmd';

export interface TsqlScript extends SqlcmdScript {
  /** Bound to the undeclared variables and markers of those names. */
  values?: Values;
}

type ReadyBatch = PlannedBatch & { bound: BoundBatch };

const TRANSACTION_ENDED =
  'The transaction that was open before this run has ended. Unless the script committed it, it was rolled back.';

/** Lives and dies with one connection. A new one would be outside the transaction, and in another database. */
export class TsqlSession implements ScriptSession<TsqlScript> {
  private known: Pick<SessionState, 'inTransaction' | 'database'> = { inTransaction: false };

  private constructor(private readonly connection: SqlServerConnection) {}

  static async open(settings: SqlServerSettings): Promise<TsqlSession> {
    return new TsqlSession(await connectSqlServer(settings));
  }

  /** As it was after the last run. */
  state(): SessionState {
    return { ...this.known, lost: !this.connection.isOpen() };
  }

  async run(script: TsqlScript, sink: ScriptSink, signal?: AbortSignal): Promise<ScriptOutcome> {
    let batches: ReadyBatch[];
    try {
      const bind = script.values ? binder(script.values) : (sql: string): BoundBatch => ({ sql });
      batches = planBatches(script).map((batch) => ({ ...batch, bound: bind(batch.sql.text) }));
      if (!this.connection.isOpen()) throw new Error("The session's connection was lost.");
    } catch (error) {
      await sink(refusal(error));
      return 'failed';
    }
    const wasInTransaction = this.known.inTransaction;
    const outcome = await this.runBatches(batches, sink, signal);
    if (outcome === 'unknown') {
      // The batch may have committed it, so nothing may report a rollback later.
      this.known.inTransaction = false;
      return outcome;
    }
    await this.readState();
    if (wasInTransaction && !this.known.inTransaction && outcome !== 'succeeded')
      await sink({ kind: 'error', text: TRANSACTION_ENDED });
    return outcome;
  }

  /** The server rolls back what is still open. */
  close(): Promise<void> {
    return this.connection.close();
  }

  private async runBatches(batches: ReadyBatch[], sink: ScriptSink, signal?: AbortSignal): Promise<ScriptOutcome> {
    let left = batches.reduce((sum, { repeats }) => sum + repeats, 0);
    let outcome: ScriptOutcome = 'succeeded';
    for (const batch of batches) {
      for (let round = 0; round < batch.repeats; round++) {
        const result = await this.runBatch(batch, sink, signal);
        left--;
        if (result === 'succeeded') continue;
        outcome = result;
        if (result === 'failed' && batch.goOnAfterError) continue;
        const skipped = left === 1 ? '1 later batch was' : `${left} later batches were`;
        if (left > 0) await sink({ kind: 'error', text: `The run ended here: ${skipped} not run.` });
        return outcome;
      }
    }
    return outcome;
  }

  private async runBatch(batch: ReadyBatch, sink: ScriptSink, signal?: AbortSignal): Promise<ScriptOutcome> {
    const { bound } = batch;
    let outcome: ScriptOutcome = 'succeeded';
    try {
      for (const { sql, parameters } of bound.preparation ?? [])
        await query(this.connection, sql, { parameters, signal });
      for await (const event of this.connection.execute(bound.sql, { parameters: bound.parameters, signal })) {
        if (event.kind === 'error') outcome = 'failed';
        await sink(event.kind === 'error' ? serverError(event.error, batch) : event);
      }
      return outcome;
    } catch (error) {
      if (error instanceof DatabaseError && error.details.connectionLost) {
        const text = `${error.message} The batch may have run in part or in full. What it had not committed is rolled back.`;
        await sink({ kind: 'error', text });
        return 'unknown';
      }
      if (signal?.aborted) return 'cancelled';
      await sink({ kind: 'error', text: messageOf(error) });
      return 'failed';
    }
  }

  private async readState(): Promise<void> {
    const sql = 'SELECT @@TRANCOUNT AS transactions, DB_NAME() AS database_name';
    const [row] = await query(this.connection, sql).catch(() => []);
    // SET NOEXEC and SET SHOWPLAN keep the answer back, and then the last one stands.
    if (typeof row?.['transactions'] !== 'number') return;
    this.known = { inTransaction: row['transactions'] > 0, database: String(row['database_name']) };
  }
}

function serverError({ message, details }: DatabaseError, { sql }: ReadyBatch): ScriptEvent {
  const { number, severity, procedure, line = 1 } = details;
  // An error in a definition names the routine too, but counts its lines from the start of the batch.
  const elsewhere = procedure !== undefined && !isDefinition(sql.text);
  const facts = [`error ${number}`, `severity ${severity}`, ...(elsewhere ? [`line ${line} of ${procedure}`] : [])];
  const place = sql.placeOf(elsewhere ? lineThatCalls(procedure, sql.text) : line);
  return { kind: 'error', text: `${message} (${facts.join(', ')})`, ...place };
}

/** The first line that names the procedure, or else the first line with code. */
function lineThatCalls(procedure: string, sql: string): number {
  const name = procedure.split('.').at(-1)!.toUpperCase();
  const { starts, ends, values } = tokenize(sql, 'tsql').tokens;
  const index = values.findIndex(
    (word, i) => word === name || (!word && sql.slice(starts[i], ends[i]).toUpperCase() === `[${name}]`),
  );
  return 1 + countLineEnds(sql.slice(0, starts[Math.max(index, 0)]));
}
