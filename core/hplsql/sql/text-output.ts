import { writeFileSync } from 'node:fs';

const BUFFER_BYTES = 1 << 16;
const LONGEST_COPIED = 64;
const MOST_BYTES_IN_UNIT = 3;

/** Writes many short texts to a file, as UTF-8. Joining them first would cost more than reading them from a database. */
export class TextOutput {
  private readonly buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  private length = 0;

  constructor(private readonly descriptor: number) {}

  add(text: string): void {
    const { buffer } = this;
    const mostBytes = text.length * MOST_BYTES_IN_UNIT;
    if (this.length + mostBytes > BUFFER_BYTES) {
      this.flush();
      if (mostBytes > BUFFER_BYTES) return writeFileSync(this.descriptor, text);
    }
    const start = this.length;
    let bits = text.length > LONGEST_COPIED ? 0x80 : 0;
    for (let i = 0; i < text.length && bits < 0x80; i++) bits |= buffer[start + i] = text.charCodeAt(i);
    this.length += bits < 0x80 ? text.length : buffer.write(text, start);
  }

  addInteger(value: number): void {
    if ((value & 0x7fffffff) !== value) return this.add(`${value}`);
    if (this.length + 10 > BUFFER_BYTES) this.flush();
    for (let power = 10; power <= value; power *= 10) this.length++;
    let at = this.length++;
    do this.buffer[at--] = 48 + (value % 10);
    while ((value = (value / 10) | 0) > 0);
  }

  flush(): void {
    writeFileSync(this.descriptor, this.buffer.subarray(0, this.length));
    this.length = 0;
  }
}
