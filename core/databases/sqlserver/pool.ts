import { Pool } from 'tarn';
import type { Connection, QueryEvent, QueryOptions } from '../connection';
import type { SqlServerConnection } from './linked-connection';

const MAX_CONNECTIONS = 4;
/** Shorter than the time after which firewalls and Azure's gateway forget an idle connection. */
const IDLE_MILLISECONDS = 120_000;
/** `open` has its own time-out, and may wait for the user to sign in. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** For queries that need no session: each borrows a connection. They are opened when needed and replaced when broken. */
export function pooled(open: () => Promise<SqlServerConnection>): Connection {
  const pool = new Pool<SqlServerConnection>({
    create: () => open(),
    validate: (connection) => connection.isOpen(),
    destroy: (connection) => connection.close(),
    min: 0,
    max: MAX_CONNECTIONS,
    idleTimeoutMillis: IDLE_MILLISECONDS,
    reapIntervalMillis: IDLE_MILLISECONDS / 4,
    acquireTimeoutMillis: NO_TIMEOUT,
    createTimeoutMillis: NO_TIMEOUT,
    propagateCreateError: true,
  });
  let closed = false;
  return {
    kind: 'sqlserver',
    async *execute(sql: string, options?: QueryOptions): AsyncGenerator<QueryEvent> {
      if (closed) throw new Error('This connection was changed or removed.');
      const connection = await pool.acquire().promise;
      let succeeded = false;
      const hangUp = (): void => void connection.close();
      options?.signal?.addEventListener('abort', hangUp);
      try {
        let failed = false;
        for await (const event of connection.execute(sql, options)) {
          failed ||= event.kind === 'error';
          yield event;
        }
        succeeded = !failed;
      } catch (error) {
        throw options?.signal?.aborted ? options.signal.reason : error;
      } finally {
        options?.signal?.removeEventListener('abort', hangUp);
        // A batch that fails or is cancelled may leave a transaction open. One in create_execution blocks every start.
        if (!succeeded) await connection.close();
        pool.release(connection);
      }
    },
    async close(): Promise<void> {
      closed = true;
      await pool.destroy();
    },
  };
}
