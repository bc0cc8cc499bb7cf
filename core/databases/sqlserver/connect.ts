import type { SqlServerConnection } from './linked-connection';
import { explainRefusal, isHandshakeFailure } from './refusals';
import type { SqlServerSettings } from './settings';

/** Opens one session. The driver is loaded here, on first use. */
export async function connectSqlServer(settings: SqlServerSettings): Promise<SqlServerConnection> {
  if (settings.signIn.kind === 'singleSignOn') return (await import('./odbc/proxy')).connectThroughOdbc(settings);
  const { openTedious } = await import('./tedious');
  try {
    return await openTedious(settings).catch((error: Error) => {
      // A server with only TLS 1.0 offers encryption that Node cannot use.
      if (settings.encrypt === 'optional' && isHandshakeFailure(error)) return openTedious(settings, false);
      throw error;
    });
  } catch (error) {
    throw explainRefusal(error as Error, settings);
  }
}
