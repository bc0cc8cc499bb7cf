import type {
  Binary,
  DerivedTable,
  Expression,
  FunctionCall,
  Identifier,
  Insert,
  Literal,
  Node,
  Query,
  Select,
  SelectItem,
  Span,
  Table,
} from '../../syntax/ast';
import { tokenBefore } from '../../syntax/tokens';
import { childrenOf, walk } from '../../syntax/walk';
import { keyOf, keyOfPath } from '../names';
import type { Render, RenderContext, Template } from '../sql/databases';
import {
  append,
  castLiteral,
  dividedLiteral,
  hiveType,
  identifier,
  keyLiteral,
  literal,
  type Dialect,
  type Name,
} from '../sql/dialect';
import { toDay, toTimestamp } from '../values/types';
import { findBuiltIn } from './built-ins';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';
import { expression, withPlainLineEnds } from './expressions';
import { asOwnColumn, finalCalls, inlined, isOwnCall, unwrapped } from './own-calls';
import { isComputable, mayBeOwnCall } from './sql-holes';

/** Replaces a span of the source, unless it renders nothing. An empty span inserts. */
export interface Edit extends Span {
  render: (context: RenderContext) => string | undefined;
}

const AGGREGATES = /^(AVG|COUNT|COUNT_BIG|MAX|MIN|SUM|STDEV|VAR|VARIANCE)$/;
const HIVE_CLOCK: Record<string, string> = {
  CURRENT_DATE: 'TO_DATE(FROM_UNIXTIME(UNIX_TIMESTAMP()))',
  CURRENT_TIMESTAMP: 'FROM_UNIXTIME(UNIX_TIMESTAMP())',
  CURRENT_USER: 'CURRENT_USER()',
};

/** Where a bare name is always a column, as in Apache's tool. */
function keepsColumns(node: Node, child: Node): boolean {
  if (node.kind === 'select')
    return child === node.having || child === node.qualify || node.groupBy?.includes(child as Expression) === true;
  if (node.kind === 'join') return child === node.on;
  if (node.kind === 'assignment') return child === node.target;
  if (node.kind === 'clause') return /(JOIN|RETURNING)$/.test(node.name);
  if (node.kind === 'functionCall') {
    const key = keyOfPath(node.name.parts);
    // MySQL's VALUES(column), after ON DUPLICATE KEY UPDATE.
    return node.over !== undefined || AGGREGATES.test(key) || key === 'VALUES';
  }
  return node.kind === 'orderItem' || node.kind === 'merge' || (node.kind === 'query' && child.kind === 'clause');
}

/** Where Hive takes a constant and no expression. */
function needsConstant(node: Node, parent: Node | undefined): boolean {
  if (parent?.kind === 'partitionKey') return node === parent.value;
  if (parent?.kind === 'query') return node === parent.limit;
  const isPath =
    (parent?.kind === 'clause' || parent?.kind === 'command') &&
    /(LOCATION|INPATH|^ADD|^COMMENT|^LIMIT)$/.test(parent.name);
  return isPath && ['reference', 'binary', 'functionCall', 'parenthesized', 'case', 'cast'].includes(node.kind);
}

export function only(dialects: readonly Dialect[], render: Render | string): Edit['render'] {
  return (context) =>
    !dialects.includes(context.dialect) ? undefined : typeof render === 'string' ? render : render(context);
}

/** Turns part of a script into a template: its own text, with edits for the dialect and holes for values. */
export class SqlText {
  private readonly holes: Code[] = [];
  private readonly tables: (readonly Name[])[] = [];
  /** Holes inside another are needed only when that one stays empty. */
  private enclosingHole: Code | undefined;
  private readonly commonTables = new Set<string>();
  /** The `t` of each `t.column` and `t.*`. */
  private readonly qualifiers = new Set<string>();
  /** The operands of each division, and their own operands. */
  private readonly divided = new Set<Node>();
  /** Where a plain literal would be misread, how a value is written. */
  private readonly writers = new Map<Node, typeof literal>();
  /** The `t` of each `t.column` in MySQL's ON DUPLICATE KEY UPDATE, where the table can have no alias. */
  private readonly upserted = new Map<Node, readonly Name[]>();
  /** The values of INSERT, which the script computes whenever it can. */
  private readonly inserted = new Set<Node>();
  /** By their calls, the items whose function can be applied to the rows that come back. */
  private readonly finalItems = new Map<Node, SelectItem>();
  /** The arguments of each call that may be the script's own. */
  private readonly argumentSql = new Map<Node, Render>();

