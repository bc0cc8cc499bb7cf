import type { Column, DatabaseKind } from '../../databases/connection';
import type { Runtime } from '../runtime/runtime';
import { approximate, isNumeric } from '../values/arithmetic';
import { same } from '../values/logic';
import { toCount } from '../values/types';
import { text, type Value } from '../values/value';
import { dialectOf, type Sql } from './databases';
import { identifier } from './dialect';

/* CMP and SUMMARY. The `source` of each is what follows FROM. */

function selecting(source: Sql, list: string, rest = ''): Sql {
  return { ...source, text: `SELECT ${list} FROM ${source.text}${rest}` };
}

function columnsOf(runtime: Runtime, source: Sql): Promise<readonly Column[]> {
  return runtime.databases.columnsOf({ ...source, text: `SELECT * FROM (SELECT * FROM ${source.text}) c WHERE 1 = 0` });
}

async function rowsOf(runtime: Runtime, sql: Sql, limit: number): Promise<Value[][]> {
  return (await runtime.databases.open(sql)).all(limit);
}

function nameIn(source: Sql, { name }: Column): string {
  return identifier({ name, quoted: true }, dialectOf(source.profile));
}

function isNumber({ kind }: Column): boolean {
  return kind === 'integer' || kind === 'decimal' || kind === 'float';
}

/** The checks of one column: for each, its label and its SQL. */
function checks(source: Sql, column: Column): [string, string][] {
  const name = nameIn(source, column);
  const { kind } = source.profile;
  const widens = kind === 'sqlserver' || kind === 'db2' || kind === 'teradata';
  const over = (functions: string[], value: string, suffix = ''): [string, string][] =>
    functions.map((aggregate) => {
      // There a sum of integers is of their own type, and the years of a million rows overflow it.
      const isWidened = widens && aggregate === 'SUM' && (suffix !== '' || column.kind === 'integer');
      return [aggregate + suffix, `${aggregate}(${isWidened ? `CAST(${value} AS DECIMAL(31,0))` : value})`];
    });
  const list: [string, string][] = [['COUNT_NOT_NULL', `COUNT(${name})`]];
  if (column.kind === 'text') {
    // SQL Server's LEN leaves out the spaces at the end, and takes no `text` or `xml`.
    const length =
      kind === 'sqlserver'
        ? `LEN(CAST(${name} AS nvarchar(max)) + N'.') - 1`
        : `${kind === 'mysql' ? 'CHAR_LENGTH' : 'LENGTH'}(${name})`;
    list.push(...over(['SUM', 'MIN', 'MAX'], length, '_LENGTH'));
  } else if (isNumber(column)) list.push(...over(['SUM', 'MIN', 'MAX'], name));
  else if (column.kind === 'date' || column.kind === 'timestamp') {
    const extracts = kind === 'postgres' || kind === 'oracle' || kind === 'teradata';
    for (const part of ['YEAR', 'MONTH', 'DAY']) {
      list.push(...over(['SUM'], extracts ? `EXTRACT(${part} FROM ${name})` : `${part}(${name})`, `_${part}`));
    }
    list.push(...over(['MIN', 'MAX'], name));
  }
  return list.map(([label, sql]) => [`${column.name.toUpperCase()}_${label}`, sql]);
}

/** Sets SQLCODE to 1 when the two differ. */
export async function compareSources(runtime: Runtime, sources: Sql[], withSums: boolean, line: number): Promise<void> {
  const sides: { labels: string[]; values: Value[] }[] = [];
  for (const source of sources) {
    const columns = withSums ? await columnsOf(runtime, source) : [];
    const list = columns.flatMap((column) => checks(source, column));
    const sql = selecting(
      source,
      ['COUNT(1) AS row_count', ...list.map(([, check], i) => `${check} AS c${i}`)].join(',\n'),
    );
    runtime.trace(line, `Query ${sides.length + 1}: ${sql.text}`);
    sides.push({
      labels: ['row_count', ...list.map(([label]) => label)],
      values: (await rowsOf(runtime, sql, 1))[0] ?? [],
    });
  }
  if (runtime.offline) return;
  const [left, right] = sides as [(typeof sides)[0], (typeof sides)[0]];
  const labels = left.labels.length < right.labels.length ? right.labels : left.labels;
  const failed = labels.filter((label, i) => {
    const [first, second] = [left.values[i], right.values[i]];
    const agree = same(first ?? null, second ?? null);
    const report = `${label}\t${text(first ?? null)}\t${text(second ?? null)}${agree ? '' : '\tNot equal'}`;
    if (runtime.tracing) runtime.trace(undefined, report);
    else runtime.notice(report);
    return !agree;
  });
  const verdict =
    failed.length > 0
      ? `Not Equal, ${failed.length} of ${labels.length} tests failed`
      : `Equal, ${labels.length} tests`;
  runtime.notice(`Ln:${line} CMP ${verdict}`);
  runtime.setStatus(Math.sign(failed.length), '00000');
}

