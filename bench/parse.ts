/**
 * Parsing speed beside node-sql-parser and dt-sql-parser, and growth with size.
 * Usage: tsx bench/parse.ts TSQL_FOLDER HIVE_FOLDER, each holding .sql files.
 */
import { buildSync } from 'esbuild';
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { GCProfiler } from 'node:v8';
import { globSync } from 'tinyglobby';
import { decodeText } from '../core/files/text';
import type * as Syntax from '../core/syntax';
import { cache, root } from '../scripts/tools/paths';

/** The peers are slow, so they get this much text. */
const SAMPLE_LENGTH = 150_000;
const home = path.join(cache, 'parse-peers');

/** Bundled as the product is: under tsx, every call between modules would go through a getter. */
function load<Module>(name: string, source: string, resolveDir: string): Module {
  const outfile = path.join(home, `${name}.cjs`);
  buildSync({ stdin: { contents: `export * from '${source}'`, resolveDir }, outfile, bundle: true, platform: 'node' });
  return createRequire(outfile)(outfile) as Module;
}

function installPeers(): void {
  if (existsSync(path.join(home, 'node_modules'))) return;
  mkdirSync(home, { recursive: true });
  execSync('npm install --prefix . --ignore-scripts node-sql-parser@5.4.0 dt-sql-parser@4.5.1', {
    cwd: home,
    stdio: 'inherit',
  });
}

function succeeds(attempt: () => unknown): boolean {
  try {
    return attempt() !== false;
  } catch {
    return false;
  }
}

function scriptsIn(folder: string): string[] {
  const files = globSync('**/*.sql', { cwd: folder, absolute: true }).sort();
  const readable = files.filter((file) => succeeds(() => decodeText(readFileSync(file), file)));
  return readable.map((file) => decodeText(readFileSync(file), file));
}

/** Millions of characters a second of CPU time: the best of several passes, since a busy machine only adds time. */
function speed(texts: string[], read: (text: string) => unknown): number {
  const pass = (): number => {
    const start = process.cpuUsage();
    for (const text of texts) read(text);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
  };
  const times: number[] = [];
  for (let spent = 0; spent < 3000 || times.length < 5; spent += times.at(-1)!) times.push(pass());
  return texts.reduce((sum, text) => sum + text.length, 0) / Math.min(...times) / 1000;
}

/** Both parsers get the same text: the statements that both accept, since the peers refuse most whole files. */
function compare(
  syntax: typeof Syntax,
  dialect: Syntax.Dialect,
  folder: string,
  peer: string,
  read: (text: string) => unknown,
): void {
  const ours = (text: string): Syntax.Script => syntax.parse(text, dialect);
  const scripts = scriptsIn(folder);
  const statements = new Set<string>();
  for (const script of scripts.map(ours).filter(({ errors }) => errors.length === 0)) {
    syntax.walk(script.statements, (node) => {
      if (!/^(?:query|insert|update|delete|createTable)$/.test(node.kind)) return true;
      statements.add(`${script.text.slice(node.start, node.end)};`);
      return false;
    });
  }
  const sample: string[] = [];
  let length = 0;
  for (const text of statements) {
    if (length > SAMPLE_LENGTH) break;
    if (text.length > 5000 || ours(text).errors.length > 0 || !succeeds(() => read(text))) continue;
    sample.push(text);
    length += text.length;
  }
  const [fast, slow] = [speed(sample, ours), speed(sample, read)];
  console.log(
    `${dialect}, ${sample.length} statements: ${fast.toFixed(1)} MB/s, ${peer} ${slow.toFixed(2)} MB/s, ${(fast / slow).toFixed(0)}x`,
  );
  console.log(`${dialect}, ${scripts.length} whole files: ${speed(scripts, ours).toFixed(1)} MB/s`);
  // The longest is just under the parser's limit.
  for (const copies of [4, 40, 320])
    console.log(`${dialect}, ${growth(`${sample.join('\n')}\n`.repeat(copies), ours)}`);
}

/** One script by the clock, with and without the garbage collector's pauses, in which it moves the growing tree. */
function growth(text: string, read: (text: string) => unknown): string {
  const passes = Math.ceil(60e6 / text.length) + 1;
  const profiler = new GCProfiler();
  profiler.start();
  const start = performance.now();
  for (let pass = 0; pass < passes; pass++) read(text);
  const whole = performance.now() - start;
  const paused = profiler.stop().statistics.reduce((sum, { cost }) => sum + cost, 0) / 1000;
  const rate = (milliseconds: number): string => `${((text.length * passes) / milliseconds / 1000).toFixed(0)} MB/s`;
  return `one script of ${(text.length / 1e6).toFixed(1)} MB: ${rate(whole)}, and ${rate(whole - paused)} outside garbage collection`;
}

const [tsqlFolder, hiveFolder] = process.argv.slice(2);
if (!tsqlFolder || !hiveFolder) {
  console.error('Usage: tsx bench/parse.ts TSQL_FOLDER HIVE_FOLDER');
  process.exit(2);
}
installPeers();
const syntax = load<typeof Syntax>('ours', './core/syntax', root);

const { Parser } = createRequire(path.join(home, 'ours.cjs'))('node-sql-parser/build/transactsql') as {
  Parser: new () => { astify(text: string, options: object): unknown };
};
const tsqlPeer = new Parser();
compare(syntax, 'tsql', tsqlFolder, 'node-sql-parser', (text) => tsqlPeer.astify(text, { database: 'transactsql' }));

const { HiveSQL } = load<{ HiveSQL: new () => { validate(text: string): unknown[] } }>('dt', 'dt-sql-parser', home);
const hivePeer = new HiveSQL();
compare(syntax, 'hplsql', hiveFolder, 'dt-sql-parser', (text) => hivePeer.validate(text).length === 0);
