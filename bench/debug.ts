/**
 * What the debugger costs: a run without it, beside a runtime that never had its hooks, and runs under it.
 * Usage: npm run build && npx tsx bench/debug.ts
 */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { DebugClient } from '@vscode/debugadapter-testsupport';
import { build, type Plugin } from 'esbuild';
import { dist, root, shared } from '../test/support/paths';

const ROUNDS = 15;
const folder = mkdtempSync(path.join(tmpdir(), 'debug-bench-'));

const OWN_SCRIPTS = {
  branches: `DECLARE n INT := 0; DECLARE odd INT := 0;
    WHILE n < 3000000 LOOP
      n := n + 1;
      IF MOD(n, 2) = 1 THEN odd := odd + 1; ELSIF n < 0 THEN PRINT 'never'; END IF;
    END LOOP;
    PRINT odd;`,
  recursion: `CREATE FUNCTION fib(n INT) RETURNS INT BEGIN
      IF n < 2 THEN RETURN n; END IF;
      RETURN fib(n - 1) + fib(n - 2);
    END;
    PRINT fib(27);`,
};

/** Runs one script, and prints the time, a digest of the JavaScript that the compiler wrote, and the output. */
const RUNNER = `
  import { createHash } from 'node:crypto';
  import { readFileSync } from 'node:fs';
  import { Writer } from './core/hplsql/compiler/code';
  import { createHplsqlSession } from './core/hplsql/session';
  const { link } = Writer.prototype, compiled = [];
  Writer.prototype.link = function (code, known) { compiled.push(code.text); return link.call(this, code, known); };
  const script = { text: readFileSync(process.argv[2], 'utf8'), firstLine: 1 }, start = performance.now();
  let output = '';
  createHplsqlSession({ workingDirectory: '.' }).run(script, ({ text }) => void (output += text + '\\n')).then(() => {
    const ms = performance.now() - start;
    console.log(JSON.stringify({ ms, output, code: createHash('sha256').update(compiled.join()).digest('hex') }));
  });`;

