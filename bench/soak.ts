/** Twenty minutes of runs, drains, edits and outages in one window, and what its processes hold after each round. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startSandbox, type Sandbox } from '../sandbox';
import { launch } from '../test/vscode/support/launch';
import { profileFor } from '../test/vscode/support/profile';
import { pressRun } from '../test/vscode/support/run-form';
import type { Workbench } from '../test/vscode/support/workbench';
import { writeExtension } from './support/extension';

const MINUTES = Number(process.argv[2] ?? 20);
const scratch = mkdtempSync(path.join(tmpdir(), 'etlops-soak-'));
const report = path.join(scratch, 'report.json');

/** A second extension in the same host, which reports on it. */
function probe(): string {
  return writeExtension(
    path.join(scratch, 'probe'),
    `const vscode = require('vscode');
    require('v8').setFlagsFromString('--expose-gc');
    exports.activate = () => vscode.commands.registerCommand('probe', () => {
      require('vm').runInNewContext('gc')();
      const timers = process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
      const heapMb = Number((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1));
      require('fs').writeFileSync(${JSON.stringify(report)}, JSON.stringify({ pid: process.pid, heapMb, timers }));
      vscode.window.showInformationMessage('Probed');
    });`,
    { contributes: { commands: [{ command: 'probe', title: 'Probe the Host' }] } },
  );
}

function proc(file: string): string {
  try {
    return readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The extension's own programs, by their process ids. They are found by their paths, so orphans count too. */
function programsOf(code: Workbench): string[] {
  return readdirSync('/proc').filter((pid) => proc(`${pid}/cmdline`).includes(`${code.home}/extensions/etlops`));
}

async function measure(code: Workbench, sandbox: Sandbox): Promise<Record<string, number>> {
  await code.command('Probe the Host');
  await code.notification('Probed').waitFor();
  await code.clearNotifications();
  const { pid, ...host } = JSON.parse(readFileSync(report, 'utf8')) as Record<string, number>;
  const programs = programsOf(code);
  const kilobytes = programs.reduce((sum, each) => sum + Number(/VmRSS:\s*(\d+)/.exec(proc(`${each}/status`))?.[1]), 0);
  return {
    ...host,
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    connections: (await sandbox.counts()).openConnections,
    children: programs.length,
    childrenMb: Math.round(kilobytes / 1024),
  };
}

async function runAndDraw(code: Workbench): Promise<void> {
  await code.command('ETL Ops: Run Package...');
  await code.pick('NightlyLoad.dtsx');
  await pressRun(code);
  const monitor = await code.webview('monitor');
  await monitor
    .getByRole('status')
    .getByText(/Failed|Succeeded/)
    .first()
    .waitFor();
  await monitor.getByRole('button', { name: 'Show Package', exact: true }).click();
  await (await code.webview('package-view')).locator('aside h2').waitFor();
}

async function drain(code: Workbench): Promise<void> {
  await code.command('ETL Ops: Drain Group...');
  await code.pick('SSISLoad');
  await code.quickPickRow('A Package for Each Item').or(code.quickPickRow('Start')).first().waitFor();
  if (await code.quickPickRow('A Package for Each Item').isVisible()) {
    await code.pick('A Package for Each Item');
    await code.pick('LoadStaging1.dtsx');
    await code.pick('Samples/');
  }
  await code.pick('Start');
  await code.notification('Ended after 9 done').waitFor();
}

async function editAndRun(code: Workbench, file: string, text: string, answer: string): Promise<void> {
  await code.open(file);
  await code.page.keyboard.press('Control+A');
  await code.page.keyboard.type(text);
  await code.page.keyboard.press('Escape');
  await code.page.keyboard.press('Control+S');
  await code.command('ETL Ops: Run Script');
  await (await code.webview('results')).getByText(answer, { exact: true }).first().waitFor();
}

async function round(code: Workbench, number: number): Promise<void> {
  await runAndDraw(code);
  await drain(code);
  const reset = 'UPDATE dbo.work_queue SET is_done = 0, is_active = 0';
  await editAndRun(code, 'a.sql', `${reset}; SELECT 1000 + ${number}`, `${1000 + number}`);
  await editAndRun(code, 'a.hplsql', `SELECT 2000 + ${number}`, `${2000 + number}`);
  await code.command('View: Close All Editors');
}

/** It ends every connection, so rounds between two outages must be enough to show a leak of them. */
async function outage(sandbox: Sandbox): Promise<void> {
  await sandbox.stopListening();
  await sleep(2000);
  await sandbox.listen();
}

async function main(): Promise<void> {
  const sandbox = await startSandbox();
  await sandbox.setRunSpeed(10);
  const { domain, user, password } = sandbox.windowsAccount;
  const profile = { ...profileFor(sandbox, 'Soak'), signIn: 'windowsPassword', user: `${domain}\\${user}` };
  const code = await launch({
    settings: { 'etlops.connections': [profile] },
    files: { '.vscode/settings.json': '{}', 'a.sql': '', 'a.hplsql': '' },
    extensions: [probe()],
  });
  try {
    await code.showSidebar();
    await code.command('ETL Ops: Check Connection');
    await code.answer('Password for', password);
    await code.expand('SSIS Catalog', 'Soak', 'Samples', 'Staging');
    await code.expand('Work Queue', 'Soak');
    const end = Date.now() + MINUTES * 60_000;
    for (let number = 1; Date.now() < end; number++) {
      await round(code, number);
      console.log(number, JSON.stringify(await measure(code, sandbox)));
      if (number % 10 === 0) await outage(sandbox);
    }
    await code.page.goto('about:blank');
    await sleep(15_000);
    const { openConnections } = await sandbox.counts();
    console.log(`After the window closed: ${programsOf(code).length} children, ${openConnections} connections`);
  } catch (error) {
    await code.screenshot('failed-soak');
    throw error;
  } finally {
    await code.close();
    await sandbox.close();
  }
}

void main().finally(() => rmSync(scratch, { recursive: true, force: true }));
