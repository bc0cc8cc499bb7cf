/** A queue's table as the database has it, checked against what the protocol needs. */
import type { Row } from '../databases/query';
import { column, qualified, type Dialect, type Names } from './dialects/dialect';
import type { Link } from './link';
import { checkRoles, parseTableName, ROLES, type Mapping, type Role, type TableName } from './mapping';
import { all, integer, join, raw, sql, text, type Sql } from './sql';

export const FORMAT_VERSION = 1;
export const DEFAULT_TABLE = 'work_queue';

const COMPANION_COLUMNS = [
  ...['work_id', 'format_version', 'state', 'attempts', 'failures', 'interruptions', 'job', 'owner', 'claim'],
  ...['lease_until', 'changed_at', 'execution_id', 'execution_created', 'last_error'],
];

/** The companion's states that say something about a claimed item. The rest are left from an earlier claim. */
export const OPEN = raw("s.state IN ('running', 'retrying', 'failed', 'interrupted')");

const WHOLE_NUMBER = /^((tiny|small|medium|big)?int(eger)?|numeric|decimal)$/;
const FLAG = /^(bit|boolean)$/;

interface TableColumn {
  name: string;
  type: string;
  nullable: boolean;
  generated: boolean;
}

/** What is found in the database. A list of columns is empty where its table is missing. */
export interface Layout {
  table: TableName;
  companion: TableName;
  columns: TableColumn[];
  companionColumns: TableColumn[];
  /** False for MySQL's engines that have no row locks. */
  transactional: boolean;
}

export function displayName({ schema, name }: TableName): string {
  return schema === undefined ? name : `${schema}.${name}`;
}

function tableOf({ dialect }: Link, mapping: Mapping): TableName {
  const given = parseTableName(mapping.table ?? DEFAULT_TABLE, dialect.foldName);
  return { ...given, schema: given.schema ?? dialect.defaultSchema };
}

export async function readLayout(link: Link, mapping: Mapping): Promise<Layout> {
  const { dialect } = link;
  const table = tableOf(link, mapping);
  const companion = { ...table, name: `${table.name}_state` };
  const rows = await link.read(sql`
    SELECT 0 AS of_companion, q.* FROM (${dialect.describe(table)}) AS q
    UNION ALL SELECT 1 AS of_companion, s.* FROM (${dialect.describe(companion)}) AS s ORDER BY place`);
  const toColumn = (row: Row): TableColumn => ({
    name: String(row['name']),
    type: String(row['type']).toLowerCase(),
    nullable: Boolean(row['nullable']),
    generated: Boolean(row['generated']),
  });
  return {
    table,
    companion,
    columns: rows.filter((row) => !Number(row['of_companion'])).map(toColumn),
    companionColumns: rows.filter((row) => Number(row['of_companion'])).map(toColumn),
    transactional: rows.every((row) => row['transactional'] !== 0),
  };
}

/** Names and conditions for statements in which the queue is `q` and its companion `s`. */
export class Queue implements Names {
  readonly dialect: Dialect;
  readonly name: string;
  readonly table: Sql;
  readonly companion: Sql;
  readonly columns: Record<Role, string>;
  readonly hasCompanion: boolean;
  readonly found: Record<Role, TableColumn>;
  readonly id: Sql;
  /** Some loads leave `is_active` set on a finished item, so `is_done` decides first. NULL counts as 0. */
  readonly is: Record<'waiting' | 'claimed' | 'done', Sql>;

  constructor(
    readonly link: Link,
    readonly layout: Layout,
    mapping: Mapping,
  ) {
    const dialect = (this.dialect = link.dialect);
    this.name = displayName(layout.table);
    this.table = raw(qualified(dialect, layout.table));
    this.companion = raw(qualified(dialect, layout.companion));
    this.hasCompanion = layout.companionColumns.length > 0;
    const found = (this.found = findColumns(layout, mapping));
    this.columns = Object.fromEntries(ROLES.map((role) => [role, dialect.quote(found[role].name)])) as Names['columns'];
    this.id = column(this, 'work_id');
    const set = (role: Role): Sql => sql`${column(this, role)} <> ${dialect.no}`;
    const clear = (role: Role): Sql => {
      const zero = sql`${column(this, role)} = ${dialect.no}`;
      return found[role].nullable ? sql`(${zero} OR ${column(this, role)} IS NULL)` : zero;
    };
    this.is = {
      waiting: all(clear('is_done'), clear('is_active')),
      claimed: all(clear('is_done'), set('is_active')),
      done: set('is_done'),
    };
  }

  /** Every group when `group` is undefined. */
  inGroup(group: string | null | undefined): Sql | undefined {
    if (group === undefined) return undefined;
    const { name, type } = this.found.group;
    // MySQL would take such text for 0, and give that group's items.
    if (group !== null && WHOLE_NUMBER.test(type) && !/^-?\d+(\.\d+)?$/.test(group))
      throw new Error(`${name} of ${this.name} is ${type}, so a group is a number.`);
    return group === null ? sql`${column(this, 'group')} IS NULL` : sql`${column(this, 'group')} = ${text(group)}`;
  }

