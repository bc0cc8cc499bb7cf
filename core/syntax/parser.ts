import type { Dialect, Expression, Node, ParseError, Statement, TableSource } from './ast';
import type { Grammar } from './grammar';
import { breaksLine } from './lexer';
import { MAX_DEPTH } from './limits';
import { Token, type Tokens } from './tokens';

/** Reads an expression, or gives nothing where its first word is only a name. */
export type Primary = (p: Parser) => Expression | undefined;

/** What the shared parts of the parser ask of a dialect. */
export interface Syntax {
  dialect: Dialect;
  grammar: Grammar;
  /** Whether the current word may be a name, or an alias written without `AS`. */
  isName(p: Parser): boolean;
  isAlias(p: Parser): boolean;
  /** The expressions that start with a keyword or a symbol. */
  primaries: ReadonlyMap<string, Primary>;
  /** The dialect's own table source that starts at the current token, if any. */
  tableSource(p: Parser): TableSource | undefined;
  statement(p: Parser): Statement;
  /** Whether the current token is a keyword that starts a statement or closes a list of them. */
  atBoundary(p: Parser): boolean;
  /** Whether a statement without a semicolon may end before the current token. */
  mayEndHere(p: Parser, statement: Statement): boolean;
  atSeparator(p: Parser): boolean;
}

/** A mistake at a token: what was expected there, or a whole message. */
export interface Failure {
  index: number;
  expected?: string;
  message?: string;
}

/** What a rule gave when it was tried at some token. */
export interface Attempt {
  nodes: Node | Node[];
  next: number;
  failure: Failure | undefined;
}

export class TooDeep extends Error {}

/**
 * A position in the tokens. A mistake does not unwind the parse: the first in each statement is noted, nothing is
 * consumed, and the rules go on, so that half-typed code keeps its nodes.
 */
export class Parser {
  readonly tsql: boolean;
  readonly errors: ParseError[] = [];
  readonly attempts = new Map<number, Attempt>();
  failure: Failure | undefined = undefined;
  /** The token at which the last broken statement was given up. */
  resumedAt = -1;
  depth = 0;
  openIfs = 0;

  index = 0;
  type = Token.End;
  value = '';
  /** The value of the token after the current one. */
  next = '';
  /** Where the current token starts. */
  start = 0;
  /** Where the previous token ends. */
  end = 0;

  constructor(
    readonly text: string,
    readonly tokens: Tokens,
    readonly syntax: Syntax,
  ) {
    this.tsql = syntax.dialect === 'tsql';
    this.seek(0);
  }

  seek(index: number): void {
    const tokens = this.tokens;
    this.index = index;
    this.type = tokens.types[index]!;
    this.value = tokens.values[index]!;
    this.next = index < tokens.count ? tokens.values[index + 1]! : '';
    this.start = tokens.starts[index]!;
    this.end = index > 0 ? tokens.ends[index - 1]! : 0;
  }

  advance(): void {
    if (this.type === Token.End) return;
    const tokens = this.tokens;
    this.end = tokens.ends[this.index]!;
    const index = ++this.index;
    this.type = tokens.types[index]!;
    this.start = tokens.starts[index]!;
    this.value = this.next;
    this.next = index < tokens.count ? tokens.values[index + 1]! : '';
  }

  /** Consumes the current word or symbol, and gives it. */
  take(): string {
    const value = this.value;
    this.advance();
    return value;
  }

  /** Consumes the current token, and gives it as written. */
  takeText(): string {
    const start = this.start;
    this.advance();
    return this.text.slice(start, this.end);
  }

  at(value: string): boolean {
    return this.value === value;
  }

  is(type: Token): boolean {
    return this.type === type;
  }

  peek(ahead: number): string {
    return this.tokens.values[this.index + ahead] ?? '';
  }

  peekType(ahead = 1): Token {
    return this.tokens.types[this.index + ahead] ?? Token.End;
  }

