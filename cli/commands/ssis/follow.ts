/** Following an execution to its end, for every command that does. */
import { formatPackagePath } from '../../../core/catalog/browse';
import { cancellable } from '../../../core/catalog/cancellable';
import type { Execution } from '../../../core/catalog/execution';
import type { LogFilter } from '../../../core/catalog/log-filter';
import { bareText, formatMessage, type LogMessage } from '../../../core/catalog/log-message';
import { LogTail } from '../../../core/catalog/log-tail';
import { CRASH_ADVICE, headingOf, type RootError } from '../../../core/catalog/root-error';
import type { Id } from '../../../core/catalog/sql';
import { hasEnded, hasFailed, Status, STATUS_NAMES } from '../../../core/catalog/status';
import { isoTime } from '../../../core/catalog/times';
import { watchExecution } from '../../../core/catalog/watch';
import type { Connection } from '../../../core/databases/connection';
import { messageOf } from '../../../core/errors';
import { Exit, OutcomeUnknownError } from '../../exit';
import { print } from '../../output';
import { printable } from '../../../core/printable';
import { toJson } from './output';
import { ProgressLine } from './progress';
import { withTimeout } from './waiting';

export interface FollowOptions {
  signal: AbortSignal;
  /** In seconds. */
  timeout?: number;
  /** One object at the end, in place of the log and the last line. */
  json?: boolean;
  /** Which messages to print, and nothing else on stdout. With `json`, each is an object on a line. False prints none. */
  log?: LogFilter | false;
  /** The id was typed, so a refusal before any status was read is a failure and not an unknown outcome. */
  mayBeMissing?: boolean;
}

const GIVE_UP_SECONDS = 60;

export function printMessages(messages: LogMessage[], json: boolean | undefined): Promise<void> {
  const asJson = ({ time, severity, source, taskPath, packageName, text }: LogMessage): string =>
    toJson({ time: isoTime(time), severity, source, taskPath, package: packageName, text });
  return print(messages.map((message) => (json ? asJson(message) : formatMessage(message))));
}

/** Every key is always there, as null when it has no value. */
export function printOutcome(id: Id, execution: Execution | undefined, error: RootError | undefined): Promise<void> {
  const outcome = {
    id,
    path: execution && formatPackagePath(execution.path),
    status: execution?.status,
    statusName: execution && STATUS_NAMES[execution.status],
    ended: execution !== undefined && hasEnded(execution.status),
    startTime: execution?.startTime && isoTime(execution.startTime),
    endTime: execution?.endTime && isoTime(execution.endTime),
    elapsedSeconds: execution?.elapsedSeconds,
    environment: execution?.environment,
    executedAs: execution?.executedAs,
    error: error && {
      time: isoTime(error.time),
      taskPath: error.taskPath,
      code: error.code,
      text: error.text,
      advice: error.doubleHop,
    },
  };
  return print([toJson(outcome, 2, (_, value) => value ?? null)]);
}

/** Says why an ended execution failed, and sets the exit status. Only Succeeded is a success. */
export function concludeWith(status: Status, error: RootError | undefined): void {
  if (hasFailed(status)) {
    console.error(error ? printable(`${headingOf(error)}: ${bareText(error)}`) : 'No error was logged.');
    if (status === Status.endedUnexpectedly) console.error(CRASH_ADVICE);
    if (error?.doubleHop) console.error(error.doubleHop);
  }
  if (status !== Status.succeeded) process.exitCode = Exit.failed;
}

/** Prints an execution's log as it grows, sets the exit status by its outcome, and gives its last status. */
export async function follow(connection: Connection, id: Id, options: FollowOptions): Promise<Status> {
  const { json, timeout, log } = options;
  const signal = withTimeout(options.signal, timeout);
  const source = cancellable(connection, signal);
  const printsLog = log === undefined ? !json : log !== false;
  const subject = printsLog ? new LogTail(source, id, log || {}) : { connection: source, id };
  const progress = new ProgressLine(connection);
  const say = (line: string): Promise<void> | void => (log ? console.error(line) : json ? undefined : print([line]));
  let execution: Execution | undefined;
  let rootError: RootError | undefined;
  let interruptedAt: number | undefined;
  let failure: string | undefined;

  try {
    for await (const event of watchExecution(subject, signal)) {
      progress.clear();
      if (event.kind === 'log') await printMessages(event.added, json);
      else if (event.kind === 'rootError') rootError = event.error;
      else if (event.kind === 'resumed') {
        console.error('Reconnected.');
        interruptedAt = undefined;
      } else if (event.kind === 'execution') {
        const { status } = event.execution;
        if (status !== execution?.status && !hasEnded(status)) await say(`Status: ${STATUS_NAMES[status]}`);
        execution = event.execution;
      } else {
        // Someone who gave a time-out has said how long an outage may last.
        const patience = timeout === undefined ? `for ${GIVE_UP_SECONDS} seconds` : 'until the time-out';
        if (interruptedAt === undefined) console.error(printable(`${event.reason} Trying again ${patience}.`));
        interruptedAt ??= performance.now();
        if (timeout === undefined && performance.now() - interruptedAt > GIVE_UP_SECONDS * 1000)
          throw new Error(event.reason);
      }
      if (execution && interruptedAt === undefined) progress.show(execution);
    }
  } catch (error) {
    if (options.mayBeMissing && !execution && !signal.aborted && interruptedAt === undefined) throw error;
    failure = messageOf(signal.reason ?? error);
  } finally {
    progress.end();
  }

  if (json && !log) await printOutcome(id, execution, rootError);
  if (!execution || !hasEnded(execution.status))
    throw new OutcomeUnknownError(`${failure} Execution ${id} was not stopped, and its outcome is unknown.`);
  if (failure) console.error(printable(`${failure} The last messages of the log may not have been read.`));
  await say(`Execution ${id}: ${STATUS_NAMES[execution.status]}`);
  concludeWith(execution.status, rootError);
  return execution.status;
}
