import path from 'node:path';
import { folderWith } from '../support/folders';

export const scratchFolder = folderWith;

/** Writes a package, and gives the request that names it. */
export function packageFile(content: string | Uint8Array) {
  return { reference: { file: path.join(folderWith({ 'Load.dtsx': content }), 'Load.dtsx') } };
}
