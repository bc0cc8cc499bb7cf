import type { Expression, FunctionCall, Path, Query } from '../ast';
import { callArguments, cast, keywordCall } from '../calls';
import { expression, primariesWith, primary, term } from '../expressions';
import { atName, literal, stringLiteral } from '../names';
import type { Parser, Primary } from '../parser';
import { atNestedQuery, bareQuery } from '../queries';
import { Token } from '../tokens';
import { atBoundary, atSeparator } from './keywords';

const UNITS = /^(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND)S?$/;
const PATH = /[^\s;,'"`()|]+/y;

export const hplsqlPrimaries = (): Map<string, Primary> =>
  primariesWith({
    'TRUE FALSE': (p) => literal(p, p.start, 'boolean', p.take()),
    'DATE TIMESTAMP': (p) => (p.peekType() === Token.String ? dateLiteral(p) : undefined),
    CAST: (p) => (p.next === '(' ? cast(p) : undefined),
    INTERVAL: (p) =>
      p.peekType() !== Token.Symbol || p.next === '(' || (p.next === '-' && UNITS.test(p.peek(3)))
        ? interval(p)
        : undefined,
    CURRENT: (p) => (p.next === 'DATE' || p.next === 'TIMESTAMP' || p.next === 'USER' ? twoWordCall(p) : undefined),
    'CURRENT_DATE CURRENT_TIMESTAMP CURRENT_USER SYSDATE': (p) => (p.next === '(' ? undefined : keywordCall(p)),
  });

function dateLiteral(p: Parser): Expression {
  const start = p.start;
  const type = p.take() === 'DATE' ? 'date' : 'timestamp';
  return { ...stringLiteral(p), start, type };
}

/** `CURRENT DATE` gets the name `CURRENT_DATE`. */
function twoWordCall(p: Parser): FunctionCall {
  const call = keywordCall(p);
  const part = call.name.parts[0]!;
  part.name = `CURRENT_${p.take()}`;
  part.end = call.name.end = p.end;
  if (p.at('(') && !p.startsLine()) {
    call.open = p.start;
    call.args = callArguments(p);
  }
  call.end = p.end;
  return call;
}

/** `INTERVAL` is a name unless a value and a unit follow. */
function interval(p: Parser): Expression | undefined {
  const { start, index } = p;
  p.advance();
  if (
    (p.is(Token.Word) && !UNITS.test(p.next) && p.next !== '(' && p.next !== '.') ||
    (p.is(Token.Word) && !atName(p))
  ) {
    p.seek(index);
    return undefined;
  }
  p.enter();
  const value = p.at('(') ? primary(p) : term(p);
  p.depth--;
  let unit = UNITS.exec(p.value)?.[1] ?? '';
  // PostgreSQL writes the unit inside the quotes.
  if (!unit && value.kind === 'literal' && /\d\s*[a-z:]/i.test(value.value) && value.type === 'string')
    return { kind: 'clause', start, end: p.end, name: 'INTERVAL', parts: [value] };
  if (unit) p.advance();
  else p.expected('a unit such as DAY');
  if (p.at('TO') && UNITS.test(p.next)) unit += ` ${p.take()} ${p.take()}`;
  return { kind: 'interval', start, end: p.end, value, unit };
}

/** Whether an optional expression follows, and not the next statement. */
export function atOptionalExpression(p: Parser): boolean {
  if (p.is(Token.Symbol)) return /^[(+\-?]$/.test(p.value);
  if (p.atBatchEnd() || atSeparator(p)) return false;
  if (!atBoundary(p)) return !p.is(Token.Word) || atName(p) || /^(?:NULL|NOT|CASE)$/.test(p.value);
  // On the same line, a keyword such as REPLACE is a function or a variable.
  return !p.startsLine() && atName(p) && (p.peekType() === Token.Symbol || p.startsLine(1)) && !p.at('EXCEPTION');
}

export function queryOrText(p: Parser): Query | Expression {
  return atNestedQuery(p) ? bareQuery(p) : expression(p);
}

/** A path without quotes, or else an expression that gives one. */
export function pathOrExpression(p: Parser): Path | Expression {
  const { start, index } = p;
  PATH.lastIndex = start;
  const value =
    p.atBatchEnd() || (p.startsLine() && atBoundary(p) && p.peekType() !== Token.Symbol)
      ? undefined
      : PATH.exec(p.text)?.[0];
  if (value) {
    const end = start + value.length;
    while (p.start < end) p.advance();
    if (p.end === end && p.text[end] !== '(' && !p.at('||') && !p.at('+')) return { kind: 'path', start, end, value };
    p.seek(index);
  }
  return expression(p);
}
