import { parse } from '@tediousjs/connection-string';
import { NO_LIMIT_SECONDS, parseEncryption, parseServer, type SignIn, type SqlServerSettings } from './settings';

type Lookup = (...keys: string[]) => string | undefined;

/** Reads an ADO.NET connection string. Errors never repeat its text. */
export function parseConnectionString(text: string): SqlServerSettings {
  const pairs = readPairs(text);
  const get: Lookup = (...synonyms) => {
    const given = synonyms.filter((key) => pairs.get(key));
    if (new Set(given.map((key) => pairs.get(key))).size > 1) {
      throw new Error(
        `The connection string gives different values for ${given.join(' and ')}, which mean the same. Keep one.`,
      );
    }
    return given[0] && pairs.get(given[0]);
  };
  const server = get('server', 'data source', 'address', 'addr', 'network address');
  if (!server) throw new Error('The connection string names no server. Write it as Server=host;Database=name;...');
  const timeout = get('connect timeout', 'connection timeout', 'timeout');
  if (timeout !== undefined && !/^\d+$/.test(timeout)) throw new Error('Connect Timeout must be a number of seconds.');
  return {
    address: parseServer(server),
    database: get('database', 'initial catalog'),
    signIn: readSignIn(get),
    encrypt: parseEncryption(get('encrypt') ?? 'mandatory'),
    trustServerCertificate: isOn(get('trustservercertificate', 'trust server certificate')),
    connectTimeoutSeconds: timeout === undefined ? undefined : Math.min(Number(timeout) || Infinity, NO_LIMIT_SECONDS),
  };
}

function readPairs(text: string): ReadonlyMap<string, string> {
  try {
    return parse(text);
  } catch {
    throw new Error('The connection string is not a list of Key=Value pairs. Put a value that holds ; in quotes.');
  }
}

function readSignIn(get: Lookup): SignIn {
  if (isOn(get('integrated security', 'trusted_connection'))) return { kind: 'singleSignOn' };
  const accessToken = get('access token');
  if (accessToken) return { kind: 'entra', accessToken };
  if (!/^sql ?password$/i.test(get('authentication') ?? 'sql password')) {
    throw new Error(
      'Authentication=Active Directory ... is not supported. For Microsoft Entra, give Access Token=... instead.',
    );
  }
  const user = get('user id', 'uid', 'user');
  if (!user)
    throw new Error('The connection string has no sign-in. Add User Id and Password, or Integrated Security=True.');
  return { kind: user.includes('\\') ? 'windowsPassword' : 'sqlLogin', user, password: get('password', 'pwd') ?? '' };
}

function isOn(value: string | undefined): boolean {
  return /^(true|yes|sspi)$/i.test(value ?? '');
}