/** Every use of the hooks, with what stands there in a runtime without a debugger. */
const HOOKS: [RegExp, string][] = [
  [/(?:this\.)?runtime\.options\.debug\?\.\w+\(.*?\) \?\? /g, ''],
  [/ && !runtime\.options\.debug/g, ''],
  [/\$\{c\.revisit\(\w+\)\}/g, ''],
  [/\bc\.frame\(/g, '((code) => code)('],
];

const withoutHooks: Plugin = {
  name: 'without-hooks',
  setup(bundler) {
    const unused = new Set(HOOKS);
    bundler.onLoad({ filter: /core.hplsql.*\.ts$/ }, ({ path: file }) => {
      let contents = readFileSync(file, 'utf8');
      for (const hook of HOOKS) {
        if (contents.search(hook[0]) >= 0) unused.delete(hook);
        contents = contents.replace(...hook);
      }
      const errors = contents.includes('options.debug') ? [{ text: `A hook is left in ${file}.` }] : [];
      return { contents, errors, loader: 'ts' };
    });
    bundler.onEnd(() => ({ errors: [...unused].map(([pattern]) => ({ text: `Nothing matches ${pattern}.` })) }));
  },
};

async function runner(name: string, plugins: Plugin[]): Promise<string> {
  const outfile = path.join(folder, `${name}.js`);
  const stdin = { contents: RUNNER, resolveDir: root };
  await build({ stdin, outfile, plugins, bundle: true, minify: true, platform: 'node', packages: 'external' });
  return outfile;
}

interface Run {
  ms: number;
  output: string;
  code?: string;
}

function plainRun(program: string, file: string): Run {
  const env = { NODE_PATH: path.join(root, 'node_modules') };
  return JSON.parse(execFileSync(process.execPath, [program, file], { cwd: folder, env, encoding: 'utf8' })) as Run;
}

async function attached<Result>(
  file: string,
  breakpoints: { line: number; condition?: string }[],
  drive: (client: DebugClient) => Promise<Result>,
): Promise<Result> {
  const client = new DebugClient(process.execPath, path.join(dist, 'debug-adapter.js'), 'hplsql', { env: {} });
  await client.start();
  try {
    await client.initializeRequest();
    await client.customRequest('launch', { program: file, workingDirectory: folder });
    await client.setBreakpointsRequest({ source: { path: file }, breakpoints });
    await client.setExceptionBreakpointsRequest({ filters: ['uncaught'] });
    return await drive(client);
  } finally {
    await client.stop();
  }
}

/** Milliseconds from a request to the event that it leads to. */
async function until(client: DebugClient, command: string, event: string): Promise<number> {
  const start = performance.now();
  await Promise.all([once(client, event), client.customRequest(command, { threadId: 1 })]);
  return performance.now() - start;
}

function debuggedRun(file: string, breakpoints: { line: number; condition: string }[] = []): Promise<Run> {
  return attached(file, breakpoints, async (client) => {
    let output = '';
    client.on('output', ({ body }: { body: { category: string; output: string } }) => {
      if (body.category === 'stdout') output += body.output;
    });
    const ms = await until(client, 'configurationDone', 'terminated');
    return { ms, output };
  });
}

function fastest(runs: Run[]): number {
  return Number(Math.min(...runs.map(({ ms }) => ms)).toFixed(1));
}

function median(values: number[]): string {
  return values.sort((a, b) => a - b)[values.length >> 1]!.toFixed(1);
}

async function throughput(files: string[]): Promise<void> {
  const [bare, shipped] = [await runner('bare', [withoutHooks]), await runner('shipped', [])];
  const rows = [];
  for (const file of files) {
    // In turns, so that other work on the machine disturbs both alike.
    const pairs = Array.from({ length: ROUNDS }, () => [plainRun(bare, file), plainRun(shipped, file)] as const);
    const debugged = [await debuggedRun(file), await debuggedRun(file), await debuggedRun(file)];
    const [noHooks, notDebugging] = [pairs.map(([run]) => run), pairs.map(([, run]) => run)];
    if (new Set([...pairs.flat(), ...debugged].map(({ output }) => output)).size > 1)
      throw new Error(`The runs of ${file} print different output.`);
    rows.push({
      script: path.basename(file),
      noHooksMs: fastest(noHooks),
      notDebuggingMs: fastest(notDebugging),
      ratio: Number((fastest(notDebugging) / fastest(noHooks)).toFixed(2)),
      sameCode: noHooks[0]?.code === notDebugging[0]?.code,
      debuggingMs: fastest(debugged),
    });
  }
  console.table(rows);
  const mean = rows.reduce((product, { ratio }) => product * ratio, 1) ** (1 / rows.length);
  console.log(`Not debugging, against no hooks: geometric mean ${mean.toFixed(3)}x`);
}

async function responsiveness(loop: string): Promise<void> {
  const { ms } = await debuggedRun(loop, [{ line: 3, condition: 'n < 0' }]);
  console.log(`A false condition, met 3,000,000 times: ${ms.toFixed(0)} ms`);
  const endless = scriptFile('endless', 'n := 0;\nLOOP n := n + 1; END LOOP;');
  const start = performance.now();
  await attached(endless, [{ line: 1 }], async (client) => {
    await until(client, 'configurationDone', 'stopped');
    console.log(`From starting the adapter to the first breakpoint: ${(performance.now() - start).toFixed(0)} ms`);
    const [steps, pauses]: [number[], number[]] = [[], []];
    for (let i = 0; i < 200; i++) steps.push(await until(client, 'next', 'stopped'));
    for (let i = 0; i < 20; i++) {
      await client.continueRequest({ threadId: 1 });
      await new Promise((resolve) => setTimeout(resolve, 100 + i * 5));
      pauses.push(await until(client, 'pause', 'stopped'));
    }
    console.log(`Medians: a step ${median(steps)} ms, a pause in a tight loop ${median(pauses)} ms`);
  });
}

function scriptFile(name: string, text: string): string {
  const file = path.join(folder, `${name}.sql`);
  writeFileSync(file, text);
  return file;
}

async function main(): Promise<void> {
  const outside = path.join(shared, 'bench', 'hplsql');
  const names = existsSync(outside) ? readdirSync(outside).filter((name) => name.endsWith('.sql')) : [];
  const own = Object.entries(OWN_SCRIPTS).map(([name, text]) => scriptFile(name, text));
  await throughput([...names.map((name) => path.join(outside, name)), ...own]);
  await responsiveness(own[0]!);
}

void main().finally(() => rmSync(folder, { recursive: true }));
