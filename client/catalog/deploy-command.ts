import * as vscode from 'vscode';
import { findProjects, formatPath, listFolders } from '../../core/catalog/browse';
import { deploy as deployPlan } from '../../core/catalog/deployment';
import {
  openIspac,
  planDeployment,
  type DeploymentPlan,
  type FileTexts,
  type Ispac,
} from '../../core/catalog/deployment-plan';
import { changeLine, planReport, planSections, planSummary } from '../../core/catalog/deployment-report';
import { sameName } from '../../core/catalog/names';
import { checkFileSize } from '../../core/packages/xml';
import type { Server } from '../connections/server';
import type { LineAction } from '../ui/documents';
import { plain, withoutIcons } from '../ui/errors';
import { confirm, pick } from '../ui/prompts';
import { listing, type Manager } from './manager';
import { askName, type FolderTarget, type Given, type ProjectTarget } from './targets';

const TITLE = 'Deploy Project';
const MAX_OFFERED_FILES = 200;
const LINES_PER_SECTION = 5;
const REVIEW = 'Review Changes';

interface Deployment {
  server: Server;
  ispac: Ispac;
  plan: DeploymentPlan;
  texts: FileTexts;
}

async function askFile(): Promise<vscode.Uri> {
  // Null also finds files that are hidden from searches, as those in bin/ often are.
  const found = await vscode.workspace.findFiles('**/*.ispac', null, MAX_OFFERED_FILES);
  const items = found
    .map((uri) => ({ label: withoutIcons(vscode.workspace.asRelativePath(uri)), uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const browse = { label: '$(folder-opened) Browse...', uri: undefined };
  const { uri } =
    items.length > 0 ? await pick([...items, browse], { title: TITLE, placeHolder: 'The .ispac file' }) : browse;
  const file =
    uri ?? (await vscode.window.showOpenDialog({ title: TITLE, filters: { 'SSIS project': ['ispac'] } }))?.[0];
  if (!file) throw new vscode.CancellationError();
  return file;
}

async function readFile(uri: vscode.Uri): Promise<Ispac> {
  const name = vscode.workspace.asRelativePath(uri);
  checkFileSize((await vscode.workspace.fs.stat(uri)).size, name);
  return openIspac(await vscode.workspace.fs.readFile(uri), name);
}

/** Folders that hold the project come first. */
async function askDestination(server: Server, project: string): Promise<string> {
  const title = `Deploy ${project} to ${server.name}`;
  const folders = await listFolders(server.catalog);
  const holders = (await findProjects(server.catalog)).filter((each) => sameName(each.project, project));
  const items = folders
    .map(({ name }) => ({
      label: withoutIcons(name),
      description: holders.some(({ folder }) => folder === name) ? withoutIcons(`replaces ${project}`) : '',
      name,
    }))
    .sort((a, b) => b.description.length - a.description.length);
  const create = { label: '$(new-folder) New folder...', name: undefined };
  const { name } = await pick([...items, create], { title, placeHolder: 'Folder' });
  return name ?? askName(title, folders);
}

async function review(manager: Manager, deployment: Deployment): Promise<void> {
  const { server, ispac, plan, texts } = deployment;
  const lines = [
    `What ${ispac.file} would change on ${server.name}. Nothing is deployed until you use the link above.`,
    '',
    ...planReport(plan),
  ];
  const comparisons = plan.files.flatMap((change): LineAction[] => {
    const { name } = change;
    const text = texts.get(name);
    if (!text || change.kind !== 'changed') return [];
    const run = (): Promise<void> =>
      manager.documents.compare(`${name}: deployed ↔ ${ispac.file}`, `${name}.xml`, text.deployed, text.incoming);
    return [{ line: lines.indexOf(changeLine(change)), title: 'Show Differences', run }];
  });
  const go = async (): Promise<void> => {
    await decide(manager, deployment, []);
    await manager.documents.close(report);
  };
  const report = await manager.documents.report(`Deploy ${plan.path.project}`, lines, [
    { line: 0, title: `Deploy to ${withoutIcons(server.name)}...`, run: go },
    ...comparisons,
  ]);
}

const unmarked = (line: string): string => line.slice('+ '.length);

async function decide(manager: Manager, deployment: Deployment, otherActions: string[]): Promise<void> {
  const { server, ispac, plan } = deployment;
  const path = formatPath(plan.path);
  const detail = [
    planSummary(plan),
    ...planSections(plan).flatMap(({ title, lines }) => listing(title, lines.map(unmarked), LINES_PER_SECTION)),
    ...server.productionLines,
  ];
  // The first button answers Enter, which must not lose anything.
  const actions =
    plan.lostValues.length > 0 ? [...otherActions, 'Deploy and Lose Values'] : ['Deploy', ...otherActions];
  const answer = await confirm(`Deploy ${path} to ${server.name}?`, detail.join('\n\n'), ...actions);
  if (answer === REVIEW) return review(manager, deployment);

  await manager.apply(server, `Deploy ${path}`, () => deployPlan(server.catalog, plan, ispac));
  manager.reveal(server, plan.path.folder, { project: plan.path.project });
  const needsValues = !plan.replaces || plan.lostValues.length + plan.warnings.length > 0;
  const buttons = [
    ...(needsValues ? [{ title: 'Configure Parameters', command: 'etlops.configureParameters' }] : []),
    { title: 'Validate', command: 'etlops.validate' },
  ];
  void vscode.window
    .showInformationMessage(plain(`Deployed ${path} to ${server.name}.`), ...buttons)
    .then((button) => button && vscode.commands.executeCommand(button.command, { server, path: plan.path }));
}

export async function deploy(
  manager: Manager,
  given: vscode.Uri | string | Given<FolderTarget & ProjectTarget>,
): Promise<void> {
  const row = typeof given === 'object' && 'server' in given ? given : undefined;
  const ispac = await readFile(given instanceof vscode.Uri ? given : await askFile());
  const { name } = ispac.project;
  const server = await manager.server(given instanceof vscode.Uri ? undefined : given, `Deploy ${name}`);
  const replaced = row?.path && sameName(row.path.project, name) ? row.path : undefined;
  const folder = replaced?.folder ?? row?.folder ?? (await askDestination(server, name));
  const planned = await manager.work(server, `Compare ${name} with the catalog`, () =>
    planDeployment(server.catalog, folder, ispac),
  );
  await decide(manager, { server, ispac, ...planned }, [REVIEW]);
}
