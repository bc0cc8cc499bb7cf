import type {
  Assignment,
  DataType,
  Declaration,
  DeclareType,
  Expression,
  Identifier,
  SetVariables,
} from '../../syntax/ast';
import { keyOf } from '../names';
import { collectionType, derivedType } from '../runtime/declared-types';
import { elementTarget, fieldTarget, rowAt } from '../runtime/variables';
import { assignQuery } from '../sql/queries';
import { anything, builtInType, type Convert } from '../values/types';
import { quoted, text } from '../values/value';
import { callSite } from './calls';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';
import { expression } from './expressions';
import { sqlOf } from './sql';

function builtInOf({ name, args, attribute }: DataType): Convert | undefined {
  if (attribute) return undefined;
  return args.length === 0 ? builtInType(name) : builtInType(name, ...args.map((size) => parseInt(size) || undefined));
}

/** The conversion of a type. It is undefined for an unknown type. */
export function typeOf(c: Compiler, type: DataType): Code {
  const { js, runtime } = c;
  if (type.attribute) {
    return c.wait(js`${derivedType}(${runtime},${type},${c.variable(keyOf(type.path.parts[0] as Identifier))})`);
  }
  const builtIn = builtInOf(type);
  return builtIn
    ? c.constant(builtIn)
    : js`${runtime.library.types}.get(${type.name.slice(type.name.lastIndexOf('.') + 1)})`;
}

/** A variable of an unknown type, such as MONEY, converts nothing: a first value of 0 must not make it an integer. */
export function variableType(c: Compiler, type: DataType): Code {
  const builtIn = builtInOf(type);
  return builtIn ? c.constant(builtIn) : c.js`(${typeOf(c, type)}??${anything})`;
}

/** `Variable.declare`, written out in hot code: V8 inlines a conversion only where it has seen no other called. */
export function declaring(c: Compiler, variable: Code, type: Code, value: Code): Code {
  if (!c.isHot) return c.js`${variable}.declare(${type},${value});`;
  const held = c.temporary();
  return c.js`${held}=${type};t=${value};${variable}.value=(${variable}.type=${held})(t);`;
}

/** Apache traces a variable as NULL when its value fails. */
function tracingFailure(c: Compiler, code: Code, trace: Code): Code {
  return c.js`try{${code}}catch(e){if(!e.details?.fatal){${trace}}throw e}`;
}

