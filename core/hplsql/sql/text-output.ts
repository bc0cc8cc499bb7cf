import type { FileHandle } from 'node:fs/promises';
import type { Cell, Column } from '../../databases/connection';
import { cellText } from './cells';

const WRITE_BYTES = 1 << 19;
const LONGEST_COPIED = 64;
const MOST_BYTES_IN_UNIT = 3;
const MOST_DIGITS = 10;
const [LINE_FEED, ZERO] = [10, 48];

/** Each of these gives the position after what it has put. */
function putText(buffer: Buffer, at: number, text: string): number {
  const { length } = text;
  if (length > LONGEST_COPIED) return at + buffer.write(text, at);
  let bits = 0;
  for (let i = 0; i < length; i++) bits |= buffer[at + i] = text.charCodeAt(i);
  return at + (bits < 0x80 ? length : buffer.write(text, at));
}

function putDigits(buffer: Buffer, at: number, value: number): number {
  let end = at + 1;
  for (let power = 10; power <= value; power *= 10) end++;
  for (let i = end - 1, rest = value; i >= at; i--, rest = (rest / 10) | 0) buffer[i] = ZERO + (rest % 10);
  return end;
}

/**
 * Writes rows to a file as UTF-8, one buffer while the other fills. Joining the cells as text first would cost more
 * than reading them from a database.
 */
export class TextOutput {
  private buffer = Buffer.allocUnsafe(2 * WRITE_BYTES);
  private spare = Buffer.allocUnsafe(2 * WRITE_BYTES);
  private length = 0;
  private writing: Promise<void> | undefined;

  constructor(private readonly file: FileHandle) {}

  async addRows(rows: readonly Cell[][], columns: readonly Column[], separator: string): Promise<void> {
    this.put(rows, columns, Buffer.from(separator));
    if (this.length >= WRITE_BYTES) await this.startWriting();
  }

  async finish(): Promise<void> {
    await this.startWriting();
    await this.writing;
  }

  private put(rows: readonly Cell[][], columns: readonly Column[], separator: Buffer): void {
    const integers = columns.map(({ kind }) => kind === 'integer');
    const margin = MOST_DIGITS + separator.length + 1;
    let { buffer, length: at } = this;
    for (const row of rows) {
      for (let i = 0; i < row.length; i++) {
        const cell = row[i] as Cell;
        const isSmall = typeof cell === 'number' && (cell & 0x7fffffff) === cell && integers[i];
        const text = typeof cell === 'string' ? cell : isSmall ? '' : (cellText(cell, columns[i]) ?? '');
        const needed = at + text.length * MOST_BYTES_IN_UNIT + margin;
        if (needed > buffer.length) buffer = this.buffer = Buffer.concat([buffer], 2 * needed);
        if (i > 0) for (let k = 0; k < separator.length; k++) buffer[at++] = separator[k]!;
        at = isSmall ? putDigits(buffer, at, cell) : putText(buffer, at, text);
      }
      buffer[at++] = LINE_FEED;
    }
    this.length = at;
  }

  private async startWriting(): Promise<void> {
    await this.writing;
    this.writing = this.file.writeFile(this.buffer.subarray(0, this.length));
    // The next call hears of a failure.
    this.writing.catch(() => {});
    [this.buffer, this.spare, this.length] = [this.spare, this.buffer, 0];
  }
}
