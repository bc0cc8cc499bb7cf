import type {
  Argument,
  Assignment,
  Call,
  Expression,
  Fetch,
  Identifier,
  SetOption,
  SetVariables,
  Signal,
  Statement,
} from '../ast';
import { argument, callArgument, callArguments } from '../calls';
import { assignmentTarget, assignmentTo, dataChange, queryOrChange } from '../changes';
import { expression, keywordReference, term } from '../expressions';
import { command } from '../grammar';
import { atName, identifier, identifierList, objectName, takeIdentifier } from '../names';
import type { Parser } from '../parser';
import { assignable, atNestedQuery, atQuery, query, withTables } from '../queries';
import { invalid } from '../statements';
import { drop, truncate } from '../tables';
import { Token } from '../tokens';
import { atBlock, block, forLoop, ifStatement, leave, whileLoop } from './control';
import { atRoutine, atTypeDeclaration, declare, packageDefinition, routine, typeDeclaration } from './declarations';
import { atOptionalExpression, pathOrExpression, queryOrText } from './expressions';
import { atAssignedName, atBoundary, atHostCommand, atStarter } from './keywords';
import { atInsertDirectory, definition, insertDirectory } from './sql';
import { compare, copy, hive, hostCommand, mapObject, summary } from './utilities';

export function hplsqlStatement(p: Parser): Statement {
  const start = p.start;
  if (p.type === Token.Word && atAssignedName(p)) return assignments(p, start);
  if (p.value === '<' && p.acceptAll('<', '<')) {
    const label = identifier(p);
    if (!p.acceptAll('>', '>')) p.expected("'>>'");
    return labelled(p, start, label);
  }
  if (p.next === ':' && atName(p)) {
    const label = takeIdentifier(p);
    p.advance();
    return labelled(p, start, label);
  }
  const isQualifier = p.next === '.' && p.tokens.starts[p.index + 1] === p.tokens.ends[p.index];
  return (isQualifier ? undefined : keywordStatement(p, start)) ?? expressionStatement(p, start);
}

function labelled(p: Parser, start: number, label: Identifier): Statement {
  if (p.at('WHILE') || p.at('LOOP')) return whileLoop(p, start, label);
  return p.at('FOR') ? forLoop(p, start, label) : { kind: 'label', start, end: p.end, name: label };
}

/** Consumes the keyword of a statement and reads what follows it. */
function after<Value>(p: Parser, read: (p: Parser) => Value): Value {
  p.advance();
  return read(p);
}

function optionalExpression(p: Parser): Expression | undefined {
  return atOptionalExpression(p) ? expression(p) : undefined;
}

