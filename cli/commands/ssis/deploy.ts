import { existsSync } from 'node:fs';
import { formatPath } from '../../../core/catalog/browse';
import { cancellable } from '../../../core/catalog/cancellable';
import { deploy, UnknownDeploymentError } from '../../../core/catalog/deployment';
import { openIspac, planDeployment, type DeploymentPlan, type Ispac } from '../../../core/catalog/deployment-plan';
import { planReport } from '../../../core/catalog/deployment-report';
import { sameName } from '../../../core/catalog/names';
import { splitPackagePath } from '../../../core/catalog/run-settings';
import type { Id } from '../../../core/catalog/sql';
import type { Connection } from '../../../core/databases/connection';
import { messageOf } from '../../../core/errors';
import { readSsisFile } from '../../../core/packages/xml';
import { OutcomeUnknownError, UsageError } from '../../exit';
import { printJson, printLines } from './output';
import { onInterrupt } from './waiting';

export interface DeployOptions {
  dryRun?: boolean;
  allowLostValues?: boolean;
  createFolder?: boolean;
  json?: boolean;
}

function checkAllowed({ newFolder, path, lostValues }: DeploymentPlan, options: DeployOptions): void {
  if (newFolder && !options.createFolder) {
    throw new Error(
      `There is no folder ${path.folder}, or this login may not read it. Nothing was deployed. To make the folder, add --create-folder.`,
    );
  }
  if (lostValues.length > 0 && !options.allowLostValues) {
    throw new Error(
      `Nothing was deployed, because these would lose their server values: ${lostValues.map(({ parameter }) => parameter).join(', ')}. To deploy all the same, add --allow-lost-values.`,
    );
  }
}

/** The server goes on with a deployment whose caller has left. */
function deployUnlessInterrupted(connection: Connection, plan: DeploymentPlan, ispac: Ispac): Promise<Id> {
  const interrupt = onInterrupt();
  return deploy(cancellable(connection, interrupt), plan, ispac).catch((error: unknown) => {
    throw error === interrupt.reason ? new UnknownDeploymentError(messageOf(error), plan) : error;
  });
}

export async function deployFile(
  connection: Connection,
  file: string,
  destination: string,
  options: DeployOptions,
): Promise<void> {
  const { folder, project, package: extra } = splitPackagePath(destination);
  if (!folder || extra) throw new UsageError('Write the destination as FOLDER or FOLDER/PROJECT.');
  if (/\.dtproj$/i.test(file)) throw new UsageError('Give an .ispac. `etlops ssis build` makes one from a .dtproj.');
  if (!existsSync(file)) throw new UsageError(`${file} does not exist.`);
  const ispac = openIspac(readSsisFile(file), file);
  if (project && !sameName(project, ispac.project.name))
    throw new UsageError(`${file} holds the project ${ispac.project.name}, and cannot be deployed as ${project}.`);

  const { plan } = await planDeployment(connection, folder, ispac);
  if (!options.json) await printLines([...planReport(plan), '']);
  /** `deployed` is null while that is unknown. */
  const outcome: { deployed: boolean | null; operationId?: Id; error?: string } = { deployed: false };
  try {
    checkAllowed(plan, options);
    if (!options.dryRun) {
      if (process.stderr.isTTY) console.error('Deploying...');
      outcome.operationId = await deployUnlessInterrupted(connection, plan, ispac);
      outcome.deployed = true;
    }
  } catch (error) {
    outcome.error = messageOf(error);
    if (!(error instanceof UnknownDeploymentError)) throw error;
    outcome.deployed = null;
    throw new OutcomeUnknownError(error.message);
  } finally {
    if (options.json) await printJson({ ...outcome, ...plan });
  }
  if (options.json) return;
  await printLines([
    outcome.deployed
      ? `Deployed ${formatPath(plan.path)} (operation ${outcome.operationId}).`
      : 'Nothing was deployed: this is a dry run.',
  ]);
}
