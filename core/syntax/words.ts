/** Words repeat, so nearly all come from a cache, with nothing allocated. */
const SLOTS = 1 << 12;
const SLOT_LENGTH = 32;
/** In each slot: the length of a word, and its characters as they were written. */
const spellings = new Uint16Array(SLOTS * SLOT_LENGTH);
const words = new Array<string>(SLOTS).fill('');

function slotOf(codes: Uint16Array, start: number, end: number): number {
  const ends = codes[start]! * 961 + codes[end - 1]! * 31;
  return (ends + codes[(start + end - 1) >> 1]! * 173 + (end - start) * 577) & (SLOTS - 1);
}

/** A word in upper case, or nothing if it is not in the cache. */
export function knownWord(codes: Uint16Array, start: number, end: number): string {
  const slot = slotOf(codes, start, end);
  let at = slot * SLOT_LENGTH;
  if (spellings[at] !== end - start) return '';
  while (start < end) if (spellings[++at] !== codes[start++]) return '';
  return words[slot]!;
}

export function upperCased(text: string, codes: Uint16Array, start: number, end: number): string {
  const known = knownWord(codes, start, end);
  if (known) return known;
  const word = interned(text.slice(start, end).toUpperCase());
  if (end - start >= SLOT_LENGTH) return word;
  const slot = slotOf(codes, start, end);
  let at = slot * SLOT_LENGTH;
  spellings[at] = end - start;
  while (start < end) spellings[++at] = codes[start++]!;
  return (words[slot] = word);
}

/** Property keys are interned, so they compare with the parser's keywords by address and hold on to no source text. */
function interned(word: string): string {
  const holder = Object.create(null) as Record<string, true>;
  holder[word] = true;
  return Object.keys(holder)[0]!;
}

/** The words of a list that is separated by white space. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
