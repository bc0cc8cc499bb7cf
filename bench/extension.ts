/** Activation beside an empty language-client extension, queries for each tree node, and the delay of a status on screen. */
import { buildSync } from 'esbuild';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STATUS_NAMES, Status } from '../core/catalog/status';
import { startSandbox } from '../sandbox';
import { root } from '../scripts/tools/paths';
import { stageExtension } from '../scripts/tools/vsix';
import { launch } from '../test/vscode/support/launch';
import { profileFor } from '../test/vscode/support/profile';
import { pressRun } from '../test/vscode/support/run-form';
import { writeExtension } from './support/extension';

const ACTIVATIONS = 15;
const STATUS_CHANGES = 20;
const scratch = mkdtempSync(path.join(tmpdir(), 'etlops-bench-'));

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

/** This and `ourExtension` fill `folder`, and give its manifest. */
function emptyExtension(folder: string): object {
  const sources = {
    'dist/extension.js': `import { LanguageClient, TransportKind } from 'vscode-languageclient/node';
      export function activate(context) {
        const server = { module: context.asAbsolutePath('dist/server.js'), transport: TransportKind.ipc };
        new LanguageClient('empty', server, { documentSelector: ['sql'] }).start();
      }`,
    'dist/server.js': `import { createConnection } from 'vscode-languageserver/node'; createConnection().listen();`,
  };
  for (const [file, contents] of Object.entries(sources)) {
    buildSync({
      stdin: { contents, resolveDir: root },
      outfile: path.join(folder, file),
      bundle: true,
      minify: true,
      platform: 'node',
      external: ['vscode'],
    });
  }
  return { activationEvents: ['onLanguage:sql'] };
}

function ourExtension(folder: string): object {
  stageExtension(folder);
  return JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8'));
}

/** VS Code's own figure stops when `activate` returns. This one also counts the modules that it goes on to load at once. */
function timed(name: string, create: (folder: string) => object): string {
  const folder = path.join(scratch, name);
  return writeExtension(
    folder,
    `exports.activate = async (context) => {
      const began = performance.now();
      await require('./dist/extension.js').activate(context);
      for (let turn = 0; turn < 20; turn++) await null;
      require('fs').appendFileSync(${JSON.stringify(`${folder}.log`)}, performance.now() - began + '\\n');
    };`,
    create(folder),
  );
}

async function activationTimes(folder: string): Promise<number[]> {
  const times = (): number[] =>
    existsSync(`${folder}.log`) ? readFileSync(`${folder}.log`, 'utf8').trim().split('\n').map(Number) : [];
  const code = await launch({
    install: 'none',
    extensions: [folder],
    files: { '.vscode/settings.json': '{}', 'a.sql': 'SELECT 1' },
  });
  await code.open('a.sql');
  for (let round = 1; round <= ACTIVATIONS; round++) {
    while (times().length < round) await sleep(100);
    await sleep(1000);
    if (round < ACTIVATIONS) await code.command('Developer: Reload Window');
  }
  await code.close();
  return times();
}

async function catalogFigures(): Promise<void> {
  const sandbox = await startSandbox({});
  const profile = profileFor(sandbox, 'Bench');
  const code = await launch({
    settings: { 'etlops.connections': [profile] },
    files: { '.vscode/settings.json': '{}' },
  });
  await code.showSidebar();
  await code.treeRow('SSIS Catalog', 'Bench').waitFor();
  console.log(`Connections opened by activating and showing the views: ${(await sandbox.counts()).connections}`);
  await code.command('ETL Ops: Show Execution...');
  await code.answer('Password for', sandbox.password);
  await code.quickPickRow('by its id').waitFor();
  await code.page.keyboard.press('Escape');

  const expansions = [
    ['SSIS Catalog', 'Bench', 'Samples'],
    ['SSIS Catalog', 'Samples', 'Staging'],
    ['SSIS Catalog', 'Staging', 'SlowLoad'],
    ['Work Queue', 'Bench', 'SSISLoad'],
    ['Work Queue', 'SSISLoad', 'Waiting'],
    ['Work Queue', 'Waiting', 'work_id'],
  ] as const;
  let queries = 0;
  // Not the options that a new connection sets.
  sandbox.onBatch(({ sql }) => /\bselect\b/i.test(sql) && queries++);
  for (const [pane, parent, child] of expansions) {
    queries = 0;
    await code.expand(pane, parent);
    await code.treeRow(pane, child).waitFor();
    console.log(`Queries to expand ${parent} in ${pane}: ${queries}`);
  }

  await code.rowAction(code.treeRow('SSIS Catalog', 'SlowLoad'), 'Run Package');
  await pressRun(code);
  const monitor = await code.webview('monitor');
  await monitor.getByRole('status').getByText('Running').waitFor();
  const id = /Execution (\d+)/.exec((await monitor.textContent()) ?? '')![1]!;
  const delays: number[] = [];
  for (let change = 0; change < STATUS_CHANGES; change++) {
    // Land at every phase of the watcher's poll.
    await sleep(change * 37);
    const status = change % 2 === 0 ? Status.pending : Status.running;
    const began = performance.now();
    await sandbox.setExecutionStatus(id, status);
    while ((await monitor.getByRole('status').textContent()) !== STATUS_NAMES[status]) await sleep(10);
    delays.push(performance.now() - began);
  }
  console.log(
    `Status change to screen: median ${median(delays).toFixed(0)} ms, worst of ${STATUS_CHANGES} ${Math.max(...delays).toFixed(0)} ms`,
  );
  await code.close();
  await sandbox.close();
}

async function main(): Promise<void> {
  const ours = median(await activationTimes(timed('etlops', ourExtension)));
  const empty = median(await activationTimes(timed('empty', emptyExtension)));
  console.log(
    `Activation, median of ${ACTIVATIONS}: ETL Ops ${ours.toFixed(0)} ms, empty language client ${empty.toFixed(0)} ms, ratio ${(ours / empty).toFixed(2)}`,
  );
  await catalogFigures();
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