  constructor(readonly c: Compiler) {}

  /** The arguments for `Databases.prepare`. */
  operands(render: Render): Code {
    const template: Template = { tables: this.tables, render, place: this.c.place };
    return this.c.js`${template},[${joined(this.holes, ',')}]`;
  }

  prepare(render: Render, profile?: string): Code {
    return this.c.js`${this.c.runtime.databases}.prepare(${this.operands(render)},${profile})`;
  }

  /** Makes a value available while rendering. */
  hole(value: Code): (context: RenderContext) => RenderContext['values'][number] {
    const index = this.holes.push(value) - 1;
    return ({ values }) => values[index];
  }

  table(name: readonly Name[]): Render {
    this.tables.push(name);
    return (context) => context.table(name);
  }

  /** The end of the token before an offset. */
  endBefore(offset: number): number {
    const { tokens } = this.c.source.tree;
    return tokens.ends[tokenBefore(tokens, offset)] ?? offset;
  }

  /** Edits that start inside an earlier one are dropped with the text that it replaces. */
  splice(span: Span, edits: Edit[]): Render {
    const { tree, slashComments } = this.c.source;
    for (const comment of slashComments) {
      if (comment.start >= span.start && comment.end <= span.end) edits.push({ ...comment, render: () => '' });
    }
    edits.sort(
      (left, right) => left.start - right.start || Number(left.end > left.start) - Number(right.end > right.start),
    );
    return (context) => {
      let sql = '';
      let from = span.start;
      for (const { start, end, render } of edits) {
        const piece = start < from ? undefined : render(context);
        if (piece === undefined) continue;
        sql = append(sql + tree.text.slice(from, start), piece);
        from = end;
      }
      return sql + tree.text.slice(from, span.end);
    };
  }

  of(node: Node, substitutes = true): Render {
    return this.splice(node, this.edits([node], substitutes));
  }

  /** A query whose rows come to the script. */
  returned(node: Query): Render {
    for (const item of finalCalls(node)) this.finalItems.set(item.expression, item);
    return this.of(node);
  }

  /** An expression that the script computes whenever it can, as in VALUES. */
  value(node: Expression): Render {
    return node.kind === 'literal' && node.type !== 'boolean'
      ? this.of(node)
      : this.computed(node, () => this.of(node));
  }

