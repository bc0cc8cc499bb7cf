// Runs scripts/NAME.ts. Plain JavaScript, since a fresh clone has nothing installed yet.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const changedAt = (relative) => statSync(pathOf(relative), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const [name, ...args] = process.argv.slice(2);

function node(...nodeArgs) {
  const { status } = spawnSync(process.execPath, nodeArgs, { cwd: pathOf('.'), stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

// npm would link the programs to its temporary clone, delete that, and report success.
const { npm_config_global: isGlobal, npm_config_install_links: copies, _PACOTE_NO_PREPARE_: fromGit } = process.env;
if (fromGit && isGlobal === 'true' && copies !== 'true')
  throw new Error('To install from git with --global, add --install-links.');

// A build may be the last step of an install, which has not yet noted its own end.
const installed =
  name === 'build'
    ? changedAt('node_modules/tsx') > 0
    : changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');
// No package needs its install script, and koffi's may try to compile.
const options = ['--ignore-scripts', '--include=dev', '--loglevel=error'];
// A global install from git passes its own settings on.
if (!installed) node(process.env.npm_execpath, 'ci', ...options, '--global=false', `--prefix=${pathOf('.')}`);

// Ctrl+C is for the script, which has servers to stop.
process.on('SIGINT', () => {});
node('--import', 'tsx', pathOf(`scripts/${name}.ts`), ...args);
