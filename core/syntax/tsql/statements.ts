import type {
  Block,
  CursorCommand,
  DeclareCursor,
  Expression,
  Fetch,
  Identifier,
  If,
  IfBranch,
  SetOption,
  Statement,
  Transaction,
  TryCatch,
} from '../ast';
import { assignmentTo, dataChange, queryOrChange } from '../changes';
import { condition, expression, plainReference, term } from '../expressions';
import { clause, command, withClause } from '../grammar';
import { atName, identifier, objectName, takeIdentifier, variable } from '../names';
import type { Parser } from '../parser';
import { atAssignmentOperator, query, withTables } from '../queries';
import { acceptElse, governedStatement, invalid, skipToBody, statementList } from '../statements';
import { drop, truncate } from '../tables';
import { Token } from '../tokens';
import { wordSet } from '../words';
import { declaration, definition } from './definitions';
import { call, constant, execute, odbcCall } from './execute';
import { atBoundary, atLabel, mayEndHere, RESERVED } from './keywords';

const DROPPED = wordSet('TABLE VIEW PROC PROCEDURE FUNCTION TRIGGER SCHEMA DATABASE TYPE SYNONYM SEQUENCE');
const DATABASE_OBJECTS = new Set(['AUDIT SPECIFICATION', 'ENCRYPTION KEY', 'SCOPED CREDENTIAL']);
const VALUE_WORDS = wordSet(
  'NULL CASE CONVERT TRY_CONVERT COALESCE NULLIF LEFT RIGHT USER CURRENT_TIMESTAMP CURRENT_DATE CURRENT_USER SESSION_USER SYSTEM_USER',
);
const CURSOR_OPTIONS = wordSet(
  'LOCAL GLOBAL FORWARD_ONLY SCROLL STATIC KEYSET DYNAMIC FAST_FORWARD READ_ONLY SCROLL_LOCKS OPTIMISTIC TYPE_WARNING INSENSITIVE',
);
const VALUED_OPTIONS = wordSet(
  'ROWCOUNT TEXTSIZE LANGUAGE DATEFORMAT DATEFIRST DEADLOCK_PRIORITY LOCK_TIMEOUT CONTEXT_INFO QUERY_GOVERNOR_COST_LIMIT ERRLVL FIPS_FLAGGER',
);
const SWITCHES = wordSet(`
  ANSI_DEFAULTS ANSI_NULL_DFLT_OFF ANSI_NULL_DFLT_ON ANSI_NULLS ANSI_PADDING ANSI_WARNINGS ARITHABORT ARITHIGNORE
  CONCAT_NULL_YIELDS_NULL CURSOR_CLOSE_ON_COMMIT DISABLE_DEF_CNST_CHK FMTONLY FORCEPLAN IMPLICIT_TRANSACTIONS NOCOUNT NOEXEC
  NO_BROWSETABLE NUMERIC_ROUNDABORT PARSEONLY QUOTED_IDENTIFIER REMOTE_PROC_TRANSACTIONS SHOWPLAN_ALL SHOWPLAN_TEXT
  SHOWPLAN_XML XACT_ABORT RESULT_SET_CACHING RECOMMENDATIONS AUTOPILOT`);

