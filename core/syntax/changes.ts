import type {
  Assignment,
  AssignmentOperator,
  Clause,
  DataChange,
  Delete,
  Expression,
  FunctionTable,
  Insert,
  Merge,
  MergeAction,
  Output,
  Partition,
  PartitionKey,
  Query,
  Table,
  Update,
  With,
} from './ast';
import { functionCall } from './calls';
import { arithmetic, condition, expressionOrDefault, row } from './expressions';
import { clause, clauses, withClause } from './grammar';
import { identifier, identifierList, objectName, tableName } from './names';
import type { Parser } from './parser';
import {
  alias,
  assignable,
  atAssignmentOperator,
  atNestedQuery,
  atQuery,
  from,
  into,
  query,
  selectItem,
  top,
  values,
  where,
} from './queries';
import { tableHints, tableSource } from './sources';
import { Token } from './tokens';

/** Reads `INSERT`, `UPDATE`, `DELETE` or `MERGE`. One that is `nested` in a `FROM` clause needs no semicolon. */
export function dataChange(p: Parser, tables?: With, nested = false): DataChange {
  const start = tables?.start ?? p.start;
  const verb = p.value;
  let modifiers: Clause[] | undefined;
  if (verb === 'REPLACE') modifiers = [clause(p, 'replace')];
  else p.advance();
  if (!p.tsql) modifiers = withClause(p, 'changeModifiers', modifiers);
  const node = verb === 'MERGE' ? merge(p) : verb === 'UPDATE' ? update(p) : verb === 'DELETE' ? remove(p) : insert(p);
  if (modifiers) node.extras = [...modifiers, ...(node.extras ?? [])];
  if (p.tsql && p.at('OPTION')) node.extras = clauses(p, 'queryOption');
  if (!p.tsql && verb !== 'MERGE' && !p.at(';')) lastClauses(p, node);
  if (p.tsql && verb === 'MERGE' && !nested && !p.at(';')) p.expected("';' to end MERGE");
  node.with = tables;
  node.start = start;
  node.end = p.end;
  return node;
}

/** What MySQL and PostgreSQL put at the end of a change. */
function lastClauses(p: Parser, node: DataChange): void {
  node.extras = clauses(p, node.kind === 'insert' ? 'onConflict' : 'changeLimit', node.extras);
  if (!p.at('RETURNING') || p.next === ':=' || p.next === '=') return;
  node.extras = withClause(p, 'returning', node.extras);
  if (p.at('INTO') || p.at('BULK')) node.into = into(p);
}

/** A query or a change, after any common tables. */
export function queryOrChange(p: Parser, tables: With | undefined): DataChange | Query {
  return /^(?:INSERT|UPDATE|DELETE|MERGE)$/.test(p.value) ? dataChange(p, tables) : query(p, tables);
}

function target(p: Parser, mayHaveAlias: boolean): Table | FunctionTable {
  const start = p.start;
  if (p.tsql && /^OPEN(?:ROWSET|QUERY|DATASOURCE|XML)$/.test(p.value)) {
    const call = clause(p, 'rowset');
    return { kind: 'functionTable', start, end: p.end, call };
  }
  const name = tableName(p);
  // An inline function can be changed like a view. After INSERT, parentheses with names in them hold columns.
  const holdsValue =
    p.next === ')' || p.peekType() === Token.Number || p.peekType() === Token.String || p.peekType() === Token.Variable;
  if (p.tsql && p.at('(') && (holdsValue || p.next === '-' || p.next === 'DEFAULT' || p.next === 'NULL')) {
    const call = functionCall(p, name);
    return { kind: 'functionTable', start, end: p.end, call };
  }
  let hints = tableHints(p, true);
  const named = mayHaveAlias && !p.at('USING') ? alias(p) : undefined;
  hints ??= tableHints(p, true);
  return { kind: 'table', start, end: p.end, name, alias: named, hints };
}

