/** A rerun takes one question, which also stands for the one that production asks. */
import { describeJobStart } from '../../core/catalog/agent-jobs';
import { describeRerun, JobOnlyError, planRerun, type RerunPlan } from '../../core/catalog/rerun';
import { resolveRun, reviewRun } from '../../core/catalog/run-review';
import { describeRun } from '../../core/catalog/run-summary';
import type { Id } from '../../core/catalog/sql';
import { withStatus } from '../ui/progress';
import { confirm } from '../ui/prompts';
import type { RerunArgument, Services } from './argument';
import { RunForm } from './form';
import { chooseOwnJob, confirmAndStartJob, launchJob } from './jobs';
import { askSecrets, checkpointNotice, launch } from './launch';

/** A dialog does not scroll. The form shows everything. */
const MAX_LINES = 8;

function abridged(lines: string[]): string {
  const more = lines.length - MAX_LINES;
  return (more > 1 ? [...lines.slice(0, MAX_LINES), `…and ${more} more. Edit shows them all.`] : lines).join('\n');
}

export async function readPlan({ server, executionId }: RerunArgument): Promise<RerunPlan> {
  await server.signIn('catalog');
  return withStatus(`Reading execution ${executionId}`, () => planRerun(server.catalog, executionId));
}

export async function editRerun(services: Services, argument: RerunArgument, plan: RerunPlan): Promise<undefined> {
  const { server, note, beforeStart } = argument;
  await RunForm.open(services, { server, target: plan.target, settings: plan.settings, plan, note, beforeStart });
}

/** Gives the new execution's id, unless a job or the form took over. */
export async function confirmRerun(services: Services, argument: RerunArgument): Promise<Id | undefined> {
  const { server, executionId, title = 'Rerun', note, beforeStart } = argument;
  const { executions } = services;
  const plan = await readPlan(argument).catch((error: unknown) =>
    error instanceof JobOnlyError ? error : Promise.reject(error),
  );
  if (plan instanceof JobOnlyError) {
    const notes = [plan.message, plan.found.jobRemark, note].filter((each) => each !== undefined);
    return void (await confirmAndStartJob(executions, server, await chooseOwnJob(plan.found.jobs), beforeStart, notes));
  }
  const { target, settings, jobs } = plan;
  const review = await reviewRun(target, settings);
  const problems = review.problems.filter(({ needsSecret }) => !needsSecret).map(({ text }) => text);
  const [job, otherJob] = jobs;
  if (problems.length > 0 && !job) return editRerun(services, argument, plan);

  const checkpoint = note ?? (await withStatus('Reading the package', () => checkpointNotice(server, review)));
  const { changes, identities } = describeRerun(plan, review);
  const jobLines = otherJob ? ['Several steps of SQL Agent jobs run this package.'] : job ? describeJobStart(job) : [];
  const paragraphs = [
    jobLines.join('\n'),
    abridged(describeRun(target, settings, review)),
    abridged([...problems, ...changes, ...review.warnings]),
    identities.join('\n'),
    checkpoint,
    ...server.productionLines,
  ];
  const byJob = job && (otherJob ? 'Choose Its Job...' : `Start Job from Step ${job.step.number}`);
  const direct = problems.length === 0 && (job ? `${title} as Me` : title);
  const answer = await confirm(
    `${argument.title ? `${title}: rerun` : title} ${target.path.package} (execution ${executionId}) on ${server.name}?`,
    paragraphs.filter(Boolean).join('\n\n'),
    ...[byJob, direct, 'Edit...'].filter((action) => typeof action === 'string'),
  );

  if (answer === direct) {
    const { request } = await resolveRun(target, await askSecrets(settings, `${title} ${target.path.package}`));
    return launch(executions, server, request, beforeStart);
  }
  if (answer !== byJob) return editRerun(services, argument, plan);
  if (otherJob) await confirmAndStartJob(executions, server, await chooseOwnJob(jobs), beforeStart);
  else await launchJob(executions, server, job!, beforeStart);
  return undefined;
}
