import { Option, type Command } from 'commander';
import { formatPackagePath } from '../../../core/catalog/browse';
import { isTemporary } from '../../../core/catalog/errors';
import { readExecution } from '../../../core/catalog/execution';
import type { LogFilter } from '../../../core/catalog/log-filter';
import { readLog } from '../../../core/catalog/log-pages';
import { readRootError } from '../../../core/catalog/root-error';
import type { Id } from '../../../core/catalog/sql';
import { hasEnded, hasFailed, STATUS_NAMES } from '../../../core/catalog/status';
import { stopExecution } from '../../../core/catalog/stop';
import { formatDuration, withoutFraction } from '../../../core/catalog/times';
import type { Connection } from '../../../core/databases/connection';
import { connectionOption, explainOnCommandLine, type ConnectionOptions } from '../../connection';
import { Exit, OutcomeUnknownError } from '../../exit';
import { idArgument, withCatalog } from './arguments';
import { concludeWith, follow, printMessages, printOutcome, type FollowOptions } from './follow';
import { printLines } from './output';
import { onInterrupt, timeoutOption } from './waiting';

interface Options extends ConnectionOptions, LogFilter {
  wait?: boolean;
  follow?: boolean;
  timeout?: number;
  json?: boolean;
}

async function followExisting(connection: Connection, id: Id, options: Omit<FollowOptions, 'signal'>): Promise<void> {
  await follow(connection, id, { ...options, signal: onInterrupt(), mayBeMissing: true });
}

async function showStatus(connection: Connection, id: Id, { wait, timeout, json }: Options): Promise<void> {
  if (wait || timeout) return followExisting(connection, id, { timeout, json, log: false });
  const execution = await readExecution(connection, id);
  const { status, path, startTime, elapsedSeconds, executedAs } = execution;
  const error = hasFailed(status) ? await readRootError(connection, id) : undefined;
  if (json) await printOutcome(id, execution, error);
  else {
    const times = startTime ? `, started ${withoutFraction(startTime)}, ${formatDuration(elapsedSeconds ?? 0)}` : '';
    await printLines([
      `Execution ${id}: ${STATUS_NAMES[status]}`,
      `${formatPackagePath(path)} as ${executedAs}${times}`,
    ]);
  }
  if (hasEnded(status)) concludeWith(status, error);
  else process.exitCode = Exit.unknown;
}

async function showLog(connection: Connection, id: Id, options: Options): Promise<void> {
  const { severity, task, text, timeout, json } = options;
  const log = { severity, task, text };
  if (options.follow || timeout) return followExisting(connection, id, { timeout, json, log });
  await readExecution(connection, id);
  let count = 0;
  for await (const messages of readLog(connection, id, log)) {
    count += messages.length;
    await printMessages(messages, json);
  }
  if (count === 0)
    console.error(severity || task || text ? 'No message matches.' : `Execution ${id} has logged no messages.`);
}

async function stop(connection: Connection, id: Id, { wait, timeout, json }: Options): Promise<void> {
  await stopExecution(connection, id);
  if (wait || timeout) {
    await followExisting(connection, id, { timeout, json, log: false });
    // The work here is the stop, however the run ended.
    process.exitCode = Exit.success;
    return;
  }
  const execution = await readExecution(connection, id);
  await (json
    ? printOutcome(id, execution, undefined)
    : printLines([`Execution ${id}: ${STATUS_NAMES[execution.status]}`]));
}

export function addWatchCommands(ssis: Command): void {
  const add = (name: string, description: string, own: Option[], work: typeof stop): void => {
    const command = ssis.command(name).description(description).addArgument(idArgument());
    for (const option of [...own, timeoutOption(), connectionOption()]) command.addOption(option);
    command.action((id: Id, options: Options) =>
      withCatalog(options, (connection) => work(connection, id, options)).catch((error: unknown) => {
        if (!isTemporary(error)) throw error;
        throw new OutcomeUnknownError(`${explainOnCommandLine(error)} The state of execution ${id} is unknown.`);
      }),
    );
  };
  const wait = (): Option => new Option('--wait', 'wait until the run has ended');
  const json = (): Option => new Option('--json', 'print a JSON object');

  add(
    'status',
    'show the status of an execution; exit 0 if it succeeded, 3 if it has not ended, else 1',
    [wait(), json()],
    showStatus,
  );
  add(
    'logs',
    'print the log of an execution',
    [
      new Option('-f, --follow', 'go on until the run has ended, and exit by its outcome'),
      new Option('--severity <level>', 'only messages of this level or worse').choices([
        'error',
        'warning',
        'information',
      ]),
      new Option('--task <name>', 'only those of a task, by name, or by path with all that it holds'),
      new Option('--text <text>', 'only those that hold this text'),
      new Option('--json', 'print a JSON object on each line'),
    ],
    showLog,
  );
  add('stop', 'stop a running execution', [wait(), json()], stop);
}
