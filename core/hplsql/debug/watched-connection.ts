/** Shows each statement as the driver is given it, and what came of it. */
import { counted } from '../../counted';
import type { QueryEvent, Transactions } from '../../databases/connection';
import type { RestingConnection } from '../../databases/local/connection';
import type { Place } from '../errors';
import type { Transcript } from './transcript';

interface Onlooker {
  transcript: Transcript;
  /** The statement of the script that is running. */
  place(): Place | undefined;
  transaction(isOpen: boolean): void;
}

const EXCERPT_LENGTH = 60;

/** One statement, from its sending to its last row. */
class Report {
  private milliseconds = 0;
  private rows: number | undefined;
  private changed: number | undefined;
  private ending: 'ended' | 'failed' | undefined;
  private readonly written: number;

  constructor(
    private readonly sql: string,
    private readonly transcript: Transcript,
  ) {
    this.written = transcript.written;
  }

  /** Only waiting for the database counts, and not the script's work on the rows, nor a pause. */
  async timed<Result>(waiting: Promise<Result>): Promise<Result> {
    const start = performance.now();
    try {
      return await waiting;
    } catch (error) {
      this.ending = 'failed';
      throw error;
    } finally {
      this.milliseconds += performance.now() - start;
    }
  }

  /** No event means the end. */
  note(event: QueryEvent | undefined): void {
    if (!event) this.ending ??= 'ended';
    else if (event.kind === 'error') this.ending = 'failed';
    else if (event.kind === 'count') this.changed = event.count;
    else if (event.kind === 'columns') this.rows ??= 0;
    else if (event.kind === 'rows') this.rows = (this.rows ?? 0) + event.rows.length;
  }

  finish(): void {
    const { milliseconds, transcript } = this;
    const time = milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
    // The rows of a cursor end long after its statement was shown.
    const sql = this.sql.replace(/\s+/g, ' ');
    const excerpt = sql.length > EXCERPT_LENGTH ? `${sql.slice(0, EXCERPT_LENGTH)}…` : sql;
    void transcript.write(
      'remark',
      `-- ${this.outcome}, ${time}${transcript.written > this.written ? `: ${excerpt}` : ''}`,
    );
  }

  private get outcome(): string {
    if (this.ending === 'failed') return 'failed';
    if (this.rows !== undefined) return counted(this.rows, 'row') + (this.ending ? '' : ' read');
    return this.changed === undefined ? 'done' : `${counted(this.changed, 'row')} changed`;
  }
}

export function watched(connection: RestingConnection, profile: string, onlooker: Onlooker): RestingConnection {
  const { transcript } = onlooker;
  const unfinished = new Set<Report>();

  async function start(sql: string): Promise<Report> {
    const shown = transcript.write('sql', `${profile}> ${sql}`, onlooker.place());
    const report = new Report(sql, transcript);
    unfinished.add(report);
    await shown;
    return report;
  }

  function finish(report: Report): void {
    if (unfinished.delete(report)) report.finish();
  }

  async function control<Result>(sql: string, act: () => Promise<Result>): Promise<Result> {
    const report = await start(sql);
    return report.timed(act()).finally(() => finish(report));
  }

  function watchedTransactions(inner: Transactions): Transactions {
    return {
      begin: () => control('BEGIN TRANSACTION', () => inner.begin()).then(() => onlooker.transaction(true)),
      commit() {
        // Said first: should the process end now, nobody can claim that the work was rolled back.
        onlooker.transaction(false);
        return control('COMMIT', () => inner.commit());
      },
      rollback: () => control('ROLLBACK', () => inner.rollback()).finally(() => onlooker.transaction(false)),
    };
  }

  return {
    kind: connection.kind,
    transactions: connection.transactions && watchedTransactions(connection.transactions),
    async *execute(sql, options) {
      const report = await start(sql);
      const events = connection.execute(sql, options)[Symbol.asyncIterator]();
      try {
        for (;;) {
          const step = await report.timed(events.next());
          report.note(step.done ? undefined : step.value);
          if (step.done) return;
          yield step.value;
        }
      } finally {
        finish(report);
        await events.return?.();
      }
    },
    rest: connection.rest?.bind(connection),
    close() {
      unfinished.forEach(finish);
      return connection.close();
    },
  };
}
