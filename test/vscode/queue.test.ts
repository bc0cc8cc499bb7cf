import type { Locator } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { START, type QueueServer } from '../queue/servers';
import { lacks } from '../servers/process';
import { hasVsCode, launch } from './support/launch';
import type { Workbench } from './support/workbench';

const PANE = 'Work Queue';

describe.skipIf(!hasVsCode || lacks('postgres'))('the work queue', { timeout: 180_000 }, () => {
  let code: Workbench;
  let postgres: QueueServer;
  beforeAll(async () => {
    postgres = await START.postgres();
    const profile = postgres.profile!.replace('&', '&amp;');
    code = await launch({
      settings: {
        'etlops.sandbox.enabled': true,
        'workbench.colorTheme': 'Dark Modern',
        'window.dialogStyle': 'custom',
      },
      files: {
        'hplsql-site.xml': `<configuration><property><name>hplsql.conn.control</name><value>${profile}</value></property></configuration>`,
        'load-day.hplsql': `PRINT 'Loading ' || assignment;
          IF assignment = '2024-01-02' THEN SELECT * FROM missing_table; END IF;
          IF assignment > '2024-01-04' THEN SELECT pg_sleep(600); END IF;`,
      },
    });
    await code.showSidebar();
    for (const other of ['SSIS Catalog', 'Executions']) await code.pane(other).locator('.pane-header').click();
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(async () => {
    await code?.close();
    await postgres?.stop();
  });

  const row = (text: string | RegExp) => code.treeRow(PANE, text);
  const press = (name: string) => code.dialog.getByRole('button', { name, exact: true }).click();
  const rowAction = async (target: Locator, name: string) => {
    await target.hover();
    await target.getByRole('button', { name }).click({ timeout: 3000 });
  };
  /** A gesture that falls into the moment in which a live row is replaced is lost or refused, so it is made again. */
  const act = (gesture: () => Promise<void>, effect: Locator) =>
    vi.waitFor(async () => {
      const refusal = code.notification('was being refreshed');
      if (await effect.first().isVisible()) return;
      if (await refusal.isVisible()) await code.clearNotifications();
      // A command that has lost its row asks for one.
      if (await code.quickInput.isVisible()) await code.page.keyboard.press('Escape');
      await gesture();
      await effect.or(refusal).first().waitFor({ timeout: 20_000 });
      await effect.first().waitFor({ timeout: 1000 });
    }, 90_000);
  const expand = (...labels: string[]) => code.expand(PANE, ...labels);
  const ON_LABEL = { position: { x: 80, y: 10 } };
  const menu = (text: string | RegExp, title: string, select?: () => Promise<void>) =>
    act(async () => {
      await select?.();
      await row(text).click({ button: 'right', ...ON_LABEL });
      await code.menuItem(title);
    }, code.dialog);
  /** The rows below a drain's move up when it goes. */
  const drainGone = () => row(/^(Draining|Paused:|Ending:|Stopping:) /).waitFor({ state: 'detached' });

  it('drains with a package, and leads from an item to its execution', async () => {
    await code.expand(PANE, 'Sandbox');
    await row('Set up crash recovery').click();
    await code.page.locator('.view-line', { hasText: 'work_queue_state' }).first().waitFor();
    await code.quickPickRow('Run This Script').waitFor();
    await code.screenshot('queue-setup');
    await code.pick('Run This Script');
    await code.notification('Created the companion table').waitFor();

    await act(() => rowAction(row('SSISLoad'), 'Drain Group'), code.quickPickRow('A Package'));
    await code.pick('A Package for Each Item');
    await code.pick('LoadStaging1.dtsx');
    await code.quickInput.getByPlaceholder('Environment').waitFor();
    await code.pick('Samples/');
    await code.pick('At a Time');
    await code.answer('How many at a time', '5');
    await code.quickPickRow(/At a Time\s*5/).waitFor();
    await code.screenshot('queue-settings');
    await code.pick('Start');
    await code.notification('Ended after 9 done').waitFor();
    await row(/SSISLoad.*9 done/).waitFor();
    await drainGone();
    await expand('SSISLoad', 'Done');
    await act(
      () => rowAction(row('work_id 2'), 'Show Execution'),
      code.page.locator('.tab', { hasText: 'LoadStaging1' }),
    );
    await expect.poll(async () => (await code.webview('monitor')).textContent()).toContain('Succeeded');
    await menu('SSISLoad', 'Reset Group');
    await press('Reset');
    await row(/SSISLoad.*9 waiting/).waitFor();
    const collapsed = code.pane(PANE).getByRole('treeitem', { expanded: false }).filter({ hasText: 'Sandbox' });
    await act(() => row('Sandbox').locator('.monaco-tl-twistie').click(), collapsed);
  });

  it('creates, fills and drains a queue in a profile of the site file, asking first', async () => {
    await code.clearNotifications();
    await code.expand(PANE, 'control');
    await row('Create a work queue').click();
    await code.pick('Run This Script');
    await press('Create');
    await act(() => row('Add items').click(), code.quickInput.filter({ hasText: 'The group' }));
    await code.answer('The group', 'days');
    await code.pick('A Range of Dates');
    await code.answer('FIRST..LAST', '2024-01-01..2024-01-09');
    await code.pick('Add 9 items to days');
    await press('Add');

    await act(() => rowAction(row(/days.*9 waiting/), 'Drain Group'), code.quickPickRow('A Script'));
    await code.pick('A Script for Each Item');
    await code.pick('load-day.hplsql');
    await code.quickInput.getByPlaceholder('Profile').waitFor();
    await code.pick('control');
    await code.pick('At a Time');
    await code.answer('How many at a time', '2');
    await code.pick('Start');
    await press('Drain');
    await row(/days.*3 waiting, 2 active, 1 failed, 3 done/).waitFor();
    await code.command('ETL Ops: Change How Many Run at a Time');
    await code.answer('How many at a time', '3');
    await code.page.locator('.view-line', { hasText: /2024-01-07\].Loading/ }).waitFor();
    await act(() => rowAction(row('Draining days'), 'Pause Drain'), row('Paused: days'));
    await expand('Paused: days');
    await row('#7 2024-01-07').waitFor();
    await expand('days', 'Failed');
    await row(/2024-01-02.*work_id 2/).waitFor();
    await code.screenshot('queue-script');
    await act(() => rowAction(row('Paused: days'), 'Stop Drain'), code.dialog);
    await press('Stop at Once');
    await code.notification('3 interrupted, 1 failed, 3 done').waitFor();
    await drainGone();
    await row(/^Interrupted/).waitFor();
  });

  it('shows an error, and mends several items at once', async () => {
    await act(
      () => rowAction(row('work_id 2'), 'Show Details'),
      code.page.locator('.editor-instance .view-line', { hasText: 'missing_table' }),
    );
    await expand('Interrupted');
    await menu('work_id 2', 'Retry', async () => {
      await row('work_id 5').click(ON_LABEL);
      await row('work_id 2').click({ modifiers: ['ControlOrMeta'], ...ON_LABEL });
      const selected = code.pane(PANE).getByRole('treeitem', { selected: true });
      await expect.poll(() => selected.count(), { timeout: 3000 }).toBe(2);
    });
    await code.dialog.filter({ hasText: /Put 2 items back to waiting.*half run/s }).waitFor();
    await code.screenshot('queue-retry');
    await press('Retry');
    await row(/^Interrupted\s*2/).waitFor();
    await menu(/^Interrupted/, 'Mark Done');
    await press('Mark Done');
    await row(/days.*4 waiting, 0 active, 5 done/).waitFor();
  });
});
