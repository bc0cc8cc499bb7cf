import type { DataType } from '../../../core/packages/data-types';
import { sidOf } from '../../names';
import type { Caller } from '../../plugin';
import { SqlError } from '../../types/sql-error';
import { hasRight, usesScaleOut, type Catalog } from '../catalog';
import { CUSTOMIZED_LEVEL, ObjectType, OperationType, Status } from '../codes';
import { addOperation, type Execution } from '../operations';
import { parametersOf, resolveParameter, type ParameterValue } from '../parameters';
import { pause } from '../pauses';
import { variantOf } from '../values';
import { environmentOf, findPackage, findReference, refuseNulls, type Call, type ProjectArgs } from './call';

/** Ten seconds in all. */
const LOCK_TRIES = 100;

interface CreateArgs extends ProjectArgs {
  package_name: string;
  reference_id: bigint | null;
  use32bitruntime: boolean;
  runinscaleout: boolean | null;
  useanyworker: boolean;
}

export function systemParameter(name: string, type: DataType, text?: string): ParameterValue {
  const value = text === undefined ? null : variantOf(type, text);
  // The real catalog stores this one as varchar, which its own setter refuses.
  if (value && name === 'DUMP_EVENT_CODE') value.type.name = 'varchar';
  return { objectType: ObjectType.System, name, type, sensitive: false, required: false, value, valueSet: true };
}

export function addParameter(catalog: Catalog, execution: Execution, parameter: ParameterValue): void {
  const id = catalog.nextId('executionParameter');
  execution.parameters.push({ id, ...parameter });
  catalog.history.add('parameters', {
    execution_parameter_id: id,
    execution_id: execution.id,
    caller_name: execution.caller.login,
    object_type: parameter.objectType,
    parameter_data_type: parameter.type,
    parameter_name: parameter.name,
    parameter_value: parameter.value,
    sensitive: parameter.sensitive,
    required: parameter.required,
    value_set: parameter.valueSet,
    runtime_override: false,
  });
}

function systemParameters({ properties }: Catalog): ParameterValue[] {
  const level = properties.get('SERVER_LOGGING_LEVEL');
  const levelName = properties.get('SERVER_CUSTOMIZED_LOGGING_LEVEL');
  return [
    systemParameter('DUMP_ON_ERROR', 'Boolean', 'false'),
    systemParameter('DUMP_ON_EVENT', 'Boolean', 'false'),
    systemParameter('DUMP_EVENT_CODE', 'String', '0'),
    systemParameter('LOGGING_LEVEL', 'Int32', level),
    ...(Number(level) === CUSTOMIZED_LEVEL ? [systemParameter('CUSTOMIZED_LOGGING_LEVEL', 'String', levelName)] : []),
    systemParameter('CALLER_INFO', 'String'),
    systemParameter('SYNCHRONIZED', 'Boolean', 'false'),
  ];
}

function workersFor({ properties, host }: Catalog, caller: Caller, args: CreateArgs): Execution['workers'] {
  const byDefault =
    properties.get('IS_SCALEOUT_ENABLED') === 'TRUE' && properties.get('DEFAULT_EXECUTION_MODE') === '1';
  // Azure SQL runs no package itself.
  if (!host.edition.azure && !(args.runinscaleout ?? byDefault)) return undefined;
  if (!usesScaleOut(caller)) throw new SqlError(27178, 'Scale Out needs the role ssis_cluster_executor or ssis_admin.');
  return args.useanyworker ? 'any' : new Set();
}

function create(catalog: Catalog, caller: Caller, args: CreateArgs): Execution {
  const { folder, project, entry } = findPackage(catalog, caller, args);
  if (!hasRight(caller, folder, 'execute')) {
    throw new SqlError(27178, `You have no permission to run the packages of the project '${project.name}'.`);
  }
  const workers = workersFor(catalog, caller, args);
  const reference = findReference(project, args.reference_id);
  const environment = reference && environmentOf(catalog, caller, folder, reference);
  const parameters = parametersOf(project.current, entry).map((parameter) => resolveParameter(parameter, environment));

  const id = addOperation(catalog, caller, OperationType.Execution, Status.Created, {
    object_id: project.id,
    object_name: project.name,
    // As the caller spelled them.
    folder_name: args.folder_name,
    project_name: args.project_name,
    package_name: args.package_name,
    project_lsn: project.current.lsn,
    reference_id: reference?.id,
    reference_type: reference && (reference.folderName === null ? 'R' : 'A'),
    environment_folder_name: reference?.folderName,
    environment_name: reference?.environmentName,
    executed_as_sid: sidOf(caller.login),
    executed_as_name: caller.login,
    use32bitruntime: args.use32bitruntime,
  });
  const execution: Execution = {
    id,
    caller,
    status: Status.Created,
    project,
    version: project.current,
    workers,
    entry,
    parameters: [],
    overrides: [],
    halt: new AbortController(),
  };
  for (const parameter of [...parameters, ...systemParameters(catalog)]) {
    addParameter(catalog, execution, parameter);
  }
  catalog.executions.set(id, execution);
  return execution;
}

async function takeLock(catalog: Catalog, { sessionId, signal }: Call<CreateArgs>): Promise<void> {
  const isTaken = (): boolean => (catalog.creatingSession ?? sessionId) !== sessionId;
  for (let tries = 0; tries < LOCK_TRIES && isTaken(); tries++) await pause(catalog, 'lockRetry', signal);
  signal.throwIfAborted();
  const isToldToFail = catalog.behaviour.createsToFail > 0;
  if (isToldToFail) catalog.behaviour.createsToFail--;
  if (isToldToFail || isTaken())
    throw new SqlError(27195, 'The wait for the lock on creating executions timed out. Try again.');
}

export async function createExecution(catalog: Catalog, call: Call<CreateArgs>): Promise<void> {
  const { caller, args } = call;
  refuseNulls(args, 'folder_name', 'project_name', 'package_name', 'use32bitruntime', 'useanyworker');
  await takeLock(catalog, call);
  try {
    call.output('execution_id', create(catalog, caller, args).id);
  } catch (error) {
    addOperation(catalog, caller, OperationType.Execution, Status.Failed, { object_name: args.project_name });
    throw error;
  }
  catalog.creatingSession = call.sessionId;
  await call.afterTransaction(() => (catalog.creatingSession = undefined));
}
