import { DatabaseError, type QueryEvent } from '../../databases/connection';
import type { RestingConnection } from '../../databases/local/connection';
import { query, type Row } from '../../databases/query';
import { messageOf } from '../../errors';
import { Token } from '../../syntax/tokens';
import { tokenize } from '../../syntax/lexer';
import { Fault } from '../errors';
import type { Runtime } from '../runtime/runtime';
import { onlyReads } from './inspection';
import { drain } from './result';
import { connect, type Profile } from './profiles';

function faultOf(error: unknown, prefix = ''): Fault {
  if (error instanceof Fault) return error;
  const { number, sqlState, connectionLost, refusal } = error instanceof DatabaseError ? error.details : {};
  // SQLCODE 0 and 100 mean that nothing went wrong.
  const code = number && number !== 100 ? number : -1;
  return new Fault(prefix + messageOf(error), {
    code,
    state: sqlState,
    connectionLost,
    wasRefused: refusal !== undefined,
  });
}

function linkKey({ name, definition }: Profile): string {
  return `${name}\0${definition}`;
}

function splitStatements(sql: string): string[] {
  const { tokens } = tokenize(sql, 'hplsql');
  const pieces: string[] = [];
  let from = 0;
  for (let i = 0; i <= tokens.count; i++) {
    if (tokens.values[i] !== ';' && tokens.types[i] !== Token.End) continue;
    if (i > from) pieces.push(sql.slice(tokens.starts[from], tokens.ends[i - 1]));
    from = i + 1;
  }
  return pieces;
}

const OPENS = /^\s*(begin|start)(\s+(work|tran|transaction)(\s+\w+)?)?(\s+(isolation|read|with)\s[\w\s,]+)?\s*$/i;
const ENDS = /^\s*(commit|rollback|end)(\s+(work|tran|transaction)(\s+\w+)?)?\s*$/i;
const AUTOCOMMIT = /^\s*set\s+[\w@.\s]*?autocommit\s*=\s*(\w+)/i;
const WRITES = /^\s*(insert|update|delete|merge|replace|load|call)\b/i;
const CHOOSES_SCHEMA = /^\s*(use\s|set\s.*\b(schema|search_path)\b)/i;
const MAY_OPEN_IN_TSQL = /\bbegin\s+(distributed\s+)?tran|\bimplicit_transactions|\bansi_defaults/i;
const SETS_UP = /^\s*(use|set)\s/i;
/** The class of SQLSTATE. */
const ROLLED_BACK = '40';
const OPEN_COUNT = 'SELECT @@TRANCOUNT AS n';
const ANSWER_MILLIS = 30_000;

/** What a new connection must repeat. A T-SQL batch can go on to write, and that is never sent again. */
function setUpIn(sql: string, { kind }: Profile): string[] {
  if (!SETS_UP.test(sql)) return [];
  if (kind !== 'sqlserver') return [sql];
  const statements = splitStatements(sql);
  const other = statements.findIndex((each) => !SETS_UP.test(each) || !onlyReads(each, kind));
  return other < 0 ? statements : statements.slice(0, other);
}

/** The open connections, one for each profile, and the transaction that spans them. */
export class Links {
  private readonly connections = new Map<string, RestingConnection>();
  /** How many BEGIN TRANSACTION are not yet matched by a COMMIT. */
  private depth = 0;
  /** The connections used since the transaction began, with their profiles' names. */
  private readonly enlisted = new Map<RestingConnection, string>();
  /** The USE and SET statements so far. Without them a new connection would write to another database. */
  private readonly setUp = new Map<string, Set<string>>();
  /** Those on which the script's own SQL has turned automatic commits off. */
  private readonly manual = new WeakSet<RestingConnection>();
  private readonly lost = new WeakSet<RestingConnection>();
  /** Those whose server has undone the transaction so far, as after a deadlock, and would commit what came later. */
  private readonly undone = new WeakSet<RestingConnection>();
  /** SQL Server connections that may hold a transaction: any batch or procedure can open one. With profiles' names. */
  private readonly unchecked = new Map<RestingConnection, string>();
  /** Those that count as holding one when they break before they can be asked. */
  private readonly suspect = new WeakSet<RestingConnection>();
  /** Each connection without the debugger's view of it, which shows only the script's own SQL. */
  private readonly unwatched = new WeakMap<RestingConnection, RestingConnection>();
  private undoSteps: (() => void)[] = [];
  private closing: Promise<unknown> = Promise.resolve();

  constructor(private readonly runtime: Runtime) {}

