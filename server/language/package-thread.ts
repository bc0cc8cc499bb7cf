import path from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import {
  createMessageConnection,
  PortMessageReader,
  PortMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import type { PackageThreadData, Question } from './package-protocol';

/** The server's end of `package-worker.ts`. */
export class PackageThread {
  readonly connection: MessageConnection;
  /** Answers the questions of the check that is under way. */
  answer?: (question: Question) => unknown;
  /** A package too large for memory ends the thread, and not the server. */
  hasEnded = false;
  private readonly worker: Worker;

  constructor() {
    const { port1: questions, port2 } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(4));
    const workerData: PackageThreadData = { questions: port2, answered };
    this.worker = new Worker(path.join(__dirname, 'package-worker.js'), { workerData, transferList: [port2] });
    questions.on('message', (question: Question) => {
      questions.postMessage(this.answer?.(question));
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    });
    this.connection = createMessageConnection(new PortMessageReader(this.worker), new PortMessageWriter(this.worker));
    this.connection.listen();
    this.worker.once('exit', () => {
      this.hasEnded = true;
      this.connection.dispose();
    });
  }

  stop(): void {
    this.hasEnded = true;
    void this.worker.terminate();
  }
}
