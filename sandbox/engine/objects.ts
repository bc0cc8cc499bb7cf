/** Databases and what they hold. Names are compared without regard to case. */
import type { Expression, LineMap, Query } from '../../core/syntax';
import type { InputRow, Restricted } from '../plugin';
import { SqlError } from '../types/sql-error';
import type { Column, SqlType, Value } from '../types/sql-type';
import type { TableLock } from './locks';
import type { Session } from './session';
import type { Snapshot } from './snapshots';

export const lower = (name: string): string => name.toLowerCase();

/** The text that a tree was parsed from. */
export interface SourceText {
  text: string;
  lines: LineMap;
}

export interface Placed extends Restricted {
  id: number;
  database: Database;
  schema: string;
  name: string;
  created: Date;
  /** The batch that created a view or a routine. */
  source?: SourceText;
}

/** An expression in a table's definition, with the text of its batch. */
export interface Definition {
  node: Expression;
  text: string;
}

export interface TableColumn extends Column {
  identity?: { seed: bigint; step: bigint };
  default?: Definition & { name?: string };
  computed?: Definition;
}

/** Columns are given by position. */
export type Constraint = { name: string } & (
  | { kind: 'PRIMARY KEY' | 'UNIQUE KEY' | 'unique index' | 'index'; columns: number[] }
  | { kind: 'CHECK'; condition: Definition }
  | { kind: 'FOREIGN KEY'; columns: number[]; parent: Table; parentColumns: number[] }
);

/** In DuckDB it is named `t<id>`, with a column `row_id` and then `k0`, `k1`... */
export interface Table extends Placed {
  kind: 'table';
  columns: TableColumn[];
  constraints: Constraint[];
  lock: TableLock;
  lastRowId: number;
  lastIdentity?: bigint;
  /** Until then, a key that holds the identity column needs no check. */
  identityWasGiven?: boolean;
}

interface View extends Placed {
  kind: 'view';
  columns: Column[];
  query: Query;
}

export interface ComputedView extends Placed {
  kind: 'computedView';
  columns: Column[];
  rows(session: Session, database: Database): Iterable<InputRow>;
  /** Where its rows can be kept: by login, until the revision changes. */
  cache?: { revision(): number; snapshots: Map<string, Snapshot> };
}

export interface Parameter {
  name: string;
  type: SqlType;
  output: boolean;
  /** Undefined when the argument is required. */
  default?: Value;
}

interface Procedure extends Placed {
  kind: 'procedure';
  parameters: Parameter[];
  /** Runs in a frame that holds the parameters. */
  run(session: Session): Promise<number>;
}

/** Its one RETURN is written into each query that uses it. */
export interface InlineFunction extends Placed {
  kind: 'function';
  parameters: Parameter[];
  /** Undefined when it gives a table. */
  returns?: SqlType;
  result: Expression;
}

export type DatabaseObject = Table | View | ComputedView | Procedure | InlineFunction;

export const qualifiedName = ({ schema, name }: Placed): string => `${schema}.${name}`;
export const fullName = (object: Placed): string => `${object.database.name}.${qualifiedName(object)}`;
export const storedName = (table: Table): string => `t${table.id}`;

export function columnIndex(columns: readonly { name: string }[], name: string): number {
  const index = columns.findIndex((column) => lower(column.name) === lower(name));
  if (index < 0) throw new SqlError(207, `Invalid column name '${name}'.`);
  return index;
}

export class Database {
  /** A schema's id is its position, counted from one. */
  readonly schemas = ['dbo', 'guest', 'INFORMATION_SCHEMA', 'sys'];
  /** By `schema.name`, in lower case. */
  readonly objects = new Map<string, DatabaseObject>();
  /** Besides the fixed ones. In lower case. */
  readonly roles: string[] = [];

  constructor(
    readonly name: string,
    readonly id: number,
  ) {}

  /** Zero when there is none of that name. */
  schemaId(name: string): number {
    return this.schemas.findIndex((schema) => lower(schema) === lower(name)) + 1;
  }

  add(object: DatabaseObject): void {
    this.objects.set(lower(qualifiedName(object)), object);
  }

  tables(): Table[] {
    return [...this.objects.values()].filter((object) => object.kind === 'table');
  }
}
