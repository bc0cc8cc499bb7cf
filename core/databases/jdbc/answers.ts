import type { Cell, QueryEvent } from '../connection';

export type Answer =
  QueryEvent | { kind: 'end'; failure?: string; number: number; sqlState: string | null; lost: boolean };

interface Closed {
  kind: 'closed';
}

/**
 * Announces `count` rows: `codes` bytes of little-endian doubles, then `texts` bytes of UTF-8. Each cell has one code:
 * its length in the text, or a `Code`. A number, or a date as yyyymmdd, follows its code. JSON would cost both
 * processes more than the driver does.
 */
interface Batch {
  kind: 'batch';
  id: number;
  width: number;
  count: number;
  codes: number;
  texts: number;
}

const enum Code {
  Null = -1,
  False = -2,
  True = -3,
  Number = -4,
  Date = -5,
}

const LINE_FEED = 10;
const MOST_DATES_KEPT = 20_000;

/** Reads what JdbcHelper.java writes, in whatever pieces it arrives. */
export class AnswerReader {
  private pieces: Buffer[] = [];
  private length = 0;
  private batch: Batch | undefined;
  /** A column of dates holds few different ones. */
  private readonly dates = new Map<number, string>();

  constructor(private readonly receive: (id: number, answer: Answer | Closed) => void) {}

  push(piece: Buffer): void {
    this.pieces.push(piece);
    this.length += piece.length;
    if (this.batch && this.length < this.batch.codes + this.batch.texts) return;
    let bytes = this.pieces.length === 1 ? piece : Buffer.concat(this.pieces);
    for (let used = this.read(bytes); used > 0; used = this.read(bytes)) bytes = bytes.subarray(used);
    this.pieces = bytes.length > 0 ? [bytes] : [];
    this.length = bytes.length;
  }

  /** Takes one line or one batch, if it is all there, and gives its size. */
  private read(bytes: Buffer): number {
    const { batch } = this;
    if (batch) {
      const size = batch.codes + batch.texts;
      if (bytes.length < size) return 0;
      this.batch = undefined;
      const codes = new DataView(bytes.buffer, bytes.byteOffset, batch.codes);
      this.receive(batch.id, {
        kind: 'rows',
        rows: this.rows(batch, codes, bytes.toString('utf8', batch.codes, size)),
      });
      return size;
    }
    const size = bytes.indexOf(LINE_FEED) + 1;
    const line = bytes.toString('utf8', 0, size);
    // The JVM itself writes some warnings to stdout.
    if (!line.startsWith('{"id"')) return size;
    const { id, ...answer } = JSON.parse(line) as { id: number } & (Answer | Closed | Batch);
    if (answer.kind === 'batch') this.batch = { id, ...answer };
    else this.receive(id, answer);
    return size;
  }

  private rows({ count, width }: Batch, codes: DataView, text: string): Cell[][] {
    const rows = new Array<Cell[]>(count);
    let at = -8;
    let from = 0;
    for (let index = 0; index < count; index++) {
      const row = (rows[index] = new Array<Cell>(width).fill(null));
      for (let column = 0; column < width; column++) {
        const code: Code = codes.getFloat64((at += 8), true) | 0;
        if (code > Code.Null) row[column] = text.slice(from, (from += code));
        else if (code === Code.Number) row[column] = compact(codes.getFloat64((at += 8), true));
        else if (code === Code.Date) row[column] = this.date(codes.getFloat64((at += 8), true) | 0);
        else if (code !== Code.Null) row[column] = code === Code.True;
      }
    }
    return rows;
  }

  private date(digits: number): string {
    let date = this.dates.get(digits);
    if (date === undefined) {
      if (this.dates.size === MOST_DATES_KEPT) this.dates.clear();
      this.dates.set(digits, (date = `${digits}`.replace(/(..)(..)$/, '-$1-$2')));
    }
    return date;
  }
}

/** V8 stores a small integer without a box, but only when it sees that it is one. */
function compact(value: number): number {
  return value !== 0 && (value | 0) === value ? value | 0 : value;
}
