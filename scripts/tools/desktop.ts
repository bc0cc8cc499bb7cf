import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import path from 'node:path';
import { engines } from '../../package.json';
import { cache } from './paths';
import { findProgram } from './programs';

function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env['DISPLAY'] || process.env['WAYLAND_DISPLAY']);
}

/** The `code` command of the user's own VS Code, when there is a screen to show it on. */
export function findDesktopCode(): string | undefined {
  return hasDisplay()
    ? findProgram('code', 'code-insiders', '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code')
    : undefined;
}

/**
 * The oldest desktop VS Code that the extension supports, for tests. Undefined where it cannot be shown or downloaded.
 * On macOS, no @vscode/test-electron for Node 20 can start the newest.
 */
export async function installDesktopCode(): Promise<string | undefined> {
  return hasDisplay()
    ? downloadAndUnzipVSCode({ version: engines.vscode.replace('^', ''), cachePath: path.join(cache, 'vscode') }).catch(
        () => undefined,
      )
    : undefined;
}
