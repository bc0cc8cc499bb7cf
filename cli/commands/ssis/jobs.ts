/** The SQL Agent jobs that run a package. */
import {
  describeJobStart,
  describeNoJobs,
  findJobSteps,
  formatStep,
  samePackage,
  stepsAfter,
  type JobEntry,
} from '../../../core/catalog/agent-jobs';
import {
  followJob,
  startJob,
  UNSEEN_EXECUTIONS,
  UnknownJobStartError,
  type JobEvent,
} from '../../../core/catalog/agent-run';
import { formatPackagePath, type PackagePath } from '../../../core/catalog/browse';
import { cancellable } from '../../../core/catalog/cancellable';
import { sameName } from '../../../core/catalog/names';
import type { Id } from '../../../core/catalog/sql';
import { Status, STATUS_NAMES } from '../../../core/catalog/status';
import { StatusPoller } from '../../../core/catalog/status-poller';
import type { Connection } from '../../../core/databases/connection';
import { messageOf } from '../../../core/errors';
import { Exit, OutcomeUnknownError, UsageError } from '../../exit';
import { follow } from './follow';
import { printJson, printLines } from './output';
import type { StartOptions } from './start';
import { onInterrupt, withTimeout } from './waiting';

export interface JobOptions extends StartOptions {
  job?: string | true;
  step?: string;
}

const formatEntry = ({ job, step }: JobEntry): string => `${job.name}, ${formatStep(step)}`;

function entryAsJson(entry: JobEntry): object {
  const { job, step } = entry;
  const following = stepsAfter(entry).map(({ number, name }) => ({ step: number, stepName: name }));
  return { job: job.name, step: step.number, stepName: step.name, following };
}

export async function listJobs(connection: Connection, path?: PackagePath, json = false): Promise<void> {
  const entries = await findJobSteps(connection, path);
  if (entries.length === 0) console.error(describeNoJobs(path));
  const asJson = (entry: JobEntry): object => {
    const { enabled, running, lastRun } = entry.job;
    return { ...entryAsJson(entry), path: formatPackagePath(entry.step.runs!.path), enabled, running, lastRun };
  };
  if (json) return printJson(entries.map(asJson));
  const asLines = (entry: JobEntry): string[] => [
    `${formatEntry(entry)}: ${formatPackagePath(entry.step.runs!.path)}`,
    ...describeJobStart(entry).map((line) => `  ${line}`),
  ];
  await printLines(entries.flatMap(asLines));
}

/** `step` is any step of the job, by number or name. Without it, the job starts at the step that runs the package. */
function chooseJob(entries: JobEntry[], { job: name = true, step }: JobOptions): JobEntry {
  const named = entries.filter(({ job }) => name === true || sameName(job.name, name));
  const [entry] = named;
  const isClear = named.every((each) => each === entry || (step !== undefined && each.job === entry?.job));
  if (!entry || !isClear)
    throw new UsageError(`Choose with --job NAME and --step NUMBER among: ${entries.map(formatEntry).join('; ')}.`);
  if (step === undefined) return entry;
  const { job } = entry;
  const chosen =
    job.steps.find(({ number }) => String(number) === step) ?? job.steps.find((each) => sameName(each.name, step));
  if (!chosen) throw new UsageError(`${job.name} has no step ${step}. It has ${job.steps.map(formatStep).join(', ')}.`);
  return { job, step: chosen };
}

/** With `own`, the steps that may have started an earlier execution, any other job has to be named. */
export async function runJob(
  connection: Connection,
  path: PackagePath,
  options: JobOptions,
  own?: JobEntry[],
): Promise<void> {
  const isOwn = options.job === true && own !== undefined;
  const entries = isOwn && own.length > 0 ? own : await findJobSteps(connection, path);
  if (entries.length === 0) throw new Error(describeNoJobs(path));
  if (isOwn && own.length === 0) {
    const known = entries.map(formatEntry).join('; ');
    throw new UsageError(`No job is known to have started that execution. To start another, name it: ${known}.`);
  }
  const entry = chooseJob(entries, options);
  const report = (lines: string[], json: object = {}): Promise<void> =>
    options.json ? printJson({ ...entryAsJson(entry), ...json }) : printLines(lines);
  const executions: { id: Id; path: string; status?: Status; statusName?: string }[] = [];
  const unknown = async (message: string): Promise<never> => {
    await report([], { outcome: 'Unknown', executions });
    throw new OutcomeUnknownError(message);
  };
  if (options.dryRun) return report(describeJobStart(entry));
  const interrupt = onInterrupt();
  const refuseIfInterrupted = (): void => {
    if (interrupt.aborted) throw new Error('Interrupted. Nothing was started.');
  };
  const started = await startJob(connection, entry, refuseIfInterrupted).catch((error: unknown) =>
    error instanceof UnknownJobStartError ? unknown(error.message) : Promise.reject(error),
  );
  if (!options.wait || !options.json) await report(describeJobStart(entry));
  if (!options.wait) return;

  const signal = withTimeout(interrupt, options.timeout);
  const poller = new StatusPoller(cancellable(connection, signal));
  let lastStatus: Status | undefined;
  let end: Extract<JobEvent, { kind: 'ended' }> | undefined;
  try {
    for await (const event of followJob(cancellable(connection, signal), started, signal)) {
      if (event.kind === 'ended') end = event;
      else {
        const { id } = event;
        executions.push({ id, path: formatPackagePath(event.path) });
        if (!options.json) {
          await printLines([`The job started ${formatPackagePath(event.path)} as execution ${id}.`]);
          await follow(connection, id, { signal });
        }
        const { status } = await poller.waitForEnd(id, signal);
        Object.assign(executions.at(-1)!, { status, statusName: STATUS_NAMES[status] });
        if (samePackage(event.path, path)) lastStatus = status;
      }
    }
  } catch (error) {
    const reason = messageOf(signal.reason ?? error);
    return unknown(`${reason} The job ${entry.job.name} was not stopped, and its outcome is unknown.`);
  }

  const { outcome, message } = end!;
  if (executions.length === 0) console.error(UNSEEN_EXECUTIONS);
  await report([`Job ${entry.job.name}: ${outcome}. ${message ?? ''}`.trim()], { outcome, message, executions });
  // A job can be set to pass over a failed step, or to try it again.
  const succeeded = outcome === 'Succeeded' && (lastStatus ?? Status.succeeded) === Status.succeeded;
  process.exitCode = succeeded ? Exit.success : Exit.failed;
}
