import type { Argument, Cast, Clause, Expression, FunctionCall, Identifier, ObjectName, Window } from './ast';
import { condition, expression, expressionOrDefault } from './expressions';
import { clauses, optionalClause, withClause } from './grammar';
import { atName, castType, dataType, identifier, nameOf, takeIdentifier } from './names';
import { type Parser, trimmed } from './parser';
import { atQuery, orderBy, query } from './queries';

export function argument(value: Expression, name?: Identifier): Argument {
  return { kind: 'argument', start: (name ?? value).start, end: value.end, name, value, output: false };
}

export function callArgument(p: Parser): Argument {
  const start = p.start;
  if (p.accept('*')) return argument({ kind: 'star', start, end: p.end, qualifier: [] });
  if (p.tsql || p.next !== '=>') return argument(expressionOrDefault(p));
  const name = identifier(p);
  p.advance();
  return argument(expression(p), name);
}

export function callArguments(p: Parser, item = callArgument): Argument[] {
  return p.acceptAll('(', ')') ? [] : p.parenthesizedList(item);
}

/** A function that is written without parentheses. */
export function keywordCall(p: Parser): FunctionCall {
  const name = nameOf([takeIdentifier(p)]);
  return { kind: 'functionCall', start: name.start, end: name.end, name, open: undefined, args: [], distinct: false };
}

export function functionCall(p: Parser, name: ObjectName): FunctionCall {
  const builtIn = name.parts.length === 1 ? p.peek(-1) : '';
  const open = p.start;
  p.advance();
  const distinct = p.accept('DISTINCT');
  const quantified = distinct || p.accept('ALL');
  const args: Argument[] = [];
  const call: FunctionCall = { kind: 'functionCall', start: name.start, end: 0, name, open, args, distinct };
  let extras: Clause[] | undefined;

  if (builtIn === 'TRIM') extras = withClause(p, 'trimSide');
  if (!p.tsql && atQuery(p)) {
    const inner = query(p);
    args.push(argument({ kind: 'subquery', start: inner.start, end: inner.end, query: inner }));
  } else if (quantified || !(p.at(')') || p.next === 'ON')) {
    args.push(builtIn === 'IIF' && p.tsql ? argument(condition(p)) : callArgument(p));
    while (p.accept(',')) args.push(callArgument(p));
  }
  if (!p.tsql && builtIn.startsWith('SUBSTR') && p.accept('FROM')) {
    args.push(callArgument(p));
    if (p.accept('FOR')) args.push(callArgument(p));
  } else if ((builtIn === 'TRIM' || builtIn === 'EXTRACT') && p.at('FROM'))
    extras = withClause(p, 'fromOperand', extras);
  if (!p.at(')')) extras = clauses(p, 'callOption', extras);
  p.closeList();

  if (p.value === 'IGNORE' || p.value === 'RESPECT' || p.value === 'WITHIN') {
    if (p.next === 'NULLS' || p.peek(3) === 'GRAPH') extras = withClause(p, 'callSuffix', extras);
    else if (p.acceptAll('WITHIN', 'GROUP')) {
      p.expect('(');
      call.withinGroup = orderBy(p);
      p.closeList();
    }
  }
  if (p.accept('OVER')) call.over = window(p);
  if (extras) call.extras = extras;
  call.args = trimmed(args);
  call.end = p.end;
  return call;
}

export function window(p: Parser): Window {
  const start = p.start;
  if (!p.accept('(')) {
    const base = identifier(p);
    return { kind: 'window', start, end: p.end, base, partitionBy: [], orderBy: [] };
  }
  const base = atName(p) && p.next !== 'BY' && !p.at('ROWS') && !p.at('RANGE') ? identifier(p) : undefined;
  const partitioned = p.accept('PARTITION') || (!p.tsql && p.accept('DISTRIBUTE'));
  const partitionBy = partitioned && p.expect('BY') ? p.list(expression) : [];
  const order = p.at('ORDER') || (!p.tsql && p.at('SORT')) ? orderBy(p, p.value) : [];
  const frame = optionalClause(p, 'frame');
  p.expect(')');
  return { kind: 'window', start, end: p.end, base, partitionBy, orderBy: order, frame };
}

export function cast(p: Parser): Cast {
  const start = p.start;
  const form = p.take() as Cast['form'];
  p.expect('(');
  const converts = form === 'CONVERT' || form === 'TRY_CONVERT';
  const target = converts ? dataType(p) : undefined;
  if (converts) p.expect(',');
  const operand = expression(p);
  if (!converts) p.expect('AS');
  const type = target ?? castType(p);
  const style = p.accept(converts ? ',' : p.tsql ? 'USING' : 'FORMAT') ? expression(p) : undefined;
  p.expect(')');
  return { kind: 'cast', start, end: p.end, form, operand, type, style };
}
