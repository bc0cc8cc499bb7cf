/**
 * Reading packages beside the bare XML parse, checking 500 of them, and a 20 MB package.
 * Usage: tsx bench/packages.ts [FOLDER], after a build. FOLDER holds real packages, and is by default the examples.
 */
import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { globSync } from 'tinyglobby';
import { uriOf } from '../core/workspace/scripts';
import { dist, root } from '../scripts/tools/paths';
import { LspClient } from '../test/language/lsp-client';

const PASSES = 5;
const folder = path.resolve(process.argv[2] ?? path.join(root, 'examples/ssis'));
const scratch = mkdtempSync(path.join(tmpdir(), 'etlops-bench-'));

interface Readers {
  parseXml(text: string): unknown;
  readPackage(bytes: Uint8Array, file: string): unknown;
}

/** Bundled as the product is: under tsx, every call between modules would go through a getter. */
function loadReaders(): Readers {
  const outfile = path.join(scratch, 'readers.cjs');
  const contents = `export { parseXml } from '@rgrove/parse-xml'; export { readPackage } from './core/packages/package';`;
  buildSync({ stdin: { contents, resolveDir: root }, outfile, bundle: true, platform: 'node' });
  return createRequire(outfile)(outfile) as Readers;
}

/** In milliseconds, the best of several passes, since a busy machine only adds time. */
function best(work: () => unknown, passes = PASSES): number {
  const times = Array.from({ length: passes }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return Math.round(Math.min(...times));
}

function etlops(...args: string[]): void {
  const { status, stderr } = spawnSync(process.execPath, [path.join(dist, 'etlops.js'), ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (status !== 0 && !/\d+ errors?/.test(stderr.toString())) throw new Error(stderr.toString());
}

const megabytes = (files: string[]): string =>
  `${(files.reduce((sum, file) => sum + statSync(file).size, 0) / 2 ** 20).toFixed(1)} MB`;

/** The bare parse gets text whose lines already end in LF, which is its quickest case. */
function compareReading(label: string, files: string[], readers: Readers, passes = PASSES): void {
  const contents = files.map((file) => readFileSync(file));
  const texts = contents.map((bytes) => new TextDecoder().decode(bytes).replaceAll('\r\n', '\n'));
  const bare = best(() => texts.forEach((text) => readers.parseXml(text)), passes);
  const ours = best(() => contents.forEach((bytes) => readers.readPackage(bytes, label)), passes);
  console.log(
    `Read ${label} (${megabytes(files)}): ${ours} ms, bare XML parse ${bare} ms, ratio ${(ours / bare).toFixed(2)}`,
  );
}

/** Whole projects are copied, so that each package has its connections, parameters and children. */
function fiveHundred(): string {
  const target = path.join(scratch, 'many');
  let count = 0;
  const filter = (file: string): boolean => !file.endsWith('.dtsx') || ++count <= 500;
  for (let copy = 0; count < 500; copy++) cpSync(folder, path.join(target, String(copy)), { recursive: true, filter });
  return target;
}

/** One sequence of Execute SQL Tasks, with CRLF line ends and a layout, as Visual Studio saves it. */
function largePackage(size: number): string {
  const sample = readFileSync(path.join(root, 'examples/ssis/Staging/NightlyLoad.dtsx'), 'utf8');
  const task = / {4}<DTS:Executable\s+DTS:refId="Package\\Extract"[^]*?<\/DTS:Executable>\n/.exec(sample)![0];
  const node = (name: string): string => `<NodeLayout\n  Size="150,42"\n  Id="Package\\${name}"\n  TopLeft="0,0" />\n`;
  const names = Array.from({ length: size / (task.length + 110) }, (_, index) => `Extract ${index}`);
  const layout = `<DTS:DesignTimeProperties><![CDATA[<Objects>${names.map(node).join('')}</Objects>]]></DTS:DesignTimeProperties>`;
  const text = sample
    .replace(task, () => task + names.map((name) => task.replace(/Extract"/g, `${name}"`)).join(''))
    .replace(/<\/DTS:Executable>\s*$/, (end) => layout + end);
  const file = path.join(scratch, 'Large.dtsx');
  writeFileSync(file, text.replaceAll('\n', '\r\n'));
  return file;
}

/** The slowest completion, from the start of the language server until it has checked the large package. */
async function completionsWhileChecking(large: string): Promise<void> {
  const workspace = mkdtempSync(path.join(scratch, 'workspace-'));
  const file = path.join(workspace, 'Large.dtsx');
  // Only a package with a finding is reported on.
  writeFileSync(file, readFileSync(large, 'utf8').replace('$Project::SourceSystem', 'User::Nothing'));
  const client = new LspClient([path.join(dist, 'etlops.js'), 'lsp', '--stdio']);
  await client.initialize(workspace);
  const script = uriOf(path.join(workspace, 'a.sql'));
  await client.open(script, 'sql', 'EXEC catalog.create_execution ');
  await client.complete(script);
  const start = performance.now();
  let checkedAfter = 0;
  void client.diagnostics(uriOf(file)).then(() => (checkedAfter = performance.now() - start));
  let slowest = 0;
  while (!checkedAfter) {
    const asked = performance.now();
    await client.complete(script);
    slowest = Math.max(slowest, performance.now() - asked);
    await sleep(20);
  }
  await client.stop();
  console.log(
    `The language server checks it in ${Math.round(checkedAfter)} ms. The slowest completion meanwhile: ${Math.round(slowest)} ms`,
  );
}

async function main(): Promise<void> {
  if (globSync('**/*.dtsx', { cwd: folder }).length === 0) throw new Error(`There are no packages in ${folder}.`);
  const readers = loadReaders();
  const many = fiveHundred();
  const files = globSync('**/*.dtsx', { cwd: many, absolute: true });
  compareReading('500 packages', files, readers);
  console.log(`etlops check, 500 packages (${megabytes(files)}): ${best(() => etlops('check', many), 3)} ms`);
  for (const size of [2, 20]) {
    const large = largePackage(size * 2 ** 20);
    compareReading('one package', [large], readers, 3);
    for (const command of ['check', 'inspect'])
      console.log(
        `etlops ${command}, one package (${megabytes([large])}): ${best(() => etlops(command, large), 2)} ms`,
      );
    await completionsWhileChecking(large);
  }
}

void main().finally(() => rmSync(scratch, { recursive: true }));
