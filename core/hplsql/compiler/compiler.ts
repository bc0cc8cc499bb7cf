import type { DeclareHandler, Identifier, Span } from '../../syntax/ast';
import { mistake, type Place } from '../errors';
import { keyOf } from '../names';
import { Jump, locate } from '../runtime/handlers';
import type { Package, Routine } from '../runtime/library';
import type { Runtime } from '../runtime/runtime';
import type { Source } from '../runtime/source';
import { isPending } from '../runtime/tasks';
import { Namespace, Variable } from '../runtime/variables';
import { Code, NOTHING, Writer } from './code';

/** More rounds of a loop, or calls of a routine, than this make its code hot. */
export const OFTEN = 32;

/** A block, a loop or a routine. Its variables are JavaScript constants. */
export class Scope {
  readonly variables = new Map<string, Code>();
  /** Those with a declaration. A second one fills the same variable, as the branches of an IF need. */
  readonly declared = new Set<string>();
  /** Creates the variables. */
  setup = NOTHING;
  /** Handlers may be declared in it. */
  catches = false;
  /** After an INCLUDE, the namespace of what it may have declared. */
  included: Code | undefined;

  constructor(readonly parent: Scope | undefined) {}
}

/** What EXIT, LEAVE or RETURN can leave. */
interface Exit {
  kind: 'loop' | 'block' | 'routine';
  key: string | undefined;
  label: Code;
  /** The depth of `closures` at which it stands. */
  closures: number;
  isJumpedTo: boolean;
}

/**
 * The state of compiling one script or routine. In the code, `l` is the current line, `t` holds a value for a moment,
 * and `r` is the routine's result.
 */
export class Compiler extends Writer {
  /** Absent at the top level, where variables belong to `namespace`. */
  scope: Scope | undefined;
  /** The code yields, so it must be a generator. */
  waits = false;
  /** The statements that Apache's trace leaves out, and whether one of them is being compiled. */
  untraced: ReadonlySet<Span> | undefined;
  isQuiet = false;
  /** This script or routine has declared a CONTINUE handler for NOT FOUND, which its FETCH then raises. */
  expectsNotFound = false;
  /** The line of the statement that is being compiled. */
  line = 0;
  /** The code runs often, so a longer and quicker form of it pays for itself. */
  isHot = false;
  readonly exits: Exit[] = [];
  /** Those of `declareValue` that the code has since used as variables. It is then wrong, and must be written again. */
  readonly misjudged = new Set<string>();
  /** Their declarations, each after a comma. */
  temporaries = NOTHING;
  private closures = 0;
  /** How often the loops around this place run it. */
  private rounds = 1;
  private readonly scratches: Code[] = [];
  private readonly values = new Set<Code>();
  private readonly declaredAtTop = new Set<string>();

  constructor(
    readonly runtime: Runtime,
    readonly source: Source,
    readonly namespace: Namespace,
    readonly owner: Package | undefined,
    readonly routine: Routine | undefined,
  ) {
    super();
  }

  get place(): Place {
    return { file: this.source.file, line: this.line };
  }

  heat(): void {
    this.isHot = true;
    this.hidesNumbers = false;
    this.runtime.options.onHotCode?.();
  }

  /** Compiles the rounds of a loop. `pace` lets the event loop run, unless they are known to be few. */
  repeating(count: number, compile: (pace: Code) => Code): Code {
    const { rounds, isHot } = this;
    this.rounds *= Math.max(count, 1);
    if (this.rounds > OFTEN) this.heat();
    const code = compile(this.rounds > OFTEN ? this.pace() : NOTHING);
    this.rounds = rounds;
    this.isHot = isHot;
    return code;
  }

  /** The result of code that always gives a promise or a task. */
  wait(code: Code): Code {
    this.waits = true;
    return this.js`(yield ${code})`;
  }

  /** The result of code that only sometimes does. */
  settle(code: Code): Code {
    this.waits = true;
    return this.isHot
      ? this.js`(typeof(t=${code})==='object'&&${isPending}(t)?yield t:t)`
      : this.js`(${isPending}(t=${code})?yield t:t)`;
  }

  /** A JavaScript variable, for an expression that reads a value more than once. */
  temporary(): Code {
    const name = this.fresh();
    this.temporaries = this.js`${this.temporaries},${name}`;
    return name;
  }

  /** A JavaScript variable that all expressions share, so no other code may run while it is in use. */
  scratch(index: number): Code {
    return (this.scratches[index] ??= this.temporary());
  }

  /** A statement that waits for what code gives, if it gives anything. */
  waitIfAny(code: Code): Code {
    this.waits = true;
    return this.js`if(t=${code})yield t;`;
  }

  pace(): Code {
    this.waits = true;
    const { pacer } = this.runtime;
    return this.js`if(--${pacer}.rounds<0&&(t=${pacer}.pause()))yield t;`;
  }

  /** Where a debugger can stop within a statement. */
  revisit(node: Span): Code {
    return this.runtime.options.debug?.revisit(this, node) ?? NOTHING;
  }

