/** What `run` and `rerun` do once they know the run. */
import { Option, type Command } from 'commander';
import { formatPackagePath } from '../../../core/catalog/browse';
import { CatalogError, isCatalogError } from '../../../core/catalog/errors';
import type { RunReview } from '../../../core/catalog/run-review';
import { runAsScript } from '../../../core/catalog/run-script';
import type { RunSettings } from '../../../core/catalog/run-settings';
import { describeRun } from '../../../core/catalog/run-summary';
import type { RunTarget } from '../../../core/catalog/run-target';
import type { Id } from '../../../core/catalog/sql';
import { startPackage, UnknownStartError } from '../../../core/catalog/start';
import type { Connection } from '../../../core/databases/connection';
import { OutcomeUnknownError } from '../../exit';
import { print } from '../../output';
import { printable } from '../../../core/printable';
import { follow } from './follow';
import { printJson, printLines } from './output';
import { onInterrupt, timeoutOption } from './waiting';

export interface StartOptions {
  wait: boolean;
  timeout?: number;
  json?: boolean;
  dryRun?: boolean;
  sql?: boolean;
}

export function addStartOptions(command: Command): Command {
  return command
    .option('--no-wait', 'print only the execution id, without following the run')
    .addOption(timeoutOption().conflicts('wait'))
    .option('--json', 'print one JSON object, and nothing else')
    .option('--dry-run', 'check everything and print what would run, without starting it')
    .addOption(new Option('--sql', 'print the run as T-SQL, without starting it').conflicts(['json', 'dryRun']));
}

export async function startAndFollow(
  connection: Connection,
  { target, settings, review }: { target: RunTarget; settings: RunSettings; review: RunReview },
  options: StartOptions,
): Promise<void> {
  const { request, warnings } = review;
  const path = formatPackagePath(target.path);
  for (const warning of warnings) console.error(printable(`Warning: ${warning}`));
  if (options.sql) return print([runAsScript(request, target.features).script.trimEnd()]);
  if (options.dryRun) {
    const lines = describeRun(target, settings, review, true);
    return options.json ? printJson({ path, settings: lines, warnings }) : printLines([path, ...lines]);
  }

  const printId = (id: Id): Promise<void> => (options.json ? printJson({ id, path }) : print([id]));
  const interrupt = onInterrupt();
  const id = await startPackage(connection, request, interrupt).catch(async (error: unknown) => {
    if (error === interrupt.reason) throw new Error('Interrupted. Nothing was started.');
    if (isCatalogError(error, CatalogError.sqlLogin))
      throw new Error(
        `${error.message} Or start a SQL Agent job that runs it: \`etlops ssis jobs "${path}"\` lists them.`,
      );
    if (!(error instanceof UnknownStartError)) throw error;
    if (options.json || !options.wait) await printId(error.executionId);
    throw new OutcomeUnknownError(error.message);
  });
  if (!options.wait) return printId(id);
  if (!options.json) await printLines([`Started ${path} as execution ${id}.`]);
  await follow(connection, id, { signal: interrupt, json: options.json, timeout: options.timeout });
}
