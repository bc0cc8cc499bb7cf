import type { Block, DeclareHandler, ExceptionHandler, Signal } from '../../syntax/ast';
import { keyOf } from '../names';
import { joined, NOTHING, type Code } from './code';
import { Scope, type Compiler } from './compiler';
import { expression } from './expressions';
import { statements } from './statements';

/** Runs the handlers that `body` declares, and those of an EXCEPTION section, and forgets them afterwards. */
export function catching(c: Compiler, body: Code, section: readonly ExceptionHandler[] = []): Code {
  const { js } = c;
  const { handlers } = c.runtime;
  const mark = c.fresh();
  let [adding, choosing] = [NOTHING, NOTHING];
  for (const clause of section) {
    const handler = { conditions: clause.conditions.map(keyOf) };
    const code = scoped(c, () => statements(c, clause.body));
    adding = js`${handlers}.add(${handler});${adding}`;
    choosing = js`${choosing}if(h===${handler}){${c.trace(clause, 'EXCEPTION HANDLER')}${code}}else `;
  }
  return js`const ${mark}=${handlers}.mark();try{${adding}${body}}catch(e){
    const h=${handlers}.take(e,${c.source.file},l,${mark});${choosing}${c.waitIfAny(js`h.body()`)}
  }finally{${handlers}.restore(${mark})}`;
}

export function scoped(c: Compiler, compile: () => Code, section: readonly ExceptionHandler[] = []): Code {
  const scope = new Scope(c.scope);
  c.scope = scope;
  let body = compile();
  if (scope.catches || section.length > 0) body = catching(c, body, section);
  c.scope = scope.parent;
  return c.js`{${scope.setup}${body}}`;
}

export function block(c: Compiler, node: Block, afterDeclarations = NOTHING): Code {
  // A handler declared before BEGIN lies outside those declared after it, and so takes what they raise.
  const isLayered = [node.declarations, node.body].every((part) => part.some(({ kind }) => kind === 'declareHandler'));
  const compile = (): Code => {
    const head = statements(c, node.declarations);
    const body = statements(c, node.body);
    return joined([head, afterDeclarations, isLayered ? catching(c, body) : body]);
  };
  return scoped(c, compile, node.handlers);
}

export function declareHandler(c: Compiler, node: DeclareHandler): Code {
  const { condition, action } = node;
  const name =
    condition === 'NOT FOUND' ? 'NO_DATA_FOUND' : typeof condition === 'string' ? condition : keyOf(condition);
  // The state would pass for the handler's body, and the real body would run at once.
  if (name === 'SQLSTATE')
    return c.js`${c.refuse('A handler cannot name an SQLSTATE. Declare it FOR SQLEXCEPTION or NOT FOUND, and test SQLSTATE in it.')};`;
  if (c.scope) c.scope.catches = true;
  c.expectsNotFound ||= condition === 'NOT FOUND' && action === 'CONTINUE';
  const body = c.closure(node, () =>
    c.frame(joined([c.trace(node, `${action} HANDLER`), scoped(c, () => statements(c, [node.body]))]), node),
  );
  return c.js`${c.trace(node, 'DECLARE HANDLER')}
    ${c.runtime.handlers}.add({conditions:${[name]},resumes:${action === 'CONTINUE'},body:${body}});`;
}

export function signal(c: Compiler, node: Signal): Code {
  const [state, message] = [node.sqlState, node.message].map((part) => part && expression(c, part));
  const trace = node.keyword === 'RAISE' ? NOTHING : c.trace(node, node.keyword);
  return c.js`${trace}throw ${c.runtime.handlers}.raise(${node.condition?.name},${state},${message});`;
}
