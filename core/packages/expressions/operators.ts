import { asBoolean, asText, ExpressionError, type Value } from './values';

type Present = NonNullable<Value>;

interface Operator {
  precedence: number;
  apply(left: Present, right: Present): Value;
}

function isNumeric(value: Present): value is bigint | number {
  return typeof value === 'bigint' || typeof value === 'number';
}

function arithmetic(
  whole: (a: bigint, b: bigint) => bigint,
  real: (a: number, b: number) => number,
): Operator['apply'] {
  return (left, right) => {
    if (typeof left === 'bigint' && typeof right === 'bigint') return whole(left, right);
    if (isNumeric(left) && isNumeric(right)) return real(Number(left), Number(right));
    throw new ExpressionError('Arithmetic needs two numbers. Cast one of the values.');
  };
}

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new ExpressionError('Division by zero.');
  return value;
}

function comparison(precedence: number, holds: (order: number) => boolean): Operator {
  return {
    precedence,
    apply(left, right) {
      if (typeof left !== typeof right && !(isNumeric(left) && isNumeric(right))) {
        throw new ExpressionError('Values of different types cannot be compared. Cast one of them.');
      }
      if (typeof left === 'string') return holds(left.localeCompare(asText(right), 'en'));
      return holds(left < right ? -1 : left > right ? 1 : 0);
    },
  };
}

const add = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);

export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ['||', { precedence: 1, apply: (left, right) => asBoolean(left) || asBoolean(right) }],
  ['&&', { precedence: 2, apply: (left, right) => asBoolean(left) && asBoolean(right) }],
  ['==', comparison(3, (order) => order === 0)],
  ['!=', comparison(3, (order) => order !== 0)],
  ['<', comparison(4, (order) => order < 0)],
  ['<=', comparison(4, (order) => order <= 0)],
  ['>', comparison(4, (order) => order > 0)],
  ['>=', comparison(4, (order) => order >= 0)],
  [
    '+',
    { precedence: 5, apply: (left, right) => (typeof left === 'string' ? left + asText(right) : add(left, right)) },
  ],
  [
    '-',
    {
      precedence: 5,
      apply: arithmetic(
        (a, b) => a - b,
        (a, b) => a - b,
      ),
    },
  ],
  [
    '*',
    {
      precedence: 6,
      apply: arithmetic(
        (a, b) => a * b,
        (a, b) => a * b,
      ),
    },
  ],
  [
    '/',
    {
      precedence: 6,
      apply: arithmetic(
        (a, b) => a / divisor(b),
        (a, b) => a / divisor(b),
      ),
    },
  ],
  [
    '%',
    {
      precedence: 6,
      apply: arithmetic(
        (a, b) => a % divisor(b),
        (a, b) => a % divisor(b),
      ),
    },
  ],
]);
