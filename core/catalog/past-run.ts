/** What an earlier execution was given. The catalog keeps no secret, no chosen workers and no retry count. */
import type { Connection } from '../databases/connection';
import type { Row } from '../databases/query';
import { AGENT_CALLER } from './agent-run';
import { toPackagePath, type PackagePath } from './browse';
import { formatEnvironmentPath } from './environments';
import { missingExecution } from './execution';
import { loggingLevelName } from './logging-levels';
import type { PropertyOverride } from './overrides';
import { OBJECT_TYPES, qualifiedName } from './parameters';
import type { GivenValue, RunSettings } from './run-settings';
import { bigint, catalogQuery, optionalText, type Id } from './sql';
import type { Status } from './status';
import { displayValue, variantAsText } from './variants';

interface PastValue {
  /** Absent when sensitive, and where the catalog did not record a design value. */
  value?: string;
  /** From the server, an environment or the run, and not from the design. */
  wasSet: boolean;
}

export interface PastRun {
  id: Id;
  path: PackagePath;
  status: Status;
  version?: Id;
  referenceId?: Id;
  /** On the server's clock, to the second. */
  createdTime: string;
  executedAs: string;
  byAgent: boolean;
  workerId?: string;
  loggingLevel?: string;
  /** Every parameter, by qualified name. */
  values: Record<string, PastValue>;
  /** What was set for that run alone. The rest came from defaults and the environment. */
  settings: RunSettings;
}

export async function readPastRun(connection: Connection, id: Id): Promise<PastRun> {
  const select = (sql: string): Promise<Row[]> => catalogQuery(connection, sql, [bigint('id', id)]);
  // Every column, because worker_agent_id exists only from SQL Server 2017.
  const [execution] = await select(
    `SELECT *, CONVERT(nvarchar(19), created_time, 120) AS created_text
     FROM catalog.executions WITH (NOLOCK) WHERE execution_id = @id`,
  );
  if (!execution) throw missingExecution(id);
  const parameters = await select(
    // As text, a float loses its 17th digit.
    `SELECT object_type, parameter_name, parameter_data_type, sensitive, value_set, runtime_override,
            ${variantAsText('parameter_value')} AS value_text,
            CASE WHEN parameter_data_type = N'Double' THEN CAST(parameter_value AS float) END AS exact_number
     FROM catalog.execution_parameter_values WITH (NOLOCK) WHERE execution_id = @id`,
  );
  const overrides = await select(
    `SELECT property_path, property_value, sensitive FROM catalog.execution_property_override_values WITH (NOLOCK)
     WHERE execution_id = @id ORDER BY property_id`,
  );

  const values: PastRun['values'] = {};
  const given: Record<string, GivenValue> = {};
  const system = new Map<string, { value?: string; given: boolean }>();
  for (const row of parameters) {
    const name = String(row['parameter_name']);
    const value = displayValue(row['value_text'], String(row['parameter_data_type']));
    if (row['object_type'] === OBJECT_TYPES.system) {
      system.set(name, { value, given: Boolean(row['runtime_override']) });
      continue;
    }
    const key = qualifiedName({ scope: row['object_type'] === OBJECT_TYPES.project ? 'project' : 'package', name });
    values[key] = { value, wasSet: Boolean(row['value_set']) };
    const replayed = row['sensitive'] ? null : (optionalText(row['exact_number']) ?? value);
    if (row['runtime_override'] && replayed !== undefined) given[key] = replayed;
  }

  const path = toPackagePath(execution);
  const environment = optionalText(execution['environment_name']);
  const folder = optionalText(execution['environment_folder_name']) ?? path.folder;
  const systemValue = (name: string): string | undefined => system.get(name)?.value;
  const loggingLevel = loggingLevelName(systemValue('LOGGING_LEVEL'), systemValue('CUSTOMIZED_LOGGING_LEVEL'));
  const levelWasGiven = system.get('LOGGING_LEVEL')?.given || system.get('CUSTOMIZED_LOGGING_LEVEL')?.given;
  const workerId = optionalText(execution['worker_agent_id'])?.toUpperCase();
  return {
    id,
    path,
    status: execution['status'] as Status,
    version: optionalText(execution['project_lsn']),
    referenceId: optionalText(execution['reference_id']),
    createdTime: String(execution['created_text']),
    executedAs: String(execution['executed_as_name']),
    byAgent: systemValue('CALLER_INFO')?.toUpperCase() === AGENT_CALLER,
    workerId,
    loggingLevel,
    values,
    settings: {
      parameters: given,
      environment: environment && formatEnvironmentPath({ folder, name: environment }),
      loggingLevel: levelWasGiven ? loggingLevel : undefined,
      use32Bit: Boolean(execution['use32bitruntime']),
      overrides: overrides.flatMap(toOverride),
      // A run that waits for a worker has an empty machine. Of one that never began, nothing tells where it was to run.
      scaleOut:
        execution['start_time'] === null ? undefined : workerId !== undefined || execution['machine_name'] === '',
      dumpOnError: systemValue('DUMP_ON_ERROR') === 'true',
      dumpOnCodes: systemValue('DUMP_ON_EVENT') === 'true' ? systemValue('DUMP_EVENT_CODE') : undefined,
    },
  };
}

function toOverride(row: Row): PropertyOverride<GivenValue>[] {
  const path = String(row['property_path']);
  if (row['sensitive']) return [{ path, value: null, sensitive: true }];
  return row['property_value'] === null ? [] : [{ path, value: String(row['property_value']) }];
}
