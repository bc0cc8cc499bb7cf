/** Where the cursor is, in terms of the tokens before it. */
import { pathAt, Token, tokenBefore, type Node, type Script, type Span } from '../../syntax';
import { breaksLine } from '../../syntax/lexer';
import { lastBefore } from '../model/spans';

export interface Cursor {
  offset: number;
  /** What a completion replaces: the word up to the cursor, or the whole inside of a string. */
  word: Span;
  inString: boolean;
  /** The dotted names before the word. */
  qualifier: string[];
  /** The upper-case word or symbol that stands so many tokens before the dotted name. */
  before(count: number): string;
  /** The nodes around the last token before the cursor. */
  path: Node[];
}

/** Undefined inside a comment, and past the first line of a string or a quoted name. */
export function cursorAt(script: Script, offset: number): Cursor | undefined {
  const { text, tokens } = script;
  const comment = lastBefore(script.comments, offset);
  if (comment && (offset < comment.end || (offset === comment.end && !text.startsWith('*/', offset - 2))))
    return undefined;

  const last = tokenBefore(tokens, offset);
  const [start = 0, end = 0] = [tokens.starts[last], tokens.ends[last]];
  const isTyping = last >= 0 && offset <= end && tokens.types[last] !== Token.Symbol;
  const inString = isTyping && tokens.types[last] === Token.String;
  let word: Span = { start: isTyping ? start : offset, end: offset };
  if (inString) {
    word = { start: text.indexOf("'", start) + 1, end: end - 1 };
    const isClosed = word.end >= word.start && text[word.end] === "'";
    if (offset < word.start || (isClosed && offset === end)) return undefined;
    // A quote that was just opened pairs with one on some later line.
    if (!isClosed || /[\r\n]/.test(text.slice(offset, end))) word.end = offset;
  } else if (isTyping && tokens.types[last] === Token.QuotedName && /^[\]"`]/.test(text[offset] ?? '')) word.end++;
  // What a completion replaces must lie on one line.
  if (breaksLine(text, word.start, offset)) return undefined;

  const qualifier: string[] = [];
  let previous = isTyping ? last - 1 : last;
  while (tokens.values[previous] === '.' && previous > 0) {
    const name = text.slice(tokens.starts[--previous], tokens.ends[previous]);
    qualifier.unshift(name === '.' ? '' : tokens.types[previous] === Token.QuotedName ? name.slice(1, -1) : name);
    if (name !== '.') previous--;
  }
  return {
    offset,
    word,
    inString,
    qualifier,
    before: (count) => tokens.values[previous + 1 - count] ?? '',
    // Half way into the first character, no neighbouring node touches.
    path: last < 0 ? [] : pathAt(script, start + 0.5),
  };
}
