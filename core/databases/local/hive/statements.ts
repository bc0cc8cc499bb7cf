import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Clause, Command, Expression, Node, NodeOf, ObjectName, Statement } from '../../../syntax/ast';
import { parseHplsql } from '../../../syntax/hplsql';
import type { Cell } from '../../connection';
import type { Catalog, Table } from '../catalog';
import { insert, loadText, merge, truncate, updateOrDelete, writable } from './changes';
import { addColumns, createDatabase, createTable, createView, databaseName, drop, renameTable } from './definitions';
import { unquote } from './expressions';
import {
  addPartitions,
  boundsOf,
  describePartition,
  dropPartitions,
  partitionFields,
  showPartitions,
} from './partitions';
import type { Answer, Plan } from './plan';
import { query } from './queries';
import { excerpt, invalid, unsupported } from './refusals';
import { lower, Scope } from './scope';
import { hiveName, STRING } from './types';

function partsOf<Kind extends Node['kind']>({ parts }: Command | Clause, kind: Kind): NodeOf<Kind>[] {
  return parts.filter((part): part is NodeOf<Kind> => part.kind === kind);
}

function answer(names: readonly string[], rows: Cell[][]): { answer: Answer } {
  return { answer: { fields: names.map((name) => ({ name, type: STRING })), rows } };
}

/** SHOW takes patterns such as `'sales*|stock'`. */
function listing(heading: string, names: Iterable<string>, node: Command): Plan {
  const written = partsOf(node, 'literal')[0]?.value ?? '*';
  if (!/^[\w*%|]*$/.test(written)) throw unsupported(`the pattern '${written}'`);
  const pattern = new RegExp(`^(${written.replace(/[*%]+/g, '.*')})$`, 'i');
  return answer(
    [heading],
    [...names]
      .filter((name) => pattern.test(name))
      .sort()
      .map((name) => [name]),
  );
}

function alterTable(scope: Scope, node: Command, table: Table): Plan | undefined {
  const [change] = partsOf(node, 'clause');
  if (!change || partsOf(node, 'partition').length > 0) return undefined;
  const partitions = partsOf(change, 'partition').map((partition) => boundsOf(scope, table, partition));
  const onlyPartitions = partitions.length > 0 && partitions.length === change.parts.length;
  const [newName] = partsOf(change, 'objectName');
  if (change.name.startsWith('ADD') && onlyPartitions)
    return addPartitions(table, partitions, change.name.includes('EXISTS'));
  if (change.name.startsWith('DROP') && onlyPartitions) return dropPartitions(table, partitions);
  if (change.name === 'ADD COLUMNS') return addColumns(scope, table, change.parts);
  if (change.name === 'RENAME TO' && newName) return renameTable(scope, table, newName);
  return change.name === 'CONCATENATE' || change.name === 'COMPACT' ? {} : undefined;
}

function describe(table: Table): { answer: Answer } {
  const rows = (fields: Table['fields']): string[][] => fields.map(({ name, type }) => [name, hiveName(type), '']);
  const heading = [
    ['', null, null],
    ['# Partition Information', null, null],
    ['# col_name', 'data_type', 'comment'],
  ];
  const partitions = table.partitionCount > 0 ? [...heading, ...rows(partitionFields(table))] : [];
  return answer(['col_name', 'data_type', 'comment'], [...rows(table.fields), ...partitions]);
}

