/** Every transaction of a drain is one batch, so a client that freezes never holds a lock. */
import type { QueryParameter } from '../../databases/connection';
import { integer, join, raw, setList, sql, text, type Assignments, type Sql, type Value } from '../sql';
import { column, insertColumns, LOCK_WAIT_SECONDS, qualified, selectClaimed, type Dialect } from './dialect';

const quote = (name: string): string => `[${name.replaceAll(']', ']]')}]`;
const transaction = (statements: Sql[]): Sql => sql`BEGIN TRANSACTION; ${join(statements, ';\n')}; COMMIT`;

function update(alias: string, table: Sql, assignments: Assignments, where: Sql): Sql {
  return sql`UPDATE ${raw(alias)} SET ${setList(assignments)} FROM ${table} WHERE ${where}`;
}

function typeOf({ kind, value }: Value): string {
  if (kind !== 'text') return kind === 'token' ? 'varchar(36)' : 'bigint';
  return (value?.length ?? 0) > 4000 ? 'nvarchar(max)' : 'nvarchar(4000)';
}

export const sqlServer: Dialect = {
  kind: 'sqlserver',
  defaultSchema: 'dbo',
  foldName: String,
  quote,
  render({ pieces }) {
    const parameters = new Map<Value, QueryParameter>();
    const texts = pieces.map((piece) => {
      if (typeof piece === 'string') return piece;
      if (!parameters.has(piece))
        parameters.set(piece, { name: `p${parameters.size + 1}`, type: typeOf(piece), value: piece.value });
      return `@${parameters.get(piece)!.name}`;
    });
    return { text: texts.join(''), parameters: [...parameters.values()] };
  },
  // A drain tries again after a deadlock, where a package would fail.
  sessionSetup: () => [
    `SET XACT_ABORT ON; SET IMPLICIT_TRANSACTIONS OFF; SET LOCK_TIMEOUT ${LOCK_WAIT_SECONDS * 1000};
     SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET DEADLOCK_PRIORITY LOW`,
  ],

  yes: raw('1'),
  no: raw('0'),
  now: raw('SYSUTCDATETIME()'),
  later: (milliseconds) => sql`DATEADD(millisecond, CAST(${integer(milliseconds)} AS int), SYSUTCDATETIME())`,
  unblocked: raw('WITH (NOLOCK)'),
  byKey: raw('WITH (ROWLOCK)'),
  firstRows: (count, columnsOnward) => sql`SELECT TOP (${integer(count)}) ${columnsOnward}`,
  update,

  describe: (table) => sql`
    SELECT column_id AS place, name, TYPE_NAME(system_type_id) AS type, is_nullable AS nullable,
      CASE WHEN is_identity = 1 OR default_object_id <> 0 THEN 1 ELSE 0 END AS generated
    FROM sys.columns WHERE object_id = OBJECT_ID(${text(qualified({ quote }, table))})`,
  findProcedure(procedure) {
    const id = sql`OBJECT_ID(${text(qualified({ quote }, procedure))})`;
    return sql`SELECT OBJECT_DEFINITION(${id}) AS body WHERE ${id} IS NOT NULL`;
  },

  claim(send, names, { where, count, record }) {
    const { table, companion } = names;
    const id = column(names, 'work_id');
    // A bare OUTPUT is refused on a table that has a trigger.
    const take = sql`
      WITH next_items AS (
        SELECT TOP (${integer(count)}) ${id} AS work_id, ${column(names, 'is_active')} AS is_active
        FROM ${table} AS q WITH (UPDLOCK, READPAST, ROWLOCK) WHERE ${where} ORDER BY ${id})
      UPDATE next_items SET is_active = 1 OUTPUT inserted.work_id INTO @claimed`;
    const keep = record && [
      update(
        's',
        sql`${companion} AS s WITH (ROWLOCK)`,
        record.update('s.'),
        raw('s.work_id IN (SELECT work_id FROM @claimed)'),
      ),
      sql`INSERT INTO ${companion} (${insertColumns(record.insert)})
        SELECT c.work_id, ${join(Object.values(record.insert))} FROM @claimed AS c
        WHERE NOT EXISTS (SELECT 1 FROM ${companion} AS s WHERE s.work_id = c.work_id)`,
    ];
    return send(sql`
      DECLARE @claimed TABLE (work_id bigint PRIMARY KEY);
      ${transaction([take, ...(keep ?? [])])};
      ${selectClaimed(names, raw('SELECT work_id FROM @claimed'), record !== undefined)}`);
  },
  changeBoth(names, { ids, where, companion, queue, stillClaimed }) {
    const named = sql`${column(names, 'work_id')} IN (${ids})`;
    const chosen = sql`SELECT s.work_id FROM ${names.companion} AS s WITH (UPDLOCK, ROWLOCK) WHERE ${where}`;
    const items = sql`${stillClaimed} AND ${column(names, 'work_id')} IN (${chosen})`;
    // The queue is locked before its companion, as by sp_get_work, which could otherwise be ended in a deadlock.
    return sql`DECLARE @locked int; ${transaction([
      sql`SELECT @locked = COUNT(*) FROM ${names.table} AS q WITH (UPDLOCK, ROWLOCK) WHERE ${named}`,
      update('q', sql`${names.table} AS q WITH (ROWLOCK)`, queue, items),
      update('s', sql`${names.companion} AS s WITH (ROWLOCK)`, companion, where),
    ])}`;
  },
  atomically: async (send, statements) => void (await send(transaction(statements))),
  begin: raw('BEGIN TRANSACTION'),
  lockItems: ({ table }, where) =>
    sql`SELECT COUNT(*) AS locked FROM ${table} AS q WITH (UPDLOCK, ROWLOCK) WHERE ${where}`,
  lockLastId: (send, names) =>
    send(sql`SELECT MAX(${column(names, 'work_id')}) AS last_id FROM ${names.table} AS q WITH (TABLOCKX, HOLDLOCK)`),

  types: { identity: 'int IDENTITY', name: 'nvarchar', longText: 'nvarchar(max)', flag: 'bit', time: 'datetime2(3)' },
  tableOptions: '',
  procedure: (name, table, columns, waiting, forget) => `CREATE PROCEDURE ${name}
    @group nvarchar(128) = NULL,            -- The group to take from; any group when NULL
    @work_id int = NULL OUTPUT,             -- The item that was claimed; NULL when none is left
    @assignment nvarchar(max) = NULL OUTPUT -- What that item asks for
AS
BEGIN
    SET NOCOUNT, XACT_ABORT ON;
    SELECT @work_id = NULL, @assignment = NULL;

    BEGIN TRANSACTION;
    WITH next_item AS (
        SELECT TOP (1) q.${columns.work_id} AS work_id, q.${columns.assignment} AS assignment, q.${columns.is_active} AS is_active
        FROM ${table} AS q WITH (UPDLOCK, READPAST, ROWLOCK)
        WHERE ${waiting} AND (q.${columns.group} = @group OR @group IS NULL)
        ORDER BY q.${columns.work_id}
    )
    UPDATE next_item SET is_active = 1, @work_id = work_id, @assignment = assignment;
    ${forget('@work_id')};
    COMMIT;
END`,
  script: (statements) => statements.map((statement) => `${statement};\nGO\n`).join('\n'),
};
