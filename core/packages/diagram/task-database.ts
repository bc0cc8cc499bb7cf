/** Where a task's SQL runs in its package, to set beside where the editor would run it. */
import { quoteName } from '../../language/model/names';
import { databaseIn } from '../connections';
import type { ConnectionManager, SqlTask } from '../model';
import { Resolver } from '../resolve';
import { connectionOf, type TaskMappings } from '../sql/mappings';
import type { OpenedPackage } from './opened';

/** `use` is the statement that goes to the database. */
export type TaskDatabase = { connection: string } & ({ isOtherKind: true } | { name: string; use: string });

/** An expression comes before an execution's value. The catalog records unchanged values too, so a change comes first. */
function databaseOf({ content, values }: OpenedPackage, connection: ConnectionManager): string | undefined {
  const resolver = new Resolver(content, content.path, values);
  const scope = content.connections.includes(connection) ? '$Package' : '$Project';
  const setting = (name: string): string | undefined => {
    const expression = connection.expressions.get(name);
    return expression === undefined
      ? values.parameters?.get(`${scope}::CM.${connection.name}.${name}`)
      : resolver.expression(expression).value;
  };
  const designed = databaseIn(connection.connectionString);
  const given = [setting('InitialCatalog'), databaseIn(setting('ConnectionString'))];
  return given.find((name) => name && name !== designed) ?? designed;
}

/** Undefined when the package does not tell. */
export function taskDatabase(opened: OpenedPackage, task: SqlTask, mappings: TaskMappings): TaskDatabase | undefined {
  const connection = mappings.provider && connectionOf(opened.content, task, opened.project);
  if (!connection) return undefined;
  if (mappings.isSqlServer === false) return { connection: connection.name, isOtherKind: true };
  const name = databaseOf(opened, connection);
  return name ? { connection: connection.name, name, use: `USE ${quoteName(name, 'tsql')};` } : undefined;
}
