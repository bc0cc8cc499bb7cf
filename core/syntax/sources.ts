import type { Clause, DerivedTable, FunctionTable, Join, Query, Row, Table, TableSource } from './ast';
import { functionCall } from './calls';
import { dataChange } from './changes';
import { condition, expression, row, term } from './expressions';
import { clause, clauses, optionalClause } from './grammar';
import { identifier, identifierList, tableName } from './names';
import type { Parser } from './parser';
import { alias, atQuery, continuedQuery, query, values } from './queries';
import { Token } from './tokens';
import { wordSet } from './words';

const JOIN_WORDS = wordSet('JOIN INNER LEFT RIGHT FULL CROSS OUTER');
const JOIN_HINTS = wordSet('LOOP HASH MERGE REMOTE REDUCE REPLICATE REDISTRIBUTE');
const CHANGES = wordSet('INSERT UPDATE DELETE MERGE');

export function tableSource(p: Parser): TableSource {
  p.enter();
  let source = primarySource(p);
  for (;;) {
    const start = source.start;
    if (JOIN_WORDS.has(p.value) || (p.value === 'NATURAL' && !p.tsql)) source = join(p, source);
    else if (p.tsql && (p.value === 'PIVOT' || p.value === 'UNPIVOT')) {
      const reshaping = clause(p, 'pivot');
      const name = requiredAlias(p);
      source = { kind: 'pivot', start, end: p.end, source, clause: reshaping, alias: name };
    } else if (!p.tsql && p.acceptAll('LATERAL', 'VIEW')) {
      const outer = p.accept('OUTER');
      const call = term(p);
      const name = p.at('AS') ? undefined : identifier(p);
      const columns = p.accept('AS') ? p.list(identifier) : undefined;
      source = { kind: 'lateralView', start, end: p.end, source, outer, call, alias: name, columns };
    } else break;
  }
  p.depth--;
  return source;
}

function joinType(p: Parser): Join['type'] {
  if (p.at('JOIN') || !JOIN_WORDS.has(p.value)) return 'INNER';
  const side = p.take();
  if (side === 'OUTER') {
    p.expect('APPLY');
    return 'OUTER APPLY';
  }
  if (side === 'CROSS') return p.accept('APPLY') ? 'CROSS APPLY' : 'CROSS';
  const filter = side === 'LEFT' && !p.tsql && p.acceptOneOf('SEMI', 'ANTI');
  if (filter) return `LEFT ${filter}`;
  if (side !== 'INNER') p.accept('OUTER');
  return side as Join['type'];
}

function join(p: Parser, left: TableSource): Join {
  const natural = p.accept('NATURAL');
  const type = joinType(p);
  const applies = type === 'CROSS APPLY' || type === 'OUTER APPLY';
  if (p.tsql && p.at('LOCAL') && JOIN_HINTS.has(p.next)) p.advance();
  const hint = p.tsql && !applies && JOIN_HINTS.has(p.value) ? p.take() : undefined;
  if (!applies) p.expect('JOIN');
  const needsCondition = p.tsql && !applies && type !== 'CROSS';
  // In `a JOIN b JOIN c ON x ON y`, the right side is itself a join.
  const right = needsCondition ? tableSource(p) : primarySource(p);
  const on = (needsCondition ? p.expect('ON') : !p.tsql && p.accept('ON')) ? condition(p) : undefined;
  const using = !p.tsql && !on && p.accept('USING') ? identifierList(p) : undefined;
  return { kind: 'join', start: left.start, end: p.end, type, natural, hint, left, right, on, using };
}

function requiredAlias(p: Parser): Table['alias'] {
  const name = alias(p);
  if (!name && p.tsql) p.expected('an alias');
  return name;
}

