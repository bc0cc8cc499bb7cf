/** A checkpoint's path is one on the server. The same path here would be another file, so it is never used as it is. */
import path from 'node:path';
import { isOddOnWindows } from '../../files/names';

export interface FolderMapping {
  /** As the server spells it. */
  folder: string;
  /** The same folder, from this machine. */
  reachedAt: string;
}

type Reach = { file: string } | { problem: string; /** Set when a mapping of it would help. */ folder?: string };

const ROOT = /^(?:[A-Z]:(?=\\)|\\\\[^\\]+\\[^\\]+(?=\\|$))/i;
const NO_DISK_SHARE = /^(?:pipe|mailslot|ipc\$)$/i;
/** To the server, these are the server. */
const LOOPBACK = /^\\\\(?:localhost|loopback|127\.[\d.]+|[0-]+1\.ipv6-literal\.net)\\/i;

/** The drive or share, and then each name. Undefined unless it is a plain, full Windows path. */
function partsOf(serverPath: string): string[] | undefined {
  if (/^[\\/]{2}[.?]/.test(serverPath)) return undefined;
  const whole = path.win32.normalize(/^[A-Z]:$/i.test(serverPath) ? `${serverPath}\\` : serverPath);
  const root = ROOT.exec(whole)?.[0];
  if (!root) return undefined;
  const names = whole.slice(root.length).split('\\').filter(Boolean);
  const share = root.startsWith('\\') ? root.slice(2).split('\\') : [];
  if (NO_DISK_SHARE.test(share[1] ?? '')) return undefined;
  return [...share, ...names].some(isOddOnWindows) ? undefined : [root, ...names];
}

interface Circumstances {
  /** The package ran on a Scale Out worker. The mappings are the master's, and the next run may go to another worker. */
  onWorker?: boolean;
  platform?: NodeJS.Platform;
}

export function reach(
  serverPath: string,
  mappings: FolderMapping[],
  { onWorker, platform = process.platform }: Circumstances = {},
): Reach {
  const parts = partsOf(serverPath);
  if (!parts || parts.length < 2)
    return { problem: `${serverPath} is not the full path of a file on a drive or a share.` };
  const whole = parts.join('\\');
  const isShare = whole.startsWith('\\') && !LOOPBACK.test(whole);
  if (onWorker && !isShare)
    return { problem: `${serverPath} is on the disk of one Scale Out worker. Keep checkpoints on a share.` };

  const local = platform === 'win32' ? path.win32 : path.posix;
  const [closest] = mappings
    .map(({ folder, reachedAt }) => ({ prefix: partsOf(folder) ?? parts, reachedAt }))
    .filter(({ prefix, reachedAt }) => prefix.length < parts.length && local.isAbsolute(reachedAt))
    .filter(({ prefix }) => prefix.every((name, index) => name.toLowerCase() === parts[index]!.toLowerCase()))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  if (closest) return { file: local.join(closest.reachedAt, ...parts.slice(closest.prefix.length)) };

  const folder = path.win32.dirname(whole);
  if (!isShare) return { problem: `${serverPath} is on the disk of the machine that ran the package.`, folder };
  return platform === 'win32' ? { file: whole } : { problem: `${serverPath} is on a Windows share.`, folder };
}
