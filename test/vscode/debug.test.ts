/** Debugging HPL/SQL. The tests are one story, and build on each other. */
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { siteXml } from '../hplsql/support';
import { hasVsCode, launch } from './support/launch';
import type { Workbench } from './support/workbench';

const LOAD = `DECLARE total DECIMAL(9,2) := 0;

CREATE FUNCTION with_tax(amount DECIMAL(9,2)) RETURNS DECIMAL(9,2)
BEGIN
  RETURN amount * 1.2;
END;

CREATE TABLE orders (id INT, customer STRING, amount DECIMAL(9,2));
INSERT INTO orders VALUES (1, 'Acme', 10.50), (2, 'Globex', 20);

FOR sale IN (SELECT * FROM orders ORDER BY id) LOOP
  total := total + with_tax(sale.amount);
END LOOP;
PRINT 'Total: ' || total;
PRINT total / 0;
`;

const CHANGE = `BEGIN TRANSACTION;
DELETE FROM work_queue WHERE work_id = 1;
LOOP NULL; END LOOP;
`;

describe.skipIf(!hasVsCode)('debugging', () => {
  let code: Workbench;
  let sandbox: Sandbox;
  const sent: string[] = [];

  beforeAll(async () => {
    sandbox = await startSandbox({ ssisdb: false });
    sandbox.onBatch(({ sql }) => sent.push(sql));
    const url = `jdbc:sqlserver://127.0.0.1:${sandbox.port};databaseName=Sample;trustServerCertificate=true`;
    const dw = `com.microsoft.sqlserver.jdbc.SQLServerDriver;${url};${sandbox.user};${sandbox.password}`;
    code = await launch({
      settings: { 'workbench.colorTheme': 'Light Modern', 'debug.toolBarLocation': 'docked' },
      files: {
        'hplsql-site.xml': siteXml({ 'hplsql.conn.default': 'local', 'hplsql.conn.dw': dw }),
        'load.hplsql': LOAD,
        'change.hplsql': CHANGE,
        'crash.hplsql': "HOST 'sh crash.sh';",
        'crash.sh': 'kill -9 $PPID',
      },
    });
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') await code.screenshot(`debug-failed-${task.id}`);
  });
  afterAll(async () => {
    await code?.close();
    await sandbox?.close();
  });

  const press = (key: string) => code.page.keyboard.press(key);
  const editor = () => code.page.locator('.editor-instance .view-lines');
  const variable = (text: RegExp) => code.page.locator('.debug-variables .monaco-list-row').filter({ hasText: text });
  const frame = (text: RegExp) => code.page.locator('.debug-call-stack .monaco-list-row').filter({ hasText: text });
  const said = (text: string | RegExp) => code.page.locator('.repl .monaco-list-row').filter({ hasText: text }).last();
  /** VS Code may leave the first scope closed when the view opens just as the script stops. */
  const local = async (text: RegExp) => {
    await vi.waitFor(async () => {
      if ((await variable(/^Locals/).getAttribute('aria-expanded')) === 'false') await variable(/^Locals/).click();
      await variable(text).waitFor({ timeout: 3000 });
    }, 45_000);
    return variable(text);
  };
  const ended = () => code.page.locator('.statusbar.debugging').waitFor({ state: 'detached' });

  it('F5 stops at a breakpoint, with no launch.json, and shows the SQL and the row', async () => {
    await code.open('load.hplsql');
    await editor().getByText('with_tax').last().click();
    await press('F9');
    await code.page.locator('.codicon-debug-breakpoint').first().waitFor();
    await press('F5');
    await (await local(/sale.*id: 1, customer: 'Acme', amount: 10.50/)).click();
    await variable(/^customer.*'Acme'/).waitFor();
    await said('local> SELECT * FROM orders ORDER BY id').waitFor();
    await said(/-- 2 rows changed, \d/).waitFor();
  });

  it('steps in, hovers, sets a value and runs a statement in the console', async () => {
    await press('F11');
    await frame(/with_tax.*load.hplsql.*5:3/).waitFor();
    await variable(/^sale/).waitFor({ state: 'detached' });
    await variable(/^amount.*10.50/)
      .locator('.value')
      .dblclick();
    await code.page.locator('.debug-variables input').fill('100.0');
    await press('Enter');
    await variable(/^amount.*100.0/).waitFor();

    await code.page.locator('.repl-input-wrapper .view-lines').click();
    await code.page.keyboard.insertText('SELECT customer FROM orders WHERE amount < 15;');
    await press('Enter');
    await said('local> SELECT customer FROM orders WHERE 100.0 < 15').waitFor();
    await code.page.locator('.repl-input-wrapper .view-lines').click();
    await code.page.keyboard.insertText('amount + 1;');
    await press('Enter');
    await said('101.0').waitFor();

    await editor().locator('.view-line', { hasText: 'RETURN amount' }).getByText('amount').hover();
    await code.page.locator('.debug-hover-widget').getByText('100.0').first().waitFor();
    await code.screenshot('debug-light');
  });

  it('stops on an uncaught error', async () => {
    await code.page
      .locator('.debug-breakpoints .monaco-list-row', { hasText: 'load.hplsql' })
      .getByRole('checkbox')
      .click();
    await code.setTheme('Dark Modern');
    await press('F5');
    await code.page.locator('.exception-widget').getByText('Division by zero.').waitFor();
    await said('Total: 144.0').waitFor();
    await code.screenshot('debug-dark');
    await press('F5');
    await said('The script failed.').waitFor();
    await ended();
  });

  it("uses the status bar's profile, asks before changing production, and reports the rollback", async () => {
    await code.open('change.hplsql');
    await code.page.locator('.statusbar-item').filter({ hasText: 'local' }).last().click();
    await code.pick(/^dw/);
    await code.page.locator('.statusbar-item').filter({ hasText: 'dw' }).first().waitFor();
    await code.page.locator('.editor-actions').getByRole('button', { name: 'Debug Script' }).click();
    await code.dialog.getByText('Run change.hplsql on dw?').waitFor();
    await code.dialog.getByText(`127.0.0.1:${sandbox.port}`).waitFor();
    expect(sent).toEqual([]);
    await code.dialog.getByRole('button', { name: 'Run', exact: true }).click();
    await said('1 row changed').waitFor();
    await press('F6');
    await frame(/change.hplsql.*3:/).waitFor();
    await press('Shift+F5');
    await code.notification('The open transaction of change.hplsql on dw was rolled back').waitFor();
    await code.screenshot('debug-rollback');
    await expect.poll(() => sent.findLast((sql) => /DELETE|COMMIT|ROLLBACK/i.test(sql))).toMatch(/ROLLBACK/i);
    expect(await code.page.locator('body').innerText()).not.toContain(sandbox.password);
  });

  it("says so when the debugger's process dies, and only then", async () => {
    await ended();
    await code.open('crash.hplsql');
    await press('F5');
    await code.notification('The process that debugged crash.hplsql ended').waitFor();
    // One about an earlier session would have come before this, and errors stay in the list.
    await code.command('Notifications: Show Notifications');
    const notices = code.page.locator('.notifications-center .notification-list-item-message');
    await expect
      .poll(() => notices.filter({ hasText: 'The process that debugged' }).allTextContents())
      .toEqual([expect.stringContaining('crash.hplsql')]);
  });
});
