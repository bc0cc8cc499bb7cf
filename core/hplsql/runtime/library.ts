import type { Package as PackageNode, Routine as RoutineNode, Span } from '../../syntax/ast';
import { findBuiltIn } from '../compiler/built-ins';
import { OFTEN } from '../compiler/compiler';
import { compileRoutine, compileScript, type RoutineBody } from '../compiler/units';
import { Fault, mistake } from '../errors';
import { keyOf, keyOfPath } from '../names';
import type { Convert } from '../values/types';
import type { Runtime } from './runtime';
import type { Source } from './source';
import type { Task } from './tasks';
import { Namespace } from './variables';

export class Routine {
  readonly key: string;
  private compiled: RoutineBody | undefined;
  private compiledToResume = false;
  private calls = 0;

  constructor(
    readonly node: RoutineNode,
    readonly source: Source,
    readonly owner: Package | undefined,
  ) {
    this.key = keyOfPath(node.name.parts);
  }

  get fullName(): string {
    return this.owner ? `${this.owner.key}.${this.key}` : this.key;
  }

  get isHot(): boolean {
    return this.calls > OFTEN;
  }

  /** Compiled on the first call, and again once it is called often, or the session needs code that can resume. */
  body(runtime: Runtime): RoutineBody {
    const turnsHot = !this.isHot && ++this.calls > OFTEN;
    if (this.compiled === undefined || turnsHot || this.compiledToResume !== runtime.resumes) {
      this.compiled = compileRoutine(runtime, this);
      this.compiledToResume = runtime.resumes;
    }
    return this.compiled;
  }

  wrongCount(given: number): Fault {
    const counts = `Expected ${this.node.parameters.length} got ${given}`;
    return mistake(`wrong number of arguments in call to '${this.key}'. ${counts}.`);
  }

  positionOf(parameter: string): number {
    const bare = (key: string): string => key.replace(/^@/, '');
    const position = this.node.parameters.findIndex(({ name }) => bare(keyOf(name)) === bare(parameter));
    if (position < 0) throw mistake(`'${this.fullName}' has no parameter ${parameter}.`);
    return position;
  }
}

interface PackagePart {
  node: PackageNode;
  source: Source;
}

export class Package {
  readonly routines = new Map<string, Routine>();
  readonly variables: Namespace;
  /** Its declarations run on first use. */
  loaded = false;

  constructor(
    readonly key: string,
    readonly specification: PackagePart | undefined,
    readonly body: PackagePart | undefined,
    globals: Namespace,
  ) {
    this.variables = new Namespace(globals);
  }

  /** Apache's trace counts lines as if the specification and the body stood alone, one after the other. */
  traceLine(source: Source, node: Span): number {
    const { specification, body } = this;
    const within = (part: PackagePart, offset: number): number =>
      part.source.lineOf({ start: offset, end: offset }) - part.source.lineOf(part.node) + 1;
    const isInBody = body?.source === source && body.node.start <= node.start && node.start < body.node.end;
    if (!isInBody) return within(specification as PackagePart, node.start);
    return within(body, node.start) + (specification ? within(specification, specification.node.end) : 1);
  }

  *load(runtime: Runtime): Task<void> {
    this.loaded = true;
    try {
      for (const part of [this.specification, this.body]) {
        if (part)
          yield compileScript(runtime, part.source, part.node.members, { namespace: this.variables, owner: this });
      }
    } catch (error) {
      this.loaded = false;
      throw error;
    }
  }
}

/** The routines, packages and types that have been defined. */
export class Library {
  readonly routines = new Map<string, Routine>();
  readonly packages = new Map<string, Package>();
  readonly types = new Map<string, Convert>();
  /** Changes with every definition and every script, so that a call can remember what it found. */
  version = 0;

  constructor(private readonly runtime: Runtime) {}

  /** The routine that `NAME` or `OWNER.NAME` means to code in a package, or outside any. */
  find(key: string, within: Package | undefined): Routine | undefined {
    const dot = key.lastIndexOf('.');
    const owner = dot < 0 ? within : this.packages.get(key.slice(0, dot));
    return owner?.routines.get(key.slice(dot + 1)) ?? this.routines.get(key);
  }

  defineRoutine(node: RoutineNode, source: Source, owner: Package | undefined): void {
    const routine = new Routine(node, source, owner);
    if (node.type === 'FUNCTION' && !node.returns)
      throw mistake(`The function ${routine.key} needs RETURNS and a type.`);
    if (!owner) {
      if (findBuiltIn(routine.key)) {
        this.runtime.notice(
          `Ln:${source.lineOf(node)} ${routine.key} is a built-in function which cannot be redefined.`,
        );
        return;
      }
      if (this.runtime.tracing) this.runtime.trace(source.lineOf(node), `CREATE ${node.type} ${routine.key}`);
    }
    (owner ?? this).routines.set(routine.key, routine);
    this.version++;
  }

  definePackage(node: PackageNode, source: Source): void {
    const key = keyOfPath(node.name.parts);
    const old = this.packages.get(key);
    const part = { node, source };
    const [specification, body] = node.isBody ? [old?.specification, part] : [part, old?.body];
    this.packages.set(key, new Package(key, specification, body, this.runtime.globals));
    this.version++;
  }

  drop(isPackage: boolean, key: string, ifExists: boolean, line: number): void {
    const dropped = (isPackage ? this.packages : this.routines).delete(key);
    if (!dropped && !ifExists) throw new Fault(`${key} cannot be dropped: it does not exist.`);
    this.runtime.trace(line, `${key} ${dropped ? 'DROPPED' : 'DOES NOT EXIST'}`);
    this.version++;
  }
}
