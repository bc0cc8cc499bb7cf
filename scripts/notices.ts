import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { NATIVE_PACKAGES } from './tools/native';
import { root } from './tools/paths';

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

function noticeOf(folder: string): string[] {
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const read = (name: string): string => readFileSync(path.join(folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json')) as Manifest;
  const texts = files.filter((file) => /^(licen[cs]e|notice|copying|third-?party)/i.test(file.name));
  const heading = [`${name} ${version}`, license, typeof author === 'object' ? author.name : author];
  return [heading.filter(Boolean).join(', '), ...texts.map((file) => read(file.name))];
}

/** Credits each library that `inputs`, the files of the bundles, belong to. */
export function writeNotices(outdir: string, inputs: string[]): void {
  const bundled = inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const folders = new Set([...bundled, ...NATIVE_PACKAGES.map(({ name }) => `node_modules/${name}`)]);
  const notices = [...folders]
    .map((folder) => path.resolve(root, folder))
    .filter((folder) => existsSync(folder))
    .map((folder) => noticeOf(folder).join('\n\n'));
  const parts = ['ETL Ops holds these libraries, each under its own licence.', ...new Set(notices.sort())];
  writeFileSync(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), `${parts.join(`\n\n${'='.repeat(80)}\n`)}\n`);
}
