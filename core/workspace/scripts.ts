/** Finds and reads the scripts on disk. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFileSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { URI } from 'vscode-uri';
import { decodeText } from '../files/text';
import { dialectOfName, parseEither, signsOfTsql } from '../language/dialect';
import { SourceFile } from '../language/model/source-file';
import { parse, type Dialect } from '../syntax';
import { MAX_LENGTH } from '../syntax/limits';
import { parseTsqlOutline } from '../syntax/tsql/outline';

const CLEARLY_TSQL = 5;

export function isScriptName(path: string): boolean {
  return /\.(?:sql|hplsql|hpl)$/i.test(path);
}

export function isSsisName(path: string): boolean {
  return /(?:\.(?:dtsx|dtproj|conmgr)|(?:^|[\\/])Project\.params)$/i.test(path);
}

/** Whether a relative path lies in a hidden folder, or in one that tools copy scripts into. */
export function isSkipped(path: string): boolean {
  return /(?:^|[\\/])(?:\.[^\\/]+|node_modules|obj|bin[\\/](?:Debug|Release|Output))[\\/]|(?:^|[\\/])bin[\\/].*\.dtsx$/i.test(
    path,
  );
}

/** The scripts and the SSIS files. Links to folders are not followed. A folder that cannot be listed goes to `onError`. */
export async function findFiles(root: string, onError?: (folder: string, error: unknown) => void): Promise<string[]> {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => onError?.(folder, error));
    for (const entry of entries ?? []) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) {
        if (isScriptName(path) || (isSsisName(path) && !isSkipped(relative(root, path)))) files.push(path);
      } else if (!isSkipped(relative(root, path) + sep)) folders.push(path);
    }
  }
  return files.sort();
}

/** One spelling for each file: editors differ in how they escape a URI, and in the case of a drive letter. */
export function uriOf(path: string): string {
  return URI.file(path).toString();
}

export function pathOf(uri: string): string | undefined {
  return uri.startsWith('file:') ? URI.parse(uri).fsPath : undefined;
}

/** The text that would be run, or the reason that a run would give for refusing the file. */
export function readScript(path: string): string {
  return decodeText(readScriptBytes(path), path);
}

/** As an editor shows the file: a stray byte, as from a Windows code page, is one unknown character. */
export function readScriptForIndex(path: string): string {
  return legacyHookDecode(readScriptBytes(path));
}

function readScriptBytes(path: string): Uint8Array {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  // No text this long fits the parser's limit, even as UTF-8 of three bytes a character.
  if (stats.size > 3 * MAX_LENGTH)
    throw new Error(`${path} is longer than the limit of ${MAX_LENGTH.toLocaleString('en')} characters.`);
  return readFileSync(path);
}

/** Without a dialect, the file's name decides, and then its text. */
export function parseScript(uri: string, text: string, dialect: Dialect | undefined = dialectOfName(uri)): SourceFile {
  return new SourceFile(uri, dialect ? parse(text, dialect) : parseEither(text));
}

/** As `parseScript`, but good only for its definitions. What is clearly T-SQL has just those parsed. */
export function parseForIndex(uri: string, text: string, dialect = dialectOfName(uri)): SourceFile {
  const outline = dialect === 'hplsql' ? undefined : parseTsqlOutline(text);
  const isTsql = outline && (dialect === 'tsql' || signsOfTsql(outline) >= CLEARLY_TSQL);
  return isTsql ? new SourceFile(uri, outline) : parseScript(uri, text, dialect);
}

/** Sorts files so that those of one folder come together. */
export function byFolder(files: Iterable<string>): string[] {
  const keyed = [...files].map((file) => ({ file, key: `${dirname(file)}\0${file}` }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ file }) => file);
}
