/** A deployed project as a whole: its file, its versions, its place. */
import type { Connection } from '../databases/connection';
import { formatPath, IS_THE_PROJECT, projectParameters, PROJECTS, type ProjectPath } from './browse';
import { callCatalog, type Arguments } from './procedures';
import { catalogQuery, optionalText, timeAsText, type Id } from './sql';

export interface ProjectVersion {
  /** The catalog's `object_version_lsn`. */
  id: Id;
  current: boolean;
  description?: string;
  deployedBy: string;
  deployedAt: string;
  restoredBy?: string;
  restoredAt?: string;
}

/** For calls that carry or unpack a whole project. */
export const TRANSFER_SECONDS = 30 * 60;

export function projectArguments({ folder, project }: ProjectPath): Arguments {
  return { folder_name: folder, project_name: project };
}

/** The .ispac of the current version. A boxed SQL Server refuses even this to a SQL login (27123). */
export async function exportProject(connection: Connection, path: ProjectPath): Promise<Uint8Array> {
  const row = await callCatalog(connection, 'get_project', projectArguments(path), {
    timeoutSeconds: TRANSFER_SECONDS,
  });
  const stream = optionalText(row['project_stream']);
  if (!stream) throw new Error(`The catalog gave no file for ${formatPath(path)}.`);
  return Buffer.from(stream.slice('0x'.length), 'hex');
}

/** Newest first. */
export async function listVersions(connection: Connection, path: ProjectPath): Promise<ProjectVersion[]> {
  const rows = await catalogQuery(
    connection,
    `SELECT v.object_version_lsn, p.object_version_lsn AS current_lsn, v.description, v.created_by, v.restored_by,
            ${timeAsText('v.created_time')} AS created_text, ${timeAsText('v.last_restored_time')} AS restored_text
     FROM ${PROJECTS} JOIN catalog.object_versions AS v WITH (NOLOCK) ON v.object_id = p.project_id
     WHERE ${IS_THE_PROJECT} ORDER BY v.object_version_lsn DESC`,
    projectParameters(path),
  );
  return rows.map((row) => ({
    id: String(row['object_version_lsn']),
    current: row['object_version_lsn'] === row['current_lsn'],
    description: optionalText(row['description']) || undefined,
    deployedBy: String(row['created_by']),
    deployedAt: String(row['created_text']),
    restoredBy: optionalText(row['restored_by']),
    restoredAt: optionalText(row['restored_text']),
  }));
}

export async function moveProject(connection: Connection, path: ProjectPath, folder: string): Promise<void> {
  await callCatalog(connection, 'move_project', {
    source_folder: path.folder,
    project_name: path.project,
    destination_folder: folder,
  });
}

export async function deleteProject(connection: Connection, path: ProjectPath): Promise<void> {
  await callCatalog(connection, 'delete_project', projectArguments(path), { timeoutSeconds: TRANSFER_SECONDS });
}
