import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { folderWith } from '../support/folders';
import { root } from '../support/paths';

export const sampleFolder = path.join(root, 'examples/ssis/Staging');

export const sample = (name: string) => readFileSync(path.join(sampleFolder, name), 'utf8');

/** Replaces text that must be there, so that a changed sample cannot leave a test checking nothing. */
export function replaced(text: string, from: string | RegExp, to: string) {
  const result = text.replace(from, () => to);
  if (result === text) throw new Error(`${from} is not in the text.`);
  return result;
}

/** Copies the sample project with some files edited, and gives the copy's .dtproj. */
export function editedProject(edits: Record<string, (text: string) => string | Uint8Array> = {}) {
  const folder = folderWith();
  cpSync(sampleFolder, folder, { recursive: true });
  for (const [name, edit] of Object.entries(edits)) writeFileSync(path.join(folder, name), edit(sample(name)));
  return path.join(folder, 'Staging.dtproj');
}
