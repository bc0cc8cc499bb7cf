/** The run form, reruns, Agent jobs and tasks, on a sandbox that counts as production. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { readPastRun } from '../../core/catalog/past-run';
import { callCatalog } from '../../core/catalog/procedures';
import type { Connection } from '../../core/databases/connection';
import { query } from '../../core/databases/query';
import { startSandbox } from '../../sandbox';
import { catalogOf, endOf } from '../catalog/run-support';
import { hasVsCode, launch } from './support/launch';
import { pressRun, runForm } from './support/run-form';
import type { Workbench } from './support/workbench';

const SECRET = 'planted-secret';
const MARKED_UP = { name: 'Marked up', package: '$(bug)/[here]/p.dtsx', connection: 'x\n\n[here]: /elsewhere' };

describe.skipIf(!hasVsCode)('running packages', () => {
  let sandbox: Awaited<ReturnType<typeof startSandbox>>;
  let catalog: Connection;
  let code: Workbench;

  beforeAll(async () => {
    sandbox = await startSandbox({});
    await sandbox.setRunSpeed(50);
    catalog = catalogOf(sandbox);
    const server = `127.0.0.1,${sandbox.port}`;
    const connection = { name: 'Live', server, signIn: 'sqlLogin', user: sandbox.user, trustServerCertificate: true };
    code = await launch({
      settings: { 'etlops.connections': [connection], 'terminal.integrated.gpuAcceleration': 'off' },
      files: { '.vscode/settings.json': JSON.stringify({ 'etlops.runConfigurations': [MARKED_UP] }) },
    });
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(async () => {
    await code?.close();
    await catalog?.close();
    await sandbox?.close();
  });

  const answerDialog = (name: string) => code.dialog.getByRole('button', { name, exact: true }).click();
  const startedIds = async () =>
    (await query(catalog, 'SELECT execution_id FROM catalog.executions WHERE status <> 1 ORDER BY 1')).map((row) =>
      String(row.execution_id),
    );
  /** Does something that must start one execution, and gives that once it has ended. */
  async function started(action: () => Promise<void>) {
    const before = (await startedIds()).length;
    await action();
    await expect.poll(startedIds).toHaveLength(before + 1);
    const id = (await startedIds()).at(-1)!;
    await endOf(catalog, id);
    await code.page.locator('.tab.active', { hasText: `#${id}` }).waitFor();
    return readPastRun(catalog, id);
  }
  const pressInMonitor = async (name: string) =>
    (await code.webview('monitor')).getByRole('button', { name, exact: true }).first().click();
  const setSource = (value: string) =>
    callCatalog(catalog, 'set_environment_variable_value', {
      folder_name: 'Samples',
      environment_name: 'Test',
      variable_name: 'SourceSystem',
      value,
    });
  const given = {
    parameters: { 'Package::batches': '2', 'Project::SourcePassword': null },
    environment: 'Samples/Test',
    use32Bit: true,
    overrides: [{ path: '\\Package.Properties[Description]', value: '<b>${env:HOME}</b>' }],
    scaleOut: true,
  };

  it('checks the form, saves it, and starts one run with its values', async () => {
    await code.command('ETL Ops: Run Package...');
    await code.answer('Password for', sandbox.password);
    await code.pick('SlowLoad.dtsx');
    const form = await runForm(code);
    await form.getByRole('textbox', { name: 'batches' }).fill('many');
    await form.getByLabel('Environment').selectOption('Test (relative)');
    await form.getByLabel('SourcePassword', { exact: true }).fill(SECRET);
    await form.getByLabel('Run on').selectOption('Scale Out');
    await form.getByLabel('WORKER2').check();
    expect(await form.getByLabel('WORKER3 is disabled').isDisabled()).toBe(true);
    await form.getByRole('button', { name: 'Add Override' }).click();
    await form.getByLabel('Property path').fill(given.overrides[0]!.path);
    await form.getByLabel('Property value').fill(given.overrides[0]!.value);
    await form.getByText('Runtime and dump files').click();
    await form.getByLabel('32-bit').check();
    await pressRun(code);
    await form.locator('[aria-label="batches"][aria-invalid="true"]:focus').waitFor();
    await code.screenshot('run-form');
    await form.getByRole('textbox', { name: 'batches' }).fill('2');

    await form.getByRole('button', { name: 'Copy as T-SQL' }).click();
    await form.getByText('Copied as T-SQL. Sensitive values are left out').waitFor();
    await form.getByRole('button', { name: 'Save' }).click();
    await code.answer('Save Run Configuration', 'Two batches');
    await form.getByText('Saved as Two batches').waitFor();

    await setSource('changed meanwhile');
    await pressRun(code);
    await form.getByText('Parameters changed on the server').waitFor();
    const run = await started(async () => {
      await form.getByRole('button', { name: 'Run', exact: true }).press('Control+Enter');
      await answerDialog('Run');
    });
    expect(run.settings).toMatchObject(given);
  });

  it('reruns from the monitor, saying what has changed', async () => {
    await setSource('ERP 2');
    const run = await started(async () => {
      await pressInMonitor('Rerun');
      await code.dialog.filter({ hasText: /was "changed meanwhile", and is now "ERP 2".*production/s }).waitFor();
      await code.screenshot('rerun');
      await answerDialog('Rerun');
      await code.answer('SourcePassword is sensitive', SECRET);
    });
    expect(run.settings).toMatchObject(given);
  });

  it('edits and reruns with an earlier value', async () => {
    await setSource('ERP 3');
    const run = await started(async () => {
      await pressInMonitor('Edit and Rerun');
      const form = await runForm(code);
      await form.getByText('SourcePassword is sensitive').waitFor();
      await code.screenshot('edit-and-rerun');
      await form.getByRole('button', { name: 'Use the earlier value: ERP 2' }).click();
      await form.getByRole('button', { name: 'Reset SourcePassword' }).click();
      await form.getByRole('button', { name: 'Rerun', exact: true }).click();
      await answerDialog('Run');
    });
    expect(run.settings.parameters).toEqual({ 'Package::batches': '2', 'Project::SourceSystem': 'ERP 2' });
  });

  it('starts a job, and offers it first for a rerun of its failure', async () => {
    await started(async () => {
      await code.command('ETL Ops: Show SQL Agent Jobs...');
      await code.pick('NightlyLoad.dtsx');
      await answerDialog('Start from Step 3');
    });
    await code.notification('Job Nightly load on Live: Failed').waitFor();
    const run = await started(async () => {
      await pressInMonitor('Rerun');
      await code.dialog.filter({ hasText: /follow on success: 4 \(Report\).*may resume/s }).waitFor();
      await code.screenshot('rerun-job');
      await answerDialog('Start Job from Step 3');
    });
    expect(run).toMatchObject({ byAgent: true, status: 7 });
  });

  it('starts the whole job from its first step', async () => {
    await code.notification('Job Nightly load on Live: Succeeded').waitFor();
    const started: unknown[] = [];
    onTestFinished(sandbox.onBatch(({ sql }) => sql.includes('sp_start_job') && started.push(sql)));
    await code.clearNotifications();
    await code.command('ETL Ops: Show SQL Agent Jobs...');
    await code.quickPickRow('NightlyLoad.dtsx').waitFor();
    await code.screenshot('jobs');
    await code.pick('NightlyLoad.dtsx');
    await answerDialog('Start Whole Job');
    await code.notification('Job Nightly load on Live').waitFor();
    const history = await query(catalog, "EXEC msdb.dbo.sp_help_jobhistory @step_id = 1, @mode = 'FULL'");
    expect([history.length, started.length]).toEqual([1, 1]);
  });

  it("keeps a task's package as text in the list of tasks, and in its hover", async () => {
    await code.command('Tasks: Run Task');
    await code.pick('etlops');
    const detail = code.quickPickRow(MARKED_UP.name).getByText(MARKED_UP.package);
    await detail.hover();
    const hover = code.page.locator('.monaco-hover', { hasText: MARKED_UP.package });
    expect(await hover.textContent()).toContain('/elsewhere');
    await code.page.mouse.move(0, 0);
    await code.page.keyboard.press('Escape');
  });

  it('runs a saved configuration as a task, which fails when the package does not succeed', async () => {
    await sandbox.setRunSpeed(1);
    const before = (await startedIds()).length;
    await code.command('Tasks: Run Task');
    await code.pick('etlops');
    await code.pick('Two batches');
    await code.answer('SourcePassword is sensitive', SECRET);
    await answerDialog('Run');
    await expect.poll(startedIds, { interval: 20 }).toHaveLength(before + 1);
    const id = (await startedIds()).at(-1)!;
    await sandbox.setExecutionStatus(id, 9);
    await code.page.locator('.xterm-rows', { hasText: /Completed.*exit code: 1/s }).waitFor();
    expect((await readPastRun(catalog, id)).settings).toMatchObject({
      parameters: given.parameters,
      overrides: given.overrides,
    });
  });

  it('saves a log in which names and messages stay text', async () => {
    const id = (await startedIds())[0]!;
    await query(catalog, `UPDATE internal.operations SET package_name = N'../a:<b>.dtsx' WHERE operation_id = ${id}`);
    await sandbox.appendMessage(id, { text: 'odd\x1b[2J\r\n2020-01-01 00:00:00  ERROR  forged\rover' });
    await code.command('View: Close All Editors');
    await code.clearNotifications();
    await code.command('ETL Ops: Show Execution...');
    await code.pick('../a:<b>.dtsx');
    await code.page.locator('.tab.active', { hasText: `#${id}` }).waitFor();
    await pressInMonitor('Save Log...');
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
    await code.notification(/Saved \d+ messages/).waitFor();
    expect(readFileSync(path.join(code.workspace, `.._a__b_-${id}.log`), 'utf8')).toContain(
      '  odd\ufffd[2J\n    2020-01-01 00:00:00  ERROR  forged\n    over\n',
    );
  });

  it('leaves the secret in no file', async () => {
    expect(await code.filesHolding('Two batches')).toContain('examples/.vscode/settings.json');
    expect(await code.filesHolding(SECRET)).toEqual([]);
  });
});
