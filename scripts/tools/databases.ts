/** Installs the database servers, Java and jars that test/servers starts. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { condaEnvironment, installCondaEnvironment } from './conda';
import { cache } from './paths';
import { findProgram, run } from './programs';

const DONE = '.installed';

/** Java 8 is what Hive 4.0 runs on, and the oldest that the JDBC helper supports. */
const CONDA = {
  postgres: ['postgresql'],
  mysql: ['mysql-server'],
  java8: ['openjdk=8'],
  kerberos: ['krb5'],
};

const JARS = {
  hive: [
    'org.apache.hive:hive-service:4.0.1',
    'org.apache.hive:hive-jdbc:4.0.1',
    'org.apache.hive:hive-exec:4.0.1',
    'org.apache.hive:hive-standalone-metastore-server:4.0.1',
    'org.apache.hadoop:hadoop-client:3.3.6',
    'org.apache.tez:tez-dag:0.10.4',
    'org.apache.tez:tez-mapreduce:0.10.4',
    'com.unboundid:unboundid-ldapsdk:7.0.3',
  ],
  jdbc: ['com.h2database:h2:2.2.224', 'com.mysql:mysql-connector-j:8.4.0'],
  'apache-hplsql': [
    'org.apache.hive:hive-hplsql:4.0.1',
    'org.apache.hive:hive-exec:4.0.1',
    'org.antlr:antlr4-runtime:4.9.3',
    'com.google.guava:guava:22.0',
    'commons-cli:commons-cli:1.5.0',
    'commons-io:commons-io:2.12.0',
    'commons-logging:commons-logging:1.2',
    'org.apache.hadoop:hadoop-client-api:3.3.6',
    'org.apache.hadoop:hadoop-client-runtime:3.3.6',
    'org.slf4j:slf4j-api:1.7.30',
    'org.slf4j:slf4j-nop:1.7.30',
  ],
};

/** Parts of Hive's dependencies that are not on Maven Central, that clash with others, or that are large and unused. */
const LEFT_OUT = [
  'org.pac4j:*',
  'org.pentaho:*',
  'org.apache.atlas:*',
  'org.apache.hbase:*',
  'org.apache.hive:hive-llap-server',
  'org.apache.hadoop:hadoop-client-api',
  'org.apache.hadoop:hadoop-yarn-server-resourcemanager',
  'org.slf4j:slf4j-reload4j',
];

export type DatabaseTool = keyof typeof CONDA | keyof typeof JARS | 'mariadb' | 'odbc';

/** A conda environment, a folder of jars, or the root under which MariaDB's package or ODBC's wheel lies. */
export function databaseTool(name: DatabaseTool): string | undefined {
  if (name in CONDA) return condaEnvironment(name);
  if (name === 'mariadb' && existsSync('/usr/sbin/mariadbd')) return '/';
  return existsSync(path.join(folderOf(name), DONE)) ? folderOf(name) : undefined;
}

/** For Linux. Gives the names of what could not be had. */
export async function installDatabaseTools(): Promise<string[]> {
  const fromConda = async (): Promise<void> => {
    for (const [name, packages] of Object.entries(CONDA)) await installCondaEnvironment(name, packages);
  };
  const fromMaven = async (): Promise<void> => {
    for (const name of ['hive', 'jdbc'] as const)
      await install(name, (folder) => copyJars(JARS[name], LEFT_OUT, folder));
    await install('apache-hplsql', (folder) => copyJars(JARS['apache-hplsql'], ['*:*'], folder));
  };
  await Promise.all([fromConda(), fromMaven(), install('mariadb', unpackMariadb), install('odbc', unpackOdbc)]);
  const names = [...Object.keys(CONDA), ...Object.keys(JARS), 'mariadb', 'odbc'] as DatabaseTool[];
  return names.filter((name) => !databaseTool(name)).map((name) => `${name}, for the tests on real databases`);
}

function folderOf(name: DatabaseTool): string {
  return path.join(cache, name in JARS ? `${name}-jars` : name);
}

async function install(name: DatabaseTool, fill: (folder: string) => Promise<boolean>): Promise<void> {
  if (databaseTool(name)) return;
  console.log(`Installing ${path.basename(folderOf(name))}...`);
  rmSync(folderOf(name), { recursive: true, force: true });
  mkdirSync(folderOf(name), { recursive: true });
  if (await fill(folderOf(name))) writeFileSync(path.join(folderOf(name), DONE), '');
}

/** Unpacked, not installed, so that it needs no root and starts no service. */
async function unpackMariadb(folder: string): Promise<boolean> {
  const packages = ['mariadb-server-core', '^libaio1(t64)?$', 'libnuma1', 'liburing2'];
  if (!(await run('apt-get', ['download', '-qq', ...packages], { cwd: folder }))) return false;
  const unpacked = readdirSync(folder).map((file) => run('dpkg-deb', ['-x', file, '.'], { cwd: folder }));
  return (await Promise.all(unpacked)).every(Boolean);
}

/** Microsoft's own wheel of its ODBC Driver 18. */
function unpackOdbc(folder: string): Promise<boolean> {
  return run('python3', [
    '-m',
    'pip',
    'install',
    '-qq',
    '--no-deps',
    '--target',
    folder,
    'mssql-python-odbc==18.6.2.2',
  ]);
}

async function copyJars(artifacts: string[], leftOut: string[], folder: string): Promise<boolean> {
  const maven = findProgram('mvn');
  if (!maven) return false;
  const element = (name: string, ...children: string[]): string => `<${name}>${children.join('')}</${name}>`;
  const coordinates = (text: string): string[] =>
    text.split(':').map((part, index) => element(['groupId', 'artifactId', 'version'][index]!, part));
  const exclusions = element('exclusions', ...leftOut.map((name) => element('exclusion', ...coordinates(name))));
  const dependencies = artifacts.map((name) => element('dependency', ...coordinates(name), exclusions));
  const project = [
    element('modelVersion', '4.0.0'),
    ...coordinates('etlops:jars:1'),
    element('dependencies', ...dependencies),
  ];
  writeFileSync(path.join(folder, 'pom.xml'), element('project', ...project));
  // Hive's POMs name other repositories. These settings leave Maven only Central, or the user's mirror of it.
  const blocked = { id: 'others', mirrorOf: '*,!central', url: 'file:///none', blocked: 'true' };
  const mirror = element('mirror', ...Object.entries(blocked).map(([name, value]) => element(name, value)));
  writeFileSync(path.join(folder, 'settings.xml'), element('settings', element('mirrors', mirror)));
  const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', `-DoutputDirectory=${folder}`];
  const env = {
    ...process.env,
    MAVEN_OPTS: `-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${process.env['MAVEN_OPTS'] ?? ''}`,
  };
  return run(maven, ['-B', '-q', '--global-settings', 'settings.xml', ...goal], { cwd: folder, env });
}
