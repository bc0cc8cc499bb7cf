import { createConnection, type Connection as Client, type QueryError, type SslOptions } from 'mysql2';
import { connect, type Socket } from 'node:net';
import { KEEP_ALIVE_MILLISECONDS, serverOf, signIn, tlsOptions, type Endpoint } from '../common/endpoint';
import { offersNoTls, turnedAway, unreachable } from '../common/failures';

export interface MysqlSettings extends Endpoint {
  multipleStatements?: boolean;
  /** Lets a connection without TLS ask the server for the key with which it encrypts the password. */
  allowPublicKeyRetrieval?: boolean;
}

/** What mysql2's connection has beside its published type. */
type OpenClient = Client & { stream: Socket };

const UNKNOWN_DATABASE = [1044, 1049];
const ACCESS_DENIED = [1045, 1698];

/** Signs in, and runs `firstSql` within the same time limit. */
export async function openClient(settings: MysqlSettings, firstSql: string, signal?: AbortSignal): Promise<OpenClient> {
  const tls = await tlsOptions(settings);
  const ssl = tls && {
    ca: tls.ca as string[] | undefined,
    rejectUnauthorized: tls.rejectUnauthorized,
    verifyIdentity: settings.tls.mode === 'verify-full',
  };
  try {
    return await attempt(settings, ssl, firstSql, signal).catch((error: QueryError) => {
      const hasNoTls = error.code === 'HANDSHAKE_NO_SSL_SUPPORT';
      // Many builds of MySQL 5.7 offer only versions of TLS that Node no longer speaks.
      const mayGoPlain = settings.tls.mode === 'prefer' && (hasNoTls || error.code === 'HANDSHAKE_SSL_ERROR');
      if (mayGoPlain) return attempt(settings, undefined, firstSql, signal);
      throw hasNoTls ? offersNoTls(settings) : error;
    });
  } catch (error) {
    const { errno: number = 0, sqlState } = error as QueryError;
    if (number <= 0) throw unreachable(settings, error, signal);
    const refusal = UNKNOWN_DATABASE.includes(number)
      ? 'database'
      : ACCESS_DENIED.includes(number)
        ? 'login'
        : 'unreachable';
    throw turnedAway(serverOf(settings), error, { refusal, number, sqlState });
  }
}

function attempt(
  settings: MysqlSettings,
  ssl: SslOptions | undefined,
  firstSql: string,
  signal: AbortSignal | undefined,
): Promise<OpenClient> {
  const { host, port, database, user, password, multipleStatements, allowPublicKeyRetrieval } = settings;
  const socket = connect({
    host,
    port,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MILLISECONDS,
  });
  // mysql2 names no host to TLS for an IP address, and Node would then check the certificate against "localhost".
  Object.assign(socket, { _host: host });
  const client = createConnection({
    stream: socket,
    host,
    port,
    database,
    user,
    password,
    ssl,
    multipleStatements,
    allowPublicKeyRetrieval,
    connectTimeout: 0,
    // The first would let the server read this machine's files; the second makes function names reserved words.
    flags: ['-LOCAL_FILES', '-IGNORE_SPACE'],
    rowsAsArray: true,
    supportBigNumbers: true,
    dateStrings: true,
    jsonStrings: true,
    // The server's store of prepared statements is shared by all its sessions.
    maxPreparedStatements: 100,
  }) as OpenClient;
  const ready = new Promise<OpenClient>((resolve, reject) => {
    client.on('error', reject);
    client.query(firstSql, (error) => (error ? reject(error) : resolve(client)));
  });
  return signIn(settings, signal, ready, () => socket.destroy());
}
