/** Values cross ODBC as text, which the driver converts without loss. */
import koffi from 'koffi';
import type { Cell, Column, QueryParameter } from '../../connection';
import { toCell, toColumn } from '../columns';
import { odbc, SUCCESS, type Handle } from './api';

const NULL_DATA = -1;
const INPUT = 1;
const C_BINARY = -2;
const C_WCHAR = -8;
const TEXT = { c: C_WCHAR, sql: -9, long: -10, unit: 2 };
const BINARY = { c: C_BINARY, sql: -3, long: -4, unit: 1 };
const MOST_INLINE_BYTES = 8000;
const Attribute = { typeName: 14, length: 1003, precision: 1005, scale: 1006, name: 1011 };

/** An even number of characters, since the driver keeps the two digits of a byte together. It adds a NUL. */
const PIECE_BYTES = 1 << 16;
const scratch = Buffer.alloc(PIECE_BYTES + 2);

export function describeColumn(statement: Handle, position: number): Column {
  const text = (attribute: number): string => {
    const bytes: [number] = [0];
    odbc.colAttribute(statement, position, attribute, scratch, 1024, bytes, null);
    return scratch.toString('utf16le', 0, bytes[0]);
  };
  const number = (attribute: number): number => {
    const value: [number] = [0];
    odbc.colAttribute(statement, position, attribute, null, 0, null, value);
    return value[0];
  };
  // `decimal() identity` is a decimal, and `timestamp` a row version.
  const declaration = text(Attribute.typeName).replace(/\W.*/, '').replace('timestamp', 'binary');
  return toColumn({
    name: text(Attribute.name),
    type: { declaration },
    length: number(Attribute.length) * (declaration.startsWith('n') ? 2 : 1),
    precision: number(Attribute.precision),
    scale: number(Attribute.scale),
  });
}

/** Undefined when the driver fails. */
export function readCell(statement: Handle, position: number, column: Column): Cell | undefined {
  const left: [number] = [0];
  for (let text = ''; ; text += scratch.toString('utf16le', 0, PIECE_BYTES)) {
    if (odbc.getData(statement, position, C_WCHAR, scratch, scratch.length, left) < SUCCESS) return undefined;
    if (left[0] === NULL_DATA) return null;
    // Another negative number stands for a length that is not known yet.
    if (left[0] >= 0 && left[0] <= PIECE_BYTES) return cellOf(text + scratch.toString('utf16le', 0, left[0]), column);
  }
}

function cellOf(text: string, column: Column): Cell {
  if (column.kind === 'boolean') return text === '1';
  if (column.kind === 'binary' || column.type === 'udt') return `0x${text.toUpperCase()}`;
  if (column.kind === 'decimal') return text.replace(/^(-?)\./, '$10.');
  return toCell(column.kind === 'float' ? Number(text) : text, column);
}

/** The driver reads a value only as the statement runs, so it is kept in memory that is added to `held` for freeing. */
export function bind(
  statement: Handle,
  position: number,
  { type, value }: Omit<QueryParameter, 'name'>,
  held: unknown[],
): number {
  const bytes =
    value instanceof Uint8Array ? value : Buffer.from(String(typeof value === 'boolean' ? +value : value), 'utf16le');
  const [data, length]: unknown[] = [koffi.alloc('uint8_t', bytes.length + 2), koffi.alloc('intptr_t', 1)];
  held.push(data, length);
  if (bytes.length > 0) koffi.encode(data, 'uint8_t', bytes, bytes.length);
  koffi.encode(length, 'intptr_t', value === null ? NULL_DATA : bytes.length);
  const { c, sql, long, unit } = /binary/i.test(type) ? BINARY : TEXT;
  const bindAs = (sqlType: number, size: number): number =>
    odbc.bindParameter(statement, position, INPUT, c, sqlType, size, 0, data, bytes.length, length);
  if (bytes.length <= MOST_INLINE_BYTES) return bindAs(sql, MOST_INLINE_BYTES / unit);
  // A size of 0 is `max`, which the driver that comes with Windows does not know.
  return bindAs(sql, 0) >= SUCCESS ? SUCCESS : bindAs(long, bytes.length / unit);
}
