import { DatabaseError, type Connection } from '../databases/connection';
import { formatPath } from './browse';
import { currentVersion, declaredParameters, type DeploymentPlan, type Ispac } from './deployment-plan';
import { CatalogError, isCatalogError, isReplyLost } from './errors';
import { createFolder } from './folders';
import { operationProblems } from './operation-messages';
import { callCatalog } from './procedures';
import { projectArguments, TRANSFER_SECONDS } from './projects';
import { listOwnedParameters, lostValues } from './server-values';
import type { Id } from './sql';

/** The file was sent, but whether it was deployed could not be learned. */
export class UnknownDeploymentError extends Error {
  constructor(cause: string, { path }: DeploymentPlan) {
    super(`${cause} ${formatPath(path)} may have been deployed all the same. Check its versions.`);
  }
}

/** A plan may have waited on a question for a long time, and must lose nothing that it did not show. */
async function checkStillTrue(connection: Connection, plan: DeploymentPlan, { project }: Ispac): Promise<void> {
  const version = await currentVersion(connection, plan.path);
  const set = await listOwnedParameters(connection, plan.path, 'set');
  if (
    version !== plan.replaces ||
    JSON.stringify(lostValues(set, declaredParameters(project))) !== JSON.stringify(plan.lostValues)
  )
    throw new Error(
      `${formatPath(plan.path)} has changed on the server meanwhile, so nothing was deployed. Try again.`,
    );
}

/** The error holds no cause, only the id under which the cause is logged. It is the text's one number in any language. */
async function withCause(connection: Connection, error: DatabaseError): Promise<DatabaseError> {
  const id = error.message.match(/\d+/g)?.at(-1);
  const problems = id ? await operationProblems(connection, id).catch(() => undefined) : undefined;
  if (!problems) return error;
  const cause =
    problems.map(({ text }) => text).join('\n') ||
    'It logged no cause, so its process ended early: see the Windows event log on the server.';
  return new DatabaseError(`The deployment failed (operation ${id}). ${cause}`, error.details);
}

/** Gives the id of the operation. */
export async function deploy(connection: Connection, plan: DeploymentPlan, ispac: Ispac): Promise<Id> {
  await checkStillTrue(connection, plan, ispac);
  if (plan.newFolder) await createFolder(connection, plan.path.folder);
  try {
    const row = await callCatalog(
      connection,
      'deploy_project',
      { ...projectArguments(plan.path), project_stream: ispac.bytes },
      { output: 'operation_id', timeoutSeconds: TRANSFER_SECONDS },
    );
    return String(row['output']);
  } catch (error) {
    if (isReplyLost(error)) throw new UnknownDeploymentError(error.message, plan);
    throw isCatalogError(error, CatalogError.deployFailed) ? await withCause(connection, error) : error;
  }
}