function outputs(p: Parser): Output[] | undefined {
  let found: Output[] | undefined;
  while (p.tsql && p.at('OUTPUT')) {
    const start = p.start;
    p.advance();
    const items = p.list(selectItem);
    const into = p.accept('INTO') ? tableName(p) : undefined;
    const columns = into && p.at('(') && !atNestedQuery(p) ? identifierList(p) : undefined;
    (found ??= []).push({ kind: 'output', start, end: p.end, items, into, columns });
  }
  return found;
}

export function partition(p: Parser): Partition {
  const start = p.start;
  if (!p.expect('PARTITION')) p.end = start;
  const keys = p.parenthesizedList((): PartitionKey => {
    const name = identifier(p);
    const operator = p.acceptOneOf('=', '<', '<=', '>', '>=', '<>', '!=');
    const value = operator && arithmetic(p);
    return { kind: 'partitionKey', start: name.start, end: p.end, name, operator, value };
  });
  return { kind: 'partition', start, end: p.end, keys };
}

/** SQL Server ignores any prefix on the columns of an insert. */
function insertColumns(p: Parser): Insert['columns'] {
  return p.at('(') && !atNestedQuery(p) ? p.parenthesizedList(() => objectName(p).parts.at(-1)!) : undefined;
}

function insert(p: Parser): Insert {
  const count = p.tsql ? top(p) : undefined;
  const overwrite = !p.tsql && p.accept('OVERWRITE');
  if (p.tsql) p.accept('INTO');
  else if (!overwrite) p.expect('INTO');
  if (!p.tsql) p.accept('TABLE');
  const node: Insert = {
    kind: 'insert',
    start: 0,
    end: 0,
    top: count,
    overwrite,
    target: target(p, !p.tsql && p.peek(p.next === '.' ? 3 : 1) === 'AS' && !atQuery(p, p.next === '.' ? 4 : 2)),
  };
  if (!p.tsql && p.at('PARTITION')) node.partition = partition(p);
  if (!p.tsql && p.at('IF') && p.peek(2) === 'EXISTS') node.extras = [clause(p, 'ifNotExists')];
  node.columns = insertColumns(p);
  node.outputs = outputs(p);
  if (p.at('VALUES')) node.source = values(p);
  else if (p.tsql && (p.at('EXEC') || p.at('EXECUTE'))) {
    const execution = p.syntax.statement(p);
    if (execution.kind === 'call' || execution.kind === 'executeSql') node.source = execution;
    else p.fail('INSERT can take its rows only from a procedure or from SQL text.', p.index - 1);
  } else if (p.accept('DEFAULT')) p.expect('VALUES');
  else if (!p.tsql && p.at('SET') && !node.columns) node.extras = withClause(p, 'insertSet', node.extras);
  else {
    if (!atNestedQuery(p)) p.expected(p.tsql ? 'VALUES, SELECT or EXEC' : 'VALUES or SELECT');
    node.source = query(p);
  }
  return node;
}

/** Reads from the operator on. */
export function assignmentTo(p: Parser, target: Expression): Assignment {
  let operator: AssignmentOperator = '=';
  if (p.value === ':=') p.advance();
  else if (atAssignmentOperator(p)) operator = p.take() as AssignmentOperator;
  else if (p.tsql || !p.acceptAll(':', '=')) p.expected(p.tsql ? "'='" : "':=' or '='");
  const value = expressionOrDefault(p);
  return { kind: 'assignment', start: target.start, end: p.end, target, operator, value };
}

/** One target, or in HPL/SQL a row of them. */
export function assignmentTarget(p: Parser): Expression {
  if (p.tsql || p.value !== '(') return assignable(p);
  const start = p.start;
  const targets = p.parenthesizedList(assignable);
  return targets.length === 1 ? targets[0]! : { kind: 'row', start, end: p.end, values: targets };
}

