/** The variables of an environment. */
import type { Connection } from '../databases/connection';
import { withLineMarks } from '../line-marks';
import { masked } from '../packages/masking';
import { toEntry, type CatalogEntry } from './browse';
import {
  environmentArguments,
  environmentParameters,
  ENVIRONMENTS,
  formatEnvironmentPath,
  type EnvironmentPath,
} from './environments';
import { checkDescription, checkNewName } from './names';
import { typedValue } from './parameter-values';
import { callCatalog, type Arguments } from './procedures';
import { catalogQuery } from './sql';
import { displayValue, variantAsText } from './variants';

export interface Variable extends CatalogEntry {
  /** An SSIS type: `String`, `Int32`. */
  type: string;
  sensitive: boolean;
  /** Absent when sensitive. */
  value?: string;
}

interface VariablePath {
  environment: EnvironmentPath;
  variable: Pick<Variable, 'name' | 'type'>;
}

/** Undefined when the environment is gone, or when this login may not read it or its folder. */
export async function listVariables(connection: Connection, path: EnvironmentPath): Promise<Variable[] | undefined> {
  const rows = await catalogQuery(
    connection,
    `SELECT v.name, v.description, v.type, v.sensitive, ${variantAsText('v.value')} AS value_text FROM ${ENVIRONMENTS}
     LEFT JOIN catalog.environment_variables AS v WITH (NOLOCK) ON v.environment_id = e.environment_id
     WHERE f.name = @folder AND e.name = @environment ORDER BY v.name`,
    environmentParameters(path),
  );
  if (rows.length === 0) return undefined;
  return rows
    .filter((row) => row['name'] !== null)
    .map((row) => ({
      ...toEntry(row),
      type: String(row['type']),
      sensitive: Boolean(row['sensitive']),
      value: displayValue(row['value_text'], String(row['type'])),
    }));
}

export async function requireVariables(connection: Connection, path: EnvironmentPath): Promise<Variable[]> {
  const variables = await listVariables(connection, path);
  if (!variables) throw new Error(`${formatEnvironmentPath(path)} is gone, or this login may not read it.`);
  return variables;
}

function shownValue({ name, type, sensitive, value = '' }: Variable): string {
  if (sensitive) return '<sensitive, so not compared>';
  // Quotes show an empty value and spaces at its ends. Backslashes stay single, as in a path.
  return type === 'String' ? `"${withLineMarks(masked(value, name))}"` : value;
}

/**
 * A line for each variable, in an order that no server's collation decides, for comparing two environments.
 * A value that differs from its twin in `others` only where a password is masked says so.
 */
export function variablesAsText(variables: Variable[], others: Variable[] = []): string {
  const key = ({ name }: Variable): string => name.toLowerCase();
  const twins = new Map(others.map((other) => [key(other), other]));
  return variables
    .toSorted((a, b) => (key(a) < key(b) ? -1 : 1))
    .map((variable) => {
      const [shown, twin = variable] = [shownValue(variable), twins.get(key(variable))];
      const hidden = twin.value !== variable.value && shownValue(twin) === shown ? ' (the masked part differs)' : '';
      return `${variable.name} (${variable.type}) = ${shown}${hidden}\n`;
    })
    .join('');
}

function variableArguments({ environment, variable }: VariablePath): Arguments {
  return { ...environmentArguments(environment), variable_name: variable.name };
}

export async function createVariable(
  connection: Connection,
  environment: EnvironmentPath,
  variable: Variable & { value: string },
): Promise<void> {
  checkNewName(variable.name);
  await callCatalog(connection, 'create_environment_variable', {
    ...variableArguments({ environment, variable }),
    data_type: variable.type,
    sensitive: variable.sensitive,
    value: typedValue(variable, variable.value),
    description: variable.description ?? '',
  });
}

export async function setVariableValue(connection: Connection, path: VariablePath, value: string): Promise<void> {
  await callCatalog(connection, 'set_environment_variable_value', {
    ...variableArguments(path),
    value: typedValue(path.variable, value),
  });
}

async function setProperty(connection: Connection, path: VariablePath, name: string, value: string): Promise<void> {
  await callCatalog(connection, 'set_environment_variable_property', {
    ...variableArguments(path),
    property_name: name,
    property_value: value,
  });
}

export async function renameVariable(connection: Connection, path: VariablePath, name: string): Promise<void> {
  checkNewName(name);
  await setProperty(connection, path, 'NAME', name);
}

export async function describeVariable(connection: Connection, path: VariablePath, text: string): Promise<void> {
  checkDescription(text);
  await setProperty(connection, path, 'DESCRIPTION', text);
}

/** Takes the value too, since the server's own conversion may round it. */
export async function retypeVariable(
  connection: Connection,
  path: VariablePath,
  type: string,
  value: string,
): Promise<void> {
  const variable = { ...path.variable, type };
  typedValue(variable, value);
  // The catalog refuses the type unless the value that it holds converts, which old text seldom does.
  if (path.variable.type === 'String') await setVariableValue(connection, path, value);
  await setProperty(connection, path, 'TYPE', type);
  await setVariableValue(connection, { ...path, variable }, value);
}

/** Turning it off decrypts the value, for everyone who may read the environment. */
export async function protectVariable(connection: Connection, path: VariablePath, sensitive: boolean): Promise<void> {
  await callCatalog(connection, 'set_environment_variable_protection', { ...variableArguments(path), sensitive });
}

export async function deleteVariable(connection: Connection, path: VariablePath): Promise<void> {
  await callCatalog(connection, 'delete_environment_variable', variableArguments(path));
}
