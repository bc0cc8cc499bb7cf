/**
 * The SQL Agent jobs that run a package. Only msdb's procedures are used: the Agent roles may not read its tables.
 */
import { DatabaseError, type Connection, type QueryParameter } from '../databases/connection';
import { advisedQuery, advisedQueryAll, type Row } from '../databases/query';
import { parseStepCommand, type StepCommand } from './agent-command';
import type { PackagePath } from './browse';
import { catalogFeatures } from './features';
import { sameName } from './names';

interface JobStep {
  number: number;
  name: string;
  /** The step that its success leads to. Absent when the job ends there. */
  next?: number;
  usesProxy: boolean;
  runs?: StepCommand;
}

export interface Job {
  id: string;
  name: string;
  /** A disabled job keeps no schedule, but can be started. */
  enabled: boolean;
  running: boolean;
  lastRun?: { outcome: JobOutcome; time: string };
  firstStep: number;
  steps: JobStep[];
}

/** A job, and one of its steps. */
export interface JobEntry {
  job: Job;
  step: JobStep;
}

export type JobOutcome = 'Failed' | 'Succeeded' | 'Canceled' | 'Unknown';
const OUTCOMES: Record<number, JobOutcome> = { 0: 'Failed', 1: 'Succeeded', 3: 'Canceled' };
export const jobOutcome = (code: unknown): JobOutcome => (typeof code === 'number' && OUTCOMES[code]) || 'Unknown';

const StepAction = { nextStep: 3, goToStep: 4 };
const IDLE = 4;
const LOCAL_JOB = 1;
const JOBS_PER_BATCH = 200;

const AGENT_RIGHTS =
  'A login sees and starts its own jobs with SQLAgentUserRole in msdb, sees all with SQLAgentReaderRole, and starts all with SQLAgentOperatorRole.';

export function describeNoJobs(path?: PackagePath): string {
  return `No SQL Agent job that this login may see runs ${path?.package ?? 'a package from SSISDB'}. ${AGENT_RIGHTS}`;
}

const NEXT_STEPS: Record<number, string> = {
  229: AGENT_RIGHTS,
  916: AGENT_RIGHTS,
  14262: `The job or step may have been deleted or renamed. ${AGENT_RIGHTS}`,
  14393: AGENT_RIGHTS,
  22022: 'Check that SQL Agent is running, and that the job is not.',
  40515: 'Azure SQL Database has no SQL Agent. Its catalog takes SQL logins, so run the package.',
};

export function agentQuery(connection: Connection, sql: string, parameters: QueryParameter[] = []): Promise<Row[]> {
  return advisedQuery(connection, sql, parameters, NEXT_STEPS);
}

export const jobId = (job: Pick<Job, 'id'>, name = 'job'): QueryParameter => ({
  name,
  type: 'nvarchar(36)',
  value: job.id,
});

export function samePackage(a: PackagePath, b: PackagePath): boolean {
  return sameName(a.folder, b.folder) && sameName(a.project, b.project) && sameName(a.package, b.package);
}

/** Jobs need no user in SSISDB. A login without one reaches them through `other`, and sees none of their executions. */
export async function agentConnection(catalog: Connection, other: Connection): Promise<Connection> {
  try {
    await catalogFeatures(catalog);
    return catalog;
  } catch (error) {
    if (error instanceof DatabaseError && error.details.refusal === 'database') return other;
    throw error;
  }
}

/** Each step that runs the package, or else any package, among the jobs that this login may see. */
export async function findJobSteps(connection: Connection, path?: PackagePath): Promise<JobEntry[]> {
  const rows = await agentQuery(connection, "EXEC msdb.dbo.sp_help_job @subsystem = N'SSIS'");
  // A multiserver job would start on every target server, and from its first step whichever is asked for.
  const jobs = rows.filter((row) => row['type'] === LOCAL_JOB).map(toJob);
  for (let first = 0; first < jobs.length; first += JOBS_PER_BATCH) {
    const batch = jobs.slice(first, first + JOBS_PER_BATCH);
    const sql = batch.map((_, index) => `EXEC msdb.dbo.sp_help_jobstep @job_id = @job${index};`).join('\n');
    const parameters = batch.map((job, index) => jobId(job, `job${index}`));
    const sets = await advisedQueryAll(connection, sql, parameters, NEXT_STEPS);
    for (const [index, job] of batch.entries()) job.steps = (sets[index] ?? []).map(toStep);
  }
  return jobs
    .sort((a, b) => a.name.localeCompare(b.name))
    .flatMap((job) =>
      job.steps.filter(({ runs }) => runs && (!path || samePackage(runs.path, path))).map((step) => ({ job, step })),
    );
}

