import type { Caller } from '../plugin';
import { notSimulated, SqlError } from '../types/sql-error';
import type { Engine } from './engine';
import { type Cursor, Frame, sourceText } from './frame';
import type { TableLock } from './locks';
import { type Database, type DatabaseObject, fullName, lower, type Table } from './objects';
import { defaultOptions, type Options } from './options';
import type { Output, Verb } from './output';
import { Transaction } from './transaction';

export interface Login extends Caller {
  /** Databases, and objects by three-part name, in lower case. */
  denied?: ReadonlySet<string>;
  language?: string;
}

/** What a client says of itself. An empty name leaves the choice to the server. */
interface Client {
  database: string;
  language?: string;
  host?: string;
  application?: string;
}

export class Session {
  readonly id: number;
  readonly transaction = new Transaction(this);
  readonly locks = new Set<TableLock>();
  readonly temporaries = new Map<string, DatabaseObject>();
  readonly globalCursors = new Map<string, Cursor>();
  readonly prepared = new Map<number, { sql: string; declarations: string }>();
  /** The innermost is last. */
  readonly frames = [new Frame(sourceText(''), this.temporaries)];
  /** The errors whose CATCH blocks are running, the innermost last. */
  readonly caught: SqlError[] = [];
  /** Fires when the request is cancelled. */
  signal = new AbortController().signal;
  database: Database;
  options: Options;
  waitsFor?: TableLock;
  identityInsert?: Table;
  /** The major version of SQL Server whose T-SQL it may use. */
  languageVersion: number;
  /** An INSERT ... EXEC is taking its rows. */
  isCaptured = false;
  tryDepth = 0;
  rowCount = 0;
  lastError = 0;
  fetchStatus = 0;
  lastIdentity?: bigint;
  private readonly initial: { database: Database; options: Options };

  constructor(
    readonly engine: Engine,
    readonly login: Login,
    public output: Output,
    readonly client: Client,
  ) {
    const database = engine.databases.get(lower(client.database || 'master'));
    if (!database || !this.mayEnter(database)) {
      throw new SqlError(
        4060,
        `Cannot open database "${client.database}" requested by the login. The login failed.`,
        11,
      );
    }
    this.id = ++engine.lastSessionId;
    this.languageVersion = engine.edition.azure ? Infinity : engine.edition.majorVersion;
    this.database = engine.master;
    this.options = defaultOptions(client.language || login.language || 'us_english');
    this.initial = { database, options: { ...this.options } };
    this.use(database);
    output.change({ kind: 'language', to: this.options.language, from: '' });
  }

  get frame(): Frame {
    return this.frames.at(-1)!;
  }

  /** Only the outermost frame's change lasts, so only that is announced. */
  use(database: Database): void {
    const from = this.database.name;
    this.database = this.enter(database);
    if (this.frames.length > 1) return;
    this.output.change({ kind: 'database', to: database.name, from });
    this.output.message(new SqlError(5701, `Changed database context to '${database.name}'.`, 0));
  }

  mayEnter(database: Database): boolean {
    return !this.login.denied?.has(lower(database.name));
  }

  mayUse(object: DatabaseObject): boolean {
    const { denied, roles } = this.login;
    const isGranted = !object.grantedTo || ['sysadmin', ...object.grantedTo].some((role) => roles.has(role));
    return isGranted && !denied?.has(lower(fullName(object)));
  }

  /** Azure SQL reaches no other database. */
  mayName(name: string, current = this.database): boolean {
    return !this.engine.edition.azure || ['tempdb', lower(current.name)].includes(lower(name));
  }

  private enter(database: Database): Database {
    if (this.mayEnter(database)) return database;
    const access = `is not able to access the database "${database.name}" under the current security context.`;
    throw new SqlError(916, `The server principal "${this.login.login}" ${access}`, 14);
  }

  /** A procedure may use what its own database holds, whoever calls it. */
  checkPermission(object: DatabaseObject, permission: string): void {
    if (this.mayUse(object) || this.frame.procedure?.database === object.database) return;
    const which = `'${object.name}', database '${object.database.name}', schema '${object.schema}'`;
    throw new SqlError(229, `The ${permission} permission was denied on the object ${which}.`, 14, 5);
  }

  /** The database that a dotted name points into, and the rest of the name. */
  locate(parts: readonly string[], current = this.database): { database?: Database; schema: string; name: string } {
    if (parts.length > 3) throw notSimulated('linked servers');
    const [name = '', schema, databaseName] = parts.toReversed();
    if (name.startsWith('#')) return { database: this.engine.tempdb, schema: 'dbo', name };
    if (databaseName && !this.mayName(databaseName, current)) {
      const reference = `Reference to database and/or server name in '${parts.join('.')}'`;
      throw new SqlError(40515, `${reference} is not supported in this version of SQL Server.`, 15);
    }
    const database = databaseName ? this.engine.databases.get(lower(databaseName)) : current;
    return { database: database && this.enter(database), schema: schema || 'dbo', name };
  }

  /** The map that holds an object of this name, or would, and its key there. */
  shelf(parts: readonly string[], current?: Database): [Map<string, DatabaseObject> | undefined, string] {
    const { database, schema, name } = this.locate(parts, current);
    if (name.startsWith('@')) return [this.frame.tableVariables, lower(name)];
    if (!/^#(?!#)/.test(name)) return [database?.objects, lower(`${schema}.${name}`)];
    const frame = this.frames.findLast(({ temporaries }) => temporaries.has(lower(name))) ?? this.frame;
    return [frame.temporaries, lower(name)];
  }

  find(parts: readonly string[], current?: Database): DatabaseObject | undefined {
    const [shelf, key] = this.shelf(parts, current);
    return shelf && (shelf.get(key) ?? this.engine.system.objects.get(key));
  }

  /** Ends a statement that read or changed rows. */
  counted(verb: Verb, count: number): void {
    this.rowCount = count;
    this.output.done(verb, this.options.noCount ? undefined : count);
  }

  releaseLocks(): void {
    for (const lock of this.locks) lock.release();
  }

  async discard(objects: Map<string, DatabaseObject>): Promise<void> {
    for (const object of objects.values()) {
      if (object.kind !== 'table') continue;
      // The undo log may still name a temporary table.
      const discard = (): Promise<void> => this.engine.discardTable(object);
      await (object.name.startsWith('@')
        ? discard()
        : this.transaction.record({ undo: () => undefined, keep: discard }));
    }
    objects.clear();
  }

  async close(): Promise<void> {
    await this.transaction.abandon();
    await this.discard(this.temporaries);
  }

  /** As a pool asks before it lends a connection again. SQL Server keeps the isolation level. */
  async reset(): Promise<void> {
    await this.close();
    this.globalCursors.clear();
    this.prepared.clear();
    this.identityInsert = this.lastIdentity = undefined;
    this.options = { ...this.initial.options, isolation: this.options.isolation };
    this.database = this.initial.database;
  }
}
