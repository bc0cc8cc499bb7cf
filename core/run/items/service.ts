/** Runs a script for one item of a queue. Each item has a new session, so nothing carries over to the next. */
import type { Cell } from '../../databases/connection';
import type { SqlServerSettings } from '../../databases/sqlserver/settings';
import { createHplsqlSession } from '../../hplsql/session';
import { hasPassed, type Deadlines } from '../../process/deadline';
import { endAt } from '../../process/orphan';
import type { Emit } from '../../process/protocol';
import { signalGroup } from '../../process/tree';
import type { Script, ScriptEvent, ScriptOutcome, ScriptSink } from '../session';

export type ItemScript = Script & { file: string; workingDirectory: string } & (
    { dialect: 'tsql' } | { dialect: 'hplsql'; siteFile?: string; profile?: string }
  );

interface ItemRequest {
  script: ItemScript;
  /** For T-SQL. */
  settings?: SqlServerSettings;
  id: string;
  assignment: string | null;
  deadlines?: Deadlines;
}

interface ItemOutput {
  text: string;
  isError: boolean;
}

export interface ItemEnd {
  outcome: ScriptOutcome | 'notStarted';
  /** The first. */
  error?: string;
  /** It failed because a database could not be opened. */
  wasRefused?: boolean;
}

const LOOK_MILLISECONDS = 100;

/** Of the item that is running. This process keeps them itself, since its drain may be frozen. */
let current: { deadlines?: Deadlines } | undefined;

function extend(deadlines: Deadlines | undefined): void {
  if (!current) return;
  current.deadlines = deadlines;
  endAt(deadlines?.kill);
}

/** A cancelled HOST command is signalled alone, and what a shell script had started would go on loading. */
function stopPrograms(): void {
  if (process.listenerCount('SIGTERM') === 0) process.on('SIGTERM', () => {});
  signalGroup(process.pid, 'SIGTERM');
}

/** Rejects only when the script has not begun. */
async function run(request: ItemRequest, emit: Emit<ItemOutput>, cancelled: AbortSignal): Promise<ItemEnd> {
  if (request.deadlines && hasPassed(request.deadlines.cancel)) return { outcome: 'notStarted' };
  const stop = new AbortController();
  const mustStop = (): boolean => {
    if (cancelled.aborted || (current?.deadlines && hasPassed(current.deadlines.cancel))) stop.abort();
    return stop.signal.aborted;
  };
  cancelled.addEventListener('abort', mustStop);
  const watch = setInterval(mustStop, LOOK_MILLISECONDS);
  const unread = new Set<() => void>();
  stop.signal.addEventListener('abort', () => unread.forEach((resume) => resume()));
  let error: string | undefined;
  const sink: ScriptSink = (event) => {
    const text = textOf(event);
    if (event.kind === 'error') error ??= text;
    if (text === undefined) return undefined;
    // A drain that is frozen or gone reads nothing, and must not keep the script from stopping.
    return new Promise((resolve) => {
      const resume = (): void => void (unread.delete(resume), resolve());
      unread.add(resume);
      (async () => emit({ text, isError: event.kind === 'error' }))().then(resume, resume);
      if (stop.signal.aborted) resume();
    });
  };
  current = {};
  extend(request.deadlines);
  try {
    const session = await openSession(request, sink, stop.signal);
    try {
      const outcome = mustStop() ? 'notStarted' : await session.run();
      return { outcome, error, wasRefused: session.wasRefused?.() };
    } catch (fault) {
      return { outcome: 'unknown', error: String(fault) };
    } finally {
      await session.close().catch(() => {});
      if (stop.signal.aborted) stopPrograms();
    }
  } finally {
    clearInterval(watch);
    extend(undefined);
    current = undefined;
  }
}

async function openSession(
  { script, settings, id, assignment }: ItemRequest,
  sink: ScriptSink,
  signal: AbortSignal,
): Promise<{ run(): Promise<ScriptOutcome>; wasRefused?(): boolean; close(): Promise<void> }> {
  if (script.dialect === 'hplsql') {
    const { workingDirectory, siteFile, profile } = script;
    const variables = { assignment, work_id: BigInt(id) };
    const notice = (text: string): void => void sink({ kind: 'message', text });
    const session = createHplsqlSession({
      workingDirectory,
      siteFile,
      profile,
      variables,
      notice,
      waitsForLocalDatabase: true,
    });
    return {
      async run() {
        const outcome = await session.run(script, sink, signal);
        if (session.quitStatus)
          await sink({ kind: 'error', text: `The script quit with status ${session.quitStatus}.` });
        return outcome;
      },
      wasRefused: () => session.wasRefused,
      close: () => session.close(),
    };
  }
  const session = await (await import('../tsql/session')).TsqlSession.open(settings!);
  const values = {
    '@assignment': { type: 'nvarchar(max)', value: assignment },
    '@work_id': { type: 'bigint', value: id },
  };
  return {
    async run() {
      const outcome = await session.run({ ...script, values }, sink, signal);
      if (outcome !== 'succeeded' || !session.state().inTransaction) return outcome;
      await sink({ kind: 'error', text: 'The script left a transaction open, so it was rolled back.' });
      return 'failed';
    },
    close: () => session.close(),
  };
}

function textOf(event: ScriptEvent): string | undefined {
  const line = (cells: Cell[]): string => cells.map((cell) => cell ?? 'NULL').join('\t');
  switch (event.kind) {
    case 'columns':
      return line(event.columns.map(({ name }) => name));
    case 'rows':
      return event.rows.map(line).join('\n');
    case 'count':
      return undefined;
    case 'message':
      return event.text;
    case 'error':
      return event.file && event.line ? `${event.text} (${event.file}:${event.line})` : event.text;
  }
}

export const itemService = {
  ready: async (): Promise<void> => {},
  check: async (script: ItemScript) => (await import('./check')).checkScript(script),
  extend: async (deadlines: Deadlines) => extend(deadlines),
  run,
};

export type ItemService = typeof itemService;
