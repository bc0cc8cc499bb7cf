import { Day, Interval, Timestamp } from './datetime';
import { Decimal, narrowed } from './decimal';
import { digits } from './digits';

/** A `number` is always an integer. An integer is a `bigint` only outside the safe range. */
export type Value = null | number | bigint | string | boolean | Double | Decimal | Day | Timestamp | Interval | Handle;

/** A value that is used through statements and methods: a cursor, a row, a collection or a file. */
export abstract class Handle {
  abstract readonly kind: string;

  toString(): string {
    return this.kind;
  }
}

export class Double {
  constructor(readonly value: number) {}

  /** As Java prints it: `1.0`, `1.0E7`. */
  toString(): string {
    const { value } = this;
    const size = Math.abs(value);
    if (value === 0) return Object.is(value, 0) ? '0.0' : '-0.0';
    if (!Number.isFinite(value)) return String(value);
    if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
    return value.toExponential().replace(/^(-?\d)(\.\d+)?e\+?/, (_, whole, fraction = '.0') => `${whole}${fraction}E`);
  }
}

/** Wraps to 64 bits. */
export function integer(value: bigint): number | bigint {
  return narrowed(BigInt.asIntN(64, value));
}

export function isInteger(value: Value): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

function otherText(value: Value): string {
  return typeof value === 'number' ? digits(value) : (value?.toString() ?? 'null');
}

/** The text that PRINT shows. Small enough that V8 always inlines it. */
export function text(value: Value): string {
  return typeof value === 'string' ? value : otherText(value);
}

/** The name of a value's kind, for messages. */
export function kindOf(value: Value): string {
  if (value === null) return 'NULL';
  if (isInteger(value)) return 'BIGINT';
  if (typeof value === 'string') return 'STRING';
  if (typeof value === 'boolean') return 'BOOL';
  if (value instanceof Double) return 'DOUBLE';
  if (value instanceof Decimal) return 'DECIMAL';
  if (value instanceof Day) return 'DATE';
  if (value instanceof Timestamp) return 'TIMESTAMP';
  return value instanceof Interval ? 'INTERVAL' : value.kind;
}

/** A value as a script would write it, for traces and messages. */
export function quoted(value: Value): string {
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  if (value instanceof Day || value instanceof Timestamp) return `${kindOf(value)} '${value.toString()}'`;
  return value === null ? 'NULL' : text(value);
}