  /** Code that a debugger shows as one entry of the call stack. */
  frame(code: Code, handler?: DeclareHandler): Code {
    return this.runtime.options.debug?.frame(this, code, handler) ?? code;
  }

  trace(node: Span, message: string | Code): Code {
    if (!this.runtime.tracing || this.isQuiet) return NOTHING;
    return this.js`${this.runtime}.trace(${this.traceLine(node)},${message});`;
  }

  traceLine(node: Span): number {
    return this.owner?.traceLine(this.source, node) ?? this.source.lineOf(node);
  }

  /** An expression that fails when it is reached. */
  refuse(message: string): Code {
    return this.js`${(): never => {
      throw mistake(message);
    }}()`;
  }

  /** Code to be run later, which sees the variables in scope here. A generator only on need: each new one costs V8 a class. */
  closure(node: Span, compile: () => Code): Code {
    const { waits } = this;
    this.waits = false;
    this.closures++;
    const body = compile();
    const star = this.waits ? this.js`*` : NOTHING;
    this.closures--;
    this.waits = waits;
    const { source } = this;
    return this
      .js`function${star}(){let t,l=${source.lineOf(node)};try{${body}}catch(e){throw ${locate}(e,${source.file},l)}}`;
  }

  /** Code that `leave` can leave. */
  leavable(kind: Exit['kind'], name: Identifier | undefined, compile: () => Code): Code {
    const exit = { kind, key: name && keyOf(name), label: this.fresh(), closures: this.closures, isJumpedTo: false };
    this.exits.push(exit);
    const body = this.js`${exit.label}:{${compile()}}`;
    this.exits.pop();
    return exit.isJumpedTo
      ? this.js`try{${body}}catch(e){if(!(e instanceof ${Jump}&&e.target===${exit}))throw e}`
      : body;
  }

  leave(exit: Exit): Code {
    if (exit.closures === this.closures) return this.js`break ${exit.label};`;
    exit.isJumpedTo = true;
    return this.js`throw new ${Jump}(${exit});`;
  }

  /** The variable that a declaration here fills. */
  declare(key: string): Code {
    const { scope } = this;
    if (scope?.declared.has(key)) return this.variable(key);
    scope?.declared.add(key);
    if (scope) return this.addLocal(scope, key, this.js`new ${Variable}(${key})`);
    this.declaredAtTop.add(key);
    return this.constant(this.namespace.own(key));
  }

  /** A name for a bare value, in the hope that it is only ever read. V8 compiles that in a third of the time. */
  declareValue(key: string): Code {
    const name = this.fresh();
    this.scope?.declared.add(key);
    this.scope?.variables.set(key, name);
    this.values.add(name);
    return name;
  }

  /** The value of this name, if `declareValue` gave it one. */
  bareValue(key: string): Code | undefined {
    const local = this.values.size > 0 ? this.local(key) : undefined;
    return local && this.values.has(local) ? local : undefined;
  }

  /** Whether the name is sure to mean a variable. */
  isVariable(key: string): boolean {
    return this.local(key) !== undefined || this.declaredAtTop.has(key) || this.namespace.find(key).value !== undefined;
  }

  /** The variable of this name, which may turn out not to be declared. */
  variable(key: string): Code {
    for (let scope = this.scope; scope; scope = scope.parent) {
      const local = scope.variables.get(key);
      if (local) return this.asVariable(key, local);
      if (scope.included) return this.js`${scope.included}.find(${key})`;
    }
    return this.constant(this.namespace.find(key));
  }

  /** The variable that an assignment here fills. */
  assignable(key: string): Code {
    const { scope } = this;
    if (this.isVariable(key)) return this.variable(key);
    if (!scope) return this.declare(key);
    if (scope.included) return this.js`${scope.included}.assignable(${key})`;
    return this.addLocal(scope, key, this.js`${this.variable(key)}.orLocal()`);
  }

  /** The namespace in which an INCLUDE here runs. */
  includeNamespace(): Code {
    const { scope, js } = this;
    if (!scope) return this.constant(this.namespace);
    const chain: Scope[] = [];
    for (let outer: Scope | undefined = scope; outer; outer = outer.parent) chain.unshift(outer);
    if (!scope.included) {
      const parent = chain.findLast(({ included }) => included)?.included ?? this.namespace;
      scope.included = this.fresh();
      scope.setup = js`${scope.setup}const ${scope.included}=new ${Namespace}(${parent});`;
    }
    let namespace = scope.included;
    for (const [key, variable] of new Map(chain.flatMap(({ variables }) => [...variables]))) {
      namespace = js`${namespace}.share(${key},${this.asVariable(key, variable)})`;
    }
    return namespace;
  }

  private asVariable(key: string, local: Code): Code {
    if (this.values.has(local)) this.misjudged.add(key);
    return local;
  }

  private local(key: string): Code | undefined {
    let { scope } = this;
    while (scope && !scope.variables.has(key)) scope = scope.parent;
    return scope?.variables.get(key);
  }

  private addLocal(scope: Scope, key: string, creation: Code): Code {
    const name = this.fresh();
    scope.variables.set(key, name);
    scope.setup = this.js`${scope.setup}const ${name}=${creation};`;
    return name;
  }
}
