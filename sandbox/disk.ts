/** A folder that stands for the disks of the simulated server, which runs Windows. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isOddOnWindows } from '../core/files/names';

const WORKING_FOLDER = 'C:\\Windows\\System32';

export class Disk {
  /** Made when the first file is written. */
  readonly folder: string;

  constructor(private readonly given?: string) {
    this.folder = path.resolve(given ?? path.join(tmpdir(), `etlops-sandbox-${randomUUID()}`));
  }

  read(serverPath: string): Uint8Array | undefined {
    const file = this.locate(serverPath);
    return existsSync(file) ? readFileSync(file) : undefined;
  }

  write(serverPath: string, text: string): void {
    const file = this.locate(serverPath);
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, text);
  }

  remove(serverPath: string): void {
    rmSync(this.locate(serverPath), { force: true });
  }

  close(): void {
    if (this.given === undefined) rmSync(this.folder, { recursive: true, force: true });
  }

  private locate(serverPath: string): string {
    const whole = path.win32.isAbsolute(serverPath) ? serverPath : path.win32.join(WORKING_FOLDER, serverPath);
    const [root = '', ...parts] = path.win32.normalize(whole).replace(/^\\\\/, 'UNC\\').split('\\');
    // A share may be named `..`, which would lead out of the folder.
    if (parts.some(isOddOnWindows)) throw new Error('its name is not a valid path');
    return path.join(this.folder, root.replace(':', '').toUpperCase() || 'C', ...parts);
  }
}