async function printTable(runtime: Runtime, rows: string[][], widths: (column: number) => number): Promise<void> {
  await runtime.print('');
  for (const row of rows) await runtime.print(row.map((cell, column) => cell.padEnd(widths(column))).join('\t'));
}

const PERCENTILES = [0.05, 0.25, 0.5, 0.75, 0.95];
const PERCENTILE_FUNCTIONS: Partial<Record<DatabaseKind, string>> = { hive: 'PERCENTILE_APPROX', local: 'PERCENTILE' };
const HEADINGS = 'Column Type Rows NonNull Unique Avg Min Max StdDev p05 p25 p50 p75 p95'.split(' ');

async function statistics(runtime: Runtime, source: Sql, columns: readonly Column[]): Promise<void> {
  const percentile = PERCENTILE_FUNCTIONS[source.profile.kind];
  const measures = columns.map((column) => {
    const name = nameIn(source, column);
    const ifNumber = (sql: string, isOffered = true): string => (isNumber(column) && isOffered ? sql : 'NULL');
    const ordered = (sql: string): string => (['boolean', 'binary', 'other'].includes(column.kind) ? 'NULL' : sql);
    return [
      `COUNT(${name})`,
      `COUNT(DISTINCT ${name})`,
      ifNumber(`AVG(${name} * 1.0)`),
      ordered(`MIN(${name})`),
      ordered(`MAX(${name})`),
      ifNumber(`${source.profile.kind === 'sqlserver' ? 'STDEV' : 'STDDEV_SAMP'}(${name})`),
      ...PERCENTILES.map((share) =>
        ifNumber(`${percentile}(CAST(${name} AS DOUBLE), ${share})`, percentile !== undefined),
      ),
    ];
  });
  const [[count = null, ...values] = []] = await rowsOf(
    runtime,
    selecting(source, ['COUNT(*)', ...measures.flat()].join(', ')),
    1,
  );
  const rows = columns.map(({ name, type }, column) => {
    const own = values.splice(0, measures[column]?.length);
    const shown = own.map((value, i) =>
      (i === 2 || i > 4) && isNumeric(value) ? approximate(value).toFixed(2) : text(value),
    );
    return [name, type, text(count), ...shown];
  });
  const nameWidth = Math.max(11, ...columns.map(({ name }) => name.length + 2)) + 1;
  await printTable(runtime, [HEADINGS, ...rows], (column) => (column === 0 ? nameWidth : 11));
}

async function commonest(runtime: Runtime, source: Sql, columns: readonly Column[], top: number): Promise<void> {
  const lists: string[][] = [];
  for (const column of columns) {
    const name = nameIn(source, column);
    const rows = await rowsOf(
      runtime,
      selecting(source, `${name}, COUNT(*) cnt`, ` GROUP BY ${name} ORDER BY cnt DESC, ${name}`),
      top,
    );
    const width = rows.reduce((widest, [value = null]) => Math.max(widest, text(value).length), column.name.length);
    lists.push([
      column.name,
      ...rows.map(([value = null, count = null]) => `${text(value).padEnd(width)}   ${text(count)}`),
    ]);
  }
  const height = Math.max(...lists.map(({ length }) => length));
  const rows = Array.from({ length: height }, (_, row) => lists.map((list) => list[row] ?? ''));
  const widths = lists.map((list) => list.reduce((widest, cell) => Math.max(widest, cell.length), 0));
  await printTable(runtime, rows, (column) => widths[column] ?? 0);
}

export async function summarize(runtime: Runtime, source: Sql, top: Value | undefined): Promise<void> {
  if (runtime.offline) return runtime.databases.run(selecting(source, '*'));
  const columns = await columnsOf(runtime, source);
  await (top === undefined
    ? statistics(runtime, source, columns)
    : commonest(runtime, source, columns, toCount(top, 'TOP')));
  runtime.succeed();
}
