import { Command, Option } from 'commander';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { connectCatalog } from '../../../core/catalog/connect';
import { parsePackagePath } from '../../../core/catalog/run-settings';
import { readRunTarget } from '../../../core/catalog/run-target';
import { StatusPoller } from '../../../core/catalog/status-poller';
import type { Connection } from '../../../core/databases/connection';
import type { SqlServerSettings } from '../../../core/databases/sqlserver/settings';
import { messageOf } from '../../../core/errors';
import { printable } from '../../../core/printable';
import { readTextFile } from '../../../core/files/text';
import { isUrl } from '../../../core/queue/database';
import { MAX_PARALLEL, type Drain, type DrainEvent, type DrainMode } from '../../../core/queue/drain/drain';
import type { Job } from '../../../core/queue/drain/job';
import { describeEvent } from '../../../core/queue/drain/report';
import { DEFAULTS, startDrain } from '../../../core/queue/drain/start';
import { settingsFrom, withPool } from '../../connection';
import { Exit, UsageError } from '../../exit';
import { print } from '../../output';
import { STOP_SIGNALS } from '../../signals';
import { asUsageError } from '../ssis/arguments';
import { addSettingOptions, settingsFrom as runSettingsFrom, type SettingOptions } from '../ssis/run-options';
import { checked, databaseFrom, mappingFrom, numberFrom, queueCommand, type QueueOptions } from './options';

interface DrainOptions extends QueueOptions, SettingOptions {
  group: string;
  parallel: number;
  package?: string;
  script?: string;
  retryDelay: number;
  lease: number;
  safeToRepeat?: boolean;
  interactive?: boolean;
  quiet?: boolean;
  catalogConnection?: string;
  assignmentParam?: string;
  selfClaiming?: boolean;
  assumeNoCheckpoints?: boolean;
  dialect?: 'tsql' | 'hplsql';
  scriptConnection?: string;
  profile?: string;
  site?: string;
}

const MODES: Record<string, DrainMode> = { pause: 'paused', resume: 'running', stop: 'stopping', abort: 'aborting' };
const CONTROLS = `a number to run at a time, or ${Object.keys(MODES).join(', ')}`;
const STATUS = { succeeded: Exit.success, failed: Exit.failed, unknown: Exit.unknown };

export function addDrainCommand(queue: Command): void {
  const seconds = /^\d+(\.\d+)?$/;
  const command = queueCommand(queue, 'drain', "run a group's items, several at a time, until none is left")
    .requiredOption('--group <name>', 'the group')
    .option('--parallel <count>', 'how many at a time', numberFrom(1, MAX_PARALLEL), 1)
    .addOption(new Option('--package <path>', 'run FOLDER/PROJECT/PACKAGE for each item').conflicts('script'))
    .option('--script <file>', 'run a script for each item, with the variables assignment and work_id')
    .option('--retries <count>', 'try a failed item again this often', numberFrom(0, 1000), DEFAULTS.retries)
    .option(
      '--retry-delay <seconds>',
      'before the first retry; it then doubles',
      numberFrom(0, 86_400, seconds),
      DEFAULTS.retryDelaySeconds,
    )
    .option(
      '--lease <seconds>',
      'how long a silent drain keeps its items',
      numberFrom(1, 86_400, seconds),
      DEFAULTS.leaseSeconds,
    )
    .option('--interactive', `read commands from the standard input: ${CONTROLS}`)
    .option('--quiet', "print only scripts' output, trouble and the summary");
  const forPackages = [
    new Option('--catalog-connection <string>', "SSISDB's server, when that is not the queue's").env(
      'ETLOPS_CATALOG_CONNECTION',
    ),
    new Option('--assignment-param <name>', 'the parameter that gets the assignment (default: assignment)'),
    new Option('--self-claiming', 'start copies of a package that claims its own items').conflicts('assignmentParam'),
    new Option('--assume-no-checkpoints', 'go ahead when this login may not read the package to see'),
    // Here --retries is the drain's own.
    ...addSettingOptions(new Command()).options.filter(({ long }) => long !== '--retries'),
  ];
  const forScripts = [
    new Option('--dialect <name>', 'hplsql by default for .hplsql and .hpl, or with --profile or --site').choices([
      'tsql',
      'hplsql',
    ]),
    new Option('--script-connection <string>', "where T-SQL runs, when that is not the queue's database").env(
      'ETLOPS_SCRIPT_CONNECTION',
    ),
    new Option('--profile <name>', "HPL/SQL's default profile"),
    new Option('--site <file>', 'the hplsql-site.xml'),
    new Option('--safe-to-repeat', 'run an interrupted script again without asking'),
  ];
  for (const [heading, options, other] of [
    ['With --package:', forPackages, 'script'],
    ['With --script:', forScripts, 'package'],
  ] as const) {
    for (const option of options)
      command.addOption((option.envVar ? option : option.conflicts(other)).helpGroup(heading));
  }
  command.action((options: DrainOptions) =>
    drain(options).catch((error: unknown) => Promise.reject(asUsageError(error))),
  );
}

