/** The steps that every way of starting a package shares. */
import { CatalogError, isCatalogError } from '../../core/catalog/errors';
import type { RunRequest } from '../../core/catalog/run-request';
import { runValuesOf, type RunReview } from '../../core/catalog/run-review';
import type { RunSettings } from '../../core/catalog/run-settings';
import { describeResuming } from '../../core/catalog/run-summary';
import type { Id } from '../../core/catalog/sql';
import { prepareExecution, startPrepared, UnknownStartError } from '../../core/catalog/start';
import type { Server } from '../connections/server';
import type { Executions } from '../executions/executions';
import { resumingWith } from '../packages/resume';
import { RemediableError } from '../ui/errors';
import { withStatus } from '../ui/progress';
import { ask } from '../ui/prompts';
import type { BeforeStart } from './argument';

/** Starts the run and opens its monitor, which also shows what became of a start whose reply was lost. */
export async function launch(
  executions: Executions,
  server: Server,
  request: RunRequest,
  beforeStart?: BeforeStart,
): Promise<Id> {
  const { path } = request;
  try {
    const id = await withStatus(`Starting ${path.package}`, async () => {
      const prepared = await prepareExecution(server.catalog, request);
      await beforeStart?.(prepared.id);
      await startPrepared(server.catalog, prepared);
      return prepared.id;
    });
    executions.started(server, id, path);
    return id;
  } catch (error) {
    if (error instanceof UnknownStartError) executions.started(server, error.executionId, path);
    if (!isCatalogError(error, CatalogError.sqlLogin)) throw error;
    const remedies = [
      { title: 'Show Agent Jobs', command: 'etlops.showJobs', arguments: [{ server, path }] },
      { title: 'Edit Connection', command: 'etlops.editConnection', arguments: [server.name] },
    ];
    const message = `${error.message} Or start a SQL Agent job that runs the package: a SQL login may do that.`;
    throw new RemediableError(message, remedies, error.details);
  }
}

/** Asks for each secret that was not kept. */
export async function askSecrets(settings: RunSettings, title: string): Promise<RunSettings> {
  const secret = (name: string): Promise<string> =>
    ask({ title, prompt: `${name} is sensitive, so its value was not kept.`, password: true }, (text) => {
      if (!text) throw new Error('Give the value.');
    });
  const parameters = { ...settings.parameters };
  for (const [name, value] of Object.entries(parameters)) parameters[name] = value ?? (await secret(name));
  const overrides = [];
  for (const override of settings.overrides ?? []) {
    const { path, value } = override;
    overrides.push(value === null ? { path, value: await secret(path), sensitive: true } : override);
  }
  return { ...settings, parameters, overrides };
}

export async function checkpointNotice(server: Server, review: RunReview): Promise<string | undefined> {
  return describeResuming(await resumingWith({ server, path: review.request.path }, runValuesOf(review)));
}
