/** The JavaScript driver, and every correction that it needs. These reach into tedious, so its version is pinned. */
import mssql from 'mssql';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import type { ConnectionAuthentication } from 'tedious';
// eslint-disable-next-line @typescript-eslint/no-require-imports -- an ES import would be a read-only copy
import valueParser = require('tedious/lib/value-parser');
import { openLink } from './link';
import { linkedConnection, type SqlServerConnection } from './linked-connection';
import {
  CANCEL_MILLISECONDS,
  DEFAULT_CONNECT_TIMEOUT_SECONDS,
  formatServer,
  type SignIn,
  type SqlServerSettings,
} from './settings';
import { exactValue } from './wire-values';

const SELECT_COMMAND = 0xc1;

interface Token {
  name: string;
  curCmd?: number;
  rowCount?: number;
}

interface TediousInternals {
  createTokenStreamParser(message: unknown, handler: unknown): { parser: Readable };
  dispatchEvent(event: 'socketError', error: Error): void;
  messageIo: { tlsNegotiationComplete: boolean };
  sendLogin7Packet(): void;
  on(event: 'errorMessage', listener: (token: { number: number }) => void): void;
  off(event: 'errorMessage', listener: (token: { number: number }) => void): void;
}

// tedious rounds decimals through a double, cuts times to milliseconds and drops offsets.
const readRoundedValue = valueParser.readValue;
valueParser.readValue = (buffer, offset, metadata, options) => {
  const result = readRoundedValue(buffer, offset, metadata, options);
  if (result.value !== null) {
    result.value = exactValue(buffer, offset, result.offset, metadata.type.id, metadata.scale ?? 0) ?? result.value;
  }
  return result;
};

// mssql turns geography and geometry into objects, and fails on some.
mssql.valueHandler.set(mssql.TYPES.UDT, (bytes) => bytes);

/** A failure carries `numbers`, the numbers of the server's refusals, which tedious leaves out. */
export async function openTedious(settings: SqlServerSettings, askForTls = true): Promise<SqlServerConnection> {
  const { address, encrypt } = settings;
  const trustServerCertificate = encrypt === 'optional' || (encrypt === 'mandatory' && settings.trustServerCertificate);
  const numbers: number[] = [];
  const noteLoginError = ({ number }: { number: number }): void => void numbers.push(number);
  let tedious: TediousInternals | undefined;
  const config = {
    server: address.host,
    port: address.port,
    database: settings.database,
    authentication: authenticationOf(settings.signIn),
    connectionTimeout: (settings.connectTimeoutSeconds ?? DEFAULT_CONNECT_TIMEOUT_SECONDS) * 1000,
    requestTimeout: 0,
    options: {
      instanceName: address.instance,
      encrypt: encrypt === 'strict' ? 'strict' : askForTls,
      trustServerCertificate,
      // TLS forbids an IP address as the server name, and an unchecked certificate needs no name.
      serverName: trustServerCertificate && isIP(address.host) ? 'localhost' : undefined,
      appName: 'ETL Ops',
      maxRetriesOnTransientErrors: 1,
      // An availability group listener has an address in each subnet, of which only one answers.
      multiSubnetFailover: true,
      cancelTimeout: CANCEL_MILLISECONDS,
      // Keep the login's own language and date order. tedious would force us_english and mdy.
      language: null,
      dateFormat: null,
      datefirst: null,
    },
    beforeConnect(connection: TediousInternals) {
      tedious = connection;
      connection.on('errorMessage', noteLoginError);
      watchTokens(connection);
      if (encrypt === 'mandatory') refusePlainTextLogin(connection);
    },
  };
  try {
    return linkedConnection(await openLink(config as unknown as mssql.config), formatServer(address));
  } catch (error) {
    throw Object.assign(error as Error, { numbers });
  } finally {
    tedious?.off('errorMessage', noteLoginError);
  }
}

function watchTokens(connection: TediousInternals): void {
  const create = connection.createTokenStreamParser.bind(connection);
  connection.createTokenStreamParser = (message, handler) => {
    const tokens = create(message, handler);
    let hasColumns = false;
    tokens.parser.prependListener('data', (token: Token) => {
      // The server counts each assignment to a variable as a SELECT of one row, and Microsoft's clients hide that.
      if (token.curCmd === SELECT_COMMAND && !hasColumns) token.rowCount = undefined;
      hasColumns = token.name === 'COLMETADATA' || (hasColumns && token.curCmd === undefined);
    });
    // A reply that tedious cannot read, such as that to FOR BROWSE, would end the process.
    tokens.parser.on('error', (error) => connection.dispatchEvent('socketError', error));
    return tokens;
  };
}

/** Asked to encrypt, tedious still signs in as plain text when the server offers no TLS. */
function refusePlainTextLogin(connection: TediousInternals): void {
  const sendLogin = connection.sendLogin7Packet.bind(connection);
  connection.sendLogin7Packet = () => {
    if (!connection.messageIo.tlsNegotiationComplete) {
      throw Object.assign(new Error('The server offers no encryption.'), { code: 'ENOTLS' });
    }
    sendLogin();
  };
}

function authenticationOf(signIn: SignIn): ConnectionAuthentication {
  switch (signIn.kind) {
    case 'sqlLogin':
      return { type: 'default', options: { userName: signIn.user, password: signIn.password } };
    case 'windowsPassword': {
      const separator = signIn.user.indexOf('\\');
      const domain = signIn.user.slice(0, Math.max(separator, 0));
      return {
        type: 'ntlm',
        options: { domain, userName: signIn.user.slice(separator + 1), password: signIn.password },
      };
    }
    case 'entra':
      return { type: 'azure-active-directory-access-token', options: { token: signIn.accessToken } };
    case 'singleSignOn':
      throw new Error('Single sign-on needs the ODBC driver.');
  }
}
