import { signIn } from '../common/endpoint';
import { DatabaseError, type Connection } from '../connection';
import { isServerSide, withLoggedErrors } from '../hive/server-side';
import { query } from '../query';
import { connectSqlServer } from '../sqlserver/connect';
import { NO_LIMIT_SECONDS } from '../sqlserver/settings';
import { parseProfile, type Profile } from './definition';
import { hiveSettings } from './hive-url';
import { interleaved } from './interleave';
import { javaSettings, type SiteProperties } from './java-settings';
import { profileKind } from './kind';
import { mysqlSettings } from './mysql-url';
import { postgresSettings } from './postgres-url';
import { Censor } from './secrets';
import { sqlServerSettings } from './sqlserver-url';
import { NeedsJdbc } from './url';

type Opener = (profile: Profile, signal?: AbortSignal) => Promise<Connection>;

const openHive: Opener = async (profile, signal) => {
  const settings = hiveSettings(profile);
  return (await import('../hive/connect')).connectHive(settings, signal);
};

const openMysql: Opener = async (profile, signal) => {
  const settings = mysqlSettings(profile);
  return interleaved(await (await import('../mysql/connect')).connectMysql(settings, signal));
};

const openPostgres: Opener = async (profile, signal) => {
  const settings = postgresSettings(profile);
  return interleaved(await (await import('../postgres/connect')).connectPostgres(settings, signal));
};

const openSqlServer: Opener = async (profile, signal) => {
  const opening = connectSqlServer(sqlServerSettings(profile));
  const drop = (): void => void opening.then((late) => late.close()).catch(() => {});
  const connection = await signIn({ connectTimeoutSeconds: NO_LIMIT_SECONDS }, signal, opening, drop);
  const run = (sql: string) => async (): Promise<undefined> => void (await query(connection, sql));
  const transactions = {
    begin: run('BEGIN TRANSACTION'),
    commit: run('COMMIT TRANSACTION'),
    async rollback(): Promise<string | undefined> {
      const [state] = await query(connection, 'SELECT @@TRANCOUNT AS n; IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION');
      return state?.['n'] === 0
        ? 'ROLLBACK undid nothing: the transaction had already ended, and each later statement committed by itself.'
        : undefined;
    },
  };
  return interleaved({ ...connection, transactions });
};

/** The JDBC drivers that ours stand in for. */
const BUILT_IN = new Map<string, Opener>([
  ['org.apache.hive.jdbc.HiveDriver', openHive],
  ['com.mysql.jdbc.Driver', openMysql],
  ['com.mysql.cj.jdbc.Driver', openMysql],
  ['org.mariadb.jdbc.Driver', openMysql],
  ['org.postgresql.Driver', openPostgres],
  ['com.microsoft.sqlserver.jdbc.SQLServerDriver', openSqlServer],
]);

/**
 * Connects to a profile of hplsql-site.xml. `definition` is the value of its `hplsql.conn.NAME`, and `site` holds the
 * file's properties, for those about Java and Kerberos. A statement may run while an earlier result is half read.
 */
export async function openProfile(
  definition: string,
  signal?: AbortSignal,
  site: SiteProperties = new Map(),
): Promise<Connection> {
  signal?.throwIfAborted();
  const profile = parseProfile(definition);
  const censor = new Censor(profile.secrets);
  try {
    const connection = await connect(profile, signal, site);
    return censor.connection(isServerSide(profile.url) ? withLoggedErrors(connection) : connection);
  } catch (error) {
    throw censor.error(error);
  }
}

async function connect(profile: Profile, signal: AbortSignal | undefined, site: SiteProperties): Promise<Connection> {
  let need: string | undefined;
  try {
    const open = BUILT_IN.get(profile.driverClass);
    if (open) return await open(profile, signal);
  } catch (error) {
    if (!(error instanceof NeedsJdbc)) throw error;
    need = error.message;
  }
  try {
    const { connectJdbc } = await import('../jdbc/connect');
    return interleaved(
      await connectJdbc({ ...profile, kind: profileKind(profile.url), java: javaSettings(site) }, signal),
    );
  } catch (error) {
    if (!need || !(error instanceof DatabaseError) || error.details.refusal !== 'driver') throw error;
    throw new DatabaseError(`For ${need}, this profile needs its own JDBC driver. ${error.message}`, error.details);
  }
}
