/** What ends the waiting for work on the server, which goes on. */
import { Option } from 'commander';
import { parseSeconds } from '../../seconds';
import { STOP_SIGNALS } from '../../signals';

export function timeoutOption(): Option {
  const description = 'stop waiting after this long, with exit status 3; the work goes on';
  return new Option('--timeout <seconds>', description).argParser(parseSeconds);
}

/** From here on, dying at once could leave work started and untold. */
export function onInterrupt(): AbortSignal {
  const interrupt = new AbortController();
  for (const name of STOP_SIGNALS) process.once(name, () => interrupt.abort(new Error('Interrupted.')));
  return interrupt.signal;
}

/** Not `AbortSignal.timeout`: inside `AbortSignal.any`, Node 20 collects that as garbage, and it never fires. */
export function withTimeout(signal: AbortSignal, seconds: number | undefined): AbortSignal {
  if (seconds === undefined) return signal;
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(new Error(`Timed out after ${seconds} s.`)), seconds * 1000).unref();
  return AbortSignal.any([signal, deadline.signal]);
}
