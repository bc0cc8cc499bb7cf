import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const CHUNK_BYTES = 64 * 1024;
const LINE_FEED = 10;

const scratch = Buffer.allocUnsafe(4 * CHUNK_BYTES);

/** Good until the next call. A new buffer for each chunk would be freed only long after its use. */
function bufferOf(length: number): Buffer {
  return length > scratch.length ? Buffer.allocUnsafe(length) : scratch.subarray(0, length);
}

/** A list on disk, one line of JSON for each row. Memory holds only where the rows start. */
export class RowFile<Row> {
  count = 0;
  private descriptor: number;
  private starts = new Float64Array(1024);
  private written = 0;
  private buffered = '';

  constructor() {
    const file = path.join(tmpdir(), `etlops-${randomUUID()}`);
    this.descriptor = openSync(file, 'wx+', 0o600);
    // Without a name, the data goes when this process does, even in a crash.
    unlinkSync(file);
  }

  get bytes(): number {
    return this.starts[this.written]! + this.buffered.length;
  }

  append(row: Row): void {
    this.buffered += `${JSON.stringify(row)}\n`;
    this.count++;
    if (this.buffered.length > CHUNK_BYTES) this.flush();
  }

  /** The rows from `from` to before `end`, in chunks. */
  *range(from: number, end: number): Generator<Row[]> {
    for (let at = from; at < end;) {
      this.flush();
      const start = this.starts[at++]!;
      while (at < end && this.starts[at + 1]! - start <= CHUNK_BYTES) at++;
      const bytes = bufferOf(this.starts[at]! - start);
      readSync(this.descriptor, bytes, 0, bytes.length, start);
      yield parseLines(bytes);
    }
  }

  /** The rows at `first` plus each of `offsets`, in chunks. */
  *scattered(first: number, offsets: Uint32Array): Generator<Row[]> {
    this.flush();
    let bytes = Buffer.allocUnsafe(CHUNK_BYTES);
    let filled = 0;
    for (const offset of offsets) {
      const start = this.starts[first + offset]!;
      const length = this.starts[first + offset + 1]! - start;
      if (filled + length > bytes.length) {
        if (filled > 0) yield parseLines(bytes.subarray(0, filled));
        if (length > bytes.length) bytes = Buffer.allocUnsafe(length);
        filled = 0;
      }
      filled += readSync(this.descriptor, bytes, filled, length, start);
    }
    if (filled > 0) yield parseLines(bytes.subarray(0, filled));
  }

  close(): void {
    closeSync(this.descriptor);
    // The number will be given to another file, which a read that is under way must not reach.
    this.descriptor = -1;
  }

  private flush(): void {
    if (this.written === this.count) return;
    if (this.count >= this.starts.length) {
      const larger = new Float64Array(this.count * 2);
      larger.set(this.starts);
      this.starts = larger;
    }
    const bytes = bufferOf(Buffer.byteLength(this.buffered));
    bytes.write(this.buffered);
    const base = this.starts[this.written]!;
    // By position, so that a write that met a full disk can be tried again.
    for (let done = 0; done < bytes.length;)
      done += writeSync(this.descriptor, bytes, done, bytes.length - done, base + done);
    for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) {
      this.starts[++this.written] = base + at + 1;
    }
    this.buffered = '';
  }
}

function parseLines<Row>(bytes: Buffer): Row[] {
  return JSON.parse(`[${bytes.toString('utf8', 0, bytes.length - 1).replaceAll('\n', ',')}]`) as Row[];
}
