/**
 * Past executions. Only the id and the project are indexed, so each query names a project or a bounded range of ids.
 * None needs `catalog.folders`, which ssis_logreader cannot see.
 */
import type { Connection, QueryParameter } from '../databases/connection';
import { formatPackagePath, projectParameters, type PackagePath, type ProjectPath } from './browse';
import { selectExecutions, type Execution } from './execution';
import { findTurningPoint, type Timeline } from './id-range';
import { bigint, catalogQuery, text, type Id } from './sql';
import { LIVE, Status } from './status';

/** When a run was created: in the last hours, or between two times on the server's clock, `until` excluded. */
export type Period = { lastHours: number } | { since: string; until: string };

export interface HistoryFilter {
  statuses?: readonly Status[];
  path?: PackagePath;
  period?: Period;
}

/** The ids that are left to search: above `after`, up to and with `upTo`. */
export interface HistoryCursor {
  after: bigint;
  upTo: bigint;
}

interface HistoryPage {
  /** Newest first. A page can be short, even empty, and still have a next one. */
  executions: Execution[];
  next?: HistoryCursor;
}

export const HISTORY_PAGE_SIZE = 50;
/** The most ids that a query reads through when it has no project to go by. */
const ID_WINDOW = 20_000n;
const WINDOWS_PER_PAGE = 5;

const IS_LIVE = `status IN (${LIVE.join(', ')})`;
const CREATED = 'COALESCE(created_time, start_time)';
const OPERATIONS: Timeline = { view: 'catalog.operations', key: 'operation_id', time: CREATED };
const IN_PROJECT = `object_id IN (SELECT project_id FROM catalog.projects WITH (NOLOCK) WHERE name = @project)
  AND folder_name = @folder`;

/** The catalog keeps a package's name in whatever case its caller wrote it. */
export function packageKey(path: PackagePath): string {
  return formatPackagePath(path).toLowerCase();
}

/** The newest execution of each package of a project, by the package's name in lower case. One query. */
export async function lastRuns(connection: Connection, project: ProjectPath): Promise<Map<string, Execution>> {
  const executions = await selectExecutions(
    connection,
    `execution_id IN (SELECT MAX(execution_id) FROM catalog.executions WITH (NOLOCK)
       WHERE ${IN_PROJECT} AND status <> ${Status.created} GROUP BY package_name)`,
    projectParameters(project),
  );
  return new Map(executions.toReversed().map((execution) => [execution.path.package.toLowerCase(), execution]));
}

/** Every id in use. */
export async function readExtent(connection: Connection): Promise<HistoryCursor> {
  const [row] = await catalogQuery(
    connection,
    `SELECT (SELECT MIN(operation_id) FROM catalog.operations WITH (NOLOCK)) AS oldest,
            (SELECT MAX(operation_id) FROM catalog.operations WITH (NOLOCK)) AS newest`,
  );
  return { after: BigInt(row?.['oldest'] ?? 1) - 1n, upTo: BigInt(row?.['newest'] ?? 0) };
}

/** A project that was deleted and deployed again has a new id. Runs before this one can be found only by their names. */
async function firstRunOf(connection: Connection, project: ProjectPath): Promise<bigint | undefined> {
  const sql = `SELECT MIN(execution_id) AS id FROM catalog.executions WITH (NOLOCK) WHERE ${IN_PROJECT}`;
  const [row] = await catalogQuery(connection, sql, projectParameters(project));
  return row?.['id'] ? BigInt(row['id']) : undefined;
}

const larger = (a: bigint, b: bigint): bigint => (a > b ? a : b);

function periodConditions(period: Period): { since: string; until?: string; parameters: QueryParameter[] } {
  if ('lastHours' in period) {
    return {
      since: `${CREATED} >= DATEADD(hour, -@hours, SYSDATETIMEOFFSET())`,
      parameters: [{ name: 'hours', type: 'int', value: period.lastHours }],
    };
  }
  const from = (name: string): string => `CAST(${CREATED} AS datetime2) >= CAST(@${name} AS datetime2)`;
  return {
    since: from('since'),
    until: from('until'),
    parameters: [text('since', period.since), text('until', period.until)],
  };
}

