import { build } from '@tediousjs/connection-string';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { formatServer, type SqlServerSettings } from '../settings';

export interface OdbcDriver {
  name: string;
  /**
   * The file to load. Microsoft's present drivers are loaded themselves, since a driver manager may drop the rest of a
   * batch whose first statement fails.
   */
  library: string;
}

/** Newest first, each with its file on Windows. Every Windows has the last. */
const DRIVERS = Object.entries({
  'ODBC Driver 18 for SQL Server': 'msodbcsql18.dll',
  'ODBC Driver 17 for SQL Server': 'msodbcsql17.dll',
  'ODBC Driver 13 for SQL Server': 'msodbcsql13.dll',
  'SQL Server Native Client 11.0': 'sqlncli11.dll',
  'SQL Server': 'sqlsrv32.dll',
});

export function isOld({ name }: OdbcDriver): boolean {
  return !/ 1[78] /.test(name);
}

export function newestOnWindows(system: string): OdbcDriver | undefined {
  const driver = DRIVERS.map(([name, file]) => ({ name, library: path.join(system, file) })).find(({ library }) =>
    existsSync(library),
  );
  return driver && isOld(driver) ? { ...driver, library: path.join(system, 'odbc32.dll') } : driver;
}

export async function newestDriver(): Promise<OdbcDriver | undefined> {
  if (process.platform === 'win32') return newestOnWindows(path.join(process.env['SystemRoot']!, 'System32'));
  for (const [name] of DRIVERS) {
    const entry = await promisify(execFile)('odbcinst', ['-q', '-d', '-n', name]).catch(() => undefined);
    const library = /^Driver\s*=\s*(.+)/m.exec(entry?.stdout ?? '')?.[1];
    if (library) return { name, library };
  }
  return undefined;
}

export function odbcConnectionString(driver: string, settings: SqlServerSettings): string {
  return build({
    Driver: driver,
    Server: formatServer(settings.address),
    ...(settings.database && { Database: settings.database }),
    Trusted_Connection: 'Yes',
    Encrypt: { mandatory: 'Yes', strict: 'Strict', optional: 'No' }[settings.encrypt],
    TrustServerCertificate: settings.trustServerCertificate || settings.encrypt === 'optional' ? 'Yes' : 'No',
    APP: 'ETL Ops',
  });
}
