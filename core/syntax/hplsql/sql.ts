import type { CreateTable, CreateView, DefinitionVerb, InsertDirectory, Statement } from '../ast';
import { expression } from '../expressions';
import { clauses, command } from '../grammar';
import { identifier, objectName } from '../names';
import type { Parser } from '../parser';
import { atNestedQuery, bareQuery, query } from '../queries';
import { createIndex, tableElements } from '../tables';
import { wordSet } from '../words';
import { atRoutine, packageDefinition, routine } from './declarations';
import { pathOrExpression, queryOrText } from './expressions';

const TABLE_MODIFIERS = wordSet('LOCAL GLOBAL TEMPORARY VOLATILE SET MULTISET EXTERNAL TRANSACTIONAL MANAGED');

/** A statement that starts with `CREATE`, `ALTER` or `REPLACE`. */
export function definition(p: Parser): Statement {
  const { start, index } = p;
  const word = p.take();
  const replaces = word === 'REPLACE' || (word === 'CREATE' && p.acceptAll('OR', 'REPLACE'));
  const verb = replaces ? 'CREATE OR ALTER' : (word as DefinitionVerb);
  // Hive's own CREATE FUNCTION names a Java class.
  const javaFunction =
    p.at('FUNCTION') &&
    p.peek(p.peek(2) === '.' ? 4 : 2) === 'AS' &&
    /^['"]/.test(p.text[p.tokens.starts[p.index + (p.peek(2) === '.' ? 5 : 3)]!] ?? '');
  if (atRoutine(p) && !javaFunction) return routine(p, start, verb);
  if (p.at('PACKAGE')) return packageDefinition(p, start, verb);
  if (word !== 'ALTER' && p.at('VIEW')) return createView(p, start, verb);
  if (verb === 'CREATE') {
    if (p.at('TABLE') || (TABLE_MODIFIERS.has(p.value) && p.next !== 'FUNCTION' && p.next !== 'MACRO'))
      return createTable(p, start);
    if (p.at('UNIQUE') || p.at('INDEX')) return createIndex(p, start);
    if (p.acceptOneOf('DATABASE', 'SCHEMA')) {
      const ifNotExists = p.acceptAll('IF', 'NOT', 'EXISTS');
      const name = expression(p);
      const extras = clauses(p, 'databaseOption');
      return { kind: 'createDatabase', start, end: p.end, ifNotExists, name, extras };
    }
  }
  p.seek(index);
  return command(p);
}

export function createTable(p: Parser, start: number): CreateTable {
  const modifiers: string[] = [];
  while (TABLE_MODIFIERS.has(p.value)) modifiers.push(p.take());
  p.expect('TABLE');
  const temporary = modifiers.includes('TEMPORARY') || modifiers.includes('VOLATILE');
  const ifNotExists = p.acceptAll('IF', 'NOT', 'EXISTS');
  const name = objectName(p);
  const node: CreateTable = {
    kind: 'createTable',
    start,
    end: 0,
    modifiers,
    temporary,
    ifNotExists,
    name,
    elements: [],
  };
  while (p.accept(',')) node.extras = clauses(p, 'teradataOption', node.extras);
  node.extras = clauses(p, 'tableOption', node.extras);
  if (p.accept('LIKE')) node.like = objectName(p);
  else if (p.at('(') && !atNestedQuery(p)) node.elements = tableElements(p);
  node.extras = clauses(p, 'tableOption', node.extras);
  const described = node.like || node.elements.length > 0;
  if (p.accept('AS') || (!described && atNestedQuery(p))) {
    node.query = bareQuery(p);
    node.extras = clauses(p, 'tableOption', node.extras);
  } else if (!described && !node.extras) p.expected("'(', AS or LIKE");
  node.end = p.end;
  return node;
}

function createView(p: Parser, start: number, verb: DefinitionVerb): CreateView {
  p.advance();
  const ifNotExists = p.acceptAll('IF', 'NOT', 'EXISTS');
  const node = { kind: 'createView', start, verb, ifNotExists, name: objectName(p) } as CreateView;
  if (p.at('(')) {
    node.columns = p.parenthesizedList(() => {
      const name = identifier(p);
      node.extras = clauses(p, 'comment', node.extras);
      return name;
    });
  }
  node.extras = clauses(p, 'viewOption', node.extras);
  p.expect('AS');
  node.query = query(p);
  node.end = p.end;
  return node;
}

export function atInsertDirectory(p: Parser): boolean {
  return p.next === 'OVERWRITE' && p.peek(p.peek(2) === 'LOCAL' ? 3 : 2) === 'DIRECTORY';
}

export function insertDirectory(p: Parser): InsertDirectory {
  const start = p.start;
  p.acceptAll('INSERT', 'OVERWRITE');
  const local = p.accept('LOCAL');
  p.advance();
  const directory = pathOrExpression(p);
  const extras = clauses(p, 'storage');
  const source = queryOrText(p);
  return { kind: 'insertDirectory', start, end: p.end, local, directory, extras, query: source };
}
