import type { Break, Expression, ForQuery, ForRange, If, Quit, Return, Statement, While } from '../../syntax/ast';
import { Fault, Halt } from '../errors';
import { keyOf } from '../names';
import type { Runtime } from '../runtime/runtime';
import { anyRow } from '../runtime/variables';
import { loopOver } from '../sql/cursors';
import { toCount, toInteger } from '../values/types';
import { text, type Value } from '../values/value';
import { scoped } from './blocks';
import { show } from './calls';
import { joined, NOTHING, type Code } from './code';
import type { Compiler } from './compiler';
import { cursorQuery } from './cursors';
import { condition, expression, numberOf } from './expressions';
import { sqlOf } from './sql';
import { statements } from './statements';

export function branch(c: Compiler, node: If): Code {
  const { js } = c;
  // A flat chain, since a thousand nested `else` would exhaust the JavaScript parser.
  const label = c.fresh();
  let code = c.trace(node, 'IF');
  node.branches.forEach((part, index) => {
    const line = index > 0 ? js`l=${c.source.lineOf(part)};${c.revisit(part)}` : NOTHING;
    const trace = c.trace(node, index === 0 ? 'IF TRUE executed' : 'ELSE IF executed');
    code = js`${code}${line}if(${condition(c, part.condition)}){${trace}${statements(c, part.body)}break ${label}}`;
  });
  if (node.otherwise) code = js`${code}${c.trace(node, 'ELSE executed')}${statements(c, node.otherwise)}`;
  return js`${label}:{${code}}`;
}

function endsRunAtOnce(error: unknown): boolean {
  return error instanceof Fault && error.details.fatal === true;
}

function loop(c: Compiler, node: While | ForRange | ForQuery, title: string, compile: () => Code): Code {
  const code = c.leavable('loop', node.label, compile);
  if (!c.runtime.tracing) return code;
  const quiet = c.fresh();
  const start = node.label
    ? node.label.end + c.source.textOf({ ...node, start: node.label.end }).search(/\w/)
    : node.start;
  const keyword = { start, end: start };
  return c.js`${c.trace(keyword, `${title} - ENTERED`)}let ${quiet};
    try{${code}}catch(e){${quiet}=${endsRunAtOnce}(e);throw e}finally{if(!${quiet})${c.trace(keyword, `${title} - LEFT`)}}`;
}

export function whileLoop(c: Compiler, node: While): Code {
  const rounds = (pace: Code): Code => {
    const test = node.condition ? c.js`l=${c.source.lineOf(node)},${condition(c, node.condition)}` : true;
    return c.js`while(${test}){${pace}${scoped(c, () => statements(c, node.body))}${c.revisit(node)}}`;
  };
  return loop(c, node, node.condition ? 'WHILE' : 'UNCONDITIONAL LOOP', () => c.repeating(Infinity, rounds));
}

/** The rounds of a FOR loop share a scope, so one round can read what a later line of the last round created. */
function declareAssigned(c: Compiler, body: readonly Statement[]): void {
  for (const node of body) {
    if (node.kind === 'if')
      declareAssigned(c, [...node.branches.flatMap((part) => part.body), ...(node.otherwise ?? [])]);
    if (node.kind !== 'set') continue;
    for (const { target } of node.assignments) {
      if (target.kind === 'reference' && target.parts[0] && !target.parts[1]) c.assignable(keyOf(target.parts[0]));
    }
  }
}

const startOf = (value: Value): number => toCount(value, 'The start of the loop');
const endOf = (value: Value): number => toCount(value, 'The end of the loop');

function stepOf(value: Value): number {
  const step = toCount(value, 'The step of the loop');
  if (step <= 0) throw new Fault(`The step of a loop must be above zero, not ${step}.`);
  return step;
}

