/** Significant digits of a quotient that does not end: the most that a Hive DECIMAL holds. */
const QUOTIENT_DIGITS = 38;

const MOST_EXACT_PLACES = 1024;

const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

const powers: bigint[] = [];

function powerOfTen(exponent: number): bigint {
  return exponent < 100 ? (powers[exponent] ??= 10n ** BigInt(exponent)) : 10n ** BigInt(exponent);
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
  return text.length > first
    ? new Decimal(BigInt(first ? -units : units), point && text.length - point - 1)
    : undefined;
}

/** `units × 10^-scale`, with the scale rules and the text of Java's BigDecimal, which scripts can see. */
export class Decimal {
  constructor(
    readonly units: bigint,
    readonly scale: number,
  ) {}

  static parse(text: string): Decimal | undefined {
    const short = text.length <= 15 ? shortDecimal(text) : undefined;
    if (short) return short;
    const match = NUMBER.exec(text);
    if (!match) return undefined;
    const [, sign = '', whole = '', fraction = '', exponent = '0'] = match;
    return new Decimal(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
  }

  /** The exact value of a finite double. */
  static ofDouble(value: number): Decimal {
    let scale = 0;
    for (; !Number.isInteger(value); scale++) value *= 2;
    return new Decimal(BigInt(value) * 5n ** BigInt(scale), scale);
  }

  plus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.unitsAt(scale) + other.unitsAt(scale), scale);
  }

  minus(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.unitsAt(scale) - other.unitsAt(scale), scale);
  }

  times(other: Decimal): Decimal {
    return new Decimal(this.units * other.units, this.scale + other.scale);
  }

  remainder(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    return new Decimal(this.unitsAt(scale) % other.unitsAt(scale), scale);
  }

  dividedBy(other: Decimal): Decimal {
    const scale = this.scale - other.scale;
    // A quotient that ends needs no more places than the divisor has bits.
    const mostPlaces = Math.min(highestBit(other.units), MOST_EXACT_PLACES);
    for (let places = 0, units = this.units; places <= mostPlaces; places++, units *= 10n) {
      if (units % other.units === 0n) return new Decimal(units / other.units, scale + places);
    }
    const divisorDigits = digitCount(other.units);
    let places = Math.max(0, QUOTIENT_DIGITS + divisorDigits - digitCount(this.units));
    if (
      places > 0 &&
      magnitude(this.units) * powerOfTen(places) >= magnitude(other.units) * powerOfTen(QUOTIENT_DIGITS)
    ) {
      places--;
    }
    return new Decimal(divideHalfUp(this.units * powerOfTen(places), other.units), scale + places);
  }

  compare(other: Decimal): number {
    const scale = Math.max(this.scale, other.scale);
    const left = this.unitsAt(scale);
    const right = other.unitsAt(scale);
    return left < right ? -1 : left > right ? 1 : 0;
  }

  rounded(scale: number): Decimal {
    if (scale >= this.scale) return new Decimal(this.unitsAt(scale), scale);
    return new Decimal(divideHalfUp(this.units, powerOfTen(this.scale - scale)), scale);
  }

  truncated(): bigint {
    return this.scale > 0 ? this.units / powerOfTen(this.scale) : this.unitsAt(0);
  }

  toNumber(): number {
    return Number(`${this.units}e${-this.scale}`);
  }

  /** Without an exponent, which SQL would read as a double. */
  toPlainString(): string {
    if (this.scale <= 0) return this.unitsAt(0).toString();
    const digits = magnitude(this.units)
      .toString()
      .padStart(this.scale + 1, '0');
    return `${this.units < 0n ? '-' : ''}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  toString(): string {
    if (this.scale >= 0 && this.scale <= 6) return this.toPlainString();
    const digits = magnitude(this.units).toString();
    const exponent = digits.length - 1 - this.scale;
    if (this.scale >= 0 && exponent >= -6) return this.toPlainString();
    const mantissa = digits.length > 1 ? `${digits[0]}.${digits.slice(1)}` : digits;
    return `${this.units < 0n ? '-' : ''}${mantissa}E${exponent > 0 ? '+' : ''}${exponent}`;
  }

  private unitsAt(scale: number): bigint {
    return scale === this.scale ? this.units : this.units * powerOfTen(scale - this.scale);
  }
}
