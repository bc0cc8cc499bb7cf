/** What a newcomer does first, on the installed .vsix. */
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { hasVsCode, launch } from './support/launch';
import { pressRun, runForm } from './support/run-form';
import type { Workbench } from './support/workbench';

describe.skipIf(!hasVsCode)('the main job', () => {
  let code: Workbench;
  beforeAll(
    async () =>
      void (code = await launch({
        install: 'vsix',
        settings: { 'workbench.colorTheme': 'Dark Modern' },
        files: { 'try.sql': '', 'try.hplsql': '' },
      })),
  );
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(() => code?.close());

  const runFromTree = (name: string) => code.rowAction(code.treeRow('SSIS Catalog', name), 'Run Package');
  const monitorOf = async (name: string) => {
    await code.page.locator('.tab.active', { hasText: name }).waitFor();
    await expect.poll(async () => (await code.webview('monitor')).locator('h1').textContent()).toBe(name);
    return code.webview('monitor');
  };

  it('shows the catalog and the work queue', async () => {
    await code.showSidebar();
    await code.expand('SSIS Catalog', 'Sandbox', 'Samples', 'Staging');
    await code.treeRow('SSIS Catalog', 'LoadStaging1.dtsx').waitFor();
    await code.expand('Work Queue', 'Sandbox', 'SSISLoad', 'Waiting');
    await code.treeRow('Work Queue', 'work_id 1').waitFor();
    await code.treeRow('Work Queue', /SSISLoad.*9 waiting, 0 active, 0 done/).waitFor();
  });

  it('runs a package with a parameter, an environment and a logging level', async () => {
    await runFromTree('LoadStaging1.dtsx');
    const form = await runForm(code);
    await form.getByText('no environment is chosen').waitFor();
    await form.getByRole('textbox', { name: 'assignment' }).fill('4000');
    await form.getByLabel('Environment').selectOption('Test (relative)');
    await form.getByLabel('Logging level').selectOption('Verbose');
    await form.getByText('environment variable SourceSystem').waitFor();
    await code.screenshot('run-package');
    await pressRun(code);
    const monitor = await monitorOf('LoadStaging1.dtsx');
    await monitor.getByRole('status').getByText('Succeeded').waitFor();
    await monitor.locator('.facts', { hasText: 'Environment Test' }).waitFor();
  });

  it('streams the log of a run started from the palette, and stops it', async () => {
    await code.command('ETL Ops: Run Package...');
    await code.pick('SlowLoad.dtsx');
    await pressRun(code);
    const monitor = await monitorOf('SlowLoad.dtsx');
    await monitor.getByRole('status').getByText('Running').waitFor();
    await monitor
      .locator('.row')
      .nth((await monitor.locator('.row').count()) + 3)
      .waitFor({ state: 'attached' });
    await code.screenshot('running');
    await monitor.getByRole('button', { name: 'Stop' }).click();
    await monitor.getByRole('status').getByText('Canceled').waitFor();
    await code.treeRow('Executions', 'Canceled').waitFor();
  });

  it('shows the first error of a failure, and its task', async () => {
    await runFromTree('NightlyLoad.dtsx');
    await pressRun(code);
    const failure = (await monitorOf('NightlyLoad.dtsx')).locator('.failure');
    await expect.poll(() => failure.textContent()).toMatch(/\\NightlyLoad\\Load warehouse\\Load totals.*conver/i);
    await code.screenshot('failure-dark');
    await code.setTheme('Light Modern');
    await code.screenshot('failure-light');
  });

  it('follows the queue while a package drains it', async () => {
    await runFromTree('ClaimWork.dtsx');
    await pressRun(code);
    await code.treeRow('Work Queue', /SSISLoad.*[1-9] done/).waitFor();
    await code.command('View: Close All Editors');
  });

  it.each([
    ['try.sql', 'EXEC dbo.sp_get_work ', /@work_id int = NULL.*OUTPUT/, '@assignment nvarchar(max) = NULL OUTPUT'],
    ['try.hplsql', 'CALL set_message(', /result.*STRING.*OUT/, 'OUT result STRING'],
  ])('gives the parameters in %s', async (file, typed, completion, signature) => {
    await code.open(file);
    await code.page.keyboard.type(typed);
    await code.suggestion(completion);
    await code.screenshot(`completion-${file}`);
    await code.page.keyboard.press('Escape');
    await code.page.keyboard.press('Control+Shift+Space');
    await code.page.locator('.parameter-hints-widget.visible', { hasText: signature }).waitFor();
    await code.screenshot(`signature-${file}`);
    await code.page.keyboard.press('Escape');
  });

  const results = () => code.webview('results');
  const cell = async (text: string) =>
    (await results()).locator('.slick-cell').getByText(text, { exact: true }).first().waitFor();
  const message = async (text: string) => (await results()).locator('.message', { hasText: text }).first().waitFor();
  const replaceText = async (file: string, text: string) => {
    await code.open(file);
    await code.page.keyboard.press('Control+A');
    await code.page.keyboard.insertText(text);
  };

  it('runs a T-SQL file from its CodeLens', async () => {
    await code.open('sql/work-queue.sql');
    await code.page.locator('.codelens-decoration a', { hasText: 'Run script' }).click();
    await cell('SSISLoad');
    await code.screenshot('results-light');
  });

  it('runs the statement at the cursor, and then a selection, from the keyboard', async () => {
    await replaceText('try.sql', "SELECT 'first' AS word;\nSELECT 40 + 2");
    await code.page.keyboard.press('Control+Enter');
    await cell('42');
    await code.open('try.sql');
    for (const key of ['Home', 'Shift+Control+ArrowRight', 'Shift+Control+ArrowRight', 'Control+Enter'])
      await code.page.keyboard.press(key);
    await cell('40');
  });

  it('runs HPL/SQL functions, procedures, INCLUDE and a cursor loop from the palette', async () => {
    await code.setTheme('Dark Modern');
    const run = async (name: string) => {
      await code.open(`hplsql/${name}.hplsql`);
      await code.command('ETL Ops: Run Script');
    };
    await run('functions');
    await message('Hello, world');
    await run('cursor-loop');
    await cell('2027-01-04');
    await (await results()).getByRole('tab', { name: 'Messages' }).click();
    await message('Total: 2000 g');
    await code.screenshot('hplsql-dark');
    await run('include');
    await message('Hello, world!');
  });

  it('has a walkthrough', async () => {
    await code.command('View: Toggle Panel Visibility');
    await code.command('ETL Ops: Get Started');
    await code.page.getByText('Run a package and watch it').waitFor();
    await code.page
      .frameLocator('iframe.webview.ready >> visible=true')
      .frameLocator('#active-frame')
      .getByText('Starts packages on')
      .waitFor();
    await code.screenshot('walkthrough');
  });
});
