import type { BinaryOperator, Case, CaseBranch, Expression, Missing, Node, Query, Row } from './ast';
import { callArguments, functionCall } from './calls';
import {
  anyIdentifier,
  castType,
  dottedParts,
  identifier,
  literal,
  nameAfterDot,
  nameOf,
  numberLiteral,
  stringLiteral,
  takeIdentifier,
  variable,
} from './names';
import { MAX_DEPTH } from './limits';
import { type Parser, type Primary, TooDeep, trimmed } from './parser';
import { atQuery, atTitle, continuedQuery, parenthesizedQuery, query } from './queries';
import { Token } from './tokens';
import { wordSet } from './words';

enum Level {
  None,
  Or,
  And,
  Not,
  Comparison,
  Sum,
  Product,
  Concat,
}

const SHARED_LEVELS: [Level, string][] = [
  [Level.Or, 'OR'],
  [Level.And, 'AND'],
  [Level.Comparison, '= <> != < <= > >= IS NOT IN LIKE BETWEEN'],
  [Level.Sum, '+ - & | ^'],
  [Level.Product, '* / %'],
];

function levelsOf(...own: [Level, string][]): Map<string, Level> {
  return new Map([...SHARED_LEVELS, ...own].flatMap(([level, words]) => words.split(' ').map((word) => [word, level])));
}

