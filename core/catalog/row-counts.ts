/** The rows that data flows moved, as far as the logging level recorded them. */
import type { Connection } from '../databases/connection';
import type { Execution } from './execution';
import { findTurningPoint, type Timeline } from './id-range';
import { LOG, withoutRounds } from './log-message';
import { bigint, catalogQuery, logQuery, text } from './sql';

/** Summed over the rounds of a loop. */
interface RowCount {
  taskPath: string;
  /** Absent where only the destination's total is known. */
  from?: string;
  to: string;
  /** Absent for a message in a language that is not understood, which is then `to`. */
  rows?: number;
}

export interface RowCounts {
  counts: RowCount[];
  /** There were too many rounds to read them all. */
  isPartial: boolean;
}

/** "Destination" wrote 12 rows. */
const ROWS_WRITTEN = 0x4004300b;
const STATISTICS: Timeline = { view: 'catalog.execution_data_statistics', key: 'data_stats_id', time: 'created_time' };
/** For the clocks of Scale Out workers. */
const MARGIN_MINUTES = 10;
const LIMIT = 20_000;

/** The table has no index on the execution, so the search is kept to the ids that were given out while it ran. */
async function readSent(connection: Connection, { id, startTime, endTime }: Execution): Promise<RowCount[]> {
  if (!startTime) return [];
  const turningPoint = (time: string, minutes: number): ReturnType<typeof findTurningPoint> =>
    findTurningPoint(
      connection,
      STATISTICS,
      `created_time >= DATEADD(minute, ${minutes}, CAST(@time AS datetimeoffset(7)))`,
      [text('time', time)],
    );
  const { low } = await turningPoint(startTime, -MARGIN_MINUTES);
  const { high } = await turningPoint(endTime ?? '9000-01-01 00:00:00 +00:00', MARGIN_MINUTES);
  const rows = await catalogQuery(
    connection,
    `SELECT TOP (${LIMIT + 1}) execution_path, source_component_name, destination_component_name, SUM(rows_sent) AS total
     FROM ${STATISTICS.view} WITH (NOLOCK) WHERE data_stats_id > @low AND data_stats_id <= @high AND execution_id = @id
     GROUP BY execution_path, source_component_name, destination_component_name ORDER BY MIN(data_stats_id)`,
    [bigint('id', id), bigint('low', String(low)), bigint('high', String(high))],
  );
  return rows.map((row) => ({
    taskPath: String(row['execution_path']),
    from: String(row['source_component_name']),
    to: String(row['destination_component_name']),
    rows: Number(row['total']),
  }));
}

async function readWritten(connection: Connection, { id }: Execution): Promise<RowCount[]> {
  const rows = await logQuery(
    connection,
    id,
    `SELECT TOP (${LIMIT + 1}) execution_path, message FROM ${LOG} AND message_code = ${ROWS_WRITTEN} ORDER BY message_time`,
  );
  return rows.map((row) => {
    const message = String(row['message']).trim();
    const [, to = message, count] = /"(.+)" wrote (\d+) rows/.exec(message) ?? [];
    return { taskPath: String(row['execution_path']), to, rows: count === undefined ? undefined : Number(count) };
  });
}

/** Every path's rows at the level Verbose; otherwise what each destination reported, which Basic logs. */
export async function readRowCounts(connection: Connection, execution: Execution): Promise<RowCounts> {
  const sent = await readSent(connection, execution);
  const found = sent.length > 0 ? sent : await readWritten(connection, execution);
  const sums = new Map<string, RowCount>();
  for (const count of found) {
    const taskPath = withoutRounds(count.taskPath);
    const key = JSON.stringify([taskPath, count.from, count.to]);
    const rows = count.rows === undefined ? undefined : count.rows + (sums.get(key)?.rows ?? 0);
    sums.set(key, { ...count, taskPath, rows });
  }
  return { counts: [...sums.values()], isPartial: found.length > LIMIT };
}
