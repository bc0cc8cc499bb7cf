import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { SET_MESSAGE } from '../language/support';
import { hasVsCode, launch } from './support/launch';
import type { Workbench } from './support/workbench';

const editorText = async (code) =>
  (await code.page.locator('.editor-instance .view-lines').innerText()).replaceAll('\u00a0', ' ');

describe.skipIf(!hasVsCode)('editing', () => {
  let code: Workbench;
  beforeAll(async () => {
    const files = { 'call.sql': '', 'catalog.sql': '', 'call.hplsql': '', 'hive [old]/greet.sql': SET_MESSAGE };
    code = await launch({ files });
  });
  afterEach(({ task }) => (task.result?.state === 'fail' ? code.screenshot(`failed-${task.name}`) : undefined));
  afterAll(() => code?.close());

  it('shows the parameters of a T-SQL procedure, and writes the whole call', async () => {
    await code.open('call.sql');
    await code.page.keyboard.type('EXEC dbo.sp_get_work ');
    await code.suggestion(/@work_id.*int = NULL\s*OUTPUT/i);
    await code.page.keyboard.press('Control+Shift+Space');
    await code.page.locator('.parameter-hints-widget .parameter.active', { hasText: '@group' }).waitFor();
    await code.screenshot('parameters');
    await (await code.suggestion('All parameters')).click();
    await expect.poll(() => editorText(code)).toMatch(/DECLARE @work_id int;.*@work_id = @work_id OUTPUT/is);
  });

  it('offers the folders and projects of the live catalog', async () => {
    await code.open('catalog.sql');
    await code.page.keyboard.type('EXEC SSISDB.catalog.create_execution @folder_name = ');
    await (await code.suggestion('Samples')).click();
    await code.page.keyboard.type(', @project_name = ');
    await (await code.suggestion('Staging')).click();
    await expect.poll(() => editorText(code)).toContain("@folder_name = N'Samples', @project_name = N'Staging'");
  });

  it('shows the parameters of an HPL/SQL procedure', async () => {
    await code.open('call.hplsql');
    await code.page.keyboard.type('CALL set_message(');
    await code.suggestion(/result\s+STRING.*OUT/);
    await code.screenshot('parameters-hplsql');
    await code.page.keyboard.press('Escape');
  });

  it('offers to treat a folder of .sql files as HPL/SQL', async () => {
    await code.showSidebar();
    await code.command('Go to Symbol in Workspace...');
    await code.quickInput.locator('.quick-input-box input').fill('#set_message');
    await code.pick('greet.sql');
    await code.notification('looks like HPL/SQL').getByRole('button', { name: 'All .sql Files' }).click();
    await code.page.locator('#status\\.editor\\.mode', { hasText: 'HPL/SQL' }).waitFor();
    const settings = () => readFileSync(path.join(code.workspace, '.vscode/settings.json'), 'utf8');
    await expect.poll(settings).toContain('"**/hive [[]old]/*.sql": "hplsql"');
  });
});

describe.skipIf(!hasVsCode)('beside the mssql extension', () => {
  let code: Workbench;
  let standIn: string;
  beforeAll(async () => {
    standIn = mkdtempSync(path.join(tmpdir(), 'etlops-mssql-'));
    const manifest = { name: 'mssql', publisher: 'ms-mssql', version: '1.0.0', engines: { vscode: '^1.100.0' } };
    writeFileSync(path.join(standIn, 'package.json'), JSON.stringify(manifest));
    code = await launch({ extensions: [standIn], files: { 'try.sql': 'PRINT @nobody;\nSELECT 1;\nSELECT FROM;\n' } });
  });
  afterAll(async () => {
    await code?.close();
    rmSync(standIn, { recursive: true });
  });

  it('leaves syntax errors and run buttons to it', async () => {
    await code.open('try.sql');
    await code.page.locator('.squiggly-warning').waitFor();
    // The buttons of a file that is opened later are asked for later, so by then this one would have its own.
    await code.command('View: Split Editor Right');
    await code.open('hplsql/functions.hplsql');
    await code.page.locator('.monaco-editor[data-uri$=".hplsql"] .codelens-decoration a').first().waitFor();
    const script = code.page.locator('.monaco-editor[data-uri$="try.sql"]');
    await script.locator('.squiggly-warning').waitFor();
    expect(await script.locator('.squiggly-error, .codelens-decoration a').count()).toBe(0);
  });
});
