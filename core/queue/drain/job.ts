/** What a drain is handed: a way to run one item. */
import type { Id } from '../../catalog/sql';
import type { Lease } from './lease';

export interface RecordedExecution {
  id: Id;
  /** Tells it from an execution with the same id in another catalog, or in a restored one. */
  created: string;
}

export interface Task {
  id: string;
  assignment: string | null;
  /** One that an earlier drain prepared, and perhaps started, for this same attempt. */
  execution?: RecordedExecution;
  lease: Lease;
  /** The user wants the work stopped at once. */
  stop: AbortSignal;
  /** Must give true before the execution is started. False means that the item is no longer this drain's. */
  record(execution: RecordedExecution): Promise<boolean>;
  print(text: string, isError?: boolean): void | Promise<void>;
}

export type Outcome =
  | { kind: 'done' }
  /** A `fault`, here and below, would meet every other item too, so it ends the drain. */
  | { kind: 'failed'; error: string; fault?: unknown }
  /** It may have half run. `repeatable` for a script, unless a person stopped it. */
  | { kind: 'interrupted'; error: string; repeatable?: boolean }
  /** Nothing ran. */
  | { kind: 'untouched'; fault?: unknown }
  /** Its execution may be running, and is left for the next drain to follow. */
  | { kind: 'left'; fault?: unknown };

export interface Job {
  /** `package Folder/Project/Load.dtsx` or `script load.hplsql`. */
  name: string;
  kind: 'package' | 'script';
  /** Gives the reason why an item must not run beside those that this was asked about before. */
  clash?: (item: Pick<Task, 'id' | 'assignment'>) => string | undefined;
  run(task: Task): Promise<Outcome>;
  /** No item is waiting, so what is kept ready for the next ones can go. */
  trim?(): void;
  close(): void;
}
