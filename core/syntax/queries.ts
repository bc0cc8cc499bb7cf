import type {
  AssignmentOperator,
  Clause,
  CommonTable,
  Expression,
  Identifier,
  Into,
  NamedWindow,
  OrderItem,
  Query,
  QueryBody,
  Select,
  SelectItem,
  Span,
  Top,
  Values,
  With,
} from './ast';
import { argument, window } from './calls';
import {
  arithmetic,
  condition,
  expression,
  missing,
  parenthesized,
  plainReference,
  primary,
  row,
  term,
} from './expressions';
import { clause, clauses, optionalClause, withClause } from './grammar';
import { anyIdentifier, atName, identifier, identifierList, objectName, takeIdentifier } from './names';
import type { Parser } from './parser';
import { tableSource } from './sources';
import { Token, tokenBefore } from './tokens';
import { wordSet } from './words';

const ASSIGNMENT_OPERATORS = wordSet('= += -= *= /= %= &= |= ^= ||=');
const QUERY_CONTINUATIONS = wordSet('UNION EXCEPT INTERSECT MINUS ORDER LIMIT FOR');

export function atQuery(p: Parser, ahead = 0): boolean {
  const value = p.peek(ahead);
  return (
    value === 'SELECT' ||
    value === 'WITH' ||
    (value === 'SEL' && !p.tsql && (p.peekType(ahead + 1) !== Token.Symbol || p.peek(ahead + 1) === '*'))
  );
}

/** Whether a query is next, inside any number of parentheses. */
export function atNestedQuery(p: Parser): boolean {
  let ahead = 0;
  while (p.peek(ahead) === '(') ahead++;
  return atQuery(p, ahead);
}

export function withTables(p: Parser): With | undefined {
  const start = p.start;
  if (!p.accept('WITH')) return undefined;
  let extras: Clause[] | undefined;
  const tables: CommonTable[] = [];
  p.enter();
  do {
    const option = p.tsql ? optionalClause(p, 'withOption') : undefined;
    if (option) (extras ??= []).push(option);
    else tables.push(commonTable(p));
  } while (p.accept(','));
  p.depth--;
  return { kind: 'with', start, end: p.end, tables, extras };
}

function commonTable(p: Parser): CommonTable {
  const name = identifier(p);
  const columns = p.at('(') ? identifierList(p) : undefined;
  p.expect('AS');
  const query = parenthesizedQuery(p);
  return { kind: 'commonTable', start: name.start, end: p.end, name, columns, query };
}

export function parenthesizedQuery(p: Parser): Query {
  p.expect('(');
  const inner = query(p);
  p.expect(')');
  return inner;
}

export function query(p: Parser, tables = withTables(p)): Query {
  p.enter();
  const whole = finishQuery(p, tables, operand(p));
  p.depth--;
  return whole;
}

/** A query, less any parentheses around the whole of it, which a database may not take. */
export function bareQuery(p: Parser): Query {
  let node = query(p);
  while (!p.failure && node.body.kind === 'query' && node.body.start === node.start && node.body.end === node.end) {
    const { starts, ends } = p.tokens;
    const [start, end] = [starts[tokenBefore(p.tokens, node.start) + 2]!, ends[tokenBefore(p.tokens, node.end) - 1]!];
    node = { ...node.body, start, end };
  }
  return node;
}

/** Where a query already read in parentheses turns out to start a longer one, reads the rest. */
export function continuedQuery(p: Parser, first: Span & { query: Query }): Query | undefined {
  if (!QUERY_CONTINUATIONS.has(p.value)) return undefined;
  return finishQuery(p, undefined, { ...first.query, start: first.start, end: first.end });
}

function finishQuery(p: Parser, tables: With | undefined, first: QueryBody): Query {
  for (;;) {
    const body = setOperations(p, first);
    const node: Query = {
      kind: 'query',
      start: (tables ?? first).start,
      end: 0,
      with: tables,
      body,
      orderBy: undefined,
      offset: undefined,
      limit: undefined,
      extras: undefined,
    };
    if (p.value !== ')' && p.value !== ';') queryTail(p, node);
    node.end = p.end;
    // Each side of a union may have its own ORDER BY: in T-SQL, only inside parentheses.
    if (
      !(atUnion(p) || p.value === 'INTERSECT') ||
      (p.tsql && p.tokens.values[tokenBefore(p.tokens, node.start)] !== '(')
    )
      return node;
    const own = body.kind === 'setOperation' ? body : undefined;
    first = { ...node, with: undefined, body: own?.right ?? body, start: (own?.right ?? body).start };
    if (own) first = { ...own, right: first, end: first.end };
  }
}

