/** Which of a run's errors the package got past. The catalog marks none as handled, so it is told from what followed. */
import type { Connection } from '../databases/connection';
import { EVENT_COLUMNS, LOG, MessageType, toLogMessage, withoutRounds, type LogMessage } from './log-message';
import { logQuery, optionalText, type Id } from './sql';
import { readTaskResults, type TaskResult } from './task-results';
import { instantOf } from './times';

/** DTS_W_MAXIMUMERRORCOUNTREACHED. In any language it gives "(errors counted)" and then "(MaximumErrorCount)". */
const LIMIT_REACHED = 0x80019002 | 0;
const NEWEST_READ = 2000;
const FAILURE_HANDLER = /\.EventHandlers\[On(Error|TaskFailed)\]/;

const isWithin = (path: string, outer: string): boolean =>
  path.startsWith(outer) && /^($|[\\[]|\.EventHandlers\[)/.test(path.slice(outer.length));

interface Evidence {
  error: LogMessage;
  /** The path of the task that it is about, with its rounds. */
  owner: string;
  /** When that task ended. */
  end: number;
  /** The task or a container around it succeeded, or the task ran again in a later round. */
  wasSurvived: boolean;
  /** An OnError handler ran below the package, where it can keep the error from counting. */
  hadHandler: boolean;
}

function evidenceOf(errors: LogMessage[], tasks: TaskResult[]): Evidence[] {
  const handlers = tasks.filter(({ path }) => path.endsWith('.EventHandlers[OnError]'));
  const guarded = new Set(handlers.map(({ path }) => path.slice(0, path.lastIndexOf('.'))));
  let owner = '';
  return errors
    .toReversed()
    .map((error) => {
      // A connection's error is logged under the package, just ahead of the error of the task that used it.
      if (!error.taskPath || !isWithin(owner, error.taskPath)) owner = error.taskPath ?? '';
      const path = withoutRounds(owner);
      const around = tasks.filter((each) => isWithin(path, each.path));
      const task = around.find((each) => each.path === path);
      const ranAgain = owner !== path && task !== undefined && task.latestPath !== owner;
      return {
        error,
        owner,
        end: task?.end ?? Infinity,
        wasSurvived: ranAgain || around.some(({ state }) => state === 'succeeded'),
        hadHandler: around.some((each) => each.depth > 0 && guarded.has(each.path)),
      };
    })
    .reverse();
}

/** The first error that counts, when the package got past earlier ones. Where that is in doubt, none is passed over. */
export async function firstAfterHandled(connection: Connection, id: Id): Promise<LogMessage | undefined> {
  const rows = await logQuery(
    connection,
    id,
    `SELECT TOP (${NEWEST_READ}) ${EVENT_COLUMNS}, CASE WHEN message_code = ${LIMIT_REACHED} THEN message END AS message
     FROM ${LOG} AND (message_type = ${MessageType.error} OR message_code = ${LIMIT_REACHED})
     ORDER BY message_time DESC, event_message_id DESC`,
  );
  const messages = rows.map((row) => toLogMessage(row, optionalText(row['event_message_id']) ?? ''));
  const tasks = await readTaskResults(connection, id);
  const verdict = messages.find(({ severity, taskPath }) => severity === 'warning' && taskPath === tasks[0]?.path);
  const [counted, allowed] = [...(verdict?.text.matchAll(/\((\d+)\)/g) ?? [])].slice(-2).map(([, n]) => Number(n));
  const errors = messages.filter(
    ({ severity, taskPath = '' }) => severity === 'error' && !FAILURE_HANDLER.test(taskPath),
  );
  const all = evidenceOf(errors.reverse(), tasks);

  const isHandled = ({ owner, end, wasSurvived, hadHandler }: Evidence, index: number): boolean => {
    const later = all.slice(index).filter((each) => each.owner !== owner && !each.wasSurvived);
    // It stays the cause when the package would not have failed without it.
    if (later.length < (counted && allowed ? Math.max(counted - allowed + 1, 1) : 1)) return false;
    if (wasSurvived) return true;
    if (!allowed || end > instantOf(later[0]!.error.time)) return false;
    // Some error was allowed or not counted. It is this one, unless only a later one had a handler to stop it.
    return allowed > 1 || hadHandler || !later.some((each) => each.hadHandler);
  };
  const index = all.findIndex((each, i) => !isHandled(each, i));
  return index > 0 ? all[index]!.error : undefined;
}
