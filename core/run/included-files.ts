import { messageOf } from '../errors';
import { identityOf } from '../files/names';
import { readTextFile } from '../files/text';
import { firstFile, includeCandidates } from '../hplsql/config/locations';
import type { Script } from './session';
import { ScriptError, type Place } from './stitched-text';

/** Files that include each other twice over grow without bound, so both totals are limited. */
const MAX_INCLUSIONS = 10_000;
const MAX_CHARACTERS = 200_000_000;

/** Reads the files that a script names with `:r` or INCLUDE. */
export class IncludedFiles {
  private readonly open: string[] = [];
  private inclusions = 0;
  private characters = 0;

  constructor(private readonly workingDirectory: string) {}

  /** Hands the file's text to `use`, which may include further files. */
  include(target: string, place: Place, use: (script: Script) => void): void {
    const candidates = includeCandidates(target, this.workingDirectory, place.file);
    const file = firstFile(candidates);
    if (!file) throw new ScriptError(`There is no file ${candidates.join(' or ')}.`, place);
    const identity = identityOf(file);
    if (this.open.includes(identity)) throw new ScriptError(`${file} includes itself.`, place);
    const text = read(file, place);
    this.characters += text.length;
    if (++this.inclusions > MAX_INCLUSIONS || this.characters > MAX_CHARACTERS) {
      throw new ScriptError('A script can include at most 10,000 files and 200 million characters.', place);
    }
    this.open.push(identity);
    try {
      // What follows the inclusion must not end up in a comment on the file's last line.
      use({ text: `${text}\n`, file, firstLine: 1 });
    } finally {
      this.open.pop();
    }
  }
}

function read(file: string, place: Place): string {
  try {
    return readTextFile(file);
  } catch (error) {
    throw new ScriptError(messageOf(error), place);
  }
}
