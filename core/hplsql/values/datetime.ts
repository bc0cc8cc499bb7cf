import { Fault } from '../errors';

/* Dates and timestamps are wall-clock readings with no time zone, as in Hive. */

export const SECONDS_PER_DAY = 86_400;
const NANOS_PER_SECOND = 1e9;
const FIRST_DAY = -719_528;
const LAST_DAY = 2_932_896;

const DATE_TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:[ T-](\d\d?)[:.](\d\d?)(?:[:.](\d\d?)(?:\.(\d{1,9}))?)?)?$/;

export function pad(value: number, width = 2): string {
  const digits = `${value}`;
  return digits.length < width ? digits.padStart(width, '0') : digits;
}

const MONTH_AND_DAY = new Array<string | undefined>(12 * 32);

function checkDay(days: number): void {
  if (!(days >= FIRST_DAY && days <= LAST_DAY)) throw new Fault('The date is outside the years 0000 to 9999.');
}

export class Day {
  #text: string | undefined;

  /** `days` count from 1970-01-01. */
  constructor(readonly days: number) {
    checkDay(days);
  }

  toString(): string {
    if (this.#text) return this.#text;
    const date = new Date(this.days * SECONDS_PER_DAY * 1000);
    const month = date.getUTCMonth();
    const day = date.getUTCDate();
    return (this.#text =
      pad(date.getUTCFullYear(), 4) + (MONTH_AND_DAY[month * 32 + day] ??= `-${pad(month + 1)}-${pad(day)}`));
  }
}

export class Interval {
  constructor(
    readonly count: number,
    readonly unit: 'day' | 'second' | 'microsecond',
  ) {}

  toString(): string {
    return `${this.count} ${this.unit}s`;
  }
}

export class Timestamp {
  /** `seconds` count from 1970-01-01. `scale` is how many digits of `nanos` print; all of them are kept. */
  constructor(
    readonly seconds: number,
    readonly nanos: number,
    readonly scale: number,
  ) {
    checkDay(Math.floor(seconds / SECONDS_PER_DAY));
  }

  static parse(text: string): Timestamp | undefined {
    const match = DATE_TIME.exec(text);
    if (!match) return undefined;
    const fraction = match[7] ?? '';
    const fields = match.slice(1, 7).map((field) => Number(field ?? 0));
    return Timestamp.of(fields, Number(fraction.padEnd(9, '0')), Math.min(fraction.length, 3));
  }

  /** From year, month, day, hour, minute and second; nothing if there is no such moment. */
  static of(fields: readonly number[], nanos = 0, scale = 0): Timestamp | undefined {
    const [year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0] = fields;
    const date = new Date(0);
    date.setUTCFullYear(year, month - 1, day);
    if (date.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59) return undefined;
    return new Timestamp(date.getTime() / 1000 + hour * 3600 + minute * 60 + second, nanos, scale);
  }

  /** What this machine's clock shows at an instant. */
  static local(epochMillis: number, scale: number): Timestamp {
    const millis = epochMillis - new Date(epochMillis).getTimezoneOffset() * 60_000;
    const seconds = Math.floor(millis / 1000);
    const nanos = (millis - seconds * 1000) * 1e6;
    return new Timestamp(seconds, nanos - (nanos % 10 ** (9 - scale)), scale);
  }

  get day(): Day {
    return new Day(Math.floor(this.seconds / SECONDS_PER_DAY));
  }

  plus({ count, unit }: Interval, sign: number): Timestamp {
    const amount = count * sign;
    if (unit !== 'microsecond') {
      return new Timestamp(this.seconds + amount * (unit === 'day' ? SECONDS_PER_DAY : 1), this.nanos, this.scale);
    }
    const nanos = this.nanos + (amount % 1e6) * 1000;
    const carry = Math.floor(nanos / NANOS_PER_SECOND);
    return new Timestamp(this.seconds + Math.trunc(amount / 1e6) + carry, nanos - carry * NANOS_PER_SECOND, this.scale);
  }

  /** With every digit that is not zero, whatever the scale. */
  toExactString(): string {
    return this.format(this.nanos === 0 ? 0 : 9);
  }

  toString(): string {
    return this.format(this.scale);
  }

  private format(scale: number): string {
    const { day } = this;
    const time = this.seconds - day.days * SECONDS_PER_DAY;
    const text = `${day.toString()} ${pad(Math.floor(time / 3600))}:${pad(Math.floor(time / 60) % 60)}:${pad(time % 60)}`;
    return scale === 0
      ? text
      : `${text}.${pad(this.nanos, 9)
          .replace(/0{1,8}$/, '')
          .slice(0, scale)}`;
  }
}
