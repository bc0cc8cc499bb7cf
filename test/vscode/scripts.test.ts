/** Running scripts and reading their results. The tests are one story, and build on each other. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Locator } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { hasVsCode, launch } from './support/launch';
import type { Workbench } from './support/workbench';

const GRID = `SELECT * FROM (VALUES
  (10, N'<img src=x onerror=alert(1)>', CAST(12.50 AS decimal(9,2))),
  (9, N'', NULL),
  (100, NULL, -3),
  (2, N'=1+1', 0.1),
  (3, N'{"long": "${'x'.repeat(400)}", "end": true}', 7)
) AS t (id, note, amount);
SELECT value FROM GENERATE_SERIES(1, 200000);
PRINT 'done';`;

const site = (definition: string) =>
  `<configuration><property><name>hplsql.conn.default</name><value>dw</value></property><property><name>hplsql.conn.dw</name><value>${definition}</value></property></configuration>`;

describe.skipIf(!hasVsCode)('scripts', () => {
  let code: Workbench;
  let sandbox: Sandbox;
  let page: Locator;
  const sent: string[] = [];

  beforeAll(async () => {
    sandbox = await startSandbox();
    sandbox.onBatch(({ sql }) => sent.push(sql));
    const { port, user, password } = sandbox;
    const url = `jdbc:sqlserver://127.0.0.1:${port};databaseName=Sample;trustServerCertificate=true`;
    const live = { name: 'Live', server: `127.0.0.1,${port}`, database: 'Sample', signIn: 'sqlLogin', user };
    code = await launch({
      settings: {
        'workbench.colorTheme': 'Dark Modern',
        'editor.autoClosingQuotes': 'never',
        'editor.autoClosingBrackets': 'never',
        'etlops.connections': [{ ...live, trustServerCertificate: true }],
        'etlops.hplsql.siteFile': 'site.xml',
      },
      files: {
        'site.xml': site(`com.microsoft.sqlserver.jdbc.SQLServerDriver;${url};${user};${password}`),
        'grid.sql': GRID,
        'crash.sh': 'kill -9 $PPID',
        'try.sql': '',
        'try.hplsql': '',
      },
    });
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(async () => {
    await code?.close();
    await sandbox?.close();
  });

  const press = async (...keys: string[]) => {
    for (const key of keys) await code.page.keyboard.press(key);
  };
  const statusItem = (text: string) => code.page.locator('.statusbar-item').filter({ hasText: text });
  const choose = (name: string) => code.dialog.getByRole('button', { name, exact: true }).click();
  const clipboard = () => code.page.evaluate(() => navigator.clipboard.readText());
  const messages = () => page.locator('.message').allTextContents();
  const cell = (n: number, column: number) => page.locator(`.slick-row[data-row="${n - 1}"] .l${column}`);
  const ids = () => Promise.all([1, 2, 3].map((n) => cell(n, 1).textContent()));

  let lastRun: string | null = null;
  /** Waits for the next run to reach this outcome. */
  async function outcome(expected = 'succeeded') {
    page ??= await code.webview('results');
    const status = page.locator(`.status[data-outcome]:not([data-outcome="running"]):not([data-run="${lastRun}"])`);
    expect(await status.getAttribute('data-outcome')).toBe(expected);
    lastRun = await status.getAttribute('data-run');
  }

  async function run(text: string) {
    await statusItem('Running').waitFor({ state: 'hidden' });
    await code.page
      .locator('.editor-instance .view-lines')
      .first()
      .click({ position: { x: 700, y: 5 } });
    await code.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await press('Control+A', 'Control+V');
    await code.page
      .locator('.view-line', { hasText: text.split('\n').at(-1)!.slice(0, 20) })
      .first()
      .waitFor();
    await press('Control+Shift+Enter');
  }

  it('asks which profile, and keeps variables until a reset', async () => {
    await code.open('try.hplsql');
    await statusItem('Choose Profile').waitFor();
    await run('DECLARE n INT = 41;');
    await code.quickPickRow('production').waitFor();
    await code.pick('local');
    await outcome();
    await run('PRINT n + 1;');
    await outcome();
    await expect.poll(messages).toEqual(['42']);
    await statusItem('local').click();
    await code.pick('Reset Session');
    await statusItem('starts a new session').waitFor();
    await run('PRINT n + 2;');
    await outcome('failed');
  });

  it('fetches no file for its page, not even the font of the icons', async () => {
    const loaded = await page.evaluate(async () => ({
      fonts: (await document.fonts.load('16px codicon')).length,
      fetched: performance.getEntriesByType('resource').map(({ name }) => name),
    }));
    expect(loaded).toEqual({ fonts: 1, fetched: [] });
  });

  it('cancels an endless loop', async () => {
    await run("WHILE 1 = 1 LOOP PRINT 'again'; END LOOP;");
    await page.getByText('earlier messages are not shown').waitFor();
    await page.getByRole('button', { name: 'Cancel the script' }).click();
    await outcome('cancelled');
  });

  it('outlives a crash of the process that runs scripts', async () => {
    await run("HOST 'sh crash.sh';");
    await outcome('unknown');
    await code.notification('The process that ran try.hplsql ended').waitFor();
    await code.clearNotifications();
    await run('PRINT 1;');
    await choose('Run in a New Session');
    await outcome();
  });

  it('shows SQL without sending it, and asks before a write to a profile', async () => {
    await statusItem('local').click();
    await code.pick('dw');
    await statusItem('dw · production').waitFor();
    await run("DECLARE r STRING = 'none';\nDELETE FROM Staging1 WHERE Value = r;");
    await code.dialog.getByText(`127.0.0.1:${sandbox.port}`).waitFor();
    await choose('Cancel');
    await outcome('cancelled');
    await code.command('ETL Ops: Show SQL');
    await outcome();
    await expect
      .poll(messages)
      .toEqual([expect.stringMatching(/try\.hplsql:2 -- dw\nDELETE FROM Staging1 WHERE Value = N?'none';/)]);
    expect(sent).toEqual([]);
  });

  it('runs a procedure from its CodeLens', async () => {
    await code.open('hplsql/set_message.hplsql');
    await code.page.locator('.codelens-decoration a', { hasText: 'Run with arguments' }).click();
    await code.pick('local');
    await code.answer('name STRING', "O'Neil");
    await outcome();
    await expect.poll(messages).toEqual(["result = Hello, O'Neil!"]);
  });

  it('shows rows as text, with types, and NULL unlike empty text', async () => {
    await code.open('grid.sql');
    await code.page.getByRole('button', { name: /^Run Script/ }).click();
    await code.pick('Sandbox');
    await outcome();
    await expect
      .poll(() => page.getByRole('tab').allTextContents())
      .toEqual(['Result 1 5', 'Result 2 200,000', 'Messages 3']);
    await expect.poll(() => cell(1, 2).textContent()).toBe('<img src=x onerror=alert(1)>');
    expect([await cell(2, 2).textContent(), await cell(3, 2).locator('.null').textContent()]).toEqual(['', 'NULL']);
    expect(await page.locator('.heading').first().textContent()).toBe('idint');
  });

  it('sorts, selects, copies and opens a value from the keyboard', async () => {
    await page.getByRole('button', { name: 'Export as JSON' }).focus();
    await press('Tab', 's');
    await expect.poll(ids).toEqual(['2', '3', '9']);
    await press('ArrowRight', 'Shift+ArrowRight', 'Control+C');
    await expect.poll(clipboard).toBe("'=1+1\t0.10");
    await press('Shift+ArrowDown');
    await code.screenshot('results-dark');
    await cell(2, 2).click();
    await press('Enter');
    await code.page.locator('.tab.active', { hasText: 'note, row 2.json' }).waitFor();
    await code.command('View: Close Editor');
  });

  it('filters and exports', async () => {
    await page.locator('.slick-header-column', { hasText: 'id' }).first().click();
    await expect.poll(ids).toEqual(['100', '10', '9']);
    await page.getByRole('searchbox').fill('=1');
    await page.getByText('1 of 5 rows match').waitFor();
    await page.getByRole('button', { name: 'Export as CSV' }).click();
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
    await code.notification('Saved 1 row to grid.csv').waitFor();
    expect(readFileSync(path.join(code.workspace, 'grid.csv'), 'utf8')).toBe(
      "\ufeffid,note,amount\r\n2,'=1+1,0.10\r\n",
    );
    await code.clearNotifications();
    await page.getByRole('searchbox').fill('');
  });

  it('reaches the end of a long result, and follows the theme', async () => {
    await page.getByRole('tab', { name: 'Result 2' }).click();
    await cell(1, 1).click();
    await press('Control+End');
    await expect.poll(() => cell(200000, 1).textContent()).toBe('200000');
    await page.getByRole('tab', { name: 'Result 1' }).click();
    for (const [theme, name] of [
      ['Dark High Contrast', 'contrast'],
      ['Light Modern', 'light'],
    ] as const) {
      await code.setTheme(theme);
      await cell(2, 1).click();
      await press('Shift+ArrowRight');
      await code.screenshot(`results-${name}`);
    }
  });

  it('runs only the statement at the cursor, and links an error to its line', async () => {
    await code.open('try.sql');
    await run("PRINT 'first'\nGO\nSELECT * FROM missing\nGO\nPRINT 'last'");
    await code.pick('Live');
    await code.answer('assword', sandbox.password);
    await outcome('failed');
    await page.getByText('1 later batch was not run').waitFor();
    await code.screenshot('results-error');
    await page.getByRole('link', { name: 'try.sql:3' }).click();
    await statusItem('Ln 3, Col 1').waitFor();
    await press('Control+End', 'Control+Enter');
    await outcome();
    await expect.poll(messages).toEqual(['last']);
    await press('Control+Home', 'Shift+End', 'Control+Enter');
    await outcome();
    await expect.poll(messages).toEqual(['first']);
  });

  it('asks for values, and offers them again', async () => {
    await run('SELECT ? + 1 AS answer');
    await code.pick(/^int/);
    await code.answer('?1 int', '4.1');
    await code.quickInput.getByText('takes a whole number').waitFor();
    await code.answer('?1 int', '41');
    await outcome();
    await press('Control+Shift+Enter');
    await code.quickInput.filter({ hasText: '?1 int', visible: true }).waitFor();
    await code.screenshot('results-values');
    await press('Enter');
    await outcome();
    await expect.poll(() => cell(1, 1).textContent()).toBe('42');
  });

  it("runs the server's procedure with a default and an OUTPUT parameter", async () => {
    await statusItem('Live').click();
    await code.pick('Sandbox');
    await statusItem('Sandbox').waitFor();
    await run('CREATE PROC twice @n int, @by int = 2, @out int OUTPUT AS SET @out = @n * @by; RETURN 7');
    await outcome();
    await code.page.locator('.codelens-decoration a', { hasText: 'Run with arguments' }).click();
    await code.answer('@n int', '21');
    await code.answer('@by int', '');
    await code.quickInput.filter({ hasText: '@out int OUTPUT' }).getByRole('button', { name: 'NULL' }).click();
    await outcome();
    await expect.poll(() => page.locator('.slick-cell').allTextContents()).toEqual(['1', '7', '42']);
  });

  it('commits from the status bar', async () => {
    await run('BEGIN TRAN; BEGIN TRAN; DELETE dbo.work_queue WHERE work_id > 2');
    await outcome();
    await statusItem('Transaction open').click();
    await choose('Commit');
    await statusItem('Transaction open').waitFor({ state: 'hidden' });
    await code.command('ETL Ops: Reset Session');
    await statusItem('starts a new session').waitFor();
    await run('SELECT COUNT(*) FROM dbo.work_queue');
    await expect.poll(() => cell(1, 1).textContent()).toBe('2');
    await outcome();
    await statusItem('Sandbox').click();
    await code.pick('Live');
    await statusItem('Live').waitFor();
    await run('PRINT 1');
    await outcome();
  });

  it('asks before a write to production, and about its transaction on closing', async () => {
    await statusItem('Live · Sample · production').waitFor();
    await run('BEGIN TRAN; DELETE dbo.work_queue');
    await code.dialog.getByText(`127.0.0.1,${sandbox.port}`).waitFor();
    await code.screenshot('results-production');
    await choose('Cancel');
    await run('BEGIN TRAN; DELETE dbo.work_queue');
    await choose('Run, and Mark as Not Production');
    await outcome();
    // The one that was refused would have come before this.
    await expect.poll(() => sent.filter((sql) => sql.includes('DELETE'))).toHaveLength(1);
    await statusItem('Transaction open in try.sql').waitFor();
    await press('Control+S');
    await code.command('View: Close Editor');
    await choose('Roll Back');
    await statusItem('Transaction open').waitFor({ state: 'hidden' });
    await page.getByText('grid.sql on Sandbox').waitFor();
    lastRun = await page.locator('.status').getAttribute('data-run');
    await expect.poll(() => sent).toContain('ROLLBACK;');
  });

  it('does not leave a lost session unasked', async () => {
    await code.open('try.sql');
    await run('BEGIN TRAN; SELECT COUNT(*) FROM dbo.work_queue');
    await outcome();
    await expect.poll(() => cell(1, 1).textContent()).toBe('9');
    await sandbox.dropConnections();
    await run('BEGIN TRAN; DELETE dbo.work_queue');
    await code.dialog.getByText('Its open transaction was rolled back').waitFor();
    await choose('Run in a New Session');
    await outcome();
  });

  it('reports the rollback after a reload', async () => {
    await statusItem('Transaction open').waitFor();
    await press('Control+S');
    await code.command('Developer: Reload Window');
    await code.notification('The open transaction of try.sql on Live was rolled back').waitFor();
  });
});
