/** The scripts of some folders: an index of their definitions, and the way to those that a script includes. */
import { statSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../errors';
import { attempt } from '../files/attempt';
import { identityOf } from '../files/names';
import { findSiteFile, findStartupFile, firstFile, includeCandidates } from '../hplsql/config/locations';
import { profileNames } from '../hplsql/config/options';
import { readSiteFile } from '../hplsql/config/site-file';
import type { Files, Inclusion } from '../language/context';
import type { Definition } from '../language/model/definition';
import { DefinitionSet } from '../language/model/definition-set';
import { SourceFile } from '../language/model/source-file';
import type { Dialect } from '../syntax';
import { parseForIndex, parseScript, pathOf, readScript, readScriptForIndex, uriOf } from './scripts';

/** Work on many files gives way to requests this often. */
const SLICE_MS = 5;
const TURNS = 8;
const MAY_DEFINE = /\b(?:create|alter|proc|procedure|function|package)\b/i;

interface WorkspaceOptions {
  /** The editor's version of a script, which wins over the one on disk. */
  opened?(uri: string): SourceFile | undefined;
  /** The language of every script, where the user has said. */
  dialect?: Dialect;
}

export class Workspace implements Files {
  readonly definitions = new DefinitionSet();
  /** Working directories. That of a script is the innermost one that holds it, or else its own folder. */
  folders: string[] = [];
  private readonly indexed = new Map<string, Definition[]>();
  private readonly includedFiles = new Map<string, { stamp: string; file: SourceFile }>();
  private site?: { stamp: string; profiles: Promise<string[] | undefined> };

  constructor(private readonly options: WorkspaceOptions = {}) {}

  get uris(): string[] {
    return [...this.indexed.keys()];
  }

  /** Indexes scripts as they are now. One that is gone is forgotten; one that cannot be read defines nothing. */
  async index(uris: Iterable<string>): Promise<void> {
    for await (const uri of inSlices(uris)) {
      const file = this.load(uri, MAY_DEFINE, parseForIndex);
      if (file) this.update(file);
      else this.setDefinitions(uri, attempt(() => statSync(pathOf(uri)!)) && []);
    }
  }

  update(file: SourceFile): void {
    // Another script's temporary table is seldom the same table.
    const shared = [...file.definitions].filter(({ name }) => !name.startsWith('#'));
    this.setDefinitions(file.uri, shared);
  }

  forget(uri: string): void {
    this.setDefinitions(uri, undefined);
  }

  async *mentioning(word: string, signal?: AbortSignal): AsyncIterable<SourceFile> {
    const pattern = new RegExp(word.replace(/[^\p{L}\p{N}_]/gu, '.{1,2}'), 'iu');
    for await (const uri of inSlices(new Set([...this.indexed.keys(), ...this.includedFiles.keys()]))) {
      signal?.throwIfAborted();
      const file = this.load(uri, pattern, parseScript, this.includedFiles.has(uri) ? 'hplsql' : undefined);
      if (file) yield file;
    }
  }

  included(from: SourceFile, target: string): Inclusion {
    const including = pathOf(from.uri);
    const folder = this.workingDirectory(from.uri);
    // Merely looking at a network path would offer the user's Windows credentials to the host that a script names.
    if (!folder || /^(?:[\\/]{2}|[\\/]\?\?|[a-z]{2,}:)/i.test(target)) return 'unread';
    const found = attempt(() => firstFile(includeCandidates(target, folder, including)));
    return found ? this.readIncluded(found) : 'missing';
  }

  startupFile(of: SourceFile): SourceFile | undefined {
    const folder = this.workingDirectory(of.uri);
    const found = folder && attempt(() => findStartupFile(folder));
    const file = found && this.readIncluded(found);
    return file instanceof SourceFile ? file : undefined;
  }

  /** The profiles of a script's site file; undefined when it has none that can be read. */
  async profilesOf(uri: string, siteFile?: string): Promise<string[] | undefined> {
    const folder = this.workingDirectory(uri);
    const found =
      folder && attempt(() => (siteFile ? path.resolve(folder, siteFile) : findSiteFile(folder, pathOf(uri))));
    const stamp = found && stampOf(found);
    if (!found || !stamp) return undefined;
    if (this.site?.stamp !== stamp)
      this.site = { stamp, profiles: readSiteFile(found).then(profileNames, () => undefined) };
    return this.site.profiles;
  }

  workingDirectory(uri: string): string | undefined {
    const file = pathOf(uri);
    if (!file) return this.folders[0];
    const holding = this.folders.filter((folder) => isInside(file, folder));
    return holding.sort((a, b) => b.length - a.length)[0] ?? path.dirname(file);
  }

  private readIncluded(found: string): Inclusion {
    const uri = this.knownUriOf(found);
    const open = this.options.opened?.(uri);
    if (open?.dialect === 'hplsql') return open;
    const stamp = open?.text ?? stampOf(pathOf(uri)!) ?? '';
    try {
      if (this.includedFiles.get(uri)?.stamp !== stamp)
        this.includedFiles.set(uri, { stamp, file: parseScript(uri, open?.text ?? readScript(found), 'hplsql') });
      return this.includedFiles.get(uri)!.file;
    } catch (error) {
      return { refusal: messageOf(error) };
    }
  }

  /** On Windows and macOS, `UTILS.sql` finds `utils.sql`, which must not count as a second script. */
  private knownUriOf(file: string): string {
    const uri = uriOf(file);
    if (this.indexed.has(uri) || this.includedFiles.has(uri)) return uri;
    const lowerCase = uri.toLowerCase();
    const isSame = (other: string): boolean =>
      other.toLowerCase() === lowerCase && identityOf(pathOf(other)!) === identityOf(file);
    return [...this.indexed.keys(), ...this.includedFiles.keys()].find(isSame) ?? uri;
  }

  /** The script, if its text matches. */
  private load(
    uri: string,
    wanted: RegExp,
    parse: typeof parseScript,
    dialect = this.options.dialect,
  ): SourceFile | undefined {
    const open = this.options.opened?.(uri);
    const text = open?.text ?? attempt(() => readScriptForIndex(pathOf(uri)!));
    return text !== undefined && wanted.test(text) ? (open ?? parse(uri, text, dialect)) : undefined;
  }

  private setDefinitions(uri: string, definitions: Definition[] | undefined): void {
    this.definitions.delete(this.indexed.get(uri) ?? []);
    for (const definition of definitions ?? []) this.definitions.add(definition);
    if (definitions) this.indexed.set(uri, definitions);
    else this.indexed.delete(uri);
  }
}

export function isInside(file: string, folder: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative);
}

async function* inSlices<T>(items: Iterable<T>): AsyncIterable<T> {
  let sliceStart = performance.now();
  for (const item of items) {
    if (performance.now() - sliceStart > SLICE_MS) {
      // Reading a message, handling it and writing the answer each take a turn.
      for (let turn = 0; turn < TURNS; turn++) await nextTurn();
      sliceStart = performance.now();
    }
    yield item;
  }
}

/** Changes whenever the file does. Undefined for anything but a regular file. */
function stampOf(file: string): string | undefined {
  const stats = attempt(() => statSync(file));
  return stats?.isFile() ? `${file} ${stats.mtimeMs} ${stats.size}` : undefined;
}
