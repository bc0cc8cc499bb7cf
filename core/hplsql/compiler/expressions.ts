import type {
  Binary,
  Case,
  Expression,
  FunctionCall,
  Identifier,
  Interval,
  Literal,
  Path,
  Query,
} from '../../syntax/ast';
import { keyOf } from '../names';
import { member } from '../runtime/variables';
import { cursorAttribute } from '../sql/cursors';
import { firstColumn, scalar } from '../sql/queries';
import { add, concat, divide, interval, multiply, negate, piece, remainder, subtract } from '../values/arithmetic';
import { Timestamp } from '../values/datetime';
import { Decimal } from '../values/decimal';
import { among, and, between, equal, greater, less, like, matches, not, or, same, truth } from '../values/logic';
import { toDay, toTimestamp } from '../values/types';
import { Double, integer, type Value } from '../values/value';
import { call } from './calls';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';
import { typeOf } from './declarations';
import { withShortCut } from './small-integers';
import { sqlOf } from './sql';

type Operation = (left: Value, right: Value) => Value;

const OPERATIONS: Partial<Record<Binary['operator'], Operation>> = {
  '+': add,
  '-': subtract,
  '*': multiply,
  '/': divide,
  '%': remainder,
  '||': concat,
  '=': equal,
  '<': less,
  '>': greater,
  '<>': (left, right) => not(equal(left, right)),
  '<=': (left, right) => not(greater(left, right)),
  '>=': (left, right) => not(less(left, right)),
  '<=>': same,
  'IS NOT DISTINCT FROM': same,
  'IS DISTINCT FROM': (left, right) => !same(left, right),
};

const LOGICAL = new Set(['AND', 'OR', '=', '<>', '<', '<=', '>', '>=']);

const SECONDS_IN: Record<string, number> = { HOUR: 3600, MINUTE: 60, SECOND: 1 };

/** Longer chains of operators are written flat, since nesting them would exhaust the JavaScript parser. */
const MAX_NESTED_CHAIN = 30;

export function numberOf({ type, value }: Literal): Value {
  if (type === 'integer' && value.length < 16) return parseInt(value);
  const digits = value.replace(/[a-z]+$/i, '');
  if (type === 'float') return new Double(Number(digits));
  const decimal = Decimal.parse(digits) as Decimal;
  return type === 'integer' && BigInt.asIntN(64, decimal.units) === decimal.units ? integer(decimal.units) : decimal;
}

/** A string of several lines holds the same text however its file was saved. */
export function withPlainLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function literal(c: Compiler, node: Literal): Code {
  const { type, value } = node;
  if (type === 'string') return c.constant(withPlainLineEnds(value));
  if (type === 'null' || type === 'boolean') return c.constant(type === 'null' ? null : value === 'TRUE');
  if (type !== 'date' && type !== 'timestamp') return c.constant(numberOf(node));
  const convert = type === 'date' ? toDay : toTimestamp;
  return Timestamp.parse(value) ? c.constant(convert(value)) : c.js`${convert}(${value})`;
}

/** Checks that code gives TRUE, FALSE or NULL, unless its node can give nothing else. */
function asTruth(c: Compiler, node: Expression, code: Code): Code {
  const isLogical = node.kind === 'binary' ? LOGICAL.has(node.operator) : node.kind === 'is';
  return isLogical ? code : c.js`${truth}(${code})`;
}

function operation(c: Compiler, left: Code, node: Binary): Code {
  const { operator, right } = node;
  const { js } = c;
  if (operator === 'AND') return js`((t=${asTruth(c, node.left, left)})===false?t:${and}(t,${condition(c, right)}))`;
  if (operator === 'OR') return js`((t=${asTruth(c, node.left, left)})?t:${or}(t,${condition(c, right)}))`;
  const apply = OPERATIONS[operator];
  return apply ? js`${apply}(${left},${expression(c, right)})` : c.refuse(`${operator} works only inside SQL.`);
}

/** A chain of `||` with a string in it is never NULL, so JavaScript's own `+` serves. */
function joinedText(c: Compiler, last: Binary): Code | undefined {
  const parts: Expression[] = [];
  let first: Expression = last;
  for (; first.kind === 'binary' && first.operator === '||'; first = first.left) parts.push(first.right);
  parts.push(first);
  const isString = (part: Expression): boolean => part.kind === 'literal' && part.type === 'string';
  if (!parts.some(isString)) return undefined;
  const pieces = parts
    .reverse()
    .map((part) => (isString(part) ? expression(c, part) : c.js`${piece}(${expression(c, part)})`));
  return c.js`(${joined(pieces, '+')})`;
}

function binary(c: Compiler, last: Binary): Code {
  const text = last.operator === '||' ? joinedText(c, last) : undefined;
  if (text) return text;
  if (last.left.kind !== 'binary') return operation(c, expression(c, last.left), last);
  const chain: Binary[] = [];
  let first: Expression = last;
  for (; first.kind === 'binary'; first = first.left) chain.push(first);
  const start = expression(c, first);
  if (chain.length <= MAX_NESTED_CHAIN) return chain.reduceRight((left, node) => operation(c, left, node), start);
  const steps = chain.reverse().map((node) => c.js`t=${operation(c, c.js`t`, node)}`);
  return c.js`(t=${start},${joined(steps, ',')})`;
}

