/** The tables in scope inside a statement, and their columns, through aliases, subqueries and common tables. */
import { pathAt, type CommonTable, type Identifier, type Node, type Query, type TableSource } from '../syntax';
import type { Context } from './context';
import { lookUp } from './lookup';
import type { Local } from './model/bindings';
import type { ColumnInfo } from './model/definition';
import { declaredColumns, firstSelect, nameOfItem } from './model/extract';
import { keyOf, namesOf, sameName } from './model/names';
import type { SourceFile } from './model/source-file';
import { contains } from './model/spans';

/** Common tables that build on each other are followed this far. */
const MAX_DEPTH = 100;

interface RowSource {
  /** The alias, or else the last part of the table's name. */
  name?: Identifier;
  /** Empty when unknown. */
  columns: ColumnInfo[];
}

export function commonTablesIn(path: readonly Node[]): CommonTable[] {
  return path.flatMap((node) => ('with' in node && node.with?.tables) || []);
}

export class Tables {
  private readonly known = new Map<Node, ColumnInfo[]>();
  private depth = 0;

  constructor(private readonly context: Context) {}

  /** The sources whose columns can be named at the end of a path, those of the innermost query first. */
  sourcesAlong(path: readonly Node[], offset: number): RowSource[] {
    const common = commonTablesIn(path);
    const sources: RowSource[] = [];
    for (const [index, node] of [...path.entries()].reverse()) {
      // A common table cannot see the statement that uses it.
      if (node.kind === 'commonTable') break;
      const inOrderBy = node.kind === 'query' && node.body.kind === 'select' && path[index + 1] !== node.body;
      for (const source of sourcesOf(inOrderBy ? node.body : node, offset)) {
        if (source.kind !== 'derivedTable' || !contains(source, offset)) sources.push(this.rowSource(source, common));
      }
      if (path[index + 1]?.kind === 'output') sources.push(...changedRows(node, sources));
    }
    return sources;
  }

  /** The columns of a table variable, or the fields of a row variable. */
  fieldsOf({ node, type, start }: Local, file: SourceFile, depth = 0): ColumnInfo[] {
    if (node.kind === 'declaration' && node.elements) return declaredColumns(file.script, node.elements);
    const query = node.kind === 'forQuery' || node.kind === 'declareCursor' ? node.query : undefined;
    if (query?.kind === 'query') return this.columnsOfQuery(query, []);
    const rowOf = query?.kind === 'identifier' ? [query] : type?.attribute === 'ROWTYPE' ? type.path.parts : [];
    if (rowOf.length === 0 || depth > 0) return [];
    const cursor = file.bindings.locals.findLast(
      (local) => local.start < start && sameName(local.name, rowOf[0]!.name),
    );
    return cursor?.kind === 'cursor' ? this.fieldsOf(cursor, file, depth + 1) : this.columnsOfObject(rowOf, start);
  }

  /** The column that a reference names, and the source that has it. */
  columnAt(parts: Identifier[], offset: number): { source: RowSource; column: ColumnInfo } | undefined {
    return findColumn(this.sourcesAlong(pathAt(this.context.file.script, offset), offset), parts);
  }

  private rowSource(source: TableSource, common: CommonTable[]): RowSource {
    const alias = 'alias' in source ? source.alias : undefined;
    const columns = this.remembered(source, () => this.columnsOfSource(source, common));
    return { name: alias ?? (source.kind === 'table' ? source.name.parts.at(-1) : undefined), columns };
  }

  private columnsOfSource(source: TableSource, common: CommonTable[]): ColumnInfo[] {
    if ('columns' in source && source.columns) return source.columns.map(({ name }) => ({ name }));
    if (source.kind === 'derivedTable' && source.query.kind === 'query')
      return this.columnsOfQuery(source.query, common);
    if (source.kind === 'functionTable') {
      if (source.schema) return declaredColumns(this.context.file.script, source.schema.parts);
      return source.call.kind === 'functionCall' ? this.columnsOfObject(source.call.name.parts, source.start) : [];
    }
    if (source.kind !== 'table') return [];
    const { parts } = source.name;
    const table = parts.length === 1 ? common.findLast(({ name }) => sameName(name.name, parts[0]!.name)) : undefined;
    if (!table) return this.columnsOfObject(parts, source.start);
    return table.columns?.map(({ name }) => ({ name })) ?? this.columnsOfQuery(table.query, common);
  }

