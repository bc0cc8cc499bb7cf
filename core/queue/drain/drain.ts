/** Keeps a number of items running until none is left. */
import { setMaxListeners } from 'node:events';
import type { Id } from '../../catalog/sql';
import { messageOf } from '../../errors';
import type { Job, Outcome } from './job';
import type { Claim, Ending, Ledger, Result } from './ledger';
import { persist } from './patience';

export const MAX_PARALLEL = 256;

export type DrainMode = 'running' | 'paused' | 'stopping' | 'aborting';

export interface RunningItem {
  claim: Claim;
  startedAt: number;
  executionId?: Id;
}

/** `unrecorded`: the queue's database could not be told. */
export type ItemEnding = Ending | 'unrecorded';

export type DrainEvent =
  | { kind: 'started'; item: RunningItem }
  | { kind: 'execution'; item: RunningItem }
  | { kind: 'output'; item: RunningItem; text: string; isError: boolean }
  | { kind: 'ended'; item: RunningItem; outcome: Outcome; ending: ItemEnding }
  | { kind: 'notice'; text: string };

/** A promise holds a script's output back until the reader has caught up. */
export type DrainListener = (event: DrainEvent) => void | Promise<void>;

const [SHORTEST_REST, LONGEST_REST] = [50, 1000];
/** A look that finds nothing may have read the whole table, so the rest after it is at least this many times as long. */
const REST_FACTOR = 10;
const GATHER_MILLISECONDS = 3;
/** Items that take longer end too seldom for their statements to be worth sharing. */
const QUICK_MILLISECONDS = 100;

export function checkParallel(count: number): number {
  if (Number.isInteger(count) && count >= 1 && count <= MAX_PARALLEL) return count;
  throw new Error(`Give a whole number from 1 to ${MAX_PARALLEL}.`);
}

export class Drain {
  mode: DrainMode = 'running';
  /** An item keeps its slot until its result is recorded. */
  readonly running = new Map<Claim, RunningItem>();
  /** What ended the drain early. */
  fault: unknown;
  private readonly results: Result[] = [];
  private readonly abort = new AbortController();
  private wake: (() => void) | undefined;
  private emptyRest = 0;
  private nextLook = 0;
  private waitsForOthers = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly job: Job,
    public parallel: number,
    private readonly listener: DrainListener,
  ) {
    setMaxListeners(0, this.abort.signal);
  }

  /** A lower number stops nothing: items are just not replaced as they end. */
  setParallel(count: number): void {
    this.parallel = checkParallel(count);
    this.lookAgain();
  }

  /** A stop cannot be taken back. `stopping` lets the running items end, and `aborting` stops them. */
  setMode(mode: DrainMode): void {
    if (this.mode === 'aborting' || (this.mode === 'stopping' && mode !== 'aborting')) return;
    this.mode = mode;
    if (mode === 'aborting') this.abort.abort();
    this.lookAgain();
  }

  async run(): Promise<void> {
    for (;;) {
      await this.gather();
      await this.settle();
      if (this.isEnding && this.running.size === 0) return;
      try {
        if (this.hasRoom && performance.now() >= this.nextLook && (await this.fill())) return;
      } catch (error) {
        this.fail(error);
      }
      await this.somethingToDo();
    }
  }

  private get isEnding(): boolean {
    return this.mode === 'stopping' || this.mode === 'aborting';
  }

  private get hasRoom(): boolean {
    return this.mode === 'running' && this.running.size < this.parallel;
  }

  private lookAgain(): void {
    this.nextLook = 0;
    this.wake?.();
  }

  private async somethingToDo(): Promise<void> {
    const delay = this.hasRoom ? this.nextLook - performance.now() : undefined;
    if (this.results.length > 0 || (this.isEnding && this.running.size === 0) || (delay !== undefined && delay <= 0))
      return;
    // The timer also keeps the process alive through a pause.
    await this.rest(delay ?? LONGEST_REST);
  }

  private async rest(milliseconds: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, milliseconds);
    });
    clearTimeout(timer);
  }

  /** Quick items that end together are recorded together, and their slots filled together. */
  private async gather(): Promise<void> {
    const [first] = this.results;
    if (!first || performance.now() - this.running.get(first.claim)!.startedAt > QUICK_MILLISECONDS) return;
    const until = performance.now() + GATHER_MILLISECONDS;
    while (this.results.length < this.running.size && performance.now() < until)
      await this.rest(until - performance.now());
  }

  /** True when the group is finished. */
  private async fill(): Promise<boolean> {
    const began = performance.now();
    const claims = await this.persist(async () =>
      this.hasRoom ? this.ledger.claim(this.parallel - this.running.size) : [],
    );
    for (const claim of claims) void this.work(claim);
    if (claims.length > 0) {
      this.emptyRest = 0;
      return false;
    }
    this.job.trim?.();
    const took = performance.now() - began;
    this.emptyRest = Math.min(Math.max(this.emptyRest * 2, SHORTEST_REST), LONGEST_REST);
    this.nextLook =
      performance.now() + Math.max(this.emptyRest, Math.min(took * REST_FACTOR, LONGEST_REST * REST_FACTOR));
    if (this.running.size > 0 || !this.hasRoom) return false;
    const outlook = await this.persist(() => this.ledger.outlook());
    if (outlook === 'others' && !this.waitsForOthers)
      this.notify('Waiting for the items that other drains hold. If those have died, their leases will lapse.');
    this.waitsForOthers ||= outlook === 'others';
    return outlook === 'finished';
  }

  private async work(claim: Claim): Promise<void> {
    const item: RunningItem = { claim, startedAt: performance.now(), executionId: claim.execution?.id };
    this.running.set(claim, item);
    void this.listener({ kind: 'started', item });
    const outcome = await this.job
      .run({
        id: claim.id,
        assignment: claim.assignment,
        execution: claim.execution,
        lease: claim.lease,
        stop: this.abort.signal,
        record: async (execution) => {
          const isOwned = await this.persist(() => this.ledger.record(claim, execution));
          if (!isOwned || item.executionId === execution.id) return isOwned;
          item.executionId = execution.id;
          void this.listener({ kind: 'execution', item });
          return true;
        },
        print: (text, isError = false) => this.listener({ kind: 'output', item, text, isError }),
      })
      .catch((error: unknown): Outcome => ({ kind: 'left', fault: error }));
    if ('fault' in outcome && outcome.fault !== undefined) this.fail(outcome.fault);
    this.results.push({ claim, outcome });
    this.wake?.();
  }

  private async settle(): Promise<void> {
    const results = this.results.splice(0);
    if (results.length === 0) return;
    const endings = await this.persist(() => this.ledger.settle(results)).catch((error: unknown) => this.fail(error));
    results.forEach(({ claim, outcome }, i) => {
      const item = this.running.get(claim)!;
      this.running.delete(claim);
      void this.listener({ kind: 'ended', item, outcome, ending: endings?.[i] ?? 'unrecorded' });
    });
    if (this.running.size === 0) this.nextLook = 0;
  }

  private persist<Value>(work: () => Promise<Value>): Promise<Value> {
    return persist(work, this.abort.signal, (text) => this.notify(text));
  }

  private fail(error: unknown): undefined {
    if (this.fault === undefined && this.running.size > 0)
      this.notify(`No more items will be started. ${messageOf(error)}`);
    this.fault ??= error;
    this.setMode('stopping');
  }

  private notify(text: string): void {
    void this.listener({ kind: 'notice', text });
  }
}
