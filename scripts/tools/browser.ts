import { globSync } from 'tinyglobby';
import path from 'node:path';
import { cache } from './paths';
import { findProgram, runPackageScript } from './programs';

const downloads = path.join(cache, 'browsers');

export function findChromium(): string | undefined {
  return (
    findProgram('chromium', 'chromium-browser', 'google-chrome', 'microsoft-edge') ??
    globSync('*/*/chrome-headless-shell', { cwd: downloads, absolute: true })[0]
  );
}

export async function installChromium(): Promise<string | undefined> {
  if (!findChromium()) {
    await runPackageScript('playwright-core/cli.js', ['install', 'chromium-headless-shell'], {
      env: { ...process.env, PLAYWRIGHT_BROWSERS_PATH: downloads },
    });
  }
  return findChromium();
}
