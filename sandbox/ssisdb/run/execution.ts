/** The life of a simulated run, from Pending to its terminal status. */
import { addAbortListener, setMaxListeners } from 'node:events';
import { messageOf } from '../../../core/errors';
import type { Caller } from '../../plugin';
import type { Catalog } from '../catalog';
import { Status } from '../codes';
import { loggingOf } from '../logging';
import { logServerError } from '../messages';
import { SERVER_NAME, setStatus, type Execution, type Operation } from '../operations';
import { pause, type Pause } from '../pauses';
import { WORKER_ACCOUNT, type Worker } from '../scale-out';
import { runPackage } from './control-flow';
import { RunLog } from './log';
import { parseOverrides } from './overrides';

/** What every package and task of one run shares. */
export interface Run {
  catalog: Catalog;
  execution: Execution;
  /** Whom its connections sign in as. */
  account: Caller;
  machine: string;
  log: RunLog;
  signal: AbortSignal;
  /** Ends early when the run is halted. */
  pause(kind: Pause): Promise<void>;
}

export function newRun(catalog: Catalog, execution: Execution, log: RunLog, worker?: Worker): Run {
  const { signal } = execution.halt;
  const [account, machine] = worker ? [WORKER_ACCOUNT, worker.machine] : [execution.caller, SERVER_NAME];
  return { catalog, execution, account, machine, log, signal, pause: (kind) => pause(catalog, kind, signal) };
}

/**
 * Does an operation's work, which gives whether it succeeded, and records the outcome.
 * Never rejects: what goes wrong outside a task is logged, and fails the operation.
 */
export async function carryOut(catalog: Catalog, operation: Operation, work: () => Promise<boolean>): Promise<void> {
  const { halt } = operation;
  setMaxListeners(0, halt.signal);
  const closing = addAbortListener(catalog.host.closing, () => halt.abort());
  const succeeded = await work().catch((error: unknown) => {
    logServerError(catalog, operation.id, operation.caller.login, messageOf(error));
    return false;
  });
  closing[Symbol.dispose]();
  if (!halt.signal.aborted) setStatus(catalog, operation, succeeded ? Status.Succeeded : Status.Failed);
}

async function attempt(catalog: Catalog, execution: Execution, count: number): Promise<boolean> {
  const { signal } = execution.halt;
  setStatus(catalog, execution, Status.Pending, execution.workers && { machine_name: '' });
  await pause(catalog, 'pending', signal);
  const worker = execution.workers && (await catalog.scaleOut.take(execution.workers, signal));
  if (signal.aborted) return false;
  const place = worker ? { worker_agent_id: worker.id, machine_name: worker.machine } : { process_id: process.pid };
  setStatus(catalog, execution, Status.Running, { ...place, executed_count: count });
  const log = new RunLog(catalog, execution, loggingOf(catalog, execution), { fromWorker: !!worker });
  const run = newRun(catalog, execution, log, worker);
  const overrides = parseOverrides(execution);
  return (await runPackage(run, execution.entry, execution.parameters, { overrides })) === 'Success';
}

/** Only Scale Out tries again, under the same id. */
export function runExecution(catalog: Catalog, execution: Execution, retries: number): Promise<void> {
  return carryOut(catalog, execution, async () => {
    const attempts = execution.workers ? retries + 1 : 1;
    for (let count = 1; count <= attempts && !execution.halt.signal.aborted; count++) {
      if (await attempt(catalog, execution, count)) return true;
    }
    return false;
  });
}

/** Takes an operation that is Stopping on to Canceled. */
export function stopWork(catalog: Catalog, operation: Operation): void {
  operation.halt.abort();
  void pause(catalog, 'stopping').then(() => {
    if (operation.status === Status.Stopping && !catalog.host.closing.aborted)
      setStatus(catalog, operation, Status.Canceled);
  });
}