function queryTail(p: Parser, node: Query): void {
  if (p.at('ORDER')) node.orderBy = orderBy(p);
  if (!p.tsql) {
    node.extras = clauses(p, 'distribution');
    if (p.next !== ':=' && p.next !== '=' && p.accept('LIMIT')) {
      node.limit = arithmetic(p);
      if (p.accept(',')) [node.offset, node.limit] = [node.limit, arithmetic(p)];
      else if (p.accept('OFFSET')) node.offset = arithmetic(p);
    }
  }
  if (node.orderBy && !node.limit && p.accept('OFFSET')) {
    node.offset = arithmetic(p);
    p.expectOneOf('ROWS', 'ROW');
  }
  const fetches =
    p.at('FETCH') && (p.tsql ? node.offset && p.peek(2) !== 'FROM' : p.next === 'FIRST' || p.next === 'NEXT');
  if (fetches) {
    p.advance();
    p.expectOneOf('NEXT', 'FIRST');
    node.limit = arithmetic(p);
    p.expectOneOf('ROWS', 'ROW');
    p.expect('ONLY');
  }
  node.extras = clauses(p, 'queryOption', node.extras);
}

function atUnion(p: Parser): boolean {
  return p.value === 'UNION' || p.value === 'EXCEPT' || (p.value === 'MINUS' && !p.tsql);
}

/** `INTERSECT` binds tighter than `UNION` and `EXCEPT`. */
function setOperations(p: Parser, left: QueryBody, tightOnly = false): QueryBody {
  while (p.value === 'INTERSECT' || (!tightOnly && atUnion(p))) {
    const word = p.take();
    const operator = word === 'MINUS' ? 'EXCEPT' : (word as 'UNION' | 'INTERSECT');
    const all = p.accept('ALL');
    if (!all && !p.tsql) p.accept('DISTINCT');
    const right = operator === 'INTERSECT' ? operand(p) : setOperations(p, operand(p), true);
    left = { kind: 'setOperation', start: left.start, end: p.end, operator, all, left, right };
  }
  return left;
}

function operand(p: Parser): QueryBody {
  if (p.value !== '(') return select(p);
  const start = p.start;
  const inner = parenthesizedQuery(p);
  return { ...inner, start, end: p.end };
}

export function values(p: Parser, item = row): Values {
  const start = p.start;
  p.advance();
  const rows = p.list(item);
  return { kind: 'values', start, end: p.end, rows };
}

function select(p: Parser): Select {
  const start = p.start;
  const node: Select = {
    kind: 'select',
    start,
    end: start,
    distinct: false,
    top: undefined,
    items: [],
    into: undefined,
    from: undefined,
    where: undefined,
    groupBy: undefined,
    having: undefined,
  };
  if (!p.accept('SELECT') && (p.tsql || !p.accept('SEL'))) {
    p.gap('SELECT');
    return node;
  }
  node.distinct = p.accept('DISTINCT');
  if (!node.distinct) p.accept('ALL');
  node.top = top(p);
  if (node.top && p.tsql) node.extras = withClause(p, 'approximate');
  node.items = p.list(selectItem);
  if (!p.tsql && (p.at('USING') || p.at('ROW') || p.at('AS'))) node.extras = withClause(p, 'transform');
  // The tables are what completion in a broken select list needs.
  if (p.value !== 'FROM' && p.value !== 'INTO' && (p.failure || !p.is(Token.Word) || p.syntax.isAlias(p)))
    p.resumeAt('FROM');
  if (p.value === 'INTO' || (p.value === 'BULK' && p.next === 'COLLECT')) node.into = into(p);
  node.from = from(p);
  node.where = where(p);
  if (p.accept('GROUP')) {
    p.expect('BY');
    const all = p.at('ALL');
    if (all) (node.extras ??= []).push({ ...clause(p, 'all'), name: 'GROUP BY ALL' });
    if (!all || atName(p) || p.at('(')) node.groupBy = p.list(groupingItem);
    node.extras = withClause(p, 'groupOption', node.extras);
  }
  if (p.accept('HAVING')) node.having = condition(p);
  if (p.value === 'WINDOW' && p.peek(2) === 'AS' && p.accept('WINDOW')) node.windows = p.list(namedWindow);
  if (!p.tsql && p.accept('QUALIFY')) node.qualify = condition(p);
  node.end = p.end;
  return node;
}

export function from(p: Parser): Select['from'] {
  return p.accept('FROM') ? p.list(tableSource) : undefined;
}

export function where(p: Parser): Expression | undefined {
  return p.accept('WHERE') ? condition(p) : undefined;
}