/** Hive only strips a path's quotes, so `'C:\new'` holds no line break. A variable's value comes with each backslash doubled. */
function pathOf(written: string): string | undefined {
  if (!/^(['"]).*\1$/.test(written)) return undefined;
  const file = written.replace(/\\[\\']/g, '').includes('\\') ? written.slice(1, -1) : unquote(written);
  return /^file:\//i.test(file) ? fileURLToPath(file) : file;
}

function command(scope: Scope, node: Command, workingDirectory: string): Plan | undefined {
  const { catalog, text } = scope.translation;
  const name = partsOf(node, 'objectName')[0] as ObjectName;
  const [partition] = partsOf(node, 'partition');
  const isPlain = node.parts.length === (partition ? 2 : 1);
  if (/^SHOW (DATABASES|SCHEMAS)/.test(node.name)) return listing('database_name', catalog.databases, node);
  if (/^SHOW (TABLES|VIEWS)/.test(node.name)) {
    const [named] = partsOf(node, 'identifier');
    const database = catalog.existingDatabase(named ? lower(named) : catalog.database);
    const tables = [...catalog.tables.values()].filter(
      (table) => table.database === database && (table.kind === 'VIEW' || node.name.includes('TABLES')),
    );
    return listing(
      'tab_name',
      tables.map((table) => table.name),
      node,
    );
  }
  if (node.name === 'SHOW PARTITIONS' && isPlain)
    return showPartitions(catalog.table(name), boundsOf(scope, catalog.table(name), partition));
  if (/^DESC(RIBE)?( TABLE)?$/.test(node.name) && isPlain && !partition) return describe(catalog.table(name));
  if (/^DESC(RIBE)? EXTENDED$/.test(node.name) && isPlain && partition) {
    const table = catalog.table(name);
    // Never a cluster's path: scripts hand it to `hdfs dfs -rm`.
    const warehouse = pathToFileURL(path.join(workingDirectory, '.hplsql', 'warehouse')).href.replace('///', '/');
    return describePartition(table, boundsOf(scope, table, partition), describe(table).answer, warehouse);
  }
  if (node.name === 'ALTER TABLE') return alterTable(scope, node, writable(scope, name));
  // There are no statistics to gather and no stray folders to find.
  if (/^(ANALYZE|MSCK)/.test(node.name)) return (catalog.table(name), {});
  if (node.name !== 'LOAD DATA LOCAL INPATH' || node.parts.length !== (partition ? 3 : 2)) return undefined;
  const [location, table] = [node.parts[0] as Expression, writable(scope, name)];
  const file = pathOf(text.slice(location.start, location.end));
  if (file === undefined) return undefined;
  const overwrite = /\bOVERWRITE\b/i.test(text.slice(location.end, name.start));
  return loadText(scope, table, boundsOf(scope, table, partition), path.resolve(workingDirectory, file), overwrite);
}

function statement(scope: Scope, node: Statement, workingDirectory: string): Plan | undefined {
  const { catalog } = scope.translation;
  switch (node.kind) {
    case 'query':
      return { query: query(node, scope) };
    case 'insert':
      return insert(scope, node);
    case 'update':
    case 'delete':
      return updateOrDelete(scope, node);
    case 'merge':
      return merge(scope, node);
    case 'truncate':
      return truncate(scope, node);
    case 'createTable':
      return createTable(scope, node);
    case 'createView':
      return createView(scope, node);
    case 'createDatabase':
      return createDatabase(scope, node);
    case 'drop':
      return drop(scope, node);
    case 'use':
      catalog.database = catalog.existingDatabase(databaseName(scope, node.database));
      return {};
    case 'setOption':
      if (node.options[0] === 'hive.default.nulls.last') catalog.nullsAreHighest = !/false/i.test(node.setting ?? '');
      // Settings tune a cluster. A variable would change later statements.
      return node.setting !== undefined && /^\w+\./.test(node.options[0] ?? '') ? {} : undefined;
    case 'command':
      return command(scope, node, workingDirectory);
    default:
      return undefined;
  }
}

/** Translates one statement of Hive's SQL. Only what has been checked against Hive is let through. */
export function plan(text: string, catalog: Catalog, workingDirectory: string): Plan {
  const { statements, errors } = parseHplsql(text);
  const [node, second] = statements;
  if (errors[0])
    throw invalid(`${errors[0].message} Near: ${excerpt(text, { start: errors[0].start, end: text.length })}`);
  if (!node || second)
    throw invalid(
      second ? `Send one statement at a time. Another starts at: ${excerpt(text, second)}` : 'The statement is empty.',
    );
  let aliases = 0;
  const scope = new Scope({ text, catalog, query, alias: () => `t${aliases++}` });
  const result = statement(scope, node, workingDirectory);
  if (!result) throw unsupported(excerpt(text, node));
  return result;
}
