import { DatabaseError, type Connection } from '../../databases/connection';
import { withServerSideHplsql } from '../../databases/hive/server-side';
import { openProfile } from '../../databases/profiles/open';
import { messageOf } from '../../errors';
import type { Script, ScriptOutcome, ScriptSession, ScriptSink, SessionState } from '../session';
import { apacheMessage } from './apache-messages';
import { inlineIncludes } from './inline-includes';

/** PRINT comes as lines of the server's log, at this level. */
const LOG_LEVEL = /^INFO {2}: /;
const STACK_LINE = /^\t(at |\.\.\. \d+ more)/;
const CANCELLED =
  'HiveServer2 cannot cancel a script, so its session was closed. That keeps it from starting more SQL, but the statement that was running may still finish.';

/** Hands each script to the interpreter inside HiveServer2, which keeps variables for as long as the connection lasts. */
export class HiveServerSession implements ScriptSession {
  private lost = false;

  private constructor(
    private readonly connection: Connection,
    private readonly workingDirectory: string,
  ) {}

  /** `site` holds the properties of the site file. */
  static async open(
    site: ReadonlyMap<string, string>,
    profile: string,
    workingDirectory: string,
  ): Promise<HiveServerSession> {
    const definition = withServerSideHplsql(site.get(`hplsql.conn.${profile}`) ?? '');
    return new HiveServerSession(await openProfile(definition, undefined, site), workingDirectory);
  }

  state(): SessionState {
    return { inTransaction: false, lost: this.lost };
  }

  async run(script: Script, sink: ScriptSink, signal?: AbortSignal): Promise<ScriptOutcome> {
    const whole = inlineIncludes(script, this.workingDirectory);
    try {
      for await (const event of this.connection.execute(whole.text, { signal })) {
        if (event.kind === 'error') throw event.error;
        if (event.kind !== 'message') await sink(event);
        else if (!STACK_LINE.test(event.text)) await sink({ kind: 'message', text: event.text.replace(LOG_LEVEL, '') });
      }
      return 'succeeded';
    } catch (error) {
      this.lost = signal?.aborted || (error instanceof DatabaseError && error.details.connectionLost === true);
      const text = signal?.aborted ? CANCELLED : messageOf(error);
      if (signal?.aborted) await this.close();
      await sink({ ...apacheMessage(text, whole), kind: 'error', text });
      return this.lost ? 'unknown' : 'failed';
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}
