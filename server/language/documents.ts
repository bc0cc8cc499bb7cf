/** The scripts that are open in the editor, each parsed when its tree is first wanted. */
import { TextDocuments, type Position, type TextDocumentContentChangeEvent } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { dialectOfName } from '../../core/language/dialect';
import { focusOn } from '../../core/language/focus';
import { withEdit, type Change } from '../../core/language/model/changes';
import type { SourceFile } from '../../core/language/model/source-file';
import { TASK_SCHEME } from '../../core/language/protocol';
import { isSsisName, parseScript, pathOf, uriOf } from '../../core/workspace/scripts';

/** The spelling of a URI that the index uses. */
export function normalized(uri: string): string {
  const path = pathOf(uri);
  return path ? uriOf(path) : uri;
}

export function isTaskSql(uri: string): boolean {
  return uri.startsWith(`${TASK_SCHEME}:`);
}

/** Past this many edited places, as after a replacement of all, a full parse is quicker. */
const MAX_CHANGES = 200;

export class Documents {
  readonly texts = new TextDocuments<TextDocument>({
    create: TextDocument.create,
    update: (document, edits, version) => this.update(document, edits, version),
  });
  /** The last full parse of each document, and what has changed since. */
  private readonly parsed = new WeakMap<TextDocument, { file: SourceFile; changes: Change[] }>();
  private readonly byNormalizedUri = new Map<string, TextDocument>();

  constructor() {
    this.texts.onDidOpen(({ document }) => this.byNormalizedUri.set(normalized(document.uri), document));
    this.texts.onDidClose(({ document }) => this.byNormalizedUri.delete(normalized(document.uri)));
  }

  /** Undefined for an open SSIS file, which is no script. */
  script(uri: string): TextDocument | undefined {
    return isSsisName(uri) ? undefined : this.texts.get(uri);
  }

  /** The open document with a URI from the index. */
  named(uri: string): TextDocument | undefined {
    return this.byNormalizedUri.get(uri);
  }

  /** The open script with a URI from the index. */
  opened(uri: string): SourceFile | undefined {
    const document = this.byNormalizedUri.get(uri);
    return document && this.fileOf(document);
  }

  fileOf(document: TextDocument): SourceFile {
    const earlier = this.parsed.get(document);
    if (earlier?.changes.length === 0) return earlier.file;
    const named = isTaskSql(document.uri) ? 'tsql' : dialectOfName(document.uri);
    const dialect = document.languageId === 'hplsql' ? 'hplsql' : named;
    const file = parseScript(normalized(document.uri), document.getText(), dialect);
    this.parsed.set(document, { file, changes: [] });
    return file;
  }

  /** As little of the script as a request at one position needs, and the position's offset in that. */
  around(document: TextDocument, position: Position): { file: SourceFile; offset: number } {
    const offset = document.offsetAt(position);
    const earlier = this.parsed.get(document);
    // A marker's binding depends on all the markers before it.
    const fragment =
      earlier?.changes.length && !isTaskSql(document.uri)
        ? focusOn(earlier.file, earlier.changes, document.getText(), offset, (at) => document.positionAt(at))
        : undefined;
    return { file: fragment ?? this.fileOf(document), offset: offset - (fragment?.outer?.start ?? 0) };
  }

  private update(document: TextDocument, edits: TextDocumentContentChangeEvent[], version: number): TextDocument {
    for (const edit of edits) {
      const earlier = this.parsed.get(document);
      if (earlier && 'range' in edit && earlier.changes.length < MAX_CHANGES) {
        const ends = [document.offsetAt(edit.range.start), document.offsetAt(edit.range.end)];
        const [start, end] = [Math.min(...ends), Math.max(...ends)];
        earlier.changes = withEdit(earlier.changes, { start, end, growth: edit.text.length - (end - start) });
      } else this.parsed.delete(document);
      TextDocument.update(document, [edit], version);
    }
    return document;
  }
}
