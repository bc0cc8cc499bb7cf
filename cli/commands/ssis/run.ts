import { Option, type Command } from 'commander';
import { agentConnection, describeJobStart } from '../../../core/catalog/agent-jobs';
import { describeRerun, isUnderWay, JobOnlyError, planRerun } from '../../../core/catalog/rerun';
import { InvalidRunError } from '../../../core/catalog/run-request';
import { resolveRun, reviewRun, runValuesOf } from '../../../core/catalog/run-review';
import { changedSettings, parsePackagePath, withoutValues } from '../../../core/catalog/run-settings';
import { describeResuming } from '../../../core/catalog/run-summary';
import { readRunTarget } from '../../../core/catalog/run-target';
import type { Id } from '../../../core/catalog/sql';
import { STATUS_NAMES } from '../../../core/catalog/status';
import type { Connection } from '../../../core/databases/connection';
import { connectSqlServer } from '../../../core/databases/sqlserver/connect';
import { connectionOption, withPool, type ConnectionOptions } from '../../connection';
import { UsageError } from '../../exit';
import { printable } from '../../../core/printable';
import { idArgument, withCatalog } from './arguments';
import { listJobs, runJob, type JobOptions } from './jobs';
import { addSettingOptions, repeatable, SETTING_NAMES, settingsFrom, type SettingOptions } from './run-options';
import { addStartOptions, startAndFollow } from './start';

interface RunOptions extends ConnectionOptions, SettingOptions, JobOptions {
  asMe?: boolean;
  unset?: string[];
}

function withAgent(
  catalog: Connection,
  options: RunOptions,
  work: (agent: Connection) => Promise<void>,
): Promise<void> {
  return withPool(
    options,
    (settings) => connectSqlServer({ ...settings, database: 'msdb' }),
    async (msdb) => work(await agentConnection(catalog, msdb)),
  );
}

function showJobs(connection: Connection, pathText: string | undefined, options: RunOptions): Promise<void> {
  const path = pathText === undefined ? undefined : parsePackagePath(pathText);
  return withAgent(connection, options, (agent) => listJobs(agent, path, options.json));
}

async function run(connection: Connection, pathText: string, options: RunOptions): Promise<void> {
  const path = parsePackagePath(pathText);
  if (options.job) return withAgent(connection, options, (agent) => runJob(agent, path, options));
  const settings = settingsFrom(options);
  const target = await readRunTarget(connection, path);
  await startAndFollow(connection, { target, settings, review: await resolveRun(target, settings) }, options);
}

async function rerun(connection: Connection, id: Id, options: RunOptions): Promise<void> {
  const changes = settingsFrom(options);
  const plan = await planRerun(connection, id).catch((error: unknown) =>
    error instanceof JobOnlyError ? error : Promise.reject(error),
  );
  const { past } = plan;
  const starts = !options.dryRun && !options.sql;
  if (starts && isUnderWay(past.status))
    throw new Error(`Execution ${past.id} is still ${STATUS_NAMES[past.status]}. Wait for its end, or stop it first.`);
  if (plan instanceof JobOnlyError) {
    const { jobs, jobRemark } = plan.found;
    if (!options.job)
      throw new UsageError([`${plan.message} Add --job.`, ...jobs.flatMap(describeJobStart)].join('\n'));
    if (jobRemark) console.error(printable(jobRemark));
    return runJob(connection, past.path, options, jobs);
  }
  const { target, jobs } = plan;
  if (starts && jobs.length > 0 && !options.job && !options.asMe) {
    const choice = `SQL Agent started execution ${past.id}, as ${past.executedAs}. Add --job to start its job from that step, or --as-me to run only the package, as ${plan.login}, which can fail on the double hop.`;
    throw new UsageError([choice, ...jobs.flatMap(describeJobStart)].join('\n'));
  }

  const kept = withoutValues(plan.settings, options.unset ?? [], target.parameters);
  const settings = changedSettings(kept, changes, target.parameters);
  if (options.environment === false) settings.environment = undefined;
  if (options.scaleOut !== undefined) settings.workers = options.worker;
  const draft = await reviewRun(target, settings);
  const { readResuming } = await import('../../../core/catalog/run-checkpoint');
  const checkpoint = describeResuming(await readResuming(connection, target.path, runValuesOf(draft)));
  const { changes: differences, identities } = describeRerun(plan, draft);
  for (const line of [...differences, ...(options.job ? [] : identities), checkpoint])
    if (line) console.error(printable(line));

  if (options.job) return runJob(connection, target.path, options, jobs);
  const review = await resolveRun(target, settings).catch((error: unknown) => {
    if (!(error instanceof InvalidRunError)) throw error;
    const advice = 'Change what the rerun is given with --param, --param-env, --set-env, --environment or --unset.';
    throw new UsageError(`${error.message} ${advice}`);
  });
  await startAndFollow(connection, { target, settings, review }, options);
}

function action(work: (connection: Connection, argument: string, options: RunOptions) => Promise<void>) {
  return (argument: string, options: RunOptions): Promise<void> => {
    // A scheduler's unset variable must not turn the start of a job into a run of the package.
    if (options.job === '') throw new UsageError('The name after --job is empty.');
    if (options.step !== undefined && !options.job) throw new UsageError('--step goes with --job.');
    return withCatalog(options, (connection) => work(connection, argument, options));
  };
}

function addSharedOptions(command: Command): Command {
  // A job step has values of its own, and takes no others.
  const job = new Option('--job [name]', 'start a SQL Agent job instead, at the step that runs the package');
  return addStartOptions(addSettingOptions(command))
    .addOption(job.conflicts([...SETTING_NAMES, 'sql', 'unset', 'asMe']))
    .option('--step <step>', 'with --job: start at this step, by number or name')
    .addOption(connectionOption());
}

export function addRunCommands(ssis: Command): void {
  const runCommand = ssis
    .command('run')
    .description('start a package and follow it to its end')
    .argument('<path>', 'FOLDER/PROJECT/PACKAGE');
  addSharedOptions(runCommand).action(action(run));

  const rerunCommand = ssis
    .command('rerun')
    .description('run an execution again with its own values, which the options change')
    .addArgument(idArgument())
    .option('--as-me', 'run only the package, although SQL Agent started that execution')
    .addOption(repeatable('--unset <NAME>', "leave out that execution's value for a parameter or property path"));
  addSharedOptions(rerunCommand).action(action(rerun));

  ssis
    .command('jobs')
    .description('list the SQL Agent jobs that run a package')
    .argument('[path]', 'FOLDER/PROJECT/PACKAGE; without it, any package')
    .option('--json', 'print a JSON list')
    .addOption(connectionOption())
    .action(action(showJobs));
}
