/** What deploying an .ispac would change, found without changing anything. */
import type { Connection } from '../databases/connection';
import { ispacMembers, readIspac } from '../packages/ispac';
import { masked } from '../packages/masking';
import type { Parameter, Project } from '../packages/model';
import { objectsWithSecrets } from '../packages/sensitive';
import { readXml } from '../packages/xml';
import { formatPath, IS_THE_PROJECT, listFolders, projectParameters, PROJECTS, type ProjectPath } from './browse';
import { comparableXml } from './comparable-xml';
import { isTemporary } from './errors';
import { checkNewName, sameName } from './names';
import { typedValue } from './parameter-values';
import { exportProject, listVersions } from './projects';
import {
  declarationChanges,
  listOwnedParameters,
  lostValues,
  parameterKey,
  parameterLabel,
  showValue,
  type LostValue,
  type OwnedParameter,
} from './server-values';
import { catalogQuery, type Id } from './sql';
import { displayValue } from './variants';

export interface Ispac {
  file: string;
  bytes: Uint8Array;
  project: Project;
}

export interface Change {
  kind: 'added' | 'removed' | 'changed';
  name: string;
  detail?: string;
}

export interface DeploymentPlan {
  path: ProjectPath;
  newFolder: boolean;
  /** The version that is replaced. Absent for a new project. */
  replaces?: Id;
  /** Packages and project connection managers. */
  files: Change[];
  parameters: Change[];
  lostValues: LostValue[];
  warnings: string[];
}

/** What was compared of each file that differs, with passwords masked, where the deployed project could be read. */
export type FileTexts = ReadonlyMap<string, { deployed: string; incoming: string }>;

export function openIspac(bytes: Uint8Array, file: string): Ispac {
  const project = readIspac(bytes, file);
  checkNewName(project.name);
  return { file, bytes, project };
}

export function declaredParameters({ parameters, packages }: Project): OwnedParameter[] {
  const owned = ({ name, type, required, sensitive, value }: Parameter, owner?: string): OwnedParameter => ({
    scope: owner ? 'package' : 'project',
    package: owner,
    name,
    type,
    required,
    sensitive,
    designDefault: value,
  });
  return [
    ...parameters.map((parameter) => owned(parameter)),
    ...packages.flatMap((each) => each.parameters.map((parameter) => owned(parameter, each.fileName))),
  ];
}

/** `compare` gives what differs, or nothing. What is removed comes first, then what is changed. */
function changesBetween<T>(
  before: Map<string, T>,
  after: Map<string, T>,
  nameOf: (item: T) => string,
  compare: (before: T, after: T) => string | undefined,
): Change[] {
  const only = (kind: Change['kind'], side: Map<string, T>, other: Map<string, T>): Change[] =>
    [...side].filter(([key]) => !other.has(key)).map(([, item]) => ({ kind, name: nameOf(item) }));
  const changed = [...after].flatMap(([key, item]): Change[] => {
    const detail = before.has(key) && compare(before.get(key)!, item);
    return detail ? [{ kind: 'changed', name: nameOf(item), detail }] : [];
  });
  return [...only('removed', before, after), ...changed, ...only('added', after, before)];
}

/** A file and the catalog spell one number or date differently. */
function comparable(parameter: OwnedParameter): string | undefined {
  const text = parameter.designDefault ?? '';
  if (['Single', 'Double', 'Decimal'].includes(parameter.type)) return displayValue(text, parameter.type);
  try {
    return typedValue(parameter, text).text;
  } catch {
    return text;
  }
}

function compareParameters(before: OwnedParameter, after: OwnedParameter): string {
  const details = declarationChanges(before, after);
  // A secret that was stored in plain view until now must not be printed.
  if (!before.sensitive && !after.sensitive && comparable(before) !== comparable(after))
    details.push(
      `design value ${showValue(before.name, before.designDefault)} → ${showValue(after.name, after.designDefault)}`,
    );
  return details.join(', ');
}

/**
 * The parameters of a package that comes or goes are no news. Nor are those of a connection, which come and go with it,
 * and with the version of SSIS that saved it.
 */
function parameterChanges(
  before: OwnedParameter[],
  after: OwnedParameter[],
  isKept: (file: string) => boolean,
): Change[] {
  const byKey = (parameters: OwnedParameter[]): Map<string, OwnedParameter> =>
    new Map(
      parameters.filter((each) => !each.package || isKept(each.package)).map((each) => [parameterKey(each), each]),
    );
  return changesBetween(byKey(before), byKey(after), parameterLabel, compareParameters).filter(
    ({ kind, name }) => kind === 'changed' || !name.includes('::CM.'),
  );
}

interface ProjectFile {
  name: string;
  text?: string;
  build?: number;
}

function textsOf(bytes: Uint8Array, file: string): ProjectFile[] {
  return [...ispacMembers(bytes, file)]
    .filter(([name]) => /\.(dtsx|conmgr)$/i.test(name))
    .map(([name, data]) => ({ name, text: comparableXml(data, name) }));
}

