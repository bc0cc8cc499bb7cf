/** The running JdbcHelper.java, which describes the protocol. */
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { AnswerReader, type Answer } from './answers';
import { startHelper, type JavaSettings } from './java';

export type Request = (string | undefined)[];

interface Listener {
  receive(answer: Answer): void;
  lose(cause: string): void;
}

const EXIT_MILLISECONDS = 10_000;

/** Connections with the same settings share a process: it saves memory, and embedded databases need it. */
const running = new Map<string, Helper>();

export class Helper {
  /** The end of what Java wrote to stderr. Drivers log there, so it is shown only when Java itself has failed. */
  lastWords = '';
  private readonly listeners = new Map<number, Listener>();
  private readonly leaving = new Map<number, () => void>();
  private readonly exited: Promise<void>;
  private nextId = 0;

  static with(settings: JavaSettings, systemProperties: string[]): Helper {
    const key = JSON.stringify([settings, systemProperties]);
    const helper = running.get(key) ?? new Helper(key, startHelper(settings, systemProperties));
    running.set(key, helper);
    return helper;
  }

  private constructor(
    private readonly key: string,
    private readonly java: ChildProcessWithoutNullStreams,
  ) {
    const answers = new AnswerReader((id, answer) =>
      answer.kind === 'closed' ? this.leaving.get(id)?.() : this.listeners.get(id)?.receive(answer),
    );
    java.stdout.on('data', (bytes: Buffer) => answers.push(bytes));
    java.stderr.setEncoding('utf8').on('data', (text: string) => {
      // Whole lines, since a password cut in two would not be recognised.
      this.lastWords = (this.lastWords + text).split('\n').slice(-6).join('\n');
    });
    java.stdin.on('error', () => {});
    java.on('error', (error) => (this.lastWords = error.message));
    this.exited = new Promise((resolve) => {
      java.on('close', (code, signal) => {
        this.retire();
        resolve();
        for (const left of this.leaving.values()) left();
        for (const listener of this.listeners.values()) listener.lose(`Java ended with ${signal ?? `status ${code}`}`);
      });
    });
  }

  /** Gives the id of a new connection, which is to be matched by one `leave`. */
  join(listener: Listener): number {
    this.listeners.set(this.nextId, listener);
    return this.nextId++;
  }

  send(id: number, request: Request): void {
    const integer = (value: number): Buffer => Buffer.of(value >> 24, value >> 16, value >> 8, value);
    const strings = request.flatMap((text) =>
      text === undefined ? [integer(-1)] : [integer(Buffer.byteLength(text)), Buffer.from(text)],
    );
    this.java.stdin.write(Buffer.concat([integer(id), integer(request.length), ...strings]));
  }

  /** Closes a connection, and with the last one the process. One that never opened has nothing to wait for. */
  async leave(id: number, wasOpen: boolean): Promise<void> {
    this.listeners.delete(id);
    if (this.listeners.size > 0 && running.get(this.key) === this) {
      this.send(id, ['close']);
      await new Promise<void>((resolve) => this.leaving.set(id, resolve));
      this.leaving.delete(id);
      return;
    }
    this.retire();
    this.java.stdin.end();
    const timer = setTimeout(() => this.java.kill('SIGKILL'), wasOpen || this.leaving.size > 0 ? EXIT_MILLISECONDS : 0);
    await this.exited;
    clearTimeout(timer);
  }

  private retire(): void {
    if (running.get(this.key) === this) running.delete(this.key);
  }
}
