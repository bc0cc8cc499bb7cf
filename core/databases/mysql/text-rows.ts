import type { FieldPacket, Query } from 'mysql2';
import { integerCell } from '../common/cells';
import type { Cell } from '../connection';

interface Packet {
  buffer: Buffer;
  offset: number;
  isEOF(): boolean;
  readLengthCodedString(encoding: string): string | null;
}

/** A state of mysql2's query: it takes a packet, and gives the next state. */
type State = (this: QueryInternals, packet: Packet, connection: unknown) => unknown;
interface QueryInternals {
  row: State;
}

const INTEGERS = [1, 2, 3, 8, 9, 13];
/** Decimals, dates and times. */
const ASCII = [0, 7, 10, 11, 12, 246];
const STRINGS = [15, 249, 250, 251, 252, 253, 254];
const SAFE_DIGITS = 15;
const LONGEST_SHORT_TEXT = 64;
/** A cell that is kept holds on to its window, so that is small. */
const WINDOW_BYTES = 1024;
const [MINUS, ZERO] = [45, 48];

function readInteger(packet: Packet): Cell {
  const { buffer, offset } = packet;
  const length = buffer[offset]!;
  if (length > SAFE_DIGITS) {
    const text = packet.readLengthCodedString('ascii');
    return text === null ? null : integerCell(text);
  }
  const isNegative = buffer[offset + 1] === MINUS;
  let value = 0;
  for (let at = offset + (isNegative ? 2 : 1); at <= offset + length; at++) value = value * 10 + buffer[at]! - ZERO;
  packet.offset += length + 1;
  return isNegative ? -value : value;
}

/** Cuts short ASCII cells out of a window that is decoded at once, since the call that decodes costs more than a cell. */
class TextReader {
  private buffer: Buffer | undefined;
  private window = '';
  private windowStart = 0;

  read(packet: Packet): Cell {
    const { buffer } = packet;
    const start = packet.offset + 1;
    const end = start + buffer[packet.offset]!;
    let bits = end - start > LONGEST_SHORT_TEXT ? 0x80 : 0;
    for (let at = start; at < end && bits < 0x80; at++) bits |= buffer[at]!;
    if (bits >= 0x80) return packet.readLengthCodedString('utf8');
    if (buffer !== this.buffer || end - this.windowStart > WINDOW_BYTES) {
      this.buffer = buffer;
      this.window = buffer.toString('latin1', start, start + WINDOW_BYTES);
      this.windowStart = start;
    }
    packet.offset = end;
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }
}

/**
 * Reads the rows of a result that holds only integers and text, as most large ones do, in half of mysql2's time.
 * Call it as each result's fields arrive. The rows of any other result still come as events.
 */
export function readPlainRows(query: Query, fields: FieldPacket[], addRow: (row: Cell[]) => void): void {
  const { row: general } = Object.getPrototypeOf(query) as QueryInternals;
  const integers = fields.map(({ columnType = -1 }) => INTEGERS.includes(columnType));
  const isPlain = fields.every(
    ({ columnType = -1, encoding }, at) =>
      integers[at] || ASCII.includes(columnType) || (STRINGS.includes(columnType) && encoding === 'utf8'),
  );
  const texts = new TextReader();
  const plain: State = function (packet, connection) {
    if (packet.isEOF()) return general.call(this, packet, connection);
    const row = new Array<Cell>(integers.length);
    for (let at = 0; at < row.length; at++) row[at] = integers[at] ? readInteger(packet) : texts.read(packet);
    addRow(row);
    return plain;
  };
  (query as unknown as QueryInternals).row = isPlain ? plain : general;
}
