import type { Dialect } from './ast';

/** These hold 1 for each ASCII character of their kind. */
export const DIGITS = new Uint8Array(128).fill(1, 48, 58);
/** Letters, digits and `_`. */
export const PLAIN_CHARACTERS = DIGITS.slice().fill(1, 65, 91).fill(1, 97, 123).fill(1, 95, 96);
/** Those, `#`, `$` and `@`. */
export const NAME_CHARACTERS = PLAIN_CHARACTERS.slice().fill(1, 35, 37).fill(1, 64, 65);

const WIDE_SPACE = /[\s\u0085\u200b]/;

export function isDigit(c: number): boolean {
  return c >= 48 && c <= 57;
}

export function isNameCharacter(c: number): boolean {
  return c < 128 ? NAME_CHARACTERS[c] === 1 : !WIDE_SPACE.test(String.fromCharCode(c));
}

/** Memory is taken only as far as it is written to. */
const SHARED_LENGTH = 1 << 20;
const sharedCodes = new Uint16Array(SHARED_LENGTH);
const sharedBytes = Buffer.from(sharedCodes.buffer);

/** A text's UTF-16 units, and then two zeros. All but very long texts share one array, so it is good only until the next call. */
export function characterCodes(text: string): Uint16Array {
  const length = text.length + 2;
  const codes = length > SHARED_LENGTH ? new Uint16Array(length) : sharedCodes;
  (codes === sharedCodes ? sharedBytes : Buffer.from(codes.buffer)).write(text, 'utf16le');
  codes[length - 2] = codes[length - 1] = 0;
  return codes;
}

/** What the first two characters of a token say of it. */
export enum Opening {
  /** It takes a closer look. */
  Other,
  Symbol,
  /** A symbol of two characters or more. */
  LongSymbol,
  Digits,
  Word,
  Variable,
}

const PAIRS: Record<Dialect, string> = {
  tsql: '<> <= >= != !< !> += -= *= /= %= &= |= ^= || ::',
  hplsql: '<> <= >= != == := => || .. ::',
};
/** The only symbol of three characters. */
export const TRIPLE: Record<Dialect, string> = { tsql: '||=', hplsql: '<=>' };

const openings: Partial<Record<Dialect, Uint8Array>> = {};

/** The opening of each pair of ASCII characters, at `first * 128 + second`. */
export function openingsOf(dialect: Dialect): Uint8Array {
  const known = openings[dialect];
  if (known) return known;
  const table = new Uint8Array(128 * 128).fill(Opening.Symbol, 33 * 128);
  const setRange = (first: string, last: string, opening: Opening): void =>
    void table.fill(opening, first.charCodeAt(0) * 128, (last.charCodeAt(0) + 1) * 128);
  const setPairs = (pairs: string, opening: Opening): void => {
    for (let at = 0; at < pairs.length; at += 3) table[pairs.charCodeAt(at) * 128 + pairs.charCodeAt(at + 1)] = opening;
  };
  setRange('0', '9', Opening.Digits);
  setRange('A', 'Z', Opening.Word);
  setRange('a', 'z', Opening.Word);
  setRange('_', '_', Opening.Word);
  setRange('#', '#', Opening.Word);
  setRange('@', '@', dialect === 'tsql' ? Opening.Variable : Opening.Word);
  for (const character of '\'"`[$!:') setRange(character, character, Opening.Other);
  setPairs("N' n' -- /* // .0 .1 .2 .3 .4 .5 .6 .7 .8 .9", Opening.Other);
  setPairs(PAIRS[dialect], Opening.LongSymbol);
  return (openings[dialect] = table);
}
