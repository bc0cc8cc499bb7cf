/** Reads a queue, taking no lock that could hold up a worker. */
import type { Cell, Connection } from '../databases/connection';
import { advisedQuery, type Row } from '../databases/query';
import { column } from './dialects/dialect';
import { idList, OPEN, type Queue } from './queue';
import { all, integer, join, raw, sql, type Sql } from './sql';
import { ITEM_STATES, type Counts, type ItemState, type QueueGroup, type QueueItem } from './states';

export interface ItemFilter {
  group?: string | null;
  state?: ItemState;
  ids?: readonly (number | string)[];
  /** The last `work_id` of the page before. */
  after?: number | string;
  limit: number;
}

function claimedState({ dialect }: Queue): Sql {
  return sql`CASE WHEN s.state = 'running' AND s.lease_until < ${dialect.now} THEN 'abandoned'
    WHEN s.state IN ('retrying', 'failed', 'interrupted') THEN s.state ELSE 'active' END`;
}

export function noCounts(): Counts {
  return Object.fromEntries(ITEM_STATES.map((state) => [state, 0])) as Counts;
}

/** `exact` waits for writers, and so counts nothing that may yet be rolled back. */
export async function countGroups(queue: Queue, only?: string | null, exact = false): Promise<QueueGroup[]> {
  const { link, table, companion, id } = queue;
  const hint = exact ? raw('') : queue.dialect.unblocked;
  const [group, done, active] = [column(queue, 'group'), column(queue, 'is_done'), column(queue, 'is_active')];
  // In the order of the index that `init` makes, so that no row has to be sorted or tested.
  const byFlags = sql`
    SELECT ${group} AS name, CASE WHEN ${queue.is.done} THEN 'done' WHEN ${queue.is.claimed} THEN 'active' ELSE 'waiting' END AS state,
      COUNT(*) AS items
    FROM ${table} AS q ${hint} WHERE ${all(queue.inGroup(only))} GROUP BY ${group}, ${done}, ${active}`;
  const byCompanion = sql`
    UNION ALL SELECT o.name, o.state, 1 AS items FROM (
      SELECT ${group} AS name, ${claimedState(queue)} AS state
      FROM ${companion} AS s ${hint} JOIN ${table} AS q ${hint} ON ${id} = s.work_id
      WHERE ${all(OPEN, queue.is.claimed, queue.inGroup(only))}) AS o
    WHERE o.state <> 'active'`;
  const sums = ITEM_STATES.map((state) =>
    raw(`SUM(CASE WHEN g.state = '${state}' THEN g.items ELSE 0 END) AS ${state}`),
  );
  const rows = await link.read(sql`
    SELECT g.name, ${join(sums)}, ${queue.formatColumn}
    FROM (${byFlags} ${queue.hasCompanion ? byCompanion : raw('')}) AS g
    GROUP BY g.name ORDER BY g.name`);
  queue.checkFormat(rows);
  return rows.map((row) => {
    const counts = Object.fromEntries(ITEM_STATES.map((state) => [state, Number(row[state])])) as Counts;
    const { retrying, abandoned, interrupted, failed } = counts;
    // The flags count all of those as active.
    counts.active = Math.max(counts.active - retrying - abandoned - interrupted - failed, 0);
    return { name: textOrNull(row['name']), counts };
  });
}

export async function listItems(queue: Queue, { group, state, ids, after, limit }: ItemFilter): Promise<QueueItem[]> {
  const { dialect, id, hasCompanion, is } = queue;
  const ofCompanion = state !== undefined && state !== 'waiting' && state !== 'active' && state !== 'done';
  if ((ofCompanion && !hasCompanion) || ids?.length === 0) return [];
  const claimed = hasCompanion ? claimedState(queue) : raw("'active'");
  const inState =
    state === 'waiting' || state === 'done'
      ? is[state]
      : state && all(is.claimed, ofCompanion && OPEN, sql`${claimed} = '${raw(state)}'`);
  const where = all(
    queue.inGroup(group),
    inState,
    ids && sql`${id} IN (${idList(ids)})`,
    after !== undefined && sql`${id} > ${integer(after)}`,
  );
  const details =
    ', s.state AS recorded, s.attempts, s.job, s.owner, s.execution_id, s.execution_created, s.last_error';
  const joined = sql`LEFT JOIN ${queue.companion} AS s ${dialect.unblocked} ON s.work_id = ${id}`;
  const rows = await queue.link.read(
    dialect.firstRows(
      limit,
      sql`${id} AS work_id, ${column(queue, 'group')} AS group_name, ${column(queue, 'assignment')} AS assignment,
        CASE WHEN ${column(queue, 'is_active')} <> ${dialect.no} THEN 1 ELSE 0 END AS is_active,
        CASE WHEN ${is.done} THEN 'done' WHEN ${is.claimed} THEN ${claimed} ELSE 'waiting' END AS state
        ${raw(hasCompanion ? details : '')}
      FROM ${queue.table} AS q ${dialect.unblocked} ${hasCompanion ? joined : raw('')} WHERE ${where} ORDER BY ${id}`,
    ),
  );
  return rows.map(toItem);
}

/** Every item that matches, a page at a time. */
export async function* itemPages(queue: Queue, filter: ItemFilter): AsyncGenerator<QueueItem[]> {
  for (let { after } = filter; ;) {
    const items = await listItems(queue, { ...filter, after });
    if (items.length > 0) yield items;
    if (items.length < filter.limit) return;
    after = items.at(-1)!.work_id;
  }
}

function toItem(row: Row): QueueItem {
  const state = row['state'] as ItemState;
  const item: QueueItem = {
    work_id: row['work_id'] as number | string,
    group: textOrNull(row['group_name']),
    assignment: textOrNull(row['assignment']),
    is_active: row['is_active'] === 1,
    is_done: state === 'done',
    state,
  };
  // An active item whose row does not say `running` was claimed by something other than a drain.
  if (!row['recorded'] || (state === 'active' && row['recorded'] !== 'running')) return item;
  const optional = (name: string): string | undefined => textOrNull(row[name]) ?? undefined;
  return {
    ...item,
    attempts: Number(row['attempts']),
    job: optional('job'),
    owner: optional('owner'),
    execution_id: optional('execution_id'),
    execution_created: optional('execution_created'),
    last_error: optional('last_error'),
  };
}

export function textOrNull(cell: Cell | undefined): string | null {
  return cell === null || cell === undefined ? null : String(cell);
}

/** The groups that `sp_get_work` can be asked for, for completions. */
export async function listGroups(connection: Connection): Promise<Pick<QueueGroup, 'name'>[]> {
  const statement = 'SELECT DISTINCT [group] FROM dbo.work_queue WITH (NOLOCK) ORDER BY [group]';
  return (await advisedQuery(connection, statement, [], {})).map((row) => ({ name: textOrNull(row['group']) }));
}
