import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { DatabaseError } from '../connection';

export interface JavaSettings {
  home?: string;
  /** Jars, folders and `folder/*`. */
  classPath: string[];
  krb5Conf?: string;
  ticketCache?: string;
  keytab?: string;
  principal?: string;
}

const HELPER = 'JdbcHelper';
/** The helper holds a few batches of rows at a time, and has one hot loop. The heap still grows when a driver needs it. */
const SMALL_FOOTPRINT = ['-XX:+UseSerialGC', '-Xms16m', '-Xmn4m', '-XX:-TieredCompilation', '-XX:CICompilerCount=1'];

/** The build compiles the helper when it finds a JDK. Otherwise Java 11 and later compile the source as they start. */
export const helperIsCompiled = (): boolean => existsSync(path.join(__dirname, `${HELPER}.class`));

export function startHelper(settings: JavaSettings, systemProperties: string[]): ChildProcessWithoutNullStreams {
  const { home, krb5Conf, ticketCache, keytab } = settings;
  for (const file of [krb5Conf, ticketCache, keytab]) {
    if (file && !existsSync(file))
      throw new DatabaseError(`The Kerberos file ${file} does not exist.`, { refusal: 'login' });
  }
  // A folder stands for its jars, and for its own files, such as core-site.xml.
  const classPath = settings.classPath.flatMap((entry) => (isFolder(entry) ? [entry, path.join(entry, '*')] : [entry]));
  const properties = [...systemProperties, ...(krb5Conf ? [`java.security.krb5.conf=${krb5Conf}`] : [])];
  const main = helperIsCompiled() ? HELPER : path.join(__dirname, `${HELPER}.java`);
  return spawn(findJava(home), [...SMALL_FOOTPRINT, ...properties.map((property) => `-D${property}`), main], {
    env: { ...process.env, CLASSPATH: [__dirname, ...classPath].join(path.delimiter) },
    // Ctrl+C must not end the helper before it has cancelled the query. It ends when its stdin closes.
    detached: true,
    windowsHide: true,
  });
}

function isFolder(entry: string): boolean {
  return existsSync(entry) && statSync(entry).isDirectory();
}

function findJava(home: string | undefined): string {
  const java = which.sync(home ? path.join(home, 'bin', 'java') : 'java', { nothrow: true });
  if (java) return java;
  const place = home ? `in ${home}` : 'on the PATH';
  throw new DatabaseError(
    `There is no Java ${place}. Install Java 8 or later, or name its folder in hplsql.jdbc.java.home.`,
    {
      refusal: 'driver',
    },
  );
}
