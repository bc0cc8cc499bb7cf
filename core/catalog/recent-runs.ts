import type { Connection } from '../databases/connection';
import { readUsualSeconds } from './durations';
import { readExecution, type Execution } from './execution';
import {
  HISTORY_PAGE_SIZE,
  newestFirst,
  packageKey,
  readExtent,
  readHistory,
  recentChanges,
  runningNow,
  type HistoryCursor,
  type HistoryFilter,
} from './history';
import { keepReading, type Trouble } from './keep-reading';
import type { Id } from './sql';
import { ENDED, hasEnded, Status } from './status';
import type { StatusEvent, StatusPoller } from './status-poller';

const LOOK_MILLISECONDS = 3000;
/** An execution can start well after later ones were created. */
const TRAILING_IDS = 1000n;
const MAX_CHANGES = 2000;
/** A run that ends joins the history at once, but a busy server's history changes only once in this time. */
const GATHER_MILLISECONDS = 10_000;
const DURATIONS_PER_QUERY = 250;

const oldestFirst = (page: Execution[]): Map<Id, Execution> => new Map(page.toReversed().map((run) => [run.id, run]));

/** What is running on a server, and the pages of its history that have been read. It polls only inside `follow`. */
export class RecentRuns {
  next: HistoryCursor | undefined;
  trouble: Trouble | undefined;
  readonly usualSeconds = new Map<Id, number | undefined>();
  private readonly running = new Map<Id, Execution>();
  /** The history in the order of arrival, which is also that of leaving: a long run is old, but has only just ended. */
  private listed = new Map<Id, Execution>();
  /** Those of `listed` that wait to be shown there. */
  private readonly arrivals = new Set<Id>();
  private admittedAt = -Infinity;
  private admission: NodeJS.Timeout | undefined;
  private readonly subscriptions = new Map<Id, () => void>();
  private isFollowed = false;
  private newest = 0n;
  private lastLook = 0;
  private capacity = HISTORY_PAGE_SIZE;

  /** `onChange` is given the execution, when the change is to its status. */
  constructor(
    private readonly connection: Connection,
    private readonly poller: StatusPoller,
    private readonly filter: HistoryFilter,
    private readonly onChange: (execution?: Execution) => void,
    private readonly gatherMilliseconds = GATHER_MILLISECONDS,
  ) {}

  /** Newest first. Of the filter, only the package applies. */
  get live(): Execution[] {
    return [...this.running.values()].filter((each) => this.isOfPackage(each)).sort(newestFirst);
  }

  /** No longer live, and not yet in the history. */
  get justEnded(): Execution[] {
    return [...this.listed.values()].filter(({ id, status }) => this.arrivals.has(id) && hasEnded(status));
  }

  /** Newest first. */
  get history(): Execution[] {
    return [...this.listed.values()].filter(({ id }) => !this.arrivals.has(id)).sort(newestFirst);
  }

  async load(): Promise<void> {
    const began = Date.now();
    const { upTo: newest } = await readExtent(this.connection);
    const live = await runningNow(this.connection);
    const page = await this.readPage(undefined);
    [this.newest, this.lastLook, this.listed, this.next] = [newest, began, oldestFirst(page.executions), page.next];
    this.arrivals.clear();
    for (const execution of live) this.note(execution);
    void this.addUsualSeconds([...live, ...page.executions]);
  }

  async loadMore(): Promise<void> {
    const cursor = this.next;
    if (!cursor) return;
    // Room for this page, and for as many new runs before they push it out. Meanwhile the cursor stays where it is.
    this.capacity = this.listed.size + 2 * HISTORY_PAGE_SIZE;
    const { executions, next } = await this.readPage(cursor);
    if (this.next !== cursor) return;
    this.listed = new Map([...oldestFirst(executions.filter(({ id }) => !this.listed.has(id))), ...this.listed]);
    this.next = next;
    this.onChange();
    void this.addUsualSeconds(executions);
  }

  /** Keeps both lists up to date until `signal` aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    this.isFollowed = true;
    for (const id of this.running.keys()) this.subscribe(id);
    signal.addEventListener('abort', () => {
      this.isFollowed = false;
      for (const unsubscribe of this.subscriptions.values()) unsubscribe();
      this.subscriptions.clear();
    });
    await keepReading({
      read: () => this.look().then(() => 'wait'),
      report: (trouble) => {
        const changed = trouble?.text !== this.trouble?.text;
        this.trouble = trouble;
        if (changed) this.onChange();
      },
      tickMilliseconds: LOOK_MILLISECONDS,
      nextTurn: () => this.poller.nextTurn(),
      signal,
    });
  }

  /** For one that is known to have begun, so that it need not wait for the next look, which also makes up for a failure. */
  async lookFor(id: Id): Promise<void> {
    if (this.running.has(id) || this.listed.has(id)) return;
    const execution = await readExecution(this.connection, id).catch(() => undefined);
    if (execution && execution.status !== Status.created) this.note(execution);
  }

