/** Lists, starts and follows the SQL Agent jobs that run a package. */
import * as vscode from 'vscode';
import {
  agentConnection,
  describeJobStart,
  describeNoJobs,
  findJobSteps,
  formatStep,
  type JobEntry,
} from '../../core/catalog/agent-jobs';
import { followJob, startJob, UNSEEN_EXECUTIONS, type JobEvent } from '../../core/catalog/agent-run';
import { formatPackagePath, type PackagePath } from '../../core/catalog/browse';
import type { Connection } from '../../core/databases/connection';
import { messageOf } from '../../core/errors';
import type { Server } from '../connections/server';
import type { Executions } from '../executions/executions';
import { plain, showError, withoutIcons } from '../ui/errors';
import { withStatus } from '../ui/progress';
import { confirm, pick } from '../ui/prompts';
import type { BeforeStart } from './argument';

const agentOf = (server: Server): Promise<Connection> => agentConnection(server.catalog, server.database);

/** Without a package it lists every step that runs one, since a login that needs jobs may see no packages. */
export async function offerJobs(executions: Executions, server: Server, path?: PackagePath): Promise<void> {
  const entries = await withStatus('Looking for jobs', async () => findJobSteps(await agentOf(server), path));
  if (entries.length === 0) return void vscode.window.showInformationMessage(plain(describeNoJobs(path)));
  const title = path ? `SQL Agent Jobs That Run ${path.package}` : `SQL Agent Jobs on ${server.name}`;
  await confirmAndStartJob(executions, server, await pickJob(entries, title));
}

/** Among the steps that may have started an execution. */
export async function chooseOwnJob(entries: JobEntry[]): Promise<JobEntry> {
  return entries.length === 1 ? entries[0]! : pickJob(entries, 'Choose Its Job');
}

async function pickJob(entries: JobEntry[], title: string): Promise<JobEntry> {
  const items = entries.map((entry) => {
    const { name, running, enabled, lastRun } = entry.job;
    const state = running ? 'Running now' : lastRun ? `Last run ${lastRun.time}: ${lastRun.outcome}` : 'Never run';
    return {
      label: withoutIcons(name),
      description: withoutIcons(formatStep(entry.step)),
      detail: withoutIcons(`${formatPackagePath(entry.step.runs!.path)}. ${state}.${enabled ? '' : ' Disabled.'}`),
      entry,
    };
  });
  const placeHolder = 'Pick a job to see what starting it would run';
  return (await pick(items, { title, placeHolder, matchOnDetail: true })).entry;
}

/** Asks on every server, since a job runs more than the package. */
export async function confirmAndStartJob(
  executions: Executions,
  server: Server,
  entry: JobEntry,
  beforeStart?: BeforeStart,
  notes: string[] = [],
): Promise<void> {
  const { job, step } = entry;
  const first = job.steps.find(({ number }) => number === job.firstStep && number !== step.number);
  const fromStep = `Start from Step ${step.number}`;
  const lines = [...describeJobStart(entry), ...(first ? [`The whole job starts at ${formatStep(first)}.`] : [])];
  const answer = await confirm(
    `Start the job ${job.name} on ${server.name}?`,
    [...lines, ...notes, ...server.productionLines].join('\n\n'),
    fromStep,
    ...(first ? ['Start Whole Job'] : []),
  );
  await launchJob(executions, server, first && answer !== fromStep ? { job, step: first } : entry, beforeStart);
}

export async function launchJob(
  executions: Executions,
  server: Server,
  entry: JobEntry,
  beforeStart?: BeforeStart,
): Promise<void> {
  const agent = await agentOf(server);
  const started = await withStatus(`Starting ${entry.job.name}`, () =>
    startJob(agent, entry, () => beforeStart?.(undefined)),
  );
  withStatus(`Job ${entry.job.name} is running`, () =>
    follow(executions, server, followJob(agent, started), entry),
  ).catch((error: unknown) =>
    showError(new Error(`No longer following the job ${entry.job.name}, which may be running. ${messageOf(error)}`)),
  );
}

async function follow(
  executions: Executions,
  server: Server,
  events: AsyncIterable<JobEvent>,
  { job }: JobEntry,
): Promise<void> {
  let last: Extract<JobEvent, { kind: 'execution' }> | undefined;
  for await (const event of events) {
    if (event.kind === 'execution') {
      // A later step can come hours later, and must not take over the editor.
      if (!last) executions.show(server, event.id, event.path);
      last = event;
      continue;
    }
    const hint = last ? '' : ` ${UNSEEN_EXECUTIONS}`;
    const text = plain(`Job ${job.name} on ${server.name}: ${event.outcome}. ${event.message ?? ''}${hint}`);
    const notify =
      event.outcome === 'Succeeded' ? vscode.window.showInformationMessage : vscode.window.showErrorMessage;
    void notify(text, ...(last ? ['Show Last Execution'] : [])).then(
      (chosen) => chosen && last && executions.show(server, last.id, last.path),
    );
  }
}
