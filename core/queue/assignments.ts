/** The ways to make a list of assignments. */
import { query } from '../databases/query';
import { firstChangeIn } from '../run/tsql/changes';
import { textOrNull } from './browse';
import type { QueueDatabase } from './database';

const MAX_ITEMS = 1_000_000;
const RANGE = /^\s*(\S+?)\s*\.\.\s*([^\s:]+)\s*(?::\s*(.*?)\s*)?$/;
const DATE_STEP = /^([1-9]\d{0,3})?\s*(?:(d|w|m|y)|(d)ays?|(w)eeks?|(m)onths?|(y)ears?)?$/i;
const QUOTED = /^"[^"]*(?:""[^"]*)*"$/;
/** Such text looks right and matches nothing. A tab may part the fields of one assignment. */
const INVISIBLE = /(?!\t)[\p{Cc}\u200b\ufeff]/u;
const DAY_MILLISECONDS = 86_400_000;
/** SQL Server has no such mode. Its transaction is never committed, so closing the connection undoes the query. */
const READ_ONLY = {
  sqlserver: 'BEGIN TRANSACTION',
  postgres: 'SET default_transaction_read_only = on',
  mysql: 'SET SESSION TRANSACTION READ ONLY',
};

function checkCount(count: number | bigint): void {
  if (count > MAX_ITEMS) throw new Error(`At most ${MAX_ITEMS.toLocaleString('en')} items can be added at once.`);
}

/** One to a line, without the spaces around it, or the quotes that a spreadsheet puts around it. Blank lines are left out. */
export function fromLines(text: string, skipped = 0): string[] {
  const assignments: string[] = [];
  for (const [index, written] of text.split(/\r\n|\r|\n/).entries()) {
    if (index < skipped) continue;
    const line = written.trim();
    const flaw = flawOf(line);
    if (flaw) throw new Error(`Line ${index + 1} ${flaw}`);
    const assignment = QUOTED.test(line) ? line.slice(1, -1).replaceAll('""', '"') : line;
    if (assignment) checkCount(assignments.push(assignment));
  }
  if (assignments.length === 0) throw new Error('There is no line with an assignment.');
  return assignments;
}

function flawOf(line: string): string | undefined {
  const code = INVISIBLE.exec(line)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  if (code) return `has the invisible character U+${code}. Remove it, or save the text as UTF-8.`;
  if (/^(sep=.$|```)/.test(line)) return `is no assignment: ${line.slice(0, 20)}. Remove it.`;
  if (line.endsWith(',')) return 'ends in a comma. Remove it, or put the line in double quotes.';
  if (line.startsWith('"') && line.split('"').length % 2 === 0)
    return 'opens a quote and does not close it. An assignment in a list must fit on one line.';
  return undefined;
}

/** With commas between them, on one line. */
export function fromCommas(text: string): string[] {
  return fromLines(text.replace(/(?<=^|,)(\s*"[^"]*(?:""[^"]*)*")|,/g, (_, quoted?: string) => quoted ?? '\n'));
}

/** `1000..9000:1000`. Both ends count, and leading zeros are kept: `01..12`. */
export function fromNumbers(range: string): string[] {
  const [, first = '', last = '', step = '1'] = RANGE.exec(range) ?? [];
  if (![first, last].every((end) => /^-?\d{1,38}$/.test(end)) || !/^[1-9]\d{0,37}$/.test(step))
    throw new Error('Write whole numbers as FIRST..LAST or FIRST..LAST:STEP, such as 1000..9000:1000.');
  const [from, to, by] = [BigInt(first), BigInt(last), BigInt(step)];
  if (to < from) throw new Error('The range ends before it starts.');
  const count = (to - from) / by + 1n;
  checkCount(count);
  const width = /^0\d/.test(first) ? first.length : 0;
  return Array.from({ length: Number(count) }, (_, i) => String(from + BigInt(i) * by).padStart(width, '0'));
}

/** `2024-01-01..2024-12-31:month`. Both ends count. A month that is too short gives its last day. */
export function fromDates(range: string): string[] {
  const [, first = '', last = '', step = 'day'] = RANGE.exec(range) ?? [];
  const [matched, times = '1', ...units] = DATE_STEP.exec(step) ?? [];
  const [from, to] = [first, last].map((end) => new Date(`${end}T00:00Z`)) as [Date, Date];
  if (!matched || from.toJSON()?.slice(0, 10) !== first || to.toJSON()?.slice(0, 10) !== last) {
    throw new Error(
      'Write real dates as FIRST..LAST or FIRST..LAST:STEP, such as 2024-01-01..2024-12-31:month. A step is days, weeks, months or years: 2weeks.',
    );
  }
  if (to < from) throw new Error('The range ends before it starts.');
  const unit = units.find(Boolean)?.toLowerCase() ?? 'd';
  const dates: string[] = [];
  for (let date = from; date <= to; date = advance(from, unit, dates.length * Number(times)))
    checkCount(dates.push(date.toJSON().slice(0, 10)));
  return dates;
}

function advance(from: Date, unit: string, count: number): Date {
  if (unit === 'd' || unit === 'w') return new Date(from.getTime() + count * (unit === 'w' ? 7 : 1) * DAY_MILLISECONDS);
  const date = new Date(from);
  date.setUTCMonth(from.getUTCMonth() + count * (unit === 'y' ? 12 : 1) + 1, 0);
  date.setUTCDate(Math.min(from.getUTCDate(), date.getUTCDate()));
  return date;
}

/** The one column of a query on the queue's database. It runs in a session of its own, and may change nothing. */
export async function fromQuery(
  database: QueueDatabase,
  statement: string,
  signal?: AbortSignal,
): Promise<(string | null)[]> {
  const isTsql = database.kind === 'sqlserver';
  const change = isTsql && firstChangeIn({ text: statement, firstLine: 1, workingDirectory: '.', variables: false });
  if (change) throw new Error(`The query may only read, but it has: ${change}`);
  const connection = await database.connect();
  try {
    await query(connection, READ_ONLY[database.kind]);
    const values: (string | null)[] = [];
    let sets = 0;
    for await (const event of connection.execute(statement, { signal })) {
      if (event.kind === 'error') throw event.error;
      if (event.kind === 'columns' && (++sets > 1 || event.columns.length !== 1))
        throw new Error('The query must give one result with one column: the assignments.');
      if (event.kind === 'rows') for (const [cell] of event.rows) checkCount(values.push(textOrNull(cell)));
    }
    return values;
  } finally {
    await connection.close();
  }
}
