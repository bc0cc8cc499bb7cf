interface ServerAddress {
  host: string;
  /** Absent only for a named instance, whose port the SQL Server Browser gives. */
  port?: number;
  instance?: string;
}

export type SignIn =
  | { kind: 'sqlLogin'; user: string; password: string }
  /** NTLM. `user` is `DOMAIN\name` or `name@domain`. */
  | { kind: 'windowsPassword'; user: string; password: string }
  | { kind: 'entra'; accessToken: string }
  | { kind: 'singleSignOn' };

/** As in Microsoft's drivers. `optional` still encrypts when the server can, without checking its certificate. */
export type Encryption = 'mandatory' | 'strict' | 'optional';

export interface SqlServerSettings {
  address: ServerAddress;
  database?: string;
  signIn: SignIn;
  encrypt: Encryption;
  trustServerCertificate: boolean;
  connectTimeoutSeconds?: number;
}

export const DEFAULT_CONNECT_TIMEOUT_SECONDS = 15;
/** What stands for no time limit. */
export const NO_LIMIT_SECONDS = 86_400;
/** A cancellation is answered only after its rollback. After this long the connection is dropped instead. */
export const CANCEL_MILLISECONDS = 120_000;
const DEFAULT_PORT = 1433;
const ADDRESS = /^(?:tcp:)?\s*(?<host>[^\\,;=\s{}]+)\s*(?:\\(?<instance>[^\\,;=\s{}]+))?\s*(?:,\s*(?<port>\d+))?$/i;

/** Reads `host`, `host,port` or `host\instance`. */
export function parseServer(text: string): ServerAddress {
  if (/^\s*(np:|lpc:|\(localdb\))/i.test(text)) {
    throw new Error('Named pipes, shared memory and LocalDB are not supported. Use a TCP address: host or host,port.');
  }
  const { host: written, instance, port: portText } = ADDRESS.exec(text.trim())?.groups ?? {};
  // The text is not repeated: a connection string pasted here may hold a password.
  if (!written || /^[^:]*:[^:]*$/.test(written))
    throw new Error('Write the server as host, host,port or host\\instance.');
  const host = /^(\.|\(local\))$/i.test(written) ? 'localhost' : written.replace(/^\[(.*)\]$/, '$1');
  if (portText === undefined) return instance ? { host, instance } : { host, port: DEFAULT_PORT };
  const port = Number(portText);
  if (port < 1 || port > 65535) throw new Error('The port must be from 1 to 65535.');
  return { host, port };
}

export function formatServer({ host, port, instance }: ServerAddress): string {
  if (instance) return `${host}\\${instance}`;
  return port === DEFAULT_PORT ? host : `${host},${port}`;
}

/** Reads the values that ADO.NET and the mssql extension accept for `Encrypt`. */
export function parseEncryption(text: string): Encryption {
  if (/^(true|yes|mandatory)$/i.test(text)) return 'mandatory';
  if (/^(false|no|optional)$/i.test(text)) return 'optional';
  if (/^strict$/i.test(text)) return 'strict';
  throw new Error('Encrypt must be Mandatory, Strict or Optional (or True or False).');
}