export function columnAssignment(p: Parser): Update['assignments'][number] {
  const first = assignmentTarget(p);
  if (p.tsql && (first.kind === 'functionCall' || first.kind === 'member') && !atAssignmentOperator(p)) return first;
  const node = assignmentTo(p, first);
  if (first.kind !== 'variable' || node.value.kind !== 'reference' || !atAssignmentOperator(p)) return node;
  return { ...assignmentTo(p, node.value), start: first.start, variable: first };
}

function changedRows(p: Parser): Expression | undefined {
  return p.at('WHERE') && p.next === 'CURRENT' && p.tsql && p.accept('WHERE') ? clause(p, 'currentOf') : where(p);
}

function update(p: Parser): Update {
  const count = p.tsql ? top(p) : undefined;
  const node: Update = { kind: 'update', start: 0, end: 0, top: count, target: target(p, !p.tsql), assignments: [] };
  // Teradata names the other tables before SET.
  if (!p.tsql) node.from = from(p);
  if (!p.tsql && !p.at('SET')) node.extras = clauses(p, 'changeJoin');
  if (p.expect('SET')) node.assignments = p.list(columnAssignment);
  node.outputs = outputs(p);
  node.from ??= from(p);
  node.where = changedRows(p);
  // Inside an IF, the ELSE belongs to the IF.
  if (!p.tsql && p.at('ELSE') && p.next === 'INSERT' && p.openIfs === 0) {
    p.advance();
    node.otherwise = dataChange(p) as Insert;
  }
  return node;
}

function remove(p: Parser): Delete {
  const count = p.tsql ? top(p) : undefined;
  p.accept('FROM');
  const node: Delete = { kind: 'delete', start: 0, end: 0, top: count, target: target(p, !p.tsql), all: false };
  node.outputs = outputs(p);
  node.from = from(p);
  if (!p.tsql && p.at('USING')) node.extras = withClause(p, 'deleteUsing');
  node.where = changedRows(p);
  node.all = !p.tsql && !node.where && p.accept('ALL');
  return node;
}

function merge(p: Parser): Merge {
  const count = p.tsql ? top(p) : undefined;
  p.accept('INTO');
  const into = target(p, true);
  p.expect('USING');
  const source = tableSource(p);
  p.expect('ON');
  const on = condition(p);
  const actions: MergeAction[] = [];
  if (!p.at('WHEN')) p.expected('WHEN');
  while (p.at('WHEN') && (p.tsql || p.next === 'NOT' || p.next === 'MATCHED')) actions.push(mergeAction(p));
  if (!p.tsql) p.acceptAll('ELSE', 'IGNORE');
  return { kind: 'merge', start: 0, end: 0, top: count, target: into, source, on, actions, outputs: outputs(p) };
}

function mergeAction(p: Parser): MergeAction {
  const start = p.start;
  p.advance();
  const unmatched = p.accept('NOT');
  p.expect('MATCHED');
  const bySource = unmatched && p.accept('BY') && p.expectOneOf('TARGET', 'SOURCE') === 'SOURCE';
  const when = bySource ? 'NOT MATCHED BY SOURCE' : unmatched ? 'NOT MATCHED' : 'MATCHED';
  const test = p.accept('AND') ? condition(p) : undefined;
  p.expect('THEN');
  const action = when === 'NOT MATCHED' ? p.expectOneOf('INSERT') : p.expectOneOf('UPDATE', 'DELETE');
  const node: MergeAction = { kind: 'mergeAction', start, end: 0, when, condition: test, action };
  if (action === 'UPDATE' && p.expect('SET')) node.assignments = p.list(columnAssignment);
  else if (action === 'INSERT') {
    node.columns = insertColumns(p);
    const defaults = p.accept('DEFAULT');
    if (p.expect('VALUES') && !defaults) node.values = row(p);
  }
  if (!p.tsql && p.at('WHERE')) node.where = where(p);
  node.end = p.end;
  return node;
}
