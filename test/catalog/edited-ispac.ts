import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { replaced } from '../packages/support';

type Edits = Record<string, (text: string) => string>;

/** A copy of an .ispac with some members edited. */
export function editedIspac(bytes: Uint8Array, edits: Edits) {
  const members = unzipSync(bytes);
  for (const [name, edit] of Object.entries(edits)) members[name] = strToU8(edit(strFromU8(members[name]!)));
  return zipSync(members);
}

/** The sample project's parameter SourceSystem becomes required, which costs it its server value. */
export const REQUIRED_SOURCE: Edits = { 'Project.params': (text) => replaced(text, '"Required">0', '"Required">1') };

/** An edit of a package's content, saved as that build. */
export const withBuild = (build: number) => (text: string) =>
  replaced(text, /DTS:VersionBuild="\d+"/, `DTS:VersionBuild="${build}" DTS:MaxConcurrentExecutables="3"`);
