import type { FieldPacket, Query, QueryError, ResultSetHeader } from 'mysql2';
import { serverOf } from '../common/endpoint';
import { CANCEL_SECONDS, Session } from '../common/session';
import {
  DatabaseError,
  type Cell,
  type Connection,
  type QueryOptions,
  type QueryParameter,
  type Transactions,
} from '../connection';
import { query } from '../query';
import { describe, type Decoder } from './columns';
import { openClient, type MysqlSettings } from './open';
import { readPlainRows } from './text-rows';

/**
 * Strict, as under Connector/J, so that a value too long for its column is an error. The server would otherwise hang
 * up on a cursor whose loop takes a minute over one row.
 */
const SESSION_SETUP = `SET NAMES utf8mb4, autocommit = 1, net_write_timeout = 31536000,
  sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_TRANS_TABLES')`;

/** Shut down, killed (MariaDB), idle too long (MySQL), and a packet too large: the server hangs up after each. */
const FATAL = [1053, 1927, 4031, 1153];
const IN_TRANSACTION_FLAG = 1;
const INCOMPLETE_ROLLBACK = 1196;

export async function connectMysql(settings: MysqlSettings, signal?: AbortSignal): Promise<Connection> {
  const client = await openClient(settings, SESSION_SETUP, signal);
  const session = new Session(serverOf(settings), {
    pause: () => client.stream.pause(),
    resume: () => client.stream.resume(),
    async cancel() {
      const kill = `KILL QUERY ${client.threadId}`;
      const side = await openClient({ ...settings, database: undefined, connectTimeoutSeconds: CANCEL_SECONDS }, kill);
      side.end();
    },
    destroy: () => client.stream.destroy(),
  });
  client.on('error', (error) => session.lose(error));
  const state = { leftTransaction: false };
  const onFields = readPlainRows(client, (row) => session.addRow(row));

  function start(sql: string, parameters: readonly QueryParameter[] = []): Query {
    if (parameters.length === 0) return client.query(sql).on('fields', onFields);
    const values = parameters.map(({ value }) => (value instanceof Uint8Array ? Buffer.from(value) : value));
    return client.execute(sql, values);
  }

  const connection: Connection = {
    kind: 'mysql',
    execute: (sql: string, { parameters, signal }: QueryOptions = {}) =>
      session.run(() => follow(start(sql, parameters), session, state), signal),
    transactions: transactionsOf((sql) => query(connection, sql), state),
    async close() {
      if (session.idle) client.end();
      session.lose('it was closed');
    },
  };
  return connection;
}

function follow(statement: Query, session: Session, state: { leftTransaction: boolean }): void {
  let decoders: { index: number; decode: Decoder }[] = [];
  statement.on('fields', (fields: FieldPacket[] | undefined) => {
    if (!fields) return;
    const described = fields.map(describe);
    decoders = described.flatMap(({ decode }, index) => (decode ? { index, decode } : []));
    session.add({ kind: 'columns', columns: described.map(({ column }) => column) });
  });
  statement.on('result', (result: Cell[] | ResultSetHeader) => {
    if (!Array.isArray(result)) {
      state.leftTransaction ||= !(result.serverStatus & IN_TRANSACTION_FLAG);
      return session.add({ kind: 'count', count: result.affectedRows });
    }
    for (const { index, decode } of decoders)
      if (result[index] !== null) result[index] = decode(result[index] as never);
    session.addRow(result);
  });
  let failed = false;
  statement.on('error', (error: QueryError) => {
    const { message, errno: number, sqlState } = error;
    failed = true;
    if (error.fatal || FATAL.includes(number ?? 0)) session.lose(error);
    else session.end(new DatabaseError(message, { number, sqlState }));
  });
  statement.on('end', () => failed || session.end());
}

function transactionsOf(
  run: (sql: string) => ReturnType<typeof query>,
  state: { leftTransaction: boolean },
): Transactions {
  return {
    async begin() {
      // Without this, the statements after a deadlock or a CREATE TABLE would commit one by one.
      await run('SET autocommit = 0');
      await run('START TRANSACTION');
      state.leftTransaction = false;
    },
    async commit() {
      await run('COMMIT').finally(() => run('SET autocommit = 1'));
    },
    async rollback() {
      const { leftTransaction } = state;
      await run('ROLLBACK');
      const incomplete = (await run('SHOW WARNINGS')).some((warning) => warning['Code'] === INCOMPLETE_ROLLBACK);
      await run('SET autocommit = 1');
      if (incomplete) return 'Changes to tables without transactions, such as MyISAM tables, were not undone.';
      return leftTransaction
        ? 'A statement such as CREATE, DROP or TRUNCATE had committed the transaction, so the work before it was not undone.'
        : undefined;
    },
  };
}