export function tsqlStatement(p: Parser): Statement {
  const start = p.start;
  switch (p.value) {
    case 'SELECT':
    case '(':
      return query(p);
    case 'SET':
      return set(p);
    case 'IF':
      return ifStatement(p);
    case 'BEGIN':
      return begin(p);
    case 'DECLARE':
      p.advance();
      if (!p.is(Token.Variable) && (p.next === 'CURSOR' || CURSOR_OPTIONS.has(p.next)))
        return cursor(p, start, identifier(p));
      return { kind: 'declare', start, declarations: p.list(declaration), end: p.end };
    case 'EXEC':
    case 'EXECUTE':
      return execute(p);
    case 'UPDATE':
      return p.next === 'STATISTICS' ? command(p) : dataChange(p);
    case 'INSERT':
      return p.next === 'BULK' ? command(p) : dataChange(p);
    case 'DELETE':
    case 'MERGE':
      return dataChange(p);
    case 'WITH':
      return queryOrChange(p, withTables(p));
    case 'PRINT':
      p.advance();
      return { kind: 'print', start, value: expression(p), end: p.end };
    case 'RAISERROR': {
      if (p.next !== '(') return command(p);
      p.advance();
      const args = p.parenthesizedList(expression);
      if (args.length < 3) p.fail('RAISERROR needs a message, a severity and a state.', p.index - 1);
      const options =
        p.peek(2) !== 'AS' && p.accept('WITH') ? p.list(() => p.expectOneOf('NOWAIT', 'LOG', 'SETERROR')) : [];
      return { kind: 'raiseError', start, end: p.end, args, options };
    }
    case 'THROW': {
      p.advance();
      const args = p.is(Token.Number) || p.is(Token.Variable) || p.atSubstitution() ? p.list(constant) : [];
      if (args.length > 0 && args.length !== 3) p.fail('THROW needs a number, a message and a state.', p.index - 1);
      return { kind: 'throw', start, end: p.end, args };
    }
    case 'RETURN':
      p.advance();
      return { kind: 'return', start, value: returnValue(p), end: p.end };
    case 'WHILE':
      return { kind: 'while', start, condition: head(p), body: governedStatement(p), end: p.end };
    case 'BREAK':
      p.advance();
      return { kind: 'break', start, end: p.end, keyword: 'BREAK' };
    case 'CONTINUE':
      p.advance();
      return { kind: 'continue', start, end: p.end };
    case 'GOTO':
      p.advance();
      return { kind: 'goto', start, label: identifier(p), end: p.end };
    case 'CREATE':
    case 'ALTER':
      return definition(p);
    case 'DROP':
      return DROPPED.has(p.next) && !(p.next === 'DATABASE' && DATABASE_OBJECTS.has(`${p.peek(2)} ${p.peek(3)}`))
        ? drop(p)
        : command(p, 'drop');
    case 'TRUNCATE':
      return truncate(p);
    case 'COMMIT':
    case 'ROLLBACK':
    case 'SAVE':
      return transaction(p);
    case 'OPEN':
    case 'CLOSE':
    case 'DEALLOCATE':
      return p.peek(2) === 'KEY' || p.next === 'ALL' ? command(p) : cursorCommand(p);
    case 'FETCH':
      return fetch(p);
    case 'USE':
      if (p.next === 'FEDERATION' && !p.startsLine(2) && p.peek(2) !== ';') return command(p);
      p.advance();
      return { kind: 'use', start, database: plainReference(p), end: p.end };
    case 'WAITFOR':
      if (p.next === '(') return command(p);
      p.advance();
      return { kind: 'waitFor', start, type: p.expectOneOf('DELAY', 'TIME'), value: constant(p), end: p.end };
    case '{':
      return odbcCall(p);
    case 'END':
    case 'ELSE':
      return p.next === 'CONVERSATION' ? command(p) : invalid(p);
  }
  if (atLabel(p)) {
    const name = takeIdentifier(p);
    p.advance();
    return { kind: 'label', start, end: p.end, name };
  }
  if (atBoundary(p)) return command(p);
  // The first statement of a batch may call a procedure without EXEC.
  if ((atName(p) && (p.index === 0 || p.peekType(-1) === Token.Go)) || p.atSubstitution()) return call(p, start);
  return invalid(p);
}

function returnValue(p: Parser): Expression | undefined {
  if (p.atBatchEnd() || p.at(';') || atBoundary(p)) return undefined;
  return !RESERVED.has(p.value) || VALUE_WORDS.has(p.value) ? expression(p) : undefined;
}

function head(p: Parser): Expression {
  p.advance();
  const test = condition(p);
  if (!p.atBatchEnd() && !p.at(';') && !mayEndHere(p)) p.expected('AND, OR or a statement');
  skipToBody(p);
  return test;
}

function ifStatement(p: Parser): If {
  const start = p.start;
  const branches: IfBranch[] = [];
  let hasElse: boolean;
  do {
    branches.push({ kind: 'ifBranch', start: p.start, condition: head(p), body: governedStatement(p), end: p.end });
    hasElse = acceptElse(p);
  } while (hasElse && p.at('IF'));
  const otherwise = hasElse ? governedStatement(p) : undefined;
  return { kind: 'if', start, end: p.end, branches, otherwise };
}

function atEnd(p: Parser): boolean {
  return p.value === 'END' && p.next !== 'CONVERSATION';
}

function begin(p: Parser): Statement {
  switch (p.next) {
    case 'TRY':
      return tryCatch(p);
    case 'TRAN':
    case 'TRANSACTION':
    case 'DISTRIBUTED':
      return transaction(p);
    case 'DIALOG':
    case 'CONVERSATION':
      return command(p);
    default:
      return block(p);
  }
}

function block(p: Parser): Block {
  const start = p.start;
  p.advance();
  const extras = p.at('ATOMIC') ? [clause(p, 'atomic')] : undefined;
  const body = statementList(p, atEnd);
  if (body.length === 0 && !extras) p.expected('a statement');
  // END TRY and END CATCH belong to an outer statement.
  if (p.next === 'TRY' || (p.next === 'CATCH' && p.peek(2) !== ':')) p.expected('the END of an earlier BEGIN');
  else p.expect('END');
  return { kind: 'block', start, end: p.end, declarations: [], body, handlers: [], extras };
}