  /** Runs a statement. Errors are thrown as faults, and the server's messages become notices. */
  async *execute(profile: Profile, sql: string): AsyncGenerator<QueryEvent> {
    await this.closing;
    const key = linkKey(profile);
    let connection = this.connections.get(key);
    // A lost connection is replaced, unless the statement would then run outside the transaction it belongs to.
    if (!connection || (this.lost.has(connection) && !this.enlisted.has(connection))) {
      this.connections.delete(key);
      await connection?.close().catch(() => undefined);
      connection = await this.open(profile, this.setUp.get(key) ?? []);
      this.connections.set(key, connection);
    }
    try {
      const isHeldBack = this.depth > 0 || (this.manual.has(connection) && WRITES.test(sql));
      if (isHeldBack && !this.enlisted.has(connection)) {
        await connection.transactions?.begin();
        this.enlisted.set(connection, profile.name);
        this.undone.delete(connection);
      }
      this.expect(connection, profile, sql);
      yield* this.events(connection, sql);
      this.follow(connection, profile, sql);
      for (const statement of setUpIn(sql, profile)) this.remember(key, statement);
    } catch (error) {
      const fault = faultOf(error);
      if (fault.details.connectionLost) this.lose(connection, profile.name);
      else if (profile.kind === 'sqlserver' && this.depth > 0 && this.enlisted.has(connection))
        await this.holdLaterWork(connection, profile.name);
      // PostgreSQL refuses such a COMMIT itself, unless a savepoint has mended the transaction.
      if (fault.details.state?.startsWith(ROLLED_BACK) && profile.kind !== 'postgres') this.undone.add(connection);
      throw fault;
    }
  }

  /** Some errors end SQL Server's transaction, and each statement after a handler would then commit by itself. */
  private async holdLaterWork(connection: RestingConnection, name: string): Promise<void> {
    try {
      const [row] = await this.ask(connection, `${OPEN_COUNT}; IF @@TRANCOUNT = 0 BEGIN TRANSACTION`);
      if (Number(row?.n) === 0) this.undone.add(connection);
    } catch {
      // Its state is unknown, so nothing more may run on it.
      this.lose(connection, name);
      await connection.close().catch(() => undefined);
    }
  }

  private ask(connection: RestingConnection, sql: string): Promise<Row[]> {
    return query(this.unwatched.get(connection) ?? connection, sql, { signal: AbortSignal.timeout(ANSWER_MILLIS) });
  }

  /**
   * Asks SQL Server where a transaction is open. Asking after each statement would overwrite @@ROWCOUNT, so this is
   * done only where the answer counts. Returns the connections that have none.
   */
  private async findTransactions(): Promise<RestingConnection[]> {
    const idle: RestingConnection[] = [];
    await this.closing;
    for (const [connection, name] of this.unchecked) {
      try {
        const [row] = await this.ask(connection, OPEN_COUNT);
        if (Number(row?.n) === 0) idle.push(connection);
        else this.enlisted.set(connection, name);
      } catch {
        this.lose(connection, name);
      }
    }
    return idle;
  }

  /** Makes `inTransaction` agree with the servers at the end of a run. */
  async settle(): Promise<void> {
    if (this.unchecked.size === 0) return;
    for (const connection of await this.findTransactions()) {
      this.unchecked.delete(connection);
      if (this.depth === 0) this.enlisted.delete(connection);
    }
  }

  /** Gives a function that brings the profile back to the schema that it is in now. */
  bookmark(profile: Profile): () => Promise<void> {
    const key = linkKey(profile);
    const schema = (): string => [...(this.setUp.get(key) ?? [])].filter((sql) => CHOOSES_SCHEMA.test(sql)).join('\0');
    const [setUp, before] = [new Set(this.setUp.get(key)), schema()];
    return async () => {
      if (schema() === before) return;
      // Only a new connection knows where the first one began.
      await this.closing;
      const connection = this.connections.get(key);
      if (connection) this.unchecked.delete(connection);
      await connection?.close();
      this.connections.delete(key);
      this.setUp.set(key, new Set(setUp));
    };
  }

  /** The next statement waits for this. */
  whenClosed(closing: Promise<unknown>): void {
    this.closing = Promise.allSettled([this.closing, closing]).then(() => undefined);
  }

  get inTransaction(): boolean {
    return this.depth > 0 || this.enlisted.size > 0;
  }

  /** The profiles on which the transaction has work to commit. */
  get openTransactions(): string[] {
    return [...this.enlisted].flatMap(([{ transactions }, name]) => (transactions ? [name] : []));
  }

  /** Runs the step if the profile's open transaction is rolled back. */
  onRollback(profile: string, step: () => void): void {
    if (this.openTransactions.includes(profile)) this.undoSteps.unshift(step);
  }

  begin(): void {
    this.depth++;
  }

