import type { Invalid, ParseError, Script, Statement } from './ast';
import { tokenize } from './lexer';
import { MAX_DEPTH, MAX_LENGTH } from './limits';
import { type Failure, Parser, type Syntax, TooDeep, trimmed } from './parser';
import { Token } from './tokens';
import { wordSet } from './words';

/** Words that start a statement, but may as well go on with a broken one. */
const CONTINUATIONS = wordSet('SELECT SET WITH INSERT UPDATE DELETE FETCH ELSE END WHEN FOR ALTER DROP ADD (');

/** `<name, type, default>`, as in the templates of SQL Server Management Studio. */
const PLACEHOLDER = /<[^<>,\r\n]{1,80},[^<>,\r\n]{0,80},[^<>\r\n]{0,200}>/y;

export function parseScript(text: string, syntax: Syntax): Script {
  const { dialect } = syntax;
  if (text.length > MAX_LENGTH) {
    const message = `This script is longer than ${MAX_LENGTH.toLocaleString('en')} characters, so it is not read. Split it into smaller files.`;
    return { ...parseScript('', syntax), text, errors: [{ start: 0, end: 1, message }] };
  }
  const { tokens, comments, sqlcmdLines, unclosed } = tokenize(text, dialect);
  const p = new Parser(text, tokens, syntax);
  const statements: Statement[] = [];
  for (skipSeparators(p); !p.is(Token.End); skipSeparators(p)) statements.push(topStatement(p));

  let errors = p.errors.sort((a, b) => a.start - b.start).filter((error, i, all) => error.start !== all[i - 1]?.start);
  // What never closes takes the rest of the text with it, and so explains whatever is lacking at the end.
  if (unclosed)
    errors = [...errors.filter((error) => error.start < tokens.starts[Math.max(0, tokens.count - 1)]!), unclosed];
  return { dialect, text, statements, errors, tokens, comments, sqlcmdLines };
}

function topStatement(p: Parser): Statement {
  const start = p.start;
  if (p.is(Token.Go)) {
    p.advance();
    return { kind: 'go', start, end: p.end };
  }
  try {
    return statement(p);
  } catch (error) {
    if (!(error instanceof TooDeep)) throw error;
    report(p, {
      index: p.index,
      message: `This is nested more than ${MAX_DEPTH} levels deep, so the rest of the ${p.tsql ? 'batch' : 'script'} is not read.`,
    });
    while (!p.atBatchEnd()) p.advance();
    [p.depth, p.failure] = [0, undefined];
    return { kind: 'invalid', start, end: p.end };
  }
}

function skipSeparators(p: Parser): void {
  while (p.value === ';' || p.syntax.atSeparator(p)) p.advance();
}

export function statementList(p: Parser, atEnd: (p: Parser) => boolean, parse = p.syntax.statement): Statement[] {
  const statements: Statement[] = [];
  for (skipSeparators(p); !p.atBatchEnd() && !atEnd(p); skipSeparators(p)) statements.push(statement(p, parse));
  return trimmed(statements);
}

/** Reads one statement and reports its first mistake, if any, so that none spreads to the statements around it. */
export function statement(p: Parser, parse = p.syntax.statement): Statement {
  const outer = p.failure;
  const first = p.index;
  const followsMistake = p.resumedAt === first && CONTINUATIONS.has(p.value);
  p.failure = undefined;
  p.enter();
  const node = parse(p);
  p.depth--;
  if (!p.failure && p.value !== ';' && !mayEndUnmarked(p, node)) p.failure = { index: p.index };
  if (p.failure) {
    if (!followsMistake) report(p, p.failure);
    if (p.index === first) p.advance();
    skipRest(p);
    node.end = Math.max(node.end, p.end);
    p.resumedAt = p.index;
  }
  p.failure = outer;
  if (p.attempts.size > 0) p.attempts.clear();
  return node;
}

function mayEndUnmarked(p: Parser, node: Statement): boolean {
  return p.atBatchEnd() || p.peek(-1) === ';' || p.syntax.atSeparator(p) || p.syntax.mayEndHere(p, node);
}

/** The single statement that an `IF` or `WHILE` governs. */
export function governedStatement(p: Parser): Statement[] {
  const lacking =
    p.atBatchEnd() ||
    p.at(';') ||
    p.at('ELSE') ||
    (p.at('END') && p.next !== 'CONVERSATION' && p.next !== 'TRANSACTION');
  if (lacking) p.expected('a statement');
  return lacking ? [] : [statement(p)];
}

/** Consumes `ELSE` and any semicolons before it. */
export function acceptElse(p: Parser): boolean {
  let ahead = 0;
  while (p.peek(ahead) === ';') ahead++;
  if (p.peek(ahead) !== 'ELSE') return false;
  p.seek(p.index + ahead + 1);
  return true;
}

export function invalid(p: Parser): Invalid {
  const start = p.gap('a statement');
  return { kind: 'invalid', start, end: start };
}

/** After a mistake in the head of a compound statement, moves on to its body. */
export function skipToBody(p: Parser, ...openers: string[]): void {
  if (p.failure) skipUntil(p, () => openers.includes(p.value) || p.syntax.atBoundary(p));
}

function skipRest(p: Parser): void {
  skipUntil(p, () => p.syntax.atBoundary(p) && (p.startsLine() || p.at('END') || p.at('BEGIN')));
}

export function skipUntil(p: Parser, stop: () => boolean): void {
  let parentheses = 0;
  let cases = 0;
  for (; !p.atBatchEnd() && !p.at(';'); p.advance()) {
    if (p.at('CASE')) cases++;
    else if (p.at('(')) parentheses++;
    else if (p.at(')')) parentheses = Math.max(0, parentheses - 1);
    else if (cases > 0 && /^(?:WHEN|THEN|ELSE|END)$/.test(p.value)) cases -= Number(p.at('END'));
    else if (!(parentheses > 0 && p.at('SELECT')) && stop()) return;
  }
}

function report(p: Parser, failure: Failure): void {
  const resume = p.index;
  const end = p.end;
  p.seek(failure.index);
  p.errors.push(errorAt(p, failure));
  p.seek(resume);
  p.end = end;
}

function errorAt(p: Parser, { expected, message }: Failure): ParseError {
  const { starts, ends } = p.tokens;
  const written = p.text.slice(p.start, Math.min(ends[p.index]!, p.start + 40)).split(/[\r\n]/)[0]!;
  const found = p.is(Token.End) ? 'the end of the script' : p.is(Token.String) ? written : `'${written}'`;
  // When the next statement has begun, the mark belongs on the unfinished one.
  const unfinished =
    expected && expected !== 'a statement'
      ? p.atBatchEnd() || (p.startsLine() && p.syntax.atBoundary(p))
      : p.atBatchEnd();
  const index = unfinished ? Math.max(0, p.index - 1) : p.index;
  PLACEHOLDER.lastIndex = p.start;
  if (PLACEHOLDER.test(p.text))
    return { start: p.start, end: PLACEHOLDER.lastIndex, message: 'Replace this template placeholder with a value.' };
  message ??= expected ? `Expected ${expected} but found ${found}.` : `Did not expect ${found} here.`;
  return { start: starts[index]!, end: ends[index]!, message };
}
