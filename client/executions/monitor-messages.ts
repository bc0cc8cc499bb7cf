/** What the extension and the monitor page tell each other. */
import type { PackagePath } from '../../core/catalog/browse';
import type { Comparison } from '../../core/catalog/comparison';
import type { PlottedRun } from '../../core/catalog/durations';
import type { Execution } from '../../core/catalog/execution';
import type { Trouble } from '../../core/catalog/keep-reading';
import type { LogFilter } from '../../core/catalog/log-filter';
import type { LogPage, LogPlace } from '../../core/catalog/log-pages';
import type { ContextEntry, RootError } from '../../core/catalog/root-error';
import type { RowCounts } from '../../core/catalog/row-counts';
import type { Id } from '../../core/catalog/sql';
import type { TaskResult } from '../../core/catalog/task-results';
import type { UsedValue } from '../../core/catalog/used-values';

/** What finds an execution again after a reload of the window. */
export interface SavedExecution {
  server: { name: string; address: string };
  executionId: Id;
  path: PackagePath;
}

export interface SavedPage {
  execution: SavedExecution;
  tab: Tab;
  filter: LogFilter;
}

export interface Summary extends SavedExecution {
  production: boolean;
  execution?: Execution;
  usualSeconds?: number;
  usesCheckpoints?: boolean;
  trouble?: Trouble;
}

export interface Failure {
  error?: RootError;
  /** Absent until it has been read. */
  context?: ContextEntry[];
  /** The log is whole, so no error is still to come. */
  isFinal: boolean;
}

/** The tabs that are read only when they are chosen. */
export type Details =
  | { tab: 'parameters'; values: UsedValue[] }
  | ({ tab: 'rows' } & RowCounts)
  | { tab: 'durations'; runs: PlottedRun[] }
  | { tab: 'compare'; comparison?: Comparison };

export type Tab = 'log' | Details['tab'];

export type ToMonitor =
  | { kind: 'view'; tab: Tab; filter: LogFilter }
  | { kind: 'summary'; summary: Summary }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'tasks'; tasks: TaskResult[]; isFinal: boolean }
  /** `request` counts the pages that were asked for, so that an update can be told from another page. */
  | { kind: 'log'; page: LogPage; place: LogPlace; request: number; isFinal: boolean }
  | { kind: 'details'; details: Details };

export type MonitorCommand =
  'stopExecution' | 'rerun' | 'editAndRerun' | 'restartFromCheckpoint' | 'startOver' | 'showJobs';
type TaskPlace = Pick<RootError, 'taskPath' | 'packageName' | 'packagePath'>;

export type FromMonitor =
  | { kind: 'ready' | 'refresh' | 'readContext' | 'copyError' | 'saveLog' }
  | { kind: 'command'; command: MonitorCommand }
  | { kind: 'showPackage'; place?: TaskPlace; openSql?: boolean }
  | { kind: 'showExecution'; id: Id }
  | { kind: 'tab'; tab: Tab }
  | { kind: 'filter'; filter: LogFilter }
  | { kind: 'page'; place: LogPlace }
  /** Whether the log is scrolled to its end. */
  | { kind: 'atEnd'; isAtEnd: boolean };
