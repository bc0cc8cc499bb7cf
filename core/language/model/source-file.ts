import type { Location, Position, Range } from 'vscode-languageserver';
import { LineMap, type Dialect, type Script, type Span } from '../../syntax';
import { bind } from './binder';
import type { Bindings } from './bindings';
import { DefinitionSet } from './definition-set';
import { extractDefinitions } from './extract';

/** What surrounds a fragment: see `focus.ts`. */
interface Surroundings {
  /** An earlier version of the whole file. */
  file: SourceFile;
  /** Where the fragment starts in the current version. */
  start: number;
  /** The part of `file` that the fragment stands in for. */
  replaced: Span;
  /** An offset in `file` that has the cursor's scope. */
  cursor: number;
  positionAt(offset: number): Position;
}

/** One version of a script, and what is worked out from it on first use. */
export class SourceFile {
  readonly text: string;
  readonly dialect: Dialect;
  #lines?: LineMap;
  #bindings?: Bindings;
  #definitions?: DefinitionSet;

  constructor(
    readonly uri: string,
    readonly script: Script,
    readonly outer?: Surroundings,
  ) {
    this.text = script.text;
    this.dialect = script.dialect;
  }

  get bindings(): Bindings {
    return (this.#bindings ??= bind(this.script));
  }

  get definitions(): DefinitionSet {
    return (this.#definitions ??= new DefinitionSet(extractDefinitions(this)));
  }

  get lines(): LineMap {
    return (this.#lines ??= new LineMap(this.text));
  }

  positionAt(offset: number): Position {
    return this.outer ? this.outer.positionAt(this.outer.start + offset) : this.lines.positionAt(offset);
  }

  range(span: Span): Range {
    return { start: this.positionAt(span.start), end: this.positionAt(span.end) };
  }

  location(span: Span): Location {
    return { uri: this.uri, range: this.range(span) };
  }
}
