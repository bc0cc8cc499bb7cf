import { toCount } from '../values/types';
import { text, type Value } from '../values/value';

/** Spaces and control characters, as in Java; not a no-break space. */
export function trimmed(whole: string): string {
  let start = 0;
  let end = whole.length;
  while (start < end && whole.charCodeAt(start) <= 32) start++;
  while (end > start && whole.charCodeAt(end - 1) <= 32) end--;
  return whole.slice(start, end);
}

export function instr(value: Value, search: Value, start?: Value, occurrence: Value = 1): Value {
  if (start !== undefined || !value || search === null)
    return nthPosition(value, search, start === undefined ? 1 : start, occurrence);
  return text(value).indexOf(text(search)) + 1;
}

function nthPosition(value: Value, search: Value, start: Value, occurrence: Value): Value {
  if (value === null || search === null || start === null || occurrence === null) return null;
  const whole = text(value);
  const part = text(search);
  const position = toCount(start, 'The start') || 1;
  if (whole === '') return 0;
  let at = position > 0 ? position - 2 : whole.length + position + 1;
  for (let left = Math.max(toCount(occurrence, 'The occurrence'), 1); left > 0; left--) {
    if (position > 0) at = at >= whole.length ? -1 : whole.indexOf(part, at + 1);
    else at = at <= 0 ? -1 : whole.lastIndexOf(part, at - 1);
    if (at < 0) return 0;
  }
  return at + 1;
}

export function substring(value: Value, start: Value, length?: Value): Value {
  if (value === null || start === null || length === null) return null;
  const whole = text(value);
  const position = toCount(start, 'The start');
  const from = position < 0 ? whole.length + position : Math.max(position - 1, 0);
  if (from < 0) return '';
  return length === undefined
    ? whole.slice(from)
    : whole.slice(from, from + Math.max(toCount(length, 'The length'), 0));
}

export function replace(value: Value, search: Value, replacement: Value): Value {
  if (value === null || search === null || replacement === null) return null;
  const part = text(search);
  return part === '' ? text(value) : replaced(text(value), part, text(replacement));
}

/** Quicker than replaceAll, which also gives `$` a meaning of its own. `part` is not empty. */
export function replaced(whole: string, part: string, plain: string): string {
  let done = '';
  let from = 0;
  for (let at = whole.indexOf(part); at >= 0; at = whole.indexOf(part, from)) {
    done += whole.slice(from, at) + plain;
    from = at + part.length;
  }
  return done + whole.slice(from);
}

export const length = (value: Value): Value => (value === null ? null : text(value).length);
export const trimmedLength = (value: Value): Value => (value === null ? null : trimmed(text(value)).length);
export const lower = (value: Value): Value => (value === null ? null : text(value).toLowerCase());
export const upper = (value: Value): Value => (value === null ? null : text(value).toUpperCase());
export const trim = (value: Value): Value => (value === null ? null : trimmed(text(value)));
