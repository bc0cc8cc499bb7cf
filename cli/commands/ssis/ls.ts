import { findPackages, formatPackagePath } from '../../../core/catalog/browse';
import { splitPackagePath } from '../../../core/catalog/run-settings';
import type { Connection } from '../../../core/databases/connection';
import { printJson, printLines } from './output';

export async function listCatalog(connection: Connection, path: string | undefined, json = false): Promise<void> {
  const packages = await findPackages(connection, splitPackagePath(path ?? ''));
  if (packages.length === 0) {
    if (path)
      throw new Error(
        `There is no package in ${path}, or this login may not read it. Run \`etlops ssis ls\` to see all.`,
      );
    console.error(
      'No package is visible. Either none is deployed, or this login needs READ on a folder and its projects.',
    );
  }
  await (json ? printJson(packages) : printLines(packages.map(formatPackagePath)));
}
