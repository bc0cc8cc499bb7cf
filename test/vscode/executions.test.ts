/** Someone on call: finds last night's failure, sees its cause, and follows a run over a reload of the window. */
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Status } from '../../core/catalog/status';
import { startSandbox, type Sandbox } from '../../sandbox';
import { Client, set } from '../sandbox/ssisdb-support';
import { hasVsCode, launch } from './support/launch';
import { profileFor } from './support/profile';
import type { Workbench } from './support/workbench';

describe.skipIf(!hasVsCode)('executions', () => {
  let code: Workbench;
  let sandbox: Sandbox;
  let admin: Client;
  let failed: string;
  let slow: string;

  beforeAll(async () => {
    sandbox = await startSandbox();
    await sandbox.setRunSpeed(20);
    slow = await sandbox.fill({ executions: 400 });
    admin = await Client.connect(sandbox.port, sandbox);
    await admin.rows(
      `UPDATE internal.operations SET start_time = DATEADD(second, -50, start_time) WHERE operation_id = ${slow}`,
    );
    failed = await admin.start('NightlyLoad', set(20, 'SourceSystem', "N'<b>Legacy</b>'"));
    const profile = profileFor(sandbox, 'Warehouse');
    code = await launch({
      settings: { 'etlops.connections': [profile], 'workbench.colorTheme': 'Dark Modern' },
      files: { '.vscode/settings.json': '{}' },
    });
    await code.showSidebar();
    for (const pane of ['SSIS Catalog', 'Work Queue']) await code.pane(pane).locator('.pane-header .title').click();
    await code.command('ETL Ops: Show Execution...');
    await code.answer('Password for', sandbox.password);
    await code.quickPickRow('NightlyLoad.dtsx').waitFor();
    await code.page.keyboard.press('Escape');
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(async () => {
    await code?.close();
    await admin?.pool.close();
    await sandbox?.close();
  });

  const row = (text: string | RegExp) => code.treeRow('Executions', text);
  const openTab = async (name: string) => {
    const monitor = await code.webview('monitor');
    await monitor.getByRole('tab', { name }).click();
    return monitor.locator('.details');
  };

  it('shows the cause of a failure two clicks from the view, and copies it', async () => {
    await code.expand('Executions', 'Warehouse');
    await row(new RegExp(`NightlyLoad.dtsx.*Failed.*#${failed}$`)).click();
    const monitor = await code.webview('monitor');
    await monitor
      .locator('.failure', { hasText: /Load warehouse\\Load totals.*conver.*Context.*0xC002F210/i })
      .waitFor();
    await monitor.getByRole('button', { name: 'Restart from Checkpoint' }).waitFor();
    await code.screenshot('monitor-failure');
    await monitor.getByRole('button', { name: 'Copy' }).click();
    await expect
      .poll(() => code.page.evaluate('navigator.clipboard.readText()'))
      .toContain(`NightlyLoad.dtsx on Warehouse, execution ${failed}: Failed`);
  });

  it('filters the log by a task of the timeline, by severity and by text', async () => {
    const monitor = await code.webview('monitor');
    const sources = async () => [...new Set(await monitor.locator('.row .source').allTextContents())];
    await monitor.getByRole('tab', { name: 'Tasks and Log' }).focus();
    for (const key of ['Tab', 'End', 'Home', ...Array(4).fill('ArrowDown'), 'Enter'])
      await code.page.keyboard.press(key);
    await expect.poll(sources).toEqual(['Clear totals']);
    await monitor.getByRole('combobox', { name: 'Task' }).selectOption('');
    await monitor.getByRole('combobox', { name: 'Severity' }).selectOption('error');
    await expect.poll(sources).toEqual(['Load totals', 'Alert the operator']);
    await monitor.getByRole('searchbox').fill('no such text');
    await monitor.getByText('No message matches').waitFor();
  });

  it('shows parameters as text, the durations, and what differs from the last good run', async () => {
    await (await openTab('Parameters')).getByText('<b>Legacy</b>').waitFor();
    await code.screenshot('monitor-parameters');
    await (await openTab('Rows')).getByText('No rows were logged').waitFor();
    await (await openTab('Durations')).locator('.plot canvas').waitFor();
    await code.screenshot('monitor-durations');
    await (await openTab('Compare')).getByRole('row', { name: /Project::SourceSystem.*Legacy/ }).waitFor();
    await code.screenshot('monitor-compare');
  });

  it('marks a run that is far slower than usual', async () => {
    await row(new RegExp(`Slow · .*#${slow}$`)).click();
    await code.page.locator('.tab.active', { hasText: `#${slow}` }).waitFor();
    await expect
      .poll(async () => (await code.webview('monitor')).locator('.headline').textContent())
      .toMatch(/Far slower than the usual \d+ s/);
    await (await openTab('Durations')).locator('.u-legend').getByText('Far slower').waitFor();
    await code.screenshot('monitor-slow');
  });

  it('filters the history and pages through it', async () => {
    await code.command('ETL Ops: Filter History...');
    await code.pick('Failed in the last 24 hours');
    await row('Failed · Last 24 hours').waitFor();
    await row(/dtsx.*Failed/).waitFor();
    await expect
      .poll(() => code.pane('Executions').getByRole('treeitem').filter({ hasText: 'Succeeded' }).count())
      .toBe(0);
    await code.command('ETL Ops: Clear History Filter');
    await row('Succeeded').waitFor();
    await code.pane('Executions').getByRole('tree').press('End');
    await row('Load older runs').click();
    const last = code.pane('Executions').locator('[aria-level="3"]').last();
    await expect.poll(() => last.getAttribute('aria-setsize')).toBe('101');
    await code.pane('Executions').getByRole('tree').press('Home');
    await code.command('View: Close All Editors');
  });

  it('keeps a row current, also while it is folded away, and moves it to the history', async () => {
    const id = await admin.create('LoadStaging1');
    await sandbox.setExecutionStatus(id, Status.pending);
    await row(new RegExp(`#${id} .*Pending`)).waitFor();
    await sandbox.setExecutionStatus(id, Status.running);
    await row(new RegExp(`#${id} .*Running`)).click();
    const status = (await code.webview('monitor')).getByRole('status');
    await row('Running now').locator('.monaco-tl-twistie').click();
    await row(`#${id}`).waitFor({ state: 'detached' });
    await sandbox.setExecutionStatus(id, Status.stopping);
    await status.getByText('Stopping').waitFor();
    await code.expand('Executions', 'Running now');
    await row(new RegExp(`#${id} .*Stopping`)).waitFor();
    await sandbox.setExecutionStatus(id, Status.canceled);
    await row(new RegExp(`Canceled.*#${id}$`)).waitFor();
    await row(/^Running now\s*none$/).waitFor();
    await row(new RegExp(`Canceled.*#${id}$`)).waitFor();
    await code.command('View: Close All Editors');
  });

  it('finds a run that someone else started, watches it over a reload, and tells of its end once', async () => {
    await sandbox.setRunSpeed(2);
    const id = await admin.start('SlowLoad');
    await row(/SlowLoad.*Running/).click();
    await (await code.webview('monitor')).locator('.task', { hasText: /Load batch.*times/ }).waitFor();
    await code.command('ETL Ops: Notify When Execution Ends');
    await code.pick('SlowLoad.dtsx');
    await code.setTheme('Light Modern');
    await code.screenshot('monitor-running');
    await code.command('View: Show Explorer');
    await Promise.all([code.page.waitForEvent('load'), code.command('Developer: Reload Window')]);
    const count = code.page.locator('.statusbar-item', { hasText: '1 package running' });
    await count.waitFor();
    await (await code.webview('monitor')).getByRole('status').getByText('Running').waitFor();
    await code.command('View: Close All Editors');
    await sandbox.appendMessage(id, {
      text: 'The disk is full. [Quit](command:workbench.action.quit)',
      type: 120,
      source: 'Load batch',
    });
    await sandbox.setExecutionStatus(id, 4);
    await code.notification(/SlowLoad.dtsx #\d+ on Warehouse failed.*The disk is full/).waitFor();
    await count.waitFor({ state: 'hidden' });
    await code.screenshot('run-ended');
    await code.command('Notifications: Show Notifications');
    const notices = code.page.locator('.notifications-center .notification-list-item-message', { hasText: 'SlowLoad' });
    await expect.poll(() => notices.allTextContents()).toEqual([expect.stringContaining('command:workbench')]);
    expect(await notices.locator('a').count()).toBe(0);
  });
});
