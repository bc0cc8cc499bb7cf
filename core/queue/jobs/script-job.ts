/** Runs a script for each item, in processes that are kept for later items. */
import path from 'node:path';
import type { SqlServerSettings } from '../../databases/sqlserver/settings';
import { ChildEndedError } from '../../process/child';
import type { ItemEnd, ItemScript } from '../../run/items/service';
import type { Job, Outcome, Task } from '../drain/job';
import { persistFor } from '../drain/patience';
import { ItemHosts, type Host } from './item-hosts';

/** How long a cancelled script has to stop before its process is ended. */
const CANCEL_MILLISECONDS = 20_000;
/** One item may have a database of its own. After this many in a row, the rest would only fail too, and lock the account. */
const MOST_REFUSALS = 3;

/** `settings` is asked for each T-SQL item, since a token may have been renewed. */
export async function scriptJob(script: ItemScript, settings?: () => Promise<SqlServerSettings>): Promise<Job> {
  const hosts = new ItemHosts();
  await hosts
    .use((host) => host.call('check', script))
    .catch((error: unknown) => {
      hosts.close();
      throw error;
    });
  let refusals = 0;
  return {
    name: `script ${path.basename(script.file)}`,
    kind: 'script',
    async run(task) {
      try {
        const outcome = await persistFor(task, () =>
          hosts.use(async (host) => runOn(host, script, await settings?.(), task)),
        );
        refusals = outcome.kind === 'failed' && outcome.fault ? refusals + 1 : 0;
        return outcome.kind === 'failed' && refusals < MOST_REFUSALS ? { ...outcome, fault: undefined } : outcome;
      } catch (fault) {
        return { kind: 'untouched', fault };
      }
    },
    trim: () => hosts.trim(1),
    close: () => hosts.close(),
  };
}

/** Rejects only when the script has not begun. */
async function runOn(
  host: Host,
  script: ItemScript,
  settings: SqlServerSettings | undefined,
  task: Task,
): Promise<Outcome> {
  const { id, assignment, lease, stop } = task;
  if (stop.aborted || lease.lapsed) return { kind: 'untouched' };
  const cancel = new AbortController();
  let overdue: NodeJS.Timeout | undefined;
  const end = (): void => {
    cancel.abort();
    overdue ??= setTimeout(() => host.kill(), CANCEL_MILLISECONDS);
  };
  for (const signal of [stop, lease.lost]) signal.addEventListener('abort', end);
  lease.onRenewed = (deadlines) => void host.call('extend', deadlines).catch(() => {});
  try {
    const ending = await host.call(
      'run',
      { script, settings, id, assignment, deadlines: lease.deadlines },
      { signal: cancel.signal, onEvent: ({ text, isError }) => task.print(text, isError) },
    );
    return outcomeOf(ending, stop.aborted);
  } catch (error) {
    if (!(error instanceof ChildEndedError)) throw error;
    return interruption(`The script's process ended (${error.message})`, !stop.aborted);
  } finally {
    clearTimeout(overdue);
    lease.onRenewed = undefined;
    for (const signal of [stop, lease.lost]) signal.removeEventListener('abort', end);
  }
}

function outcomeOf({ outcome, error, wasRefused }: ItemEnd, wasStopped: boolean): Outcome {
  switch (outcome) {
    case 'succeeded':
      return { kind: 'done' };
    case 'notStarted':
      return { kind: 'untouched' };
    case 'failed':
      return { kind: 'failed', error: error ?? 'The script failed.', fault: wasRefused ? new Error(error) : undefined };
    case 'cancelled':
      return interruption(wasStopped ? 'The drain was stopped' : 'The lease could not be renewed in time', !wasStopped);
    case 'unknown':
      return { kind: 'interrupted', error: error ?? 'The connection was lost.', repeatable: !wasStopped };
  }
}

function interruption(cause: string, repeatable: boolean): Outcome {
  return { kind: 'interrupted', error: `${cause}, so the script may have half run.`, repeatable };
}