  /** Takes in an execution as it now is, however that was learned. */
  private note(execution: Execution): void {
    const { id, status } = execution;
    const listed = this.listed.get(id);
    // A reply that was on its way while the run ended must not bring it back.
    if (listed && hasEnded(listed.status)) return;
    const before = this.running.get(id) ?? listed;
    if (hasEnded(status)) this.running.delete(id);
    else this.running.set(id, execution);
    if (!hasEnded(status)) this.subscribe(id);
    if (listed ? this.hasStatus(execution) : this.belongsInHistory(execution)) this.list(execution);
    else this.listed.delete(id);
    if (before?.status !== status) this.onChange(execution);
  }

  /** A page can be the first to tell of an end. Once that run is listed, nothing would take it off the live ones. */
  private async readPage(cursor: HistoryCursor | undefined): ReturnType<typeof readHistory> {
    const page = await readHistory(
      this.connection,
      { ...this.filter, statuses: this.filter.statuses ?? ENDED },
      cursor,
    );
    for (const run of page.executions) if (hasEnded(run.status) && this.running.has(run.id)) this.note(run);
    return page;
  }

  private async look(): Promise<void> {
    const began = Date.now();
    const seconds = (began - this.lastLook + LOOK_MILLISECONDS) / 1000;
    const changes = await recentChanges(this.connection, this.newest - TRAILING_IDS, seconds, MAX_CHANGES);
    if (changes.length === MAX_CHANGES) return this.load().then(() => this.onChange());
    this.lastLook = began;
    if (changes[0] && BigInt(changes[0].id) > this.newest) this.newest = BigInt(changes[0].id);
    // The oldest arrives first, so that it is also the first to leave.
    for (const execution of changes.toReversed()) this.note(execution);
    const kept = new Map([...this.running, ...this.listed]);
    for (const id of this.usualSeconds.keys()) if (!kept.has(id)) this.usualSeconds.delete(id);
    await this.addUsualSeconds([...kept.values()]);
  }

  private subscribe(id: Id): void {
    if (!this.isFollowed || this.subscriptions.has(id)) return;
    const listener = (event: StatusEvent): void => {
      const execution = this.running.get(id);
      if (event.kind === 'interrupted') return;
      if (event.kind === 'lost' || hasEnded(event.state.status)) this.subscriptions.delete(id);
      if (event.kind === 'state' && execution) this.note({ ...execution, ...event.state });
      else if (this.running.delete(id)) this.onChange();
    };
    this.subscriptions.set(id, this.poller.watch(id, listener));
  }

  private isOfPackage({ path }: Execution): boolean {
    return !this.filter.path || packageKey(this.filter.path) === packageKey(path);
  }

  private hasStatus({ status }: Execution): boolean {
    return (this.filter.statuses ?? ENDED).includes(status);
  }

  private belongsInHistory(execution: Execution): boolean {
    const { period } = this.filter;
    const time = execution.startTime ?? '';
    const isInPeriod =
      !period ||
      ('lastHours' in period
        ? (execution.elapsedSeconds ?? 0) <= period.lastHours * 3600
        : time >= period.since && time < period.until);
    return isInPeriod && this.hasStatus(execution) && this.isOfPackage(execution);
  }

  private list(execution: Execution): void {
    if (!this.listed.has(execution.id)) {
      this.arrivals.add(execution.id);
      const wait = Math.max(0, this.admittedAt + this.gatherMilliseconds - performance.now());
      this.admission ??= setTimeout(() => this.admit(), wait).unref();
    }
    this.listed.set(execution.id, execution);
  }

  /** New runs push others out, to the next page. None goes that has just come or is live, as it would come again. */
  private admit(): void {
    for (const id of this.listed.keys()) {
      if (this.listed.size <= this.capacity) break;
      if (this.arrivals.has(id) || this.running.has(id)) continue;
      this.listed.delete(id);
      if (BigInt(id) > (this.next?.upTo ?? 0n)) this.next = { after: this.next?.after ?? 0n, upTo: BigInt(id) };
    }
    this.arrivals.clear();
    [this.admittedAt, this.admission] = [performance.now(), undefined];
    this.onChange();
  }

  /** The lists are of use without their marks, so a failure only leaves these to the next look. */
  private async addUsualSeconds(executions: Execution[]): Promise<void> {
    const lacking = executions.filter(({ id }) => !this.usualSeconds.has(id)).slice(0, DURATIONS_PER_QUERY);
    const found = await readUsualSeconds(this.connection, lacking).catch(() => new Map<Id, undefined>());
    for (const [id, seconds] of found) this.usualSeconds.set(id, seconds);
    if ([...found.values()].some((seconds) => seconds !== undefined)) this.onChange();
  }
}
