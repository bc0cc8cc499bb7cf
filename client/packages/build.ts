/** Builds a .dtproj into an .ispac, and hands that on to be deployed. */
import path from 'node:path';
import * as vscode from 'vscode';
import { TASK_SCHEME } from '../../core/language/protocol';
import { plain, withoutIcons } from '../ui/errors';
import { withStatus } from '../ui/progress';
import { confirm, pick } from '../ui/prompts';
import { activeFile, fileItem, findFiles, samePath } from './local-files';
import type { PackageReader } from './reader';
import { addressOf } from './task-uri';

/** The project beside the active file, the only one, or the one that the user picks. */
async function chooseProject(title: string): Promise<vscode.Uri> {
  const active = activeFile();
  if (active && /\.dtproj$/i.test(active.path)) return active;
  const all = await findFiles('dtproj');
  if (all.length === 0) throw new Error('There is no .dtproj in this workspace. Open the folder of an SSIS project.');
  const beside = all.filter(({ fsPath }) => active && samePath(path.dirname(fsPath), path.dirname(active.fsPath)));
  const candidates = beside.length > 0 ? beside : all;
  return candidates.length === 1 ? candidates[0]! : (await pick(candidates.map(fileItem), { title })).uri;
}

/** A build reads the disk, so unsaved edits would silently be left out. */
async function saveMembers(project: string): Promise<void> {
  const fileOf = ({ uri }: vscode.TextDocument): string => {
    const address = uri.scheme === TASK_SCHEME ? addressOf(uri) : { file: uri.scheme === 'file' ? uri.fsPath : '' };
    return 'file' in address ? address.file : '';
  };
  const unsaved = vscode.workspace.textDocuments.filter((document) => {
    const file = document.isDirty ? fileOf(document) : '';
    return /\.(dtsx|dtproj|params|conmgr)$/i.test(file) && samePath(path.dirname(file), path.dirname(project));
  });
  if (unsaved.length === 0) return;
  const names = unsaved.map(({ uri }) => path.posix.basename(uri.path));
  await confirm(`Save the changes before building ${path.basename(project)}?`, names.join('\n'), 'Save and Build');
  for (const [index, document] of unsaved.entries())
    if (!(await document.save())) throw new Error(`${names[index]} could not be saved, so nothing was built.`);
}

async function build(reader: PackageReader, title: string, uri: unknown): Promise<vscode.Uri> {
  const file = (uri instanceof vscode.Uri ? uri : await chooseProject(title)).fsPath;
  await saveMembers(file);
  let configuration: string | undefined;
  for (;;) {
    const result = await withStatus(`Building ${path.basename(file)}`, () =>
      reader.call('build', { file, configuration }),
    );
    if (typeof result === 'string') return vscode.Uri.file(result);
    const items = result.map((name) => ({ label: withoutIcons(name), name }));
    configuration = (await pick(items, { title, placeHolder: 'The configuration to build' })).name;
  }
}

const deploy = (ispac: vscode.Uri): Thenable<unknown> => vscode.commands.executeCommand('etlops.deploy', ispac);

export async function buildProject(reader: PackageReader, uri: unknown): Promise<void> {
  const ispac = await build(reader, 'Build SSIS Project', uri);
  void vscode.window
    .showInformationMessage(plain(`Built ${vscode.workspace.asRelativePath(ispac)}.`), 'Deploy...')
    .then((chosen) => chosen && deploy(ispac));
}

export async function buildAndDeploy(reader: PackageReader, uri: unknown): Promise<unknown> {
  return deploy(await build(reader, 'Build and Deploy SSIS Project', uri));
}
