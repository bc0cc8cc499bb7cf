import { Fault } from '../errors';
import { dateOf, type CalendarDate } from '../values/calendar';
import { Timestamp } from '../values/datetime';
import { pad } from '../values/digits';
import { toCount, toTimestamp } from '../values/types';
import { quoted, text, type Value } from '../values/value';

let lastReading: { millis: number; time: Timestamp } | undefined;

export function now(precision: Value = 3): Timestamp {
  const scale = Math.min(Math.max(toCount(precision, 'The precision'), 0), 9);
  const millis = Date.now();
  if (lastReading?.millis !== millis || lastReading.time.scale !== scale)
    lastReading = { millis, time: Timestamp.local(millis, scale) };
  return lastReading.time;
}

export function timestampIso(value: Value): Value {
  const time = toTimestamp(value);
  return time && new Timestamp(time.seconds, time.nanos, 0);
}

const MOST_FORMATS = 100;

/** A loop uses the same few formats in every round. */
function remembering<Steps>(read: (format: string) => Steps): (format: string) => Steps {
  const known = new Map<string, Steps>();
  return (format) => {
    let steps = known.get(format);
    if (steps) return steps;
    if (known.size === MOST_FORMATS) known.clear();
    known.set(format, (steps = read(format)));
    return steps;
  };
}

/** Year, month, day, hour, minute and second. Hive's `HH` and `mm` for the time of day are read too. */
const FIELDS = [/^yyyy/i, /^mm/i, /^dd/i, /^hh(24)?/i, /^(mi|mm)/i, /^ss/i];

/** For each character of a text in this format: the field that it is a digit of, or the complement of its code. */
const layoutOf = remembering((format) => {
  const layout: number[] = [];
  const found = new Set<number>();
  for (let rest = format; rest;) {
    const field = FIELDS.findIndex((name, index) => !found.has(index) && name.test(rest));
    found.add(field);
    layout.push(...(field < 0 ? [~rest.charCodeAt(0)] : Array<number>(field === 0 ? 4 : 2).fill(field)));
    rest = rest.slice(FIELDS[field]?.exec(rest)?.[0].length ?? 1);
  }
  return { layout, hasYear: found.has(0), blank: [0, found.has(1) ? 0 : 1, found.has(2) ? 0 : 1, 0, 0, 0] };
});

function readTime(written: string, format: string): Timestamp | undefined {
  const { layout, hasYear, blank } = layoutOf(format);
  if (!hasYear || written.length !== layout.length) return undefined;
  const fields = blank.slice();
  for (let at = 0; at < layout.length; at++) {
    const wanted = layout[at] as number;
    const code = written.charCodeAt(at);
    if (wanted < 0 ? code !== ~wanted : code < 48 || code > 57) return undefined;
    if (wanted >= 0) fields[wanted] = (fields[wanted] as number) * 10 + code - 48;
  }
  return Timestamp.of(fields);
}

export function parseTimestamp(value: Value, format: Value): Value {
  if (value === null || format === null) return null;
  const time = readTime(text(value), text(format));
  if (!time) throw new Fault(`${quoted(value)} is not a timestamp in the format ${quoted(format)}.`);
  return time;
}

/** One letter of a Java date pattern, as often as it is written. */
interface Run {
  letter: string;
  width: number;
  /** For a weekday or a month in words. */
  names: Intl.DateTimeFormat | undefined;
}

function runOf(written: string, format: string): Run {
  const [letter, width] = [written.charAt(0), written.length];
  if (!'yMdEHhmsSa'.includes(letter))
    throw new Fault(`FROM_UNIXTIME does not know ${written} in the format ${quoted(format)}.`);
  const part = letter === 'E' ? 'weekday' : letter === 'M' && width > 2 ? 'month' : undefined;
  const names = part && new Intl.DateTimeFormat('en-US', { timeZone: 'UTC', [part]: width > 3 ? 'long' : 'short' });
  return { letter, width, names };
}

const piecesOf = remembering((format) =>
  [...format.matchAll(/''|'((?:[^']|'')+)'|([a-zA-Z])\2*|[^]/g)].map(([written, quotation, letter]) =>
    letter ? runOf(written, format) : (quotation ?? written).replaceAll("''", "'"),
  ),
);

function fill({ letter, width, names }: Run, { year, month, day }: CalendarDate, moment: Timestamp): string {
  if (names) return names.format(moment.seconds * 1000);
  if (letter === 'y') return pad(width === 2 ? year % 100 : year, width);
  if (letter === 'M' || letter === 'd') return pad(letter === 'M' ? month : day, width);
  const { time } = moment;
  const hour = Math.floor(time / 3600);
  if (letter === 'H' || letter === 'h') return pad(letter === 'H' ? hour : hour % 12 || 12, width);
  if (letter === 'a') return hour < 12 ? 'AM' : 'PM';
  return pad(letter === 'm' ? Math.floor(time / 60) % 60 : letter === 's' ? time % 60 : 0, width);
}

/** The format is a Java date pattern. */
export function fromUnixTime(seconds: Value, format: Value = 'yyyy-MM-dd HH:mm:ss'): Value {
  if (seconds === null || format === null) return null;
  const moment = Timestamp.local(toCount(seconds, 'The time') * 1000, 0);
  const date = dateOf(moment.day.days);
  let written = '';
  for (const piece of piecesOf(text(format))) written += typeof piece === 'string' ? piece : fill(piece, date, moment);
  return written;
}
