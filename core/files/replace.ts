import {
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import path from 'node:path';
import { messageOf } from '../errors';
import { attempt } from './attempt';
import { checkNameToWrite } from './names';

const TRIES = 20;
const MILLISECONDS_BETWEEN_TRIES = 100;

const REASONS: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  EBUSY: 'another program has it open',
  EACCES: 'it or its folder is read-only',
  EPERM: 'it or its folder is read-only, or another program has it open',
};

/** On Windows a virus scanner or the indexer holds a file for a moment after each change. */
async function patiently(file: string, step: () => void): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return step();
    } catch (cause) {
      const { code = '' } = cause as NodeJS.ErrnoException;
      if (process.platform !== 'win32' || (code !== 'EPERM' && code !== 'EBUSY') || tries === TRIES)
        throw new Error(`${file} cannot be written: ${REASONS[code] ?? messageOf(cause)}.`, { cause });
    }
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_TRIES));
  }
}

/** Undefined for what must stay what it is: a pipe, a device, or the file that /dev/stdout now stands for. */
function replaceable(file: string): string | undefined {
  const stats = attempt(() => lstatSync(file));
  if (!stats || stats.isFile()) return file;
  const isLinkToFile = !/^\/(dev|proc)\//.test(file) && attempt(() => statSync(file).isFile());
  return isLinkToFile ? realpathSync(file) : undefined;
}

/** Has `write` fill a file that takes the old one's place only when it is whole. */
export async function replaceFile<Result>(file: string, write: (file: string) => Promise<Result>): Promise<Result> {
  checkNameToWrite(file);
  const target = replaceable(file);
  if (!target) return write(file);
  const mode = attempt(() => statSync(target).mode);
  // Before the work, and because a rename would get past a read-only mark.
  if (mode !== undefined) await patiently(file, () => closeSync(openSync(target, constants.O_WRONLY)));
  const partial = path.join(path.dirname(target), `.${crypto.randomUUID()}.partial`);
  await patiently(file, () => closeSync(openSync(partial, 'wx', mode)));
  try {
    const result = await write(partial);
    // Some shares have no modes to set.
    if (mode !== undefined) attempt(() => chmodSync(partial, mode));
    await patiently(file, () => renameSync(partial, target));
    return result;
  } finally {
    attempt(() => rmSync(partial, { force: true }));
  }
}
