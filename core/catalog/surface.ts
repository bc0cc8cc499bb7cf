/** The views, columns and procedures of the schema `catalog` that ETL Ops uses. A test keeps the objects complete. */
import { catalogDefinitions } from '../language/builtins/ssisdb';
import type { Features } from './features';

export const USED_COLUMNS: Record<string, string> = {
  catalog_properties: 'property_name property_value',
  customized_logging_levels: 'name description created_time',
  effective_object_permissions: 'object_type object_id permission_type',
  environment_references: 'reference_id project_id reference_type environment_folder_name environment_name',
  environment_variables: 'environment_id name description type sensitive value',
  environments: 'environment_id name folder_id description created_time',
  event_message_context: `context_id event_message_id context_depth package_path context_type context_source_name
    property_name property_value event_message_guid`,
  event_messages: `event_message_id operation_id message_time message_type message extended_info_id package_name
    event_name message_source_name subcomponent_name package_path execution_path message_code event_message_guid`,
  executable_statistics: `statistics_id execution_id executable_id execution_path start_time end_time
    execution_duration execution_result`,
  executables: 'executable_id execution_id package_name package_path',
  execution_data_statistics: `data_stats_id execution_id package_name source_component_name destination_component_name
    rows_sent created_time execution_path`,
  execution_parameter_values: `execution_id object_type parameter_data_type parameter_name parameter_value sensitive
    required value_set runtime_override`,
  execution_property_override_values: 'property_id execution_id property_path property_value sensitive',
  executions: `execution_id folder_name project_name package_name reference_id reference_type environment_folder_name
    environment_name project_lsn executed_as_name use32bitruntime created_time object_type object_id status start_time
    end_time stopped_by_name machine_name worker_agent_id`,
  extended_operation_info: 'info_id operation_id object_name object_type reference_id status start_time end_time',
  folders: 'folder_id name description created_time',
  master_properties: 'property_name property_value',
  object_parameters: `project_id object_type object_name parameter_name data_type required sensitive description
    design_default_value default_value value_type value_set referenced_variable_name`,
  object_versions: `object_version_lsn object_id object_type object_name description created_by created_time
    restored_by last_restored_time`,
  operation_messages: 'operation_message_id operation_id message_time message_type message extended_info_id',
  operations: `operation_id created_time object_type object_id object_name status start_time end_time stopped_by_name
    machine_name`,
  packages: 'name description version_build project_id',
  projects: `project_id folder_id name description deployed_by_name last_deployed_time created_time
    object_version_lsn`,
  validations: `validation_id environment_scope validate_type folder_name project_name project_lsn use32bitruntime
    reference_id object_name object_type object_id start_time end_time status stopped_by_name machine_name`,
  worker_agents: 'WorkerAgentId IsEnabled DisplayName Description MachineName Tags UserAccount LastOnlineTime',
};

/** A name has one type in every view, unless it is given with its view. The rest are nvarchar. */
const COLUMNS_OF_TYPE = {
  bigint: `context_id data_stats_id environment_id event_message_id executable_id execution_id extended_info_id folder_id
    info_id object_id object_version_lsn operation_id operation_message_id project_id project_lsn property_id reference_id
    rows_sent statistics_id validation_id`,
  int: 'context_depth execution_duration message_code status version_build',
  smallint: 'context_type execution_result message_type object_type permission_type',
  bit: 'IsEnabled required runtime_override sensitive use32bitruntime value_set',
  char: 'environment_scope reference_type validate_type value_type',
  datetimeoffset: 'created_time end_time last_deployed_time last_restored_time LastOnlineTime message_time start_time',
  uniqueidentifier: 'event_message_guid worker_agent_id WorkerAgentId',
  sql_variant: 'default_value design_default_value event_message_context.property_value parameter_value value',
};

function typeOfColumn(view: string, column: string): string {
  const isListed = (names: string): boolean =>
    names.split(/\s+/).some((name) => [column, `${view}.${column}`].includes(name));
  return Object.entries(COLUMNS_OF_TYPE).find(([, names]) => isListed(names))?.[0] ?? 'nvarchar';
}

/** The catalog grants these to `ssis_admin` or to no one, and hides them from everyone else. */
const ADMIN_PROCEDURES = `add_execution_worker create_folder delete_folder disable_worker_agent enable_worker_agent
  rename_folder set_folder_description`.split(/\s+/);

export const USED_PROCEDURES = [
  ...ADMIN_PROCEDURES,
  ...`clear_object_parameter_value create_environment create_environment_reference create_environment_variable
    create_execution delete_environment delete_environment_reference delete_environment_variable delete_project
    deploy_project get_project move_environment move_project rename_environment restore_project
    set_environment_property set_environment_reference_type set_environment_variable_property
    set_environment_variable_protection set_environment_variable_value set_execution_parameter_value
    set_execution_property_override_value set_object_parameter_value start_execution stop_operation validate_package
    validate_project`.split(/\s+/),
];

/** The first release with each object or member that 2012 lacks. We do without these on older servers. */
const SINCE: [release: number, names: RegExp][] = [
  [2016, /^customized_logging_levels$/],
  [
    2017,
    /worker|^master_properties$|^@runinscaleout$|^@retry_count$|^executed_count$|^(event_message|operation)_guid$/,
  ],
];

/** `release` is the server's year. */
export function surfaceDifferences(objects: Features['objects'], release: number, admin: boolean): string[] {
  const isExpected = (name: string): boolean => SINCE.every(([since, names]) => release >= since || !names.test(name));
  const differences: string[] = [];

  for (const [view, columns] of Object.entries(USED_COLUMNS).filter(([name]) => isExpected(name))) {
    const found = objects.get(view);
    if (!found) differences.push(`The view catalog.${view} is missing.`);
    for (const column of found ? columns.split(/\s+/).filter(isExpected) : []) {
      const [type, expected] = [found?.get(column.toLowerCase()), typeOfColumn(view, column)];
      if (type === undefined) differences.push(`catalog.${view} has no column ${column}.`);
      else if (type !== expected) differences.push(`catalog.${view} gives ${column} as ${type}, not ${expected}.`);
    }
  }

  for (const { name, parameters } of catalogDefinitions()) {
    if (!USED_PROCEDURES.includes(name) || !isExpected(name)) continue;
    const found = objects.get(name);
    if (!found) {
      // Only sysadmin is sure to see add_execution_worker.
      const hidden = name === 'add_execution_worker' || (!admin && ADMIN_PROCEDURES.includes(name));
      if (!hidden) differences.push(`The procedure catalog.${name} is missing, or this login may not run it.`);
      continue;
    }
    const unknown = new Map(found);
    for (const parameter of parameters) {
      const [type, expected] = [found.get(parameter.name.toLowerCase()), parameter.type.replace(/\(.*/, '')];
      unknown.delete(parameter.name.toLowerCase());
      if (type === undefined) {
        if (isExpected(parameter.name)) differences.push(`catalog.${name} has no parameter ${parameter.name}.`);
      } else if (type !== expected)
        differences.push(`catalog.${name} takes ${parameter.name} as ${type}, not ${expected}.`);
    }
    for (const extra of unknown.keys())
      differences.push(`catalog.${name} also takes ${extra}, which ETL Ops leaves at its default.`);
  }
  return differences;
}
