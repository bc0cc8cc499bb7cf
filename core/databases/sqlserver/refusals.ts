import { DatabaseError, type DatabaseErrorDetails } from '../connection';
import { formatServer, type SqlServerSettings } from './settings';

export interface ConnectFailure {
  message: string;
  code?: string;
  /** The server's error numbers, and with ODBC those of Windows too. Unlike the message, they are never translated. */
  numbers?: number[];
}

/** The server is starting, paused, failing over, or being moved by Azure. */
export const UNAVAILABLE = [922, 976, 978, 983, 6005, 10928, 10929, 17142, 17187, 18401, 40143, 40197, 40501, 40613];
const CANNOT_OPEN_DATABASE = [4060];
const CANNOT_OPEN_DEFAULT_DATABASE = [4064];
const AZURE_FIREWALL = [40615, 47073];
const WRONG_CREDENTIALS = [18452, 18456, 18470, 18486, 18487, 18488];
/** Schannel: untrusted root, wrong name, expired. */
const BAD_CERTIFICATE = [0x80090325, 0x800b0109, 0x80090322, 0x800b010f, 0x80090328].map((code) => code | 0);

export function sessionLost(server: string): DatabaseError {
  return new DatabaseError(`The connection to ${server} was lost. Check the network and that the server is running.`, {
    connectionLost: true,
    sqlState: '08006',
  });
}

export function isHandshakeFailure({ message }: ConnectFailure): boolean {
  return /SSL routines|SSL Provider|TLS/.test(message);
}

/** Says why a connection could not be opened, and what to do next. */
export function explainRefusal(failure: ConnectFailure, settings: SqlServerSettings): DatabaseError {
  const [refusal, message] = diagnose(failure, settings);
  return new DatabaseError(message, { refusal, number: failure.numbers?.[0] });
}

function diagnose(
  failure: ConnectFailure,
  { address, signIn, database, encrypt }: SqlServerSettings,
): [DatabaseErrorDetails['refusal'], string] {
  const server = formatServer(address);
  const cause = failure.message.replace(/^Failed to connect to \S+ - /, '').replace(/\.?\s*$/, '');
  const has = (numbers: number[]): boolean => numbers.some((number) => failure.numbers?.includes(number));

  if (failure.code === 'ENOTLS') {
    return [
      'encryption',
      `${server} offers no encryption, so no password was sent. Enable TLS on the server, or set encryption to optional to sign in as plain text.`,
    ];
  }
  if (has(UNAVAILABLE))
    return ['unreachable', `${server} is not available at the moment: ${cause}. Try again shortly.`];
  if (has(AZURE_FIREWALL))
    return [
      'unreachable',
      `${server} does not let this machine in: ${cause}. Check your VPN, or ask for a firewall rule.`,
    ];
  if (has(CANNOT_OPEN_DATABASE)) {
    return [
      'database',
      `The database ${database} on ${server} does not exist, or this login may not use it. Check its name, or ask for access.`,
    ];
  }
  if (has(CANNOT_OPEN_DEFAULT_DATABASE)) {
    return [
      'database',
      `The login's default database on ${server} cannot be opened. Name a database in the connection.`,
    ];
  }
  if (has(WRONG_CREDENTIALS)) {
    const next =
      'password' in signIn ? 'Check the user name and password.' : 'Check that this account has a login there.';
    return ['login', `${server} refused the sign-in: ${cause}. ${next}`];
  }
  if (failure.code === 'ELOGIN')
    return ['unreachable', `${server} refused the connection: ${cause}. Ask its administrator why.`];
  if (has(BAD_CERTIFICATE) || /certificate|altnames/i.test(cause)) {
    const untrusted = `The certificate of ${server} is not trusted (${cause.replace(/;.*/s, '')}), so no password was sent.`;
    if (encrypt !== 'strict') return ['certificate', untrusted];
    return [
      'encryption',
      `${untrusted} Strict encryption always checks it: name its authority's PEM file in NODE_EXTRA_CA_CERTS.`,
    ];
  }
  if (isHandshakeFailure(failure)) {
    return [
      'encryption',
      `No encrypted connection to ${server} could be agreed (${cause}). The server needs TLS 1.2 and a certificate fit for it; or set encryption to optional.`,
    ];
  }
  if (failure.code === 'EINSTLOOKUP' || (address.instance && failure.code === 'ETIMEOUT')) {
    return [
      'unreachable',
      `Cannot find the instance ${server}. Check its name and that the SQL Server Browser runs, or give its port as host,port.`,
    ];
  }
  if (/ENOTFOUND|EAI_AGAIN/.test(cause))
    return ['unreachable', `Cannot find the host ${address.host}. Check its spelling, and your network or VPN.`];
  const refused = /ECONNREFUSED|Could not connect/.test(cause) ? 'nothing accepts connections there' : cause;
  const symptom = failure.code === 'ETIMEOUT' ? 'it did not answer in time' : refused;
  return [
    'unreachable',
    `Cannot reach ${server}: ${symptom}. Check the address and port, that SQL Server is running with TCP/IP on, and your VPN or firewall.`,
  ];
}
