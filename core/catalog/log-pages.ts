/** A log of any length, a page at a time. The server filters it, so memory holds one page. */
import type { Connection } from '../databases/connection';
import { filteredLog, type FilteredLog, type LogFilter } from './log-filter';
import { EVENT_COLUMNS, LOG, toLogMessage, type LogMessage } from './log-message';
import { bigint, logQuery, optionalText, text, type Id } from './sql';

export type LogPlace = 'oldest' | 'earlier' | 'later' | 'newest';

export interface LogPage {
  /** Oldest first. */
  messages: LogMessage[];
  hasEarlier: boolean;
  hasLater: boolean;
}

const PAGE_SIZE = 250;
/** The newest page grows with a live log, up to this many times its size. */
const GROWTH = 4;
/** On screen. A diagnostic message can hold megabytes. */
const MAX_CHARACTERS = 8000;
/** The newest messages are read again: a lower id can commit late, and event columns come after their message. */
const OVERLAP = 20;
const STREAM_PAGE_SIZE = 2000;

/** A read that fails changes nothing, so it can be repeated. */
export class LogPager {
  page: LogPage = { messages: [], hasEarlier: false, hasLater: false };
  private readonly log: FilteredLog;
  /** Scale Out messages have no id, so a log that holds any is ordered by time, which no index serves. */
  private byTime = false;

  constructor(
    private readonly id: Id,
    readonly filter: LogFilter = {},
    private readonly options = { size: PAGE_SIZE, cut: true },
  ) {
    this.log = filteredLog(filter);
  }

  async go(connection: Connection, place: LogPlace): Promise<LogPage> {
    const { messages: shown } = this.page;
    const { size } = this.options;
    const backward = place === 'earlier' || place === 'newest';
    const edge = place === 'earlier' ? shown[0] : place === 'later' ? shown.at(-1) : undefined;
    if (!edge) await this.chooseOrder(connection);
    const messages = await this.read(connection, backward ? '<' : '>', edge, size, backward);
    const [ahead, behind] = backward ? ['hasEarlier', 'hasLater'] : ['hasLater', 'hasEarlier'];
    if (edge && messages.length === 0) return (this.page = { ...this.page, [ahead]: false });
    return (this.page = { ...this.page, messages, [ahead]: messages.length >= size, [behind]: edge !== undefined });
  }

  /**
   * Adds what is new to the newest page. `whole` also reads again all that it holds. Without `mayDrop`, a page that is
   * full stays as it is, for someone who is reading it, and gets a later one.
   */
  async follow(connection: Connection, { whole, mayDrop }: { whole: boolean; mayDrop: boolean }): Promise<LogPage> {
    const { messages: shown, hasEarlier, hasLater } = this.page;
    if (hasLater) return this.page;
    const wasByTime = this.byTime;
    if (whole || shown.length === 0) await this.chooseOrder(connection);
    if (this.byTime !== wasByTime) return this.go(connection, 'newest');

    const index = whole ? 0 : Math.max(shown.length - OVERLAP, 0);
    const edge = index > 0 || hasEarlier ? shown[index] : undefined;
    const limit = this.options.size * GROWTH;
    // Of more than the page holds, one query then gives the end that stays.
    const fresh = await this.read(connection, '>=', edge, limit + 1, mayDrop);
    const kept = edge ? this.firstAtPlaceOf(shown, edge) : 0;
    const messages = [...shown.slice(0, kept), ...fresh];
    if (messages.length <= limit) return (this.page = { ...this.page, messages });
    if (!mayDrop) return (this.page = { ...this.page, messages, hasLater: true });
    const newest = messages.slice(this.firstAtPlaceOf(messages, messages.at(-this.options.size)!));
    return (this.page = { messages: newest, hasEarlier: true, hasLater: false });
  }

  private placeOf({ key, time }: LogMessage): string {
    return this.byTime ? time : key;
  }

  private firstAtPlaceOf(messages: LogMessage[], edge: LogMessage): number {
    return messages.findIndex((message) => this.placeOf(message) === this.placeOf(edge));
  }

  private async chooseOrder(connection: Connection): Promise<void> {
    const sql = `SELECT TOP (1) 1 AS found FROM ${LOG} AND event_message_id IS NULL`;
    this.byTime ||= (await logQuery(connection, this.id, sql)).length > 0;
  }

  /** Messages of one time stay in one page, since nothing else would tell where that page ended. */
  private async read(
    connection: Connection,
    side: '<' | '>' | '>=',
    edge: LogMessage | undefined,
    limit: number,
    fromNewest: boolean,
  ): Promise<LogMessage[]> {
    const [order, bound, parameter] = this.byTime
      ? ['message_time', 'CAST(@edge AS datetimeoffset(7))', text]
      : ['event_message_id', '@edge', bigint];
    const message = this.options.cut
      ? `CASE WHEN DATALENGTH(message) > ${2 * MAX_CHARACTERS} THEN LEFT(message, ${MAX_CHARACTERS}) + N'... (Save Log has the rest)' ELSE message END`
      : 'message';
    const rows = await logQuery(
      connection,
      this.id,
      `SELECT TOP (${limit}) ${this.byTime ? 'WITH TIES' : ''} ${EVENT_COLUMNS}, ${message} AS message
       FROM ${this.log.source} AND ${order} ${edge ? `${side} ${bound}` : 'IS NOT NULL'}
       ORDER BY ${order} ${fromNewest ? 'DESC' : 'ASC'}`,
      ...this.log.parameters,
      ...(edge ? [parameter('edge', this.placeOf(edge))] : []),
    );
    if (fromNewest) rows.reverse();
    let tie = 0;
    return rows.map((row, i) => {
      tie = row['time_text'] === rows[i - 1]?.['time_text'] ? tie + 1 : 0;
      return toLogMessage(row, optionalText(row['event_message_id']) ?? `${row['time_text']} ${tie}`);
    });
  }
}

/** Every message so far, uncut, oldest first. */
export async function* readLog(connection: Connection, id: Id, filter?: LogFilter): AsyncGenerator<LogMessage[]> {
  const pager = new LogPager(id, filter, { size: STREAM_PAGE_SIZE, cut: false });
  let page = await pager.go(connection, 'oldest');
  yield page.messages;
  while (page.hasLater) {
    const { messages } = page;
    page = await pager.go(connection, 'later');
    if (page.messages !== messages) yield page.messages;
  }
}