function choice(c: Compiler, node: Case): Code {
  const { js } = c;
  const subject = node.operand && c.temporary();
  const start = node.operand ? js`${subject}=${expression(c, node.operand)},` : js``;
  const branches = node.branches.map(({ when, result }): [Code, Code] => [
    subject ? js`${equal}(${subject},${expression(c, when)})` : condition(c, when),
    expression(c, result),
  ]);
  return js`(${start}${firstOf(c, branches, node.otherwise && expression(c, node.otherwise))})`;
}

/** The result of the first branch whose test holds. Flat, however many there are. */
export function firstOf(
  c: Compiler,
  branches: readonly [test: Code, result: Code][],
  otherwise: Code | undefined,
): Code {
  const tries = branches.map(([test, result]) => c.js`${test}&&(t=${result},1)||`);
  return c.js`(${joined(tries)}(t=${otherwise ?? null}),t)`;
}

function duration(c: Compiler, { value, unit }: Interval): Code {
  const base = unit === 'DAY' || unit === 'MICROSECOND' ? unit.toLowerCase() : SECONDS_IN[unit] && 'second';
  if (!base) return c.refuse(`An interval in ${unit}S works only inside SQL.`);
  return c.js`${interval}(${expression(c, value)},${base},${SECONDS_IN[unit] ?? 1})`;
}

function column(c: Compiler, query: Query, limit: number): Code {
  return c.wait(c.js`${firstColumn}(${c.runtime},${sqlOf(c, query)},${limit})`);
}

export function list(c: Compiler, nodes: readonly Expression[]): Code {
  return joined(
    nodes.map((node) => expression(c, node)),
    ',',
  );
}

function functionCall(c: Compiler, node: FunctionCall): Code {
  return call(c, node, node.name.parts, node.args);
}

function negated(c: Compiler, node: { negated: boolean }, code: Code): Code {
  return node.negated ? c.js`${not}(${code})` : code;
}

export function expression(c: Compiler, node: Expression): Code {
  const { js } = c;
  switch (node.kind) {
    case 'literal':
      return literal(c, node);
    case 'reference': {
      const key = keyOf(node.parts[0] as Identifier);
      if (node.parts.length > 1) return call(c, node, node.parts, []);
      const bare = c.bareValue(key);
      if (bare) return bare;
      const variable = c.variable(key);
      if (c.isVariable(key)) return c.isHot ? js`(${variable}.value??${variable}.get())` : js`${variable}.get()`;
      return js`((t=${variable}.value)===undefined?${call(c, node, node.parts, [])}:t)`;
    }
    case 'binary':
      return withShortCut(c, node, binary);
    case 'parenthesized':
      return expression(c, node.expression);
    case 'functionCall':
      if (node.over ?? node.extras ?? (node.distinct || undefined)) break;
      return withShortCut(c, node, functionCall);
    case 'unary':
      if (node.operator === '~') break;
      if (node.operator === 'NOT') return js`${not}(${condition(c, node.operand)})`;
      return node.operator === '-' ? js`${negate}(${expression(c, node.operand)})` : expression(c, node.operand);
    case 'is':
      return negated(
        c,
        node,
        js`(${expression(c, node.operand)}===${node.test === 'NULL' ? null : node.test === 'TRUE'})`,
      );
    case 'between':
      return negated(c, node, js`${between}(${list(c, [node.operand, node.low, node.high])})`);
    case 'in': {
      const operand = expression(c, node.operand);
      return negated(
        c,
        node,
        js`${among}(${operand},${node.query ? column(c, node.query, Infinity) : js`[${list(c, node.values)}]`})`,
      );
    }
    case 'like': {
      const operands = list(c, node.escape ? [node.operand, node.pattern, node.escape] : [node.operand, node.pattern]);
      return negated(c, node, js`${node.operator === 'LIKE' ? like : matches}(${operands})`);
    }
    case 'case':
      return choice(c, node);
    case 'cast':
      return js`(${typeOf(c, node.type)}??${c.refuse(`There is no type ${node.type.name}.`)})(${expression(c, node.operand)})`;
    case 'interval':
      return duration(c, node);
    case 'member': {
      const owner = expression(c, node.target);
      return js`${member}(${owner},${keyOf(node.name)},[${list(c, node.args?.map(({ value }) => value) ?? [])}])`;
    }
    case 'cursorAttribute':
      return js`${cursorAttribute}(${c.variable(keyOf(node.cursor))},${node.attribute})`;
    case 'subquery':
      return c.wait(js`${scalar}(${c.runtime},${sqlOf(c, node.query)})`);
    case 'exists':
      return js`(${column(c, node.query, 1)}.length>0)`;
  }
  return c.refuse(`${c.source.textOf(node).slice(0, 80)} works only inside SQL.`);
}

/** Gives TRUE, FALSE or NULL. */
export function condition(c: Compiler, node: Expression): Code {
  return asTruth(c, node, expression(c, node));
}

/** Where a script may write a name or a path without quotes: the variable of that name, or else the text itself. */
export function valueOrName(c: Compiler, node: Expression | Path): Code {
  if (node.kind === 'path')
    return c.js`((t=${c.variable(keyOf({ name: node.value }))}.value)===undefined?${node.value}:t)`;
  if (node.kind !== 'reference') return expression(c, node);
  const name = node.parts.map((part) => part.name).join('.');
  const head = c.variable(keyOf(node.parts[0] as Identifier));
  const isKnown = node.parts.length === 1 ? c.js`${head}.value!==undefined` : c.js`${head}.holdsRow`;
  return c.js`(${isKnown}?${expression(c, node)}:${name})`;
}
