import { identityOf } from '../../files/names';
import { readTextFile } from '../../files/text';
import type { Script } from '../../run/session';
import { compileScript, type Surroundings } from '../compiler/units';
import { firstFile, includeCandidates } from '../config/locations';
import { Fault, mistake } from '../errors';
import { text, type Value } from '../values/value';
import type { Runtime } from './runtime';
import { Source } from './source';
import type { Task } from './tasks';

export function load(runtime: Runtime, script: Script): Source {
  const source = new Source(script);
  runtime.resumes ||= source.mayResume || runtime.settings.get('hplsql.onerror') === 'seterror';
  runtime.library.version++;
  return source;
}

/** Runs a file as if its text stood in place of the statement. */
export function* include(
  runtime: Runtime,
  target: Value,
  from: string | undefined,
  surroundings: Surroundings,
): Task<void> {
  const candidates = includeCandidates(text(target), runtime.options.workingDirectory, from);
  const file = firstFile(candidates);
  if (!file) throw new Fault(`INCLUDE found no file ${candidates.join(' or ')}.`);
  const { including } = runtime;
  const identity = identityOf(file);
  const first = including.findIndex((running) => identityOf(running) === identity);
  if (first >= 0) throw mistake(`INCLUDE goes round in a cycle: ${[...including.slice(first), file].join(' -> ')}`);
  const content = readTextFile(file);
  if (content) runtime.trace(undefined, `INCLUDE CONTENT ${text(target)} (non-empty)`);
  const source = load(runtime, { text: content, file, firstLine: 1 });
  including.push(file);
  try {
    yield compileScript(runtime, source, source.tree.statements, surroundings);
  } finally {
    including.pop();
  }
}
