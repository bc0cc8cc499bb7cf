import type { SignIn, SqlServerSettings } from '../sqlserver/settings';
import { pieces, type Profile } from './definition';
import { badUrl, NeedsJdbc, parseAddress, UrlOptions } from './url';

const HARMLESS =
  /^(applicationName|workstationID|responseBuffering|selectMethod|sendStringParametersAsUnicode|sendTimeAsDatetime|packetSize|multiSubnetFailover|useBulkCopyForBatchInsert)=|^(authentication=(SqlPassword|NotSpecified)|applicationIntent=ReadWrite|socketTimeout=0)$/i;

/** Reads `jdbc:sqlserver://host\instance:port;name=value;...`. */
export function sqlServerSettings(profile: Profile): SqlServerSettings {
  const [head = '', ...pairs] = pieces(profile.url);
  const options = new UrlOptions(pairs, (value) => /^\{(.*)\}$/s.exec(value)?.[1]?.replaceAll('}}', '}') ?? value);
  const [, written, writtenInstance, writtenPort] =
    /^jdbc:sqlserver:\/\/([^\\:]*)(?:\\([^:]+))?(?::(\d+))?$/i.exec(head) ?? [];
  if (written === undefined) throw new NeedsJdbc('this form of URL');
  const name = options.text('serverName') ?? (written || 'localhost');
  const instance = options.text('instanceName') ?? writtenInstance;
  const givenPort = options.text('portNumber', 'port') ?? writtenPort;
  const { host, port } = parseAddress(givenPort ? `${name}:${givenPort}` : name, 1433);
  const settings: SqlServerSettings = {
    address: instance && !givenPort ? { host, instance } : { host, port },
    database: options.text('databaseName', 'database'),
    signIn: readSignIn(options, profile),
    encrypt:
      options.choice('encrypt', {
        true: 'mandatory',
        mandatory: 'mandatory',
        false: 'optional',
        optional: 'optional',
        strict: 'strict',
      } as const) ?? 'mandatory',
    trustServerCertificate: options.flag('trustServerCertificate') ?? false,
    connectTimeoutSeconds: options.number('loginTimeout') || undefined,
  };
  options.finish(HARMLESS);
  const { signIn } = settings;
  if ('user' in signIn && !signIn.user) throw badUrl('The profile has no user. Add one, or integratedSecurity=true.');
  return settings;
}

function readSignIn(options: UrlOptions, profile: Profile): SignIn {
  const urlUser = options.text('user', 'userName');
  const urlPassword = options.text('password');
  const user = profile.user ?? urlUser ?? '';
  const password = profile.password ?? urlPassword ?? '';
  const domain = options.text('domain');
  const scheme = options.choice('authenticationScheme', {
    NativeAuthentication: 'native',
    NTLM: 'ntlm',
    JavaKerberos: 'java',
  });
  const accessToken = options.text('accessToken');
  if (accessToken) return { kind: 'entra', accessToken };
  if (!options.flag('integratedSecurity')) return { kind: 'sqlLogin', user, password };
  if (scheme === 'java') throw new NeedsJdbc('JavaKerberos');
  if (scheme === 'ntlm') return { kind: 'windowsPassword', user: domain ? `${domain}\\${user}` : user, password };
  return { kind: 'singleSignOn' };
}
