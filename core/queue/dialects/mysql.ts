/** MySQL and MariaDB. A claim takes several statements, so the server is told to hang up on a client that stalls in one. */
import { integer, join, raw, setList, sql, text, type Sql } from '../sql';
import { column, insertColumns, LOCK_WAIT_SECONDS, selectClaimed, standardSql, type Dialect } from './dialect';

const standard = standardSql(() => '?');
const byKey = raw('FORCE INDEX (PRIMARY)');
const schemaOr = (schema: string | undefined): Sql => (schema ? text(schema) : raw('DATABASE()'));

export const mysql: Dialect = {
  ...standard,
  kind: 'mysql',
  foldName: String,
  quote: (name) => `\`${name.replaceAll('`', '``')}\``,
  sessionSetup: (stallSeconds) => [
    // The default level would also lock every row that a claim passes over, and the gaps between them.
    'SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED',
    `SET SESSION innodb_lock_wait_timeout = ${LOCK_WAIT_SECONDS}, wait_timeout = ${stallSeconds}`,
  ],

  yes: raw('1'),
  no: raw('0'),
  now: raw('UTC_TIMESTAMP(3)'),
  later: (milliseconds) => sql`UTC_TIMESTAMP(3) + INTERVAL ${integer(milliseconds * 1000)} MICROSECOND`,
  byKey,

  describe({ schema, name }) {
    const named = sql`table_schema = ${schemaOr(schema)} AND table_name = ${text(name)}`;
    return sql`
      SELECT ordinal_position AS place, column_name AS name, data_type AS type, is_nullable = 'YES' AS nullable,
        extra LIKE '%auto_increment%' OR COALESCE(column_default, '') LIKE 'nextval%' AS \`generated\`,
        (SELECT COALESCE(MAX(engine), 'InnoDB') = 'InnoDB' FROM information_schema.tables WHERE ${named}) AS transactional
      FROM information_schema.columns WHERE ${named}`;
  },
  findProcedure: ({ schema, name }) => sql`
    SELECT routine_definition AS body FROM information_schema.routines
    WHERE routine_schema = ${schemaOr(schema)} AND routine_name = ${text(name)}`,

  async claim(send, names, { where, count, record }) {
    const id = column(names, 'work_id');
    await send(standard.begin);
    const rows = await send(sql`
      SELECT ${id} AS work_id FROM ${names.table} AS q
      WHERE ${where} ORDER BY ${id} LIMIT ${integer(count)} FOR UPDATE SKIP LOCKED`);
    const ids = rows.map((row) => integer(row['work_id'] as string));
    if (ids.length > 0) {
      await send(sql`UPDATE ${names.table} AS q SET ${column(names, 'is_active')} = 1 WHERE ${id} IN (${join(ids)})`);
    }
    if (ids.length > 0 && record) {
      const values = join(ids.map((each) => sql`(${join([each, ...Object.values(record.insert)])})`));
      await send(sql`
        INSERT INTO ${names.companion} (${insertColumns(record.insert)}) VALUES ${values}
        ON DUPLICATE KEY UPDATE ${setList(record.update(''))}`);
    }
    const claimed = ids.length > 0 ? await send(selectClaimed(names, join(ids), record !== undefined)) : [];
    await send(raw('COMMIT'));
    return claimed;
  },
  changeBoth: (names, { where, companion, queue, stillClaimed }) => sql`
    UPDATE ${names.companion} AS s ${byKey}
      LEFT JOIN ${names.table} AS q ON ${column(names, 'work_id')} = s.work_id AND ${stillClaimed}
    SET ${setList(companion, 's.')}, ${setList(queue, 'q.')} WHERE ${where}`,
  // Two inserts may read the same last id. The table's key then refuses the later one, which adds nothing.
  lockLastId: (send, names) =>
    send(sql`SELECT MAX(${column(names, 'work_id')}) AS last_id FROM ${names.table} AS q FOR UPDATE`),

  types: {
    identity: 'bigint AUTO_INCREMENT',
    name: 'varchar',
    longText: 'longtext',
    flag: 'boolean',
    time: 'datetime(3)',
  },
  tableOptions: ' ENGINE = InnoDB DEFAULT CHARSET = utf8mb4',
  procedure: (name, table, columns, waiting, forget) => `CREATE PROCEDURE ${name}(
    IN wanted_group varchar(128) CHARACTER SET utf8mb4,
    OUT claimed_id bigint,
    OUT claimed_assignment longtext CHARACTER SET utf8mb4)
SQL SECURITY INVOKER
BEGIN
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET claimed_id = NULL;
    START TRANSACTION;
    SELECT q.${columns.work_id}, q.${columns.assignment} INTO claimed_id, claimed_assignment FROM ${table} AS q
    WHERE ${waiting} AND (q.${columns.group} = wanted_group OR wanted_group IS NULL)
    ORDER BY q.${columns.work_id} LIMIT 1 FOR UPDATE SKIP LOCKED;
    UPDATE ${table} AS q SET q.${columns.is_active} = 1 WHERE q.${columns.work_id} = claimed_id;
    ${forget('claimed_id')};
    COMMIT;
END`,
  script: (statements) =>
    statements.map((each) => (each.includes(';') ? `DELIMITER //\n${each}//\nDELIMITER ;\n` : `${each};\n`)).join('\n'),
};
