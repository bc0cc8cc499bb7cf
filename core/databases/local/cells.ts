import type {
  DuckDBDataChunk,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBListValue,
  DuckDBValue,
} from '@duckdb/node-api';
import { floatCell, singleCell } from '../common/cells';
import type { Cell } from '../connection';
import type { HiveType } from './hive/types';

/** Takes a value that is not NULL. */
type Reader = (value: DuckDBValue) => Cell;

function decimalText({ value, scale }: DuckDBDecimalValue): string {
  const number = Number(value);
  const digits = String(Number.isSafeInteger(number) ? Math.abs(number) : number < 0 ? -value : value).padStart(
    scale + 1,
    '0',
  );
  const point = digits.length - scale;
  return (number < 0 ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, point)}.${digits.slice(point)}`);
}

/** A column of dates holds few different ones, and DuckDB's text for one is slow to make. */
function dateReader(): Reader {
  const texts = new Map<number, string>();
  return (value) => {
    const { days } = value as DuckDBDateValue;
    let text = texts.get(days);
    if (text === undefined) texts.set(days, (text = String(value)));
    return text;
  };
}

function listReader(element: HiveType): Reader {
  const read = readerOf(element);
  const write = ['string', 'date', 'timestamp'].includes(element.name) ? JSON.stringify : String;
  return (value) =>
    `[${(value as DuckDBListValue).items.map((item) => write(item === null ? null : read(item))).join(',')}]`;
}

function readerOf({ name, declared, element }: HiveType): Reader {
  if (element) return listReader(element);
  if (declared?.name === 'char') return (value) => (value as string).padEnd(declared.length);
  switch (name) {
    case 'bigint':
      return (value) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value));
    case 'float':
      return (value) => singleCell(value as number);
    case 'double':
      return (value) => floatCell(value as number);
    case 'decimal':
      return (value) => decimalText(value as DuckDBDecimalValue);
    case 'date':
      return dateReader();
    case 'timestamp':
      return String;
    default:
      return (value) => (typeof value === 'bigint' ? Number(value) : (value as Cell));
  }
}

/** Turns the chunks of one result into rows. */
export function rowReader(fields: readonly { type: HiveType }[]): (chunk: DuckDBDataChunk) => Cell[][] {
  const readers = fields.map(({ type }) => readerOf(type));
  return (chunk) => {
    const rows: Cell[][] = [];
    for (let left = chunk.rowCount; left > 0; left--) rows.push(new Array<Cell>(readers.length));
    readers.forEach((read, column) => {
      const vector = chunk.getColumnVector(column);
      for (let row = 0; row < rows.length; row++) {
        const value = vector.getItem(row);
        (rows[row] as Cell[])[column] = value === null ? null : read(value);
      }
    });
    return rows;
  };
}
