import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findChromium } from '../../../scripts/tools/browser';
import { findCodeServer, QUIET_SETTINGS, serve } from '../../../scripts/tools/code-server';
import { root } from '../../../scripts/tools/paths';
import { packageExtension, stageExtension } from '../../../scripts/tools/vsix';
import { Workbench } from './workbench';

/** To test another release of VS Code: `NODE:ENTRY`, a Node program and code-server's `out/node/entry.js`. */
const [node, entry] = process.env.ETLOPS_TEST_CODE_SERVER?.split(path.delimiter) ?? [];
const codeServer = node && entry ? { node, entry } : findCodeServer();
/** A package that every test installs, in place of the build. */
const givenVsix = process.env.ETLOPS_TEST_VSIX;

// The tests press Control, which is another key on macOS.
export const hasVsCode = process.platform === 'linux' && Boolean(codeServer && findChromium());

interface LaunchOptions {
  /** User settings. */
  settings?: Record<string, unknown>;
  /** Files to add to the copy of examples/, by relative path. */
  files?: Record<string, string | Uint8Array>;
  /** `vsix` packages and installs the extension, as a user would. `folder` has the same files, sooner. */
  install?: 'vsix' | 'folder' | 'none';
  /** Other extensions, as folders. */
  extensions?: string[];
  /** Opens the folder in Restricted Mode. */
  untrusted?: boolean;
  /** For the extension host. */
  env?: NodeJS.ProcessEnv;
}

/** A throwaway home with a copy of examples/, since the editor saves what tests type. */
export function createHome({ settings, files = {} }: LaunchOptions) {
  const home = mkdtempSync(path.join(tmpdir(), 'etlops-'));
  const workspace = path.join(home, 'examples');
  cpSync(path.join(root, 'examples'), workspace, {
    recursive: true,
    filter: (file) => path.basename(file) !== '.hplsql',
  });
  const allSettings = {
    ...QUIET_SETTINGS,
    'security.workspace.trust.startupPrompt': 'never',
    'workbench.reduceMotion': 'on',
    'editor.minimap.enabled': false,
    ...settings,
  };
  for (const [name, content] of Object.entries({
    ...files,
    '../data/User/settings.json': JSON.stringify(allSettings),
  })) {
    mkdirSync(path.dirname(path.join(workspace, name)), { recursive: true });
    writeFileSync(path.join(workspace, name), content);
  }
  return { home, workspace, remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }) };
}

export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-gpu',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  const page = await browser.newPage({
    viewport: { width: 1360, height: 820 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  page.setDefaultTimeout(45_000);
  return page;
}

/** Starts code-server and a browser, and loads nothing yet. */
export async function startEditor(options: LaunchOptions = {}) {
  const { home, workspace, remove } = createHome(options);
  const { install = 'folder' } = options;
  let vsix = install === 'none' ? undefined : givenVsix;
  if (!vsix && install === 'vsix') await packageExtension((vsix = path.join(home, 'etlops.vsix')));
  if (!vsix && install === 'folder') stageExtension(path.join(home, 'extensions/etlops'));
  for (const folder of options.extensions ?? [])
    cpSync(folder, path.join(home, 'extensions', path.basename(folder)), { recursive: true });
  const server = await serve(codeServer!, { home, vsix, workspaceTrust: options.untrusted, env: options.env });
  const page = await openBrowser();
  const close = async () => {
    await page.context().browser()!.close();
    await server.stop();
    remove();
  };
  return { page, url: server.url, home, workspace, close };
}

/** Opens a copy of examples/ in a real VS Code with the built extension. */
export async function launch(options: LaunchOptions = {}) {
  const { page, url, home, workspace, close } = await startEditor(options);
  try {
    await page.goto(`${url}?${new URLSearchParams({ folder: workspace })}`);
    await page.getByRole('treeitem', { name: 'README.md' }).waitFor();
    if (options.install !== 'none') await page.locator('.activitybar a[aria-label^="ETL Ops"]').waitFor();
  } catch (error) {
    await close();
    throw error;
  }
  return new Workbench(page, home, workspace, close);
}
