/** The names that an expression can see. */
import type { Identifier } from '../../core/syntax';
import type { Variable } from '../engine/frame';
import { type Database, lower, type Table } from '../engine/objects';
import { notSimulated, SqlError } from '../types/sql-error';
import type { Plan } from './plan';
import type { Typed } from './typed';

/** A column of a source or a result. Its `sql` is a name. */
export interface Field extends Typed {
  name: string;
  /** Its position in the table that a change through it would reach. */
  origin?: number;
}

interface Shape {
  fields: Field[];
  /** Set where rows can be changed through it. `rowId` is one more column, after the fields. */
  base?: { table: Table; rowId: string };
}

/** A whole query. */
export interface Relation extends Shape {
  sql: string;
}

export interface Source extends Shape {
  /** Its alias, or its database, schema and name. */
  path: string[];
  /** A system view, of whose columns only some are simulated. */
  partial?: boolean;
}

/** The batch, view or function that the text stands in. */
interface Module {
  database: Database;
  text: string;
  /** How many views and functions lie around it. */
  depth: number;
  variables: ReadonlyMap<string, Variable | Typed>;
  /** The table hints on a view, which pass to its tables. */
  hints?: string[];
}

export interface Scope {
  plan: Plan;
  module: Module;
  parent?: Scope;
  sources: Source[];
  commonTables: ReadonlyMap<string, () => Relation>;
  /** Where aggregates may stand: the name of each, by its SQL. */
  aggregates?: Map<string, string>;
  /** Where window functions may stand. */
  windows?: { used: boolean };
}

export const namesOf = (parts: readonly Identifier[]): string[] => parts.map(({ name }) => name);

export function innerScope(parent: Scope, sources: Source[] = []): Scope {
  return { plan: parent.plan, module: parent.module, commonTables: parent.commonTables, parent, sources };
}

export const DEEPEST = 32;

export function nestedTooDeeply(): SqlError {
  return new SqlError(
    217,
    `Maximum stored procedure, function, trigger, or view nesting level exceeded (limit ${DEEPEST}).`,
  );
}

/** The scope inside a view or a function, which sees nothing of its user. */
export function moduleScope({ plan, module }: Scope, inner: Omit<Module, 'depth'>): Scope {
  if (module.depth >= DEEPEST) throw nestedTooDeeply();
  return { plan, module: { ...inner, depth: module.depth + 1 }, sources: [], commonTables: new Map() };
}

export function isNamed({ path }: Source, qualifier: readonly string[]): boolean {
  return qualifier.every((part, index) => !part || lower(part) === lower(path.at(index - qualifier.length) ?? ''));
}

export const isSystem = (parts: readonly string[]): boolean => /^(sys|INFORMATION_SCHEMA)$/i.test(parts.at(-2) ?? '');

function invalidColumn(name: string, sources: readonly Source[]): SqlError {
  // A real server's system views have many more columns than ours.
  if (sources.some(({ partial }) => partial)) return notSimulated(`a column named ${name} in its system views`);
  return new SqlError(207, `Invalid column name '${name}'.`);
}

export function resolveColumn(start: Scope, parts: readonly string[]): Field {
  const [name, qualifier] = [parts.at(-1)!, parts.slice(0, -1)];
  for (let scope: Scope | undefined = start; scope; scope = scope.parent) {
    const sources = scope.sources.filter((source) => isNamed(source, qualifier));
    const found = sources.flatMap(({ fields }) => fields.filter((field) => lower(field.name) === lower(name)));
    if (found.length > 1) throw new SqlError(209, `Ambiguous column name '${name}'.`);
    if (found[0]) return found[0];
    if (qualifier.length > 0 && sources.length > 0) throw invalidColumn(name, sources);
  }
  if (qualifier.length === 0) throw invalidColumn(name, start.sources);
  throw new SqlError(4104, `The multi-part identifier "${parts.join('.')}" could not be bound.`);
}

/** Names each expression as a column. Gives the select list, and the fields that read it from outside. */
export function project(scope: Scope, items: readonly Field[]): { list: string; fields: Field[] } {
  const fields = items.map(({ name, type, nullable, untyped, origin }) => ({
    name,
    type,
    nullable,
    untyped,
    origin,
    sql: scope.plan.name(),
  }));
  return { list: items.map(({ sql }, index) => `${sql} AS ${fields[index]!.sql}`).join(', '), fields };
}
