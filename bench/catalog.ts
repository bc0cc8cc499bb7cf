/**
 * A large catalog in a real VS Code: the first screen of each view, the queries that watching costs, and memory.
 * The sandbox runs in a process of its own. Its times say nothing of a real server's. Linux only.
 */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { connectCatalog } from '../core/catalog/connect';
import { startPackage } from '../core/catalog/start';
import { parseConnectionString } from '../core/databases/sqlserver/connection-string';
import { pooled } from '../core/databases/sqlserver/pool';
import type { Sandbox } from '../sandbox';
import { forkSandbox } from '../test/sandbox/child';
import { startEtlops } from '../test/support/programs';
import { launch } from '../test/vscode/support/launch';
import { profileFor } from '../test/vscode/support/profile';
import type { Workbench } from '../test/vscode/support/workbench';
import { writeExtension } from './support/extension';

const SIZE = { packages: 5000, executions: 100_000, messages: 1_000_000 };
const LIVE_RUNS = 200;
const OBSERVED_MILLISECONDS = 5000;
const GROWING_VIEWS = /catalog\.(executions|operations|event_\w+|operation_messages|executable\w+|execution_\w+)\b/;
/** A seek on one of the real catalog's indexes, or the end of one. */
const INDEXED =
  /\b(execution_id|operation_id|object_id|event_message_id|data_stats_id) (=|>|>=|IN) [@(]|(MIN|MAX)\(operation_id\)/;

const scratch = mkdtempSync(path.join(tmpdir(), 'etlops-bench-'));
const batches: string[] = [];

/** An extension beside ours, which tells the id of the extension host's process. */
function pidTeller(): string {
  return writeExtension(
    path.join(scratch, 'teller'),
    `exports.activate = () => require('fs').writeFileSync(${JSON.stringify(path.join(scratch, 'pid'))}, '' + process.pid);`,
  );
}

/** Of a process and its children together: now, and the most that each has held. */
function megabytes(pid: string | number): { now: number; peak: number } {
  const family = execFileSync('ps', ['-o', 'pid=', '--pid', `${pid}`, '--ppid', `${pid}`], { encoding: 'utf8' });
  const statuses = family
    .trim()
    .split(/\s+/)
    .map((each) => readFileSync(`/proc/${each}/status`, 'utf8'));
  const sum = (field: string): number =>
    statuses.reduce((total, status) => total + Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0), 0) /
    1024;
  return { now: sum('VmRSS'), peak: sum('VmHWM') };
}

/** From the user's action to the content on screen. It includes the delays of driving the browser. */
async function screen(
  name: string,
  act: () => Promise<unknown>,
  shown: () => Locator | Promise<Locator>,
): Promise<void> {
  const [began, before] = [performance.now(), batches.length];
  await act();
  const target = (await shown()).first();
  while (!(await target.isVisible())) {
    if (performance.now() - began > 30_000) throw new Error(`${name} did not show.`);
    await sleep(15);
  }
  console.log(`${name}: ${(performance.now() - began).toFixed(0)} ms, ${batches.length - before} queries`);
}

async function firstScreens(code: Workbench, longRun: string): Promise<void> {
  const expansions = [
    ['Bench', 'Bulk001'],
    ['Bulk001', 'Project0'],
  ] as const;
  for (const [parent, child] of expansions)
    await screen(
      `Catalog, ${parent}`,
      () => code.expand('SSIS Catalog', parent),
      () => code.treeRow('SSIS Catalog', child),
    );
  await screen(
    'Catalog, a project with last statuses',
    () => code.treeRow('SSIS Catalog', 'Project0').locator('.monaco-tl-twistie').click(),
    () => code.treeRow('SSIS Catalog', /Load001.*·/),
  );
  await code.pane('SSIS Catalog').locator('.pane-header .title').click();

  const row = (text: string | RegExp): Locator => code.treeRow('Executions', text);
  const inMonitor = (selector: string, hasText?: string) => async (): Promise<Locator> =>
    (await code.webview('monitor')).locator(selector, { hasText });
  const longRow = new RegExp(`#${longRun}$`);
  await screen(
    'Executions',
    () => code.expand('Executions', 'Bench'),
    () => row(longRow),
  );
  await screen('Monitor, a million messages', () => row(longRow).click(), inMonitor('.row', `Batch ${SIZE.messages}.`));
  const monitor = await code.webview('monitor');
  const search = monitor.getByRole('searchbox');
  await screen(
    'Log, warnings',
    () => monitor.getByLabel('Severity').selectOption('warning'),
    inMonitor('.row', 'Batch 999000.'),
  );
  await screen(
    'Log, oldest page',
    () => monitor.getByLabel('Oldest Messages').click(),
    inMonitor('.row', 'Batch 1000.'),
  );
  await screen(
    'Log, text',
    () => search.fill('Batch 500000.').then(() => search.press('Enter')),
    inMonitor('.row', 'Batch 500000.'),
  );
  const tabs = { Parameters: 'td', Rows: 'p:has-text("No rows")', Durations: 'canvas', Compare: 'h2' };
  for (const [name, selector] of Object.entries(tabs))
    await screen(
      `Monitor, ${name}`,
      () => monitor.getByRole('tab', { name }).click(),
      inMonitor(`.details ${selector}`),
    );
  await code.command('View: Close All Editors');

  await code.command('ETL Ops: Filter History...');
  await code.quickPickRow('last 24 hours').waitFor();
  const onlyFailed = (): Locator =>
    code.pane('Executions').locator('[aria-level="3"][aria-posinset="1"]', { hasText: 'Failed' });
  await screen('Executions, failed in a day', () => code.pick('last 24 hours'), onlyFailed);
  await screen('Monitor, the cause of a failure', () => row(/dtsx.*Failed/).click(), inMonitor('.failure'));
  await code.command('View: Close All Editors');
  await code.command('ETL Ops: Clear History Filter');
}

