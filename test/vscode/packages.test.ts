/** The package view, a task's SQL, checkpoints and builds. The tests are one story, and build on each other. */
import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { startPackage } from '../../core/catalog/start';
import { StatusPoller } from '../../core/catalog/status-poller';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { startSandbox, type Sandbox } from '../../sandbox';
import { replaced, sample } from '../packages/support';
import { hasVsCode, launch } from './support/launch';
import { pressRun } from './support/run-form';
import type { Workbench } from './support/workbench';

const NIGHTLY = 'ssis/Staging/NightlyLoad.dtsx';

describe.skipIf(!hasVsCode)('packages', () => {
  let code: Workbench;
  let sandbox: Sandbox;
  let failedRun: string;
  let view: Locator;

  const checkpoints = () => path.join(sandbox.disk, 'C', 'Checkpoints');
  const shape = (name: string) => view.getByRole('treeitem', { name: new RegExp(`^${name},`) });
  const press = (name: string, within = view) => within.getByRole('button', { name, exact: true }).click();
  const onDisk = () => readFileSync(path.join(code.workspace, NIGHTLY), 'utf8');
  const activeTab = (name: string | RegExp) =>
    code.page.locator('.editor-group-container.active .tab.active', { hasText: name });

  async function shownView(tab: string | RegExp) {
    await activeTab(tab).waitFor();
    view = await code.webview('package-view');
    await view.locator('aside h2').waitFor();
  }

  /** With its bad row edited away, the deployed package succeeds. */
  async function succeeded() {
    await activeTab(/dtsx #\d+/).waitFor();
    await (await code.webview('monitor')).getByRole('status').getByText('Succeeded').first().waitFor();
    await code.command('View: Close All Editors');
    await code.clearNotifications();
  }

  beforeAll(async () => {
    sandbox = await startSandbox();
    await sandbox.setRunSpeed(100);
    const catalog = await connectCatalog(parseConnectionString(sandbox.connectionString));
    const nightly = { folder: 'Samples', project: 'Staging', package: 'NightlyLoad.dtsx' };
    failedRun = await startPackage(catalog, { path: nightly, values: new Map() });
    await new StatusPoller(catalog, 20).waitForEnd(failedRun);
    await catalog.close();
    const server = `127.0.0.1,${sandbox.port}`;
    const live = { name: 'Live', server, database: 'master', signIn: 'sqlLogin', user: sandbox.user };
    const folders = [{ server, folder: 'C:\\Checkpoints', reachedAt: checkpoints() }];
    code = await launch({
      settings: {
        'workbench.colorTheme': 'Dark Modern',
        'files.autoSave': 'off',
        'etlops.connections': [{ ...live, trustServerCertificate: true }],
      },
      files: {
        '.vscode/settings.json': JSON.stringify({
          'etlops.sandbox.enabled': true,
          'etlops.checkpoints.folders': folders,
        }),
      },
    });
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(() => Promise.all([code?.close(), sandbox?.close()]));

  it('draws a local package, and opens the SQL of a task from the keyboard', async () => {
    await code.open(NIGHTLY);
    await code.page.locator('.codelens-decoration a', { hasText: 'Show Package as a Diagram' }).click();
    // VS Code 1.100 lets no custom editor name its tab, so the title may lack "(diagram)".
    await shownView('NightlyLoad.dtsx');
    await shape('Extract').click();
    await code.page.keyboard.press('Tab');
    await view.locator('aside:focus').waitFor();
    // As with Caps Lock.
    await code.page.keyboard.press('Control+F');
    await code.pick('Create tables');
    await view.locator('aside h2', { hasText: 'Create tables' }).waitFor();
    await shape('Create tables').click();
    await code.page.keyboard.press('ArrowDown');
    await view.getByRole('row', { name: '0 $Project::SourceSystem Input' }).waitFor();
    await code.screenshot('package-view');
    await code.page.keyboard.press('Enter');
    await activeTab('Extract.sql').waitFor();
  });

  it('saves the SQL into its package, and runs it in its own database with the mapped value', async () => {
    await code.page.locator('.monaco-editor.focused', { hasText: 'DECLARE' }).waitFor();
    await code.page.keyboard.press('Control+A');
    await code.page.keyboard.insertText('SELECT DB_NAME() + ? AS source WHERE 1 < 2');
    await code.page.keyboard.press('Control+S');
    const expected = replaced(
      sample('NightlyLoad.dtsx'),
      /DECLARE @system[^"]*/,
      'SELECT DB_NAME() + ? AS source WHERE 1 &lt; 2',
    );
    await expect.poll(onDisk).toBe(expected);

    await code.page.getByRole('button', { name: /^Run Script/ }).click();
    await code.pick('Live');
    await code.answer('Password', sandbox.password);
    await press('Run in Sample', code.dialog);
    await code.quickInput.filter({ hasText: 'mapped to $Project::SourceSystem' }).waitFor();
    const value = await code.quickInput.locator('.quick-input-box input').inputValue();
    expect(sample('Project.params')).toContain(`"Value">${value}<`);
    await code.screenshot('task-sql');
    await code.page.keyboard.press('Enter');
    await (await code.webview('results')).getByText(`Sample${value}`, { exact: true }).waitFor();
  });

  it('refuses to save over a package that has changed', async () => {
    await code.page.locator('.editor-group-container.active .view-lines').click();
    await code.page.keyboard.insertText(' -- later');
    await code.page.locator('.tab.dirty').waitFor();
    appendFileSync(path.join(code.workspace, NIGHTLY), '\n');
    const before = onDisk();
    await code.page.keyboard.press('Control+S');
    await code.notification('has changed since this SQL was opened').waitFor();
    expect(onDisk()).toBe(before);

    await code.command('File: Revert File');
    await code.page.locator('.tab.dirty').waitFor({ state: 'detached' });
    await code.page.keyboard.insertText('/* again */');
    await code.page.keyboard.press('Control+S');
    await expect.poll(onDisk).toContain('/* again */');
    await code.command('View: Close All Editors');
    await code.command('View: Toggle Panel Visibility');
  });

  it('opens a checkpoint file on its package', async () => {
    copyFileSync(path.join(checkpoints(), 'NightlyLoad.xml'), path.join(code.workspace, 'saved.chk'));
    await code.open('saved.chk');
    await code.page.getByRole('button', { name: 'Open Checkpoint File' }).click();
    await shownView('NightlyLoad.dtsx');
    await view.getByRole('row', { name: 'Load warehouse\\Clear totals Succeeded Skipped' }).waitFor();
    await expect.poll(() => view.getByRole('treeitem', { name: /Skipped on restart$/ }).count()).toBe(3);
    await code.screenshot('checkpoint-file');
  });

  it('builds the project, and deploys it', async () => {
    await code.command('ETL Ops: Build and Deploy SSIS Project...');
    await code.pick('Live');
    await code.pick('Samples');
    await press('Deploy', code.dialog);
    await code.notification(/deployed/i).waitFor();
    expect(existsSync(path.join(code.workspace, 'ssis/Staging/bin/Development/Staging.ispac'))).toBe(true);
    await code.clearNotifications();
  });

  it("starts over only once the user, and not the workspace, has mapped the server's folder", async () => {
    await code.command('ETL Ops: Show Execution...');
    await code.pick('Live');
    await code.pick(`#${failedRun}`);
    await press('Show Package', await code.webview('monitor'));
    await shownView('tasks of');
    await view.getByText('but the execution ran version').waitFor();
    await view.getByText('cannot be reached from here').waitFor();
    await code.screenshot('checkpoint-unreachable');
    await press('Map Folder...');
    await code.answer('Where does this machine reach C:\\Checkpoints', checkpoints());
    await press('Start Over');
    await code.dialog.getByText('is renamed, and kept').waitFor();
    expect(readdirSync(checkpoints())).toEqual(['NightlyLoad.xml']);
    await code.screenshot('start-over');
    await press('Start Over', code.dialog);
    await code.notification('The checkpoint was renamed').waitFor();
    await succeeded();
    expect(readdirSync(checkpoints()).filter((name) => name.endsWith('.bak'))).toHaveLength(1);
  });

  it('says that a later run wrote the checkpoint, and starts over from one that is empty', async () => {
    const file = path.join(checkpoints(), 'NightlyLoad.xml');
    const choose = async (command: string) => {
      await code.command(`ETL Ops: ${command}...`);
      await code.pick('Live');
      await code.pick(`#${failedRun}`);
    };
    copyFileSync(path.join(code.workspace, 'saved.chk'), file);
    await choose('Restart from Checkpoint');
    await code.dialog.getByText('has used the same file since').waitFor();
    await press('Cancel', code.dialog);

    writeFileSync(file, '');
    await choose('Start Over');
    await press('Start Over', code.dialog);
    await succeeded();
    expect(readdirSync(checkpoints()).filter((name) => name.endsWith('.bak'))).toHaveLength(2);
  });

  it("goes from the sandbox's failed run to its SQL, and restarts from the checkpoint", async () => {
    await code.showSidebar();
    await code.expand('SSIS Catalog', 'Sandbox', 'Samples', 'Staging');
    await code.rowAction(code.treeRow('SSIS Catalog', 'NightlyLoad.dtsx'), 'Run Package');
    await pressRun(code);
    await press('Show Task', await code.webview('monitor'));
    await activeTab('Load totals.sql').waitFor();
    view = await code.webview('package-view');
    await view.getByRole('treeitem', { name: /^Load totals, Execute SQL Task, Failed/, selected: true }).waitFor();
    await view
      .locator('aside')
      .getByText(/^INSERT INTO dbo.RangeTotals/)
      .waitFor();
    await view.getByText('A restart skips Create tables, Extract, Clear totals.').waitFor();
    await code.screenshot('package-failed');
    await press('Restart from Checkpoint');
    await press('Restart from Checkpoint', code.dialog);
    await (await code.webview('monitor')).getByRole('status').getByText('Succeeded').first().waitFor();
  });
});
