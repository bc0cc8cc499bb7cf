import mssql from 'mssql';

/** One physical connection. */
export interface Link {
  newRequest(): mssql.Request;
  isOpen(): boolean;
  close(): Promise<void>;
}

interface Physical {
  closed: boolean;
}

/** What mssql's pool has beside its public interface. */
interface PoolInternals {
  config: unknown;
  collation?: unknown;
  _poolCreate(): Promise<Physical>;
  _poolDestroy(physical: Physical): Promise<void>;
}

/**
 * Opens one connection and runs every request on it. mssql's own pool signs in twice, and silently replaces a broken
 * connection, which would drop a session's transaction and send its next statement to another database.
 */
export async function openLink(config: mssql.config): Promise<Link> {
  // Requests report their own errors; unheard, the pool's copy would end the process.
  const pool = new mssql.ConnectionPool(config).on('error', () => {}) as unknown as PoolInternals;
  const physical = await pool._poolCreate();
  let closing: Promise<void> | undefined;
  const lender = {
    connected: true,
    config: pool.config,
    collation: pool.collation,
    acquire: (_request: unknown, lend: (error: null, physical: Physical, config: unknown) => void) =>
      lend(null, physical, pool.config),
    release: () => {},
  };
  return {
    newRequest: () => new mssql.Request(lender as unknown as mssql.ConnectionPool),
    isOpen: () => !closing && !physical.closed,
    close: () => (closing ??= pool._poolDestroy(physical)),
  };
}
