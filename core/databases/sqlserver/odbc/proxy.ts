import { once } from 'node:events';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../errors';
import { Child, ChildEndedError } from '../../../process/child';
import { DatabaseError, type QueryEvent, type QueryOptions } from '../../connection';
import type { SqlServerConnection } from '../linked-connection';
import { explainRefusal, sessionLost } from '../refusals';
import {
  CANCEL_MILLISECONDS,
  DEFAULT_CONNECT_TIMEOUT_SECONDS,
  formatServer,
  type SqlServerSettings,
} from '../settings';
import { isOld, newestDriver, odbcConnectionString, type OdbcDriver } from './drivers';
import type { OdbcHost } from './host';
import type { OdbcEvent } from './session';

const INSTALL = 'install Microsoft ODBC Driver 18 for SQL Server';
const OTHER_WAY = 'or sign in with a Windows account and password.';

export async function connectThroughOdbc(settings: SqlServerSettings): Promise<SqlServerConnection> {
  const driver = await newestDriver();
  if (!driver) {
    throw new DatabaseError(
      `Windows single sign-on needs an ODBC driver, and none is installed: ${INSTALL}, ${OTHER_WAY}`,
      { refusal: 'driver' },
    );
  }
  return openOdbc(driver, odbcConnectionString(driver.name, settings), settings);
}

export async function openOdbc(
  driver: OdbcDriver,
  connectionString: string,
  settings: SqlServerSettings,
): Promise<SqlServerConnection> {
  const server = formatServer(settings.address);
  const child = new Child<OdbcHost>(path.join(__dirname, 'odbc-host.js'));
  const timeout = sleep(
    (settings.connectTimeoutSeconds ?? DEFAULT_CONNECT_TIMEOUT_SECONDS) * 1000,
    { message: '', code: 'ETIMEOUT' },
    { ref: false },
  );
  const opening = child.call('open', { library: driver.library, connectionString });
  const failure = await Promise.race([opening, timeout]).catch((error: unknown) => {
    child.kill();
    const cause =
      error instanceof ChildEndedError
        ? `its native driver crashed (${error.message})`
        : messageOf(error).replace(/\.?(\n.*)?$/s, '');
    throw new DatabaseError(
      `Windows single sign-on to ${server} failed: ${cause}. Check the driver "${driver.name}", ${OTHER_WAY}`,
      { refusal: 'driver' },
    );
  });
  if (!failure) return proxyFor(child, server);
  child.kill();
  const refusal = explainRefusal(failure, settings);
  if (isOld(driver)) refusal.message += ` The driver "${driver.name}" is old: ${INSTALL}, ${OTHER_WAY}`;
  throw refusal;
}

function proxyFor(child: Child<OdbcHost>, server: string): SqlServerConnection {
  async function* execute(sql: string, { parameters, signal }: QueryOptions = {}): AsyncGenerator<QueryEvent> {
    signal?.throwIfAborted();
    const events = new PassThrough({ objectMode: true, highWaterMark: 1 });
    const readerLeft = new AbortController();
    const onEvent = async (event: OdbcEvent): Promise<void> => {
      if (readerLeft.signal.aborted || events.write(event)) return;
      await once(events, 'drain', { signal: readerLeft.signal }).catch(() => {});
    };
    let overdue: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      readerLeft.abort();
      overdue ??= setTimeout(() => child.kill(), CANCEL_MILLISECONDS);
    };
    signal?.addEventListener('abort', cancel);
    const failure = child
      .call('execute', { sql, parameters }, { onEvent, signal: readerLeft.signal })
      .catch((error: unknown) => error)
      .finally(() => events.end());
    try {
      for await (const event of events as AsyncIterable<OdbcEvent>) {
        yield 'details' in event ? { kind: 'error', error: new DatabaseError(event.message, event.details) } : event;
      }
    } finally {
      signal?.removeEventListener('abort', cancel);
      cancel();
      await failure;
      clearTimeout(overdue);
    }
    const error = await failure;
    if (error instanceof ChildEndedError || (error instanceof DatabaseError && error.details.connectionLost)) {
      child.kill();
      throw sessionLost(server);
    }
    if (error) throw signal?.aborted ? signal.reason : error;
  }
  return { kind: 'sqlserver', execute, isOpen: () => child.running, close: async () => child.kill() };
}
