/** A million rows in a real VS Code, beside the bare driver: first rows, scrolling, export, memory and pauses. Linux only. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright-core';
import { connectSqlServer } from '../core/databases/sqlserver/connect';
import { parseConnectionString } from '../core/databases/sqlserver/connection-string';
import type { SqlServerSettings } from '../core/databases/sqlserver/settings';
import { startEtlops } from '../test/support/programs';
import { launch } from '../test/vscode/support/launch';
import type { Workbench } from '../test/vscode/support/workbench';

const QUERY = `SELECT value AS id, CONCAT(N'Customer ', CAST(value AS bigint) * 7919 % 1000003) AS name,
  CAST(value % 9973 AS decimal(12,2)) AS amount, DATEADD(second, value, CAST('2024-01-01' AS datetime2)) AS loaded,
  CASE WHEN value % 7 > 0 THEN N'a remark of ordinary length' END AS remark
FROM GENERATE_SERIES(1, 1000000)`;
const LONG_TEXT = `SELECT value AS id, CONCAT(CAST(value AS bigint) * 7919 % 1000003, REPLICATE(N' and so on', 30)) AS name
FROM GENERATE_SERIES(1, 1000000)`;
const RUNS = 2;
const PATIENT = { timeout: 60_000 };

/** An extension beside ours, which logs the longest pause of the extension host in each quarter of a second. */
function pauseMeter(folder: string): () => number[] {
  const log = path.join(folder, 'pauses');
  const manifest = { name: 'meter', publisher: 'bench', version: '1.0.0', engines: { vscode: '^1.100.0' } };
  writeFileSync(
    path.join(folder, 'package.json'),
    JSON.stringify({ ...manifest, main: 'main.js', activationEvents: ['*'] }),
  );
  writeFileSync(
    path.join(folder, 'main.js'),
    `exports.activate = () => {
      const delay = require('perf_hooks').monitorEventLoopDelay({ resolution: 5 });
      delay.enable();
      setInterval(() => {
        require('fs').appendFile(${JSON.stringify(log)}, delay.max / 1e6 + '\\n', () => {});
        delay.reset();
      }, 250);
    };`,
  );
  return () => readFileSync(log, 'utf8').trim().split('\n').map(Number);
}

