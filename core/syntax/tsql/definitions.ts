import type {
  AddToTable,
  Clause,
  CreateTable,
  CreateView,
  Declaration,
  DefinitionVerb,
  Parameter,
  Routine,
  Statement,
  Subquery,
} from '../ast';
import { expression } from '../expressions';
import { clause, clauses, command, withClause } from '../grammar';
import { dataType, identifierList, keywordType, objectName, variableName } from '../names';
import type { Parser } from '../parser';
import { atNestedQuery, bareQuery, query } from '../queries';
import { invalid, skipUntil, statement, statementList } from '../statements';
import { createIndex, tableElement, tableElements } from '../tables';
import { Token } from '../tokens';
import { wordSet } from '../words';
import { constant } from './execute';
import { atBoundary } from './keywords';

const MODULES = wordSet('PROC PROCEDURE FUNCTION TRIGGER VIEW');
const INDEX_WORDS = wordSet('INDEX UNIQUE CLUSTERED NONCLUSTERED COLUMNSTORE');

/** A statement that starts with `CREATE` or `ALTER`. */
export function definition(p: Parser): Statement {
  const { start, index } = p;
  let verb = p.take() as DefinitionVerb;
  if (verb === 'CREATE' && p.accept('OR') && p.expect('ALTER')) verb = 'CREATE OR ALTER';
  switch (p.value) {
    case 'PROC':
    case 'PROCEDURE':
    case 'FUNCTION':
    case 'TRIGGER':
      return aloneInBatch(p, index, routine(p, start, verb));
    case 'VIEW':
      return aloneInBatch(p, index, view(p, start, verb));
    case 'TABLE': {
      const node = verb === 'CREATE' ? createTable(p, start) : verb === 'ALTER' ? addToTable(p, start) : undefined;
      if (node) return node;
    }
  }
  if (verb === 'CREATE' && INDEX_WORDS.has(p.value)) return createIndex(p, start);
  p.seek(index);
  return command(p, verb === 'ALTER' ? 'alter' : 'create');
}

/** Whether the definition of a routine or view starts here. */
function atModule(p: Parser, ahead = 0): boolean {
  const verb = p.peek(ahead);
  return (verb === 'CREATE' || verb === 'ALTER') && MODULES.has(p.peek(ahead + (p.peek(ahead + 1) === 'OR' ? 3 : 1)));
}

/** A routine or view must be a batch of its own. */
function aloneInBatch(p: Parser, first: number, node: Routine | CreateView): Statement {
  const { types, values } = p.tokens;
  const what = node.kind === 'routine' ? node.type.toLowerCase() : 'view';
  let [before, after] = [first - 1, 0];
  while (values[before] === ';') before--;
  while (p.peek(after) === ';') after++;
  if (before >= 0 && types[before] !== Token.Go)
    p.fail(`A ${what} must be the first statement in its batch. Put GO before it.`, first);
  else if (
    p.peekType(after) !== Token.End &&
    p.peekType(after) !== Token.Go &&
    (after > 0 || atBoundary(p)) &&
    !atModule(p, after)
  ) {
    p.fail(`A ${what} must be the only statement in its batch. Put GO after it.`, p.index + after);
  }
  return node;
}

/** After a mistake in the head of a routine, tells the AS before the body from those before types and users. */
function atBody(p: Parser): boolean {
  if (p.at('AS')) return p.startsLine(1) || p.next === 'BEGIN';
  return atBoundary(p) && !/^(?:WITH|INSERT|UPDATE|DELETE)$/.test(p.value) && p.next !== 'AS';
}

function createTable(p: Parser, start: number): CreateTable {
  p.advance();
  const name = objectName(p);
  const node: CreateTable = {
    kind: 'createTable',
    start,
    end: 0,
    modifiers: [],
    temporary: false,
    ifNotExists: false,
    name,
    elements: [],
  };
  // CREATE TABLE AS SELECT names its columns without types.
  const namesOnly = p.at('(') && (p.peek(2) === ',' || p.peek(2) === ')') && p.next !== 'TIMESTAMP';
  if (namesOnly) node.extras = [clause(p, 'ids')];
  else if (!p.at('AS') && !p.at('WITH')) node.elements = tableElements(p);
  node.extras = clauses(p, 'tableOption', node.extras);
  if (node.elements.length === 0 && !node.extras?.some((extra) => extra.name.startsWith('AS ')) && p.expect('AS'))
    node.query = query(p);
  node.end = p.end;
  return node;
}

function addToTable(p: Parser, start: number): AddToTable | undefined {
  p.advance();
  const name = objectName(p);
  const extras = p.peek(2) === 'ADD' ? withClause(p, 'withCheck') : undefined;
  if (!p.accept('ADD')) return undefined;
  const elements = p.list(tableElement);
  return { kind: 'addToTable', start, end: p.end, name, elements, extras };
}