export function rangeLoop(c: Compiler, node: ForRange): Code {
  const { js } = c;
  return loop(c, node, 'FOR RANGE', () => {
    let bounds = NOTHING;
    const once = (part: Expression, check: (value: Value) => number): Code | number => {
      const known = part.kind === 'literal' && part.type === 'integer' && numberOf(part);
      if (typeof known === 'number' && known > 0) return known;
      const name = c.fresh();
      bounds = js`${bounds}const ${name}=${check}(${expression(c, part)});`;
      return name;
    };
    const low = once(node.low, startOf);
    const high = once(node.high, endOf);
    const step = node.step ? once(node.step, stepOf) : 1;
    const at = c.fresh();
    const head = node.reverse
      ? js`let ${at}=${high};${at}>=${low};${at}-=${step}`
      : js`let ${at}=${low};${at}<=${high};${at}+=${step}`;
    const rounds = scoped(c, () => {
      const index = c.declare(keyOf(node.variable));
      declareAssigned(c, node.body);
      return c.repeating(
        typeof high === 'number' && typeof low === 'number' ? high - low + 1 : Infinity,
        (pace) =>
          js`${index}.type=${toInteger};for(${head}){${pace}${index}.value=${at};${statements(c, node.body)}${c.revisit(node)}}`,
      );
    });
    return js`${bounds}${rounds}`;
  });
}

export function queryLoop(c: Compiler, node: ForQuery): Code {
  const { js, runtime } = c;
  const line = c.source.lineOf(node);
  return loop(c, node, 'FOR CURSOR', () => {
    const sql = node.query.kind === 'query' ? sqlOf(c, node.query) : cursorQuery(c, node.query);
    const rows = c.fresh();
    const rounds = scoped(c, () => {
      const row = c.declare(keyOf(node.variable));
      declareAssigned(c, node.body);
      return c.repeating(
        Infinity,
        (pace) => js`${row}.type=${anyRow};
        while((${row}.value=${rows}.take())||(l=${line},${row}.value=${c.wait(js`${rows}.refill()`)})){
          ${pace}${statements(c, node.body)}${c.revisit(node)}
        }`,
      );
    });
    return js`const ${rows}=${c.wait(js`${loopOver}(${runtime},${sql},${line})`)};try{${rounds}}finally{${rows}.close()}`;
  });
}

export function exit(c: Compiler, node: Break): Code {
  const key = node.label && keyOf(node.label);
  const target = c.exits.findLast((candidate) => (key ? candidate.key === key : candidate.kind === 'loop'));
  let leaving: Code;
  if (target) leaving = c.leave(target);
  else if (key) leaving = c.js`${c.refuse(`No loop around this statement has the label ${key}.`)};`;
  else if (c.exits.length > 0) leaving = c.js`${c.refuse(`${node.keyword} stands outside any loop.`)};`;
  else leaving = c.js`throw new ${Halt}(0);`;
  return c.js`${c.trace(node, node.keyword)}if(${node.when ? condition(c, node.when) : true}){${leaving}}`;
}

export function giveBack(c: Compiler, node: Return): Code {
  const value = node.value ? expression(c, node.value) : c.js`null`;
  const routine = c.exits.find(({ kind }) => kind === 'routine');
  const leaving = routine
    ? c.js`r=${value};${c.leave(routine)}`
    : c.js`${show(c, value)}${c.runtime}.trace(undefined,'Signal: LEAVE_ROUTINE');throw new ${Halt}(0);`;
  return joined([c.trace(node, 'RETURN'), leaving]);
}

function quitting(runtime: Runtime, value: Value): Halt {
  if (value === null) runtime.trace(undefined, 'Signal: LEAVE_PROGRAM');
  else if (runtime.tracing) runtime.notice(text(value));
  const status = value === null ? 0 : /^-?\d+$/.test(text(value)) ? Number(text(value)) : 1;
  // An exit status has eight bits, and a failure must not wrap round to success.
  return new Halt(status === 0 ? 0 : status & 0xff || 1);
}

export function quit(c: Compiler, node: Quit): Code {
  return c.js`${c.trace(node, 'QUIT')}throw ${quitting}(${c.runtime},${node.status ? expression(c, node.status) : null});`;
}
