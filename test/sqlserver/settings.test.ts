import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { newestOnWindows, odbcConnectionString } from '../../core/databases/sqlserver/odbc/drivers';
import { explainRefusal } from '../../core/databases/sqlserver/refusals';
import { formatServer, parseServer } from '../../core/databases/sqlserver/settings';
import { scratchFolder } from '../databases/support';

describe('server addresses', () => {
  it.each([
    ['db1', { host: 'db1', port: 1433 }, 'db1'],
    [' tcp:db1.example.test, 14330 ', { host: 'db1.example.test', port: 14330 }, 'db1.example.test,14330'],
    ['db1\\ETL', { host: 'db1', instance: 'ETL' }, 'db1\\ETL'],
    ['db1\\ETL,5000', { host: 'db1', port: 5000 }, 'db1,5000'],
    ['.\\SQLEXPRESS', { host: 'localhost', instance: 'SQLEXPRESS' }, 'localhost\\SQLEXPRESS'],
    ['(local)', { host: 'localhost', port: 1433 }, 'localhost'],
    ['[::1],1500', { host: '::1', port: 1500 }, '::1,1500'],
  ])('reads %s', (text, address, formatted) => {
    expect(parseServer(text)).toEqual(address);
    expect(formatServer(address)).toBe(formatted);
  });

  it.each([
    ['', 'host,port'],
    ['db1:1433', 'host,port'],
    ['db1,70000', 'from 1 to 65535'],
    ['(localdb)\\MSSQLLocalDB', 'LocalDB'],
    ['db1;Trusted_Connection=no', 'host,port'],
  ])('refuses %s', (text, advice) => expect(() => parseServer(text)).toThrow(advice));
});

describe('connection strings', () => {
  it('encrypts and checks the certificate unless told otherwise', () => {
    expect(parseConnectionString('Data Source=db1;Initial Catalog=Stage;UID=etl;PWD="a;b=c"')).toEqual({
      address: { host: 'db1', port: 1433 },
      database: 'Stage',
      signIn: { kind: 'sqlLogin', user: 'etl', password: 'a;b=c' },
      encrypt: 'mandatory',
      trustServerCertificate: false,
    });
  });

  it.each([
    ['User Id=CORP\\etl;Password=x', { kind: 'windowsPassword', user: 'CORP\\etl', password: 'x' }],
    ['Integrated Security=SSPI', { kind: 'singleSignOn' }],
    ['Access Token=abc.def', { kind: 'entra', accessToken: 'abc.def' }],
  ])('takes the sign-in from %s', (pairs, signIn) =>
    expect(parseConnectionString(`Server=db1;${pairs}`).signIn).toEqual(signIn),
  );

  it.each([
    ['Password=s3cret', 'names no server'],
    ['Server=live;User Id=a;Password=s3cret;Data Source=test', 'server and data source'],
    ['Server=db1;Password=s3cret', 'no sign-in'],
    ['Server=db1;User Id=a;Password="s3cret', 'Key=Value'],
    ['Server=db1;User Id=a;Password=s3cret;Encrypt=ture', 'Encrypt must be'],
    ['Server=db1;User Id=a;Password=s3cret;Authentication=Active Directory Password', 'Access Token'],
  ])('refuses %s without repeating the password', (text, advice) => {
    expect(() => parseConnectionString(text)).toThrow(advice);
    expect(() => parseConnectionString(text)).not.toThrow('s3cret');
  });
});

describe('the ODBC driver for single sign-on', () => {
  it.each([
    [['sqlsrv32.dll', 'msodbcsql17.dll', 'msodbcsql18.dll'], 'ODBC Driver 18 for SQL Server', 'msodbcsql18.dll'],
    [['sqlsrv32.dll', 'sqlncli11.dll'], 'SQL Server Native Client 11.0', 'odbc32.dll'],
    [['sqlsrv32.dll'], 'SQL Server', 'odbc32.dll'],
  ])('is the newest of %j', (files, name, library) => {
    const system = scratchFolder();
    expect(newestOnWindows(system)).toBeUndefined();
    for (const file of files) writeFileSync(path.join(system, file), '');
    expect(newestOnWindows(system)).toEqual({ name, library: path.join(system, library) });
  });

  it('is given a database name as a value', () => {
    const settings = { ...parseConnectionString('Server=db1\\ETL;Integrated Security=true'), database: 'a;Encrypt=No' };
    expect(odbcConnectionString('SQL Server', settings)).toContain(
      ';Database={a;Encrypt=No};Trusted_Connection=Yes;Encrypt=Yes;TrustServerCertificate=No',
    );
  });
});

it('reads Connect Timeout=0 as no limit, not as no time', () => {
  expect(parseConnectionString('Server=db1;User Id=a;Connect Timeout=0').connectTimeoutSeconds).toBe(86_400);
});

it.each([
  [[18456], 'login', 'Check the user name and password'],
  [[4060, 18456], 'database', 'does not exist'],
  [[4064, 18456], 'database', 'default database'],
  [[18401], 'unreachable', 'Try again shortly'],
  [[983, 18456], 'unreachable', 'Try again shortly'],
  [[40615], 'unreachable', 'firewall rule'],
  [[-2146893019, 0], 'certificate', 'is not trusted'],
])('tells the refusal %j by its numbers, in any language', (numbers, refusal, advice) => {
  const error = explainRefusal(
    { message: 'Aanmelden mislukt.', numbers },
    parseConnectionString('Server=db1;User Id=a'),
  );
  expect([error.details.refusal, error.message]).toEqual([refusal, expect.stringContaining(advice)]);
});
