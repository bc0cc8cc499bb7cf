/** What a debugged run has to say, as lines of text. */
import { counted } from '../../counted';
import type { Cell, Column } from '../../databases/connection';
import type { ScriptEvent } from '../../run/session';
import type { Place } from '../errors';

export interface Output {
  kind: 'print' | 'error' | 'sql' | 'remark';
  /** Whole lines. */
  text: string;
  place?: Place;
}

const ROWS_SHOWN = 100;
const WIDEST_PADDING = 40;
const MILLIS_BETWEEN_BATCHES = 50;
/** An endless PRINT must not bury the editor, or it would never get to show a pause. */
const LINES_PER_BATCH = 250;

interface Table {
  columns: Column[];
  rows: Cell[][];
  count: number;
}

function tableText({ columns, rows, count }: Table): string {
  const cells = [columns.map(({ name }) => name), ...rows.map((row) => row.map((cell) => String(cell ?? 'NULL')))];
  const widths = columns.map((_, at) => Math.min(WIDEST_PADDING, Math.max(...cells.map((row) => row[at]!.length))));
  cells.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const lines = cells.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at]!))
      .join('  ')
      .trimEnd(),
  );
  if (count > rows.length)
    lines.push(`… and ${counted(count - rows.length, 'more row')}. Run the query to see them all.`);
  return lines.join('\n');
}

export class Transcript {
  /** Grows with everything that is written. */
  written = 0;
  private pending: Output[] = [];
  private lines = 0;
  private nextBatch: Promise<void> | undefined;
  private table: Table | undefined;

  constructor(private readonly show: (output: Output) => void) {}

  /** A returned promise holds the script back. */
  write(kind: Output['kind'], text: string, place?: Place): Promise<void> | undefined {
    this.endTable();
    this.written++;
    return this.queue({ kind, text: `${text}\n`, place });
  }

  readonly sink = (event: ScriptEvent): Promise<void> | undefined => {
    if (event.kind === 'message') return this.write('print', event.text);
    if (event.kind === 'error')
      return this.write('error', event.text, event.line ? { file: event.file, line: event.line } : undefined);
    if (event.kind === 'columns') {
      this.endTable();
      this.table = { columns: event.columns, rows: [], count: 0 };
    } else if (event.kind === 'rows' && this.table) {
      this.table.rows.push(...event.rows.slice(0, ROWS_SHOWN - this.table.rows.length));
      this.table.count += event.rows.length;
    }
    return undefined;
  };

  /** For when the script stops, and nothing more will come. */
  flush(): void {
    this.endTable();
    this.release();
  }

  private endTable(): void {
    if (this.table) void this.queue({ kind: 'print', text: `${tableText(this.table)}\n` });
    this.table = undefined;
  }

  private queue(output: Output): Promise<void> | undefined {
    const last = this.pending.at(-1);
    if (last?.kind === output.kind && last.place === output.place) last.text += output.text;
    else this.pending.push(output);
    this.nextBatch ??= new Promise((resolve) => setTimeout(resolve, MILLIS_BETWEEN_BATCHES)).then(() => {
      this.nextBatch = undefined;
      this.release();
    });
    return ++this.lines < LINES_PER_BATCH ? undefined : this.nextBatch;
  }

  private release(): void {
    this.lines = 0;
    for (const output of this.pending.splice(0)) this.show(output);
  }
}
