import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dateOf, daysOf } from '../../core/hplsql/values/calendar';
import { Timestamp } from '../../core/hplsql/values/datetime';
import { Decimal } from '../../core/hplsql/values/decimal';
import { text } from '../../core/hplsql/values/value';

test('an integer is shown with all its digits', () => {
  const edges = fc.constantFrom(0, 999, 1000, 1001, 1_000_000, 1_000_020, -1000, Number.MAX_SAFE_INTEGER);
  fc.assert(
    fc.property(fc.oneof(edges, fc.nat(), fc.maxSafeInteger()), (n) => void expect(text(n)).toBe(BigInt(n).toString())),
    { seed: 1, numRuns: 500 },
  );
});

test('the calendar agrees with Date on every day of the years 0000 to 9999 that starts or ends a month', () => {
  const wrong = [];
  const date = new Date(0);
  for (let year = 0; year <= 9999; year++) {
    for (let month = 1; month <= 12; month++) {
      const first = date.setUTCFullYear(year, month - 1, 1) / 86_400_000;
      const length = date.setUTCFullYear(year, month, 1) / 86_400_000 - first;
      for (const day of [1, length]) {
        const found = dateOf(first + day - 1);
        const agrees = found.year === year && found.month === month && found.day === day;
        if (!agrees || daysOf(year, month, day) !== first + day - 1) wrong.push([year, month, day]);
      }
      if ((daysOf(year, month, 0) ?? daysOf(year, month, length + 1)) !== undefined) wrong.push([year, month]);
    }
  }
  expect(wrong).toEqual([]);
  expect([daysOf(2024, 0, 1), daysOf(2024, 13, 1)]).toEqual([undefined, undefined]);
});

test.each([
  ['2024-2-9', '2024-02-09 00:00:00'],
  ['0001-01-01T7:05', '0001-01-01 07:05:00'],
  ['1969-12-31-23.59.59.5', '1969-12-31 23:59:59.5'],
  ['2024-02-29 10:20:30.000000010', '2024-02-29 10:20:30.00000001'],
  ['2024-02-29 10:20:30.123456789', '2024-02-29 10:20:30.123456789'],
  ['2023-02-29', undefined],
  ['2024-01-01 24:00:00', undefined],
  ['2024-01-01 10', undefined],
])('%s is read as %s', (written, shown) => {
  expect(Timestamp.parse(written)?.toExactString()).toBe(shown);
});

test('a decimal gives the same whether its units are a number or a bigint', () => {
  const units = fc.oneof(
    fc.integer({ min: -1000, max: 1000 }),
    fc.integer(),
    fc.maxSafeInteger(),
    fc.constantFrom(0, 2 ** 53 - 1, 1 - 2 ** 53, 2 ** 52, 94906267, 10 ** 15, 5 ** 20),
  );
  const parts = fc.tuple(units, fc.oneof(fc.nat(4), fc.integer({ min: -3, max: 20 })));
  const results = (a, b) => [
    ...[
      a.plus(b),
      a.minus(b),
      a.times(b),
      a.rounded(b.scale),
      ...(b.isZero ? [] : [a.dividedBy(b), a.remainder(b)]),
    ].map(({ units, scale }) => [units, scale]),
    [a.compare(b), a.compare(a), a.toString(), a.toPlainString(), a.toNumber(), a.times(b).toNumber()],
  ];
  fc.assert(
    fc.property(parts, parts, (...both) => {
      const [quick, long] = [Number, BigInt].map((form) => both.map(([n, scale]) => new Decimal(form(n), scale)));
      expect(results(...quick)).toEqual(results(...long));
    }),
    { seed: 2, numRuns: 3000 },
  );
});

test.each([
  [0.5, '0.5'],
  [-0.1, '-0.1000000000000000055511151231257827021181583404541015625'],
  [2 ** 60, '1152921504606846976'],
  [-0, '0'],
])('the double %s is exactly %s', (value, shown) => {
  expect(Decimal.ofDouble(value).toPlainString()).toBe(shown);
});
