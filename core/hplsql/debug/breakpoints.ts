import { identityOf } from '../../files/names';
import { readTextFile } from '../../files/text';
import { reasonOf } from '../errors';
import { Stops, type Location } from './stops';

export interface BreakpointRequest {
  line: number;
  column?: number;
  condition?: string;
  hitCondition?: string;
  /** Shown in place of stopping. `{expressions}` are filled in. */
  logMessage?: string;
}

export interface Breakpoint extends BreakpointRequest {
  /** How often it was reached with its condition true. */
  hits: number;
  isDue(hits: number): boolean;
}

export type Binding = Location | { problem: string };

const HIT_TESTS: Record<string, (hits: number, count: number) => boolean> = {
  '=': (hits, count) => hits === count,
  '>': (hits, count) => hits > count,
  '>=': (hits, count) => hits >= count,
  '<': (hits, count) => hits < count,
  '<=': (hits, count) => hits <= count,
  '%': (hits, count) => hits % count === 0,
};

function hitTest(written: string | undefined): Breakpoint['isDue'] {
  if (!written?.trim()) return () => true;
  const [, operator = '=', count] = /^(?:==?|([<>]=?|%))?\s*(\d+)$/.exec(written.trim()) ?? [];
  if (!count) throw new Error(`'${written}' is not a hit count. Write 5, > 5, >= 5, < 5, <= 5 or % 5.`);
  return (hits) => HIT_TESTS[operator]!(hits, Number(count));
}

export function keyOfLocation({ line, column }: Location): string {
  return `${line}:${column}`;
}

/** The breakpoints of one file, by the statement that they stand on. */
export class FileBreakpoints {
  at = new Map<string, Breakpoint[]>();
  /** The text that runs, once that is known. The file may be edited meanwhile. */
  text: string | undefined;
}

export class Breakpoints {
  private readonly files = new Map<string | undefined, FileBreakpoints>();

  /** No file means a script that was never saved. */
  of(file: string | undefined): FileBreakpoints {
    const identity = file && identityOf(file);
    if (!this.files.has(identity)) this.files.set(identity, new FileBreakpoints());
    return this.files.get(identity)!;
  }

  /** Replaces the breakpoints of a file. Those that stay as they were keep their count of hits. */
  set(file: string | undefined, requests: readonly BreakpointRequest[]): Binding[] {
    let held: FileBreakpoints, stops: Stops;
    try {
      held = this.of(file);
      stops = new Stops(held.text ?? readTextFile(file!));
    } catch (error) {
      return requests.map(() => ({ problem: reasonOf(error) }));
    }
    const before = held.at;
    held.at = new Map();
    return requests.map((request) => {
      const location = stops.nearest(request.line, request.column);
      if (!location) return { problem: 'No statement runs here.' };
      const key = keyOfLocation(location);
      const same = before
        .get(key)
        ?.find((old) => old.condition === request.condition && old.hitCondition === request.hitCondition);
      try {
        const breakpoint = { ...request, hits: same?.hits ?? 0, isDue: hitTest(request.hitCondition) };
        held.at.set(key, [...(held.at.get(key) ?? []), breakpoint]);
        return location;
      } catch (error) {
        return { problem: reasonOf(error) };
      }
    });
  }
}
