import { findPackages, listReferences } from '../../../core/catalog/browse';
import { cancellable } from '../../../core/catalog/cancellable';
import { isReplyLost } from '../../../core/catalog/errors';
import { findReference, splitPackagePath } from '../../../core/catalog/run-settings';
import { awaitValidation, startValidation, validationReport } from '../../../core/catalog/validation';
import type { Connection } from '../../../core/databases/connection';
import { messageOf } from '../../../core/errors';
import { Exit, OutcomeUnknownError, UsageError } from '../../exit';
import { printJson, printLines } from './output';
import { onInterrupt, withTimeout } from './waiting';

export interface ValidateOptions {
  environment?: string;
  allEnvironments?: boolean;
  '32Bit'?: boolean;
  /** In seconds. */
  timeout?: number;
  json?: boolean;
}

export async function validate(connection: Connection, pathText: string, options: ValidateOptions): Promise<void> {
  const { folder, project, package: name } = splitPackagePath(pathText);
  if (!folder || !project) throw new UsageError('Write what to validate as FOLDER/PROJECT or FOLDER/PROJECT/PACKAGE.');
  const path = name ? { folder, project, package: name } : { folder, project };
  if ((await findPackages(connection, path)).length === 0)
    throw new Error(
      `${pathText} is not deployed, or this login may not read it. Run \`etlops ssis ls\` to see what is.`,
    );
  const references = await listReferences(connection, path);
  const reference = options.environment === undefined ? undefined : findReference(references, options.environment);
  // With no reference, "all" could pass by validating nothing.
  const environment = options.allEnvironments && references.length > 0 ? 'all' : reference;

  const interrupt = onInterrupt();
  const id = await startValidation(connection, { path, environment, use32Bit: options['32Bit'] }).catch(
    (error: unknown) => Promise.reject(isReplyLost(error) ? new OutcomeUnknownError(error.message) : error),
  );
  if (process.stderr.isTTY) console.error(`Waiting for validation ${id}...`);
  const signal = withTimeout(interrupt, options.timeout);
  const validation = await awaitValidation(cancellable(connection, signal), id, path, signal).catch(
    (error: unknown) => {
      throw new OutcomeUnknownError(`${messageOf(signal.reason ?? error)} The outcome of validation ${id} is unknown.`);
    },
  );
  await (options.json ? printJson(validation) : printLines(validationReport(validation)));
  if (!validation.succeeded) process.exitCode = Exit.failed;
}
