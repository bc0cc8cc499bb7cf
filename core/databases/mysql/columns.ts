import type { FieldPacket } from 'mysql2';
import { binaryCell, integerCell, singleCell } from '../common/cells';
import type { Cell, Column, ColumnKind } from '../connection';

/** Mends a value that mysql2 does not give as a cell. */
export type Decoder = (value: never) => Cell;

const BINARY_CHARSET = 63;
const UNSIGNED_FLAG = 32;
const UTF8_BYTES = 4;

const bits = (bytes: Buffer): Cell => integerCell(BigInt(`0x0${bytes.toString('hex')}`).toString());
const json = (value: unknown): Cell => JSON.stringify(value);

/** By the protocol's type code. Any other is text or binary. */
const TYPES: Record<number, [name: string, kind: ColumnKind, decode?: Decoder]> = {
  0: ['decimal', 'decimal'],
  1: ['tinyint', 'integer'],
  2: ['smallint', 'integer'],
  3: ['int', 'integer'],
  4: ['float', 'float', singleCell],
  5: ['double', 'float'],
  6: ['null', 'other'],
  7: ['timestamp', 'timestamp'],
  8: ['bigint', 'integer', (value: string | number) => (typeof value === 'string' ? integerCell(value) : value)],
  9: ['mediumint', 'integer'],
  10: ['date', 'date'],
  11: ['time', 'other'],
  12: ['datetime', 'timestamp'],
  13: ['year', 'integer'],
  16: ['bit', 'integer', bits],
  242: ['vector', 'other', json],
  245: ['json', 'other'],
  246: ['decimal', 'decimal'],
  255: ['geometry', 'other', json],
};

const VARYING = [15, 253];
const FIXED = 254;

export function describe(field: FieldPacket): { column: Column; decode?: Decoder } {
  const { name, columnType = 0, columnLength = 0, decimals } = field;
  const known = TYPES[columnType];
  if (!known) {
    const binary = field.characterSet === BINARY_CHARSET;
    const sized = binary ? `binary(${columnLength})` : `char(${Math.floor(columnLength / UTF8_BYTES)})`;
    const large = binary ? 'blob' : 'text';
    const type = columnType === FIXED ? sized : VARYING.includes(columnType) ? `var${sized}` : large;
    // MariaDB's JSON arrives as text even from a binary column.
    const decode = (value: Buffer | string): Cell => (typeof value === 'string' ? value : binaryCell(value));
    return binary ? { column: { name, type, kind: 'binary' }, decode } : { column: { name, type, kind: 'text' } };
  }
  const [type, kind, decode] = known;
  const unsigned = (Number(field.flags) & UNSIGNED_FLAG) !== 0;
  if (kind === 'decimal') {
    const precision = columnLength - (decimals > 0 ? 1 : 0) - (unsigned ? 0 : 1);
    return { column: { name, type: `decimal(${precision},${decimals})`, kind } };
  }
  return { column: { name, type: unsigned && type.endsWith('int') ? `${type} unsigned` : type, kind }, decode };
}
