import { hash } from 'node:crypto';
import type { Connection, QueryParameter } from '../databases/connection';
import type { Row } from '../databases/query';
import { filteredLog, type FilteredLog, type LogFilter } from './log-filter';
import { MESSAGE_COLUMNS, toLogMessage, type LogMessage } from './log-message';
import { SeenMessages, type MessageKey } from './log-seen';
import { bigint, logQuery, text, type Id } from './sql';

export interface LogChanges {
  added: LogMessage[];
  /** Messages that were given before, and now name their task. */
  completed: LogMessage[];
}

const PAGE_SIZE = 5000;
const BEGINNING = '0001-01-01 00:00:00 +00:00';

const idOf = (row: Row): MessageKey => row['event_message_id'] as MessageKey;

/**
 * Reads the log of one execution, each message once. A cursor on the id finds nearly all of them cheaply. It misses
 * a lower id that commits late, event columns that are written after their message, and Scale Out rows, which have no
 * id: `audit` finds those by comparing counts with the server. A read that fails changes nothing, so it can be repeated.
 */
export class LogTail {
  private cursor: Id = '0';
  /** The time of the newest row without an id. */
  private timeCursor = BEGINNING;
  /** Where the cursor stood at the last audit. What is missing is nearly always past it. */
  private audited: Id = '0';
  private readonly seen = new SeenMessages();
  private readonly log: FilteredLog;
  private readonly counts = { withId: 0, withoutId: 0, eventsWithId: 0, eventsWithoutId: 0 };

  constructor(
    readonly connection: Connection,
    readonly id: Id,
    filter: LogFilter = {},
  ) {
    this.log = filteredLog(filter);
  }

  get size(): number {
    return this.counts.withId + this.counts.withoutId;
  }

  /** One page past the cursor. */
  async next(): Promise<LogChanges & { more: boolean }> {
    const rows = await this.pageAfter(this.cursor);
    const changes = this.absorb(rows, idOf);
    this.cursor = String(rows.at(-1)?.['event_message_id'] ?? this.cursor);
    return { ...changes, more: rows.length === PAGE_SIZE };
  }

  /** What the cursor has missed. */
  async *audit(): AsyncGenerator<LogChanges> {
    const [server = {}] = await this.read(
      `SELECT COUNT(event_message_id) AS with_id, COUNT(*) AS total, COUNT(event_name) AS events,
              COUNT(CASE WHEN event_message_id IS NULL THEN event_name END) AS events_without_id
       FROM ${this.log.source} AND (event_message_id <= @cursor OR event_message_id IS NULL)`,
      bigint('cursor', this.cursor),
    );
    const withId = Number(server['with_id']);
    const eventsWithoutId = Number(server['events_without_id']);
    const lacksIds = (): boolean =>
      withId > this.counts.withId || Number(server['events']) - eventsWithoutId > this.counts.eventsWithId;
    if (lacksIds()) yield* this.readAgain(this.audited, this.cursor);
    if (lacksIds()) yield* this.readAgain('0', this.audited);
    this.audited = this.cursor;
    const lacksRows = (): boolean =>
      Number(server['total']) - withId > this.counts.withoutId || eventsWithoutId > this.counts.eventsWithoutId;
    if (lacksRows()) yield* this.readWithoutIds(this.timeCursor);
    if (lacksRows()) yield* this.readWithoutIds(BEGINNING);
  }

  private async *readAgain(from: Id, to: Id): AsyncGenerator<LogChanges> {
    const end = BigInt(to);
    for (let after = BigInt(from); after < end;) {
      const rows = (await this.pageAfter(String(after))).filter((row) => BigInt(row['event_message_id'] ?? 0) <= end);
      yield this.absorb(rows, idOf);
      after = BigInt(rows.at(-1)?.['event_message_id'] ?? end);
    }
  }

  /** Rows of one time stay in one page, so that equal ones can be told apart by counting them. */
  private async *readWithoutIds(from: string): AsyncGenerator<LogChanges> {
    for (let after = from, more = true; more;) {
      const rows = await this.read(
        `SELECT TOP (${PAGE_SIZE}) WITH TIES ${MESSAGE_COLUMNS} FROM ${this.log.source} AND event_message_id IS NULL
         AND message_time > CAST(@time AS datetimeoffset(7)) ORDER BY message_time`,
        text('time', after),
      );
      more = rows.length >= PAGE_SIZE;
      this.timeCursor = after = String(rows.at(-1)?.['time_text'] ?? after);
      const repeats = new Map<string, number>();
      yield this.absorb(rows, (row) => {
        const content = hash('sha1', `${row['time_text']} ${row['message_type']} ${row['message']}`, 'base64');
        const repeat = (repeats.get(content) ?? 0) + 1;
        repeats.set(content, repeat);
        return `${content}${repeat}`;
      });
    }
  }

  private pageAfter(id: Id): Promise<Row[]> {
    return this.read(
      `SELECT TOP (${PAGE_SIZE}) ${MESSAGE_COLUMNS} FROM ${this.log.source} AND event_message_id > @after ORDER BY event_message_id`,
      bigint('after', id),
    );
  }

  private read(sql: string, ...parameters: QueryParameter[]): Promise<Row[]> {
    return logQuery(this.connection, this.id, sql, ...this.log.parameters, ...parameters);
  }

  private absorb(rows: Row[], keyOf: (row: Row) => MessageKey): LogChanges {
    const changes: LogChanges = { added: [], completed: [] };
    for (const row of rows) {
      const key = keyOf(row);
      const hadEvent = this.seen.hadEvent(key);
      const hasEvent = row['event_name'] !== null;
      if (hadEvent || hadEvent === hasEvent) continue;
      const hasId = row['event_message_id'] !== null;
      this.seen.add(key, hasEvent);
      if (hadEvent === undefined) this.counts[hasId ? 'withId' : 'withoutId']++;
      if (hasEvent) this.counts[hasId ? 'eventsWithId' : 'eventsWithoutId']++;
      changes[hadEvent === undefined ? 'added' : 'completed'].push(toLogMessage(row, String(key)));
    }
    return changes;
  }
}
