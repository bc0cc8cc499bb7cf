import { fork, type ChildProcess, type ForkOptions } from 'node:child_process';
import {
  CancellationTokenSource,
  createMessageConnection,
  IPCMessageReader,
  IPCMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import { DatabaseError } from '../databases/connection';
import { callRequest, eventRequest, type Emit, type Service } from './protocol';
import { signalGroup, signalTree } from './tree';

interface CallOptions<Event> {
  /** The child waits for this before it sends the next event. */
  onEvent?: Emit<Event>;
  signal?: AbortSignal;
}

/** The child process ended while a call was open. */
export class ChildEndedError extends Error {}

/** Calls the methods that a child process offers with `serve`. */
export class Child<Methods extends Service<Methods>> {
  private readonly process: ChildProcess;
  private readonly channel: MessageConnection;
  private readonly listeners = new Map<number, Emit<never> | undefined>();
  private nextCall = 0;
  private ending: string | undefined;

  /** The `serialization` `json` carries no bytes, and is quicker for small messages. */
  constructor(program: string, options: Pick<ForkOptions, 'execArgv' | 'serialization'> = {}) {
    // Arguments are sent over the channel, so no secret shows in a process list.
    this.process = fork(program, [], {
      execArgv: [],
      // Ctrl+C at the terminal must reach only the parent, which needs the child to cancel its work.
      detached: true,
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      ...options,
    });
    this.channel = createMessageConnection(new IPCMessageReader(this.process), new IPCMessageWriter(this.process));
    this.channel.onRequest(eventRequest, ({ call, event }) => this.listeners.get(call)?.(event as never));
    this.channel.listen();
    this.process.on('error', (error) => this.end(error.message));
    this.process.on('exit', (code, signal) => this.end(signal ?? `exit status ${code}`));
  }

  get running(): boolean {
    return this.ending === undefined;
  }

  async call<Name extends keyof Methods & string>(
    method: Name,
    argument: Parameters<Methods[Name]>[0],
    { onEvent, signal }: CallOptions<Parameters<Parameters<Methods[Name]>[1]>[0]> = {},
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    signal?.throwIfAborted();
    const call = this.nextCall++;
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    signal?.addEventListener('abort', cancel);
    this.listeners.set(call, onEvent);
    try {
      const reply = await this.channel.sendRequest(callRequest, { call, method, argument }, cancellation.token);
      if (reply.failure) throw new DatabaseError(reply.failure.message, reply.failure.details);
      return reply.value as Awaited<ReturnType<Methods[Name]>>;
    } catch (error) {
      throw error instanceof DatabaseError
        ? error
        : new ChildEndedError(this.ending ?? 'closed channel', { cause: error });
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.listeners.delete(call);
    }
  }

  /** Also ends the programs that open calls have started. */
  kill(): void {
    if (this.listeners.size > 0) signalTree(this.process, 'SIGKILL');
    this.process.kill('SIGKILL');
    this.process.unref();
    this.end('stopped');
  }

  private end(reason: string): void {
    if (this.running && this.listeners.size > 0 && this.process.pid) signalGroup(this.process.pid, 'SIGKILL');
    this.ending ??= reason;
    this.channel.dispose();
  }
}
