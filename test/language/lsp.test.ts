import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CancellationTokenSource, FileChangeType, LSPErrorCodes } from 'vscode-languageserver';
import { Method } from '../../core/language/protocol';
import { uriOf } from '../../core/workspace/scripts';
import { dist } from '../support/paths';
import { LspClient } from './lsp-client';
import { folderWith, GET_WORK, SET_MESSAGE, site } from './support';

async function start(files, options?, capabilities?) {
  const folder = folderWith(files);
  const client = new LspClient([path.join(dist, 'etlops.js'), 'lsp', '--stdio']);
  onTestFinished(async () => expect(await client.stop()).toBe(0));
  await client.initialize(folder, options, capabilities);
  await client.connection.sendRequest('workspace/symbol', { query: '' });
  const uri = (name) => uriOf(path.join(folder, name));
  const labels = async (name, offset?) => (await client.complete(uri(name), offset)).map(({ label }) => label);
  const codes = (name, expected) =>
    client.diagnostics(uri(name), (list) => list.map(({ code }) => code).join() === expected);
  return { client, folder, uri, labels, codes };
}

describe('etlops lsp --stdio', () => {
  it('serves both languages from files as Windows saves them', async () => {
    const { client, uri, labels } = await start({
      'база/Get Work.SQL': Buffer.from(
        `\ufeff${GET_WORK.replaceAll('\n', '\r\n').replace('The group', 'Группа')}`,
        'utf16le',
      ),
      'set_message.sql': `\ufeff${SET_MESSAGE}`,
      'latin.sql': Buffer.from([0xe9]),
      'node_modules/x/copy.sql': 'CREATE PROC sp_get_work @stale int AS RETURN',
    });
    await client.open(uri('a.sql'), 'sql', '-- 😀\r\n');
    await client.edit(uri('a.sql'), 7, 'EXEC dbo.sp_get_work ');
    expect((await labels('a.sql')).slice(0, 4)).toEqual(['@group', '@work_id', '@assignment', 'All parameters']);
    const help = await client.ask('textDocument/signatureHelp', uri('a.sql'));
    expect(help.signatures[0].parameters[0].documentation).toBe('Группа to get');
    expect(await client.ask('textDocument/definition', uri('a.sql'), 20)).toMatchObject([
      { uri: uri('база/Get Work.SQL') },
    ]);

    await client.open(uri('b.hplsql'), 'hplsql', 'INCLUDE set_message.sql\nCALL set_message(');
    expect((await labels('b.hplsql')).slice(0, 2)).toEqual(['name', 'result']);
    expect(client.capabilities.codeLensProvider).toBeUndefined();
  });

  it('completes in a long script straight after edits in several places', async () => {
    const { client, uri, labels } = await start({});
    const half = 'PRINT 1;\r\n'.repeat(1500);
    await client.open(uri('a.sql'), 'sql', `DECLARE @old int;\r\n${half}GO\r\nDECLARE @second int;\r\n${half}`);
    await client.diagnostics(uri('a.sql'));
    const padding = 'PRINT 2;\r\n'.repeat(50);
    const offset = 19 + padding.length + half.length;
    await client.edit(uri('a.sql'), 19, padding);
    await client.edit(uri('a.sql'), offset, 'PRINT @\r\n');
    const variables = async () => (await labels('a.sql', offset + 7)).filter((label) => /^@\w/.test(label));
    expect(await variables()).toEqual(['@old']);
    await client.edit(uri('a.sql'), 9, 'new', 3);
    expect(await variables()).toEqual(['@new']);
  });

  it('answers every request that it declares', async () => {
    const { client, uri } = await start({ 'lib.sql': SET_MESSAGE });
    const text = "INCLUDE lib.sql\nDECLARE str STRING;\nBEGIN\n  CALL set_message('a', stt);\n  PRINT strr;\nEND;\n";
    const script = uri('a.hplsql');
    await client.open(script, 'hplsql', text);
    const range = { start: { line: 0, character: 0 }, end: { line: 6, character: 0 } };
    const ask = (method, more?) =>
      client.ask(`textDocument/${method}`, script, text.indexOf('set_message'), { range, ...more });
    expect((await ask('hover')).contents.value).toContain('OUT result STRING');
    expect(await ask('references', { context: { includeDeclaration: true } })).toHaveLength(2);
    expect((await ask('prepareRename')).placeholder).toBe('set_message');
    expect(Object.keys((await ask('rename', { newName: 'greet' })).changes)).toEqual([script, uri('lib.sql')]);
    await expect(ask('rename', { newName: 'a b' })).rejects.toThrow('a b is not a valid name');
    expect((await ask('documentSymbol')).map(({ name }) => name)).toEqual(['str']);
    expect(await ask('foldingRange')).toHaveLength(1);
    expect(await ask('documentLink')).toMatchObject([{ target: uri('lib.sql') }]);
    expect((await ask('inlayHint')).map(({ label }) => label)).toEqual(['name:', 'result:']);
    expect((await ask('semanticTokens/full')).data).toHaveLength(10);
    expect((await ask('codeAction', { context: { diagnostics: [] } }))[0].title).toBe('Change to str');
    expect(await client.connection.sendRequest('workspace/symbol', { query: 'message' })).toHaveLength(1);
  });

  it('follows edits, the disk and the settings', async () => {
    const { client, folder, uri, codes } = await start({ 'db/p.sql': 'CREATE PROC p @a int AS RETURN' });
    const changed = (...changes) =>
      client.connection.sendNotification('workspace/didChangeWatchedFiles', {
        changes: changes.map(([name, type]) => ({ uri: uri(name), type })),
      });
    await client.open(uri('a.sql'), 'sql', 'EXEC p');
    await codes('a.sql', 'missing-parameter');

    await client.open(uri('db/p.sql'), 'sql', 'CREATE PROC p @a int AS RETURN');
    await client.edit(uri('db/p.sql'), 20, ' = 1');
    await codes('a.sql', '');
    await client.connection.sendNotification('textDocument/didClose', { textDocument: { uri: uri('db/p.sql') } });
    await codes('a.sql', 'missing-parameter');

    renameSync(path.join(folder, 'db'), path.join(folder, 'moved'));
    await changed(['db', FileChangeType.Deleted], ['moved', FileChangeType.Created]);
    await client.connection.sendRequest('workspace/symbol', { query: '' });
    expect(await client.ask('textDocument/definition', uri('a.sql'))).toMatchObject([{ uri: uri('moved/p.sql') }]);
    rmSync(path.join(folder, 'moved/p.sql'));
    await changed(['moved/p.sql', FileChangeType.Deleted]);
    await codes('a.sql', '');
    writeFileSync(path.join(folder, 'new.sql'), 'CREATE PROC p @b int AS RETURN');
    await changed(['new.sql', FileChangeType.Created]);
    await codes('a.sql', 'missing-parameter');

    const etlops = { diagnostics: { disabled: ['missing-parameter'] } };
    await client.connection.sendNotification('workspace/didChangeConfiguration', { settings: { etlops } });
    await codes('a.sql', '');
  });

  it('gives our own client run buttons, and tells it of HPL/SQL in a .sql file', async () => {
    const { client, uri } = await start({}, { etlopsClient: true });
    const told = new Promise((resolve) => client.connection.onNotification(Method.looksLikeHplsql, resolve));
    await client.open(uri('a.sql'), 'sql', 'SELECT 1\nSELECT 2');
    expect(await client.ask('textDocument/codeLens', uri('a.sql'))).toHaveLength(3);
    expect((await client.ask(Method.statementAt, uri('a.sql'))).start.line).toBe(1);

    await client.open(uri('b.sql'), 'sql', SET_MESSAGE);
    expect(await told).toEqual({ uri: uri('b.sql') });
    expect(await client.diagnostics(uri('b.sql'))).toEqual([]);
    expect(await client.ask('textDocument/codeLens', uri('b.sql'))).toEqual([]);
    expect(await client.ask(Method.statementAt, uri('b.sql'), 0)).toBeNull();

    await client.connection.sendNotification('workspace/didChangeConfiguration', {
      settings: { etlops: { tsql: { basics: 'off' } } },
    });
    expect(await client.ask('textDocument/codeLens', uri('a.sql'))).toEqual([]);
  });

  it('follows the workspace folders, each with its own site file, and passes over skipped ones', async () => {
    const other = folderWith({ 'p.sql': 'CREATE PROC p @a int AS RETURN', 'conf/site.xml': site('far') });
    const settings = { hplsql: { siteFile: 'near.xml', siteFiles: { [uriOf(other)]: 'conf/site.xml' } } };
    const capabilities = { workspace: { workspaceFolders: true } };
    const { client, folder, uri, codes, labels } = await start(
      { 'near.xml': site('near') },
      { settings },
      capabilities,
    );
    const change = (event) =>
      client.connection.sendNotification('workspace/didChangeWorkspaceFolders', {
        event: { added: [], removed: [], ...event },
      });
    await client.open(uri('a.sql'), 'sql', 'EXEC p');
    await change({ added: [{ uri: `${uriOf(other)}/`, name: 'other' }] });
    await codes('a.sql', 'missing-parameter');
    const far = uriOf(path.join(other, 'b.hplsql'));
    for (const script of [far, uri('b.hplsql')]) await client.open(script, 'hplsql', 'MAP OBJECT t AT ');
    expect([(await client.complete(far))[0].label, (await labels('b.hplsql'))[0]]).toEqual(['far', 'near']);
    await change({ removed: [{ uri: uriOf(other), name: 'other' }] });
    await codes('a.sql', '');

    mkdirSync(path.join(folder, 'obj'));
    writeFileSync(path.join(folder, 'obj/copy.sql'), 'CREATE PROC copy AS RETURN');
    const changes = [{ uri: uri('obj'), type: FileChangeType.Created }];
    await client.connection.sendNotification('workspace/didChangeWatchedFiles', { changes });
    expect(await client.connection.sendRequest('workspace/symbol', { query: 'copy' })).toEqual([]);
  });

  it('gives up a request that is cancelled, or whose text changes while it waits', async () => {
    const { client } = await start({}, { etlopsClient: true });
    const task = 'etlops-task:/a.dtsx/One.sql';
    // The server asks this in the middle of each request about a task's SQL.
    let meanwhile;
    client.connection.onRequest(Method.taskMappings, async () => (await meanwhile?.(), null));
    await client.open(task, 'sql', 'DECLARE @a int; PRINT @a');
    await client.diagnostics(task);
    const rename = { textDocument: { uri: task }, position: { line: 0, character: 9 }, newName: '@b' };
    const cancellation = new CancellationTokenSource();
    meanwhile = () => cancellation.cancel();
    await expect(
      client.connection.sendRequest('textDocument/rename', rename, cancellation.token),
    ).rejects.toMatchObject({
      code: LSPErrorCodes.RequestCancelled,
    });
    meanwhile = () => ((meanwhile = undefined), client.edit(task, 0, '\n'));
    await expect(client.connection.sendRequest('textDocument/rename', rename)).rejects.toMatchObject({
      code: LSPErrorCodes.ContentModified,
    });
  });

  it('answers a plain editor in the forms that it takes, and outlives its refusals', async () => {
    const capabilities = {
      textDocument: { hover: { contentFormat: ['plaintext'] }, documentSymbol: {}, signatureHelp: {} },
      workspace: { didChangeWatchedFiles: { dynamicRegistration: true }, inlayHint: { refreshSupport: true } },
    };
    const { client, uri, codes } = await start({}, undefined, capabilities);
    await client.open(uri('a.sql'), 'sql', '-- *Loads*\nCREATE PROC p @a int AS RETURN\nGO\nEXEC p ');
    await codes('a.sql', 'missing-parameter');
    const ask = (method, offset?, more?) => client.ask(`textDocument/${method}`, uri('a.sql'), offset, more);
    expect((await ask('hover', 23)).contents).toEqual({ kind: 'plaintext', value: 'PROCEDURE p\n  @a int\n\nLoads' });
    expect(await ask('documentSymbol')).toMatchObject([
      { name: 'p', location: { uri: uri('a.sql') } },
      { name: '@a', containerName: 'p' },
    ]);
    expect((await ask('signatureHelp')).signatures[0].parameters).toEqual([{ label: '@a int' }]);
    const range = { start: { line: 3, character: 0 }, end: { line: 3, character: 99 } };
    const actions = (only) => ask('codeAction', 0, { range, context: { diagnostics: [], only } });
    expect([(await actions(['quickfix'])).length > 0, await actions(['source'])]).toEqual([true, []]);
    expect(client.capabilities.renameProvider).toBe(true);
  });

  it('completes from files while the database never answers', async () => {
    const { client, uri } = await start({ 'work.sql': GET_WORK }, { etlopsClient: true });
    client.connection.onRequest(Method.metadata, () => new Promise(() => {}));
    await client.open(uri('a.sql'), 'sql', 'EXEC sp_get_work ');
    const list = await client.ask('textDocument/completion', uri('a.sql'));
    expect([list.items[0].label, list.isIncomplete]).toEqual(['@group', true]);
  });
});
