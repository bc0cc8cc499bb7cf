/** The procedure calls that a run takes. Starting it and writing it as a script both follow this. */
import type { Features } from './features';
import { CUSTOMIZED_LEVEL } from './logging-levels';
import { distinctOverrides, holdsPassword, type PropertyOverride } from './overrides';
import { typedValue, type TypedValue } from './parameter-values';
import { OBJECT_TYPES } from './parameters';
import type { RunRequest } from './run-request';

interface ParameterSetting {
  objectType: number;
  name: string;
  value: TypedValue;
  secret: boolean;
}

/** What is set between creating an execution and starting it. */
interface ExecutionSettings {
  parameters: ParameterSetting[];
  overrides: PropertyOverride[];
  workerIds: string[];
  /** Absent where it is the default, since catalogs before 2017 lack the argument. */
  retries?: number;
}

/** Throws when a value is wrong. SYNCHRONIZED is never set: the start would block until the end of the run. */
export function executionSettings(request: RunRequest): ExecutionSettings {
  const { values, loggingLevel, dumpOnError, dumpOnCodes, overrides = [] } = request;
  const parameters = [...values].map(([parameter, given]) => ({
    objectType: OBJECT_TYPES[parameter.scope] as number,
    name: parameter.name,
    value: typedValue(parameter, given),
    secret: parameter.sensitive || holdsPassword(given, parameter.name),
  }));
  const setSystem = (name: string, type: string, given: string | number | boolean): void => {
    const value = typedValue({ name, type }, String(given));
    parameters.push({ objectType: OBJECT_TYPES.system, name, value, secret: false });
  };
  if (typeof loggingLevel === 'number') setSystem('LOGGING_LEVEL', 'Int16', loggingLevel);
  if (typeof loggingLevel === 'string') {
    // The second parameter exists only once the first is set.
    setSystem('LOGGING_LEVEL', 'Int16', CUSTOMIZED_LEVEL);
    setSystem('CUSTOMIZED_LOGGING_LEVEL', 'String', loggingLevel);
  }
  if (dumpOnError) setSystem('DUMP_ON_ERROR', 'Boolean', true);
  if (dumpOnCodes) {
    setSystem('DUMP_ON_EVENT', 'Boolean', true);
    setSystem('DUMP_EVENT_CODE', 'String', dumpOnCodes);
  }
  const { workerIds = [], retries } = request.scaleOut || {};
  return { parameters, overrides: distinctOverrides(overrides), workerIds, retries: retries || undefined };
}

/** Of `create_execution`. Those that catalogs before 2017 lack are undefined there. */
export function createArguments(
  { path, referenceId, use32Bit, scaleOut }: RunRequest,
  features: Features,
): Record<string, string | bigint | boolean | undefined> {
  // Azure has no server of its own to run a package on.
  const inScaleOut = features.azure || (scaleOut === undefined ? undefined : scaleOut !== false);
  return {
    folder_name: path.folder,
    project_name: path.project,
    package_name: path.package,
    reference_id: referenceId === undefined ? undefined : BigInt(referenceId),
    use32bitruntime: use32Bit || undefined,
    runinscaleout: features.scaleOut ? inScaleOut : undefined,
    useanyworker: features.scaleOut && inScaleOut ? !scaleOut || scaleOut.workerIds.length === 0 : undefined,
  };
}

/**
 * A statement that stops the batch when the execution has the path already. Only the server knows all that its
 * collation takes as equal. The arguments are SQL expressions.
 */
export function overrideGuard(schema: string, id: string, path: string): string {
  return `IF EXISTS (SELECT 1 FROM ${schema}.execution_property_override_values WHERE execution_id = ${id} AND property_path = ${path})
  THROW 50000, N'Two property overrides have the same path. Keep one of them.', 1;`;
}