  accept(value: string): boolean {
    if (this.value !== value) return false;
    this.advance();
    return true;
  }

  /** Consumes the words only if all of them are next. */
  acceptAll(first: string, second: string, third?: string): boolean {
    if (this.value !== first || this.next !== second || (third !== undefined && this.peek(2) !== third)) return false;
    this.seek(this.index + (third === undefined ? 2 : 3));
    return true;
  }

  acceptOneOf<Value extends string>(...values: Value[]): Value | undefined {
    return values.includes(this.value as Value) ? (this.take() as Value) : undefined;
  }

  expect(value: string): boolean {
    const found = this.value === value;
    if (found) this.advance();
    else this.expected(quoteSymbol(value));
    return found;
  }

  /** Gives the first of the values when none is there. */
  expectOneOf<Value extends string>(...values: Value[]): Value {
    const found = this.acceptOneOf(...values);
    if (!found) this.expected(listOf(values.map(quoteSymbol)));
    return found ?? values[0]!;
  }

  /** Ends a list in parentheses. */
  closeList(): void {
    if (!this.accept(')')) this.expected("',' or ')'");
  }

  expected(expected: string): void {
    this.failure ??= { index: this.index, expected };
  }

  fail(message: string, index = this.index): void {
    this.failure ??= { index, message };
  }

  /** Notes that something is lacking, and gives its place: just before the current token. */
  gap(expected: string): number {
    this.expected(expected);
    return (this.end = this.start);
  }

  startsLine(ahead = 0): boolean {
    const index = this.index + ahead;
    const { starts, ends, count } = this.tokens;
    return index === 0 || index >= count || breaksLine(this.text, ends[index - 1]!, starts[index]!);
  }

  atBatchEnd(): boolean {
    return this.type === Token.End || this.type === Token.Go;
  }

  /** Whether the current word holds a `$(name)` or `${name}`, which may stand for anything. */
  atSubstitution(): boolean {
    return this.type === Token.Word && this.value.includes(this.tsql ? '$(' : '${');
  }

  /**
   * After a mistake, moves on to a keyword that is still to come in the same statement and parentheses, if it is there.
   * The keywords in `passing` do not count as the start of another statement.
   */
  resumeAt(keyword: string, ...passing: string[]): void {
    const { index, end } = this;
    for (let depth = 0; depth >= 0 && !this.atBatchEnd() && !this.at(';'); this.advance()) {
      if (depth === 0 && this.at(keyword)) {
        this.failure ??= { index };
        return;
      }
      if (this.at('CASE') || (this.syntax.atBoundary(this) && !passing.includes(this.value))) break;
      depth += Number(this.at('(')) - Number(this.at(')'));
    }
    this.seek(index);
    this.end = end;
  }

  /** Goes a level deeper. The caller comes back with `depth--`. */
  enter(): void {
    if (++this.depth > MAX_DEPTH) throw new TooDeep();
  }

  /** One or more items, separated by commas. */
  list<Item>(item: (p: Parser) => Item): Item[] {
    const items = [item(this)];
    if (this.value !== ',') return items;
    while (this.accept(',')) items.push(item(this));
    return trimmed(items);
  }

  parenthesizedList<Item>(item: (p: Parser) => Item): Item[] {
    if (!this.expect('(')) return [];
    const items = this.list(item);
    this.closeList();
    return items;
  }
}

/** An array that has grown keeps room for 16 more items. In a tree of short lists, that doubles the collector's work. */
export function trimmed<Item>(items: Item[]): Item[] {
  return items.slice();
}

export function quoteSymbol(value: string): string {
  return /^\w/.test(value) ? value : `'${value}'`;
}

/** `a`, `a or b`, `a, b or c`; a long list is cut short. */
export function listOf(choices: string[]): string {
  if (choices.length > 8) return `${choices.slice(0, 6).join(', ')} or the like`;
  return choices.length > 1 ? `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}` : choices[0]!;
}
