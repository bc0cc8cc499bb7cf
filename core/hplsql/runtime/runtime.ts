import type { ScriptSink } from '../../run/session';
import { Files } from '../builtins/files';
import { Settings } from '../config/settings';
import type { DebugHooks } from '../debug/hooks';
import { Databases } from '../sql/databases';
import type { Cursor } from '../sql/cursors';
import type { Profile } from '../sql/profiles';
import { toInteger, toText } from '../values/types';
import { text, type Value } from '../values/value';
import { Handlers } from './handlers';
import { Library } from './library';
import { Pacer } from './tasks';
import { Namespace, type Variable } from './variables';

export interface RuntimeOptions {
  /** Where relative paths start, and where the site file is first looked for. */
  workingDirectory: string;
  /** The file of the profile `local`; by default `.hplsql/local.duckdb` in the working directory. */
  localDatabaseFile?: string;
  /** Waits until no other process holds that file, instead of failing. */
  waitsForLocalDatabase?: boolean;
  /** Reports each statement, in Apache's words. */
  trace?: boolean;
  /** Sends no SQL. */
  offline?: boolean;
  /** Sends no SQL, runs no program and writes no file. Unlike `offline`, it converts every statement. */
  dryRun?: boolean;
  /** Hears each statement as it is about to be sent. */
  onSql?: (profile: string, sql: string, line?: number, file?: string) => void | Promise<void>;
  /** Awaited before anything but a plain read is sent. If it rejects, nothing is sent and the run is cancelled. */
  beforeChange?: (profile: Profile, sql: string) => Promise<void>;
  /** Takes remarks that are not the script's output. Without it they are `message` events. */
  notice?: (text: string) => void;
  /** Takes what servers say, such as Hive's query log. Without it those are remarks. */
  serverLog?: (text: string) => void;
  /** Hears that code is being compiled which will run often. */
  onHotCode?: () => void;
  debug?: DebugHooks;
}

/** Such as `SET fs.s3a.secret.key=...`, or a password among a table's properties. */
const SECRET_SETTING = /(\.(?:password|secret|secret\.key|token)'?\s*=\s*)(?:'(?:[^'\\]|\\.)*'|\S+)/gi;

/** Everything that compiled code works on. It lasts as long as the session. */
export class Runtime {
  readonly globals = new Namespace();
  readonly settings = new Settings();
  readonly library = new Library(this);
  readonly handlers = new Handlers(this);
  readonly databases = new Databases(this);
  readonly pacer = new Pacer();
  readonly files: Files;
  readonly tracing: boolean;
  readonly offline: boolean;
  /** Cursors opened WITH RETURN and not yet claimed, by procedure. */
  readonly returnedCursors = new Map<string, Cursor[]>();
  /** The files whose top level is running, outermost first. */
  including: string[] = [];
  readonly hostCode = this.counter('HOSTCODE');
  readonly rowCount = this.counter('ACTIVITY_COUNT');
  private readonly sqlCode = this.counter('SQLCODE');
  private readonly errorCode = this.counter('ERRORCODE');
  private readonly sqlState = this.globals.own('SQLSTATE');

  /** Whether code must be able to go on after a failed statement. Such code is slower, so it is made only on need. */
  resumes = false;
  sink: ScriptSink = () => {};
  signal: AbortSignal | undefined;

  constructor(readonly options: RuntimeOptions) {
    this.files = new Files(options.workingDirectory, options.dryRun);
    this.tracing = options.trace ?? false;
    this.offline = Boolean(options.offline || options.dryRun);
    this.sqlState.declare(toText, '00000');
  }

  setStatus(code: number, state: string): void {
    this.sqlCode.value = this.errorCode.value = code;
    this.sqlState.value = state;
  }

  succeed(): void {
    this.setStatus(0, '00000');
  }

  print(value: Value): Promise<void> | undefined {
    const written = this.sink({ kind: 'message', text: text(value) });
    return written instanceof Promise ? written : undefined;
  }

  /** Prints the value of a bare expression. */
  show(value: Value): Promise<void> | undefined {
    return value === null ? undefined : this.print(value);
  }

  trace(line: number | undefined, message: string): void {
    if (!this.tracing) return;
    const shown = message.replace(SECRET_SETTING, '$1***');
    void this.print(line === undefined ? shown : `Ln:${line} ${shown}`);
  }

  notice(message: string): void {
    if (this.options.notice) this.options.notice(message);
    else void this.print(message);
  }

  serverLog(message: string): void {
    if (this.options.serverLog) this.options.serverLog(message);
    else this.notice(message);
  }

  private counter(name: string): Variable {
    const variable = this.globals.own(name);
    variable.declare(toInteger, 0);
    return variable;
  }
}
