/** The state of each task, container and child package of an execution, live or ended. */
import type { Connection, QueryParameter } from '../databases/connection';
import type { Row } from '../databases/query';
import { readExecution } from './execution';
import { EVENT_COLUMNS, LOG, MessageType, withoutRounds } from './log-message';
import { bigint, logQuery, optionalText, text, timeAsText, type Id } from './sql';
import { hasEnded } from './status';
import { instantOf } from './times';

/** `completed`: it ended, and no result was logged. `unfinished`: the execution ended while it ran. */
export type TaskState = 'running' | 'succeeded' | 'failed' | 'canceled' | 'completed' | 'unfinished';

/** All rounds of a loop count as one task. A task that never began has no result. */
export interface TaskResult {
  /** The execution path without rounds: `\NightlyLoad\Each file\Merge`. The first result is the package itself. */
  path: string;
  /** That of its latest round: `\NightlyLoad\Each file[7]\Merge`. */
  latestPath: string;
  name: string;
  /** 0 for the package. */
  depth: number;
  /** The file that holds it, which may be a child package: `NightlyLoad.dtsx`. */
  packageName?: string;
  /** Its place in that file: `\Package\Each file\Merge`, or `\Package` for a package. */
  packagePath?: string;
  /** `failed` when any round failed, unless it is running again. */
  state: TaskState;
  /** Rounds that have ended, and how many of them failed. */
  runs: number;
  failures: number;
  /** Milliseconds since 1970, on the server's clock. */
  start: number;
  /** Of the last round that ended. */
  end?: number;
  /** The start of the round that has not ended. */
  runningSince?: number;
  /** Summed over the rounds that ended. */
  milliseconds: number;
}

interface Moment {
  time: number;
  path: string;
}

interface Tally extends Pick<
  TaskResult,
  'packageName' | 'packagePath' | 'runs' | 'failures' | 'start' | 'milliseconds'
> {
  began?: Moment;
  ended?: Moment;
  result?: TaskState;
}

const RESULTS: TaskState[] = ['succeeded', 'failed', 'completed', 'canceled'];
const PAGE_SIZE = 5000;
/** The newest events are read again, because their task's name is written a moment after them. */
const OVERLAP = 10;
/** Scale Out workers send their events in bundles, not always in order. */
const OVERLAP_SECONDS = 30;

/** Reads only what is new on each call, and keeps one tally for a task however often it runs. */
export class TaskTracker {
  private readonly tallies = new Map<string, Tally>();
  /** Those that no event has named, each with its `executable_id`. */
  private readonly unnamed = new Map<Tally, Id>();
  private statisticsCursor: Id = '0';
  private eventCursor: Id = '0';
  /** For Scale Out events, which have no id. */
  private timeCursor: { time: string; overlap: number } | undefined;
  private hasCaughtUp = false;

  constructor(
    private readonly connection: Connection,
    private readonly id: Id,
  ) {}

  /**
   * Reads one page. False when there is more to read at once. A read that fails can be repeated.
   * Once it has caught up, a call costs two queries: names that no event gave take the events' place in the next call.
   */
  async advance(): Promise<boolean> {
    const owesNames = this.hasCaughtUp && this.unnamed.size > 0;
    if (!(await this.readStatistics())) return false;
    // Statistics are written as a task ends, so only events tell what has begun. The package is the last to end.
    const isOver = [...this.tallies].some(([path, { runs }]) => runs > 0 && parentOf(path) === '');
    const wantsEvents = !isOver && !owesNames;
    if (wantsEvents && !(await this.readEvents())) return false;
    if (!wantsEvents || !this.hasCaughtUp) await this.readNames();
    this.hasCaughtUp = true;
    return true;
  }

  /** Parents come before their children, and siblings in the order of starting. */
  results(isLive: boolean): TaskResult[] {
    const children = new Map<string, [string, Tally][]>();
    for (const entry of this.tallies) {
      const parent = parentOf(entry[0]);
      if (!children.get(parent)?.push(entry)) children.set(parent, [entry]);
    }
    const below = (parent: string, depth: number): TaskResult[] =>
      (children.get(parent) ?? [])
        .sort(([, a], [, b]) => a.start - b.start)
        .flatMap(([path, tally]) => [toResult(path, tally, depth, isLive), ...below(path, depth + 1)]);
    return below('', 0);
  }

  private async readStatistics(): Promise<boolean> {
    const rows = await this.read(
      `SELECT TOP (${PAGE_SIZE}) statistics_id, executable_id, execution_path, execution_duration, execution_result,
              ${timeAsText('start_time')} AS start_text, ${timeAsText('end_time')} AS end_text
       FROM catalog.executable_statistics WITH (NOLOCK)
       WHERE execution_id = @id AND statistics_id > @after ORDER BY statistics_id`,
      bigint('after', this.statisticsCursor),
    );
    for (const row of rows) {
      const path = String(row['execution_path']);
      const start = instantOf(String(row['start_text']));
      const tally = this.tallyOf(path, start);
      if (!tally.packagePath) this.unnamed.set(tally, String(row['executable_id']));
      tally.runs++;
      tally.result = RESULTS[Number(row['execution_result'])];
      if (tally.result === 'failed') tally.failures++;
      tally.milliseconds += Number(row['execution_duration']);
      tally.ended = later(tally.ended, { path, time: instantOf(String(row['end_text'])) });
      this.statisticsCursor = String(row['statistics_id']);
    }
    return rows.length < PAGE_SIZE;
  }

