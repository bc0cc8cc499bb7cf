import type { Expression } from '../../syntax/ast';
import { instr, length, lower, replace, replaced, substring, trim, trimmed, upper } from '../builtins/text';
import type { Value } from '../values/value';
import type { Code } from './code';
import type { Compiler } from './compiler';
import { expression, list, numberOf, withPlainLineEnds } from './expressions';

type BuiltInFunction = (...values: Value[]) => Value;

function literalOf(node: Expression): Value {
  if (node.kind !== 'literal') return null;
  return node.type === 'string' ? withPlainLineEnds(node.value) : node.type === 'integer' ? numberOf(node) : null;
}

/** What the function gives for the string `t` and these further arguments. */
function ofString({ js }: Compiler, apply: BuiltInFunction, [second, third]: readonly Value[]): Code | undefined {
  if (apply === length) return js`t.length`;
  if (apply === upper) return js`t.toUpperCase()`;
  if (apply === lower) return js`t.toLowerCase()`;
  if (apply === trim) return js`${trimmed}(t)`;
  if (!second) return undefined;
  if (typeof second === 'string') {
    if (apply === instr && third === undefined) return js`t.indexOf(${second})+1`;
    if (apply === replace && typeof third === 'string') return js`${replaced}(t,${second},${third})`;
  } else if (apply === substring && typeof second === 'number') {
    if (third === undefined) return js`t.slice(${second - 1})`;
    if (typeof third === 'number') return js`t.slice(${second - 1},${second - 1 + third})`;
  }
  return undefined;
}

/** Writes out a function of a string and literals, so that V8 need not compile the whole function before the loop. */
export function withTextShortCut(
  c: Compiler,
  apply: BuiltInFunction,
  [subject, ...others]: readonly Expression[],
): Code | undefined {
  const value = subject && ofString(c, apply, others.map(literalOf));
  return value && c.js`(typeof(t=${expression(c, subject)})==='string'?${value}:${apply}(t,${list(c, others)}))`;
}
