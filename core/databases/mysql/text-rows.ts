import type { Connection, FieldPacket } from 'mysql2';
import { integerCell } from '../common/cells';
import type { Cell } from '../connection';

interface Packet {
  buffer: Buffer;
  offset: number;
  sequenceId: number;
  numPackets: number;
  readLengthCodedString(encoding: string): string | null;
}

/** What mysql2's connection has beside its published type. */
interface Internals {
  sequenceId: number;
  packetParser: { onPacket(packet: Packet): void };
}

const INTEGERS = [1, 2, 3, 8, 9, 13];
/** Decimals, dates and times. */
const ASCII = [0, 7, 10, 11, 12, 246];
const STRINGS = [15, 249, 250, 251, 252, 253, 254];
/** From this first byte on, a packet is the end of a result or an error. */
const NOT_A_ROW = 0xfe;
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

  read(packet: Packet, isAscii: boolean): Cell {
    const { buffer } = packet;
    const start = packet.offset + 1;
    const end = start + buffer[packet.offset]!;
    let bits = end - start > LONGEST_SHORT_TEXT ? 0x80 : 0;
    if (!isAscii && bits === 0) for (let at = start; at < end; at++) bits |= buffer[at]!;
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

function rowReader(fields: FieldPacket[]): ((packet: Packet) => Cell[]) | undefined {
  const integers = fields.map(({ columnType = -1 }) => INTEGERS.includes(columnType));
  const ascii = fields.map(({ columnType = -1 }) => ASCII.includes(columnType));
  const isPlain = ({ columnType = -1, encoding }: FieldPacket, at: number): boolean =>
    integers[at] || ascii[at] || (STRINGS.includes(columnType) && encoding === 'utf8');
  if (!fields.every(isPlain)) return undefined;
  const texts = new TextReader();
  return (packet) => {
    const row = new Array<Cell>(integers.length);
    for (let at = 0; at < row.length; at++)
      row[at] = integers[at] ? readInteger(packet) : texts.read(packet, ascii[at]!);
    return row;
  };
}

/**
 * Takes from mysql2 the rows of results that hold only integers and text, as most large ones do, and reads them in
 * much less time. Gives the listener for the fields of a query without parameters. Other rows still come as events.
 */
export function readPlainRows(client: Connection, addRow: (row: Cell[]) => void): (fields?: FieldPacket[]) => void {
  const internals = client as unknown as Internals;
  const { onPacket } = internals.packetParser;
  let read: ReturnType<typeof rowReader>;
  let next: typeof read;
  internals.packetParser.onPacket = (packet) => {
    if (read && packet.buffer[packet.offset]! < NOT_A_ROW && packet.numPackets === 1) {
      internals.sequenceId = (packet.sequenceId + 1) & 0xff;
      return addRow(read(packet));
    }
    // One packet lies between a result's fields and its rows.
    [read, next] = [next, undefined];
    onPacket(packet);
  };
  return (fields) => void (next = fields && rowReader(fields));
}