  async commit(): Promise<void> {
    if (this.depth > 0 && --this.depth > 0) return;
    await this.findTransactions();
    const committed: string[] = [];
    try {
      for (const [connection, name] of this.enlisted) {
        if (this.undone.has(connection))
          throw new Error(`${name} had rolled back the earlier work, as after a deadlock, so nothing was committed.`);
      }
      for (const [connection, name] of this.enlisted) {
        await connection.transactions?.commit();
        this.enlisted.delete(connection);
        committed.push(name);
      }
      this.undoSteps = [];
    } catch (error) {
      await this.undo();
      throw faultOf(
        error,
        `COMMIT failed${committed.length > 0 ? ` after committing on ${committed.join(', ')}` : ''}: `,
      );
    }
  }

  /** Returns a remark for all that could not be undone. */
  async rollback(): Promise<string[]> {
    await this.findTransactions();
    if (!this.inTransaction)
      return ['ROLLBACK undid nothing: without BEGIN TRANSACTION each statement commits by itself.'];
    if (this.enlisted.size > 0) return this.undo();
    this.depth = 0;
    return ['ROLLBACK undid nothing: no SQL ran in the transaction.'];
  }

  async rest(): Promise<void> {
    await this.closing;
    for (const connection of this.connections.values()) await connection.rest?.();
  }

  async close(): Promise<void> {
    await this.closing;
    await Promise.allSettled([...this.connections.values()].map((connection) => connection.close()));
    this.connections.clear();
    this.unchecked.clear();
  }

  private async undo(): Promise<string[]> {
    const enlisted = [...this.enlisted];
    this.enlisted.clear();
    for (const step of this.undoSteps.splice(0)) step();
    this.depth = 0;
    await this.closing;
    const remarks = await Promise.all(
      enlisted.map(async ([{ transactions }, name]) => {
        if (!transactions) return `ROLLBACK undid nothing on ${name}, which has no transactions.`;
        return transactions.rollback().catch((error) => `ROLLBACK failed on ${name}: ${messageOf(error)}`);
      }),
    );
    return remarks.filter((remark) => remark !== undefined);
  }

  private async *events(connection: RestingConnection, sql: string): AsyncGenerator<QueryEvent> {
    let firstError: DatabaseError | undefined;
    for await (const event of connection.execute(sql, { signal: this.runtime.signal })) {
      if (event.kind === 'error') firstError ??= event.error;
      else if (event.kind === 'message') this.runtime.serverLog(event.text);
      else if (!firstError) yield event;
    }
    if (firstError) throw firstError;
  }

  private expect(connection: RestingConnection, { name, kind }: Profile, sql: string): void {
    if (kind !== 'sqlserver' || this.lost.has(connection)) return;
    if (MAY_OPEN_IN_TSQL.test(sql)) this.suspect.add(connection);
    if (this.suspect.has(connection) || !onlyReads(sql, kind)) this.unchecked.set(connection, name);
  }

  private lose(connection: RestingConnection, name: string): void {
    this.lost.add(connection);
    if (this.unchecked.delete(connection) && this.suspect.has(connection)) this.enlisted.set(connection, name);
  }

  /** Dynamic SQL can open a transaction too, and its work would vanish unnoticed when the connection closes. */
  private follow(connection: RestingConnection, { name }: Profile, sql: string): void {
    if (!connection.transactions) return;
    const autocommit = AUTOCOMMIT.exec(sql)?.[1];
    if (autocommit) this.manual[/^(0|off|false)$/i.test(autocommit) ? 'add' : 'delete'](connection);
    if (OPENS.test(sql)) {
      this.enlisted.set(connection, name);
      this.undone.delete(connection);
    } else if (ENDS.test(sql) && this.enlisted.delete(connection) && this.enlisted.size === 0) {
      this.depth = 0;
      const steps = this.undoSteps.splice(0);
      if (/^\s*rollback/i.test(sql)) for (const step of steps) step();
    }
  }

  private remember(key: string, sql: string): void {
    const statements = this.setUp.get(key) ?? new Set();
    statements.delete(sql);
    this.setUp.set(key, statements.add(sql));
  }

  private async open(profile: Profile, setUp: Iterable<string>): Promise<RestingConnection> {
    let connection: RestingConnection | undefined;
    try {
      connection = await connect(this.runtime, profile);
      const initial = splitStatements(this.runtime.settings.get(`hplsql.conn.init.${profile.name}`) ?? '');
      const opened = this.runtime.options.debug?.connection(connection, profile) ?? connection;
      this.unwatched.set(opened, connection);
      for (const sql of [...initial, ...setUp]) {
        await drain(this.events(connection, sql));
        this.expect(opened, profile, sql);
        this.follow(opened, profile, sql);
      }
      return opened;
    } catch (error) {
      await connection?.close();
      throw faultOf(error, `Profile ${profile.name}: `);
    }
  }
}
