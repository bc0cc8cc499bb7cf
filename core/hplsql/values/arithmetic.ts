import { condition, Fault } from '../errors';
import { Day, Interval, Timestamp } from './datetime';
import { Decimal } from './decimal';
import { toCount, toDecimal, toInteger, toTimestamp } from './types';
import { Double, integer, isInteger, kindOf, text, type Value } from './value';

/* Each operator is a few lines for safe integers, small enough for V8 to inline, and leaves the rest to `calculate`. */

const SAFE = Number.MAX_SAFE_INTEGER;

interface Operator {
  symbol: string;
  integers(left: bigint, right: bigint): bigint;
  doubles(left: number, right: number): number;
  decimals(left: Decimal, right: Decimal): Decimal;
  others?(left: Value, right: Value): Value | undefined;
}

function nonZero<Divisor extends bigint | Decimal>(divisor: Divisor): Divisor {
  if (typeof divisor === 'bigint' ? divisor === 0n : divisor.isZero)
    throw condition('ZERO_DIVIDE', 'Division by zero.');
  return divisor;
}

function shift(moment: Value, amount: Value, sign: number): Value | undefined {
  if (moment instanceof Day && typeof amount === 'number') return new Day(moment.days + sign * amount);
  if (!(amount instanceof Interval)) return undefined;
  if (moment instanceof Timestamp) return moment.plus(amount, sign);
  return moment instanceof Day ? toTimestamp(moment)?.plus(amount, sign).day : undefined;
}

const ADD: Operator = {
  symbol: '+',
  integers: (left, right) => left + right,
  doubles: (left, right) => left + right,
  decimals: (left, right) => left.plus(right),
  others: (left, right) =>
    typeof left === 'string' && typeof right === 'string'
      ? left + right
      : (shift(left, right, 1) ?? shift(right, left, 1)),
};

const SUBTRACT: Operator = {
  symbol: '-',
  integers: (left, right) => left - right,
  doubles: (left, right) => left - right,
  decimals: (left, right) => left.minus(right),
  others: (left, right) => shift(left, right, -1),
};

const MULTIPLY: Operator = {
  symbol: '*',
  integers: (left, right) => left * right,
  doubles: (left, right) => left * right,
  decimals: (left, right) => left.times(right),
};

const DIVIDE: Operator = {
  symbol: '/',
  integers: (left, right) => left / nonZero(right),
  doubles: (left, right) => left / right,
  decimals: (left, right) => left.dividedBy(nonZero(right)),
};

const REMAINDER: Operator = {
  symbol: '%',
  integers: (left, right) => left % nonZero(right),
  doubles: (left, right) => left % right,
  decimals: (left, right) => left.remainder(nonZero(right)),
  others: (left, right) =>
    typeof left === 'string' || typeof right === 'string' ? remainder(toInteger(left), toInteger(right)) : undefined,
};

type Numeric = number | bigint | Decimal | Double;

export function isNumeric(value: Value): value is Numeric {
  return isInteger(value) || value instanceof Decimal || value instanceof Double;
}

export function approximate(value: Numeric): number {
  return value instanceof Double ? value.value : value instanceof Decimal ? value.toNumber() : Number(value) + 0;
}

function exact(value: Numeric): Decimal | null {
  if (!(value instanceof Double)) return toDecimal(value);
  return Number.isFinite(value.value) ? Decimal.ofDouble(value.value) : null;
}

function calculate(operator: Operator, left: Value, right: Value): Value {
  if (left instanceof Decimal && right instanceof Decimal) return operator.decimals(left, right);
  if (left === null || right === null) return null;
  if (isInteger(left) && isInteger(right)) return integer(operator.integers(BigInt(left), BigInt(right)));
  if (isNumeric(left) && isNumeric(right)) {
    if (left instanceof Decimal || right instanceof Decimal) {
      const exactLeft = exact(left);
      const exactRight = exact(right);
      if (exactLeft && exactRight) return operator.decimals(exactLeft, exactRight);
    }
    return new Double(operator.doubles(approximate(left), approximate(right)));
  }
  const result = operator.others?.(left, right);
  if (result !== undefined) return result;
  const { symbol } = operator;
  throw new Fault(`Unsupported data types in '${symbol}' operator (${kindOf(left)}${symbol}${kindOf(right)})`);
}

export function add(left: Value, right: Value): Value {
  if (typeof left === 'number' && typeof right === 'number') {
    const sum = left + right;
    if (sum <= SAFE && sum >= -SAFE) return sum;
  }
  return calculate(ADD, left, right);
}

export function subtract(left: Value, right: Value): Value {
  if (typeof left === 'number' && typeof right === 'number') {
    const difference = left - right;
    if (difference <= SAFE && difference >= -SAFE) return difference;
  }
  return calculate(SUBTRACT, left, right);
}

export function multiply(left: Value, right: Value): Value {
  if (typeof left === 'number' && typeof right === 'number') {
    const product = left * right;
    if (product <= SAFE && product >= -SAFE) return product;
  }
  return calculate(MULTIPLY, left, right);
}

/** No quotient of safe integers is so near a whole number that a double rounds it up. Adding 0 turns -0 into 0. */
export function divide(left: Value, right: Value): Value {
  if (typeof left === 'number' && typeof right === 'number' && right !== 0) return Math.trunc(left / right) + 0;
  return calculate(DIVIDE, left, right);
}

export function remainder(left: Value, right: Value): Value {
  if (typeof left === 'number' && typeof right === 'number' && right !== 0) return left % right;
  return calculate(REMAINDER, left, right);
}

export function negate(value: Value): Value {
  return value instanceof Double ? new Double(-value.value) : subtract(0, value);
}

/** `||` skips NULL. */
export function concat(left: Value, right: Value): string | null {
  return left === null && right === null ? null : piece(left) + piece(right);
}

/** An operand of `||`, where another is known not to be NULL. */
export function piece(value: Value): string {
  return typeof value === 'string' ? value : value === null ? '' : text(value);
}

export function interval(count: Value, unit: Interval['unit'], factor: number): Value {
  return count === null ? null : new Interval(toCount(count, 'The interval') * factor, unit);
}