  private columnsOfObject(parts: Identifier[], offset: number): ColumnInfo[] {
    if (!parts[0]!.name.startsWith('@')) return lookUp(this.context, namesOf(parts), offset, 'rows')[0]?.columns ?? [];
    const variable = this.context.localsAt(offset).get(keyOf(parts[0]!.name));
    return variable ? this.fieldsOf(variable.local, variable.file) : [];
  }

  private columnsOfQuery(query: Query, outer: CommonTable[]): ColumnInfo[] {
    return this.remembered(query, () => {
      const select = firstSelect(query);
      const common = query.with ? [...outer, ...query.with.tables] : outer;
      const sources = flatten(select?.from ?? []).map((source) => this.rowSource(source, common));
      const columns = (select?.items ?? []).flatMap((item): ColumnInfo[] => {
        const { expression } = item;
        if (expression.kind === 'star') {
          return sourcesNamed(sources, expression.qualifier.at(-1)?.name).flatMap((source) => source.columns);
        }
        const name = nameOfItem(item)?.name;
        const type = expression.kind === 'reference' ? findColumn(sources, expression.parts)?.column.type : undefined;
        return name ? [{ name, type }] : [];
      });
      return [...new Map(columns.map((column) => [keyOf(column.name), column])).values()];
    });
  }

  /** A recursive common table finds itself empty. */
  private remembered(node: Node, find: () => ColumnInfo[]): ColumnInfo[] {
    if (!this.known.has(node) && this.depth < MAX_DEPTH) {
      this.known.set(node, []);
      this.depth++;
      this.known.set(node, find());
      this.depth--;
    }
    return this.known.get(node) ?? [];
  }
}

/** All of them, when there is no qualifier. */
export function sourcesNamed(sources: RowSource[], qualifier: string | undefined): RowSource[] {
  return qualifier ? sources.filter(({ name }) => sameName(name?.name, qualifier)) : sources;
}

export function findColumn(
  sources: RowSource[],
  parts: Identifier[],
): { source: RowSource; column: ColumnInfo } | undefined {
  for (const source of sourcesNamed(sources, parts.at(-2)?.name)) {
    const column = source.columns.find(({ name }) => sameName(name, parts.at(-1)!.name));
    if (column) return { source, column };
  }
  return undefined;
}

/** OUTPUT's `inserted` and `deleted` have the columns of the target, which may be an alias from the FROM clause. */
function changedRows(change: Node, sources: RowSource[]): RowSource[] {
  if (!('target' in change) || change.target?.kind !== 'table') return [];
  const target = change.target.alias ?? change.target.name.parts.at(-1)!;
  const columns = sourcesNamed(sources, target.name)[0]?.columns ?? [];
  return ['inserted', 'deleted'].map((name) => ({ name: { ...target, name }, columns }));
}

function sourcesOf(node: Node, offset: number): TableSource[] {
  switch (node.kind) {
    case 'select':
      return flatten(node.from ?? []);
    case 'update':
    case 'delete':
      return flatten([...(node.from ?? []), node.target]);
    case 'merge':
      return flatten([node.target, node.source]);
    case 'insert':
      return node.source && node.source.start < offset ? [] : [node.target];
    default:
      return [];
  }
}

/** The single tables of a FROM clause, in order. A chain of joins is as deep as it is long, hence the stack. */
function flatten(from: TableSource[]): TableSource[] {
  const tables: TableSource[] = [];
  const stack = from.toReversed();
  for (let source = stack.pop(); source; source = stack.pop()) {
    if (source.kind === 'join') stack.push(source.right, source.left);
    else if (source.kind === 'parenthesizedTable') stack.push(source.source);
    else {
      tables.push(source);
      if (source.kind === 'lateralView') stack.push(source.source);
    }
  }
  return tables;
}