function tryCatch(p: Parser): TryCatch {
  const start = p.start;
  const section = (word: string): Statement[] => {
    if (!p.acceptAll('BEGIN', word)) {
      p.expected(`BEGIN ${word}`);
      return [];
    }
    const statements = statementList(p, atEnd);
    if (word === 'TRY' && statements.length === 0) p.expected('a statement');
    if (!p.acceptAll('END', word) && p.expect('END')) p.expected(word);
    return statements;
  };
  return { kind: 'tryCatch', start, body: section('TRY'), handler: section('CATCH'), end: p.end };
}

function transaction(p: Parser): Transaction {
  const start = p.start;
  const action = p.take() as Transaction['action'];
  let extras = p.at('DISTRIBUTED') ? [clause(p, 'distributed')] : undefined;
  const spelledOut =
    action === 'BEGIN' || action === 'SAVE'
      ? p.expectOneOf('TRANSACTION', 'TRAN')
      : p.acceptOneOf('TRANSACTION', 'TRAN');
  if (!spelledOut) p.accept('WORK');
  const named = spelledOut && (p.is(Token.Variable) || (atName(p) && !atLabel(p)));
  const name = named ? takeIdentifier(p) : action === 'SAVE' ? identifier(p) : undefined;
  if (p.at('WITH') && (p.next === 'MARK' || p.next === '(')) extras = withClause(p, 'transactionOption', extras);
  return { kind: 'transaction', start, end: p.end, action, name, extras };
}

function set(p: Parser): Statement {
  const { start, index } = p;
  p.advance();
  if (p.is(Token.Variable) || p.at('?')) {
    if (p.next === '=' && p.peek(2) === 'CURSOR') {
      const name = takeIdentifier(p);
      p.advance();
      return cursor(p, start, name);
    }
    const target = term(p);
    if (target.kind === 'member' && target.args && !atAssignmentOperator(p))
      return { kind: 'expressionStatement', start, end: p.end, expression: target };
    return { kind: 'set', start, assignments: [assignmentTo(p, target)], end: p.end };
  }
  const node: SetOption = { kind: 'setOption', start, end: 0, options: [] };
  if (p.accept('TRANSACTION') || p.accept('TRAN')) {
    node.options = ['TRANSACTION ISOLATION LEVEL'];
    if (p.expect('ISOLATION') && p.expect('LEVEL')) node.setting = clause(p, 'isolationLevel').name;
  } else if (VALUED_OPTIONS.has(p.value)) {
    node.options = [p.take()];
    if (p.at('OFF')) node.setting = p.take();
    else node.value = constant(p);
    if (p.at(',')) p.seek(index);
  } else if (p.at('OFFSETS')) p.seek(index);
  else {
    if (p.accept('STATISTICS'))
      node.options = p.list(() => `STATISTICS ${p.expectOneOf('IO', 'TIME', 'XML', 'PROFILE')}`);
    else if (p.at('IDENTITY_INSERT')) [node.options, node.table] = [[p.take()], objectName(p)];
    else node.options = p.list(switchName);
    node.setting = p.atSubstitution() ? p.takeText() : p.expectOneOf('ON', 'OFF');
  }
  node.end = p.end;
  return p.index === index ? command(p) : node;
}

function switchName(p: Parser): string {
  if (SWITCHES.has(p.value) || p.atSubstitution()) return p.take();
  p.expected('a variable or an option such as NOCOUNT');
  return '';
}

function cursor(p: Parser, start: number, name: Identifier): DeclareCursor {
  const options: string[] = [];
  while (CURSOR_OPTIONS.has(p.value)) options.push(p.take());
  p.expect('CURSOR');
  while (CURSOR_OPTIONS.has(p.value)) options.push(p.take());
  p.expect('FOR');
  return { kind: 'declareCursor', start, name, options, query: query(p), end: p.end };
}

function cursorName(p: Parser): { global: boolean; cursor: Identifier } {
  const global =
    (p.peekType() === Token.QuotedName || (p.peekType() === Token.Word && !RESERVED.has(p.next))) && p.accept('GLOBAL');
  return { global, cursor: p.is(Token.Variable) ? takeIdentifier(p) : identifier(p) };
}

function cursorCommand(p: Parser): CursorCommand {
  return { start: p.start, kind: p.take().toLowerCase() as CursorCommand['kind'], ...cursorName(p), end: p.end };
}

function fetch(p: Parser): Fetch {
  const start = p.start;
  p.advance();
  const direction = p.acceptOneOf('NEXT', 'PRIOR', 'FIRST', 'LAST', 'ABSOLUTE', 'RELATIVE');
  const position = direction === 'ABSOLUTE' || direction === 'RELATIVE' ? constant(p) : undefined;
  if (direction) p.expect('FROM');
  else p.accept('FROM');
  const source = cursorName(p);
  const into = p.accept('INTO') ? p.list(variable) : [];
  return { kind: 'fetch', start, end: p.end, direction: direction ?? 'NEXT', position, ...source, bulk: false, into };
}
