import type { Dialect, ParseError, Span, SqlcmdLine } from './ast';
import {
  characterCodes,
  DIGITS,
  isDigit,
  isNameCharacter,
  NAME_CHARACTERS,
  Opening,
  openingsOf,
  PLAIN_CHARACTERS,
  TRIPLE,
} from './characters';
import { Token, tokenArrays, type TokenArrays, type Tokens } from './tokens';
import { knownWord, upperCased } from './words';

interface Lexed {
  tokens: Tokens;
  comments: Span[];
  sqlcmdLines: SqlcmdLine[];
  /** A string, name or comment that is never closed. It runs to the end of the text. */
  unclosed?: ParseError;
}

const LF = 10;
const CR = 13;
const SPACE = 32;
const DOLLAR = 36;
const DOT = 46;

let tsqlNumber: RegExp | undefined;
const NUMBER: Record<Dialect, () => RegExp> = {
  // Made on first use, since looking up the currency signs costs as much as running a short script.
  tsql: () =>
    (tsqlNumber ??=
      /0x[\da-f]*(?:\\\r?\n[\da-f]*)*|(?:\p{Sc}[ ]*[-+]?)?(?:\d+\.?\d*|\.\d+)(?:e(?:[-+]?\d+|(?![a-z_])))?/iuy),
  // `1..10` is a range. The suffixes are Hive's.
  hplsql: () => /(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?(?:(?:[lsyd]|bd)\b)?/iy,
};
const SUBSTITUTION: Record<Dialect, RegExp> = { tsql: /\$\([^\s()'"]+\)/y, hplsql: /\$\{[^\s{}]*\}/y };
const GO_LINE =
  /go(?:[ \t]+(?:\d+|\$\([^\s()]+\)))?(?=[ \t]*(?:\/\*(?:[^*\r\n]|\*(?!\/))*\*\/[ \t]*)*(?:--|\/\*(?![^\r\n]*\*\/)|[\r\n]|$))/iy;
const SQLCMD_LINE =
  /(?::?(!!)|:(setvar|r|connect|on[ \t]+error|out|error|perftrace|reset|quit|exit|ed|list|listvar|serverlist|xml|help)\b)([^\r\n]*)/iy;
const HOST_COMMAND = /(?:'[^'\r\n]*'|"[^"\r\n]*"|[^;])*/y;
const LINE_END = /[\r\n]|$/g;
const COMMENT_MARK = /\/\*|\*\//g;
const HPLSQL_STRING_MARK = /\\[^]|''|'/g;
const HPLSQL_QUOTED_NAME_MARK = /\\[^]|""|"/g;

function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function lineEnd(text: string, at: number): number {
  LINE_END.lastIndex = at;
  return LINE_END.exec(text)!.index;
}

/** The end of quoted text in which a doubled closing mark stands for itself, or -1. */
function quotedEnd(text: string, from: number, mark: string): number {
  for (let at = text.indexOf(mark, from); at >= 0; at = text.indexOf(mark, at + 2)) {
    if (text[at + 1] !== mark) return at + 1;
  }
  return -1;
}

/** As `quotedEnd`, where a backslash also escapes. */
function escapedEnd(text: string, from: number, marks: RegExp): number {
  marks.lastIndex = from;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    if (mark[0].length === 1) return marks.lastIndex;
  }
  return -1;
}

function blockCommentEnd(text: string, from: number, nests: boolean): number {
  COMMENT_MARK.lastIndex = from;
  for (let depth = 1, mark = COMMENT_MARK.exec(text); mark; mark = COMMENT_MARK.exec(text)) {
    if (mark[0] === '*/') depth--;
    else if (nests) depth++;
    else COMMENT_MARK.lastIndex--;
    if (depth === 0) return COMMENT_MARK.lastIndex;
  }
  return -1;
}

/** Whether a line ends between two offsets. */
export function breaksLine(text: string, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const c = text.charCodeAt(at);
    if (c === LF || c === CR) return true;
  }
  return false;
}

export function tokenize(text: string, dialect: Dialect): Lexed {
  return new Lexer(text, dialect).read();
}

class Lexer {
  private readonly tsql: boolean;
  private readonly codes: Uint16Array;
  private readonly openings: Uint8Array;
  /** The last character of the dialect's only symbol of three. */
  private readonly third: number;
  private readonly comments: Span[] = [];
  private readonly sqlcmdLines: SqlcmdLine[] = [];
  private readonly values: string[] = [];
  private arrays: TokenArrays;
  private unclosed: ParseError | undefined = undefined;
  private count = 0;
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {
    this.tsql = dialect === 'tsql';
    this.codes = characterCodes(text);
    this.openings = openingsOf(dialect);
    this.third = TRIPLE[dialect].charCodeAt(2);
    this.arrays = tokenArrays((text.length >> 2) + 16);
  }

  read(): Lexed {
    const { text, values, comments, sqlcmdLines } = this;
    while (this.at < text.length) {
      this.readPlainTokens(this.arrays);
      if (this.count + 1 === this.arrays.types.length) this.arrays = tokenArrays(this.count * 2, this.arrays);
      else if (this.at < text.length) this.readAnything();
    }
    const { count, unclosed } = this;
    const { types, starts, ends } = this.arrays;
    starts[count] = ends[count] = text.length;
    values.push('');
    return { tokens: { count, types, starts, ends, values }, comments, sqlcmdLines, unclosed };
  }

  /**
   * Reads words and symbols that have been met before, and whole numbers, up to anything else or until the arrays are
   * full. Nine tokens in ten are such. The loop touches no text, so V8 compiles it within a script's first lines.
   */
  private readPlainTokens({ types, starts, ends }: TokenArrays): void {
    const { codes, openings, values, third } = this;
    const room = types.length - 1;
    let { at, count } = this;
    while (count < room) {
      const c = codes[at]!;
      if (c <= SPACE && c > 0) {
        at++;
        continue;
      }
      let end = at + 1;
      let next = codes[end]!;
      const opening: Opening = (c | next) < 128 ? openings[c * 128 + next]! : Opening.Other;
      let type = Token.Symbol;
      let value = '';
      if (opening >= Opening.Digits) {
        const goesOn = opening === Opening.Digits ? DIGITS : PLAIN_CHARACTERS;
        while (next < 128 && goesOn[next] === 1) next = codes[++end]!;
        if (next > 127 || NAME_CHARACTERS[next] === 1 || (next === DOT && goesOn === DIGITS)) break;
        type = opening === Opening.Word ? Token.Word : opening === Opening.Digits ? Token.Number : Token.Variable;
      } else if (opening === Opening.Other || (opening === Opening.LongSymbol && codes[++end] === third)) break;
      if (type === Token.Word || type === Token.Symbol) {
        value = knownWord(codes, at, end);
        if (value === '' || value === 'GO') break;
      }
      types[count] = type;
      starts[count] = at;
      ends[count] = at = end;
      values[count++] = value;
    }
    this.at = at;
    this.count = count;
  }

  /** Reads one token, comment, SQLCMD line or space. */
  private readAnything(): void {
    const { text, at, tsql } = this;
    const c = text.charCodeAt(at);
    const next = at + 1 < text.length ? text[at + 1] : '';
    switch (text[at]) {
      case "'":
        return this.string(at + 1);
      case 'N':
      case 'n':
        if (next === "'") return this.string(at + 2);
        break;
      case '"':
        return this.quoted(
          Token.QuotedName,
          tsql ? quotedEnd(text, at + 1, '"') : escapedEnd(text, at + 1, HPLSQL_QUOTED_NAME_MARK),
        );
      case '[':
        if (tsql || !this.startsSubscript()) return this.quoted(Token.QuotedName, quotedEnd(text, at + 1, ']'));
        break;
      case '`':
        if (!tsql) return this.quoted(Token.QuotedName, quotedEnd(text, at + 1, '`'));
        break;
      case '-':
        if (next === '-') return this.comment(lineEnd(text, at));
        break;
      case '/':
        if (next === '*') return this.comment(blockCommentEnd(text, at + 2, tsql));
        // In `hdfs:///x` the slashes are part of a path.
        if (next === '/' && !tsql && text[at - 1] !== ':' && !text.startsWith(':/', at - 2))
          return this.comment(lineEnd(text, at));
        break;
      case ':':
        if (tsql && this.sqlcmdLine()) return;
        if (!tsql && this.startsMarkedName()) return this.word();
        break;
      case '!':
        if (tsql && this.sqlcmdLine()) return;
        // Shell text is not SQL: `!ls /tmp/*;` opens no comment.
        if (!tsql && this.startsHostCommand()) return this.add(Token.Symbol, matchEnd(HOST_COMMAND, text, at), '!');
    }
    if (isDigit(c) || c === DOT || (tsql && (c === DOLLAR || c > 127))) {
      const end = matchEnd(NUMBER[this.dialect](), text, at);
      if (end > 0) return this.add(Token.Number, end);
    }
    if (isNameCharacter(c)) this.word();
    else if (c > SPACE && c < 128) this.symbol();
    else this.at++;
  }

  private add(type: Token, end: number, value = ''): void {
    const { types, starts, ends } = this.arrays;
    types[this.count] = type;
    starts[this.count] = this.at;
    ends[this.count++] = this.at = end;
    this.values.push(value);
  }

  private string(from: number): void {
    const { text } = this;
    this.quoted(Token.String, this.tsql ? quotedEnd(text, from, "'") : escapedEnd(text, from, HPLSQL_STRING_MARK));
  }

  private quoted(type: Token, end: number): void {
    if (end < 0) this.neverCloses(1, `This ${type === Token.String ? 'string' : 'quoted name'} is never closed.`);
    this.add(type, end < 0 ? this.text.length : end);
  }

  private comment(end: number): void {
    if (end < 0) this.neverCloses(2, 'This comment is never closed with */.');
    this.comments.push({ start: this.at, end: (this.at = end < 0 ? this.text.length : end) });
  }

  private neverCloses(markLength: number, message: string): void {
    this.unclosed = { start: this.at, end: this.at + markLength, message };
  }

  private word(): void {
    const { text, at, tsql } = this;
    let end = at;
    do end = Math.max(end + 1, text[end] === '$' ? matchEnd(SUBSTITUTION[this.dialect], text, end) : 0);
    while (end < text.length && isNameCharacter(text.charCodeAt(end)));
    if (tsql && text[at] === '@') return this.add(Token.Variable, end);
    // DB2 scripts end a statement with `@` or `#`, as in `END@`.
    if (!tsql && end - at > 2 && (text[end - 1] === '@' || text[end - 1] === '#')) end--;
    const value = upperCased(text, this.codes, at, end);
    const goEnd = tsql && value === 'GO' && this.startsLine() ? matchEnd(GO_LINE, text, at) : -1;
    if (goEnd > 0) this.add(Token.Go, goEnd);
    else this.add(Token.Word, end, value);
  }

  private symbol(): void {
    const { text, at } = this;
    const next = text.charCodeAt(at + 1);
    const isLong = next < 128 && this.openings[text.charCodeAt(at) * 128 + next] === Opening.LongSymbol;
    const end = at + (text.startsWith(TRIPLE[this.dialect], at) ? 3 : isLong ? 2 : 1);
    this.add(Token.Symbol, end, upperCased(text, this.codes, at, end));
  }

  private sqlcmdLine(): boolean {
    SQLCMD_LINE.lastIndex = this.at;
    const line = this.startsLine() && SQLCMD_LINE.exec(this.text);
    if (!line) return false;
    const command = (line[1] ?? line[2]!).toLowerCase().replace(/\s+/, ' ');
    this.sqlcmdLines.push({ start: this.at, end: (this.at += line[0].length), command, argument: line[3]!.trim() });
    return true;
  }

  private startsLine(): boolean {
    return this.count === 0 || breaksLine(this.text, this.arrays.ends[this.count - 1]!, this.at);
  }

  private touchesPrevious(): boolean {
    return this.arrays.ends[this.count - 1] === this.at;
  }

  /** `:x` is a variable, but not in `label:x`. */
  private startsMarkedName(): boolean {
    const { text, at } = this;
    if (at + 1 === text.length || !isNameCharacter(text.charCodeAt(at + 1))) return false;
    return !this.touchesPrevious() || this.arrays.types[this.count - 1] === Token.Symbol;
  }

  /** In HPL/SQL `[x]` is a name, but straight after a value it is a Hive subscript. */
  private startsSubscript(): boolean {
    const previous = this.values[this.count - 1]!;
    if (!this.touchesPrevious() || /^(?:SELECT|FROM|JOIN|INTO|TABLE|AS|EXEC|USE)$/.test(previous)) return false;
    return (
      isNameCharacter(this.text.charCodeAt(this.at - 1)) || /[)\]]/.test(previous) || this.text[this.at - 1] === '`'
    );
  }

  /** Elsewhere `!` is Hive's `NOT`. */
  private startsHostCommand(): boolean {
    const previous = this.values[this.count - 1] ?? ';';
    if (this.text[this.at + 1] === '=' || /^(?:AND|OR|WHERE|WHEN|ON|[(,])$/.test(previous)) return false;
    return /^(?:;|THEN|ELSE|BEGIN|LOOP|DO)$/.test(previous) || this.startsLine();
  }
}
