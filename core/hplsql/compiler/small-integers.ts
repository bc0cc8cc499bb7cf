import type { Expression, Identifier } from '../../syntax/ast';
import { keyOf, keyOfPath } from '../names';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';

/*
 * A short cut through the arithmetic of code that runs often, for when every step gives a 32-bit integer. It reads
 * variables and changes nothing, so whenever a test fails the full form can start afresh.
 */

/** Deeper parts of an expression get short cuts of their own. */
const MAX_DEPTH = 6;

const COMPARISONS: Partial<Record<string, (c: Compiler, left: Code, right: Code) => Code>> = {
  '=': (c, left, right) => c.js`${left}===${right}`,
  '<>': (c, left, right) => c.js`${left}!==${right}`,
  '<': (c, left, right) => c.js`${left}<${right}`,
  '<=': (c, left, right) => c.js`${left}<=${right}`,
  '>': (c, left, right) => c.js`${left}>${right}`,
  '>=': (c, left, right) => c.js`${left}>=${right}`,
};

interface Operation {
  operator: string;
  left: Expression;
  right: Expression;
}

function operationOf(c: Compiler, node: Expression): Operation | undefined {
  if (node.kind === 'binary') return node;
  if (node.kind !== 'functionCall' || node.over || node.extras || node.distinct) return undefined;
  const [left, right, more] = node.args;
  const isMod = keyOfPath(node.name.parts) === 'MOD' && !c.owner?.routines.has('MOD');
  return isMod && left && right && !more ? { operator: '%', left: left.value, right: right.value } : undefined;
}

class ShortCut {
  readonly tests: Code[] = [];
  private slots = 0;

  constructor(private readonly c: Compiler) {}

  /** The value, once all of `tests` have held. */
  of(node: Expression, depth: number): Code | undefined {
    const { c } = this;
    if (node.kind === 'parenthesized') return this.of(node.expression, depth);
    if (node.kind === 'literal')
      return /^\d{1,9}$/.test(node.value) && node.type === 'integer' ? c.constant(Number(node.value)) : undefined;
    if (node.kind === 'reference') return this.variable(node.parts);
    const operation = depth < MAX_DEPTH ? operationOf(c, node) : undefined;
    const left = operation && this.of(operation.left, depth + 1);
    const right = left && this.of(operation.right, depth + 1);
    if (!right) return undefined;
    const compare = depth === 0 ? COMPARISONS[operation.operator] : undefined;
    return compare ? compare(c, left, right) : this.arithmetic(operation.operator, left, right);
  }

  private variable(parts: readonly Identifier[]): Code | undefined {
    const { c } = this;
    const key = keyOf(parts[0] as Identifier);
    if (parts.length > 1 || !c.isVariable(key)) return undefined;
    const held = c.scratch(this.slots++);
    this.tests.push(c.js`typeof(${held}=${c.bareValue(key) ?? c.js`${c.variable(key)}.value`})==='number'`);
    return held;
  }

  private arithmetic(operator: string, left: Code, right: Code): Code | undefined {
    const { js } = this.c;
    if (operator === '+') return this.small(js`${left}+${right}`);
    if (operator === '-') return this.small(js`${left}-${right}`);
    if (operator === '*') return this.small(js`${left}*${right}`);
    if (operator !== '/' && operator !== '%') return undefined;
    this.tests.push(js`${right}>0`);
    if (operator === '%') return js`(${left}%${right})`;
    // In this form V8 divides integers, which is several times quicker.
    return js`((${this.small(left)}|0)/${right}|0)`;
  }

  private small(value: Code): Code {
    const held = this.c.scratch(this.slots++);
    this.tests.push(this.c.js`(${held}=${value})===(${held}|0)`);
    return held;
  }
}

/** In hot code, puts the short cut of an expression, if it has one, in front of its full form. */
export function withShortCut<Node extends Expression>(
  c: Compiler,
  node: Node,
  fullForm: (c: Compiler, node: Node) => Code,
): Code {
  if (!c.isHot) return fullForm(c, node);
  const cut = new ShortCut(c);
  const value = cut.of(node, 0);
  if (!value || cut.tests.length === 0) return fullForm(c, node);
  c.isHot = false;
  const fallback = fullForm(c, node);
  c.isHot = true;
  return c.js`(${joined(cut.tests, '&&')}?${value}:${fallback})`;
}
