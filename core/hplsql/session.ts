import path from 'node:path';
import { readTextFile } from '../files/text';
import type { Script, ScriptEvent, ScriptOutcome, ScriptSession, ScriptSink } from '../run/session';
import type { Statement } from '../syntax/ast';
import { compileScript } from './compiler/units';
import { findSiteFile, findStartupFile } from './config/locations';
import { Fault, Halt, reasonOf, type Frame } from './errors';
import { keyOf } from './names';
import { CallSite } from './runtime/call-site';
import { load } from './runtime/include';
import { Runtime, type RuntimeOptions } from './runtime/runtime';
import { drive, settle, type Task } from './runtime/tasks';
import { toInteger, toText } from './values/types';
import { integer } from './values/value';

export interface HplsqlOptions extends RuntimeOptions {
  /** The default profile, in place of the site file's. */
  profile?: string;
  /** An hplsql-site.xml, or a jar that holds one. Without it the file is looked for before each run. */
  siteFile?: string;
  /** Global variables: a `bigint` declares a BIGINT, anything else a STRING. */
  variables?: Record<string, string | bigint | null>;
  /** A routine to call, in place of the script's top level. */
  main?: string;
  /** Lets a transaction stay open from one run to the next, as in an editor. Otherwise that fails the run. */
  keepsTransactions?: boolean;
}

interface HplsqlSession extends ScriptSession {
  /** The status that QUIT gave the last run. One that is not 0 makes the run fail. */
  readonly quitStatus: number | undefined;
  /** Whether the last run ended because a connection could not be opened. */
  readonly wasRefused: boolean;
  /** The profiles that have uncommitted work. */
  openTransactions(): string[];
}

const FRAMES_SHOWN = 20;

function describeFrame({ routine, file, line }: Frame): string {
  const place = file ? `${file}:${line}` : `line ${line}`;
  return `\n    at ${routine ? `${routine} (${place})` : place}`;
}

function errorEvent(error: unknown): ScriptEvent {
  const frames = error instanceof Fault ? error.frames : [];
  const stack = frames.map(describeFrame);
  const hidden = stack.length - FRAMES_SHOWN;
  if (hidden > 1) stack.splice(FRAMES_SHOWN / 2, hidden, `\n    ... ${hidden} more calls`);
  const isNested = frames.length > 1 || frames[0]?.routine !== undefined;
  return {
    kind: 'error',
    text: reasonOf(error) + (isNested ? stack.join('') : ''),
    file: frames[0]?.file,
    line: frames[0]?.line,
  };
}

class Session implements HplsqlSession {
  quitStatus: number | undefined;
  wasRefused = false;
  private readonly runtime: Runtime;
  private started = false;

  constructor(private readonly options: HplsqlOptions) {
    this.runtime = new Runtime(options);
    const { settings, globals } = this.runtime;
    if (options.profile) settings.set('hplsql.conn.default', options.profile);
    for (const [name, value] of Object.entries(options.variables ?? {})) {
      const variable = globals.own(keyOf({ name }));
      if (typeof value === 'bigint') variable.declare(toInteger, integer(value));
      else variable.declare(toText, value);
    }
  }

  async run(script: Script, sink: ScriptSink, signal?: AbortSignal): Promise<ScriptOutcome> {
    const { runtime } = this;
    const { links } = runtime.databases;
    runtime.sink = sink;
    runtime.signal = signal;
    this.quitStatus = undefined;
    this.wasRefused = false;
    let outcome = await this.execute(script).then(
      (): ScriptOutcome => 'succeeded',
      (error) => this.conclude(error),
    );
    runtime.signal = undefined;
    await links.settle();
    if (links.inTransaction && !this.options.keepsTransactions) {
      const remarks = await links.rollback();
      const text = ['A transaction was still open at the end, and was rolled back.', ...remarks].join(' ');
      await sink({ kind: 'error', text });
      if (outcome === 'succeeded') outcome = 'failed';
    }
    await links.rest();
    return outcome;
  }

  openTransactions(): string[] {
    return this.runtime.databases.links.openTransactions;
  }

  async close(): Promise<void> {
    await this.runtime.databases.links.rollback();
    this.runtime.files.closeAll();
    await this.runtime.databases.close();
  }

  private async execute(script: Script): Promise<void> {
    const { runtime } = this;
    const { siteFile, workingDirectory } = this.options;
    if (runtime.signal?.aborted) throw new Halt('cancelled');
    const site = siteFile ? path.resolve(workingDirectory, siteFile) : findSiteFile(workingDirectory, script.file);
    runtime.settings.useSite(site, site ? await (await import('./config/site-file')).readSiteFile(site) : new Map());
    await drive(this.program(script), runtime.signal);
  }

  private *program(script: Script): Task<void> {
    const { runtime } = this;
    const { main, workingDirectory } = this.options;
    const file = this.started ? undefined : findStartupFile(workingDirectory);
    const startup = file === undefined ? undefined : load(runtime, { text: readTextFile(file), file, firstLine: 1 });
    const source = load(runtime, script);
    const namespace = runtime.globals;
    this.started = true;
    runtime.including = script.file ? [script.file] : [];
    if (startup) yield compileScript(runtime, startup, startup.tree.statements, { namespace, isMain: true });
    const runs = ({ kind }: Statement): boolean => main === undefined || kind === 'routine' || kind === 'package';
    yield compileScript(runtime, source, source.tree.statements.filter(runs), { namespace, isMain: true });
    if (main === undefined) return;
    const key = main.toUpperCase();
    const site = new CallSite(runtime, { key, argumentNames: [], line: 1, within: undefined });
    yield site.announce();
    const result = yield* settle(site.call(namespace.find(key), []));
    yield* settle(runtime.show(result));
  }

  private async conclude(error: unknown): Promise<ScriptOutcome> {
    if (error instanceof Halt) {
      if (error.status === 'cancelled') return 'cancelled';
      this.quitStatus = error.status;
      return error.status === 0 ? 'succeeded' : 'failed';
    }
    this.wasRefused = error instanceof Fault && error.details.wasRefused === true;
    await this.runtime.sink(errorEvent(error));
    return error instanceof Fault && error.details.connectionLost ? 'unknown' : 'failed';
  }
}

/** A session of the HPL/SQL runtime. It reads no file and opens no database until a script needs one. */
export function createHplsqlSession(options: HplsqlOptions): HplsqlSession {
  return new Session(options);
}
