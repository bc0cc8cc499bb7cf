import type { Clause, ColumnDefinition, Constraint, CreateIndex, Drop, OrderItem, TableElement, Truncate } from './ast';
import { partition } from './changes';
import { arithmetic, condition, expression, plainReference, term } from './expressions';
import { clauses, optionalClause, withClause } from './grammar';
import { anyIdentifier, atName, dataType, identifier, identifierList, objectName } from './names';
import type { Parser } from './parser';
import { orderItem, where } from './queries';
import { Token } from './tokens';
import { wordSet } from './words';

const CONSTRAINT_WORDS = wordSet('CONSTRAINT PRIMARY UNIQUE FOREIGN CHECK DEFAULT');
const COLUMN_CONSTRAINT_WORDS = wordSet('CONSTRAINT PRIMARY UNIQUE FOREIGN CHECK DEFAULT NULL NOT IDENTITY REFERENCES');

export function tableElements(p: Parser): TableElement[] {
  if (!p.expect('(')) return [];
  const elements = [tableElement(p)];
  // SQL Server allows a last comma, and needs none before a table constraint.
  while (p.accept(',') ? !(p.tsql && p.at(')')) : p.tsql && !p.failure && CONSTRAINT_WORDS.has(p.value))
    elements.push(tableElement(p));
  p.closeList();
  return elements;
}

export function tableElement(p: Parser): TableElement {
  if (CONSTRAINT_WORDS.has(p.value)) return constraint(p, true);
  const special = p.tsql
    ? p.at('INDEX') || p.next === 'FOR' || (p.at('CONNECTION') && p.next === '(')
    : (p.at('KEY') || p.at('INDEX')) &&
      (p.next === '(' || (p.peek(2) === '(' && p.peekType(3) !== Token.Number && p.peek(3) !== 'MAX'));
  return (special && optionalClause(p, 'tableElement')) || columnDefinition(p);
}

export function columnDefinition(p: Parser): ColumnDefinition {
  const name = p.tsql ? identifier(p) : anyIdentifier(p);
  const computed = p.tsql && p.accept('AS') ? expression(p) : undefined;
  const typeless = computed || (p.tsql && p.peek(-1) === 'TIMESTAMP' && !atName(p));
  const type = typeless ? undefined : dataType(p);
  const constraints: Constraint[] = [];
  let extras: Clause[] | undefined;
  while (p.value !== ',' && p.value !== ')') {
    const before = p.index;
    if (p.at('NOT') ? p.next === 'NULL' : COLUMN_CONSTRAINT_WORDS.has(p.value)) constraints.push(constraint(p, false));
    else extras = clauses(p, 'columnOption', extras);
    if (p.index === before || p.failure) break;
  }
  return { kind: 'columnDefinition', start: name.start, end: p.end, name, type, computed, constraints, extras };
}

function keyColumns(p: Parser): OrderItem[] {
  return p.parenthesizedList(() => orderItem(p, plainReference));
}

function constraint(p: Parser, ofTable: boolean): Constraint {
  const start = p.start;
  const name = p.accept('CONSTRAINT') ? identifier(p) : undefined;
  const node: Constraint = { kind: 'constraint', start, end: 0, name, type: 'NULL' };
  if (p.tsql && p.at('CONNECTION')) {
    node.type = 'CONNECTION';
    node.extras = withClause(p, 'tableElement');
  } else if (p.at('REFERENCES') || p.at('FOREIGN')) foreignKey(p, node);
  else {
    const word = ofTable
      ? p.expectOneOf('PRIMARY', 'UNIQUE', 'CHECK', 'DEFAULT', 'FOREIGN')
      : p.expectOneOf('PRIMARY', 'UNIQUE', 'CHECK', 'DEFAULT', 'NULL', 'NOT', 'IDENTITY', 'FOREIGN');
    node.type = word === 'PRIMARY' ? 'PRIMARY KEY' : word === 'NOT' ? 'NOT NULL' : (word as Constraint['type']);
    constraintBody(p, node, ofTable);
  }
  if (node.type !== 'NULL' && node.type !== 'NOT NULL' && p.value !== ',')
    node.extras = clauses(p, 'constraintOption', node.extras);
  node.end = p.end;
  return node;
}

function constraintBody(p: Parser, node: Constraint, ofTable: boolean): void {
  switch (node.type) {
    case 'NOT NULL':
      p.expect('NULL');
      break;
    case 'PRIMARY KEY':
    case 'UNIQUE':
      if (node.type === 'PRIMARY KEY') p.expect('KEY');
      node.extras = withClause(p, 'keyKind');
      if (ofTable || p.at('(')) node.columns = keyColumns(p);
      break;
    case 'CHECK':
      if (p.at('NOT')) node.extras = withClause(p, 'constraintOption');
      p.expect('(');
      node.expression = condition(p);
      p.expect(')');
      break;
    case 'DEFAULT':
      if (p.tsql || !(p.at(',') || p.at(')'))) node.expression = arithmetic(p);
      if (ofTable && p.expect('FOR')) node.columns = [orderItem(p, plainReference)];
      break;
    case 'IDENTITY':
      if (!p.accept('(')) break;
      node.seed = term(p);
      if (p.tsql ? p.expect(',') : p.accept(',')) node.increment = term(p);
      p.expect(')');
  }
}

function foreignKey(p: Parser, node: Constraint): void {
  node.type = 'FOREIGN KEY';
  if (p.accept('FOREIGN')) p.expect('KEY');
  if (p.at('(')) node.columns = keyColumns(p);
  p.expect('REFERENCES');
  node.references = objectName(p);
  if (p.at('(')) node.referencedColumns = identifierList(p);
}

/** Reads what follows `CREATE`. */
export function createIndex(p: Parser, start: number): CreateIndex {
  const unique = p.accept('UNIQUE');
  let extras = clauses(p, 'indexKind');
  p.expect('INDEX');
  const name = identifier(p);
  p.expect('ON');
  if (!p.tsql) p.accept('TABLE');
  const table = objectName(p);
  const columnstore = extras?.some((kind) => kind.name === 'COLUMNSTORE');
  const columns = columnstore && !p.at('(') ? [] : keyColumns(p);
  if (p.tsql) extras = clauses(p, 'indexColumns', extras);
  const filter = where(p);
  extras = clauses(p, 'indexOption', extras);
  return { kind: 'createIndex', start, end: p.end, unique, name, table, columns, where: filter, extras };
}

export function drop(p: Parser): Drop {
  const start = p.start;
  p.advance();
  const word = p.take();
  const type = word === 'PROC' ? 'PROCEDURE' : word;
  const ifExists = p.accept('IF') && p.expect('EXISTS');
  const node: Drop = { kind: 'drop', start, end: 0, type, ifExists, names: [] };
  if (!p.tsql && (type === 'DATABASE' || type === 'SCHEMA')) {
    const name = expression(p);
    if (name.kind === 'reference') node.names = [{ ...name, kind: 'objectName' }];
    else node.computedName = name;
  } else node.names = p.list(objectName);
  node.extras = clauses(p, 'dropOption');
  node.end = p.end;
  return node;
}

export function truncate(p: Parser): Truncate {
  const start = p.start;
  p.advance();
  if (p.tsql) p.expect('TABLE');
  else p.accept('TABLE');
  const table = objectName(p);
  const keys = !p.tsql && p.at('PARTITION') ? partition(p) : undefined;
  const extras = withClause(p, 'truncateOption');
  return { kind: 'truncate', start, end: p.end, table, partition: keys, extras };
}
