/**
 * The process that holds one single sign-on connection. The ODBC driver loads only here, so its crash ends nothing else.
 * Its calls block, so a second thread makes them, and this one stays free to cancel.
 */
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import type { Emit } from '../../../process/protocol';
import { serve } from '../../../process/serve';
import { DatabaseError } from '../../connection';
import type { ConnectFailure } from '../refusals';
import type { Handle } from './api';
import type { Batch, OdbcEvent } from './session';

/** A cancellation that arrives between two calls is forgotten, so it is repeated. */
const CANCEL_INTERVAL_MILLISECONDS = 50;

type Step = { connect: string } | { start: Batch } | 'next' | 'stop';

async function work(port: NonNullable<typeof parentPort>): Promise<void> {
  const { connect, run } = await import('./session');
  let statement: ReturnType<typeof connect>;
  let events: ReturnType<typeof run>;
  port.on('message', (step: Step) => {
    if (step === 'stop') return port.postMessage(events.return(undefined).value);
    if (step !== 'next' && 'connect' in step) return port.postMessage((statement = connect(step.connect)));
    if (step !== 'next') events = run(statement as Handle, step.start);
    port.postMessage(events.next().value);
  });
}

let worker: Worker;
let statement: Handle;

async function ask<Answer>(step: Step): Promise<Answer> {
  worker.postMessage(step);
  return (await once(worker, 'message'))[0] as Answer;
}

const methods = {
  /** Gives the reason when the server or the network refuses. */
  async open({
    library,
    connectionString,
  }: {
    library: string;
    connectionString: string;
  }): Promise<ConnectFailure | undefined> {
    process.env['ETLOPS_ODBC_LIBRARY'] = library;
    worker = new Worker(__filename);
    const outcome = await ask<Handle | ConnectFailure>({ connect: connectionString });
    if (typeof outcome === 'object') return outcome;
    statement = outcome;
    return undefined;
  },

  async execute(batch: Batch, emit: Emit<OdbcEvent>, signal: AbortSignal): Promise<void> {
    const { odbc } = await import('./api');
    signal.throwIfAborted();
    let cancelling: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      cancelling = setInterval(() => odbc.cancel(statement), CANCEL_INTERVAL_MILLISECONDS);
    };
    signal.addEventListener('abort', cancel);
    try {
      for (let event = await ask<OdbcEvent | undefined>({ start: batch }); event; event = await ask('next')) {
        if (event.kind === 'fault') throw new DatabaseError(event.message, event.details);
        signal.throwIfAborted();
        await emit(event);
      }
      signal.throwIfAborted();
    } finally {
      await ask('stop');
      signal.removeEventListener('abort', cancel);
      clearInterval(cancelling);
    }
  },
};

export type OdbcHost = typeof methods;

if (isMainThread) {
  // An orderly exit would wait for the other thread's call.
  process.on('exit', () => process.kill(process.pid, 'SIGKILL'));
  serve(methods);
} else void work(parentPort!);
