/** What is deployed. Each function is one query, on a connection to SSISDB. Rows that the login may not read are absent. */
import type { Connection, QueryParameter } from '../databases/connection';
import type { Row } from '../databases/query';
import { catalogQuery, optionalText, text, type Id } from './sql';

export interface ProjectPath {
  folder: string;
  project: string;
}

export interface PackagePath extends ProjectPath {
  package: string;
}

export interface CatalogEntry {
  name: string;
  description?: string;
}

export interface EnvironmentReference {
  id: Id;
  /** For a relative reference, the project's own folder. */
  folder: string;
  name: string;
  relative: boolean;
}

export function formatPackagePath(path: PackagePath): string {
  return `${path.folder}/${path.project}/${path.package}`;
}

export function formatPath(path: ProjectPath | PackagePath): string {
  return 'package' in path ? formatPackagePath(path) : `${path.folder}/${path.project}`;
}

/** Joins `p`, the projects, to `f`, their folders. */
export const PROJECTS = `catalog.projects AS p WITH (NOLOCK)
  JOIN catalog.folders AS f WITH (NOLOCK) ON f.folder_id = p.folder_id`;
export const IS_THE_PROJECT = 'f.name = @folder AND p.name = @project';
const PACKAGES = `${PROJECTS} JOIN catalog.packages AS k WITH (NOLOCK) ON k.project_id = p.project_id`;

export function projectParameters({ folder, project }: ProjectPath): QueryParameter[] {
  return [text('folder', folder), text('project', project)];
}

export function toEntry(row: Row): CatalogEntry {
  return { name: String(row['name']), description: optionalText(row['description']) || undefined };
}

export async function listFolders(connection: Connection): Promise<CatalogEntry[]> {
  return (
    await catalogQuery(connection, 'SELECT name, description FROM catalog.folders WITH (NOLOCK) ORDER BY name')
  ).map(toEntry);
}

export async function listProjects(connection: Connection, folder: string): Promise<CatalogEntry[]> {
  const sql = `SELECT p.name, p.description FROM ${PROJECTS} WHERE f.name = @folder ORDER BY p.name`;
  return (await catalogQuery(connection, sql, [text('folder', folder)])).map(toEntry);
}

/** Every project, in every folder. */
export async function findProjects(connection: Connection): Promise<ProjectPath[]> {
  const sql = `SELECT f.name AS folder_name, p.name AS project_name FROM ${PROJECTS} ORDER BY f.name, p.name`;
  const rows = await catalogQuery(connection, sql);
  return rows.map((row) => ({ folder: String(row['folder_name']), project: String(row['project_name']) }));
}

export async function listPackages(connection: Connection, project: ProjectPath): Promise<CatalogEntry[]> {
  const sql = `SELECT k.name, k.description FROM ${PACKAGES} WHERE ${IS_THE_PROJECT} ORDER BY k.name`;
  return (await catalogQuery(connection, sql, projectParameters(project))).map(toEntry);
}

/** Every package, or those of one folder or project. Names are as the catalog spells them. */
export async function findPackages(connection: Connection, within: Partial<PackagePath> = {}): Promise<PackagePath[]> {
  const filters = (
    [
      ['f.name', 'folder', within.folder],
      ['p.name', 'project', within.project],
      ['k.name', 'package', within.package],
    ] as const
  ).flatMap(([column, name, value]) =>
    value === undefined ? [] : [{ condition: `${column} = @${name}`, parameter: text(name, value) }],
  );
  const where = filters.length > 0 ? `WHERE ${filters.map(({ condition }) => condition).join(' AND ')}` : '';
  const rows = await catalogQuery(
    connection,
    `SELECT f.name AS folder_name, p.name AS project_name, k.name AS package_name FROM ${PACKAGES} ${where} ORDER BY f.name, p.name, k.name`,
    filters.map(({ parameter }) => parameter),
  );
  return rows.map(toPackagePath);
}

export function toPackagePath(row: Row): PackagePath {
  return {
    folder: String(row['folder_name']),
    project: String(row['project_name']),
    package: String(row['package_name']),
  };
}

export async function listReferences(connection: Connection, project: ProjectPath): Promise<EnvironmentReference[]> {
  const rows = await catalogQuery(
    connection,
    `SELECT r.reference_id, r.reference_type, r.environment_name, COALESCE(r.environment_folder_name, f.name) AS folder_name
     FROM ${PROJECTS} JOIN catalog.environment_references AS r WITH (NOLOCK) ON r.project_id = p.project_id
     WHERE ${IS_THE_PROJECT} ORDER BY r.environment_name, r.reference_id`,
    projectParameters(project),
  );
  return rows.map((row) => ({
    id: String(row['reference_id']),
    folder: String(row['folder_name']),
    name: String(row['environment_name']),
    relative: row['reference_type'] === 'R',
  }));
}