function keywordStatement(p: Parser, start: number): Statement | undefined {
  // Followed by parentheses, many keywords are the names of routines.
  const called = p.next === '(';
  switch (p.value) {
    case 'PRINT':
      return { kind: 'print', start, value: after(p, expression), end: p.end };
    case 'RETURN':
      return { kind: 'return', start, value: after(p, optionalExpression), end: p.end };
    case 'SET':
      return set(p);
    case 'DECLARE':
      return declare(p);
    case 'BEGIN':
      return atBlock(p) ? block(p, start, []) : transaction(p, 'BEGIN');
    case 'END':
      return p.next === 'TRANSACTION' ? transaction(p, 'COMMIT') : undefined;
    case 'COMMIT':
    case 'ROLLBACK':
      return transaction(p, p.value);
    case 'IF':
      return ifStatement(p, start, false);
    case 'WHILE':
    case 'LOOP':
      return whileLoop(p, start);
    case 'FOR':
      return forLoop(p, start);
    case 'EXIT':
    case 'LEAVE':
    case 'BREAK':
      return leave(p);
    case 'CALL':
      return call(p);
    case 'EXEC':
    case 'EXECUTE':
      return execute(p);
    case 'NULL':
      return p.peekType() !== Token.Symbol || p.next === ';'
        ? { kind: 'null', start, end: after(p, () => p.end) }
        : undefined;
    case 'SELECT':
    case 'SEL':
    case 'WITH':
      return atQuery(p) ? queryOrInsert(p) : undefined;
    case '(':
      return atNestedQuery(p) ? query(p) : undefined;
    case 'INSERT':
      return atInsertDirectory(p) ? insertDirectory(p) : dataChange(p);
    case 'UPDATE':
    case 'DELETE':
    case 'MERGE':
      return called
        ? undefined
        : /^(?:JAR|FILE|ARCHIVE)S?$/.test(p.next) && p.peekType(2) !== Token.Word
          ? command(p)
          : dataChange(p);
    case 'CREATE':
    case 'ALTER':
    case 'REPLACE':
      return called ? undefined : p.at('REPLACE') && p.next === 'INTO' ? dataChange(p) : definition(p);
    case 'FUNCTION':
    case 'PROCEDURE':
    case 'PROC':
      return atRoutine(p) ? routine(p, start, 'CREATE OR ALTER') : undefined;
    case 'TYPE':
      return atTypeDeclaration(p) ? typeDeclaration(p) : undefined;
    case 'DROP':
      return /^(?:TABLE|VIEW|FUNCTION|PROC|PROCEDURE|PACKAGE|DATABASE|SCHEMA)$/.test(p.next) ? drop(p) : command(p);
    case 'VALUES':
      return valuesInto(p);
    case 'FROM':
      return command(p);
    case 'INCLUDE':
      return { kind: 'include', start, file: after(p, pathOrExpression), end: p.end };
    case 'HOST':
      return { kind: 'host', start, command: after(p, expression), end: p.end };
    case '!':
      return atHostCommand(p) ? hostCommand(p) : undefined;
    case '.':
      if (p.next === 'IF') return after(p, () => ifStatement(p, start, true));
      return p.next === 'QUIT' ? after(p, () => keywordStatement(p, start)) : undefined;
    case 'QUIT':
      return { kind: 'quit', start, status: after(p, optionalExpression), end: p.end };
    case 'COPY':
      return !called || atQuery(p, 2) ? copy(p) : undefined;
  }
  return called || !atStarter(p) ? undefined : rarerStatement(p, start);
}

function rarerStatement(p: Parser, start: number): Statement | undefined {
  switch (p.value) {
    case 'OPEN': {
      const cursor = after(p, identifier);
      const source = p.peek(2) !== 'IN' && p.accept('FOR') ? queryOrText(p) : undefined;
      return { kind: 'open', start, cursor, global: false, query: source, using: source && using(p), end: p.end };
    }
    case 'CLOSE':
      return { kind: 'close', start, cursor: after(p, identifier), global: false, end: p.end };
    case 'FETCH':
      return fetch(p);
    case 'SIGNAL':
    case 'RESIGNAL':
    case 'RAISE':
      return signal(p);
    case 'GET':
      return p.next === 'DIAGNOSTICS' ? getDiagnostics(p) : undefined;
    case 'ALLOCATE': {
      const name = after(p, identifier);
      for (const word of ['CURSOR', 'FOR']) p.expect(word);
      if (p.acceptAll('RESULT', 'SET'))
        return { kind: 'allocateCursor', start, name, locator: identifier(p), end: p.end };
      if (!p.accept('PROCEDURE')) p.expected('PROCEDURE or RESULT SET');
      return { kind: 'allocateCursor', start, name, procedure: objectName(p), end: p.end };
    }
    case 'ASSOCIATE': {
      p.advance();
      p.acceptAll('RESULT', 'SET');
      p.expectOneOf('LOCATOR', 'LOCATORS');
      const locators = identifierList(p);
      for (const word of ['WITH', 'PROCEDURE']) p.expect(word);
      return { kind: 'associateLocators', start, locators, procedure: objectName(p), end: p.end };
    }
    case 'PACKAGE':
      return packageDefinition(p, start, 'CREATE OR ALTER');
    case 'TRUNCATE':
      return truncate(p);
    case 'USE':
      return { kind: 'use', start, database: after(p, expression), end: p.end };
    case 'HIVE':
      return hive(p);
    case 'MAP':
      return mapObject(p);
    case 'CMP':
      return compare(p);
    case 'SUMMARY':
      return summary(p);
  }
  // Alone, a word such as LOAD calls the procedure of that name.
  return p.next === ';' && !p.at('RESET') && !p.at('RELOAD') ? undefined : command(p);
}

