/** Keeps the diagnostics of the open scripts up to date. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Connection } from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../../core/errors';
import type { Context } from '../../core/language/context';
import { diagnose } from '../../core/language/diagnostics';
import type { Finding } from '../../core/language/diagnostics/finding';
import type { SourceFile } from '../../core/language/model/source-file';
import { MAX_DIAGNOSTICS, toDiagnostic } from '../../core/language/problems';
import { Method } from '../../core/language/protocol';
import { isSsisName } from '../../core/workspace/scripts';
import type { Session } from './session';

/** Diagnostics wait for a pause in typing. */
export const PAUSE_MS = 200;
/** Checking a long script would hold up the next key, so it waits for a longer pause. */
const MAX_PAUSE_MS = 700;

export class Validator {
  private readonly edited = new Set<TextDocument>();
  /** What each document was last sent, so that an unchanged list is not sent again. */
  private readonly published = new WeakMap<TextDocument, string>();
  private readonly findings = new WeakMap<SourceFile, Finding[]>();
  private readonly offered = new WeakSet<TextDocument>();
  private hintsAreStale = false;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly session: Session,
  ) {
    const { texts } = session.documents;
    texts.onDidChangeContent(({ document }) => {
      if (!session.documents.script(document.uri)) return;
      this.edited.add(document);
      const pause = Math.min(PAUSE_MS + document.lineCount / 20, MAX_PAUSE_MS);
      this.runAfter(this.published.has(document) ? pause : 0);
    });
    texts.onDidClose(({ document }) => {
      if (isSsisName(document.uri)) return;
      this.edited.delete(document);
      session.tell(connection.sendDiagnostics({ uri: document.uri, diagnostics: [] }));
    });
  }

  /** Something outside the open documents is different: the index, the settings or the database. */
  worldChanged(): void {
    this.hintsAreStale = true;
    if (!this.timer) this.runAfter(PAUSE_MS / 4);
  }

  /** Puts unsaved definitions into the index, for a request that cannot wait for the pause. */
  indexEdits(except?: TextDocument): void {
    const { workspace, documents } = this.session;
    for (const document of this.edited) {
      // The old side of a diff, say, defines nothing.
      if (document !== except && /^(?:file|untitled):/.test(document.uri)) workspace.update(documents.fileOf(document));
    }
  }

  /** Those that the editor shows, if they are of this version. */
  findingsOf(context: Context): Finding[] {
    return this.findings.get(context.file) ?? diagnose(context);
  }

  private runAfter(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.timer = undefined;
      this.run().catch((error: unknown) => this.connection.console.error(`Checking failed: ${messageOf(error)}`));
    }, delay);
  }

  /** Every open script is checked again, since any may call or include the edited ones. Those go first. */
  private async run(): Promise<void> {
    const { documents, client } = this.session;
    this.indexEdits();
    const edited = new Set(this.edited);
    this.edited.clear();
    if (this.hintsAreStale && client.workspace?.inlayHint?.refreshSupport && documents.texts.all().length > 0) {
      this.session.tell(this.connection.languages.inlayHint.refresh());
    }
    this.hintsAreStale = false;
    for (const document of new Set([...edited, ...documents.texts.all()])) {
      // A later run is due, and covers the rest.
      if (this.timer && !edited.has(document)) return;
      await this.publish(document);
      await nextTurn();
    }
  }

  private async publish(document: TextDocument): Promise<void> {
    const { session, connection } = this;
    const { uri, version } = document;
    // The old side of a diff would repeat its problems in the panel.
    if (uri.startsWith('git:') || isSsisName(uri)) return;
    const file = session.documents.fileOf(document);
    await session.indexedSoon();
    const findings = diagnose(await session.contextOf(file));
    this.findings.set(file, findings);
    if (document.version !== version || session.documents.texts.get(uri) !== document) return;
    const diagnostics = findings.slice(0, MAX_DIAGNOSTICS).map((finding) => toDiagnostic(file, finding));
    const sent = JSON.stringify([version, diagnostics]);
    if (this.published.get(document) === sent) return;
    this.published.set(document, sent);
    await connection.sendDiagnostics({ uri, version, diagnostics });
    if (
      session.isOwnClient &&
      file.dialect === 'hplsql' &&
      document.languageId === 'sql' &&
      !this.offered.has(document)
    ) {
      this.offered.add(document);
      await connection.sendNotification(Method.looksLikeHplsql, { uri });
    }
  }
}
