import type { Argument, Call, Expression, ExpressionStatement, Identifier, Span } from '../../syntax/ast';
import { keyOf, keyOfPath } from '../names';
import { CallSite } from '../runtime/call-site';
import { Row } from '../values/composite';
import { fieldTarget, type Target, type Variable } from '../runtime/variables';
import { builtInCall, findBuiltIn } from './built-ins';
import { joined, NOTHING, type Code } from './code';
import type { Compiler } from './compiler';
import { target } from './declarations';
import { expression } from './expressions';
import { executeText } from './sql';

export function callSite(c: Compiler, node: Span, name: readonly Identifier[], args: readonly Argument[]): CallSite {
  const argumentNames = args.map((argument) => argument.name && keyOf(argument.name));
  return new CallSite(c.runtime, {
    key: keyOfPath(name),
    argumentNames,
    line: c.runtime.tracing ? c.traceLine(args[0] ?? node) : 0,
    within: c.owner,
  });
}

function fieldOrMember(site: CallSite, head: Variable, key: string): Target | undefined {
  return head.value instanceof Row ? fieldTarget(head.value, key) : site.packageVariable;
}

/** Where an OUT parameter would be copied to. */
function outTarget(c: Compiler, node: Expression): Code | undefined {
  if (node.kind === 'functionCall' && node.args.length === 1) {
    const [index] = node.args;
    const isSimple = index?.value.kind === 'literal' || index?.value.kind === 'reference';
    const key = keyOfPath(node.name.parts);
    return isSimple && c.isVariable(key)
      ? c.js`(${c.variable(key)}.holdsCollection?${target(c, node)}:undefined)`
      : undefined;
  }
  if (node.kind !== 'reference') return undefined;
  const [head, field] = node.parts as [Identifier, Identifier?];
  const variable = c.variable(keyOf(head));
  return field ? c.js`${fieldOrMember}(${callSite(c, node, node.parts, [])},${variable},${keyOf(field)})` : variable;
}

/** Calls the routine's own code once the site has settled on it. V8 inlines it only if that call goes nowhere else. */
function hotCall(c: Compiler, site: CallSite, head: Code, values: readonly Code[], targets: Code | undefined): Code {
  const { js } = c;
  const held = values.map(() => c.temporary());
  const holding = joined(values.map((value, index) => js`${held[index]}=${value},`));
  const all = js`[${joined(held, ',')}]`;
  return js`(${holding}${site}.settledAt===${c.runtime.library}.version
    ?${site}.body(${all},${targets && js`${site}.needsTargets?${targets}:undefined`},${site})
    :${site}.call(${head},${all},${targets}))`;
}

export function call(c: Compiler, node: Span, name: readonly Identifier[], args: readonly Argument[]): Code {
  const { js } = c;
  const key = keyOfPath(name);
  const builtIn = c.owner?.routines.has(key) ? undefined : findBuiltIn(key);
  if (builtIn)
    return builtInCall(
      c,
      node,
      builtIn,
      args.map(({ value }) => value),
    );
  const site = callSite(c, node, name, args);
  const head = c.variable(keyOf(name[0] as Identifier));
  const values = args.map(({ value }) => (value.kind === 'default' ? js`undefined` : expression(c, value)));
  const outs = args.map(({ value }) => outTarget(c, value));
  const targets = outs.some(Boolean)
    ? js`[${joined(
        outs.map((out) => out ?? js`undefined`),
        ',',
      )}]`
    : undefined;
  const code = c.settle(
    c.isHot && name.length === 1
      ? hotCall(c, site, head, values, targets)
      : js`${site}.call(${head},[${joined(values, ',')}],${targets})`,
  );
  return c.runtime.tracing ? js`(${c.wait(js`${site}.announce()`)},${code})` : code;
}

export function show(c: Compiler, value: Code): Code {
  return c.waitIfAny(c.js`${c.runtime}.show(${value})`);
}

export function callStatement(c: Compiler, node: Call): Code {
  const { js } = c;
  if (node.procedure.kind !== 'objectName') return js`${c.refuse('A procedure is called by its name.')};`;
  const { parts } = node.procedure;
  const value = call(c, node, parts, node.args);
  const calling = node.result ? js`${target(c, node.result)}.set(${value});` : show(c, value);
  if (node.args.length > 0 || node.open !== undefined || !/^exec/i.test(c.source.textOf(node))) return calling;
  // `EXEC x` runs the SQL that a variable x holds.
  const reference: Expression = { ...node.procedure, kind: 'reference' };
  const head = c.variable(keyOf(parts[0] as Identifier));
  return js`if(${head}.value!==undefined){${executeText(c, node, reference, [], [])}}else{${calling}}`;
}

/** Apache's trace names only the functions that its grammar spells out. */
const TRACED =
  /^(CAST|TRIM|CURRENT(_(DATE|TIMESTAMP|USER))?|SYSDATE|USER|ACTIVITY_COUNT|M(IN|AX)_PART_\w+|PART_(COUNT|LOC))\b|^(SUBSTRING)\b(?=.*\sFROM\s)/is;

export function expressionStatement(c: Compiler, node: ExpressionStatement): Code {
  const isSimple = ['functionCall', 'cast', 'reference'].includes(node.expression.kind);
  const name = c.runtime.tracing && isSimple ? TRACED.exec(c.source.textOf(node))?.[0] : undefined;
  return joined([
    name ? c.trace(node, `FUNC ${name.toUpperCase()}`) : NOTHING,
    show(c, expression(c, node.expression)),
  ]);
}
