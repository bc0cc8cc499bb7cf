import { Fault, Halt, reasonOf } from '../errors';
import type { Task } from '../runtime/tasks';
import { truth } from '../values/logic';
import type { Breakpoint } from './breakpoints';
import type { Evaluator } from './evaluator';
import { Frame, type Point, type Unit, type View } from './frames';

export type Stop =
  | { reason: 'entry' | 'step' | 'pause' }
  /** `problem` tells why the breakpoint's condition gave no answer. */
  | { reason: 'breakpoint'; problem?: string }
  | { reason: 'exception'; fault: Fault; isCaught: boolean };

export type Step = 'in' | 'over' | 'out';

interface StepperHost {
  /** The script waits until this settles. */
  hold(stop: Stop): Promise<void>;
  log(text: string, point: Point): void | Promise<void>;
}

/** Keeps the call stack, and decides at each statement whether to stop. Compiled code calls it. */
export class Stepper {
  /** Outermost first. */
  readonly stack: Frame[] = [];
  stopsOn = { caught: false, uncaught: false };
  private wish: { stop: Stop; isMet(frame: Frame): boolean } | undefined = undefined;
  private calls = 0;
  /** A fault stops the script where it is raised, and not again on its way out. */
  private travelling: unknown = undefined;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly host: StepperHost,
  ) {}

  stopNext(reason: 'entry' | 'pause'): void {
    this.wish = { stop: { reason }, isMet: () => true };
  }

  step(step: Step, from: Frame): void {
    const tests: Record<Step, (frame: Frame) => boolean> = {
      in: () => true,
      over: ({ rank }) => rank <= from.rank,
      out: (frame) => frame.rank < from.rank || (frame.rank === from.rank && !this.stack.includes(from)),
    };
    this.wish = { stop: { reason: 'step' }, isMet: tests[step] };
  }

  enter(unit: Unit, around: Frame | undefined): Frame {
    if (this.evaluator.purpose === 'hover') throw new Fault(`A hover does not run ${unit.name}.`);
    // The start-up file and the script rank alike, so that a step leads from one to the other.
    const frame = new Frame(unit, around?.rank ?? (this.stack.length > 0 ? ++this.calls : 0));
    this.stack.push(frame);
    return frame;
  }

  leave(): void {
    this.stack.pop();
  }

  reach(frame: Frame, point: Point, view: View | undefined): Task<void> | undefined {
    frame.point = point;
    frame.view = view;
    if (this.evaluator.purpose) return undefined;
    this.travelling = undefined;
    const breakpoints = point.breakpoints.at.get(point.key);
    const wished = this.wish?.isMet(frame) ? this.wish.stop : undefined;
    return breakpoints || wished ? this.consider(frame, breakpoints ?? [], wished) : undefined;
  }

  fail(fault: unknown): Promise<void> | undefined {
    if (!(fault instanceof Fault) || this.evaluator.purpose || this.travelling === fault) return undefined;
    this.travelling = fault;
    const isCaught = this.stack.at(-1)!.unit.runtime.handlers.handles(fault);
    return this.stopsOn[isCaught ? 'caught' : 'uncaught']
      ? this.hold({ reason: 'exception', fault, isCaught })
      : undefined;
  }

  private *consider(frame: Frame, breakpoints: readonly Breakpoint[], wished: Stop | undefined): Task<void> {
    let stop = wished;
    for (const breakpoint of breakpoints) stop = (yield* this.hit(frame, breakpoint)) ?? stop;
    if (stop) yield this.hold(stop);
  }

  private *hit(frame: Frame, breakpoint: Breakpoint): Task<Stop | undefined> {
    const { condition, logMessage } = breakpoint;
    try {
      if (condition && !truth(yield* this.evaluator.value(frame, condition, 'watch'))) return undefined;
    } catch (error) {
      if (error instanceof Halt) throw error;
      return { reason: 'breakpoint', problem: `The condition '${condition}' failed: ${reasonOf(error)}` };
    }
    if (!breakpoint.isDue(++breakpoint.hits)) return undefined;
    if (!logMessage) return { reason: 'breakpoint' };
    const shown = this.host.log(yield* this.evaluator.fillIn(frame, logMessage), frame.point!);
    if (shown) yield shown;
    return undefined;
  }

  private hold(stop: Stop): Promise<void> {
    this.wish = undefined;
    return this.host.hold(stop);
  }
}
