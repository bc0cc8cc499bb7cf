/** The places where a queue may be: each connection, and each PostgreSQL or MySQL profile of the site file. */
import * as vscode from 'vscode';
import { profileKind } from '../../core/databases/profiles/kind';
import { SITE_FILE } from '../../core/hplsql/config/locations';
import { databaseOfProfile, type QueueDatabase } from '../../core/queue/database';
import { Link } from '../../core/queue/link';
import type { Mapping } from '../../core/queue/mapping';
import { findQueue, type Queue } from '../../core/queue/queue';
import type { Server } from '../connections/server';
import { hplsqlTargets, type ProductionMarks } from '../scripts/profiles';
import { serverTarget, type Target } from '../scripts/target';
import { RemediableError } from '../ui/errors';
import { confirm } from '../ui/prompts';

const TABLES = 'queue.tables';

interface TableSetting extends Mapping {
  connection: string;
}

interface Place {
  target: Target;
  database(): QueueDatabase;
}

export class Source {
  /** The same for one table, for as long as its connection keeps its name. */
  readonly key: string;
  private opened: Link | undefined;

  constructor(
    private readonly place: Place,
    readonly mapping: Mapping,
  ) {
    this.key = JSON.stringify([place.target.id, place.target.description, mapping.table]);
  }

  get target(): Target {
    return this.place.target;
  }

  get name(): string {
    return this.mapping.table ? `${this.target.name}: ${this.mapping.table}` : this.target.name;
  }

  /** It closes by itself when it is not used. */
  get link(): Link {
    return (this.opened ??= new Link(this.place.database()));
  }

  /** For the start of a command. */
  async open(): Promise<Queue> {
    await this.target.server?.signIn();
    const queue = await findQueue(this.link, this.mapping);
    await queue?.requireKnownFormat();
    if (queue) return queue;
    throw new RemediableError(`${this.name} has no work queue.`, [
      { title: 'Create Queue', command: 'etlops.setUpQueue', arguments: [this.key] },
    ]);
  }

  confirmChange(question: string, action: string): Promise<void> {
    return confirmOn([this.target], `${question} on ${this.name}?`, action);
  }
}

/** Asks when any of `targets` counts as production. */
export async function confirmOn(targets: Target[], question: string, action: string): Promise<void> {
  const production = [...new Set(targets.filter((each) => each.production).map((each) => each.description))];
  const verb = production.length === 1 ? 'counts' : 'count';
  if (production.length > 0)
    await confirm(question, `${new Intl.ListFormat('en').format(production)} ${verb} as production.`, action);
}

function tableSettings(): TableSetting[] {
  const value = vscode.workspace.getConfiguration('etlops').get<TableSetting[]>(TABLES);
  return Array.isArray(value) ? value.filter((each) => typeof each?.connection === 'string') : [];
}

/** In place of the source's own mapping. */
export async function saveMapping({ target, mapping: old }: Source, mapping: Mapping): Promise<void> {
  const settings = vscode.workspace.getConfiguration('etlops');
  const others = tableSettings().filter(
    ({ connection, table }) => connection !== target.name || (table !== old.table && table !== mapping.table),
  );
  const isGlobal = settings.inspect(TABLES)?.workspaceValue === undefined;
  await settings.update(TABLES, [...others, { connection: target.name, ...mapping }], isGlobal);
}

export async function listSources(servers: readonly Server[], marks: ProductionMarks): Promise<Source[]> {
  if (!vscode.workspace.isTrusted) return [];
  const onServers = servers.map((server): Place => ({
    target: serverTarget(server),
    database: () => ({ kind: 'sqlserver', connect: () => server.session('database') }),
  }));
  // A site file that cannot be read is reported where its scripts are run, and must not hide the other queues.
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => profilesIn(uri, marks).catch(() => []));
  const sources = [...onServers, ...(await Promise.all(folders)).flat()].flatMap((place) => {
    const mappings = tableSettings().filter(({ connection }) => connection === place.target.name);
    return (mappings.length > 0 ? mappings : [{}]).map((mapping) => new Source(place, mapping));
  });
  return [...new Map(sources.map((source) => [source.key, source])).values()];
}

async function profilesIn(folder: vscode.Uri, marks: ProductionMarks): Promise<Place[]> {
  const places: Place[] = [];
  let site: Map<string, string> | undefined;
  for (const target of (await hplsqlTargets(vscode.Uri.joinPath(folder, SITE_FILE), marks)).targets) {
    const spec = await target.spec();
    if (spec.kind !== 'runtime' || !spec.siteFile) continue;
    site ??= await (await import('../../core/hplsql/config/site-file')).readSiteFile(spec.siteFile);
    const definition = site.get(`hplsql.conn.${spec.profile}`) ?? '';
    if (['postgres', 'mysql'].includes(profileKind(definition)))
      places.push({ target, database: () => databaseOfProfile(definition) });
  }
  return places;
}
