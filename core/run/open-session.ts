import { profileAddress } from '../databases/profiles/address';
import { LOCAL_PROFILE } from '../hplsql/config/options';
import type { ChangeRequest, ProfileSpec, SessionSpec } from './host-protocol';
import { commandSession } from './hplsql/command-session';
import type { Message } from './results/model';
import type { ScriptEvent, ScriptOutcome, ScriptSession, SessionState } from './session';
import { excerpt, firstChangeIn } from './tsql/changes';
import { TsqlSession, type TsqlScript } from './tsql/session';

/** The editor's side of one run. */
interface Watcher {
  sink(event: ScriptEvent | Message): void | Promise<void>;
  /** Rejects when the user refuses. */
  allow(change: Omit<ChangeRequest, 'kind'>): Promise<void>;
  /** Nothing more has to be asked before the script starts. */
  started(): void;
  production: boolean;
  signal: AbortSignal;
}

/** A session of any kind, which asks before it changes production. */
export interface WatchedSession {
  run(script: TsqlScript, watcher: Watcher): Promise<ScriptOutcome>;
  state?(): SessionState | undefined;
  close(): Promise<void>;
}

export async function openSession(spec: SessionSpec): Promise<WatchedSession> {
  // What another interpreter will do cannot be told, so every script counts as a change.
  const anything = ({ text }: TsqlScript): string => excerpt(text.trim());
  switch (spec.kind) {
    case 'tsql':
      return askingFirst(await TsqlSession.open(spec.settings), firstChangeIn);
    case 'command':
      return askingFirst(commandSession(spec.command, spec.workingDirectory), anything);
    case 'hiveServer': {
      const { readSiteFile } = await import('../hplsql/config/site-file');
      const { HiveServerSession } = await import('./hplsql/hive-server-session');
      const site = await readSiteFile(spec.siteFile!);
      return askingFirst(await HiveServerSession.open(site, spec.profile, spec.workingDirectory), anything);
    }
    default:
      return runtimeSession(spec);
  }
}

function askingFirst(
  session: ScriptSession<TsqlScript> & Pick<WatchedSession, 'state'>,
  changeIn: (script: TsqlScript) => string | undefined,
): WatchedSession {
  return {
    async run(script, { sink, allow, started, production, signal }) {
      const statement = production ? changeIn(script) : undefined;
      if (statement !== undefined) await allow({ statement });
      started();
      return session.run(script, sink, signal);
    },
    state: () => session.state?.(),
    close: () => session.close(),
  };
}

/** Only the running script knows what it will send, and to which profile, so the question comes at that moment. */
async function runtimeSession({ kind, workingDirectory, siteFile, profile }: ProfileSpec): Promise<WatchedSession> {
  const { createHplsqlSession } = await import('../hplsql/session');
  let watcher: Watcher;
  const dryRun = kind === 'showSql';
  const session = createHplsqlSession({
    workingDirectory,
    siteFile,
    profile,
    keepsTransactions: true,
    dryRun,
    serverLog: (text) => void watcher.sink({ kind: 'log', text }),
    onSql: dryRun
      ? (to, sql, line, file) => watcher.sink({ kind: 'sql', text: `-- ${to}\n${sql};`, file, line })
      : undefined,
    async beforeChange({ name, definition = '' }, sql) {
      if (definition === LOCAL_PROFILE) return;
      await watcher.allow({ statement: excerpt(sql), profile: { name, address: profileAddress(definition) } });
    },
  });
  return {
    async run(script, next) {
      watcher = next;
      watcher.started();
      const outcome = await session.run(script, watcher.sink, watcher.signal);
      if (session.quitStatus)
        await watcher.sink({ kind: 'error', text: `The script quit with status ${session.quitStatus}.` });
      return outcome;
    },
    state: () => ({ inTransaction: session.openTransactions().length > 0 }),
    close: () => session.close(),
  };
}
