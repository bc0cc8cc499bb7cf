import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { attempt } from './attempt';

/** The longest text that V8 can hold has 537 million characters. */
const MAX_MB = 500;

/** Decodes UTF-8, or UTF-16 with a byte order mark. Other bytes are refused: a guess would put wrong text in a database. */
export function decodeText(bytes: Uint8Array, name: string): string {
  if (bytes.length > MAX_MB * 1e6) throw new Error(`${name} is larger than the limit of ${MAX_MB} MB for text.`);
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new Error(`${name} is not UTF-8 or UTF-16 text. Save it as UTF-8.`, { cause });
  }
}

export function readTextFile(path: string): string {
  return decodeText(readFileSync(path), path);
}

/** As Windows PowerShell's `>` writes it. */
export function isUtf16File(path: string): boolean {
  if (!attempt(() => statSync(path).isFile())) return false;
  const descriptor = attempt(() => openSync(path, 'r'));
  if (descriptor === undefined) return false;
  try {
    const head = new Uint8Array(2);
    readSync(descriptor, head);
    return getBOMEncoding(head) !== null;
  } finally {
    closeSync(descriptor);
  }
}
