/** Connections as a user sets them up, and what goes wrong with them, on a sandbox that the test controls. */
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { startSandbox } from '../../sandbox';
import { hasVsCode, launch } from './support/launch';
import { pressRun, runForm } from './support/run-form';
import type { Workbench } from './support/workbench';

describe.skipIf(!hasVsCode)('connections', () => {
  let sandbox: Awaited<ReturnType<typeof startSandbox>>;
  let code: Workbench;

  beforeAll(async () => {
    sandbox = await startSandbox({ refuseSqlLogins: true });
    const mssqlProfile = {
      profileName: 'Imported',
      server: '127.0.0.1',
      port: sandbox.port,
      user: sandbox.user,
      trustServerCertificate: true,
    };
    code = await launch({
      files: { '.vscode/settings.json': '{}' },
      settings: { 'mssql.connections': [mssqlProfile] },
      extensions: [path.join(__dirname, 'support/fixtures/accounts')],
      env: { SQL_ACCESS_TOKEN: sandbox.accessToken },
    });
    await code.showSidebar();
  });
  afterEach(({ task }) =>
    task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : code.clearNotifications(),
  );
  afterAll(async () => {
    await code?.close();
    await sandbox?.close();
  });

  const profiles = () =>
    JSON.parse(readFileSync(path.join(code.home, 'data/User/settings.json'), 'utf8'))['etlops.connections'];
  const press = (notification: string | RegExp, button: string) =>
    code.notification(notification).getByRole('button', { name: button }).click();
  const contextMenu = async (row: string, item: string) => {
    await code.treeRow('SSIS Catalog', row).click({ button: 'right' });
    await code.menuItem(item);
  };
  const confirmRun = async () => {
    await pressRun(code);
    await code.dialog.filter({ hasText: 'on Warehouse?' }).getByRole('button', { name: 'Run' }).click();
  };

  it('adds one, through an untrusted certificate and a wrong password', async () => {
    await code.pane('Work Queue').getByText('Add a connection').waitFor();
    await code.screenshot('no-connections');
    await code.pane('SSIS Catalog').locator('.welcome-view').getByText('Add Connection').click();
    await code.answer('Server', `127.0.0.1,${sandbox.port}`);
    await code.pick('SQL login');
    await code.answer('User name', sandbox.user);
    await code.answer('Database', 'Sample');
    await code.answer('Name to show', 'Warehouse');
    await code.answer('Password for', 'not-the-password');
    await code.notification('is not trusted').waitFor();
    await code.screenshot('certificate');
    expect((await sandbox.counts()).loginAttempts).toBe(0);
    await press('is not trusted', 'Trust This Server');
    await code.notification('Check the user name and password').waitFor();
    // A second try would count towards a lockout.
    expect((await sandbox.counts()).loginAttempts).toBe(1);
    await press('Check the user name and password', 'Sign In Again');
    await code.answer('Password for', sandbox.password);
    await code.notification(/Connected to Warehouse .* in the database Sample. Folders visible in SSISDB: 1/).waitFor();
    expect(profiles()).toEqual([
      {
        name: 'Warehouse',
        server: `127.0.0.1,${sandbox.port}`,
        signIn: 'sqlLogin',
        user: sandbox.user,
        database: 'Sample',
        trustServerCertificate: true,
      },
    ]);
  });

  it('expands each tree node with one or two queries', async () => {
    const steps = [
      ['Warehouse', 'Samples'],
      ['Samples', 'Staging'],
      ['Staging', 'SlowLoad.dtsx'],
    ];
    let queries = 0;
    onTestFinished(sandbox.onBatch(({ sql }) => sql.includes('catalog.') && queries++));
    for (const [parent, child] of steps) {
      queries = 0;
      await code.expand('SSIS Catalog', parent!);
      await code.treeRow('SSIS Catalog', child!).waitFor();
      expect(queries).toBeOneOf([1, 2]);
    }
  });

  it('explains that a SQL login cannot start a package, and is edited to a Windows account', async () => {
    await code.rowAction(code.treeRow('SSIS Catalog', 'SlowLoad.dtsx'), 'Run Package');
    await confirmRun();
    const refusal = (await runForm(code)).getByRole('alert').filter({ hasText: /Windows account.*27123.*Agent job/ });
    await refusal.getByRole('button', { name: 'Show Agent Jobs' }).waitFor();
    await code.screenshot('sql-login-refused');
    const { domain, user, password } = sandbox.windowsAccount;
    await refusal.getByRole('button', { name: 'Edit Connection' }).click();
    await code.pick('Sign-in');
    await code.pick('Windows account and password');
    await code.answer('User name', `${domain}\\${user}`);
    await code.quickPickRow('Save and Test').waitFor();
    await code.screenshot('edit-connection');
    await code.pick('Save and Test');
    await code.answer('Password for', password);
    await code.notification(`as ${domain}\\${user}`).waitFor();
  });

  it('goes on watching after an outage, and shows markup in a message as text', async () => {
    // The form is still open, and goes on with the edited connection.
    await confirmRun();
    const monitor = await code.webview('monitor');
    await monitor.getByRole('status').getByText('Running').waitFor();
    const id = /Execution (\d+)/.exec((await monitor.locator('.facts').textContent())!)![1]!;
    // An edit replaces the connection that the watcher was using.
    await contextMenu('Warehouse', 'Edit Connection');
    await code.pick('Database');
    await code.answer('Database for scripts', 'master');
    await code.pick('Save and Test');
    await code.notification('in the database master').waitFor();
    await sandbox.stopListening();
    await monitor.locator('.trouble', { hasText: 'Trying again' }).waitFor();
    await code.screenshot('out-of-contact');
    const hostile = '<img src=x onerror=alert(1)> [link](command:workbench.action.quit)';
    await sandbox.appendMessage(id, { text: hostile });
    await sandbox.setExecutionStatus(id, 7);
    await sandbox.listen();
    await monitor.getByRole('status').getByText('Succeeded').waitFor();
    await expect.poll(() => monitor.locator('.row .text').getByText(hostile, { exact: true }).count()).toBe(1);
    // Each part of the monitor tries again in its own time.
    await expect.poll(() => monitor.locator('.trouble, img').count()).toBe(0);
  });

  it('gives a workspace no stored password for another port, or for a weaker connection', async () => {
    const other = await startSandbox({ ssisdb: false });
    onTestFinished(() => other.close());
    const [mine] = profiles();
    const planted = [
      { ...mine, name: 'Elsewhere', server: `127.0.0.1,${other.port}` },
      { ...mine, name: 'Weaker', encrypt: 'optional' },
    ];
    writeFileSync(
      path.join(code.workspace, '.vscode/settings.json'),
      JSON.stringify({ 'etlops.connections': planted }),
    );
    await code.treeRow('SSIS Catalog', 'Warehouse').locator('.monaco-tl-twistie').click();
    for (const { name } of planted) {
      await code.expand('SSIS Catalog', name);
      await code.treeRow('SSIS Catalog', `Sign in to use ${name}`).waitFor();
    }
    await code.screenshot('sign-in-needed');
    expect((await other.counts()).connections).toBe(0);
  });

  it('imports from mssql, tests and removes', async () => {
    await code.command('ETL Ops: Import Connections from mssql...');
    await code.quickPickRow('Imported').waitFor();
    await code.page.keyboard.press('Enter');
    await code.notification('Imported Imported').waitFor();
    await code.command('ETL Ops: Check Connection');
    await code.pick('Imported');
    await code.answer('Password for', sandbox.password);
    await code.page.getByRole('tab', { name: 'Check of Imported' }).waitFor();
    await code.command('ETL Ops: Remove Connection...');
    await code.pick('Imported');
    await code.dialog.getByRole('button', { name: 'Remove' }).click();
    await expect.poll(() => profiles().map(({ name }) => name)).toEqual(['Warehouse']);
  });

  it("signs in to Microsoft Entra through VS Code's accounts", async () => {
    await code.command('ETL Ops: Add Connection...');
    await code.answer('Server', `127.0.0.1,${sandbox.port}`);
    await code.pick('Microsoft Entra');
    await code.answer('Tenant id', '');
    await code.answer('Database', '');
    await code.answer('Name to show', 'Cloud');
    await code.dialog.getByRole('button', { name: 'Allow' }).click();
    await press('is not trusted', 'Trust This Server');
    await code.notification('Connected to Cloud').waitFor();
  });

  it('leaves no password in any setting, log or stored state', async () => {
    expect(await code.filesHolding('Warehouse')).toContain('data/User/settings.json');
    const passwords = [sandbox.password, sandbox.windowsAccount.password, sandbox.accessToken, 'not-the-password'];
    expect(await code.filesHolding(...passwords)).toEqual([]);
  });
});