const TSQL_LEVELS = levelsOf([Level.Comparison, '! !< !>'], [Level.Sum, '||']);
const HPLSQL_LEVELS = levelsOf(
  [Level.Comparison, '== <=> RLIKE REGEXP ILIKE'],
  [Level.Product, 'DIV'],
  [Level.Concat, '|| CONCAT'],
);
const SYNONYMS = new Map([
  ['!=', '<>'],
  ['==', '='],
  ['!<', '>='],
  ['!>', '<='],
  ['CONCAT', '||'],
]);
/** These are operators only before certain tokens. */
const DOUBTFUL = wordSet('< > / NOT IN IS CONCAT DIV');
const IS_TESTS = wordSet('NOT NULL TRUE FALSE DISTINCT');
const SUFFIXES = wordSet('. [ :: - COLLATE AT');
const NEGATABLE = wordSet('IN LIKE BETWEEN RLIKE REGEXP ILIKE');
const PREDICATE_CLAUSES = wordSet('CONTAINS FREETEXT MATCH UPDATE TSEQUAL');
const MAY_BE_CONDITION = /^[(\s]*(?:\$\(|REGEXP_LIKE\b)/i;
const CURSOR_ATTRIBUTES = wordSet('ISOPEN FOUND NOTFOUND');
const BARE_UNITS = wordSet('DAY DAYS SECOND SECONDS MICROSECOND MICROSECONDS');

export function missing(p: Parser, expected = 'an expression'): Missing {
  const at = p.gap(expected);
  return { kind: 'missing', start: at, end: at };
}

/** A value. T-SQL has no Boolean values, so there a comparison is not one. */
export function expression(p: Parser): Expression {
  return p.tsql ? asValue(p, operation(p, Level.Sum)) : operation(p, Level.Or);
}

/** A value that stops before any comparison. */
export function arithmetic(p: Parser): Expression {
  return p.tsql ? asValue(p, operation(p, Level.Sum)) : operation(p, Level.Sum);
}

export function condition(p: Parser): Expression {
  return asCondition(p, operation(p, Level.Or));
}

function isCondition(node: Expression): boolean {
  switch (node.kind) {
    case 'binary':
      return (
        (TSQL_LEVELS.get(node.operator) ?? (node.operator[0] === 'I' ? Level.Comparison : Level.Sum)) <=
        Level.Comparison
      );
    case 'unary':
      return node.operator === 'NOT';
    case 'parenthesized':
      return isCondition(node.expression);
    case 'clause':
      return PREDICATE_CLAUSES.has(node.name);
    case 'is':
    case 'in':
    case 'like':
    case 'between':
    case 'exists':
    case 'quantified':
      return true;
    default:
      return false;
  }
}

function asValue(p: Parser, node: Expression): Expression {
  if (p.tsql && isCondition(node))
    p.fail('A condition cannot be used as a value. Wrap it in CASE or IIF.', p.index - 1);
  return node;
}

function asCondition(p: Parser, node: Expression): Expression {
  if (p.tsql && !isCondition(node) && !MAY_BE_CONDITION.test(p.text.slice(node.start, node.start + 40))) {
    p.expected('a comparison such as =, IN or IS NULL');
  }
  return node;
}

function infixLevel(p: Parser): Level {
  const level = (p.tsql ? TSQL_LEVELS : HPLSQL_LEVELS).get(p.value);
  return level === undefined ? Level.None : DOUBTFUL.has(p.value) ? doubtfulLevel(p, level) : level;
}

function doubtfulLevel(p: Parser, level: Level): Level {
  const { value, next } = p;
  if (value === '<' || value === '>') return next !== value ? level : p.tsql ? Level.Sum : Level.None;
  if (value === 'NOT') return NEGATABLE.has(next) ? level : Level.None;
  if (p.tsql) return level;
  // HPL/SQL needs no semicolons, so these may belong to what comes next.
  if (value === '/') return p.syntax.atSeparator(p) ? Level.None : level;
  if (value === 'IN') return next === '(' ? level : Level.None;
  if (value === 'IS') return IS_TESTS.has(next) || p.peekType() !== Token.Word ? level : Level.None;
  return p.startsLine() && /^[(:=]/.test(next) ? Level.None : level;
}

function takeOperator(p: Parser): BinaryOperator {
  let operator = p.value;
  p.advance();
  // Shifts are two tokens, and SQL Server also allows a space inside a comparison.
  if (p.type === Token.Symbol && operator.length === 1 && /^(?:<[<>=]|>[>=]|![=<>])$/.test(operator + p.value))
    operator += p.take();
  if (operator === '!') p.expected("'='");
  return (SYNONYMS.get(operator) ?? operator) as BinaryOperator;
}

function operation(p: Parser, lowest: Level): Expression {
  if (++p.depth > MAX_DEPTH) throw new TooDeep();
  const { start, value } = p;
  const negates = (value === 'NOT' && lowest <= Level.Not) || (value === '!' && !p.tsql && !p.syntax.atBoundary(p));
  let left = negates ? negation(p) : term(p);
  for (let level = infixLevel(p); level >= lowest; level = infixLevel(p)) {
    const check = level <= Level.And ? asCondition : asValue;
    if (p.tsql) check(p, left);
    if (level === Level.Comparison) {
      left = predicate(p, left);
      continue;
    }
    const operator = takeOperator(p);
    let right = operation(p, level + 1);
    if (p.tsql) check(p, right);
    else if (level === Level.Sum && BARE_UNITS.has(p.value) && !p.startsLine()) {
      const unit = p.take().replace(/S$/, '');
      right = { kind: 'interval', start: right.start, end: p.end, value: right, unit };
    }
    left = { kind: 'binary', start, end: p.end, operator, left, right };
  }
  p.depth--;
  return left;
}

function negation(p: Parser): Expression {
  const start = p.start;
  p.advance();
  const operand = asCondition(p, operation(p, Level.Not));
  return { kind: 'unary', start, end: p.end, operator: 'NOT', operand };
}

function predicate(p: Parser, operand: Expression): Expression {
  if (p.type === Token.Symbol) return comparison(p, operand, takeOperator(p));
  const start = operand.start;
  if (p.accept('IS')) {
    const negated = p.accept('NOT');
    if (p.accept('DISTINCT')) {
      p.expect('FROM');
      return comparison(p, operand, negated ? 'IS NOT DISTINCT FROM' : 'IS DISTINCT FROM');
    }
    const test = p.tsql ? p.expectOneOf('NULL') : p.expectOneOf('NULL', 'TRUE', 'FALSE');
    return { kind: 'is', start, end: p.end, operand, negated, test };
  }

  const negated = p.accept('NOT');
  const operator = p.take();
  if (operator === 'BETWEEN') {
    const low = arithmetic(p);
    p.expect('AND');
    const high = arithmetic(p);
    return { kind: 'between', start, end: p.end, operand, negated, low, high };
  }
  if (operator === 'IN') {
    const set = p.at('(') ? parenthesized(p, true) : missing(p, "'('");
    if (set.kind === 'subquery')
      return { kind: 'in', start, end: p.end, operand, negated, values: [], query: set.query };
    const values = set.kind === 'row' ? set.values : [asValue(p, set.kind === 'parenthesized' ? set.expression : set)];
    return { kind: 'in', start, end: p.end, operand, negated, values };
  }
  const pattern = arithmetic(p);
  const odbc = p.tsql && p.next === 'ESCAPE' && p.accept('{');
  const escape = p.accept('ESCAPE') ? arithmetic(p) : undefined;
  if (odbc) p.expect('}');
  if (operator === 'ILIKE') return foreign(p, operator, [operand, pattern, ...(escape ? [escape] : [])]);
  return { kind: 'like', start, end: p.end, operator: operator as 'LIKE', operand, negated, pattern, escape };
}

/** An operator of PostgreSQL or MySQL, which only they evaluate. */
function foreign(p: Parser, name: string, parts: Node[]): Expression {
  return { kind: 'clause', start: parts[0]!.start, end: p.end, name, parts };
}

function comparison(p: Parser, left: Expression, operator: BinaryOperator): Expression {
  if ((p.value === 'ALL' || p.value === 'ANY' || p.value === 'SOME') && p.next === '(') {
    const quantifier = p.take() === 'ALL' ? 'ALL' : 'ANY';
    const query = parenthesizedQuery(p);
    return { kind: 'quantified', start: left.start, end: p.end, operator, quantifier, left, query };
  }
  const right = arithmetic(p);
  return { kind: 'binary', start: left.start, end: p.end, operator, left, right };
}

/** A primary with its signs and suffixes. */
export function term(p: Parser): Expression {
  const start = p.start;
  if (p.type === Token.Symbol && (p.value === '-' || p.value === '+' || p.value === '~')) return signed(p, term);
  const node = primary(p);
  return SUFFIXES.has(p.value) ? withSuffixes(p, start, node) : node;
}

function signed(p: Parser, read: (p: Parser) => Expression): Expression {
  const start = p.start;
  const operator = p.take() as '-';
  p.enter();
  const operand = asValue(p, read(p));
  p.depth--;
  return { kind: 'unary', start, end: p.end, operator, operand };
}

function withSuffixes(p: Parser, start: number, node: Expression): Expression {
  for (;;) {
    const value = p.value;
    if (value === '::' && !p.tsql) node = foreign(p, p.take(), [node, castType(p)]);
    else if (value === '-' && !p.tsql && p.text[p.start + 1] === '>') {
      p.acceptAll('-', '>');
      node = foreign(p, p.accept('>') ? '->>' : '->', [node, p.at('-') ? signed(p, primary) : primary(p)]);
    } else if (
      (value === '.' && (p.tsql || p.start === p.end) && node.kind !== 'literal') ||
      (value === '::' && (node.kind === 'reference' || node.kind === 'variable'))
    ) {
      p.advance();
      const name = nameAfterDot(p);
      const args = p.at('(') ? callArguments(p) : undefined;
      node = { kind: 'member', start, end: p.end, target: node, name, args };
    } else if (value === 'COLLATE' && p.tsql) {
      p.advance();
      const collation = identifier(p);
      node = { kind: 'collate', start, end: p.end, operand: node, collation };
    } else if (value === 'AT' && p.acceptAll('AT', 'TIME', 'ZONE')) {
      const zone = primary(p);
      node = { kind: 'atTimeZone', start, end: p.end, operand: node, zone };
    } else if (value === '[') {
      p.advance();
      const index = expression(p);
      p.expect(']');
      node = { kind: 'subscript', start, end: p.end, target: node, index };
    } else return node;
  }
}

export function primary(p: Parser): Expression {
  switch (p.type) {
    case Token.Word:
      return p.syntax.primaries.get(p.value)?.(p) ?? (p.syntax.isName(p) ? reference(p) : missing(p));
    case Token.Number:
      return numberLiteral(p);
    case Token.String:
      return stringLiteral(p);
    case Token.Variable:
      return variable(p);
    case Token.QuotedName:
      return reference(p);
    default:
      return p.syntax.primaries.get(p.value)?.(p) ?? missing(p);
  }
}

/** The primaries of both dialects, with a dialect's own. Each key lists first words, separated by spaces. */
export function primariesWith(own: Record<string, Primary>): Map<string, Primary> {
  const all: Record<string, Primary> = {
    '(': (p) => parenthesized(p, !p.tsql),
    '?': marker,
    NULL: (p) => literal(p, p.start, 'null', p.take()),
    CASE: caseExpression,
    EXISTS: exists,
    ...own,
  };
  const primaries = new Map<string, Primary>();
  for (const words in all) for (const word of words.split(' ')) primaries.set(word, all[words]!);
  return primaries;
}

function marker(p: Parser): Expression {
  const start = p.start;
  p.advance();
  return { kind: 'marker', start, end: p.end };
}

function exists(p: Parser): Expression {
  const start = p.start;
  p.advance();
  const query = parenthesizedQuery(p);
  return { kind: 'exists', start, end: p.end, query };
}

/** A dotted name, a call, `t.*`, or HPL/SQL's `c%FOUND`. */
export function reference(p: Parser): Expression {
  const start = p.start;
  const first = takeIdentifier(p);
  if (p.value === '%' && !p.tsql && CURSOR_ATTRIBUTES.has(p.next)) {
    p.advance();
    const attribute = p.take() as 'FOUND';
    return { kind: 'cursorAttribute', start, end: p.end, cursor: first, attribute };
  }
  const parts = p.value === '.' ? dottedParts(p, first) : [first];
  if (p.value === '(' && !atTitle(p) && (!atQuery(p, 1) || !p.startsLine())) return functionCall(p, nameOf(parts));
  if (p.value === '.' && p.acceptAll('.', '*')) return { kind: 'star', start, end: p.end, qualifier: parts };
  return { kind: 'reference', start, end: p.end, parts };
}

/** Only what follows the inner parentheses tells `((SELECT 1) + 2)` from `((SELECT 1) UNION ...)`. */
export function parenthesized(p: Parser, mayBeRow: boolean): Expression {
  const start = p.start;
  p.advance();
  const inner = atQuery(p) ? query(p) : operation(p, Level.Or);
  const whole: Query | undefined =
    inner.kind === 'query' ? inner : inner.kind === 'subquery' ? continuedQuery(p, inner) : undefined;
  if (whole) {
    p.expect(')');
    return { kind: 'subquery', start, end: p.end, query: whole };
  }
  const first = inner as Expression;
  if (mayBeRow && p.accept(',')) {
    const values = [first].concat(p.list(expression));
    p.closeList();
    return { kind: 'row', start, end: p.end, values };
  }
  p.expect(')');
  return { kind: 'parenthesized', start, end: p.end, expression: first };
}

function caseExpression(p: Parser): Case {
  const start = p.start;
  p.advance();
  const operand = p.at('WHEN') ? undefined : expression(p);
  const branches: CaseBranch[] = [];
  if (!p.at('WHEN')) p.expected('WHEN');
  while (p.at('WHEN')) {
    const start = p.start;
    p.advance();
    const when = operand ? expression(p) : condition(p);
    p.expect('THEN');
    const result = expression(p);
    branches.push({ kind: 'caseBranch', start, end: p.end, when, result });
  }
  const otherwise = p.accept('ELSE') ? expression(p) : undefined;
  if (!p.at('END')) {
    p.expected(otherwise ? 'END' : 'WHEN, ELSE or END');
    p.resumeAt('END', 'WHEN', 'ELSE');
  }
  p.accept('END');
  return { kind: 'case', start, end: p.end, operand, branches: trimmed(branches), otherwise };
}

export function expressionOrDefault(p: Parser): Expression {
  if (p.value !== 'DEFAULT' || p.next === '.') return expression(p);
  const start = p.start;
  p.advance();
  return { kind: 'default', start, end: p.end };
}

export function row(p: Parser): Row {
  const start = p.at('(') ? p.start : p.gap("'('");
  const values = p.parenthesizedList(expressionOrDefault);
  return { kind: 'row', start, end: p.end, values };
}

/** A name as an expression, never read as a call. */
export function plainReference(p: Parser, first = identifier): Expression {
  const parts = dottedParts(p, first(p));
  return { kind: 'reference', start: parts[0]!.start, end: p.end, parts };
}

export function keywordReference(p: Parser): Expression {
  return plainReference(p, anyIdentifier);
}
