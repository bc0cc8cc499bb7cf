import path from 'node:path';
import { profileAddress } from '../../databases/profiles/address';
import { readTextFile } from '../../files/text';
import type { Script } from '../../run/session';
import { excerpt } from '../../run/tsql/changes';
import { createHplsqlSession } from '../session';
import type { Profile } from '../sql/profiles';
import type { Value } from '../values/value';
import { Breakpoints, type Binding, type BreakpointRequest } from './breakpoints';
import { Evaluator, type Purpose } from './evaluator';
import type { Frame } from './frames';
import type { DebugHooks } from './hooks';
import { Instrumenter } from './instrument';
import { Pause } from './pause';
import type { Change, LaunchSettings } from './protocol';
import { Stepper, type Step, type Stop } from './stepper';
import { Transcript, type Output } from './transcript';
import { watched } from './watched-connection';

interface DebugHost {
  show(output: Output): void;
  stopped(stop: Stop): void;
  /** Rejects when the user refuses, or when the signal aborts. */
  allow(change: Change, signal: AbortSignal): Promise<void>;
  transactions(profiles: string[]): void;
}

const ENDINGS = {
  succeeded: { status: 0, words: 'The script succeeded.' },
  failed: { status: 1, words: 'The script failed.' },
  cancelled: { status: 1, words: 'The script was stopped.' },
  unknown: { status: 3, words: 'The connection was lost, so the last statement may or may not have run.' },
};

/** One run of one script under the debugger, in a session of its own. */
export class DebugRun {
  private readonly script: Script;
  private readonly breakpoints = new Breakpoints();
  private readonly evaluator = new Evaluator();
  private readonly transcript: Transcript;
  private readonly stepper: Stepper;
  private readonly instrumenter: Instrumenter;
  private readonly cancel = new AbortController();
  /** The profiles that may be changed. Each entry in the console counts as a run of its own, and asks anew. */
  private readonly allowed = { script: new Set<string>(), console: new Set<string>() };
  private readonly inTransaction = new Set<string>();
  private current: Pause | undefined;

  constructor(
    private readonly settings: LaunchSettings,
    private readonly host: DebugHost,
  ) {
    const file = this.fileOf(settings.program);
    this.script = { text: settings.text ?? readTextFile(settings.program), file, firstLine: 1 };
    this.breakpoints.of(file).text = this.script.text;
    this.transcript = new Transcript((output) => host.show(output));
    this.stepper = new Stepper(this.evaluator, {
      hold: (stop) => this.hold(stop),
      log: (text, point) => this.transcript.write('remark', text, point),
    });
    this.instrumenter = new Instrumenter(this.stepper, this.breakpoints);
    if (settings.stopOnEntry && !settings.noDebug) this.stepper.stopNext('entry');
  }

  get paused(): Pause {
    if (!this.current) throw new Error('The script is not paused.');
    return this.current;
  }

  setBreakpoints(program: string, requests: readonly BreakpointRequest[]): Binding[] {
    const file = this.fileOf(program);
    if (this.settings.noDebug || (!file && program !== this.settings.program))
      return requests.map(() => ({ problem: 'This is not being debugged.' }));
    return this.breakpoints.set(file, requests);
  }

  stopOnErrors(kinds: Stepper['stopsOn']): void {
    if (!this.settings.noDebug) this.stepper.stopsOn = kinds;
  }

  /** Runs the script to its end, rolls back what it left open, and gives the exit status that `hplsql` would. */
  async run(): Promise<number> {
    const { workingDirectory, siteFile, profile, variables, main } = this.settings;
    const { transcript } = this;
    const session = createHplsqlSession({
      workingDirectory,
      siteFile,
      profile,
      variables,
      main,
      debug: this.hooks(),
      beforeChange: (profile, sql) => this.beforeChange(profile, sql),
      notice: (text) => void transcript.write('remark', text),
    });
    try {
      const { status, words } = ENDINGS[await session.run(this.script, transcript.sink, this.cancel.signal)];
      const { quitStatus } = session;
      await session.close();
      void transcript.write('remark', quitStatus ? `The script quit with status ${quitStatus}.` : words);
      return quitStatus || status;
    } finally {
      transcript.flush();
    }
  }

  async evaluate(frame: Frame, written: string, purpose: Purpose): Promise<Value | undefined> {
    try {
      return await this.paused.evaluate(frame, written, purpose);
    } finally {
      this.allowed.console.clear();
      this.transcript.flush();
    }
  }

  resume(step?: Step): void {
    const { paused } = this;
    if (step) this.stepper.step(step, paused.frames[0]!);
    this.current = undefined;
    paused.end();
  }

  /** Takes effect at the next statement. */
  pause(): void {
    if (!this.current) this.stepper.stopNext('pause');
  }

  /** Cancels what is running, also on the server. */
  stop(): void {
    this.cancel.abort();
    if (this.current) this.resume();
  }

  private fileOf(program: string): string | undefined {
    return path.isAbsolute(program) ? program : undefined;
  }

  private async hold(stop: Stop): Promise<void> {
    if (this.cancel.signal.aborted) return;
    const frames = this.stepper.stack.filter(({ point }) => point).reverse();
    if (stop.reason === 'breakpoint' && stop.problem)
      void this.transcript.write('error', stop.problem, frames[0]?.point);
    this.transcript.flush();
    await new Promise<void>((release) => {
      this.current = new Pause(stop, frames, this.evaluator, this.instrumenter.spell, release);
      this.host.stopped(stop);
    });
  }

  private async beforeChange({ name, kind, definition = '' }: Profile, sql: string): Promise<void> {
    const { purpose } = this.evaluator;
    // A watch or a condition runs again and again, unseen.
    if (purpose && purpose !== 'console') throw new Error('Refused.');
    if (kind === 'local') return;
    const profile = { name, address: profileAddress(definition) };
    const [allowed, destination] = [this.allowed[purpose ?? 'script'], JSON.stringify(profile)];
    if (allowed.has(destination)) return;
    this.transcript.flush();
    await this.host.allow({ statement: excerpt(sql), profile }, this.cancel.signal);
    allowed.add(destination);
  }

  private hooks(): DebugHooks {
    const { instrumenter, stepper, transcript, inTransaction } = this;
    return {
      frame: (c, code, handler) => instrumenter.frame(c, code, handler),
      statement: (c, node, code) => instrumenter.statement(c, node, code),
      revisit: (c, node) => instrumenter.revisit(c, node),
      connection: (connection, { name }) =>
        watched(connection, name, {
          transcript,
          place: () => stepper.stack.at(-1)?.point,
          transaction: (isOpen) => {
            // With no frame left, it is the end of the run that rolls back, and not the script.
            if (stepper.stack.length === 0) return;
            if (isOpen) inTransaction.add(name);
            else inTransaction.delete(name);
            this.host.transactions([...inTransaction]);
          },
        }),
    };
  }
}