function primarySource(p: Parser): TableSource {
  if (p.value === '(' || (!p.tsql && p.value === 'TABLE' && p.next === '(')) return parenthesizedSource(p);
  const own = p.syntax.tableSource(p);
  if (own) return own;
  const name = tableName(p);
  if (p.value === '(' && !atOldHints(p) && !(p.startsLine() && atQuery(p, 1)))
    return functionTable(p, functionCall(p, name));

  const extras = p.value === 'FOR' || p.value === 'TABLESAMPLE' ? clauses(p, 'tableVersion') : undefined;
  const node: Table = {
    kind: 'table',
    start: name.start,
    end: 0,
    name,
    alias: undefined,
    hints: tableHints(p),
    extras,
  };
  node.alias = alias(p);
  if (p.value === 'TABLESAMPLE') node.extras = clauses(p, 'tableVersion', extras);
  node.hints ??= tableHints(p);
  node.end = p.end;
  return node;
}

/** `t (NOLOCK)`, without `WITH`. */
function atOldHints(p: Parser): boolean {
  const grammar = p.syntax.grammar;
  return p.tsql && p.value === '(' && grammar.mayStart(grammar.pattern('tableHint'), p.next);
}

export function tableHints(p: Parser, needsWith = false): Clause[] | undefined {
  if (!p.tsql) return undefined;
  if (p.value === 'HOLDLOCK') return [clause(p, 'tableHint')];
  if (!(p.value === 'WITH' && p.next === '(' && p.accept('WITH')) && (needsWith || !atOldHints(p))) return undefined;
  p.advance();
  const hints = [clause(p, 'tableHint')];
  // The commas between hints are optional.
  while (!p.failure && (p.accept(',') || p.is(Token.Word))) hints.push(clause(p, 'tableHint'));
  p.closeList();
  return hints;
}

export function functionTable(p: Parser, call: FunctionTable['call']): FunctionTable {
  const schema =
    p.tsql && p.at('WITH') && /^OPEN/i.test(p.text.slice(call.start, call.start + 4))
      ? optionalClause(p, 'rowSchema')
      : undefined;
  const name = alias(p);
  const columns = name && atColumnAliases(p) ? identifierList(p) : undefined;
  const hints = tableHints(p, true);
  return { kind: 'functionTable', start: call.start, end: p.end, call, schema, alias: name, columns, hints };
}

function atColumnAliases(p: Parser): boolean {
  return p.value === '(' && !atQuery(p, 1);
}

/** HPL/SQL's `TABLE (VALUES 1, 2)` needs no parentheses around a single value. */
function looseRow(p: Parser): Row {
  if (p.tsql || p.at('(')) return row(p);
  const value = expression(p);
  return { kind: 'row', start: value.start, end: value.end, values: [value] };
}

function parenthesizedSource(p: Parser): TableSource {
  const start = p.start;
  const nested = p.peek(-1) === '(';
  p.accept('TABLE');
  p.advance();
  let inner: DerivedTable['query'] | undefined;
  if (atQuery(p)) inner = query(p);
  else if (p.at('VALUES')) {
    const body = values(p, looseRow);
    inner = { kind: 'query', start: body.start, end: body.end, body };
  } else if (p.tsql && CHANGES.has(p.value)) inner = dataChange(p, undefined, true);
  else {
    const source = tableSource(p);
    if (source.kind === 'derivedTable' && !source.alias && source.query.kind === 'query') {
      inner = continuedQuery(p, source as DerivedTable & { query: Query }) ?? source.query;
    } else {
      p.expect(')');
      return { kind: 'parenthesizedTable', start, end: p.end, source };
    }
  }
  p.expect(')');
  const extras = p.tsql && p.at('FOR') && p.next === 'PATH' ? [clause(p, 'forPath')] : undefined;
  const mayBeNested = nested && /^(?:\)|UNION|EXCEPT|INTERSECT|ORDER)$/.test(p.value);
  const name = mayBeNested ? undefined : requiredAlias(p);
  const columns = name && atColumnAliases(p) ? identifierList(p) : undefined;
  return { kind: 'derivedTable', start, end: p.end, query: inner, alias: name, columns, extras };
}
