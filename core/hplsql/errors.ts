import { messageOf } from '../errors';

export interface Place {
  file: string | undefined;
  line: number;
}

export interface Frame extends Place {
  /** Absent at the top level of a script. */
  routine: string | undefined;
}

/** The conditions that the runtime raises itself, under the names that handlers use, with their SQLCODE. */
const CODES = { NO_DATA_FOUND: 100, TOO_MANY_ROWS: -1422, ZERO_DIVIDE: -1, INVALID_CURSOR: -1 };

interface FaultDetails {
  /** The name that a handler can ask for, in upper case. */
  condition?: string;
  /** Raised by SIGNAL or RAISE, so not an SQLEXCEPTION. */
  userDefined?: boolean;
  code?: number;
  state?: string;
  /** A mistake in the script itself, which no handler may hide. */
  fatal?: boolean;
  /** The connection broke, so the statement may or may not have run. */
  connectionLost?: boolean;
  /** No connection could be opened, so the statement did not run. */
  wasRefused?: boolean;
}

/** An error in a running script. Not an `Error`: scripts raise these in loops, and a JavaScript stack is costly. */
export class Fault {
  /** The call stack, innermost first. It grows as the fault travels outwards. */
  readonly frames: Frame[] = [];
  /** Where the fault is within the routine that it is now leaving. */
  place: Place | undefined;

  constructor(
    readonly message: string,
    readonly details: FaultDetails = {},
  ) {}
}

export function reasonOf(error: unknown): string {
  return error instanceof Fault ? error.message : messageOf(error);
}

export function mistake(message: string): Fault {
  return new Fault(message, { fatal: true });
}

export function undeclared(name: string): Fault {
  return mistake(`identifier '${name.toUpperCase()}' must be declared.`);
}

export function condition(name: keyof typeof CODES, message: string): Fault {
  return new Fault(message, { condition: name, code: CODES[name], state: CODES[name] === 100 ? '01000' : undefined });
}

/** Ends the run without being an error of the script: QUIT, or a cancellation. */
export class Halt {
  constructor(readonly status: number | 'cancelled') {}
}
