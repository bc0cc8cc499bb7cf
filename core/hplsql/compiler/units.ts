import type { Statement } from '../../syntax/ast';
import { keyOf } from '../names';
import type { CallSite, Targets } from '../runtime/call-site';
import { unwind } from '../runtime/handlers';
import type { Package, Routine } from '../runtime/library';
import type { Runtime } from '../runtime/runtime';
import type { Source } from '../runtime/source';
import type { Eventually, Task } from '../runtime/tasks';
import type { Namespace } from '../runtime/variables';
import type { Value } from '../values/value';
import { block, catching, scoped } from './blocks';
import { joined, NOTHING, type Code } from './code';
import { Compiler } from './compiler';
import { declaring, variableType } from './declarations';
import { expression } from './expressions';
import { statements } from './statements';

/** `values` and `targets` are in the order of the parameters. A missing value takes the default. */
export type RoutineBody = (
  values: readonly (Value | undefined)[],
  targets: Targets,
  site: CallSite,
) => Eventually<Value>;

export interface Surroundings {
  namespace: Namespace;
  owner?: Package;
  /** The script that the user ran. Handlers declared by any other outlive it. */
  isMain?: boolean;
  /** Included by a routine, so RETURN does not end the run. */
  inRoutine?: boolean;
}

const UNTRACED_WHEN_INCLUDED = ['declare', 'declareType', 'declareHandler', 'set', 'setOption', 'package', 'mapObject'];

export function compileScript(
  runtime: Runtime,
  source: Source,
  body: readonly Statement[],
  around: Surroundings,
): Task {
  const c = new Compiler(runtime, source, around.namespace, around.owner, undefined);
  if (runtime.tracing && !around.isMain && !around.owner) {
    c.untraced = new Set(body.filter(({ kind }) => UNTRACED_WHEN_INCLUDED.includes(kind)));
  }
  const compile = (): Code => statements(c, body);
  const code = around.isMain
    ? catching(c, compile())
    : around.inRoutine
      ? c.leavable('routine', undefined, compile)
      : compile();
  return c.link<() => Task>(
    c.js`function*(){let t,r,l=0${c.temporaries};try{${c.frame(code)}}catch(e){throw ${unwind}(e,${source.file},l,${around.owner?.key})}}`,
  )();
}

/** `variables` are the parameters that have been found to be more than read. */
export function compileRoutine(runtime: Runtime, routine: Routine, variables?: ReadonlySet<string>): RoutineBody {
  const { node, source, owner } = routine;
  const c = new Compiler(runtime, source, owner?.variables ?? runtime.globals, owner, routine);
  if (routine.isHot) c.heat();
  else c.hidesNumbers = true;
  const { js } = c;
  const [first, ...rest] = node.body ?? [];
  const onlyBlock = first?.kind === 'block' && rest.length === 0 ? first : undefined;
  // Apache traces a procedure's parameters after the declarations that follow IS.
  const tracesLate =
    runtime.tracing &&
    node.type === 'PROCEDURE' &&
    onlyBlock?.declarations[0] !== undefined &&
    !/^declare\b/i.test(source.textOf(onlyBlock));
  const mayBeBare = c.isHot && !runtime.tracing && !runtime.options.debug;

  const code = scoped(c, () => {
    const entering: Code[] = [];
    const traces: Code[] = [];
    const leaving: Code[] = [];
    node.parameters.forEach((parameter, position) => {
      const fallback = parameter.default ? expression(c, parameter.default) : js`site.wrongCount(${routine})`;
      const type = variableType(c, parameter.type);
      const key = keyOf(parameter.name);
      const value = js`(t=values[${position}])===undefined?${fallback}:t`;
      if (mayBeBare && parameter.direction === 'IN' && !variables?.has(key)) {
        entering.push(js`const ${c.declareValue(key)}=${type}(${value});`);
        return;
      }
      const variable = c.declare(key);
      entering.push(declaring(c, variable, type, value));
      if (runtime.tracing) {
        (tracesLate ? traces : entering).push(js`site.traceParameter(${source.textOf(parameter.name)},${variable});`);
      }
      if (parameter.direction !== 'IN' && node.type === 'PROCEDURE') {
        leaving.push(js`targets?.[${position}]?.set(${variable}.value);`);
      }
    });
    const body = c.leavable('routine', undefined, () =>
      onlyBlock ? block(c, onlyBlock, joined(traces)) : scoped(c, () => statements(c, node.body ?? [])),
    );
    const pace = c.waits ? c.pace() : NOTHING;
    return js`${joined(entering)}${pace}try{${body}}catch(e){throw ${unwind}(e,${source.file},l,${routine.fullName})}${joined(leaving)}`;
  });
  if (c.misjudged.size > 0) return compileRoutine(runtime, routine, new Set([...(variables ?? []), ...c.misjudged]));
  const star = c.waits ? js`*` : NOTHING;
  return c.link(
    js`function${star}(values,targets,site){let t,r=null,l=${source.lineOf(node)}${c.temporaries};${c.frame(code)}return r}`,
    c.hidesNumbers ? source.patterns : undefined,
  );
}