async function drain(options: DrainOptions): Promise<void> {
  const place = { database: databaseFrom(options), mapping: mappingFrom(options) };
  const run = async (job: Job): Promise<void> => {
    const { group, parallel, retries, retryDelay, lease, safeToRepeat, selfClaiming } = options;
    const settings = {
      group,
      parallel,
      retries,
      retryDelaySeconds: retryDelay,
      leaseSeconds: lease,
      safeToRepeat,
      selfClaiming,
    };
    const { drain, ended } = await startDrain({ ...place, ...settings }, job, (event) => report(event, options.quiet));
    const stopListening = control(drain, options.interactive);
    const { verdict, summary } = await ended.finally(stopListening);
    await flush([summary]);
    process.exitCode = STATUS[verdict];
  };
  if (options.script !== undefined) return run(await scriptJobFrom(options, options.script));
  if (options.package === undefined) throw new UsageError('Give --package or --script.');
  if (options.selfClaiming && options.retries) throw new UsageError('--retries is for items that the drain claims.');
  const connection = sqlServerFrom(options, options.catalogConnection, '--catalog-connection');
  await withPool({ connection }, connectCatalog, async (catalog) => run(await packageJobFrom(options, catalog)));
}

function sqlServerFrom({ connection }: DrainOptions, own: string | undefined, option: string): string | undefined {
  if (own === undefined && isUrl(connection ?? ''))
    throw new UsageError(`The queue is not on SQL Server, so name one with ${option}.`);
  return own ?? connection;
}

async function scriptJobFrom(options: DrainOptions, file: string): Promise<Job> {
  const { scriptJob } = await import('../../../core/queue/jobs/script-job');
  const { profile, site: siteFile, scriptConnection } = options;
  const script = {
    text: checked(() => readTextFile(file)),
    file: path.resolve(file),
    firstLine: 1,
    workingDirectory: process.cwd(),
  };
  const namesProfile = profile !== undefined || siteFile !== undefined;
  const dialect = options.dialect ?? (namesProfile || /\.hpl(sql)?$/i.test(file) ? 'hplsql' : 'tsql');
  if (dialect === 'hplsql') return scriptJob({ ...script, dialect, profile, siteFile });
  if (namesProfile) throw new UsageError('--profile and --site are for HPL/SQL.');
  const connection = sqlServerFrom(options, scriptConnection, '--script-connection, or add --dialect hplsql');
  const settings: SqlServerSettings = settingsFrom({ connection });
  return scriptJob({ ...script, dialect }, async () => settings);
}

async function packageJobFrom(options: DrainOptions, catalog: Connection): Promise<Job> {
  const { packageJob } = await import('../../../core/queue/jobs/package-job');
  const { job, warnings } = await packageJob({
    catalog,
    poller: new StatusPoller(catalog),
    target: await readRunTarget(catalog, parsePackagePath(options.package!)),
    settings: runSettingsFrom({ ...options, retries: undefined }),
    parameter: options.assignmentParam,
    claimsFrom: options.selfClaiming ? { group: options.group } : undefined,
    async whenUnread(reason) {
      if (!options.assumeNoCheckpoints)
        throw new Error(`${reason} If you know that it saves none, add --assume-no-checkpoints.`);
    },
  });
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  return job;
}

/** Lines about items that start and end together go out in one write. */
const unprinted: string[] = [];

function flush(more: string[] = []): Promise<void> {
  return print(unprinted.splice(0).concat(more));
}

function report(event: DrainEvent, quiet = false): Promise<void> | void {
  const { lines, isError } = describeEvent(event);
  if (isError) {
    void flush();
    return console.error(printable(lines.join('\n')));
  }
  if (event.kind === 'output') return flush(lines);
  if (!quiet && unprinted.push(lines.join('\n')) === 1) setImmediate(() => void flush());
}

/** Gives the function that stops listening. */
function control(drain: Drain, interactive = false): () => void {
  // Each slot may be waiting for a slow reader.
  process.stdout.setMaxListeners(0);
  let signals = 0;
  const onSignal = (name: NodeJS.Signals): void => {
    // Whoever sends another than SIGINT will not wait for the items to end.
    signals += name === 'SIGINT' || signals > 0 ? 1 : 2;
    if (signals > 2) process.exit(Exit.unknown);
    drain.setMode(signals === 1 ? 'stopping' : 'aborting');
    console.error(
      signals === 1 ? 'Letting the running items end. Press Ctrl+C again to stop them.' : 'Stopping the running items.',
    );
  };
  for (const name of STOP_SIGNALS) process.on(name, onSignal);
  const lines = interactive ? createInterface({ input: process.stdin, terminal: false }) : undefined;
  lines?.on('line', (line) => {
    const word = line.trim().toLowerCase();
    try {
      if (Object.hasOwn(MODES, word)) drain.setMode(MODES[word]!);
      else if (/^\d+$/.test(word)) drain.setParallel(Number(word));
      else throw new Error(`Type ${CONTROLS}.`);
      console.error(`The drain is ${drain.mode}, ${drain.parallel} at a time.`);
    } catch (error) {
      console.error(messageOf(error));
    }
  });
  return () => {
    for (const name of STOP_SIGNALS) process.off(name, onSignal);
    if (lines) process.stdin.destroy();
  };
}
