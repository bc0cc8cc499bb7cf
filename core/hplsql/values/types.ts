import type { ColumnKind } from '../../databases/connection';
import { Fault, mistake } from '../errors';
import { Day, SECONDS_PER_DAY, Timestamp } from './datetime';
import { Decimal } from './decimal';
import { Double, Handle, integer, isInteger, kindOf, quoted, text, type Value } from './value';

/** A declared type is the conversion that assignment applies. */
export type Convert = (value: Value) => Value;

export function cannotConvert(value: Value, target: string): Fault {
  const shown = value instanceof Handle ? '' : ` ${quoted(value).slice(0, 100)}`;
  return mistake(`cannot convert${shown} with type ${kindOf(value)} to ${target}`);
}

export function toInteger(value: Value): number | bigint | null {
  return typeof value === 'number' ? value : otherToInteger(value);
}

function otherToInteger(value: Value): number | bigint | null {
  if (value === null || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  let whole: bigint | undefined;
  if (value instanceof Decimal) whole = value.truncated();
  else if (value instanceof Double && Number.isFinite(value.value)) whole = BigInt(Math.trunc(value.value));
  else if (typeof value === 'string' && /^\s*[+-]?\d+\s*$/.test(value)) whole = BigInt(value);
  if (whole === undefined || whole !== BigInt.asIntN(64, whole)) throw cannotConvert(value, 'BIGINT');
  return integer(whole);
}

/** A count or a position, where NULL makes no sense. */
export function toCount(value: Value, what: string): number {
  if (value === null) throw new Fault(`${what} is NULL.`);
  return Number(toInteger(value));
}

export function toDecimal(value: Value): Decimal | null {
  if (value === null || value instanceof Decimal) return value;
  if (isInteger(value)) return new Decimal(value, 0);
  const parsed = typeof value === 'string' || value instanceof Double ? Decimal.parse(text(value).trim()) : undefined;
  if (!parsed) throw cannotConvert(value, 'DECIMAL');
  return parsed;
}

function toDouble(value: Value): Double | null {
  if (value === null || value instanceof Double) return value;
  if (isInteger(value)) return new Double(Number(value) + 0);
  if (value instanceof Decimal) return new Double(value.toNumber());
  if (typeof value === 'string' && (Decimal.parse(value.trim()) ?? /^(NaN|[+-]?Infinity)$/.test(value))) {
    return new Double(Number(value));
  }
  throw cannotConvert(value, 'DOUBLE');
}

export function toText(value: Value): string | null {
  return typeof value === 'string' || value === null ? value : text(value);
}

export function toTimestamp(value: Value): Timestamp | null {
  if (value === null || value instanceof Timestamp) return value;
  if (value instanceof Day) return new Timestamp(value.days * SECONDS_PER_DAY, 0, 0);
  const parsed = typeof value === 'string' ? Timestamp.parse(value.trim()) : undefined;
  // Bad dates come from data, so handlers may catch this one.
  if (!parsed) throw new Fault(`${quoted(value).slice(0, 100)} is not a date or timestamp (yyyy-mm-dd [hh:mi:ss]).`);
  return parsed;
}

export function toDay(value: Value): Day | null {
  return value instanceof Day ? value : (toTimestamp(value)?.day ?? null);
}

function toBoolean(value: Value): Value {
  if (value === null || typeof value === 'boolean') return value;
  if (value === 0 || value === 1) return value === 1;
  if (typeof value === 'string' && /^(true|false)$/i.test(value)) return value.length === 4;
  throw cannotConvert(value, 'BOOL');
}

export const anything: Convert = (value) => value;

function textOf(length: number | undefined): Convert {
  if (!length) return toText;
  return (value) => {
    const whole = toText(value);
    if (whole === null || whole.length <= length) return whole;
    const splitsPair = (whole.codePointAt(length - 1) ?? 0) > 0xffff;
    return whole.slice(0, splitsPair ? length - 1 : length);
  };
}

function decimalOf(precision: number | undefined, scale = 0): Convert {
  return (value) => {
    const decimal = toDecimal(value);
    if (decimal === null || typeof value !== 'string') return decimal;
    const rounded = decimal.rounded(scale);
    return precision !== undefined || rounded.compare(decimal) === 0 ? rounded : decimal;
  };
}

function timestampOf(scale = 0): Convert {
  return (value) => {
    const time = toTimestamp(value);
    return time === null || time.scale === scale ? time : new Timestamp(time.seconds, time.nanos, scale);
  };
}

const TYPES: [ColumnKind | undefined, string, (length?: number, scale?: number) => Convert][] = [
  [
    'integer',
    'INT INTEGER BIGINT SMALLINT TINYINT INT2 INT4 INT8 BINARY_INTEGER PLS_INTEGER SIMPLE_INTEGER BIT',
    () => toInteger,
  ],
  ['decimal', 'DEC DECIMAL NUMERIC NUMBER', decimalOf],
  ['float', 'FLOAT REAL DOUBLE BINARY_FLOAT BINARY_DOUBLE SIMPLE_FLOAT SIMPLE_DOUBLE', () => toDouble],
  ['text', 'CHAR CHARACTER VARCHAR VARCHAR2 STRING XML NCHAR NVARCHAR TEXT', textOf],
  ['date', 'DATE', () => toDay],
  ['timestamp', 'TIMESTAMP DATETIME SMALLDATETIME', timestampOf],
  ['boolean', 'BOOL BOOLEAN', () => toBoolean],
  [undefined, 'SYS_REFCURSOR RESULT_SET_LOCATOR UTL_FILE.FILE_TYPE', () => anything],
];

const typeByName = new Map(TYPES.flatMap((type) => type[1].split(' ').map((name) => [name, type] as const)));

/** Only the first word of a name counts (`DOUBLE PRECISION`). */
function findType(name: string): (typeof TYPES)[number] | undefined {
  return typeByName.get(name) ?? typeByName.get(name.toUpperCase().replace(/\s.*/s, ''));
}

/** The kind of column that holds the values of a built-in type. */
export function kindOfType(name: string): ColumnKind | undefined {
  return findType(name)?.[0];
}

/** The conversion for a built-in type. */
export function builtInType(name: string, length?: number, scale?: number): Convert | undefined {
  return findType(name)?.[2](length, scale);
}

/** The type that a variable without a declared one takes from its first value. */
export function typeOfValue(value: Value): Convert {
  return builtInType(kindOf(value), value instanceof Timestamp ? value.scale : undefined) ?? anything;
}
