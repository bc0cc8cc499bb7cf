/** Checks the SSIS files on disk, for the editor and for the command line. */
import path from 'node:path';
import { messageOf } from '../errors';
import { decodeText } from '../files/text';
import type { World } from '../language/context';
import type { Finding } from '../language/diagnostics/finding';
import { checkPackage } from '../packages/checks';
import { readConnection } from '../packages/connections';
import { readProjectFile } from '../packages/dtproj';
import { readParameters } from '../packages/parameters';
import { ProjectFolder, type ProjectContext } from '../packages/project';
import { PackageSource } from '../packages/source';
import { readSsisFile, SsisFileError } from '../packages/xml';
import type { Position } from '../syntax';
import { uriOf } from './scripts';

const READERS: Record<string, (bytes: Uint8Array, file: string) => unknown> = {
  '.dtproj': readProjectFile,
  '.conmgr': readConnection,
  '.params': readParameters,
};

/** `siblings` are the other packages that the findings rest on, in lower case. */
export type Checked =
  | { source: PackageSource; findings: Finding[]; siblings: Set<string> }
  | { unreadable?: { message: string; position: Position } };

export function unreadable(error: unknown, { settings }: World): Checked {
  if (settings.diagnostics?.disabled?.includes('unreadable')) return {};
  const { line = 1, column = 1 } = (error instanceof SsisFileError && error.place) || {};
  return { unreadable: { message: messageOf(error), position: { line: line - 1, character: column - 1 } } };
}

/** `projectOf` is called once the package is read. */
export function checkPackageText(
  read: () => string,
  file: string,
  world: World,
  projectOf: (source: PackageSource) => [fileName: string, project: ProjectContext],
): Checked {
  let source: PackageSource;
  try {
    source = new PackageSource(read(), file);
  } catch (error) {
    return unreadable(error, world);
  }
  const [fileName, context] = projectOf(source);
  const siblings = new Set<string>();
  const project: ProjectContext = {
    ...context,
    packageNamed(name) {
      siblings.add(name.toLowerCase());
      return context.packageNamed(name);
    },
  };
  return {
    source,
    siblings,
    findings: checkPackage({ uri: uriOf(path.resolve(file)), fileName, source, project, world }),
  };
}

/** One pass over some files. Those of one folder should come together, since only one folder is kept in memory. */
export class SsisChecker {
  private current?: { path: string; folder: ProjectFolder };

  /** `text` is the editor's version of a package. */
  check(file: string, world: World, text?: string): Checked {
    const reader = READERS[path.extname(file).toLowerCase()];
    if (reader) {
      try {
        reader(readSsisFile(file), file);
        return {};
      } catch (error) {
        return unreadable(error, world);
      }
    }
    const read = (): string => text ?? decodeText(readSsisFile(file), file);
    return checkPackageText(read, file, world, ({ content }) => {
      const [directory, fileName] = [path.dirname(path.resolve(file)), path.basename(file)];
      if (this.current?.path !== directory) this.current = { path: directory, folder: new ProjectFolder(directory) };
      this.current.folder.remember(fileName, content);
      return [fileName, this.current.folder.contextOf(fileName)];
    });
  }
}
