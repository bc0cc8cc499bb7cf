import * as vscode from 'vscode';
import { formatPath, listReferences } from '../../core/catalog/browse';
import {
  awaitValidation,
  startValidation,
  validationReport,
  type ValidationRequest,
} from '../../core/catalog/validation';
import { withoutIcons } from '../ui/errors';
import { withCancel } from '../ui/progress';
import { pick } from '../ui/prompts';
import type { Manager } from './manager';
import { projectOf, referenceKind, type Given, type ProjectTarget } from './targets';

async function askRequest({ server, path }: ProjectTarget): Promise<ValidationRequest> {
  const references = await listReferences(server.catalog, path);
  const choices: (vscode.QuickPickItem & Pick<ValidationRequest, 'environment'>)[] = [
    ...references.map((environment) => ({
      label: `$(server-environment) ${withoutIcons(environment.name)}`,
      description: withoutIcons(referenceKind(environment)),
      environment,
    })),
    ...(references.length > 1 ? [{ label: '$(layers) Every environment', environment: 'all' as const }] : []),
    { label: '$(circle-slash) No environment' },
  ];
  for (let use32Bit = false; ; use32Bit = !use32Bit) {
    const runtime = { label: `$(chip) Use the ${use32Bit ? 64 : 32}-bit runtime instead` };
    const choice = await pick<(typeof choices)[number]>(
      [...choices, { label: '', kind: vscode.QuickPickItemKind.Separator }, runtime],
      { title: `Validate ${formatPath(path)}${use32Bit ? ' (32-bit)' : ''}`, placeHolder: 'Validate with' },
    );
    if (choice !== runtime) return { path, environment: choice.environment, use32Bit };
  }
}

export async function validate(manager: Manager, given: Given<ProjectTarget>): Promise<void> {
  const target = await projectOf(manager, given, 'Validate');
  const { server, path } = target;
  const request = await askRequest(target);
  const title = `Validate ${formatPath(path)}`;
  await server.confirmChange(title, 'Validate');
  const id = await manager.work(server, title, () => startValidation(server.catalog, request));

  const validation = await withCancel(title, (signal) => {
    signal.onabort = () =>
      vscode.window.showInformationMessage(`Stopped waiting. Validation ${id} goes on at the server.`);
    return awaitValidation(server.catalog, id, path, signal);
  });
  await manager.documents.report(`Validation ${id}`, validationReport(validation));
}
