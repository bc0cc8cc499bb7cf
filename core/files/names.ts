import { realpathSync } from 'node:fs';
import path from 'node:path';
import { attempt } from './attempt';

/** Streams, wildcards and devices, and names that Windows would trim into `..` or into another name. */
export function isOddOnWindows(name: string): boolean {
  return /[<>:"|?*\p{Cc}]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/iu.test(name);
}

/** Windows would put what is written to `rows 10:30.txt` in a hidden stream of an empty file. */
export function checkNameToWrite(file: string, platform = process.platform): void {
  if (platform === 'win32' && isOddOnWindows(path.win32.basename(file))) {
    throw new Error(
      `${file} cannot be written: on Windows a file's name cannot hold < > : " | ? or *, end in a dot or a space, or be that of a device.`,
    );
  }
}

/** The same for all the names of one file: through links, and on Windows and macOS in any case. */
export function identityOf(file: string): string {
  // It may be gone, or on a virtual drive that cannot tell.
  return attempt(() => realpathSync.native(file)) ?? path.resolve(file);
}