/** Of the extension host and the programs that it started from our extension. */
function residentMegabytes(home: string): number {
  const all = execFileSync('ps', ['-eww', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' }).trim().split('\n');
  const rows = all.map((line) => line.trim().split(/\s+/));
  const ours = rows.filter((row) => row.some((word) => word.startsWith(path.join(home, 'extensions/etlops/dist'))));
  const host = rows.filter(([pid]) => pid === ours[0]?.[1]);
  return [...ours, ...host].reduce((sum, row) => sum + Number(row[2]), 0) / 1024;
}

/** Stands between the editor and the server, to see when an answer starts. */
class Relay {
  firstAnswerAt: number | undefined;
  readonly server = createServer((client) => {
    const upstream = connect(this.port, '127.0.0.1').setNoDelay();
    // Rows fill whole packets, unlike the answers of signing in.
    upstream.on('data', (bytes) => bytes.length > 2000 && (this.firstAnswerAt ??= Date.now()));
    pipeline(client.setNoDelay(), upstream, client, () => {});
  }).listen(0, '127.0.0.1');

  constructor(private readonly port: number) {}
}

async function bareDriver(settings: SqlServerSettings): Promise<number> {
  const connection = await connectSqlServer(settings);
  const began = performance.now();
  for await (const event of connection.execute(QUERY)) if (event.kind === 'error') throw event.error;
  await connection.close();
  return performance.now() - began;
}

async function runOnce(code: Workbench, page: Locator, relay: Relay): Promise<string> {
  const before = await page.locator('.status').getAttribute('data-run');
  const thisRun = `.status:not([data-run="${before}"])`;
  const painted = page.evaluate<number, void>(`new Promise(function look(resolve) {
    const shown = document.querySelector('${thisRun}') && document.querySelector('.slick-cell.l1')?.textContent;
    requestAnimationFrame(() => (shown ? resolve(Date.now()) : look(resolve)));
  })`);
  await sleep(500);
  relay.firstAnswerAt = undefined;
  const began = Date.now();
  await code.page.keyboard.press('Control+Shift+Enter');
  const first = (await painted) - relay.firstAnswerAt!;
  await page.locator(`${thisRun}[data-outcome="succeeded"]`).waitFor(PATIENT);
  return `first rows on screen ${first} ms after the server sent them, all in ${((Date.now() - began) / 1000).toFixed(1)} s`;
}

/** Frame times while the wheel turns, then the time until rows show after jumps all over the result. */
const SCROLL = `(async () => {
  const viewport = document.querySelector('.slick-viewport');
  const frame = () => new Promise(requestAnimationFrame);
  const frames = [], jumps = [];
  for (let i = 0, last = await frame(); i < 300; i++) {
    viewport.scrollTop += 60;
    const now = await frame();
    frames.push(now - last);
    last = now;
  }
  for (let i = 1; i <= 50; i++) {
    const [began, old] = [performance.now(), document.querySelector('.slick-row')];
    viewport.scrollTop = (viewport.scrollHeight * i) / 50;
    do await frame();
    while (old.isConnected || [...document.querySelectorAll('.slick-cell.l1')].some((cell) => !cell.textContent));
    jumps.push(performance.now() - began);
  }
  return { frames, jumps, heap: performance.memory.usedJSHeapSize / 2 ** 20 };
})()`;

function spread(values: number[]): string {
  const sorted = values.toSorted((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1]!.toFixed(0)} ms, worst ${sorted.at(-1)!.toFixed(0)} ms`;
}

async function measure(
  code: Workbench,
  settings: SqlServerSettings,
  password: string,
  relay: Relay,
  pauses: () => number[],
): Promise<void> {
  await code.open('small.sql');
  await code.page.locator('.codelens-decoration a').first().waitFor();
  await sleep(3000);
  const idle = residentMegabytes(code.home);
  await code.command('ETL Ops: Run Script');
  await code.answer('Password for', password);
  const page = await code.webview('results');
  await page.locator('.status[data-outcome="succeeded"]').waitFor();
  await code.open('large.sql');
  await sleep(2000);

  let peak = 0;
  const sampling = setInterval(() => (peak = Math.max(peak, residentMegabytes(code.home))), 500).unref();
  const phase = async (name: string, work: () => Promise<string>): Promise<void> => {
    const from = pauses().length;
    peak = residentMegabytes(code.home);
    const text = await work();
    await sleep(500);
    const longest = Math.max(...pauses().slice(from)).toFixed(0);
    console.log(
      `${name}: ${text}. Memory ${(peak - idle).toFixed(0)} MB above idle; longest extension host pause ${longest} ms`,
    );
  };
  const seconds = (began: number): string => `${((performance.now() - began) / 1000).toFixed(1)} s`;
  const exportAs = (format: string) => async (): Promise<string> => {
    await page.getByRole('button', { name: `Export as ${format}` }).click();
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
    const began = performance.now();
    const name = `large.${format.toLowerCase()}`;
    await code.notification(`Saved 1,000,000 rows to ${name}`).waitFor(PATIENT);
    const figures = `${seconds(began)}, ${(statSync(path.join(code.workspace, name)).size / 2 ** 20).toFixed(0)} MB`;
    rmSync(path.join(code.workspace, name));
    await code.clearNotifications();
    return figures;
  };

  console.log(`The bare driver reads all rows in ${((await bareDriver(settings)) / 1000).toFixed(1)} s`);
  for (let round = 1; round <= RUNS; round++) await phase(`Run ${round}`, () => runOnce(code, page, relay));
  await phase('Scroll', async () => {
    const { frames, jumps, heap } = await page.evaluate<{ frames: number[]; jumps: number[]; heap: number }, void>(
      SCROLL,
    );
    return `frames ${spread(frames)}; rows after a jump ${spread(jumps)}; the window's JavaScript heap ${heap.toFixed(0)} MB`;
  });
  await phase('Export CSV', exportAs('CSV'));
  await phase('Export JSON', exportAs('JSON'));
  const sortByName = (first: RegExp) => async (): Promise<string> => {
    const began = performance.now();
    await page.locator('.slick-header-column', { hasText: 'name' }).click();
    await page.locator('.slick-row[data-row="0"] .l2').getByText(first).waitFor(PATIENT);
    return seconds(began);
  };
  await phase('Sort by text', sortByName(/^Customer 1$/));
  await phase('Export sorted CSV', exportAs('CSV'));
  await code.open('long.sql');
  await phase('Run with 300 characters a row', () => runOnce(code, page, relay));
  await phase('Sort by those', sortByName(/^1 and so on/));
  clearInterval(sampling);
}

async function main(): Promise<void> {
  const meter = mkdtempSync(path.join(tmpdir(), 'etlops-meter-'));
  const sandbox = startEtlops(['sandbox']);
  let code: Workbench | undefined;
  try {
    while (!sandbox.output.stdout.includes('\n')) await sleep(50);
    const settings = parseConnectionString(sandbox.output.stdout.split('\n')[0]!);
    if (settings.signIn.kind !== 'sqlLogin') throw new Error('The sandbox should give a SQL login.');
    const { user, password } = settings.signIn;
    const relay = new Relay(settings.address.port!);
    await once(relay.server.unref(), 'listening');
    const server = `127.0.0.1,${(relay.server.address() as AddressInfo).port}`;
    const pauses = pauseMeter(meter);
    code = await launch({
      settings: {
        'etlops.connections': [{ name: 'Bench', server, signIn: 'sqlLogin', user, trustServerCertificate: true }],
      },
      files: { '.vscode/settings.json': '{}', 'small.sql': 'SELECT 1', 'large.sql': QUERY, 'long.sql': LONG_TEXT },
      extensions: [meter],
    });
    await measure(code, settings, password, relay, pauses);
  } finally {
    await code?.close();
    sandbox.child.kill();
    rmSync(meter, { recursive: true, force: true });
  }
}

void main();
