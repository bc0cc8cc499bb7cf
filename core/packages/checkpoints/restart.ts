/** The rules of a restart: what a checkpoint records, and what the next run then skips. */
import {
  executablesOf,
  referenceTo,
  scopesOf,
  type Executable,
  type Package,
  type Scope,
  type Variable,
} from '../model';
import type { Checkpoint, SavedVariable } from './file';

/** GUIDs are written in either case. */
export function sameId(a: string, b: string): boolean {
  return a.toUpperCase() === b.toUpperCase();
}

export function belongsTo(checkpoint: Pick<Checkpoint, 'packageId'>, content: Package): boolean {
  return sameId(checkpoint.packageId, content.id);
}

/** Parameters are set afresh by each run, and Object variables are never saved. */
export function isSaved({ namespace, type }: Pick<Variable, 'namespace' | 'type'>): boolean {
  return !/^(\$|System$)/.test(namespace) && type !== 'Object';
}

/** Whether a restart can begin inside it. A loop, a transaction and an event handler run again whole. */
export function resumesInside(scope: Scope & { kind?: string }): boolean {
  return (scope.kind === 'root' || scope.kind === 'sequence') && !scope.startsTransaction;
}

/** The tasks and containers that a checkpoint can record, parents first. */
export function recordable(scope: Package | Executable): Executable[] {
  return resumesInside(scope) ? scope.executables.flatMap((inner) => [inner, ...recordable(inner)]) : [];
}

interface Restart {
  /** If not, SSIS refuses the file, and the rest is empty. */
  matches: boolean;
  /** What the file records, in its order. */
  finished: { executable: Executable; succeeded: boolean }[];
  /** The paths of all that will not run again: what is finished, and everything inside that. */
  skipped: Set<string>;
  /** The ids of finished work that the package no longer has. */
  unknownIds: string[];
  /** `scope` is the path of what declares it, if the package still has that. */
  variables: (SavedVariable & { reference: string; scope?: string })[];
}

export function restartFrom(checkpoint: Checkpoint, content: Package): Restart {
  const restart: Restart = {
    matches: belongsTo(checkpoint, content),
    finished: [],
    skipped: new Set(),
    unknownIds: [],
    variables: [],
  };
  if (!restart.matches) return restart;
  const byId = new Map(executablesOf(content).map((each) => [each.id.toUpperCase(), each]));
  const skippable = new Set(recordable(content));
  for (const { id, succeeded } of checkpoint.finished) {
    const executable = byId.get(id.toUpperCase());
    if (!executable) restart.unknownIds.push(id);
    else restart.finished.push({ executable, succeeded });
    if (executable && skippable.has(executable)) for (const { path } of scopesOf(executable)) restart.skipped.add(path);
  }
  const paths = new Map([...scopesOf(content)].map(({ id, path }) => [id.toUpperCase(), path]));
  restart.variables = checkpoint.variables.map((variable) => ({
    ...variable,
    reference: referenceTo(variable),
    scope: paths.get(variable.containerId.toUpperCase()),
  }));
  return restart;
}