/** A tick begins with the query for statuses. */
async function observe(name: string): Promise<void> {
  await sleep(1500);
  const before = batches.length;
  await sleep(OBSERVED_MILLISECONDS);
  const seen = batches.slice(before);
  const ticks = seen.flatMap((sql, i) => (sql.includes('operation_id IN (') ? i : []));
  const sizes = ticks.slice(1).map((at, i) => at - ticks[i]!);
  const perTick =
    sizes.length > 0
      ? `, ${((ticks.at(-1)! - ticks[0]!) / sizes.length).toFixed(1)} a tick, at most ${Math.max(...sizes)}`
      : '';
  console.log(`${name}: ${seen.length} queries in ${OBSERVED_MILLISECONDS / 1000} s${perTick}`);
}

async function watching(code: Workbench, sandbox: Sandbox): Promise<void> {
  const catalog = pooled(() => connectCatalog(parseConnectionString(sandbox.connectionString)));
  const slowLoad = { folder: 'Samples', project: 'Staging', package: 'SlowLoad.dtsx' };
  const before = batches.length;
  const start = (loggingLevel: number): Promise<string> =>
    startPackage(catalog, { path: slowLoad, values: new Map(), loggingLevel });
  for (let i = 2; i < LIVE_RUNS; i++) await start(1);
  const monitored = { Basic: await start(1), Performance: await start(2) };
  await catalog.close();
  batches.length = before;
  await code.treeRow('Executions', `Running now${LIVE_RUNS}`).waitFor();
  await observe(`${LIVE_RUNS} live runs in the view`);
  for (const [level, id] of Object.entries(monitored)) {
    await code.treeRow('Executions', `#${id}`).click();
    await (await code.webview('monitor')).locator('.task').first().waitFor();
    await observe(`The same, and a monitor at logging level ${level}`);
    await code.command('View: Close All Editors');
  }
  await code.command('View: Show Explorer');
  await observe('Nothing visible');
}

async function printWholeLog(sandbox: Sandbox, id: string): Promise<void> {
  const began = performance.now();
  const { child, output, result } = startEtlops(['ssis', 'logs', id], { ETLOPS_CONNECTION: sandbox.connectionString });
  let [first, peak, isSampled] = [0, 0, false];
  child.stdout.on('data', () => {
    first ||= megabytes(child.pid!).now;
    if (isSampled || output.stdout.length < SIZE.messages * 50) return;
    [peak, isSampled] = [megabytes(child.pid!).peak, true];
  });
  const lines = (await result).stdout.split('\n').length - 1;
  console.log(
    `etlops ssis logs: ${lines} lines in ${((performance.now() - began) / 1000).toFixed(1)} s, holding ${peak.toFixed(0)} MB in all, ${first.toFixed(0)} MB at its first line`,
  );
}

async function main(): Promise<void> {
  const sandbox = await forkSandbox();
  const profile = profileFor(sandbox, 'Bench');
  const [longRun, code] = await Promise.all([
    sandbox.fill(SIZE),
    launch({
      settings: { 'etlops.connections': [profile] },
      files: { '.vscode/settings.json': '{}' },
      extensions: [pidTeller()],
    }),
  ]);
  try {
    sandbox.onBatch(({ sql }) => batches.push(sql));
    await code.showSidebar();
    await code.treeRow('SSIS Catalog', 'Bench').waitFor();
    await code.pane('Work Queue').locator('.pane-header .title').click();
    await sleep(2000);
    const host = readFileSync(path.join(scratch, 'pid'), 'utf8');
    const idle = megabytes(host).now;
    await code.command('ETL Ops: Show Execution...');
    await code.answer('Password for', sandbox.password);
    await code.quickPickRow('dtsx').waitFor();
    await code.page.keyboard.press('Escape');

    await firstScreens(code, longRun);
    await printWholeLog(sandbox, longRun);
    await watching(code, sandbox);
    console.log(
      `Extension host and its children: at most ${(megabytes(host).peak - idle).toFixed(0)} MB above an idle ${idle.toFixed(0)} MB`,
    );
    const reads = new Set(batches.filter((sql) => GROWING_VIEWS.test(sql)));
    const scans = [...reads].filter((sql) => !INDEXED.test(sql));
    console.log(`Of ${reads.size} distinct queries on history, ${scans.length} name no indexed column`, ...scans);
  } finally {
    await code.screenshot('bench-catalog');
    await code.close();
    await sandbox.close();
  }
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
