import { messageOf } from '../../errors';
import { condition, Fault, Halt, mistake } from '../errors';
import { text, type Value } from '../values/value';
import type { Runtime } from './runtime';
import { settle, type Eventually, type Task } from './tasks';

interface Handler {
  /** Upper case: `OTHERS`, `SQLEXCEPTION`, or the name of a condition. */
  conditions: readonly string[];
  resumes?: boolean;
  /** Absent for `EXCEPTION WHEN`, whose statements are compiled into its block. */
  body?: () => Eventually<void>;
}

/** The state to return to when a block ends. */
interface Mark {
  depth: number;
  current: Fault | undefined;
}

/** RETURN or LEAVE on its way out of a declared handler, to the routine or loop that `target` stands for. */
export class Jump {
  constructor(readonly target: object) {}
}

function takes({ conditions }: Handler, { details }: Fault): boolean {
  const isSqlException = !details.userDefined && details.condition !== 'NO_DATA_FOUND';
  return conditions.some(
    (name) => name === 'OTHERS' || name === details.condition || (name === 'SQLEXCEPTION' && isSqlException),
  );
}

/** Gives an error its place in the script, unless it has one. What is no error passes through. */
export function locate(error: unknown, file: string | undefined, line: number): Fault | Halt | Jump {
  if (error instanceof Halt || error instanceof Jump) return error;
  const fault = error instanceof Fault ? error : new Fault(messageOf(error));
  fault.place ??= { file, line };
  return fault;
}

/** Adds a routine, or the top level of a script, to the call stack of an error that leaves it. */
export function unwind(error: unknown, file: string | undefined, line: number, routine?: string): unknown {
  const fault = locate(error, file, line);
  if (fault instanceof Fault && fault.place) {
    fault.frames.push({ ...fault.place, routine });
    fault.place = undefined;
  }
  return fault;
}

/** The handlers in force, innermost last, across all running routines. */
export class Handlers {
  /** The latest fault, for GET DIAGNOSTICS. */
  last: Fault | undefined;
  private stack: Handler[] = [];
  /** The fault whose handler is running. */
  private current: Fault | undefined;
  /** A fault's handler is chosen once, where it is first seen. */
  private chosen: { fault: Fault; handler: Handler | undefined } | undefined;

  constructor(private readonly runtime: Runtime) {}

  add(handler: Handler): void {
    this.stack.push(handler);
  }

  mark(): Mark {
    return { depth: this.stack.length, current: this.current };
  }

  restore({ depth, current }: Mark): void {
    this.dropAbove(depth);
    this.current = current;
  }

  /** At the edge of a block: the block's own handler for the error. Throws the error on if it has none. */
  take(error: unknown, file: string | undefined, line: number, { depth }: Mark): Handler {
    const fault = this.catchable(error, file, line);
    const handler = this.choose(fault);
    if (!handler || !this.stack.includes(handler, depth)) throw fault;
    this.dropAbove(depth);
    this.current = fault;
    return handler;
  }

  /** After a failed statement: returns if the script goes on with the next one. */
  *resume(error: unknown, file: string | undefined, line: number): Task<void> {
    const fault = this.catchable(error, file, line);
    const handler = this.choose(fault);
    if (this.runtime.settings.get('hplsql.onerror') === 'seterror') {
      if (fault.details.condition !== 'NO_DATA_FOUND') this.runtime.notice(`Ln:${line} ${fault.message}`);
      return;
    }
    if (!handler?.resumes || !handler.body) throw fault;
    const { stack, current } = this;
    this.stack = stack.slice(0, stack.lastIndexOf(handler));
    this.current = fault;
    try {
      yield* settle(handler.body());
    } finally {
      this.stack = stack;
      this.current = current;
    }
  }

  /** Whether the script will deal with a fault that was just raised. */
  handles(fault: Fault): boolean {
    if (fault.details.fatal) return false;
    return this.choose(fault) !== undefined || this.runtime.settings.get('hplsql.onerror') === 'seterror';
  }

  /** Whether a CONTINUE handler would take this fault, if it were raised. */
  resumesAfter(fault: Fault): boolean {
    return this.nearest(fault)?.resumes === true;
  }

  /** Runs a task whose faults are none of the script's business. */
  *aside<Result>(task: Task<Result>): Task<Result> {
    const { stack, current, chosen, last } = this;
    this.stack = [];
    try {
      return yield* task;
    } finally {
      Object.assign(this, { stack, current, chosen, last });
    }
  }

  /** What SIGNAL, RESIGNAL and RAISE throw. */
  raise(name: string | undefined, state: Value | undefined, message: Value | undefined): Fault {
    this.chosen = undefined;
    const said = message === undefined ? undefined : text(message);
    if (state !== undefined) return new Fault(said ?? `SQLSTATE ${text(state)} was raised.`, { state: text(state) });
    if (name === undefined) return this.current ?? mistake('There is no error to raise again outside a handler.');
    const key = name.toUpperCase();
    const words = said ?? `The condition ${name} was raised.`;
    if (key === 'NO_DATA_FOUND' || key === 'TOO_MANY_ROWS' || key === 'ZERO_DIVIDE') return condition(key, words);
    return new Fault(words, { condition: key, userDefined: true });
  }

  /** Several times quicker than setting the length. */
  private dropAbove(depth: number): void {
    while (this.stack.length > depth) this.stack.pop();
  }

  private catchable(error: unknown, file: string | undefined, line: number): Fault {
    const fault = locate(error, file, line);
    if (!(fault instanceof Fault) || fault.details.fatal) throw fault;
    return fault;
  }

  private nearest(fault: Fault): Handler | undefined {
    const mode = this.runtime.settings.get('hplsql.onerror') ?? 'exception';
    return mode === 'exception' ? this.stack.findLast((candidate) => takes(candidate, fault)) : undefined;
  }

  private choose(fault: Fault): Handler | undefined {
    if (this.chosen?.fault !== fault) {
      const { code = -1, state = '02000', userDefined } = fault.details;
      if (!userDefined) this.runtime.setStatus(code, state);
      this.chosen = { fault, handler: this.nearest(fault) };
      this.last = fault;
    }
    return this.chosen.handler;
  }
}