function transaction(p: Parser, action: 'BEGIN' | 'COMMIT' | 'ROLLBACK'): Statement {
  const start = p.start;
  p.advance();
  p.acceptOneOf('TRANSACTION', 'WORK');
  return { kind: 'transaction', start, end: p.end, action };
}

/** Whether the parentheses that open here are followed by an assignment. */
function atAssignedRow(p: Parser): boolean {
  let ahead = 1;
  while (
    p.peek(ahead) === ',' ||
    p.peek(ahead) === '.' ||
    p.peekType(ahead) === Token.Word ||
    p.peekType(ahead) === Token.QuotedName
  )
    ahead++;
  return p.peek(ahead) === ')' && /^(?::=?|=)$/.test(p.peek(ahead + 1));
}

function expressionStatement(p: Parser, start: number): Statement {
  if (p.at('(') && atAssignedRow(p)) return assignments(p, start);
  if (atName(p)) {
    const { index, failure } = p;
    const target = term(p);
    if (p.at(':=') || p.at('=') || p.at(':')) return assignments(p, start, assignmentTo(p, target));
    p.seek(index);
    p.failure = failure;
  } else if (!atOptionalExpression(p) && !p.at('EXISTS')) return invalid(p);
  return { kind: 'expressionStatement', start, expression: expression(p), end: p.end };
}

function assignment(p: Parser): Assignment {
  return assignmentTo(p, assignmentTarget(p));
}

function assignments(p: Parser, start: number, first = assignment(p)): SetVariables {
  const list = [first];
  while (p.accept(',')) list.push(assignment(p));
  return { kind: 'set', start, end: p.end, assignments: list };
}

function valuesInto(p: Parser): SetVariables {
  const start = p.start;
  p.advance();
  const written = p.list(expression);
  const values = written.length === 1 && written[0]!.kind === 'row' ? written[0]!.values : written;
  p.expect('INTO');
  const targets = p.at('(') ? p.parenthesizedList(assignable) : p.list(assignable);
  if (targets.length !== values.length) p.fail('VALUES and INTO have different numbers of items.', p.index - 1);
  const one = (items: Expression[]): Expression =>
    items.length === 1 ? items[0]! : { kind: 'row', start: items[0]!.start, end: items.at(-1)!.end, values: items };
  const pair: Assignment = {
    kind: 'assignment',
    start,
    end: p.end,
    target: one(targets),
    operator: '=',
    value: one(values),
  };
  return { kind: 'set', start, end: p.end, assignments: [pair] };
}

/** The prefixes of settings; any other dotted name is a field or a package's variable. */
const SETTING =
  /(?:(?:hplsql|plhql|hive|mapred|mapreduce|tez|spark|dfs|fs|io|yarn|parquet|orc|avro|llap|metastore|iceberg)\.|(?:hivevar|hiveconf|system|env):)[\w.:-]+/iy;

function set(p: Parser): Statement {
  const { start, index } = p;
  p.advance();
  SETTING.lastIndex = p.start;
  const key = SETTING.exec(p.text)?.[0];
  if (key) return setting(p, start, key);
  if (p.acceptAll('CURRENT', 'SCHEMA') || p.acceptOneOf('SCHEMA', 'CURRENT_SCHEMA')) {
    p.accept('=');
    return { kind: 'use', start, database: p.at('DEFAULT') ? keywordReference(p) : expression(p), end: p.end };
  }
  if (p.is(Token.Word) && (p.next === 'ON' || p.next === 'OFF'))
    return { kind: 'setOption', start, options: [p.take()], setting: p.take(), end: p.end };
  if (!p.at('QUERY_BAND') && !(p.at('ROLE') && !atAssignedName(p))) return assignments(p, start);
  p.seek(index);
  return command(p);
}

