import type { Identifier, Query } from '../../../syntax/ast';
import type { Catalog } from '../catalog';
import { invalid } from './refusals';
import type { HiveType, Typed } from './types';

export interface Field {
  /** In lower case, as Hive keeps names. */
  name: string;
  type: HiveType;
}

/** A translated query. Its columns are named by position in `sql`: c0, c1... */
export interface Rows {
  sql: string;
  fields: Field[];
}

/** A column that a FROM clause offers. */
export interface Offered extends Field, Typed {
  table: string | undefined;
}

/** What the translation of one statement shares. */
interface Translation {
  text: string;
  catalog: Catalog;
  /** A table alias that is not in use. */
  alias(): string;
  query(node: Query, outer: Scope): Rows;
}

export function lower({ name }: Identifier): string {
  return name.toLowerCase();
}

/** The names that an expression can use. */
export class Scope {
  constructor(
    readonly translation: Translation,
    readonly commonTables: ReadonlyMap<string, Rows> = new Map(),
    readonly columns: readonly Offered[] = [],
    private readonly outer?: Scope,
  ) {}

  /** These columns, in front of those that are visible already. */
  with(columns: readonly Offered[]): Scope {
    return new Scope(this.translation, this.commonTables, columns, this);
  }

  withCommonTable(name: string, rows: Rows): Scope {
    return new Scope(this.translation, new Map([...this.commonTables, [name, rows]]), [], this);
  }

  find(parts: readonly Identifier[]): Offered {
    const [name, table] = parts.map(lower).reverse();
    const found = this.columns.filter((column) => column.name === name && (!table || column.table === table));
    const written = parts.map((part) => part.name).join('.');
    if (found.some(({ sql }) => sql !== found[0]?.sql)) throw invalid(`The column ${written} is ambiguous.`);
    const column = found[0] ?? this.outer?.find(parts);
    if (!column) throw invalid(`Invalid table alias or column reference '${written}'.`);
    return column;
  }
}
