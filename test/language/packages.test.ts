import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FileChangeType } from 'vscode-languageserver';
import { Method } from '../../core/language/protocol';
import { readPackage } from '../../core/packages/package';
import { mappingsOf } from '../../core/packages/sql/mappings';
import { uriOf } from '../../core/workspace/scripts';
import { packageOf, packageTask, parameter, projectOf, sqlTask } from '../packages/writing';
import { dist } from '../support/paths';
import { LspClient } from './lsp-client';
import { applyEdits, folderWith, GET_WORK } from './support';

const ALL = { start: { line: 0, character: 0 }, end: { line: 9999, character: 0 } };

async function start(files) {
  const folder = folderWith(files);
  const client = new LspClient([path.join(dist, 'etlops.js'), 'lsp', '--stdio']);
  onTestFinished(async () => expect(await client.stop()).toBe(0));
  const asked = [];
  client.connection.onRequest(Method.metadata, (query) => (asked.push(query), null));
  await client.initialize(folder, { etlopsClient: true });
  const uri = (name) => uriOf(path.join(folder, name));
  const codes = (at, expected) => client.diagnostics(at, (list) => list.map(({ code }) => code).join() === expected);
  const save = (name, text) => {
    if (text === undefined) rmSync(path.join(folder, name));
    else writeFileSync(path.join(folder, name), text);
    const type = text === undefined ? FileChangeType.Deleted : FileChangeType.Changed;
    return client.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: [{ uri: uri(name), type }],
    });
  };
  return { client, uri, codes, save, asked };
}

it('checks packages that are not open, again when a procedure changes, and without a database', async () => {
  const { uri, codes, save, asked } = await start({ 'a.dtsx': packageOf(sqlTask('oledb', 'EXEC mark ?, ?', ['0 a'])) });
  await codes(uri('a.dtsx'), 'unbound-marker');
  await save('mark.sql', 'CREATE PROC mark @id int AS RETURN');
  await codes(uri('a.dtsx'), 'unbound-marker,too-many-arguments');
  await save('a.dtsx', '<DTS:Executable>');
  await codes(uri('a.dtsx'), 'unreadable');
  await save('a.dtsx', undefined);
  await codes(uri('a.dtsx'), '');
  expect(asked).toEqual([]);
});

it('compares an open package with the database', async () => {
  const { client, uri, codes } = await start({});
  const answers = {
    objects: {
      database: 'Sample',
      defaultSchema: 'dbo',
      objects: [{ id: 1, schema: 'dbo', name: 'mark', kind: 'procedure' }],
    },
    routine: { parameters: [] },
  };
  client.connection.onRequest(Method.metadata, ({ kind }) => answers[kind]);
  await client.open(uri('a.dtsx'), 'xml', packageOf(sqlTask('oledb', 'EXEC mark ?', ['0 a'])));
  await codes(uri('a.dtsx'), 'too-many-arguments');
});

it('checks a package again when its child or its project changes', async () => {
  const { uri, codes, save } = await start({
    'P.dtproj': projectOf('Parent.dtsx', 'Child 1.dtsx'),
    'Parent.dtsx': packageOf(packageTask('child 1.dtsx', { id: 'User::a' })),
    'Child 1.dtsx': packageOf([]),
  });
  await codes(uri('Parent.dtsx'), 'unknown-package-parameter');
  await save('Child 1.dtsx', packageOf([], { parameters: [parameter('id')] }));
  await codes(uri('Parent.dtsx'), '');
  await save('P.dtproj', projectOf('Parent.dtsx'));
  await codes(uri('Parent.dtsx'), 'unknown-package');
});

it('offers fixes in an open package, inside its SQL and for checkpoints', async () => {
  const text = packageOf(sqlTask('oledb', '-- a < b\nEXEC other ?', ['0 n Output'])).replaceAll('\n', '\r\n');
  const { client, uri, codes } = await start({ 'a.dtsx': '' });
  await client.open(uri('a.dtsx'), 'xml', text);
  await codes(uri('a.dtsx'), 'binding-without-output');
  const actions = await client.ask('textDocument/codeAction', uri('a.dtsx'), 0, {
    range: ALL,
    context: { diagnostics: [] },
  });
  const [output, checkpoints] = actions.map(({ edit }) => applyEdits(text, edit.changes[uri('a.dtsx')]));
  expect(output).toBe(text.replace('other ?', 'other ? OUTPUT'));
  expect(readPackage(Buffer.from(checkpoints), 'a')).toMatchObject({
    checkpoints: { save: true, usage: 'IfExists' },
    executables: [{ failPackageOnFailure: true }],
  });
  await client.edit(uri('a.dtsx'), 0, output, text.length);
  await codes(uri('a.dtsx'), '');
});

it("knows the mappings of a task's SQL document", async () => {
  const content = readPackage(
    Buffer.from(
      packageOf([sqlTask('oledb', '', ['1 n Output', '0 a']), sqlTask('adonet', '', ['group a', '@work_id n Output'])]),
    ),
    'a',
  );
  const [positional, named] = ['etlops-task:/a.dtsx/One.sql?0', 'etlops-task:/a.dtsx/Two.sql?1'];
  const { client, codes } = await start({ 'work.sql': GET_WORK });
  client.connection.onRequest(Method.taskMappings, ({ uri }) =>
    mappingsOf(content, content.executables[uri.at(-1)], { connections: [] }),
  );
  const hints = async (uri) =>
    (await client.ask('textDocument/inlayHint', uri, 0, { range: ALL })).map(
      ({ position, label }) => `${position.character} ${label}`,
    );

  await client.open(positional, 'sql', 'EXEC other ?, ? OUTPUT, ?');
  await codes(positional, 'unbound-marker');
  expect(await hints(positional)).toEqual(['12 User::a (Input)', '15 User::n (Output)', '25 not mapped']);
  expect(await client.complete(positional, 14)).toContainEqual(expect.objectContaining({ label: '? User::n' }));

  await client.open(named, 'sql', 'SELECT @work_id = @group;\nEXEC sp_get_work ');
  await codes(named, '');
  expect(await hints(named)).toEqual(['15 User::n (Output)', '24 User::a (Input)']);
  expect((await client.complete(named, 19)).slice(0, 2)).toMatchObject([
    { label: '@group', labelDetails: { description: 'User::a (Input)' } },
    { label: '@work_id', labelDetails: { description: 'User::n (Output)' } },
  ]);
  const whole = (await client.complete(named)).find(({ label }) => label === 'All parameters');
  expect(whole.textEdit.newText).toContain('@group = @group, @work_id = @work_id OUTPUT');
  expect(whole.additionalTextEdits[0].newText).toBe('DECLARE @assignment NVARCHAR(MAX);\n');
});
