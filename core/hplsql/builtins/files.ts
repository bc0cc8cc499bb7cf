import { closeSync, openSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { checkNameToWrite } from '../../files/names';
import { isUtf16File, readTextFile } from '../../files/text';
import { Fault } from '../errors';
import { cannotConvert, toText } from '../values/types';
import { Handle, text, type Value } from '../values/value';

/** An absolute path on this machine. A URL is refused, so that no file is mistaken for one in HDFS. */
export function localPath(workingDirectory: string, file: string): string {
  if (/^[a-z][a-z\d+.-]+:\//i.test(file))
    throw new Fault(`${file} is not a local path. Only COPY ... TO HDFS and COPY FROM LOCAL reach HDFS.`);
  return path.resolve(workingDirectory, file);
}

const NOWHERE = process.platform === 'win32' ? '\\\\.\\nul' : '/dev/null';

class TextFile extends Handle {
  readonly kind = 'FILE';
  descriptor: number | undefined;
  /** Those not read yet, last first. */
  lines: string[] | undefined;
}

function asFile(value: Value): TextFile {
  if (value instanceof TextFile) return value;
  throw cannotConvert(value, 'UTL_FILE.FILE_TYPE');
}

/** UTL_FILE. Writes are not buffered, so a file that is never closed loses nothing. */
export class Files {
  private readonly written = new Set<TextFile>();

  constructor(
    private readonly workingDirectory: string,
    private readonly isDryRun = false,
  ) {}

  open(folder: Value, name: Value, mode: Value = 'r'): Value {
    if (folder === null || name === null) throw new Fault('UTL_FILE.FOPEN was given NULL for a folder or a name.');
    const location = path.join(localPath(this.workingDirectory, text(folder)), text(name));
    const flag = text(mode).toLowerCase();
    const file = new TextFile();
    if (flag === 'r') file.lines = readTextFile(location).split(/\r?\n/).reverse();
    else if (flag === 'w' || flag === 'a') {
      checkNameToWrite(location);
      if (flag === 'a' && isUtf16File(location))
        throw new Fault(`${location} is UTF-16 text, and UTL_FILE would add UTF-8 to it. Save it as UTF-8.`);
      file.descriptor = openSync(this.isDryRun ? NOWHERE : location, flag);
      this.written.add(file);
    } else throw new Fault(`UTL_FILE.FOPEN takes the mode 'r', 'w' or 'a', not '${text(mode)}'.`);
    return file;
  }

  readLine(file: Value): Value {
    const { lines } = asFile(file);
    if (!lines) throw new Fault('The file is not open for reading.');
    return lines.pop() ?? '';
  }

  write(file: Value, value: Value, end: string): null {
    const { descriptor } = asFile(file);
    if (descriptor === undefined) throw new Fault('The file is not open for writing.');
    writeFileSync(descriptor, (toText(value) ?? '') + end);
    return null;
  }

  close(value: Value): null {
    const file = asFile(value);
    if (file.descriptor !== undefined) closeSync(file.descriptor);
    file.descriptor = file.lines = undefined;
    this.written.delete(file);
    return null;
  }

  closeAll(): void {
    for (const file of this.written) this.close(file);
  }
}
