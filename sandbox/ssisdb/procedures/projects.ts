import { messageOf } from '../../../core/errors';
import { readIspac } from '../../../core/packages/ispac';
import type { Parameter, Project } from '../../../core/packages/model';
import { named, sameName } from '../../names';
import type { Caller } from '../../plugin';
import { notSimulated, SqlError } from '../../types/sql-error';
import { hasRight, INSTALLER, stampOf } from '../catalog';
import type { Catalog, DeployedProject, Folder, ObjectParameter, ProjectVersion } from '../catalog';
import { ObjectType, OperationType, Status } from '../codes';
import { logServerError } from '../messages';
import { addOperation } from '../operations';
import { pause } from '../pauses';
import { resaved } from '../resave';
import { variantOf } from '../values';
import { checkName, findDestination, findFolder, findProject, notFound, refuseNulls, remove } from './call';
import type { Call, ProjectArgs } from './call';

const GUID = /^\{[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}$/i;

/** A server-side setting outlives a change of version only while all of this stays the same. */
function identityOf({ objectType, objectName, declared }: ObjectParameter): string {
  return JSON.stringify([objectType, objectName, declared.name, declared.type, declared.sensitive, declared.required]);
}

function makeCurrent(project: DeployedProject, version: ProjectVersion): void {
  const earlier = new Map(project.current.parameters.map((parameter) => [identityOf(parameter), parameter]));
  for (const parameter of version.parameters)
    parameter.setting = (earlier.get(identityOf(parameter)) ?? parameter).setting;
  Object.assign(project, { current: version, validated: undefined });
}

function objectParameters(catalog: Catalog, content: Project): ObjectParameter[] {
  const deploy = (objectType: number, objectName: string, declared: Parameter): ObjectParameter => {
    const designValue = declared.value === undefined ? null : variantOf(declared.type, declared.value);
    return { id: catalog.nextId('parameter'), objectType, objectName, declared, designValue };
  };
  return [
    ...content.parameters.map((declared) => deploy(ObjectType.Project, content.name, declared)),
    ...content.packages.flatMap(({ fileName, parameters }) =>
      parameters.map((declared) => deploy(ObjectType.Package, fileName, declared)),
    ),
  ];
}

export function storeProject(
  catalog: Catalog,
  caller: Caller,
  folder: Folder,
  content: Project,
  stream?: Uint8Array,
): void {
  const version = {
    parameters: objectParameters(catalog, content),
    packages: content.packages.map((each) => ({ ...each, id: catalog.nextId('package') })),
    lsn: catalog.nextId('version'),
    deployed: stampOf(caller),
    content,
    stream,
  };
  const project = named(folder.projects, content.name);
  if (project) {
    makeCurrent(project, version);
    project.versions = [...project.versions, version].slice(-Number(catalog.properties.get('MAX_PROJECT_VERSIONS')));
    return;
  }
  const id = catalog.nextId('project');
  folder.projects.push({
    id,
    name: content.name,
    createdTime: new Date(),
    current: version,
    versions: [version],
    references: [],
  });
}

function checkProject({ behaviour }: Catalog, stream: Uint8Array, name: string): void {
  if (behaviour.deployFailures.length > 0) throw new Error(behaviour.deployFailures.shift());
  const content = readIspac(stream, 'The project stream');
  if (!sameName(content.name, name))
    throw new Error(`The project in the stream is named '${content.name}', not '${name}'.`);
  const unidentified = content.packages.find(
    ({ content: { id, version } }) => !GUID.test(id) || !GUID.test(version.guid),
  );
  if (unidentified) throw new Error(`The package ${unidentified.fileName} has no valid DTSID or VersionGUID.`);
}

/** The call blocks for a while, and no other deployment of the project can begin. */
async function takeTurn(catalog: Catalog, folder: Folder, name: string, signal: AbortSignal): Promise<void> {
  const key = `${folder.id}/${name.toLowerCase()}`;
  if (catalog.deploying.has(key)) throw new SqlError(27118, `The project '${name}' is already being deployed.`);
  catalog.deploying.add(key);
  await pause(catalog, 'deployment', signal);
  catalog.deploying.delete(key);
}

export async function deployProject(
  catalog: Catalog,
  { caller, args, output, signal }: Call<ProjectArgs & { project_stream: Uint8Array }>,
): Promise<void> {
  refuseNulls(args, 'folder_name', 'project_name', 'project_stream');
  const { project_name: name, project_stream: stream } = args;
  checkName(name, 27145, 'a project');
  const folder = findFolder(catalog, caller, args.folder_name);
  if (!hasRight(caller, folder, 'modify')) {
    if (named(folder.projects, name)) throw notFound(27109, `The project '${name}'`);
    throw new SqlError(27206, `You have no permission to create a project in the folder '${folder.name}'.`);
  }
  if (caller !== INSTALLER) await takeTurn(catalog, folder, name, signal);
  const record = (status: number): number =>
    addOperation(catalog, caller, OperationType.Deploy, status, {
      object_id: named(folder.projects, name)?.id,
      object_name: name,
    });
  try {
    checkProject(catalog, stream, name);
    const stored = resaved(stream);
    storeProject(catalog, caller, folder, readIspac(stored, name), stored);
  } catch (error) {
    const id = record(Status.Failed);
    logServerError(catalog, id, caller.login, messageOf(error));
    throw new SqlError(
      27203,
      `The project was not deployed. Read the cause in operation_messages, under the operation identifier '${id}'.`,
    );
  }
  output('operation_id', record(Status.Succeeded));
}

export async function getProject(catalog: Catalog, { caller, args, resultSet }: Call<ProjectArgs>): Promise<void> {
  const { stream } = findProject(catalog, caller, args, 'read').project.current;
  if (!stream) throw notSimulated('exporting a project that was made up to fill the catalog');
  await resultSet([{ name: 'project_stream', type: 'varbinary(max)' }], [{ project_stream: stream }]);
}

export function restoreProject(
  catalog: Catalog,
  { caller, args }: Call<ProjectArgs & { object_version_lsn: bigint }>,
): void {
  refuseNulls(args, 'object_version_lsn');
  const { project } = findProject(catalog, caller, args, 'modify');
  const version = project.versions.find(({ lsn }) => BigInt(lsn) === args.object_version_lsn);
  const status = version && version !== project.current ? Status.Succeeded : Status.Failed;
  addOperation(catalog, caller, OperationType.Restore, status, { object_id: project.id, object_name: project.name });
  if (!version) throw new SqlError(27179, `${args.object_version_lsn} is not a version of the project.`);
  if (version === project.current) throw new SqlError(27155, 'That version is already the current one.');
  version.restored = stampOf(caller);
  makeCurrent(project, version);
}

export function moveProject(
  catalog: Catalog,
  { caller, args }: Call<{ source_folder: string; project_name: string; destination_folder: string }>,
): void {
  refuseNulls(args, 'source_folder', 'destination_folder');
  const { folder, project } = findProject(catalog, caller, { ...args, folder_name: args.source_folder }, 'modify');
  const destination = findDestination(catalog, caller, args.destination_folder);
  if (!hasRight(caller, destination, 'modify'))
    throw new SqlError(27223, `You have no permission to move a project to the folder '${destination.name}'.`);
  if (named(destination.projects, project.name))
    throw new SqlError(27181, `The folder '${destination.name}' already has a project named '${project.name}'.`);
  remove(folder.projects, project);
  destination.projects.push(project);
}

export function deleteProject(catalog: Catalog, { caller, args }: Call<ProjectArgs>): void {
  const { folder, project } = findProject(catalog, caller, args, 'modify');
  remove(folder.projects, project);
}
