/** code-server is the real VS Code workbench and extension host, shown in a browser. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { condaEnvironment, installCondaEnvironment } from './conda';
import { cache } from './paths';
import { run } from './programs';

interface CodeServer {
  node: string;
  entry: string;
}

interface ServeOptions {
  /** Holds the configuration, the user's data and the extensions. */
  home: string;
  /** Without one, any local user gets a shell: for throwaway runs only. */
  password?: string;
  vsix?: string;
  workspaceTrust?: boolean;
  env?: NodeJS.ProcessEnv;
}

export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
};

const npmFolder = path.join(cache, 'code-server-npm');
const npmVsCode = path.join(npmFolder, 'node_modules/code-server/lib/vscode');
const npmRipgrep = path.join(npmVsCode, 'node_modules/@vscode/ripgrep/bin/rg');

export function findCodeServer(): CodeServer | undefined {
  const conda = condaEnvironment('code-server');
  if (conda)
    return { node: path.join(conda, 'bin/node'), entry: path.join(conda, 'share/code-server/out/node/entry.js') };
  if (!existsSync(npmRipgrep)) return undefined;
  return { node: process.execPath, entry: path.join(npmFolder, 'node_modules/code-server/out/node/entry.js') };
}

/** code-server does not run on Windows. */
export async function installCodeServer(): Promise<CodeServer | undefined> {
  if (findCodeServer() || process.platform === 'win32') return findCodeServer();
  if (!(await installCondaEnvironment('code-server', ['code-server=4.114.0']))) await installFromNpm();
  return findCodeServer();
}

/** The last release that runs on Node 20. With no install scripts it needs no compiler, but has no terminal. */
async function installFromNpm(): Promise<void> {
  console.log('Installing code-server from npm...');
  mkdirSync(npmFolder, { recursive: true });
  const manifest = {
    private: true,
    dependencies: { 'code-server': '4.100.3', '@vscode/ripgrep': '1.18.0' },
    overrides: { argon2: '0.44.0' },
  };
  writeFileSync(path.join(npmFolder, 'package.json'), JSON.stringify(manifest));
  for (const cwd of [npmFolder, npmVsCode, path.join(npmVsCode, 'extensions')]) {
    if (
      !(await run('npm', ['install', '--prefix', cwd, '--omit=dev', '--ignore-scripts', '--loglevel=error'], { cwd }))
    )
      return;
  }
  cpSync(
    createRequire(path.join(npmFolder, 'package.json')).resolve(
      `@vscode/ripgrep-${process.platform}-${process.arch}/bin/rg`,
    ),
    npmRipgrep,
  );
}

export async function serve(
  { node, entry }: CodeServer,
  options: ServeOptions,
): Promise<{ url: string; ended: Promise<unknown>; stop(): Promise<void> }> {
  const { home, password } = options;
  const config = path.join(home, 'config.yaml');
  mkdirSync(home, { recursive: true });
  writeFileSync(config, password ? `auth: password\npassword: "${password}"\n` : 'auth: none\n', { mode: 0o600 });
  const common = [
    entry,
    '--config',
    config,
    '--user-data-dir',
    path.join(home, 'data'),
    '--extensions-dir',
    path.join(home, 'extensions'),
    '--disable-telemetry',
    '--disable-update-check',
  ];
  // code-server would prefer these variables to its configuration, or hand the folder to an editor that is already open.
  const overrides = {
    PORT: undefined,
    PASSWORD: undefined,
    HASHED_PASSWORD: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  const env = {
    ...process.env,
    ...overrides,
    ...options.env,
    EXTENSIONS_GALLERY: '{}',
    XDG_DATA_HOME: home,
    XDG_CONFIG_HOME: home,
  };
  if (
    options.vsix &&
    !(await run(node, [...common, '--force', '--install-extension', options.vsix], {
      env,
      stdio: 'ignore',
    }))
  ) {
    throw new Error(`code-server could not install ${options.vsix}.`);
  }

  const flags = [
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-proxy',
    ...(options.workspaceTrust ? [] : ['--disable-workspace-trust']),
  ];
  // In a process group of its own, so that stopping it also ends its extension hosts.
  const child = spawn(node, [...common, ...flags], { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'exit');
  const kill = (): void =>
    void (child.exitCode === null && child.signalCode === null && process.kill(-child.pid!, 'SIGKILL'));
  process.once('exit', kill);
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    ended.then(() => reject(new Error('code-server ended before it listened.')), reject);
  });
  return {
    url,
    ended,
    async stop() {
      process.off('exit', kill);
      kill();
      await ended;
    },
  };
}