function traceDeclaration(c: Compiler, node: Declaration, name: Identifier, held: Code): Code {
  const { js, source } = c;
  const written =
    node.type.attribute === 'ROWTYPE' ? 'DERIVED%ROWTYPE' : source.textOf(node.type).replace(/\s*\(.*/s, '');
  const type = js`(${c.runtime.library.types}.has(${node.type.name})?'HPL_OBJECT':${written})`;
  const value = node.value ? js`' = '+${quoted}(${held})` : '';
  return c.trace(node, js`${`DECLARE ${source.textOf(name)} `}+${type}+${value}`);
}

export function declaration(c: Compiler, node: Declaration): Code {
  const { js } = c;
  let type = variableType(c, node.type);
  let value = node.value ? expression(c, node.value) : js`null`;
  const parts: Code[] = [];
  if (node.names.length > 1) {
    const [sharedType, sharedValue] = [c.fresh(), c.fresh()];
    parts.push(js`const ${sharedType}=${type},${sharedValue}=${value};`);
    [type, value] = [sharedType, sharedValue];
  }
  for (const name of node.names) {
    const variable = c.declare(keyOf(name));
    // A variable whose first value fails still exists, for a script that goes on.
    if (c.runtime.resumes && node.value) parts.push(js`${variable}.value??=null;`);
    const declare = declaring(c, variable, type, value);
    parts.push(c.runtime.tracing ? tracingFailure(c, declare, traceDeclaration(c, node, name, js`null`)) : declare);
    if (node.constant) parts.push(js`${variable}.freeze();`);
    if (c.runtime.tracing) parts.push(traceDeclaration(c, node, name, js`${variable}.value`));
  }
  return joined(parts);
}

export function declareType(c: Compiler, node: DeclareType): Code {
  const { js, source } = c;
  if (!/^(BINARY_|PLS_)?INT(EGER)?$/.test(node.index.name)) {
    return js`${c.refuse(`Unsupported table index: ${node.index.name} Use: BINARY_INTEGER`)};`;
  }
  const type = js`${collectionType}(${typeOf(c, node.element)},${node.element.attribute === 'ROWTYPE'})`;
  const words = `CREATE TABLE TYPE: ${node.name.name} TYPE: ${source.textOf(node.element.path)} INDEX: ${source.textOf(node.index)}`;
  return js`${c.runtime.library.types}.set(${keyOf(node.name)},${type});${c.trace(node, words)}`;
}

function element(c: Compiler, node: Expression, access: typeof rowAt | typeof elementTarget): Code | undefined {
  if (node.kind !== 'functionCall' || !node.args[0] || node.args[1]) return undefined;
  const { name, start, end } = node;
  return c.js`${access}(${target(c, { kind: 'reference', parts: name.parts, start, end })},${expression(c, node.args[0].value)})`;
}

/** The `Target` that an expression names. */
export function target(c: Compiler, node: Expression): Code {
  if (node.kind === 'reference') {
    const head = keyOf(node.parts[0] as Identifier);
    if (node.parts.length === 1) return c.assignable(head);
    return c.settle(c.js`${callSite(c, node, node.parts, [])}.target(${c.variable(head)})`);
  }
  const row = node.kind === 'member' && !node.args ? element(c, node.target, rowAt) : undefined;
  if (row && node.kind === 'member') return c.js`${fieldTarget}(${row},${keyOf(node.name)})`;
  return element(c, node, elementTarget) ?? c.refuse(`${c.source.textOf(node)} cannot be assigned to.`);
}

export function targets(c: Compiler, nodes: readonly Expression[]): Code {
  return c.js`[${joined(
    nodes.map((node) => target(c, node)),
    ',',
  )}]`;
}

function assign(c: Compiler, to: Expression, from: Expression, show: typeof quoted): Code {
  const { js } = c;
  // The value first, so that it does not see a variable that this assignment creates.
  const value = expression(c, from);
  const place = target(c, to);
  if (c.isHot && !c.runtime.tracing && to.kind === 'reference' && to.parts.length === 1) {
    // `Variable.set`, written out for the same reason as in `declaring`.
    return js`t=${value};${place}.type===undefined?${place}.set(t):${place}.value=${place}.type(t);`;
  }
  if (!c.runtime.tracing || to.kind !== 'reference') return js`${place}.set(${value});`;
  const words = `SET ${c.source.textOf(to)} = `;
  return js`${tracingFailure(c, js`t=${place}.set(${value})`, c.trace(to, `${words}NULL`))}${c.trace(to, js`${words}+${show}(t)`)}`;
}

function assignment(c: Compiler, node: Assignment, show: typeof quoted): Code {
  const { js, runtime } = c;
  const { target: to, value } = node;
  const list = to.kind === 'row' ? to.values : [to.kind === 'parenthesized' ? to.expression : to];
  if (value.kind === 'subquery') {
    const sql = sqlOf(c, value.query);
    return js`${c.wait(js`${assignQuery}(${runtime},${sql},${targets(c, list)},${c.source.lineOf(node)})`)};`;
  }
  if (to.kind !== 'row') return assign(c, list[0] as Expression, value, show);
  if (value.kind !== 'row' || value.values.length !== list.length) {
    return js`${c.refuse(`${list.length} variables need ${list.length} values.`)};`;
  }
  return joined(list.map((each, index) => assign(c, each, value.values[index] as Expression, text)));
}

export function assignments(c: Compiler, node: SetVariables): Code {
  if (c.runtime.tracing && /^values\b/i.test(c.source.textOf(node))) {
    return joined([c.trace(node, 'VALUES statement'), ...node.assignments.map((each) => assignment(c, each, text))]);
  }
  return joined(node.assignments.map((each) => assignment(c, each, quoted)));
}
