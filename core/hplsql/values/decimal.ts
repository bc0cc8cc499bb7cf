import { pad } from './digits';

/** Significant digits of a quotient that does not end: the most that a Hive DECIMAL holds. */
const QUOTIENT_DIGITS = 38;

const MOST_EXACT_PLACES = 1024;

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

const powers: bigint[] = [];

function powerOfTen(exponent: number): bigint {
  return exponent < 100 ? (powers[exponent] ??= 10n ** BigInt(exponent)) : 10n ** BigInt(exponent);
}

/** Those that a double holds exactly. */
const SMALL_POWERS = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const SAFE = Number.MAX_SAFE_INTEGER;
const [LEAST_SMALL, MOST_SMALL] = [BigInt(-SAFE), BigInt(SAFE)];

/** A `number`, if that is safe. */
export function narrowed(value: bigint): number | bigint {
  return value >= LEAST_SMALL && value <= MOST_SMALL ? Number(value) : value;
}

/** Whether arithmetic on safe integers has stayed exact. NaN has not. */
function isExact(value: number): boolean {
  return Math.abs(value) <= SAFE;
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function digitCount(value: bigint): number {
  return magnitude(value).toString().length;
}

function highestBit(value: bigint): number {
  const size = Math.abs(Number(value));
  return size < 2 ** 32 ? 31 - Math.clz32(size) : Math.log2(size);
}

function divideHalfUp(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  if (magnitude(dividend % divisor) * 2n < magnitude(divisor)) return quotient;
  return dividend < 0n === divisor < 0n ? quotient + 1n : quotient - 1n;
}

function longQuotient(dividend: bigint, divisor: bigint, scale: number): Decimal {
  // A quotient that ends needs no more places than the divisor has bits.
  const mostPlaces = Math.min(Math.floor(highestBit(divisor)), MOST_EXACT_PLACES);
  if ((dividend * powerOfTen(mostPlaces)) % divisor === 0n) {
    let places = 0;
    for (; dividend % divisor !== 0n; places++) dividend *= 10n;
    return Decimal.of(dividend / divisor, scale + places);
  }
  let places = Math.max(0, QUOTIENT_DIGITS + digitCount(divisor) - digitCount(dividend));
  if (places > 0 && magnitude(dividend) * powerOfTen(places) >= magnitude(divisor) * powerOfTen(QUOTIENT_DIGITS))
    places--;
  return Decimal.of(divideHalfUp(dividend * powerOfTen(places), divisor), scale + places);
}

/** Plain digits that fit a double, as most cells hold. Several times quicker than a pattern and `BigInt(text)`. */
function shortDecimal(text: string): Decimal | undefined {
  const first = text.startsWith('-') ? 1 : 0;
  let units = 0;
  let point = 0;
  for (let at = first; at < text.length; at++) {
    const digit = text.charCodeAt(at) - 48;
    if (digit >= 0 && digit <= 9) units = units * 10 + digit;
    else if (text[at] === '.' && point === 0 && at > first) point = at;
    else return undefined;
  }
  return text.length > first ? new Decimal(first ? -units : units, point && text.length - point - 1) : undefined;
}

/**
 * `units × 10^-scale`, with the scale rules and the text of Java's BigDecimal, which scripts can see. Units that are a
 * safe integer may be a `number`. Each operation tries those first, since they are several times quicker.
 */
export class Decimal {
  constructor(
    private readonly held: number | bigint,
    readonly scale: number,
  ) {}

  static of(units: bigint, scale: number): Decimal {
    return new Decimal(narrowed(units), scale);
  }

  static parse(text: string): Decimal | undefined {
    const short = text.length <= 15 ? shortDecimal(text) : undefined;
    if (short) return short;
    const match = NUMBER.exec(text);
    if (!match) return undefined;
    const [, sign = '', whole = '', fraction = '', exponent = '0'] = match;
    return Decimal.of(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
  }

  /** The exact value of a finite double. */
  static ofDouble(value: number): Decimal {
    if (Number.isSafeInteger(value)) return new Decimal(value, 0);
    let scale = 0;
    for (; !Number.isInteger(value); scale++) value *= 2;
    return Decimal.of((BigInt(value) * powerOfTen(scale)) >> BigInt(scale), scale);
  }

  get units(): bigint {
    return typeof this.held === 'bigint' ? this.held : BigInt(this.held);
  }

  get isZero(): boolean {
    return typeof this.held === 'bigint' ? this.held === 0n : this.held === 0;
  }

  plus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    const sum = this.smallAt(scale) + other.smallAt(scale);
    return isExact(sum) ? new Decimal(sum, scale) : Decimal.of(this.unitsAt(scale) + other.unitsAt(scale), scale);
  }

  minus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    const rest = this.smallAt(scale) - other.smallAt(scale);
    return isExact(rest) ? new Decimal(rest, scale) : Decimal.of(this.unitsAt(scale) - other.unitsAt(scale), scale);
  }

  times(other: Decimal): Decimal {
    const scale = this.scale + other.scale;
    const product = this.small * other.small;
    return isExact(product) ? new Decimal(product, scale) : Decimal.of(this.units * other.units, scale);
  }

  remainder(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return Decimal.of(this.unitsAt(scale) % other.unitsAt(scale), scale);
  }

  dividedBy(other: Decimal): Decimal {
    const scale = this.scale - other.scale;
    for (let places = 0, units = this.small; places < SMALL_POWERS.length && isExact(units); places++, units *= 10) {
      const quotient = units / other.small;
      if (Number.isInteger(quotient)) return new Decimal(quotient, scale + places);
    }
    return longQuotient(this.units, other.units, scale);
  }

  compare(other: Decimal): number {
    const scale = Math.max(this.scale, other.scale);
    const gap = this.smallAt(scale) - other.smallAt(scale);
    return Math.sign(Number.isNaN(gap) ? Number(this.unitsAt(scale) - other.unitsAt(scale)) : gap) + 0;
  }

  rounded(scale: number): Decimal {
    if (scale === this.scale) return this;
    if (scale > this.scale) return Decimal.of(this.unitsAt(scale), scale);
    return Decimal.of(divideHalfUp(this.units, powerOfTen(this.scale - scale)), scale);
  }

  truncated(): bigint {
    return this.scale > 0 ? this.units / powerOfTen(this.scale) : this.unitsAt(0);
  }

  toNumber(): number {
    const quotient = this.small / (SMALL_POWERS[this.scale] ?? NaN);
    return Number.isNaN(quotient) ? Number(`${this.held}e${-this.scale}`) : quotient + 0;
  }

  /** Without an exponent, which SQL would read as a double. */
  toPlainString(): string {
    if (this.scale <= 0) return this.scale === 0 ? `${this.held}` : this.unitsAt(0).toString();
    const size = Math.abs(this.small);
    const one = SMALL_POWERS[this.scale] ?? NaN;
    const whole = Math.floor(size / one);
    if (whole >= 0) return `${this.sign}${pad(whole, 1)}.${pad(size - whole * one, this.scale)}`;
    const digits = this.digits().padStart(this.scale + 1, '0');
    return `${this.sign}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  toString(): string {
    if (this.scale >= 0 && this.scale <= 6) return this.toPlainString();
    const digits = this.digits();
    const exponent = digits.length - 1 - this.scale;
    if (this.scale >= 0 && exponent >= -6) return this.toPlainString();
    const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
    return `${this.sign}${mantissa}E${exponent > 0 ? '+' : ''}${exponent}`;
  }

  private digits(): string {
    return magnitude(this.units).toString();
  }

  private get sign(): string {
    return this.held < 0 ? '-' : '';
  }

  private get small(): number {
    return typeof this.held === 'number' ? this.held : NaN;
  }

  /** NaN where a `number` would not be exact. */
  private smallAt(scale: number): number {
    const units = this.small * (SMALL_POWERS[scale - this.scale] ?? NaN);
    return isExact(units) ? units : NaN;
  }

  private unitsAt(scale: number): bigint {
    return scale === this.scale ? this.units : this.units * powerOfTen(scale - this.scale);
  }
}
