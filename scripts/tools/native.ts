/** What cannot be bundled, for each platform. */
import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { cache, root } from './paths';
import { run } from './programs';

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;
/** A .vsix for every platform, with no native part. */
export const UNIVERSAL = 'universal';

/** Each loads its addon from a package for the platform, which is named by a prefix and the target. */
export const NATIVE_PACKAGES = [
  { name: '@duckdb/node-bindings', addon: '@duckdb/node-bindings-', targets: /./, parts: ['.'] },
  {
    name: 'koffi',
    addon: '@koromix/koffi-',
    // It calls ODBC, and only Windows has a use for single sign-on.
    targets: /^win32/,
    parts: ['package.json', 'LICENSE.txt', 'index.cjs', 'src/koffi/index.cjs', 'src/koffi/src/static.cjs'],
  },
];

const homeOf = (target: string): string => (target === THIS_PLATFORM ? root : path.join(cache, 'native', target));

/** Installs another platform's packages, at the locked versions. */
export async function installNativeParts(target: string): Promise<void> {
  if (target === THIS_PLATFORM || target === UNIVERSAL) return;
  const cwd = homeOf(target);
  mkdirSync(cwd, { recursive: true });
  for (const file of ['package.json', 'package-lock.json']) copyFileSync(path.join(root, file), path.join(cwd, file));
  const [os, cpu] = target.split('-');
  const options = [`--os=${os}`, `--cpu=${cpu}`, '--libc=glibc', '--omit=dev', '--ignore-scripts', '--loglevel=error'];
  if (!(await run(process.execPath, [process.env['npm_execpath']!, 'ci', ...options], { cwd })))
    throw new Error(`The native packages for ${target} could not be installed.`);
}

/** Where each file or folder is, by its path under node_modules. */
export function nativeParts(target: string): Map<string, string> {
  if (target === UNIVERSAL) return new Map();
  const names = NATIVE_PACKAGES.filter(({ targets }) => targets.test(target)).flatMap(({ name, addon, parts }) => [
    ...parts.map((part) => path.posix.join(name, part)),
    addon + target,
  ]);
  const parts = new Map(names.map((name) => [name, path.join(homeOf(target), 'node_modules', name)]));
  for (const [name, source] of parts) {
    if (!existsSync(source)) throw new Error(`${name} is not installed, or does not exist for ${target}.`);
  }
  return parts;
}