/** A range of ids that holds every run of `period`. */
async function idsOf(connection: Connection, period: Period): Promise<HistoryCursor> {
  const { since, until, parameters } = periodConditions(period);
  const all = await readExtent(connection);
  const first = await findTurningPoint(connection, OPERATIONS, since, parameters);
  const last = until ? await findTurningPoint(connection, OPERATIONS, until, parameters) : undefined;
  return { after: larger(all.after, first.low), upTo: last?.high ?? all.upTo };
}

export async function readHistory(
  connection: Connection,
  { statuses, path, period }: HistoryFilter,
  cursor?: HistoryCursor,
  size = HISTORY_PAGE_SIZE,
): Promise<HistoryPage> {
  const range = cursor ?? (await (period ? idsOf(connection, period) : readExtent(connection)));
  const conditions = ['execution_id > @after AND execution_id <= @upTo'];
  const parameters: QueryParameter[] = [];
  if (statuses) conditions.push(`status IN (${statuses.map(Number).join(', ')})`);
  if (path) {
    conditions.push('folder_name = @folder AND project_name = @project AND package_name = @package');
    parameters.push(...projectParameters(path), text('package', path.package));
  }
  if (period) {
    const { since, until, parameters: bounds } = periodConditions(period);
    conditions.push(until ? `${since} AND NOT ${until}` : since);
    parameters.push(...bounds);
  }
  const firstRun = path && (await firstRunOf(connection, path));
  const byProject = firstRun !== undefined && firstRun <= range.upTo;
  if (byProject) conditions.push(IN_PROJECT);

  const executions: Execution[] = [];
  let { upTo } = range;
  for (let windows = byProject ? 1 : WINDOWS_PER_PAGE; windows > 0 && upTo > range.after; windows--) {
    const after = larger(range.after, byProject ? firstRun - 1n : upTo - ID_WINDOW);
    const bounds = [bigint('after', String(after)), bigint('upTo', String(upTo))];
    // Twice the size, so that repeated rows cannot make a full window look spent.
    const found = await selectExecutions(
      connection,
      conditions.join(' AND '),
      [...parameters, ...bounds],
      2 * size + 2,
    );
    executions.push(...found);
    const beyond = executions[size];
    if (beyond) return { executions: executions.slice(0, size), next: { ...range, upTo: BigInt(beyond.id) } };
    upTo = after;
  }
  return { executions, next: upTo > range.after ? { ...range, upTo } : undefined };
}

/** The newest success of its package before `execution`, also from before the project was deleted and deployed again. */
export async function lastGoodRun(connection: Connection, { id, path }: Execution): Promise<Execution | undefined> {
  const read = (cursor: HistoryCursor): Promise<HistoryPage> =>
    readHistory(connection, { path, statuses: [Status.succeeded] }, cursor, 1);
  const { executions, next } = await read({ ...(await readExtent(connection)), upTo: BigInt(id) - 1n });
  return executions[0] ?? (next && (await read(next)).executions[0]);
}

/** What is pending, running or stopping, among the last day's executions or the last `ID_WINDOW`, whichever are more. */
export async function runningNow(connection: Connection): Promise<Execution[]> {
  const { after, upTo } = await idsOf(connection, { lastHours: 24 });
  const from = after < upTo - ID_WINDOW ? after : upTo - ID_WINDOW;
  return selectExecutions(connection, `execution_id > @after AND ${IS_LIVE}`, [bigint('after', String(from))]);
}

/** Those past the id `after` that are live, or that ended in the last `seconds`. */
export function recentChanges(
  connection: Connection,
  after: bigint,
  seconds: number,
  limit: number,
): Promise<Execution[]> {
  return selectExecutions(
    connection,
    `execution_id > @after AND (${IS_LIVE} OR end_time >= DATEADD(second, -@seconds, SYSDATETIMEOFFSET()))`,
    [bigint('after', String(after)), { name: 'seconds', type: 'int', value: Math.ceil(seconds) }],
    limit,
  );
}

/** Executions of the same package as `execution`, newest first. `condition` may use its id as `@id`. */
export function runsOfSamePackage(
  connection: Connection,
  { id, projectId, path }: Execution,
  condition: string,
  limit: number,
): Promise<Execution[]> {
  const parameters = [bigint('id', id), bigint('project', projectId), text('package', path.package)];
  return selectExecutions(
    connection,
    `object_id = @project AND package_name = @package AND ${condition}`,
    parameters,
    limit,
  );
}

export function newestFirst(a: { id: Id }, b: { id: Id }): number {
  return Number(BigInt(b.id) - BigInt(a.id));
}
