/*
 * Whole numbers as text. V8 keeps the text of each number in a cache. Ever new numbers miss it, and their texts then
 * outlive collections of garbage. Their thousands hit it.
 */

const TWO_DIGITS = new Array<string | undefined>(100);
const THREE_DIGITS = new Array<string | undefined>(1000);

export function digits(value: number): string {
  if (value < 1000 || !Number.isSafeInteger(value)) return `${value}`;
  const rest = value % 1000;
  return digits((value - rest) / 1000) + (THREE_DIGITS[rest] ??= `${rest + 1000}`.slice(1));
}

/** With zeros in front. `value` is not negative. */
export function pad(value: number, width = 2): string {
  if (width === 2 && value < 100) return (TWO_DIGITS[value] ??= `${value + 100}`.slice(1));
  const text = value < 10_000 ? `${value}` : digits(value);
  return text.length < width ? text.padStart(width, '0') : text;
}
