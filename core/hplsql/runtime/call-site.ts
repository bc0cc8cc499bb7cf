import type { RoutineBody } from '../compiler/units';
import { mistake, undeclared } from '../errors';
import { Collection, Row } from '../values/composite';
import { Handle, text, type Value } from '../values/value';
import type { Package, Routine } from './library';
import type { Runtime } from './runtime';
import { settle, type Eventually, type Task } from './tasks';
import { fieldTarget, member, type Target, type Variable } from './variables';

export type Targets = readonly (Target | undefined)[] | undefined;

interface CallShape {
  /** `NAME`, or `OWNER.NAME`. */
  key: string;
  /** The key of each argument that is given by name. */
  argumentNames: readonly (string | undefined)[];
  /** For the trace. */
  line: number;
  /** The package whose code makes the call. */
  within: Package | undefined;
}

/**
 * A name that only the running script can settle: a routine, a member of a package, an element or a method of a
 * collection, or a field of a row. `head` is always the variable that has the name's first part.
 */
export class CallSite {
  /** Hot code calls `body` itself for as long as the library is at this version. */
  settledAt = -1;
  body: RoutineBody | undefined = undefined;
  /** Whether that routine has an OUT parameter. */
  needsTargets = true;
  private routine: Routine | undefined;
  /** For each parameter, the argument that fills it; absent when they simply line up. */
  private order: number[] | undefined;
  private version = -1;
  private readonly traces: [argument: number, words: string][] = [];
  private readonly ownerKey: string | undefined;
  private readonly memberKey: string;

  constructor(
    private readonly runtime: Runtime,
    private readonly shape: CallShape,
  ) {
    const dot = shape.key.lastIndexOf('.');
    this.ownerKey = dot < 0 ? undefined : shape.key.slice(0, dot);
    this.memberKey = shape.key.slice(dot + 1);
  }

  call(head: Variable, values: readonly (Value | undefined)[], targets?: Targets): Eventually<Value> {
    if (this.ownerKey !== undefined && head.value instanceof Handle) {
      return member(head.value, this.memberKey, values as Value[]);
    }
    if (this.version !== this.runtime.library.version) {
      if (this.package?.loaded === false) return this.afterLoading(() => this.call(head, values, targets));
      this.resolve();
    }
    const { routine, order } = this;
    if (routine === undefined) return this.read(head, values);
    const body = routine.body(this.runtime);
    if (order === undefined) {
      if (routine.isHot && this.settledAt !== this.version && this.ownerKey === undefined) {
        this.body = body;
        this.settledAt = this.version;
        this.needsTargets = routine.node.parameters.some(({ direction }) => direction !== 'IN');
      }
      return body(values, targets, this);
    }
    return body(
      order.map((index) => values[index]),
      targets && order.map((index) => targets[index]),
      this,
    );
  }

  /** For `OWNER.NAME` on the left of an assignment. */
  target(head: Variable): Eventually<Target> {
    if (head.value !== undefined) return fieldTarget(head.value, this.memberKey);
    if (this.package?.loaded === false) return this.afterLoading(() => this.target(head));
    const variable = this.packageVariable;
    if (variable?.value === undefined) throw undeclared(this.shape.key);
    return variable;
  }

  /** Whether the name belongs to the script, and so not to the database. */
  isKnown(head: Variable): Eventually<boolean> {
    const { value } = head;
    if (value instanceof Collection) return true;
    if (value instanceof Row)
      return this.ownerKey !== undefined && value.shape.positionOf(this.memberKey) !== undefined;
    if (this.package?.loaded === false) return this.afterLoading(() => this.isKnown(head));
    return (this.find() ?? this.packageVariable?.value) !== undefined;
  }

  /** Traces the call, before its arguments are evaluated. */
  *announce(): Task<void> {
    if (this.package?.loaded === false) yield this.package.load(this.runtime);
    const routine = this.find();
    if (routine) this.trace(`EXEC ${routine.owner ? 'PACKAGE ' : ''}${routine.node.type} ${routine.fullName}`);
  }

  /** Named arguments are traced in the order they were written, so they wait until all are in. */
  traceParameter(name: string, variable: Variable): void {
    const { order, traces } = this;
    const index = order?.[traces.length] ?? -1;
    traces.push([index < 0 ? Number.MAX_SAFE_INTEGER : index, `SET PARAM ${name} = ${text(variable.get())}`]);
    if (order && traces.length < order.length) return;
    for (const [, words] of traces.splice(0).sort(([left], [right]) => left - right)) this.trace(words);
  }

  /** Fails a call that has too few or too many arguments. */
  wrongCount(routine: Routine): never {
    throw routine.wrongCount(this.shape.argumentNames.length);
  }

  /** A package's routines are found only once it is loaded. */
  find(): Routine | undefined {
    return this.runtime.library.find(this.shape.key, this.shape.within);
  }

  get packageVariable(): Variable | undefined {
    return this.package?.variables.variables.get(this.memberKey);
  }

  private trace(message: string): void {
    this.runtime.trace(this.shape.argumentNames.length > 0 ? this.shape.line : undefined, message);
  }

  private get package(): Package | undefined {
    return this.ownerKey === undefined ? undefined : this.runtime.library.packages.get(this.ownerKey);
  }

  private *afterLoading<Result>(then: () => Eventually<Result>): Task<Result> {
    yield (this.package as Package).load(this.runtime);
    return yield* settle(then());
  }

  private resolve(): void {
    const routine = this.find();
    this.order = routine && this.arrange(routine);
    this.routine = routine;
    this.version = this.runtime.library.version;
  }

  private arrange(routine: Routine): number[] | undefined {
    const { argumentNames } = this.shape;
    if (argumentNames.length > routine.node.parameters.length) this.wrongCount(routine);
    if (argumentNames.every((name) => name === undefined)) return undefined;
    const order = routine.node.parameters.map(() => -1);
    argumentNames.forEach((name, index) => {
      const position = name === undefined ? index : routine.positionOf(name);
      if (order[position] !== -1) throw mistake(`A parameter of '${routine.fullName}' is given twice.`);
      order[position] = index;
    });
    return order;
  }

  private read(head: Variable, values: readonly (Value | undefined)[]): Value {
    const variable = this.ownerKey === undefined ? head : this.packageVariable;
    const value = variable?.value;
    if (value instanceof Collection && values.length === 1) return value.get(values[0] ?? null);
    if (value !== undefined && values.length === 0) return value;
    // A row whose fields are not known yet.
    if (this.ownerKey !== undefined && head.holdsRow) return null;
    throw undeclared(this.shape.key);
  }
}