  /** The companion table, for a change to rows that are named by their ids. */
  get companionByKey(): Sql {
    return sql`${this.companion} AS s ${this.dialect.byKey}`;
  }

  /** A column for any query, whose first row `checkFormat` then takes. The table's CHECK holds all rows to one version. */
  get formatColumn(): Sql {
    const { dialect, companion } = this;
    const stored = sql`(${dialect.firstRows(1, sql`f.format_version FROM ${companion} AS f ${dialect.unblocked}`)})`;
    return sql`${this.hasCompanion ? stored : raw('NULL')} AS format_version`;
  }

  checkFormat([row]: Row[]): void {
    const version = row?.['format_version'] ?? FORMAT_VERSION;
    if (version === FORMAT_VERSION) return;
    const name = displayName(this.layout.companion);
    throw new Error(`${name} has format ${version}, and this ETL Ops knows format ${FORMAT_VERSION}. Update ETL Ops.`);
  }

  async requireKnownFormat(): Promise<void> {
    if (this.hasCompanion) this.checkFormat(await this.link.read(sql`SELECT ${this.formatColumn}`));
  }

  /** Refuses a table on which a claim would not be atomic. */
  requireRowLocks(): void {
    if (this.layout.transactional) return;
    throw new Error(`${this.name} must be an InnoDB table: other engines have neither row locks nor transactions.`);
  }

  /** Items are changed by id alone, so one that shared its id would be marked done with the other. */
  async requireUniqueIds(): Promise<void> {
    const { dialect, table, id } = this;
    const [row] = await this.link.read(
      dialect.firstRows(
        1,
        sql`${id} AS work_id FROM ${table} AS q ${dialect.unblocked} GROUP BY ${id} HAVING COUNT(*) > 1 OR MAX(${id}) IS NULL`,
      ),
    );
    if (!row) return;
    const flaw = row['work_id'] === null ? 'an item has none' : `several items have ${row['work_id']}`;
    throw new Error(`${this.found.work_id.name} must be unique in all of ${this.name}, but ${flaw}.`);
  }
}

export function idList(ids: readonly (string | number)[]): Sql {
  return join(ids.map(integer));
}

/** Undefined when the table does not exist. Its format is checked as its groups are counted, or by `requireKnownFormat`. */
export async function findQueue(link: Link, mapping: Mapping = {}): Promise<Queue | undefined> {
  const layout = await readLayout(link, mapping);
  if (layout.columns.length === 0) return undefined;
  const queue = new Queue(link, layout, mapping);
  const missing = COMPANION_COLUMNS.filter((each) => !layout.companionColumns.some(({ name }) => name === each));
  if (!queue.hasCompanion || missing.length === 0) return queue;
  if (!missing.includes('format_version')) await queue.requireKnownFormat();
  const name = displayName(layout.companion);
  throw new Error(`${name} is not the companion table of a queue: it lacks ${missing.join(', ')}. Rename it.`);
}

export async function openQueue(link: Link, mapping: Mapping = {}): Promise<Queue> {
  const queue = await findQueue(link, mapping);
  await queue?.requireKnownFormat();
  if (queue) return queue;
  throw new Error(
    `This database has no work queue: ${displayName(tableOf(link, mapping))} does not exist, or this login may not read it. ` +
      'Name the database that holds it in the connection, or create it with `etlops queue init`.',
  );
}

function findColumns({ table, columns }: Layout, mapping: Mapping): Record<Role, TableColumn> {
  checkRoles(mapping.columns ?? {});
  const where = displayName(table);
  const find = (role: Role): TableColumn => {
    const wanted = mapping.columns?.[role] ?? role;
    const found =
      columns.find(({ name }) => name === wanted) ??
      columns.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (!found) {
      const names = columns.map(({ name }) => name).join(', ');
      throw new Error(`${where} has no column ${wanted}. Map ${role} to one of its columns: ${names}.`);
    }
    const isFlag = role === 'is_active' || role === 'is_done';
    if ((isFlag || role === 'work_id') && !WHOLE_NUMBER.test(found.type) && !(isFlag && FLAG.test(found.type))) {
      const expected = isFlag ? 'a bit, a boolean or an integer' : 'an integer';
      throw new Error(`${found.name} of ${where} is ${found.type}, but ${role} must be ${expected}.`);
    }
    return found;
  };
  const found = ROLES.map(find);
  const twice = found.find((each, i) => found.indexOf(each) !== i);
  if (twice) throw new Error(`The column ${twice.name} of ${where} is mapped twice.`);
  return Object.fromEntries(ROLES.map((role, i) => [role, found[i]])) as Record<Role, TableColumn>;
}
