/** What differs between the databases that can hold a queue. The queue is `q` in every statement, its companion `s`. */
import type { QueryParameter } from '../../databases/connection';
import type { Row } from '../../databases/query';
import type { Role, TableName } from '../mapping';
import { raw, setList, sql, type Assignments, type Sql } from '../sql';

export type QueueKind = 'sqlserver' | 'postgres' | 'mysql';

/** Sends one statement, and gives its first result set. */
export type Send = (statement: Sql) => Promise<Row[]>;

/** Quoted names. */
export interface Names {
  table: Sql;
  companion: Sql;
  columns: Record<Role, string>;
}

export interface ClaimRequest {
  /** True for the waiting items that may be taken. */
  where: Sql;
  count: number;
  /** The companion row of an item that has none, and the changes to one that exists. `old` names its present values. */
  record?: { insert: Assignments; update(old: string): Assignments };
}

interface JointChange {
  ids: Sql;
  /** Chooses among the companion rows with those ids. */
  where: Sql;
  companion: Assignments;
  /** Made to the items of those rows, where `stillClaimed` holds. */
  queue: Assignments;
  stillClaimed: Sql;
}

export interface Dialect {
  kind: QueueKind;
  defaultSchema?: string;
  foldName(name: string): string;
  quote(name: string): string;
  render(statement: Sql): { text: string; parameters: QueryParameter[] };
  /** Makes the server end a transaction whose client has said nothing for `stallSeconds`. */
  sessionSetup(stallSeconds: number): string[];

  yes: Sql;
  no: Sql;
  /** The database's clock, as it is stored. */
  now: Sql;
  later(milliseconds: number): Sql;
  /** After a table: reads it without waiting for writers. */
  unblocked: Sql;
  /** After the companion table: keeps a change from touching, and so waiting for, other rows than its own. */
  byKey: Sql;
  firstRows(count: number, columnsOnward: Sql): Sql;
  update(alias: 'q' | 's', table: Sql, assignments: Assignments, where: Sql): Sql;

  /** Unordered rows of place, name, type, nullable and generated, and `transactional` where a table may lack that. */
  describe(table: TableName): Sql;
  /** A row where it exists. Its `body` is NULL for a login that may not read it. */
  findProcedure(procedure: TableName): Sql;

  /** In one atomic step. Gives work_id and assignment, and the `COUNTERS` when there is a `record`. */
  claim(send: Send, names: Names, request: ClaimRequest): Promise<Row[]>;
  /** In one atomic step. It gives work_id and claim of the changed rows, where that costs nothing more. */
  changeBoth(names: Names, change: JointChange): Sql;
  atomically(send: Send, statements: Sql[]): Promise<void>;
  begin: Sql;
  lockItems(names: Names, where: Sql): Sql;
  /** Gives `last_id`, and keeps other inserts out until the transaction ends. */
  lockLastId(send: Send, names: Names): Promise<Row[]>;

  types: Record<'identity' | 'name' | 'longText' | 'flag' | 'time', string>;
  tableOptions: string;
  /** `sp_get_work`. `forget` closes the companion row of the item that it has claimed, given that item's id. */
  procedure(
    name: string,
    table: string,
    columns: Names['columns'],
    waiting: string,
    forget: (id: string) => string,
  ): string;
  /** Joins statements into a script that the database's own client runs. */
  script(statements: string[]): string;
}

export const LOCK_WAIT_SECONDS = 10;
export const COUNTERS = raw('s.attempts, s.failures, s.interruptions');

export function qualified({ quote }: Pick<Dialect, 'quote'>, { schema, name }: TableName): string {
  return schema === undefined ? quote(name) : `${quote(schema)}.${quote(name)}`;
}

export function column({ columns }: Names, role: Role): Sql {
  return raw(`q.${columns[role]}`);
}

/** What PostgreSQL and MySQL write alike. They keep no plans by statement text, so only users' text is bound. */
export function standardSql(
  marker: (position: number) => string,
): Pick<Dialect, 'render' | 'unblocked' | 'firstRows' | 'update' | 'atomically' | 'begin' | 'lockItems'> {
  const begin = raw('START TRANSACTION');
  return {
    render({ pieces }) {
      const parameters: QueryParameter[] = [];
      const texts = pieces.map((piece) => {
        if (typeof piece === 'string') return piece;
        if (piece.kind !== 'text') return piece.kind === 'token' ? `'${piece.value}'` : piece.value;
        return marker(parameters.push({ name: '', type: 'text', value: piece.value }));
      });
      return { text: texts.join(''), parameters };
    },
    unblocked: raw(''),
    firstRows: (count, columnsOnward) => sql`SELECT ${columnsOnward} LIMIT ${raw(String(count))}`,
    update: (_alias, table, assignments, where) => sql`UPDATE ${table} SET ${setList(assignments)} WHERE ${where}`,
    begin,
    async atomically(send, statements) {
      for (const statement of [begin, ...statements, raw('COMMIT')]) await send(statement);
    },
    lockItems: ({ table }, where) => sql`SELECT 1 AS locked FROM ${table} AS q WHERE ${where} FOR UPDATE`,
  };
}

/** What a claim gives, for the items that it took. */
export function selectClaimed(names: Names, ids: Sql, isRecorded: boolean): Sql {
  const id = column(names, 'work_id');
  const [counters, joined] = isRecorded
    ? [sql`, ${COUNTERS}`, sql`JOIN ${names.companion} AS s ON s.work_id = ${id}`]
    : [raw(''), raw('')];
  return sql`SELECT ${id} AS work_id, ${column(names, 'assignment')} AS assignment${counters}
    FROM ${names.table} AS q ${joined} WHERE ${id} IN (${ids}) ORDER BY ${id}`;
}

export function insertColumns(insert: Assignments): Sql {
  return raw(['work_id', ...Object.keys(insert)].join(', '));
}
