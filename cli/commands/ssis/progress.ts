import { clearLine, cursorTo } from 'node:readline';
import type { Execution } from '../../../core/catalog/execution';
import { hasEnded, STATUS_NAMES } from '../../../core/catalog/status';
import { TaskTracker } from '../../../core/catalog/task-results';
import { formatDuration } from '../../../core/catalog/times';
import { keepReading } from '../../../core/catalog/keep-reading';
import { cancellable } from '../../../core/catalog/cancellable';
import type { Connection } from '../../../core/databases/connection';
import { printable } from '../../../core/printable';

const TASK_MILLISECONDS = 1000;

/** The last line of a terminal: the status, the time and the running tasks. Elsewhere it writes and reads nothing. */
export class ProgressLine {
  private readonly ending = new AbortController();
  private tasks: string[] | undefined;
  private isShown = false;

  constructor(private readonly connection: Connection) {}

  show({ id, status, elapsedSeconds }: Execution): void {
    if (!process.stderr.isTTY) return;
    this.clear();
    if (hasEnded(status)) return;
    if (!this.tasks) this.followTasks(id);
    const time = elapsedSeconds === undefined ? '' : formatDuration(elapsedSeconds);
    const line = [`${STATUS_NAMES[status]} #${id}`, time, this.tasks?.join(', ')].filter(Boolean).join(' | ');
    process.stderr.write(printable(line).slice(0, (process.stderr.columns || 80) - 1));
    this.isShown = true;
  }

  /** Before anything else is written. */
  clear(): void {
    if (!this.isShown) return;
    cursorTo(process.stderr, 0);
    clearLine(process.stderr, 0);
    this.isShown = false;
  }

  end(): void {
    this.ending.abort();
    this.clear();
  }

  private followTasks(id: string): void {
    const { signal } = this.ending;
    const tracker = new TaskTracker(cancellable(this.connection, signal), id);
    this.tasks = [];
    const read = async (): Promise<'more' | 'wait'> => {
      if (!(await tracker.advance())) return 'more';
      const running = tracker.results(true).filter(({ state }) => state === 'running');
      this.tasks = running.filter(({ depth }, i) => (running[i + 1]?.depth ?? 0) <= depth).map(({ name }) => name);
      return 'wait';
    };
    void keepReading({ read, report: () => undefined, tickMilliseconds: TASK_MILLISECONDS, signal });
  }
}
