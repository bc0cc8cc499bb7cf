import { Fault } from '../errors';
import { dateOf, daysOf } from './calendar';
import { pad } from './digits';

/* Dates and timestamps are wall-clock readings with no time zone, as in Hive. */

export const SECONDS_PER_DAY = 86_400;
const NANOS_PER_SECOND = 1e9;
const FIRST_DAY = -719_528;
const LAST_DAY = 2_932_896;

const DATE_TIME = /^\d{4}-\d\d?-\d\d?(?:[ T-]\d\d?[:.]\d\d?(?:[:.]\d\d?(?:\.\d{1,9})?)?)?$/;

const MONTH_AND_DAY = new Array<string | undefined>(13 * 32);
const HOUR_AND_MINUTE = new Array<string | undefined>(24 * 60);

/** Reused, since making one takes as long as asking it for its zone. */
const instant = new Date(0);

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
    const { year, month, day } = dateOf(this.days);
    return (this.#text = pad(year, 4) + (MONTH_AND_DAY[month * 32 + day] ??= `-${pad(month)}-${pad(day)}`));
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
    if (!DATE_TIME.test(text)) return undefined;
    const fields = [0, 0, 0, 0, 0, 0, 0];
    let places = 0;
    for (let at = 0, field = 0; at < text.length; at++) {
      const digit = text.charCodeAt(at) - 48;
      if (digit < 0 || digit > 9) field++;
      else {
        fields[field] = (fields[field] as number) * 10 + digit;
        if (field === 6) places++;
      }
    }
    return Timestamp.of(fields, places && (fields[6] as number) * 10 ** (9 - places), Math.min(places, 3));
  }

  /** From year, month, day, hour, minute and second; nothing if there is no such moment. */
  static of(fields: readonly number[], nanos = 0, scale = 0): Timestamp | undefined {
    const { 0: year = 0, 1: month = 0, 2: day = 0, 3: hour = 0, 4: minute = 0, 5: second = 0 } = fields;
    const days = daysOf(year, month, day);
    if (days === undefined || hour > 23 || minute > 59 || second > 59) return undefined;
    return new Timestamp(days * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second, nanos, scale);
  }

  /** What this machine's clock shows at an instant. */
  static local(epochMillis: number, scale: number): Timestamp {
    instant.setTime(epochMillis);
    const millis = epochMillis - instant.getTimezoneOffset() * 60_000;
    const seconds = Math.floor(millis / 1000);
    const nanos = (millis - seconds * 1000) * 1e6;
    return new Timestamp(seconds, nanos && nanos - (nanos % 10 ** (9 - scale)), scale);
  }

  get day(): Day {
    return new Day(Math.floor(this.seconds / SECONDS_PER_DAY));
  }

  /** The seconds since midnight. */
  get time(): number {
    return (this.seconds - Math.floor(this.seconds / SECONDS_PER_DAY) * SECONDS_PER_DAY) | 0;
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
    const { day, time } = this;
    const minutes = (time / 60) | 0;
    const clock = (HOUR_AND_MINUTE[minutes] ??= ` ${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}:`);
    const text = day.toString() + clock + pad(time - minutes * 60);
    return scale === 0 ? text : `${text}.${this.fraction().slice(0, scale)}`;
  }

  /** Without zeros at its end, unless that is all it has. */
  private fraction(): string {
    let [digits, places] = [this.nanos, 9];
    for (; places > 1 && digits % 10 === 0; places--) digits /= 10;
    return pad(digits, places);
  }
}
