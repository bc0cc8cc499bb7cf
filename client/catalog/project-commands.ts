import * as vscode from 'vscode';
import { formatPath, listPackages, listReferences } from '../../core/catalog/browse';
import { formatEnvironmentPath } from '../../core/catalog/environments';
import * as projects from '../../core/catalog/projects';
import { restoreVersion as restore } from '../../core/catalog/restore';
import { describeLoss, listOwnedParameters, parameterLabel, showServerValue } from '../../core/catalog/server-values';
import { plain } from '../ui/errors';
import { askWhereToSave } from '../ui/prompts';
import { JOBS_BREAK } from './folder-commands';
import { listing, type Manager } from './manager';
import { askFolder, choose, projectOf, type Given, type ProjectTarget } from './targets';

interface VersionTarget extends ProjectTarget {
  version: projects.ProjectVersion;
}

export function describeVersion({ deployedAt, deployedBy }: projects.ProjectVersion): string {
  return `${deployedAt.slice(0, 'yyyy-mm-dd hh:mm'.length)} by ${deployedBy}`;
}

async function serverValues({ server, path }: ProjectTarget): Promise<string[]> {
  const parameters = await listOwnedParameters(server.catalog, path, 'set');
  return parameters.map((parameter) => `${parameterLabel(parameter)} = ${showServerValue(parameter)}`);
}

export async function exportProject(manager: Manager, given: Given<ProjectTarget>): Promise<void> {
  const { server, path } = await projectOf(manager, given, 'Export Project');
  const bytes = await manager.work(server, `Export ${formatPath(path)}`, () =>
    projects.exportProject(server.catalog, path),
  );
  const file = await askWhereToSave(`Export ${formatPath(path)}`, `${path.project}.ispac`, {
    'SSIS project': ['ispac'],
  });
  await vscode.workspace.fs.writeFile(file, bytes);
  const message = `Exported ${formatPath(path)} to ${vscode.workspace.asRelativePath(file)}. Server values and references are not in the file.`;
  void vscode.window.showInformationMessage(plain(message));
}

export async function restoreVersion(manager: Manager, given: Given<VersionTarget>): Promise<void> {
  const title = 'Restore Project Version';
  const target = await projectOf(manager, given, title);
  const { server, path } = target;
  const versions = await projects.listVersions(server.catalog, path);
  const older = versions.filter(({ current }) => !current);
  if (older.length === 0) throw new Error(`The catalog keeps no other version of ${formatPath(path)}.`);
  const version =
    given?.version ??
    (await choose({
      title,
      what: 'version',
      values: older,
      show: (each) => [`Version ${each.id}`, describeVersion(each)],
    }));
  const left = `version ${versions.find(({ current }) => current)?.id}`;
  const consequences = [
    `It was deployed ${describeVersion(version)}, and replaces ${left} for every new run.`,
    ...listing(
      'Each of these server values is lost unless that version declares its parameter the same way. You are told which afterwards',
      await serverValues(target),
    ),
  ];
  const question = `Restore version ${version.id} of ${formatPath(path)}`;
  const { lost, revived } = await manager.change(server, { question, action: 'Restore', consequences }, () =>
    restore(server.catalog, path, version.id),
  );

  const done = `Restored version ${version.id} of ${formatPath(path)} on ${server.name}.`;
  if (lost.length + revived.length === 0)
    return void vscode.window.showInformationMessage(plain(`${done} Every server value is kept.`));
  const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? ['', heading, ...lines] : []);
  const report = [
    done,
    ...section(
      `Server values that are lost (restoring ${left} brings them back):`,
      lost.map((loss) => `- ${describeLoss(loss)}`),
    ),
    ...section(
      'Server values that this version had before, and that apply again:',
      revived.map(({ parameter, value }) => `+ ${parameter} = ${value}`),
    ),
  ];
  await manager.documents.report(`Restore of ${path.project}`, report);
}

export async function moveProject(manager: Manager, given: Given<ProjectTarget>): Promise<void> {
  const { server, path } = await projectOf(manager, given, 'Move Project');
  const folder = await askFolder(server, `Move ${formatPath(path)}`, path.folder);
  const relative = (await listReferences(server.catalog, path)).filter((each) => each.relative);
  const consequences = [
    ...listing(
      'Its relative references will lead to other environments',
      relative.map((each) => `${formatEnvironmentPath(each)} → ${folder}/${each.name}`),
    ),
    JOBS_BREAK,
  ];
  const question = `Move ${formatPath(path)} to ${folder}`;
  await manager.change(server, { question, action: 'Move', consequences }, () =>
    projects.moveProject(server.catalog, path, folder),
  );
}

export async function deleteProject(manager: Manager, given: Given<ProjectTarget>): Promise<void> {
  const target = await projectOf(manager, given, 'Delete Project');
  const { server, path } = target;
  const [packages, values, references, versions] = await Promise.all([
    listPackages(server.catalog, path),
    serverValues(target),
    listReferences(server.catalog, path),
    projects.listVersions(server.catalog, path),
  ]);
  const consequences = [
    ...listing(
      'Its packages are deleted',
      packages.map(({ name }) => name),
    ),
    ...listing('So are its server values', values),
    ...listing('So are its references to', references.map(formatEnvironmentPath)),
    `${versions.length > 1 ? `All ${versions.length} versions go` : 'Its only version goes'}, and this cannot be undone.`,
  ];
  const question = `Delete the project ${path.folder}/${path.project}`;
  await manager.change(server, { question, action: 'Delete', consequences }, () =>
    projects.deleteProject(server.catalog, path),
  );
}
