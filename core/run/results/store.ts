import type { Cell } from '../../databases/connection';
import { printable } from '../../printable';
import type { ScriptEvent } from '../session';
import {
  asWritten,
  SHOWN_MESSAGES,
  type Message,
  type MessagePage,
  type Progress,
  type RowPage,
  type View,
} from './model';
import { RowFile } from './row-file';
import { Table, type Rows } from './table';

interface StoreLimits {
  tables: number;
  /** Of all result sets together; and as many messages. */
  rows: number;
  bytes: number;
}

const LIMITS: StoreLimits = { tables: 1000, rows: 10_000_000, bytes: 4 * 2 ** 30 };
const SHOWN_CELL_LENGTH = 256;
const SHOWN_MESSAGE_LENGTH = 8000;

/** Everything that one run reported, kept on disk. Past a limit the script goes on, and the loss is reported. */
export class ResultStore {
  private readonly rowFile = new RowFile<Cell[]>();
  private readonly messageFile = new RowFile<Message>();
  private readonly tables: Table[] = [];
  private current: Table | undefined;
  private readonly warned = new Set<string>();

  constructor(private readonly limits = LIMITS) {}

  add(event: ScriptEvent | Message): void {
    if (event.kind === 'columns') {
      const fits = this.tables.length < this.limits.tables;
      this.current = fits ? new Table(event.columns, this.rowFile) : undefined;
      if (this.current) this.tables.push(this.current);
      else this.warn(`Only the first ${this.limits.tables.toLocaleString('en')} result sets are kept.`);
    } else if (event.kind === 'rows') {
      if (this.current) this.addRows(this.current, event.rows);
    } else if (event.kind !== 'error' && this.isFull(this.messageFile)) {
      this.warn(`Further messages are not kept, except errors: ${this.limitText('messages')}.`);
    } else if ('count' in event) {
      const text = `(${event.count.toLocaleString('en')} ${event.count === 1 ? 'row' : 'rows'} affected)`;
      this.messageFile.append({ kind: 'count', text });
    } else {
      this.messageFile.append(event);
    }
  }

  progress(): Progress {
    return { tables: this.tables.map(({ rows, dropped }) => ({ rows, dropped })), messages: this.messageFile.count };
  }

  async view(view: View): Promise<Rows> {
    const table = this.tables[view.table];
    if (!table) throw new Error('There is no such result set.');
    return table.view(view);
  }

  async page(view: View, from: number, count: number): Promise<RowPage> {
    const { columns, total, read } = await this.view(view);
    const rows: Cell[][] = [];
    const shown = (cell: Cell): Cell => (typeof cell === 'string' ? shortened(cell, SHOWN_CELL_LENGTH) : cell);
    for await (const chunk of read(from, from + count)) for (const row of chunk) rows.push(row.map(shown));
    return { columns, total, rows };
  }

  /** In full. */
  async cell(view: View, row: number, column: number): Promise<Cell> {
    const { columns, read } = await this.view(view);
    for await (const [cells] of read(row, row + 1)) return asWritten(cells![column] ?? null, columns[column]);
    throw new Error('There is no such row.');
  }

  messages(after: number): MessagePage {
    const from = Math.max(after, this.messageFile.count - SHOWN_MESSAGES);
    const messages: Message[] = [];
    for (const chunk of this.readMessages(from)) {
      for (const message of chunk) messages.push({ ...message, text: shortened(message.text, SHOWN_MESSAGE_LENGTH) });
    }
    return { from, messages };
  }

  *messageText(): Generator<string> {
    for (const chunk of this.readMessages(0)) yield chunk.map(({ text }) => `${printable(text)}\n`).join('');
  }

  close(): void {
    this.rowFile.close();
    this.messageFile.close();
  }

  private readMessages(from: number): Iterable<Message[]> {
    return this.messageFile.range(from, this.messageFile.count);
  }

  private addRows(table: Table, rows: Cell[][]): void {
    for (const row of rows) {
      if (this.isFull(this.rowFile)) {
        if (table.dropped++ === 0) this.warn(`Further rows are counted but not kept: ${this.limitText('rows')}.`);
      } else {
        this.rowFile.append(row);
        table.rows++;
      }
    }
  }

  private isFull({ count, bytes }: RowFile<Message> | RowFile<Cell[]>): boolean {
    return count >= this.limits.rows || bytes >= this.limits.bytes;
  }

  private limitText(what: string): string {
    return `a run keeps at most ${this.limits.rows.toLocaleString('en')} ${what} and ${this.limits.bytes / 2 ** 30} GB`;
  }

  private warn(text: string): void {
    if (!this.warned.has(text)) this.messageFile.append({ kind: 'warning', text });
    this.warned.add(text);
  }
}

function shortened(text: string, length: number): string {
  // Through a buffer, since a slice would keep the whole of a huge value alive.
  return text.length > length ? `${Buffer.from(text.slice(0, length)).toString()}…` : text;
}
