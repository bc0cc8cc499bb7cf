/** Managing a production catalog from the tree and the palette. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { exportProject, listVersions } from '../../core/catalog/projects';
import { startPackage } from '../../core/catalog/start';
import { Status } from '../../core/catalog/status';
import { createVariable, requireVariables } from '../../core/catalog/variables';
import type { Connection } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { startSandbox, type Sandbox } from '../../sandbox';
import { editedIspac, REQUIRED_SOURCE, withBuild } from '../catalog/edited-ispac';
import { hasVsCode, launch } from './support/launch';
import { runForm } from './support/run-form';
import type { Workbench } from './support/workbench';

const PANE = 'SSIS Catalog';
const STAGING = { folder: 'Samples', project: 'Staging' };

describe.skipIf(!hasVsCode)('managing the catalog', () => {
  let sandbox: Sandbox;
  let catalog: Connection;
  let code: Workbench;

  beforeAll(async () => {
    sandbox = await startSandbox({ refuseSqlLogins: true });
    await sandbox.setRunSpeed(20);
    await sandbox.setMasterSilent(true);
    const { connectionString, domain, user } = sandbox.windowsAccount;
    catalog = pooled(() => connectCatalog(parseConnectionString(connectionString)));
    const profile = {
      name: 'Warehouse',
      server: `127.0.0.1,${sandbox.port}`,
      signIn: 'windowsPassword',
      user: `${domain}\\${user}`,
      trustServerCertificate: true,
    };
    const edits = { ...REQUIRED_SOURCE, 'SlowLoad.dtsx': withBuild(99) };
    code = await launch({
      files: {
        '.vscode/settings.json': '{}',
        'Staging.ispac': editedIspac(await exportProject(catalog, STAGING), edits),
        'MasterSettings.config': '{\n  "PortNumber": 8391\n}\n',
      },
      settings: { 'etlops.connections': [profile] },
    });
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(async () => {
    await code?.close();
    await catalog?.close();
    await sandbox?.close();
  });

  const row = (text: string | RegExp) => code.treeRow(PANE, text);
  const editorShows = (text: string | RegExp) =>
    code.page.locator('.editor-instance .view-line').filter({ hasText: text }).first().waitFor();
  const agree = (question: string | RegExp, button: string) =>
    code.dialog.filter({ hasText: question }).getByRole('button', { name: button, exact: true }).click();
  const menu = async (text: string | RegExp, item: string) => {
    await row(text).click({ button: 'right' });
    await code.menuItem(item);
  };

  it('checks the connection', async () => {
    await code.command('ETL Ops: Check Connection');
    await code.answer('Password for', sandbox.windowsAccount.password);
    await editorShows(/Roles:\sssis_admin/);
    await editorShows(/None:\severy\sview/);
    await code.screenshot('check-connection');
  });

  it('deploys a file from the Explorer, after showing what it changes and loses', async () => {
    await code.page.getByRole('treeitem', { name: 'Staging.ispac' }).click({ button: 'right' });
    await code.menuItem('Deploy Project');
    await code.pick('replaces Staging');
    await code.dialog.getByText('Project::SourceSystem = the variable SourceSystem (now required)').waitFor();
    await code.screenshot('deploy-question');
    await agree('Deploy Samples/Staging to Warehouse?', 'Review Changes');
    await code.page.getByRole('button', { name: 'Show Differences' }).waitFor();
    await code.screenshot('deploy-review');
    await code.page.getByRole('button', { name: 'Show Differences' }).click();
    await editorShows('DTS:MaxConcurrentExecutables="3"');
    expect(await listVersions(catalog, STAGING)).toHaveLength(1);

    await code.page.getByRole('tab', { name: 'Deploy Staging' }).click();
    await code.page.getByRole('button', { name: 'Deploy to Warehouse' }).click();
    await agree('counts as production', 'Deploy and Lose Values');
    await code.notification('Deployed Samples/Staging').getByRole('button', { name: 'Validate' }).click();
    await code.pick('Every environment');
    await agree('Validate Samples/Staging', 'Validate');
    await editorShows(/of\sSamples\/Staging:\sFailed/);
    await code.screenshot('validation');
  });

  it('restores the earlier version, and exports it', async () => {
    await code.showSidebar();
    for (const pane of ['Executions', 'Work Queue']) await code.pane(pane).locator('.pane-header .title').click();
    await code.expand(PANE, 'Warehouse', 'Samples', 'Staging', 'Server Values', 'Environment References', 'Versions');
    await row('None set').waitFor();
    await code.rowAction(row('Version 1'), 'Restore Project Version');
    await agree('Restore version 1', 'Restore');
    await editorShows(/\+\sProject::SourceSystem/);
    await row('← SourceSystem').waitFor();

    await code.screenshot('catalog-tree');
    await menu(/^Staging/, 'Export Project');
    await code.quickPickRow('README.md').or(code.quickPickRow('..')).first().waitFor();
    await code.answer('Export Samples/Staging', path.join(code.workspace, 'Exported.ispac'));
    await code.notification('Exported Samples/Staging').waitFor();
    expect(readFileSync(path.join(code.workspace, 'Exported.ispac'))).toEqual(await exportProject(catalog, STAGING));
  });

  it('adds a sensitive variable and binds it, warning of the environment that lacks it', async () => {
    await code.rowAction(row(/^Testenvironment/), 'New Environment Variable');
    await code.answer('Name', 'Password');
    await code.pick('String');
    await code.pick('Sensitive');
    await code.answer('Value of Password', 'not-to-be-seen');
    await agree('Add Password to Samples/Test', 'Add');
    await code.pane(PANE).getByRole('treeitem', { selected: true }).filter({ hasText: 'Passwordsensitive' }).waitFor();

    await code.rowAction(row('Server Values'), 'Configure Parameters');
    await code.quickPickRow('SourcePassword').waitFor();
    await code.screenshot('configure-parameters');
    await code.pick('SourcePassword');
    await code.pick('Bind to');
    await code.quickPickRow('has no variable Password').waitFor();
    await code.pick('Password');
    await agree('Samples/Production has no variable Password', 'Bind');
    await code.quickPickRow('the variable Password').waitFor();
    await code.page.keyboard.press('Escape');
    await row('← Password').waitFor();
  });

  it("keeps the line breaks of a value that is edited, and a variable's name as text", async () => {
    const environment = { folder: 'Samples', name: 'Test' };
    const name = '$(bug) $(a_b) [Ж](command:x)';
    await createVariable(catalog, environment, { name, type: 'String', sensitive: false, value: '-- a\r\nSELECT 1' });
    await code.command('ETL Ops: Edit Environment Variable...');
    await code.pick('Test');
    await code.pick(name);
    await code.pick(/^Value/);
    await code.quickInput.getByText(/Value of \$\(bug\) \$\(a_b\) \[Ж\].?\(command:x\)/).waitFor();
    await code.page.keyboard.press('End');
    await code.page.keyboard.type('0\n');
    await agree('Change the value', 'Change');
    await expect
      .poll(() => requireVariables(catalog, environment), { timeout: 30_000 })
      .toContainEqual(expect.objectContaining({ name, value: '-- a\r\nSELECT 10' }));
  });

  it('compares two environments, and names what goes with one', async () => {
    await code.command('ETL Ops: Compare Environments...');
    await code.answer('Compare Environments', 'Test');
    await code.answer('Compare Samples/Test With', 'Production');
    await code.page.getByRole('tab', { name: 'Samples/Test ↔ Samples/Production' }).waitFor();
    await editorShows(/Password\s\(String\)\s=\s<sensitive/);
    await code.screenshot('compare-environments');

    await menu(/^Testenvironment/, 'Delete Environment');
    await agree(/Password \(sensitive\).*will fail in:\s*• Samples\/Staging/s, 'Delete');
    await row('not found').waitFor();
  });

  it("keeps a package's last status current, and opens that run", async () => {
    await sandbox.setRunSpeed(1);
    const id = await startPackage(catalog, { path: { ...STAGING, package: 'SlowLoad.dtsx' }, values: new Map() });
    await sandbox.setExecutionStatus(id, Status.running);
    await code.command('ETL Ops: Refresh Catalog');
    await row(/SlowLoad.dtsx.*Running/).waitFor();
    await sandbox.setExecutionStatus(id, Status.failed);
    await row(/SlowLoad.dtsx.*Failed/)
      .getByText('SlowLoad.dtsx')
      .click();
    await (await code.webview('monitor')).getByText('Failed').first().waitFor();
  });

  it('deploys to a new folder, adds a reference while binding, and offers a run with it', async () => {
    await code.command('ETL Ops: Deploy Project...');
    await code.pick('Exported.ispac');
    await code.pick('New folder');
    await code.answer('Name', 'Finance');
    await agree('Deploy Finance/Staging', 'Deploy');
    await code.notification('Deployed Finance').getByRole('button', { name: 'Configure Parameters' }).click();
    await code.pick('SourceSystem');
    await code.pick('Bind to');
    await code.pick('Add an environment reference');
    await code.pick('Production');
    await agree('Let Finance/Staging use Samples/Production', 'Add Reference');
    await code.pick('SourceSystem');
    await agree('Bind Project::SourceSystem', 'Bind');
    await code.quickPickRow('the variable SourceSystem').waitFor();
    await code.page.keyboard.press('Escape');

    await code.command('ETL Ops: Run Package...');
    await code.pick(/NightlyLoad.*Finance/);
    const environment = (await runForm(code)).getByLabel('Environment');
    await expect.poll(() => environment.inputValue()).toBe('Samples/Production');
  });

  it('shows Scale Out, and where to look for a silent master', async () => {
    await row(/^Samples/).click();
    await code.expand(PANE, 'Scale Out', 'Workers');
    await menu('WORKER3', 'Enable Scale Out Worker');
    await agree('Enable the worker WORKER3', 'Enable');
    await row(/WORKER3(online|silent)/).waitFor();
    await row('its settings and log').click();
    await editorShows('MasterSettings.config');
    await code.screenshot('scale-out');

    await code.open('MasterSettings.config');
    await code.page.locator('.editor-instance .view-line').getByText('PortNumber').hover();
    await code.page.locator('.monaco-hover').getByText('listens for workers').waitFor();
    await code.screenshot('scale-out-hover');
  });
});