  /** Works through a list, not by recursion: a chain of OR or UNION is as deep as it is long. */
  edits(roots: readonly Node[], substitutes: boolean): Edit[] {
    const edits: Edit[] = [];
    const closers: Edit[] = [];
    const pending = roots.map((node): [Node, Node | undefined, boolean] => [node, undefined, substitutes]).reverse();
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [node, parent, substituting] = next;
      // Once the query of a common table has been read, its name is in use.
      if (node.kind === 'identifier' && parent?.kind === 'commonTable' && node === parent.name)
        this.commonTables.add(keyOf(node));
      const qualifier = node.kind === 'star' ? node.qualifier : node.kind === 'reference' && node.parts.slice(0, -1);
      if (qualifier && qualifier.length === 1) this.qualifiers.add(keyOfPath(qualifier));
      const isOperand = parent?.kind === 'binary' || parent?.kind === 'unary' || parent?.kind === 'parenthesized';
      if (isOperand && (this.divided.has(parent) || (parent.kind === 'binary' && parent.operator === '/')))
        this.divided.add(node);
      const whole =
        (needsConstant(node, parent) || (parent && this.inserted.has(node))) &&
        node.kind !== 'literal' &&
        this.c.source.tree.text[node.start] !== '"'
          ? this.value(node as Expression)
          : this.replacement(node, parent, substituting);
      if (whole) {
        edits.push({ start: node.start, end: node.end, render: whole });
        continue;
      }
      const children = this.adjust(node, parent, edits, closers) ?? childrenOf(node);
      for (const child of children.reverse()) pending.push([child, node, substituting && !keepsColumns(node, child)]);
    }
    // At one offset, what an inner node closes comes first.
    return [...closers.reverse(), ...edits];
  }

  private computed(node: Expression, asSql: () => Render): Render {
    const { c, enclosingHole } = this;
    const test = isComputable(c, node);
    if (!test) return asSql();
    const filled = c.temporary();
    const value = this.hole(
      c.js`(${filled}=${enclosingHole ?? false})?undefined:(${filled}=${test})?${expression(c, node)}:undefined`,
    );
    this.enclosingHole = filled;
    const fallback = asSql();
    this.enclosingHole = enclosingHole;
    const write = this.writers.get(node) ?? (this.divided.has(node) ? dividedLiteral : literal);
    return (context) => {
      const held = value(context);
      return held === undefined ? fallback(context) : write(held, context.dialect);
    };
  }

  private inside(node: Node, substitutes: boolean): Render {
    return this.splice(
      node,
      childrenOf(node).flatMap((child) => this.edits([child], substitutes && !keepsColumns(node, child))),
    );
  }

  private call(node: FunctionCall, substitutes: boolean): Edit['render'] | undefined {
    const key = keyOfPath(node.name.parts);
    const clock = node.args.length === 0 ? HIVE_CLOCK[key] : undefined;
    if (clock) return ({ dialect }) => (dialect === 'hive' ? clock : key);
    if (node.over || AGGREGATES.test(key) || !mayBeOwnCall(key)) return undefined;
    if (!substitutes && node.args.length > 0 && findBuiltIn(key)) return undefined;
    return this.computed(node, () => {
      if (findBuiltIn(key)) return this.inside(node, substitutes);
      const isOwn = this.hole(isOwnCall(this.c, node));
      const args = node.args.map(({ value }) => {
        const render = this.of(value, substitutes && !keepsColumns(node, value));
        this.argumentSql.set(value, render);
        return { start: value.start, end: value.end, render };
      });
      const sql = this.splice(node, [
        ...args,
        ...this.edits([node.name, ...(node.withinGroup ?? []), ...(node.extras ?? [])], substitutes),
      ]);
      const asFormula = inlined(
        this.c,
        node,
        args.map(({ render }) => render),
      );
      const item = this.finalItems.get(node);
      const asColumns = item && asOwnColumn(this.c, item, this.argumentSql);
      return (context) => (isOwn(context) ? (asColumns?.(context) ?? asFormula(context)) : sql(context));
    });
  }

  private constant(node: Literal): Edit['render'] | undefined {
    const source = this.c.source.textOf(node);
    const written = withPlainLineEnds(source);
    if (node.type === 'date' || node.type === 'timestamp') {
      return ({ dialect }) => literal((node.type === 'date' ? toDay : toTimestamp)(node.value), dialect);
    }
    if (node.type !== 'string' || !/^n|.'.|[\\\r]/is.test(source)) return undefined;
    // Hive and MySQL read backslashes themselves, so those stay as written.
    const forHive = `'${written.slice(written.indexOf("'") + 1, -1).replace(/\\[^]|''/g, (found) => (found === "''" ? "\\'" : found))}'`;
    return ({ dialect }) =>
      dialect === 'hive' ? forHive : dialect === 'mysql' ? written : literal(withPlainLineEnds(node.value), dialect);
  }

  /** ` FROM dual`, where a site asks for it. */
  readonly fromDual = (): string => {
    const dual = this.c.runtime.settings.get('hplsql.dual.table');
    return dual ? ` FROM ${dual}` : '';
  };

  private valuesTable({ query, alias, columns = [] }: DerivedTable): Edit['render'] | undefined {
    if (query.kind !== 'query' || query.body.kind !== 'values') return undefined;
    const rows = query.body.rows.map((row) => row.values.map((value) => this.of(value)));
    return only(['hive', 'mysql'], (context) => {
      const name = (part: Identifier | undefined, prefix: string): string =>
        part ? prefix + identifier(part, context.dialect) : '';
      const selects = rows.map(
        (row) =>
          `SELECT ${row.map((value, i) => value(context) + name(columns[i], ' AS ')).join(', ')}${this.fromDual()}`,
      );
      return `(${selects.join('\nUNION ALL\n')})${name(alias, ' ')}`;
    });
  }

  /** How a whole node is written, when not as in the source. */
  private replacement(node: Node, parent: Node | undefined, substitutes: boolean): Edit['render'] | undefined {
    const { source } = this.c;
    switch (node.kind) {
      case 'reference': {
        const [head, field] = node.parts as [Identifier, Identifier?];
        // Hive and MySQL read "text" as a string.
        if (!field && source.tree.text[node.start] === '"') return () => undefined;
        const isName = substitutes || field !== undefined || /^[:@]/.test(head.name);
        return isName ? this.computed(node, () => this.inside(node, false)) : undefined;
      }
      case 'member':
        return this.computed(node, () => this.inside(node, substitutes));
      case 'functionCall':
        return this.call(node, substitutes);
      case 'literal':
        return this.constant(node);
      case 'identifier': {
        const table = this.upserted.get(node);
        if (table) return (context) => context.table(table);
        return node.quoted ? ({ dialect }) => identifier(node, dialect) : undefined;
      }
      case 'objectName':
        // A name from a WITH clause is neither mapped nor a reason to choose a profile.
        if (parent?.kind === 'table' && this.commonTables.has(keyOfPath(node.parts))) return undefined;
        return parent && parent.kind !== 'functionCall' && parent.kind !== 'dataType'
          ? this.table(node.parts)
          : undefined;
      case 'dataType':
        return ({ profile }) => (profile.converts ? hiveType(source.textOf(node)) : undefined);
      case 'query':
        // Apache's offline trace shows a query as it was written, wherever it stands.
        return this.c.runtime.options.offline ? () => source.textOf(node) : undefined;
      case 'derivedTable':
        return this.valuesTable(node);
      default:
        return undefined;
    }
  }

  private concatenation(node: Binary, parent: Node | undefined, edits: Edit[], closers: Edit[]): void {
    const dialects: Dialect[] = ['hive', 'mysql', 'sqlserver'];
    edits.push({ start: node.left.end, end: node.right.start, render: only(dialects, ', ') });
    if (parent?.kind === 'binary' && parent.operator === '||') return;
    edits.push({ start: node.start, end: node.start, render: only(dialects, 'CONCAT(') });
    closers.push({ start: node.end, end: node.end, render: only(dialects, ')') });
  }

  private select(node: Select, parent: Node | undefined, edits: Edit[], closers: Edit[]): Node[] {
    const { top, into, start } = node;
    if (/^sel\b/i.test(this.c.source.tree.text.slice(start, start + 4)))
      edits.push({ start, end: start + 3, render: () => 'SELECT' });
    if (into) edits.push({ start: this.endBefore(into.start), end: into.end, render: () => '' });
    const isPlainTop = top && !top.percent && !top.withTies;
    if (isPlainTop) {
      const dialects: Dialect[] = ['hive', 'mysql', 'postgres'];
      const count = this.of(top.count.kind === 'parenthesized' ? top.count.expression : top.count);
      const isWhole = parent?.kind === 'query';
      const end = isWhole ? parent.end : node.end;
      if (!isWhole) edits.push({ start, end: start, render: only(dialects, '(') });
      edits.push({ start: this.endBefore(top.start), end: top.end, render: only(dialects, '') });
      closers.push({
        start: end,
        end,
        render: only(dialects, (context) => ` LIMIT ${count(context)}${isWhole ? '' : ')'}`),
      });
    }
    for (const key of node.groupBy ?? []) this.writers.set(unwrapped(key), keyLiteral);
    const listEnd = node.items.at(-1)?.end ?? node.end;
    if (!node.from)
      closers.push({ start: listEnd, end: listEnd, render: only(['hive', 'oracle', 'db2'], this.fromDual) });
    return childrenOf(node).filter((child) => child !== into);
  }

  private query(node: Query, edits: Edit[]): void {
    for (const clause of node.extras ?? []) {
      // FOR UPDATE OF names tables as columns do.
      if (clause.name.startsWith('FOR '))
        walk(clause, (part) => void (part.kind === 'identifier' && this.qualifiers.add(keyOf(part))));
      if (!/^WITH (UR|CS|RS|RR)\b/.test(clause.name)) continue;
      edits.push({
        start: this.endBefore(clause.start),
        end: clause.end,
        render: ({ dialect }) => (dialect === 'db2' ? undefined : ''),
      });
    }
  }

  /** A table that is sent under another name keeps its own as an alias, if columns are named by it. */
  private keepName({ name: { parts }, end }: Table, isInsertedInto: boolean, closers: Edit[]): void {
    const own = parts.at(-1) as Identifier;
    const isNeeded = (): boolean => this.qualifiers.has(keyOf(own)) && this.c.runtime.databases.isRenamed(parts);
    closers.push({
      start: end,
      end,
      render: ({ dialect }) =>
        isNeeded() && (!isInsertedInto || dialect === 'postgres')
          ? ` ${isInsertedInto ? 'AS ' : ''}${identifier(own, dialect)}`
          : undefined,
    });
  }

  private insert({ source, target, extras = [] }: Insert): void {
    if (source?.kind === 'values')
      for (const row of source.rows) for (const value of row.values) this.inserted.add(value);
    const upsert = extras.find(({ name }) => name.startsWith('ON DUPLICATE'));
    if (!upsert || target.kind !== 'table') return;
    const { parts } = target.name;
    walk(upsert, (node) => {
      const [head, column] = node.kind === 'reference' && node.parts.length === 2 ? node.parts : [];
      if (head && column && keyOf(head) === keyOfPath(parts)) this.upserted.set(head, parts);
      return node.kind !== 'query';
    });
  }

  /** Edits around and between the children of a node. Returns the children to go on with, when not all. */
  private adjust(node: Node, parent: Node | undefined, edits: Edit[], closers: Edit[]): Node[] | undefined {
    if (node.kind === 'select') return this.select(node, parent, edits, closers);
    if (node.kind === 'query') this.query(node, edits);
    if (node.kind === 'table' && !node.alias) this.keepName(node, parent?.kind === 'insert', closers);
    if (node.kind === 'delete' && !node.from) {
      const { start } = node.target;
      if (/^delete\s+(from\s+)?$/i.test(this.c.source.textOf({ start: node.start, end: start })))
        edits.push({ start: node.start, end: start, render: () => 'DELETE FROM ' });
      else if (!/from$/i.test(this.c.source.textOf({ start: node.start, end: this.endBefore(start) })))
        edits.push({ start, end: start, render: () => 'FROM ' });
    }
    if (node.kind === 'commonTable') return [node.query, ...(node.columns ?? []), node.name];

    if (node.kind === 'binary' && node.operator === '||') this.concatenation(node, parent, edits, closers);
    if (node.kind === 'insert') this.insert(node);
    if (node.kind === 'orderItem') this.writers.set(unwrapped(node.expression), keyLiteral);
    if (node.kind === 'clause' && node.name === '::') this.writers.set(node.parts[0] as Node, castLiteral);
    if ((node.kind === 'insert' || node.kind === 'update' || node.kind === 'delete') && node.into) {
      edits.push({ start: this.endBefore(node.into.start), end: node.into.end, render: () => '' });
      return childrenOf(node).filter((child) => child !== node.into);
    }
    if (node.kind === 'selectItem' && node.alias && this.finalItems.has(node.expression)) {
      // The columns that are sent in place of a call have names of their own.
      const isSent = ({ ownColumns }: RenderContext): boolean => ownColumns.at(-1)?.item === node;
      edits.push({
        start: node.expression.end,
        end: node.end,
        render: (context) => (isSent(context) ? '' : undefined),
      });
    }
    if (node.kind !== 'selectItem' || !node.target) return undefined;
    edits.push({ start: node.start, end: node.expression.start, render: () => '' });
    return [node.expression];
  }
}
