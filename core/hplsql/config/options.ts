/** The options of hplsql-site.xml and `SET hplsql.x = ...`. Data only. */

interface Option {
  /** A final `NAME` stands for a profile's name. */
  name: string;
  /** The allowed values, where they are few. The first is the default. */
  values?: readonly string[];
  description: string;
}

export const OPTIONS: readonly Option[] = [
  { name: 'hplsql.conn.default', description: 'The profile that SQL is sent to.' },
  { name: 'hplsql.conn.init.NAME', description: 'SQL to run on connecting, separated by semicolons.' },
  {
    name: 'hplsql.conn.convert.NAME',
    values: ['false', 'true'],
    description: "Whether column types are converted to Hive's.",
  },
  { name: 'hplsql.conn.NAME', description: 'A profile: driverClass;jdbcUrl;user;password, or local.' },
  { name: 'hplsql.dual.table', description: 'The table for a SELECT without FROM.' },
  {
    name: 'hplsql.insert.values',
    values: ['native', 'select'],
    description: 'Whether VALUES rows are sent as they are, or as SELECT ... UNION ALL.',
  },
  {
    name: 'hplsql.onerror',
    values: ['exception', 'seterror', 'stop'],
    description: 'What an error does: raise an exception, only set SQLCODE, or end the run.',
  },
  {
    name: 'hplsql.temp.tables',
    values: ['native', 'managed'],
    description: "Whether temporary tables are the database's own, or real tables dropped at the end.",
  },
  { name: 'hplsql.temp.tables.schema', description: 'The schema of managed temporary tables.' },
  { name: 'hplsql.temp.tables.location', description: 'The HDFS folder of managed temporary tables.' },
  { name: 'hplsql.jdbc.classpath', description: 'The jars and folders of JDBC drivers.' },
  { name: 'hplsql.jdbc.java.home', description: 'The Java installation that runs JDBC drivers.' },
  { name: 'hplsql.kerberos.conf', description: 'The krb5.conf file.' },
  { name: 'hplsql.kerberos.ticket.cache', description: 'A ticket cache file.' },
  { name: 'hplsql.kerberos.keytab', description: 'A keytab file.' },
  { name: 'hplsql.kerberos.principal', description: 'Whom the keytab signs in.' },
];

/** The profile of the embedded database. It needs no definition. */
export const LOCAL_PROFILE = 'local';

export function findOption(name: string): Option | undefined {
  return OPTIONS.find((option) =>
    option.name.endsWith('NAME') ? name.startsWith(option.name.slice(0, -'NAME'.length)) : option.name === name,
  );
}

/** The profiles that a site file's properties offer. */
export function profileNames(properties: ReadonlyMap<string, string>): string[] {
  const defined = [...properties.keys()].filter((name) => findOption(name)?.name === 'hplsql.conn.NAME');
  return [...new Set([...defined.map((name) => name.slice('hplsql.conn.'.length)), LOCAL_PROFILE])];
}
