/** Builds a .dtproj into an .ispac, without Visual Studio. */
import type { XmlElement } from '@rgrove/parse-xml';
import { zipSync } from 'fflate';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../errors';
import { saveFile } from '../files/save';
import { decodeText } from '../files/text';
import { chooseConfiguration, configuredValues, refuseUserSecrets } from './configuration';
import { connectionParameters, hasAzureSwitches } from './connection-parameters';
import { connectionFrom, expectConnection } from './connections';
import { readProjectFile, type Configuration } from './dtproj';
import { MANIFEST_FILE, PARAMETERS_FILE } from './ispac';
import { manifestXml, type Manifest } from './manifest';
import type { Package, ProjectPackage } from './model';
import { expectPackage, packageFrom } from './package';
import { expectParameters, projectParametersFrom } from './parameters';
import { ProjectFolder } from './project';
import { objectsWithSecrets } from './sensitive';
import { withEdits, XmlSource } from './source';
import { readSsisFile, SsisFileError } from './xml';

const CONTENT_TYPES =
  '<?xml version="1.0" encoding="utf-8"?><Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">' +
  ['dtsx', 'conmgr', 'params', 'manifest']
    .map((each) => `<Default Extension="${each}" ContentType="text/xml" />`)
    .join('') +
  '</Types>';

/** A fixed time in the archive, so that the same sources give the same bytes. */
const ENTRY_TIME = '2000-01-01T00:00:00';

/** The files beside a project, and those of them that have gone into the archive. */
class Members {
  readonly entries: Record<string, Uint8Array> = {};
  readonly folder: ProjectFolder;

  constructor(
    private readonly projectFile: string,
    private readonly configuration: Configuration | undefined,
  ) {
    this.folder = new ProjectFolder(path.dirname(projectFile));
  }

  add(name: string, expected: (root: XmlElement, file: string) => XmlElement): [root: XmlElement, file: string] {
    if (!this.folder.has(name))
      throw new SsisFileError(this.projectFile, `the project lists ${name}, which is not in its folder.`);
    const file = this.folder.pathOf(name);
    let bytes = readSsisFile(file);
    let source = new XmlSource(decodeText(bytes, file), file);
    expected(source.root, file);
    const edits = this.configuration ? configuredValues(source, this.configuration, file) : [];
    if (edits.length > 0) {
      bytes = withEdits(bytes, file, edits);
      source = new XmlSource(decodeText(bytes, file), file);
    }
    refuseSecrets(source.root, file);
    const text = decodeText(bytes, file).replace(/^(<\?xml[^>]*?encoding=["'])[^"']*/, '$1utf-8');
    this.entries[encodeURIComponent(name)] = Buffer.from(text);
    return [source.root, file];
  }
}

/** An encrypted value would be lost on a server that lacks the key, and a plain one would be published. */
function refuseSecrets(root: XmlElement, file: string): void {
  const owners = objectsWithSecrets(root);
  if (owners.length === 0) return;
  throw new SsisFileError(
    file,
    `a sensitive value is stored in ${owners.join(', ')}, and this build cannot protect it. Remove it, or save the ` +
      'project with ProtectionLevel DontSaveSensitive, and set the value in the catalog after deploying.',
  );
}

function checkPackage(content: Package, manifest: Manifest, file: string): void {
  if (content.formatVersion < 6) {
    throw new SsisFileError(file, 'the package is older than SQL Server 2012. Upgrade it in Visual Studio.');
  }
  if (content.protectionLevel !== manifest.protectionLevel) {
    throw new SsisFileError(
      file,
      `its ProtectionLevel is ${content.protectionLevel} and the project's is ${manifest.protectionLevel}. Make them equal.`,
    );
  }
  const undated = content.parameters.find(({ type, value }) => type === 'DateTime' && value && !/^\d{4}-/.test(value));
  if (undated) throw new SsisFileError(file, `the date in the parameter ${undated.name} is not month/day/year.`);
}

function readBuildable(projectFile: string): { manifest: Manifest; configurations: Configuration[] } {
  const project = readProjectFile(readSsisFile(projectFile), projectFile);
  if (project.model === 'Package') {
    throw new SsisFileError(
      projectFile,
      'only the project deployment model builds an .ispac. Convert it in Visual Studio.',
    );
  }
  const { manifest } = project;
  if (manifest.protectionLevel.startsWith('EncryptAll')) {
    throw new SsisFileError(
      projectFile,
      `this build cannot encrypt for ${manifest.protectionLevel}. Set ProtectionLevel to DontSaveSensitive.`,
    );
  }
  return project;
}

/** Without a name, the project's configurations must all give the same values. */
export function buildIspac(projectFile: string, configurationName?: string): Uint8Array {
  const { manifest, configurations } = readBuildable(projectFile);
  const configuration = chooseConfiguration(configurations, configurationName, projectFile);
  if (configuration) refuseUserSecrets(configuration, projectFile);
  const members = new Members(projectFile, configuration);
  const packages = manifest.packages.map((member): ProjectPackage => {
    const [root, file] = members.add(member.fileName, expectPackage);
    const content = packageFrom(root, file);
    checkPackage(content, manifest, file);
    const listed = manifest.listedParameters(member.fileName);
    return {
      ...member,
      content,
      parameters: [
        ...content.parameters,
        ...content.connections.flatMap((each) => connectionParameters(each, hasAzureSwitches(content), listed)),
      ],
    };
  });
  const connections = manifest.connectionFiles.map((name) => connectionFrom(members.add(name, expectConnection)[0]));
  if (members.folder.has(PARAMETERS_FILE)) projectParametersFrom(...members.add(PARAMETERS_FILE, expectParameters));

  const withAzure = packages.some(({ content }) => hasAzureSwitches(content));
  const connectionSettings = connections.flatMap((each) =>
    connectionParameters(each, withAzure, manifest.listedParameters()),
  );
  return zipSync(
    {
      ...members.entries,
      [MANIFEST_FILE]: Buffer.from(manifestXml(manifest, connectionSettings, packages)),
      '[Content_Types].xml': Buffer.from(CONTENT_TYPES),
    },
    { mtime: ENTRY_TIME },
  );
}

/** Where Visual Studio puts the build. A project's own OutputPath is followed only while it stays in the project's folder. */
function defaultOutput(projectFile: string, configurationName: string | undefined): string {
  const { configurations } = readBuildable(projectFile);
  const { name = '', outputPath = 'bin' } = chooseConfiguration(configurations, configurationName, projectFile) ?? {};
  const parts = `${outputPath}/${name}`.split(/[\\/]/);
  const leaves = parts[0] === '' || parts.some((part) => /^\.\.|:/.test(part));
  return path.join(path.dirname(projectFile), ...(leaves ? ['bin'] : parts), `${path.parse(projectFile).name}.ispac`);
}

/** Builds, and gives the path that was written. An earlier build is replaced whole or not at all. */
export async function writeIspac(
  projectFile: string,
  options: { out?: string; configuration?: string } = {},
): Promise<string> {
  const bytes = buildIspac(projectFile, options.configuration);
  const out = options.out ?? defaultOutput(projectFile, options.configuration);
  await mkdir(path.dirname(out), { recursive: true }).catch((cause: unknown) => {
    throw new SsisFileError(out, `its folder could not be made: ${messageOf(cause)}`, { cause });
  });
  await saveFile(out, bytes);
  return out;
}