/** The steps that run after this one, as long as each succeeds. */
export function stepsAfter({ job, step }: JobEntry): JobStep[] {
  const passed = [step];
  for (;;) {
    const next = job.steps.find(({ number }) => number === passed.at(-1)!.next);
    if (!next || passed.includes(next)) return passed.slice(1);
    passed.push(next);
  }
}

export function formatStep({ number, name }: JobStep): string {
  return `step ${number} (${name})`;
}

/** What starting the job there does, a sentence to a line. */
export function describeJobStart(entry: JobEntry): string[] {
  const { job, step } = entry;
  const following = stepsAfter(entry).map(({ number, name }) => `${number} (${name})`);
  const account = step.usesProxy ? 'its proxy account' : "SQL Agent's service account";
  const server = step.runs?.server ? ` on ${step.runs.server}` : '';
  return [
    `The job ${job.name} starts at ${formatStep(step)}${step.runs ? `, which runs ${step.runs.path.package}${server} as ${account}, with the job's own values` : ''}.`,
    following.length > 0 ? `Steps that follow on success: ${following.join(', ')}.` : 'No step follows on success.',
    ...(job.running ? ['The job is running now.'] : []),
    ...(job.enabled ? [] : ['The job is disabled. SQL Agent starts it all the same.']),
  ];
}

/** Whether Agent's history has the step under way at a time, given as `2024-01-31 18:30:00` on the server's clock. */
export async function wasRunningAt(connection: Connection, { job, step }: JobEntry, time: string): Promise<boolean> {
  const rows = await agentQuery(
    connection,
    "EXEC msdb.dbo.sp_help_jobhistory @job_id = @job, @step_id = @step, @mode = 'FULL'",
    [jobId(job), { name: 'step', type: 'int', value: step.number }],
  );
  const secondsOf = (text: string): number => Date.parse(`${text.replace(' ', 'T')}Z`) / 1000;
  return rows.some((row) => {
    const elapsed = secondsOf(time) - secondsOf(agentTime(row['run_date'], row['run_time']));
    const hhmmss = Number(row['run_duration']);
    const duration = Math.floor(hhmmss / 10_000) * 3600 + (Math.floor(hhmmss / 100) % 100) * 60 + (hhmmss % 100);
    return elapsed >= 0 && elapsed <= duration + 1;
  });
}

/** Agent keeps a date as the number 20240131, and a time as 183000. */
function agentTime(date: unknown, time: unknown): string {
  const digits = `${String(date)}${String(time).padStart(6, '0')}`;
  return digits.replace(/(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)/, '$1-$2-$3 $4:$5:$6');
}

function toJob(row: Row): Job {
  const time = agentTime(row['last_run_date'], row['last_run_time']);
  return {
    id: String(row['job_id']),
    name: String(row['name']),
    enabled: Boolean(row['enabled']),
    running: Boolean(row['current_execution_status']) && row['current_execution_status'] !== IDLE,
    lastRun: row['last_run_date'] ? { outcome: jobOutcome(row['last_run_outcome']), time } : undefined,
    firstStep: Number(row['start_step_id']),
    steps: [],
  };
}

function toStep(row: Row): JobStep {
  const number = Number(row['step_id']);
  const next = { [StepAction.nextStep]: number + 1, [StepAction.goToStep]: Number(row['on_success_step_id']) };
  return {
    number,
    name: String(row['step_name']),
    next: next[Number(row['on_success_action'])],
    usesProxy: Boolean(row['proxy_id']),
    runs: row['subsystem'] === 'SSIS' ? parseStepCommand(String(row['command'] ?? '')) : undefined,
  };
}
