/** The state of one editor's connection: its documents, folders, settings and cached metadata. */
import { basename, relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { FileChangeType, type Connection, type FileEvent, type InitializeParams } from 'vscode-languageserver';
import { messageOf } from '../../core/errors';
import { Context } from '../../core/language/context';
import { MetadataCache } from '../../core/language/metadata/cache';
import type { SourceFile } from '../../core/language/model/source-file';
import {
  Method,
  type EditorSettings,
  type InitializationOptions,
  type MetadataAnswer,
} from '../../core/language/protocol';
import type { TaskMappings } from '../../core/packages/sql/mappings';
import { findFiles, isScriptName, isSkipped, isSsisName, pathOf, uriOf } from '../../core/workspace/scripts';
import { isInside, Workspace } from '../../core/workspace/workspace';
import { Documents, isTaskSql, normalized } from './documents';
import { Packages } from './packages';
import { Validator } from './validator';

/** How long after indexing began a request may wait for it. A small workspace is ready by then. */
const INDEX_GRACE_MS = 250;

export class Session {
  readonly documents = new Documents();
  readonly workspace = new Workspace({ opened: (uri) => this.documents.opened(uri) });
  readonly metadata: MetadataCache;
  settings: EditorSettings = {};
  client: InitializeParams['capabilities'] = {};
  isOwnClient = false;
  /** Settles when every known change is in the index. */
  indexing: Promise<void> = Promise.resolve();
  readonly validator: Validator;
  readonly packages: Packages;
  private indexJobs = 0;
  private indexingSince = 0;

  constructor(private readonly connection: Connection) {
    this.metadata = new MetadataCache(
      async (query) =>
        this.isOwnClient ? connection.sendRequest<MetadataAnswer | null>(Method.metadata, query) : null,
      () => this.worldChanged(true),
    );
    this.validator = new Validator(connection, this);
    this.packages = new Packages(connection, this);
    this.documents.texts.onDidClose(({ document }) => {
      // What was not saved is gone.
      const uri = normalized(document.uri);
      if (this.isInFolders(uri) || isSsisName(uri)) this.reindex(() => [uri]);
      else this.workspace.forget(uri);
    });
    this.documents.texts.listen(connection);
  }

  initialize({ capabilities, initializationOptions, workspaceFolders, rootUri }: InitializeParams): void {
    const options: InitializationOptions = initializationOptions ?? {};
    this.client = capabilities;
    this.isOwnClient = options.etlopsClient === true;
    this.settings = options.settings ?? {};
    this.changeFolders(workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []), []);
  }

  async contextOf(file: SourceFile, signal?: AbortSignal): Promise<Context> {
    const { workspace, metadata, settings } = this;
    const profiles =
      file.dialect === 'hplsql' ? await workspace.profilesOf(file.uri, this.siteFileOf(file.uri)) : undefined;
    const task = isTaskSql(file.uri) ? await this.mappingsOf(file.uri) : undefined;
    return new Context(file, { files: workspace, metadata, settings, profiles, task, signal });
  }

  /** For a message whose answer is not needed. An editor that refuses it must not end the server. */
  tell(sent: Promise<unknown>): void {
    sent.catch((error: unknown) => this.connection.console.warn(`The editor refused a message: ${messageOf(error)}`));
  }

  /** Something outside the open documents is different: the index, the settings or the database. */
  worldChanged(isDatabase = false): void {
    this.validator.worldChanged();
    this.packages.worldChanged(isDatabase);
  }

  /** Whether the index is complete, after waiting only briefly for it. */
  async indexedSoon(): Promise<boolean> {
    const wait = this.indexingSince + INDEX_GRACE_MS - Date.now();
    if (this.indexJobs > 0 && wait > 0) await Promise.race([this.indexing, sleep(wait)]);
    return this.indexJobs === 0;
  }

  changeFolders(addedUris: string[], removedUris: string[]): void {
    const [added = [], removed = []] = [addedUris, removedUris].map((uris) =>
      uris.flatMap((uri) => pathOf(uri) ?? []).map((folder) => resolve(folder)),
    );
    this.workspace.folders = [...this.workspace.folders.filter((folder) => !removed.includes(folder)), ...added];
    this.reindex(async () => {
      for (const uri of this.workspace.uris)
        if (!this.isInFolders(uri) && !this.documents.named(uri)) this.workspace.forget(uri);
      const found = await Promise.all(added.map((folder) => findFiles(folder)));
      return [...found.flat().map(uriOf), ...this.packages.uris.filter((uri) => !this.isInFolders(uri))];
    });
  }

  /** A folder that is moved or deleted is reported alone, without the scripts in it. */
  filesChanged(events: FileEvent[]): void {
    const changes = events.flatMap(({ uri, type }) => {
      const path = pathOf(uri);
      return path && this.isInFolders(uri) ? [{ path, type }] : [];
    });
    this.reindex(async () => {
      const found: string[][] = [];
      const deleted = new Set<string>();
      for (const { path, type } of changes) {
        if (isScriptName(path) || isSsisName(path)) found.push([path]);
        else if (type === FileChangeType.Created && !isSkipped(basename(path) + sep)) found.push(await findFiles(path));
        else if (type === FileChangeType.Deleted) deleted.add(uriOf(path));
      }
      const wasInDeleted = (uri: string): boolean =>
        [...uri.matchAll(/\//g)].some(({ index }) => deleted.has(uri.slice(0, index)));
      const created = found.flat().map(uriOf);
      return [
        ...created.filter((uri) => this.isInFolders(uri)),
        ...(deleted.size > 0 ? this.knownUris.filter(wasInDeleted) : []),
      ];
    });
  }

  private siteFileOf(uri: string): string | undefined {
    const { siteFile, siteFiles = {} } = this.settings.hplsql ?? {};
    const folder = this.workspace.workingDirectory(uri);
    return Object.entries(siteFiles).find(([key]) => folder && normalized(key) === uriOf(folder))?.[1] ?? siteFile;
  }

  /** The client has the package, which may be one from a catalog. */
  private async mappingsOf(uri: string): Promise<TaskMappings | undefined> {
    if (!this.isOwnClient) return undefined;
    return (await this.connection.sendRequest<TaskMappings | null>(Method.taskMappings, { uri })) ?? undefined;
  }

  private get knownUris(): string[] {
    return [...this.workspace.uris, ...this.packages.uris];
  }

  isInFolders(uri: string): boolean {
    const path = pathOf(uri);
    return (
      path !== undefined &&
      this.workspace.folders.some((folder) => isInside(path, folder) && !isSkipped(relative(folder, path)))
    );
  }

  private reindex(find: () => string[] | Promise<string[]>): void {
    if (this.indexJobs++ === 0) this.indexingSince = Date.now();
    this.indexing = this.indexing
      .then(async () => {
        const uris = await find();
        await this.workspace.index(uris.filter((uri) => !isSsisName(uri)));
        this.packages.changed(uris.filter(isSsisName));
      })
      .then(
        () => this.worldChanged(),
        (error: unknown) => this.connection.console.error(`Indexing failed: ${messageOf(error)}`),
      )
      .finally(() => this.indexJobs--);
  }
}
