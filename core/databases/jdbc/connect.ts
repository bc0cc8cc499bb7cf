import { zonedCell } from '../common/cells';
import { signIn } from '../common/endpoint';
import { Session } from '../common/session';
import { withoutTable } from '../hive/columns';
import {
  DatabaseError,
  type Connection,
  type DatabaseErrorDetails,
  type DatabaseKind,
  type QueryEvent,
  type QueryParameter,
} from '../connection';
import type { Answer } from './answers';
import { Helper, type Request } from './helper';
import { helperIsCompiled, type JavaSettings } from './java';

interface JdbcSettings {
  kind: DatabaseKind;
  driverClass: string;
  url: string;
  user?: string;
  password?: string;
  java: JavaSettings;
}

/** Long enough for Java to start on a busy machine and for the driver to try several servers. */
const CONNECT_SECONDS = 120;

/** Connects through the user's own driver, in a Java process. Everything secret travels on its stdin. */
export async function connectJdbc(settings: JdbcSettings, signal?: AbortSignal): Promise<Connection> {
  const { kind, driverClass, user, password, java } = settings;
  // Hive's driver passes timestamps through the JVM's zone, which would move those in the hour that summer time skips.
  const helper = Helper.with(java, kind === 'hive' ? ['user.timezone=UTC'] : []);
  const channel = new Channel(helper, kind);
  const open = async (): Promise<void> => {
    const hasTicket = await signInToKerberos(channel, settings);
    const url = hasTicket && isApacheHive(settings) ? asCallingSubject(settings.url) : settings.url;
    await channel.perform(['open', driverClass, url, user, password]);
  };
  await signIn({ connectTimeoutSeconds: CONNECT_SECONDS }, signal, open(), () => void channel.close(false)).catch(
    (error: Error) => {
      throw signal?.aborted ? signal.reason : explainRefusal(error, helper, settings);
    },
  );
  return {
    kind,
    execute: (sql, { parameters = [], signal } = {}) =>
      channel.run(['execute', sql, ...parameters.map(tagged)], signal),
    transactions:
      kind === 'hive'
        ? undefined
        : {
            begin: () => channel.perform(['begin']),
            commit: () => channel.perform(['commit']),
            rollback: () => channel.perform(['rollback']),
          },
    close: () => channel.close(),
  };
}

function isApacheHive({ driverClass }: JdbcSettings): boolean {
  return driverClass.startsWith('org.apache.hive.');
}

/** False when the profile goes on without a ticket. With no keytab or cache named, Java finds the user's own. */
async function signInToKerberos(channel: Channel, settings: JdbcSettings): Promise<boolean> {
  const { keytab, ticketCache, principal } = settings.java;
  if (!keytab && !ticketCache && !isApacheHive(settings)) return false;
  const source = keytab ? { useKeyTab: 'true', keyTab: keytab } : { useTicketCache: 'true', ticketCache };
  const options = Object.entries({ doNotPrompt: 'true', principal, ...source }).filter(([, value]) => value);
  try {
    await channel.perform(['kerberos', ...options.flat()]);
    return true;
  } catch (error) {
    // Without a principal in the URL, only ZooKeeper knows whether Hive wants a ticket.
    if (keytab || ticketCache || /;principal=/.test(settings.url)) throw error;
    return false;
  }
}

/** Without this option Hive's driver looks for tickets of its own. */
function asCallingSubject(url: string): string {
  return /kerberosAuthType=/.test(url) ? url : url.replace(/(?=[?#]|$)/, ';kerberosAuthType=fromSubject');
}

function tagged({ value }: QueryParameter): string | undefined {
  if (value === null) return undefined;
  if (value instanceof Uint8Array) return `x${Buffer.from(value).toString('base64')}`;
  return `${(typeof value)[0]}${value}`;
}

function explainRefusal(error: Error, helper: Helper, { driverClass }: JdbcSettings): DatabaseError {
  const details = error instanceof DatabaseError ? error.details : {};
  const refuse = (refusal: DatabaseErrorDetails['refusal'], message: string): DatabaseError =>
    new DatabaseError(message, { refusal, number: details.number, sqlState: details.sqlState });
  if (details.connectionLost) {
    const need = helperIsCompiled()
      ? 'Java 8 or later is needed.'
      : 'This copy of ETL Ops was built without a JDK, so it needs Java 11 or later with its compiler module.';
    return refuse('driver', `Java did not start the JDBC helper. ${need} ${helper.lastWords}`.trim());
  }
  const missing = /(?:ClassNotFoundException|NoClassDefFoundError): ([\w./$]+)/.exec(error.message)?.[1];
  if (missing) {
    const what = missing === driverClass ? `The JDBC driver ${missing}` : `${missing}, which ${driverClass} needs,`;
    return refuse('driver', `${what} is not on the class path. Name its jar or folder in hplsql.jdbc.classpath.`);
  }
  if (/LoginException/.test(error.message)) {
    return refuse(
      'login',
      `The Kerberos sign-in failed. Run kinit, or check the keytab and its principal. (${error.message})`,
    );
  }
  const isLogin =
    details.sqlState?.startsWith('28') || /GSS|password|authenticat|validating the login/i.test(error.message);
  return refuse(isLogin ? 'login' : 'unreachable', `${driverClass} could not connect: ${error.message}`);
}

/** One connection's share of a helper. */
class Channel {
  private readonly session: Session;
  private readonly id: number;
  private closing: Promise<void> | undefined;
  private timestamps: number[] = [];
  private paused = false;
  /** The helper sends only a few batches more than were acknowledged. Pausing its output would stop every connection. */
  private unacknowledged = 0;

  constructor(
    private readonly helper: Helper,
    private readonly kind: DatabaseKind,
  ) {
    this.session = new Session('the database', {
      pause: () => (this.paused = true),
      resume: () => {
        this.paused = false;
        this.acknowledge();
      },
      cancel: async () => helper.send(this.id, ['cancel']),
      destroy: () => void this.close(),
    });
    this.id = helper.join({ receive: (answer) => this.receive(answer), lose: (cause) => this.session.lose(cause) });
  }

  run(request: Request, signal?: AbortSignal): AsyncGenerator<QueryEvent> {
    return this.session.run(() => this.helper.send(this.id, request), signal);
  }

  async perform(request: Request): Promise<undefined> {
    await this.run(request).next();
  }

  close(wasOpen = true): Promise<void> {
    this.unacknowledged = 0;
    this.closing ??= this.helper.leave(this.id, wasOpen);
    this.session.lose('it was closed');
    return this.closing;
  }

  private acknowledge(): void {
    for (; !this.paused && this.unacknowledged > 0; this.unacknowledged--) this.helper.send(this.id, ['more']);
  }

  private receive(answer: Answer): void {
    if (answer.kind === 'end') {
      const { failure, number, sqlState, lost } = answer;
      if (lost) return this.session.lose(failure);
      const details = { number: number || undefined, sqlState: sqlState ?? undefined };
      return this.session.end(failure === undefined ? undefined : new DatabaseError(failure, details));
    }
    if (answer.kind === 'columns') {
      this.timestamps = answer.columns.flatMap(({ kind, type }, i) =>
        kind === 'timestamp' && /zone|tz/i.test(type) ? [i] : [],
      );
      if (this.kind === 'hive') for (const column of answer.columns) column.name = withoutTable(column.name);
    } else if (answer.kind === 'rows') {
      for (const i of this.timestamps) for (const row of answer.rows) row[i] &&= zonedCell(row[i] as string);
      this.unacknowledged++;
    }
    this.session.add(answer);
    this.acknowledge();
  }
}