/** A table or view inside `CREATE SCHEMA`. */
export function schemaElement(p: Parser): Statement {
  const start = p.start;
  p.expect('CREATE');
  if (p.at('VIEW')) return view(p, start, 'CREATE');
  if (p.at('TABLE')) return createTable(p, start);
  p.expected('TABLE or VIEW');
  return invalid(p);
}

function view(p: Parser, start: number, verb: DefinitionVerb): CreateView {
  p.advance();
  const name = objectName(p);
  const columns = p.at('(') ? identifierList(p) : undefined;
  let extras = withClause(p, 'viewOptions');
  p.expect('AS');
  const body = query(p);
  extras = withClause(p, 'checkOption', extras);
  return { kind: 'createView', start, end: p.end, verb, ifNotExists: false, name, columns, query: body, extras };
}

/** One variable of a `DECLARE`, or the table that a function returns. */
export function declaration(p: Parser): Declaration {
  const name = variableName(p);
  p.accept('AS');
  const type = p.at('TABLE') || p.at('CURSOR') ? keywordType(p) : dataType(p);
  const elements = p.peek(-1) === 'TABLE' ? tableElements(p) : undefined;
  const notNull = p.acceptAll('NOT', 'NULL');
  if (!notNull) p.accept('NULL');
  const value = !elements && p.accept('=') ? expression(p) : undefined;
  return {
    kind: 'declaration',
    start: name.start,
    end: p.end,
    names: [name],
    type,
    elements,
    constant: false,
    notNull,
    value,
  };
}

export function parameter(p: Parser): Parameter {
  const name = variableName(p);
  p.accept('AS');
  const type = p.at('CURSOR') ? keywordType(p) : dataType(p);
  let extras = clauses(p, 'parameterOption');
  const value = p.accept('=') ? constant(p) : undefined;
  extras = clauses(p, 'parameterOption', extras);
  const direction = p.acceptOneOf('OUTPUT', 'OUT') ? 'INOUT' : 'IN';
  const readonly = p.accept('READONLY');
  return { kind: 'parameter', start: name.start, end: p.end, name, type, direction, default: value, readonly, extras };
}

function parameters(p: Parser, needsParentheses: boolean): Parameter[] {
  if (p.acceptAll('(', ')')) return [];
  if (needsParentheses || p.at('(')) return p.parenthesizedList(parameter);
  return p.is(Token.Variable) ? p.list(parameter) : [];
}

function routine(p: Parser, start: number, verb: DefinitionVerb): Routine {
  const word = p.take();
  const type = word === 'PROC' ? 'PROCEDURE' : (word as Routine['type']);
  const node: Routine = { kind: 'routine', start, end: 0, type, verb, name: objectName(p), parameters: [] };
  if (type === 'TRIGGER') triggerHead(p, node);
  else if (type === 'FUNCTION') functionHead(p, node);
  else {
    if (p.at(';') && p.peekType() === Token.Number) node.extras = [clause(p, 'procedureNumber')];
    node.parameters = parameters(p, false);
    node.extras = clauses(p, 'procedureOption', node.extras);
  }
  if (!p.at('AS') && type !== 'FUNCTION') p.expected(node.parameters.length > 0 ? "',' or AS" : 'AS');
  if (p.failure) skipUntil(p, () => atBody(p));
  p.accept('AS');

  const opener = node.returns?.name === 'TABLE' ? 'RETURN' : 'BEGIN';
  if (p.at('EXTERNAL')) node.extras = withClause(p, 'externalName', node.extras);
  else if (type !== 'FUNCTION') node.body = statementList(p, atModule);
  else if (p.at(opener)) node.body = [statement(p, opener === 'RETURN' ? returnQuery : undefined)];
  else p.expected(opener);
  node.end = p.end;
  return node;
}

function returnQuery(p: Parser): Statement {
  const start = p.start;
  p.advance();
  const body = bareQuery(p);
  const value: Subquery = { kind: 'subquery', start: body.start, end: body.end, query: body };
  return { kind: 'return', start, end: p.end, value };
}

function functionHead(p: Parser, node: Routine): void {
  node.parameters = parameters(p, true);
  p.expect('RETURNS');
  if (p.is(Token.Variable)) node.returnsTable = declaration(p);
  else if (p.at('TABLE')) {
    node.returns = keywordType(p);
    if (p.at('(') && !atNestedQuery(p)) node.extras = [clause(p, 'clrTable')];
  } else node.returns = dataType(p);
  node.extras = clauses(p, 'functionOption', node.extras);
}

function triggerHead(p: Parser, node: Routine): void {
  const extras: Clause[] = [];
  if (p.next === 'ALL' || p.next === 'DATABASE') extras.push(clause(p, 'triggerScope'));
  else if (p.expect('ON')) node.table = objectName(p);
  extras.push(clause(p, 'triggerEvents'));
  node.extras = extras;
}
