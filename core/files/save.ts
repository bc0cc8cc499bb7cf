import { writeFile } from 'node:fs/promises';
import { replaceFile } from './replace';

/** A failed or cancelled save leaves neither half a file nor a damaged older one. */
export function saveFile(
  file: string,
  content: string | Uint8Array | AsyncIterable<string> | Iterable<string>,
  signal?: AbortSignal,
): Promise<void> {
  return replaceFile(file, (partial) => writeFile(partial, content, { signal }));
}
