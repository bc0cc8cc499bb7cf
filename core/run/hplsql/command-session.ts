import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { runProgram } from '../../process/program';
import type { ScriptOutcome, ScriptSession, ScriptSink } from '../session';
import type { StitchedText } from '../stitched-text';
import { apacheMessage } from './apache-messages';
import { inlineIncludes } from './inline-includes';

/** The status with which ssh reports a failure of its own, such as a broken connection. */
const SSH_FAILED = 255;

const FILE_ARGUMENT = '${file}';

/** Hands each script to a program, on its standard input or in a temporary file. Its arguments stay as given. */
export function commandSession(command: string[], workingDirectory: string): ScriptSession {
  return {
    async run(script, sink, signal) {
      const whole = inlineIncludes(script, workingDirectory);
      if (!command.includes(FILE_ARGUMENT)) return runCommand(command, workingDirectory, whole, sink, signal);
      const file = path.join(tmpdir(), `etlops-${randomUUID()}.sql`);
      await writeFile(file, whole.text, { flag: 'wx', mode: 0o600 });
      const withFile = command.map((argument) => (argument === FILE_ARGUMENT ? file : argument));
      // On Windows a program that was stopped may still have it open.
      const remove = (): Promise<void> => rm(file, { recursive: true, maxRetries: 10 }).catch(() => {});
      return runCommand(withFile, workingDirectory, whole, sink, signal).finally(remove);
    },
    close: async () => {},
  };
}

async function runCommand(
  command: string[],
  cwd: string,
  script: StitchedText,
  sink: ScriptSink,
  signal?: AbortSignal,
): Promise<ScriptOutcome> {
  let complained = false;
  const status = await runProgram(command, {
    cwd,
    input: script.text,
    signal,
    onLine(text, stream) {
      const event = stream === 'stderr' ? apacheMessage(text, script) : ({ kind: 'message', text } as const);
      complained ||= event.kind === 'error';
      return sink(event);
    },
  });
  if (status === 0) return complained ? 'failed' : 'succeeded';
  const ending = status === null ? 'was stopped' : `ended with status ${status}`;
  const unknown = status === null || status === SSH_FAILED;
  const caution = unknown ? ' What it started on another machine may still be running.' : '';
  await sink({ kind: 'error', text: `${command[0]} ${ending}.${caution}` });
  return unknown ? 'unknown' : 'failed';
}