export function top(p: Parser): Top | undefined {
  if (p.value !== 'TOP') return undefined;
  if (!p.tsql && /^(?:FROM|AS|[^\w(@:$].*)$/.test(p.next)) return undefined;
  const start = p.start;
  p.advance();
  const count =
    p.at('(') || p.is(Token.Number)
      ? primary(p)
      : !p.tsql || p.atSubstitution()
        ? plainReference(p)
        : missing(p, "a number or '('");
  const percent = p.accept('PERCENT');
  const withTies = !p.next.startsWith('APPROX') && p.accept('WITH') && p.expect('TIES');
  return { kind: 'top', start, end: p.end, count, percent, withTies };
}

export function atAssignmentOperator(p: Parser, ahead = 0): boolean {
  return ASSIGNMENT_OPERATORS.has(p.peek(ahead));
}

export function selectItem(p: Parser): SelectItem {
  const start = p.start;
  let target: Expression | undefined;
  let operator: AssignmentOperator | undefined;
  let name: Identifier | undefined;
  let value: Expression;
  if (p.accept('*')) value = { kind: 'star', start, end: p.end, qualifier: [] };
  else {
    if (
      p.type === Token.Variable || p.value === '?'
        ? atAssignmentOperator(p, 1)
        : p.next === '=' && (atName(p) || (p.tsql && p.is(Token.String)))
    ) {
      if (p.tsql && p.type !== Token.Variable && p.value !== '?') name = takeIdentifier(p);
      else target = primary(p);
      const written = p.take() as AssignmentOperator;
      if (target) operator = written;
    }
    value = expression(p);
    // Hive's `f(x) AS (a, b)` names several columns, and is a clause of the select.
    const namesMany = !p.tsql && p.at('AS') && p.next === '(';
    if (!name && (!target || !p.tsql) && value.kind !== 'star' && !namesMany) name = alias(p, p.tsql);
    if (target && !p.tsql && (name || p.at('INTO'))) {
      // With an alias or INTO, HPL/SQL's `a = b` is a comparison.
      value = { kind: 'binary', start, end: value.end, operator: '=', left: target, right: value };
      target = operator = undefined;
    }
  }
  return { kind: 'selectItem', start, end: p.end, target, operator, expression: value, alias: name };
}

/** Teradata's `(TITLE 'x')`, which names a column of the result. */
export function atTitle(p: Parser): boolean {
  return !p.tsql && p.value === '(' && p.next === 'TITLE' && p.peekType(2) === Token.String;
}

export function alias(p: Parser, mayBeString = false): Identifier | undefined {
  if (atTitle(p)) {
    p.acceptAll('(', 'TITLE');
    const title = takeIdentifier(p);
    p.expect(')');
    return title;
  }
  if (p.accept('AS')) {
    if (mayBeString && p.is(Token.String)) return takeIdentifier(p);
    return p.tsql || p.at('FROM') ? identifier(p) : anyIdentifier(p);
  }
  const found =
    p.type === Token.Word
      ? p.syntax.isAlias(p)
      : p.type === Token.QuotedName || (mayBeString && p.type === Token.String);
  return found ? takeIdentifier(p) : undefined;
}

export function into(p: Parser): Into {
  const start = p.start;
  const bulk = p.acceptAll('BULK', 'COLLECT');
  p.expect('INTO');
  const table = p.tsql ? objectName(p) : undefined;
  const filegroup = p.tsql && p.accept('ON') ? identifier(p) : undefined;
  const targets = p.tsql ? [] : p.list(assignable);
  return { kind: 'into', start, end: p.end, table, filegroup, targets, bulk };
}

/** What a value can be stored in: a variable, a column, a field or an element. */
export function assignable(p: Parser): Expression {
  return atName(p) || p.is(Token.Variable) || p.at('?') ? term(p) : missing(p, 'a name');
}

function groupingItem(p: Parser): Expression {
  if (p.at('GROUPING') && p.next === 'SETS') return clause(p, 'groupingSets');
  if ((p.at('ROLLUP') || p.at('CUBE')) && p.next === '(') {
    const name = objectName(p);
    const open = p.start;
    const args = p.parenthesizedList(() => argument(p.at('(') ? parenthesized(p, true) : expression(p)));
    return { kind: 'functionCall', start: name.start, end: p.end, name, open, args, distinct: false };
  }
  if (p.at('(') && p.next === ')') return clause(p, 'groupingSet');
  return expression(p);
}

function namedWindow(p: Parser): NamedWindow {
  const name = identifier(p);
  p.expect('AS');
  if (!p.at('(')) p.expected("'('");
  const definition = window(p);
  return { kind: 'namedWindow', start: name.start, end: p.end, name, window: definition };
}

export function orderBy(p: Parser, keyword = 'ORDER'): OrderItem[] {
  p.expect(keyword);
  p.expect('BY');
  return p.list(orderItem);
}

export function orderItem(p: Parser, key = expression): OrderItem {
  const value = key(p);
  const descending = p.accept('DESC');
  if (!descending) p.accept('ASC');
  const nulls = !p.tsql && p.accept('NULLS') ? p.expectOneOf('FIRST', 'LAST') : undefined;
  return { kind: 'orderItem', start: value.start, end: p.end, expression: value, descending, nulls };
}
