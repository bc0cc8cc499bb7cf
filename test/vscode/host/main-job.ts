import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const extension = vscode.extensions.getExtension('etlops.etlops')!;
const inWorkspace = (file: string) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders![0]!.uri, file);
// Windows' drive letter comes in either case.
const loadedBundles = () =>
  Object.keys(require.cache).filter(
    (file) => file.toLowerCase().startsWith(extension.extensionPath.toLowerCase()) && file !== __filename,
  );

async function eventually<T>(check: () => Promise<T> | T): Promise<T> {
  for (const deadline = Date.now() + 45_000; ; await sleep(100)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

async function openWith(file: string, text: string) {
  await vscode.workspace.fs.writeFile(inWorkspace(file), Buffer.from(text));
  const { document } = await vscode.window.showTextDocument(inWorkspace(file));
  return [document.uri, document.positionAt(text.length)] as const;
}

async function parametersAt(place: readonly [vscode.Uri, vscode.Position]) {
  const { items } = await vscode.commands.executeCommand<vscode.CompletionList>(
    'vscode.executeCompletionItemProvider',
    ...place,
  );
  const help = await vscode.commands.executeCommand<vscode.SignatureHelp | undefined>(
    'vscode.executeSignatureHelpProvider',
    ...place,
  );
  return {
    completions: JSON.stringify(items.map(({ label, detail }) => [label, detail])),
    signature: help?.signatures[0]?.label ?? '',
  };
}

describe('the extension', () => {
  it('activates without loading a driver', async () => {
    await extension.activate();
    assert.deepEqual(
      loadedBundles().map((file) => file.split(/[/\\]/).at(-1)),
      ['extension.js'],
    );
  });

  it('has every command that its manifest names', async () => {
    const registered = await vscode.commands.getCommands();
    const named = JSON.stringify(extension.packageJSON.contributes).match(/(?<="command":"|command:)etlops\.[\w.]+/g)!;
    assert.deepEqual(
      named.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it('knows the parameters of a procedure in the connected database', async () => {
    const place = await openWith('database.sql', 'EXEC dbo.sp_get_work ');
    await eventually(async () => {
      const { completions, signature } = await parametersAt(place);
      assert.match(completions, /@assignment/);
      assert.match(signature, /@work_id int = NULL OUTPUT/i);
    });
  });

  it('knows the procedures of SSISDB', async () => {
    const place = await openWith('catalog.sql', 'EXEC SSISDB.catalog.create_execution ');
    await eventually(async () => assert.match((await parametersAt(place)).signature, /@execution_id bigint OUTPUT/i));
  });

  it('knows an HPL/SQL procedure of the workspace', async () => {
    const place = await openWith('call.hplsql', 'CALL set_message(');
    await eventually(async () => assert.match((await parametersAt(place)).signature, /OUT result STRING/i));
  });

  it('runs an HPL/SQL file from its CodeLens', async () => {
    const folder = inWorkspace('.').fsPath.replaceAll('\\', '/');
    const script = `DECLARE f UTL_FILE.FILE_TYPE; DECLARE n INT;\nSELECT 6 * 7 INTO n;\nf := UTL_FILE.FOPEN('${folder}', 'answer.txt', 'w'); UTL_FILE.PUT(f, n); UTL_FILE.FCLOSE(f);\n`;
    const [uri] = await openWith('answer.hplsql', script);
    const { command } = await eventually(async () => {
      const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
      const lens = lenses.find((each) => each.command?.command === 'etlops.runFile');
      assert.ok(lens);
      return lens;
    });
    await vscode.commands.executeCommand(command!.command, ...command!.arguments!);
    await eventually(async () =>
      assert.equal(String(await vscode.workspace.fs.readFile(inWorkspace('answer.txt'))), '42'),
    );
  });
});
