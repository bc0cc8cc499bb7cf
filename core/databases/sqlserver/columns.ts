import { binaryCell, integerCell, singleCell } from '../common/cells';
import type { Cell, Column, ColumnKind } from '../connection';

export interface DriverColumn {
  name: string;
  type?: { declaration: string };
  /** In bytes. */
  length?: number;
  precision?: number;
  scale?: number;
  udt?: { name: string };
}

const MAX_INLINE_BYTES = 8000;

const KINDS: [RegExp, ColumnKind][] = [
  [/int$/, 'integer'],
  [/^(decimal|numeric)|money$/, 'decimal'],
  [/^(float|real)/, 'float'],
  [/^bit/, 'boolean'],
  [/char|text|^xml|^uniqueidentifier/, 'text'],
  [/^date$/, 'date'],
  [/datetime/, 'timestamp'],
  [/binary|^image/, 'binary'],
];

export function toColumn(column: DriverColumn): Column {
  const base = column.type?.declaration ?? 'sql_variant';
  const kind = KINDS.find(([pattern]) => pattern.test(base))?.[1] ?? 'other';
  return { name: column.name, type: column.udt?.name ?? base + sizeOf(base, column), kind };
}

function sizeOf(base: string, { length = 0, precision, scale }: DriverColumn): string {
  if (/(char|binary)$/.test(base)) {
    return length === 0 || length > MAX_INLINE_BYTES ? '(max)' : `(${base.startsWith('n') ? length / 2 : length})`;
  }
  if (base === 'decimal' || base === 'numeric') return `(${precision},${scale})`;
  return /^(time|datetime2|datetimeoffset)$/.test(base) ? `(${scale})` : '';
}

export function toCell(value: unknown, column: Column): Cell {
  if (typeof value === 'string') return column.kind === 'integer' ? integerCell(value) : value;
  if (typeof value === 'number') return column.type === 'real' ? singleCell(Math.fround(value)) : value;
  if (Buffer.isBuffer(value)) return binaryCell(value);
  if (!(value instanceof Date)) return value as boolean | null;
  return value
    .toISOString()
    .slice(0, column.type === 'smalldatetime' ? 19 : 23)
    .replace('T', ' ');
}
