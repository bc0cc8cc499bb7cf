/** The commands that start packages. They load on first use. */
import type { PackagePath } from '../../core/catalog/browse';
import { formatEnvironmentPath } from '../../core/catalog/environments';
import { readConfiguration } from '../../core/catalog/run-configuration';
import type { RunSettings } from '../../core/catalog/run-settings';
import { readRunTarget, type RunTarget } from '../../core/catalog/run-target';
import type { Id } from '../../core/catalog/sql';
import type { Server } from '../connections/server';
import type { ServerArgument } from '../connections/servers';
import type { PackageArgument } from '../executions/argument';
import { RemediableError, withoutIcons } from '../ui/errors';
import { withStatus } from '../ui/progress';
import { pick } from '../ui/prompts';
import type { RerunArgument, Services } from './argument';
import { pickPackage } from './choose-package';
import { savedConfigurations } from './configurations';
import { RunForm, type FormStart } from './form';
import { offerJobs } from './jobs';
import { confirmRerun, editRerun, readPlan } from './rerun';

export { taskTerminal } from './task';

type Argument = ServerArgument | PackageArgument;

async function chooseServer({ servers }: Services, argument: Argument, title: string): Promise<Server> {
  const server = await servers.choose(argument, title);
  await server.signIn('catalog');
  return server;
}

/** The row of a project has a path too. */
function packageOf(argument: Argument): PackagePath | undefined {
  return typeof argument === 'object' && 'path' in argument && argument.path?.package ? argument.path : undefined;
}

/** Without an environment, bound parameters get their design values. Among several, the choice is the user's. */
function freshSettings({ parameters, references }: RunTarget): RunSettings {
  const isBound = parameters.some(({ server }) => server && 'variable' in server);
  return isBound && references.length === 1 ? { environment: formatEnvironmentPath(references[0]!) } : {};
}

async function openForm(
  services: Services,
  { server, path }: PackageArgument,
  saved?: Pick<FormStart, 'settings' | 'name'>,
): Promise<void> {
  await withStatus(`Reading ${path.package}`, async () => {
    const target = await readRunTarget(server.catalog, path);
    await RunForm.open(services, { server, target, settings: freshSettings(target), ...saved });
  });
}

export async function runPackage(services: Services, argument: Argument): Promise<void> {
  const title = 'Run Package';
  const server = await chooseServer(services, argument, title);
  // The button in the title of Executions is given whichever run has the focus.
  const given = typeof argument === 'object' && 'executionId' in argument ? undefined : packageOf(argument);
  await openForm(services, { server, path: given ?? (await pickPackage(server, title)) });
}

export async function showJobs(services: Services, argument: Argument): Promise<void> {
  await offerJobs(
    services.executions,
    await chooseServer(services, argument, 'Show SQL Agent Jobs'),
    packageOf(argument),
  );
}

async function chooseExecution(
  { executions }: Services,
  argument: RerunArgument | undefined,
  title: string,
): Promise<RerunArgument> {
  return argument?.executionId ? argument : executions.choose(argument, title);
}

const beingAsked = new Set<string>();

export async function rerun(services: Services, argument?: RerunArgument): Promise<Id | undefined> {
  const chosen = await chooseExecution(services, argument, 'Rerun');
  const key = `${chosen.executionId} ${chosen.server.name}`;
  // A second click while the first is being read would queue a second question, and a second run.
  if (beingAsked.has(key)) return undefined;
  beingAsked.add(key);
  return confirmRerun(services, chosen).finally(() => beingAsked.delete(key));
}

export async function editAndRerun(services: Services, argument?: RerunArgument): Promise<void> {
  const chosen = await chooseExecution(services, argument, 'Edit and Rerun');
  await editRerun(services, chosen, await readPlan(chosen));
}

export async function openRunConfiguration(services: Services): Promise<void> {
  const title = 'Open Run Configuration';
  const items = savedConfigurations().map((configuration) => ({
    label: withoutIcons(configuration.name),
    description: withoutIcons(`${configuration.package} on ${configuration.connection}`),
    configuration,
  }));
  if (items.length === 0) {
    throw new RemediableError('There is no run configuration yet. Fill in the run form, and choose Save.', [
      { title: 'Run Package', command: 'etlops.runPackage' },
    ]);
  }
  const { configuration } = await pick(items, { title });
  const { connection, path, settings } = readConfiguration(configuration);
  const server = await chooseServer(services, connection, title);
  await openForm(services, { server, path }, { settings, name: configuration.name });
}