/** Hive takes whatever stands before the semicolon, so the value need not be an expression. */
function setting(p: Parser, start: number, key: string): SetOption {
  for (const end = p.start + key.length; p.start < end;) p.advance();
  const node: SetOption = { kind: 'setOption', start, end: p.end, options: [key] };
  if (!p.acceptOneOf('=', ':=')) return node;
  const { index, failure, start: from } = p;
  const ended = (): boolean => p.atBatchEnd() || p.at(';') || p.startsLine();
  const value = expression(p);
  if (p.failure === failure && (ended() || atBoundary(p))) node.value = value;
  else {
    p.seek(index);
    p.failure = failure;
    while (!ended()) p.advance();
  }
  node.setting = p.text.slice(from, p.end);
  node.end = p.end;
  return node;
}

/** In a call statement, `name = value` names a parameter, as `name => value` does anywhere. */
function procedureArgument(p: Parser): Argument {
  const name = p.next === '=' && atName(p) ? takeIdentifier(p) : undefined;
  const node = name ? argument(after(p, expression), name) : callArgument(p);
  node.output = !p.startsLine() && p.acceptOneOf('OUT', 'OUTPUT') !== undefined;
  node.end = p.end;
  return node;
}

function call(p: Parser): Call {
  const start = p.start;
  const procedure = after(p, objectName);
  const open = p.at('(') ? p.start : undefined;
  const bare =
    open === undefined &&
    atOptionalExpression(p) &&
    !p.at('USING') &&
    (!p.startsLine() || !p.is(Token.Word) || p.value[0] === '@');
  const args = open !== undefined ? callArguments(p, procedureArgument) : bare ? p.list(procedureArgument) : [];
  return { kind: 'call', start, end: p.end, procedure, open, args };
}

function using(p: Parser): Argument[] {
  return p.accept('USING') ? p.list(() => argument(expression(p))) : [];
}

function execute(p: Parser): Statement {
  const { start, index, failure } = p;
  if (p.next !== 'IMMEDIATE' && p.peekType() !== Token.String && p.next !== '(') {
    const node = call(p);
    if (
      !/^(?:INTO|USING|\|\|)$/.test(p.value) &&
      (node.open !== undefined || p.text[node.args[0]?.start ?? -1] !== '+')
    )
      return node;
    p.seek(index);
    p.failure = failure;
  }
  p.advance();
  p.accept('IMMEDIATE');
  const sql = expression(p);
  const into = p.accept('INTO') ? p.list(assignable) : [];
  return { kind: 'executeSql', start, sql, into, using: using(p), end: p.end };
}

function fetch(p: Parser): Fetch {
  const start = p.start;
  p.advance();
  if (!p.acceptAll('NEXT', 'FROM')) p.accept('FROM');
  const cursor = identifier(p);
  const bulk = p.acceptAll('BULK', 'COLLECT');
  const into = p.expect('INTO') ? p.list(assignable) : [];
  const limit = !atAssignedName(p) && p.accept('LIMIT') ? expression(p) : undefined;
  return { kind: 'fetch', start, end: p.end, direction: 'NEXT', cursor, global: false, bulk, into, limit };
}

function signal(p: Parser): Signal {
  const node: Signal = { kind: 'signal', start: p.start, end: 0, keyword: p.take() as Signal['keyword'] };
  if (p.accept('SQLSTATE')) {
    p.accept('VALUE');
    node.sqlState = expression(p);
  } else if (node.keyword === 'SIGNAL' || (atName(p) && !p.startsLine() && !atBoundary(p)))
    node.condition = identifier(p);
  if (p.acceptAll('SET', 'MESSAGE_TEXT') && p.expect('=')) node.message = expression(p);
  node.end = p.end;
  return node;
}

function getDiagnostics(p: Parser): Statement {
  const start = p.start;
  p.acceptAll('GET', 'DIAGNOSTICS');
  if (p.peekType() === Token.Number && p.acceptOneOf('EXCEPTION', 'CONDITION')) p.advance();
  const target = assignable(p);
  p.expect('=');
  const item = p.expectOneOf('MESSAGE_TEXT', 'ROW_COUNT');
  return { kind: 'getDiagnostics', start, end: p.end, target, item };
}

/** After common tables, Hive's own inserts are commands. */
function queryOrInsert(p: Parser): Statement {
  const index = p.index;
  const tables = withTables(p);
  if (p.failure || !(p.at('FROM') || atInsertDirectory(p))) return queryOrChange(p, tables);
  p.seek(index);
  return command(p);
}