/** A package that is only in the archive, and not among `packages`, is no part of the project. */
function projectFiles(packages: ProjectFile[], texts: ProjectFile[]): Map<string, ProjectFile> {
  const files = new Map(packages.map((file) => [file.name.toLowerCase(), file]));
  for (const file of texts) {
    const key = file.name.toLowerCase();
    if (files.has(key) || key.endsWith('.conmgr')) files.set(key, { ...file, ...files.get(key) });
  }
  return files;
}

/** The version GUID tells nothing: the catalog gives each package a new one. */
function compareFiles(before: ProjectFile, after: ProjectFile): string | undefined {
  const [from, to] = [before.build ?? 0, after.build ?? 0];
  if (before.text === undefined ? from === to : before.text === after.text) return undefined;
  if (from === to) return 'its content differs';
  return `build ${from} → ${to}${to < from ? ', which is OLDER than the deployed one' : ''}`;
}

async function deployedVersions(connection: Connection, path: ProjectPath): Promise<ProjectFile[]> {
  const rows = await catalogQuery(
    connection,
    `SELECT k.name, k.version_build
     FROM ${PROJECTS} JOIN catalog.packages AS k WITH (NOLOCK) ON k.project_id = p.project_id WHERE ${IS_THE_PROJECT}`,
    projectParameters(path),
  );
  return rows.map((row) => ({ name: String(row['name']), build: Number(row['version_build']) }));
}

/** Undefined where the export is refused, as it is to a SQL login, or unreadable: neither may block a deployment. */
async function deployedTexts(connection: Connection, path: ProjectPath): Promise<ProjectFile[] | undefined> {
  try {
    return textsOf(await exportProject(connection, path), `The deployed ${formatPath(path)}`);
  } catch (error) {
    if (isTemporary(error)) throw error;
    return undefined;
  }
}

export async function currentVersion(connection: Connection, path: ProjectPath): Promise<Id | undefined> {
  return (await listVersions(connection, path)).find(({ current }) => current)?.id;
}

function unsetWarnings(before: OwnedParameter[], after: OwnedParameter[]): string[] {
  const earlier = new Map(before.map((parameter) => [parameterKey(parameter), parameter]));
  return after
    .filter((parameter) => {
      const old = earlier.get(parameterKey(parameter));
      return parameter.required && (!old || declarationChanges(old, parameter).length > 0);
    })
    .map((parameter) => `${parameterLabel(parameter)} is required, and will have no value on the server.`);
}

function protectionWarnings({ file, bytes, project: { protectionLevel } }: Ispac): string[] {
  if (!protectionLevel.startsWith('Encrypt')) return [];
  const owners = [...ispacMembers(bytes, file)]
    .filter(([name]) => /\.(dtsx|conmgr|params)$/i.test(name))
    .flatMap(([name, data]) => objectsWithSecrets(readXml(data, name)));
  if (owners.length === 0) return [];
  return [
    `The server cannot decrypt the sensitive values saved for ${[...new Set(owners)].join(', ')} (${protectionLevel}). Set them on the server.`,
  ];
}

export async function planDeployment(
  connection: Connection,
  folderName: string,
  ispac: Ispac,
): Promise<{ plan: DeploymentPlan; texts: FileTexts }> {
  const { file, bytes, project } = ispac;
  const folder = (await listFolders(connection)).find(({ name }) => sameName(name, folderName))?.name;
  if (folder === undefined) checkNewName(folderName);
  const path = { folder: folder ?? folderName, project: project.name };
  const replaces = await currentVersion(connection, path);
  const [before, versions, texts] = replaces
    ? [
        await listOwnedParameters(connection, path, 'all'),
        await deployedVersions(connection, path),
        await deployedTexts(connection, path),
      ]
    : [[], [], []];
  const after = declaredParameters(project);

  const deployed = projectFiles(versions, texts ?? []);
  const incoming = projectFiles(
    project.packages.map(({ fileName, content }) => ({ name: fileName, build: content.version.build })),
    texts ? textsOf(bytes, file) : [],
  );
  const files = changesBetween(deployed, incoming, ({ name }) => name, compareFiles);
  const isKept = (name: string): boolean => [deployed, incoming].every((side) => side.has(name.toLowerCase()));
  const warnings = [...unsetWarnings(before, after), ...protectionWarnings(ispac)];
  if (!texts)
    warnings.push('The deployed files could not be read, so packages are compared only by their build number.');

  const textOf = (side: Map<string, ProjectFile>, name: string): string =>
    masked(side.get(name.toLowerCase())?.text ?? '');
  return {
    plan: {
      path,
      newFolder: folder === undefined,
      replaces,
      files,
      parameters: replaces ? parameterChanges(before, after, isKept) : [],
      lostValues: lostValues(before, after),
      warnings,
    },
    texts: new Map(
      (texts ? files : [])
        .filter(({ kind }) => kind === 'changed')
        .map(({ name }) => [name, { deployed: textOf(deployed, name), incoming: textOf(incoming, name) }]),
    ),
  };
}
