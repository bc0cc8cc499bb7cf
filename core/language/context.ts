/** What a feature works from: one script, and the world around it. A context lasts for one request. */
import type { TaskMappings } from '../packages/sql/mappings';
import type { Include, Span } from '../syntax';
import type { Metadata } from './metadata/cache';
import { localsAt, type Local } from './model/bindings';
import type { Definition } from './model/definition';
import type { DefinitionSet } from './model/definition-set';
import { SourceFile } from './model/source-file';
import { lastBefore } from './model/spans';
import type { EditorSettings } from './protocol';

/** The script that an INCLUDE names; `unread` when it is not looked for, and a `refusal` when a run could not read it. */
export type Inclusion = SourceFile | 'missing' | 'unread' | { refusal: string };

/** The other scripts, as features see them. */
export interface Files {
  readonly definitions: Pick<DefinitionSet, 'named'> & Iterable<Definition>;
  included(from: SourceFile, path: string): Inclusion;
  /** The `.hplsqlrc` that runs before a script. */
  startupFile(of: SourceFile): SourceFile | undefined;
  /** Every script that contains a word, in any case. */
  mentioning(word: string, signal?: AbortSignal): AsyncIterable<SourceFile>;
}

export interface World {
  files: Files;
  metadata: Metadata;
  settings: EditorSettings;
  /** From the site file; undefined when there is none. */
  profiles?: string[];
  /** Set when the script is the SQL of an Execute SQL Task. */
  task?: TaskMappings;
  /** Ends a search through the other scripts. */
  signal?: AbortSignal;
}

interface Included {
  /** Direct and indirect, and the start-up file. */
  files: SourceFile[];
  /** Whether every INCLUDE could be followed. If not, any name may be declared somewhere. */
  complete: boolean;
}

export class Context {
  #included?: Included;

  constructor(
    readonly file: SourceFile,
    readonly world: World,
  ) {}

  get included(): Included {
    return (this.#included ??= this.followIncludes());
  }

  /** The script up to an offset: this file, and if it is a fragment, what comes before it. */
  textsBefore(offset: number): { file: SourceFile; end: number }[] {
    const { file } = this;
    return [{ file, end: offset }, ...(file.outer ? [{ file: file.outer.file, end: file.outer.replaced.start }] : [])];
  }

  /** The database that the last USE chose; `name` is undefined when it is computed. */
  usedDatabase(offset: number): (Span & { name?: string }) | undefined {
    const used = this.textsBefore(offset).map(({ file, end }) => lastBefore(file.bindings.databases, end));
    const name = this.world.task?.database;
    return used.find(Boolean) ?? (name ? { start: 0, end: 0, name } : undefined);
  }

  /** The locals that can be used at an offset, by key, with the file that declares each. */
  localsAt(offset: number): Map<string, { local: Local; file: SourceFile }> {
    const { file } = this;
    const visible = new Map<string, { local: Local; file: SourceFile }>();
    const add = (locals: Map<string, Local>, from: SourceFile): void => {
      for (const [key, local] of locals) if (!visible.has(key)) visible.set(key, { local, file: from });
    };
    add(localsAt(file.bindings, offset), file);
    if (file.outer) {
      const { file: earlier, cursor, replaced } = file.outer;
      const around = localsAt(earlier.bindings, cursor);
      for (const [key, { start }] of around) if (replaced.start <= start && start < replaced.end) around.delete(key);
      add(around, earlier);
    }
    for (const other of this.included.files) add(other.bindings.scopes[0]!.symbols, other);
    return visible;
  }

  /** A variable that an included script declares at its top level. */
  includedGlobal(key: string): { local: Local; file: SourceFile } | undefined {
    const file = this.included.files.find(({ bindings }) => bindings.scopes[0]!.symbols.has(key));
    return file && { file, local: file.bindings.scopes[0]!.symbols.get(key)! };
  }

  private followIncludes(): Included {
    const { file, world } = this;
    if (file.dialect !== 'hplsql') return { files: [], complete: true };
    const own = this.textsBefore(0).map((text) => text.file);
    const startup = world.files.startupFile(file);
    const queue = startup && startup.uri !== file.uri ? [...own, startup] : [...own];
    const seen = new Set(queue.map(({ uri }) => uri));
    let complete = true;
    for (const from of queue) {
      for (const include of from.bindings.includes) {
        const path = includedPath(from, include);
        const target = path === undefined ? 'unread' : world.files.included(from, path);
        if (!(target instanceof SourceFile)) complete = false;
        else if (!seen.has(target.uri)) {
          seen.add(target.uri);
          queue.push(target);
        }
      }
    }
    return { files: queue.slice(own.length), complete };
  }
}

/** Undefined when the path is computed. */
export function includedPath({ bindings }: SourceFile, { file }: Include): string | undefined {
  if (file.kind === 'literal') return file.value;
  const isVariable = lastBefore(bindings.uses, file.end)?.start === file.start;
  return file.kind !== 'path' || isVariable || file.value.includes('${') ? undefined : file.value;
}
