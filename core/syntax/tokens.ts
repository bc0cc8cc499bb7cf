export enum Token {
  End,
  /** A keyword or an unquoted name. */
  Word,
  QuotedName,
  /** T-SQL only: in HPL/SQL `@x` is a word. */
  Variable,
  String,
  Number,
  /** An operator or punctuation. */
  Symbol,
  /** A T-SQL `GO` with its count. */
  Go,
}

/** Tokens as parallel arrays, without comments. One more, of type `End`, follows the last. */
export interface Tokens {
  count: number;
  types: Uint8Array;
  starts: Int32Array;
  ends: Int32Array;
  /** Words in upper case, and symbols; empty for other tokens. */
  values: string[];
}

export type TokenArrays = Pick<Tokens, 'types' | 'starts' | 'ends'>;

const SLAB_BYTES = 1 << 16;
let slab = new ArrayBuffer(SLAB_BYTES);
let slabUsed = 0;

/** Short texts share a buffer, since allocating one takes longer than reading a statement. */
export function tokenArrays(capacity: number, from?: TokenArrays): TokenArrays {
  const bytes = (capacity * 9 + 3) & ~3;
  const shares = bytes <= SLAB_BYTES / 8;
  if (shares && slabUsed + bytes > SLAB_BYTES) [slab, slabUsed] = [new ArrayBuffer(SLAB_BYTES), 0];
  const buffer = shares ? slab : new ArrayBuffer(bytes);
  const offset = shares ? slabUsed : 0;
  if (shares) slabUsed += bytes;
  const starts = new Int32Array(buffer, offset, capacity);
  const ends = new Int32Array(buffer, offset + capacity * 4, capacity);
  const types = new Uint8Array(buffer, offset + capacity * 8, capacity);
  if (from) {
    starts.set(from.starts);
    ends.set(from.ends);
    types.set(from.types);
  }
  return { types, starts, ends };
}

/** The index of the last token that starts before the offset, or -1. */
export function tokenBefore(tokens: Tokens, offset: number): number {
  return countBelow(tokens.starts, tokens.count, offset) - 1;
}

/** How many of the first `count` ascending numbers are below the limit. */
export function countBelow(numbers: ArrayLike<number>, count: number, limit: number): number {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (numbers[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