  private async readEvents(): Promise<boolean> {
    const events = `${EVENT_COLUMNS} FROM ${LOG} AND message_type IN (${MessageType.preExecute}, ${MessageType.postExecute})`;
    const { timeCursor } = this;
    const rows = timeCursor
      ? await this.read(
          `SELECT TOP (${PAGE_SIZE}) WITH TIES ${events}
           AND message_time > DATEADD(second, -${timeCursor.overlap}, CAST(@time AS datetimeoffset(7))) ORDER BY message_time`,
          text('time', timeCursor.time),
        )
      : await this.read(
          `SELECT TOP (${PAGE_SIZE}) ${events} AND (event_message_id > @after OR event_message_id IS NULL) ORDER BY event_message_id`,
          bigint('after', this.eventCursor),
        );
    if (!timeCursor && rows.some((row) => row['event_message_id'] === null)) {
      this.timeCursor = { time: '1900-01-01 00:00:00 +00:00', overlap: 0 };
      return false;
    }
    for (const row of rows.filter((each) => each['execution_path'])) {
      const moment = { path: String(row['execution_path']), time: instantOf(String(row['time_text'])) };
      const tally = this.tallyOf(moment.path, moment.time);
      this.name(tally, row);
      const edge = row['message_type'] === MessageType.preExecute ? 'began' : 'ended';
      tally[edge] = later(tally[edge], moment);
    }
    const isLast = rows.length < PAGE_SIZE;
    if (timeCursor) {
      const time = optionalText(rows.at(-1)?.['time_text']) ?? timeCursor.time;
      this.timeCursor = { time, overlap: isLast ? OVERLAP_SECONDS : 0 };
    } else this.eventCursor = optionalText(rows.at(-1 - OVERLAP)?.['event_message_id']) ?? this.eventCursor;
    return isLast;
  }

  /** Also makes the tallies of its containers, of which a low logging level says nothing until they end. */
  private tallyOf(executionPath: string, start: number): Tally {
    const path = withoutRounds(executionPath);
    for (let each = path; each !== ''; each = parentOf(each)) {
      const known = this.tallies.get(each);
      if (known && known.start <= start) break;
      this.tallies.set(each, Object.assign(known ?? { runs: 0, failures: 0, milliseconds: 0 }, { start }));
    }
    return this.tallies.get(path)!;
  }

  private async readNames(): Promise<void> {
    if (this.unnamed.size === 0) return;
    const rows = await this.read(
      'SELECT executable_id, package_name, package_path FROM catalog.executables WITH (NOLOCK) WHERE execution_id = @id',
    );
    const byId = new Map(rows.map((row) => [String(row['executable_id']), row]));
    for (const [tally, id] of this.unnamed) this.name(tally, byId.get(id));
  }

  private name(tally: Tally, row: Row | undefined): void {
    tally.packageName ??= optionalText(row?.['package_name']);
    tally.packagePath ??= optionalText(row?.['package_path']);
    this.unnamed.delete(tally);
  }

  private read(sql: string, ...parameters: QueryParameter[]): Promise<Row[]> {
    return logQuery(this.connection, this.id, sql, ...parameters);
  }
}

/** An event handler, `\Load\Merge.EventHandlers[OnError]`, counts as a child of its task. */
function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('\\'), path.lastIndexOf('.EventHandlers['), 0));
}

function later(known: Moment | undefined, moment: Moment): Moment {
  return known && known.time > moment.time ? known : moment;
}

function toResult(path: string, tally: Tally, depth: number, isLive: boolean): TaskResult {
  const { began, ended, result, ...counts } = tally;
  // A round can begin in the same tick of the clock as the one before it ends.
  const isOpen =
    !ended || (began && (began.time > ended.time || (began.time === ended.time && began.path !== ended.path)));
  const outcome = counts.failures > 0 ? 'failed' : (result ?? 'completed');
  return {
    ...counts,
    path,
    latestPath: (isOpen ? began : ended)?.path ?? path,
    name: path.slice(parentOf(path).length).replace(/^\\|^\.EventHandlers\[(\w+)\]$/, '$1'),
    depth,
    state: isOpen ? (isLive ? 'running' : 'unfinished') : outcome,
    end: ended?.time,
    runningSince: isOpen ? (began?.time ?? counts.start) : undefined,
    milliseconds: counts.runs === 0 && ended && began && !isOpen ? ended.time - began.time : counts.milliseconds,
  };
}

/** All of them at once. To follow a live execution, keep a `TaskTracker`. */
export async function readTaskResults(connection: Connection, id: Id): Promise<TaskResult[]> {
  const { status } = await readExecution(connection, id);
  const tracker = new TaskTracker(connection, id);
  while (!(await tracker.advance()));
  return tracker.results(!hasEnded(status));
}
