import type {
  Declaration,
  DeclareCursor,
  DeclareHandler,
  DeclareType,
  Identifier,
  Package,
  Parameter,
  Routine,
  Statement,
} from '../ast';
import { expression } from '../expressions';
import { clauses } from '../grammar';
import { atName, dataType, identifier, objectName, takeIdentifier } from '../names';
import type { Parser } from '../parser';
import { skipToBody, statement, statementList } from '../statements';
import { Token } from '../tokens';
import { wordSet } from '../words';
import { atBlock, block } from './control';
import { queryOrText } from './expressions';
import { atCloser, atSeparator, atStarter, TYPE_NAMES } from './keywords';
import { createTable } from './sql';

const ROUTINE_WORDS = wordSet('FUNCTION PROCEDURE PROC');
const TYPE_ATTRIBUTES = wordSet('NOT NULL CHARACTER CASESPECIFIC CS');

export function atRoutine(p: Parser): boolean {
  return ROUTINE_WORDS.has(p.value) && (p.peekType() === Token.Word || p.peekType() === Token.QuotedName);
}

export function atTypeDeclaration(p: Parser): boolean {
  return p.at('TYPE') && p.peek(2) === 'IS';
}

/** Whether a declaration without `DECLARE` follows: a name and then a type, for instance. */
function atDeclaration(p: Parser): boolean {
  if (atTypeDeclaration(p) || p.next === 'HANDLER') return true;
  if (!atName(p) || atCloser(p) || atSeparator(p)) return false;
  if (atStarter(p))
    return TYPE_NAMES.has(p.next) && !/^(?:PRINT|RETURN|IF|WHILE|SET|CALL|EXEC|EXECUTE|INCLUDE)$/.test(p.value);
  if (p.next === ',') return true;
  return (
    (p.peekType() === Token.Word || p.peekType() === Token.QuotedName) && (!p.startsLine(1) || TYPE_NAMES.has(p.next))
  );
}

function declaration(p: Parser): Statement {
  const start = p.start;
  if (p.next === 'HANDLER' && (p.at('CONTINUE') || p.at('EXIT'))) return handler(p);
  if (atTypeDeclaration(p)) return typeDeclaration(p);
  if (p.at('CURSOR') || p.next === 'CURSOR') return cursor(p);
  if ((p.at('GLOBAL') && p.next === 'TEMPORARY') || (p.at('TEMPORARY') && p.next === 'TABLE'))
    return createTable(p, start);
  if (atRoutine(p) && !TYPE_NAMES.has(p.next)) return routine(p, start, 'CREATE OR ALTER', true);
  if (p.next === 'CONDITION' || p.next === 'EXCEPTION') {
    const name = identifier(p);
    p.advance();
    return { kind: 'declareCondition', start, end: p.end, name };
  }
  const declarations = p.list(variables);
  return { kind: 'declare', start, end: p.end, declarations };
}

function initialValue(p: Parser): Declaration['value'] {
  return p.accept(':=') || p.accept('=') || p.accept('DEFAULT') || p.acceptAll(':', '=') ? expression(p) : undefined;
}

/** Reads what may follow a type, and tells whether that was `NOT NULL`. The rest has no bearing on a variable. */
function typeAttributes(p: Parser): boolean {
  let notNull = false;
  while (TYPE_ATTRIBUTES.has(p.value)) {
    if (p.acceptAll('NOT', 'NULL')) notNull = true;
    else if (p.acceptAll('CHARACTER', 'SET')) identifier(p);
    else if (
      p.startsLine() ||
      !(p.acceptOneOf('NULL', 'CASESPECIFIC', 'CS') || p.acceptAll('NOT', 'CASESPECIFIC') || p.acceptAll('NOT', 'CS'))
    )
      break;
  }
  return notNull;
}

function variables(p: Parser): Declaration {
  const names = p.list(identifier);
  const constant = p.accept('CONSTANT');
  p.accept('AS');
  const type = dataType(p);
  const notNull = typeAttributes(p);
  const value = initialValue(p);
  if (constant && !value) p.expected("':=' and the value of the constant");
  return { kind: 'declaration', start: names[0]!.start, end: p.end, names, type, constant, notNull, value };
}

function cursor(p: Parser): DeclareCursor {
  const start = p.start;
  const keywordFirst = p.accept('CURSOR');
  const name = identifier(p);
  if (!keywordFirst) p.expect('CURSOR');
  const options: string[] = [];
  const returning = p.acceptOneOf('WITH', 'WITHOUT');
  if (returning && p.expect('RETURN')) {
    options.push(`${returning} RETURN`);
    p.accept('ONLY');
    if (p.accept('TO')) options.push(`TO ${p.expectOneOf('CALLER', 'CLIENT')}`);
  }
  p.expectOneOf('FOR', 'IS', 'AS');
  const query = queryOrText(p);
  return { kind: 'declareCursor', start, end: p.end, name, options, query };
}

function handler(p: Parser): DeclareHandler {
  const start = p.start;
  const action = p.take() as 'EXIT';
  p.advance();
  p.expect('FOR');
  const condition = p.acceptAll('NOT', 'FOUND')
    ? 'NOT FOUND'
    : (p.acceptOneOf('SQLEXCEPTION', 'SQLWARNING') ?? identifier(p));
  const body = statement(p);
  return { kind: 'declareHandler', start, end: p.end, action, condition, body };
}

export function typeDeclaration(p: Parser): DeclareType {
  const start = p.start;
  p.advance();
  const name = identifier(p);
  for (const word of ['IS', 'TABLE', 'OF']) p.expect(word);
  const element = dataType(p);
  p.acceptAll('NOT', 'NULL');
  for (const word of ['INDEX', 'BY']) p.expect(word);
  const index = dataType(p);
  return { kind: 'declareType', start, end: p.end, name, element, index };
}

/** Adds the declarations that stand before a `BEGIN`. Routines count among them only where a `BEGIN` must follow. */
function moreDeclarations(p: Parser, declarations: Statement[], needsBlock: boolean): boolean {
  for (;;) {
    while (p.accept(';'));
    if (!atDeclaration(p) && !(needsBlock && atRoutine(p))) return needsBlock;
    needsBlock ||= !atTypeDeclaration(p);
    declarations.push(statement(p, declaration));
  }
}

/** `DECLARE` stands alone, or opens a block when nothing but declarations lies between it and a `BEGIN`. */
export function declare(p: Parser): Statement {
  const start = p.start;
  p.advance();
  if (atBlock(p)) return block(p, start, []);
  const first = statement(p, declaration);
  const { index, end } = p;
  const errors = p.errors.length;
  const declarations = [first];
  if (p.at(';') && (moreDeclarations(p, declarations, false) || atBlock(p))) return block(p, start, declarations);
  p.seek(index);
  p.end = end;
  if (p.errors.length > errors) p.errors.length = errors;
  first.start = start;
  return first;
}

function direction(p: Parser): Parameter['direction'] | undefined {
  if (p.acceptAll('IN', 'OUT')) return 'INOUT';
  return p.acceptOneOf('IN', 'OUT', 'INOUT');
}

function parameter(p: Parser): Parameter {
  const start = p.start;
  const before = direction(p);
  const name = identifier(p);
  const between = before ?? direction(p);
  const type = dataType(p);
  typeAttributes(p);
  const value = initialValue(p);
  const output = !between && p.acceptOneOf('OUT', 'OUTPUT');
  return {
    kind: 'parameter',
    start,
    end: p.end,
    name,
    type,
    direction: between ?? (output ? 'INOUT' : 'IN'),
    default: value,
    readonly: false,
  };
}

function parameters(p: Parser): Parameter[] {
  if (p.acceptAll('(', ')')) return [];
  if (p.at('(')) return p.parenthesizedList(parameter);
  const bare = p.at('IN') || (atDeclaration(p) && !/^(?:RETURNS?|LANGUAGE|SQL|DYNAMIC|RESULT)$/.test(p.value));
  return bare ? p.list(parameter) : [];
}

/** Consumes the name that may follow the `END` of a routine or package. */
function closingName(p: Parser): Identifier | undefined {
  return atName(p) &&
    p.peek(-1) === 'END' &&
    !p.startsLine() &&
    (p.next === ';' || (p.startsLine(1) && !atSeparator(p)))
    ? takeIdentifier(p)
    : undefined;
}

export function routine(p: Parser, start: number, verb: Routine['verb'], mayLackBody = false): Routine {
  const type = p.take() === 'FUNCTION' ? 'FUNCTION' : 'PROCEDURE';
  const name = objectName(p);
  const node: Routine = { kind: 'routine', start, end: 0, type, verb, name, parameters: parameters(p) };
  if (type === 'FUNCTION' && p.acceptOneOf('RETURN', 'RETURNS')) node.returns = dataType(p);
  node.extras = clauses(p, 'routineOption');
  skipToBody(p, 'AS', 'IS');
  if (!(mayLackBody && p.at(';'))) {
    p.acceptOneOf('AS', 'IS');
    node.body = routineBody(p, node);
  }
  node.end = p.end;
  return node;
}

/** A block; or, as in T-SQL, the statements up to `GO`. */
function routineBody(p: Parser, node: Routine): Statement[] {
  if (atDeclaration(p)) {
    const start = p.start;
    const declarations: Statement[] = [];
    moreDeclarations(p, declarations, true);
    const body = block(p, start, declarations);
    node.closingName = closingName(p);
    return [body];
  }
  const body: Statement[] = [];
  let declaring = true;
  while (!p.atBatchEnd() && !atSeparator(p) && !atCloser(p) && !atDefinition(p)) {
    const next = statement(p, () => {
      const inner = p.syntax.statement(p);
      if (declaring && inner.kind === 'block' && !p.failure) node.closingName = closingName(p);
      return inner;
    });
    body.push(next);
    const declares = next.kind.startsWith('declare') || next.kind === 'label';
    if (declaring && (next.kind === 'block' || (node.type === 'FUNCTION' && !declares))) break;
    declaring &&= declares;
    while (p.accept(';'));
  }
  if (body.length === 0) p.expected('BEGIN');
  return body;
}

function atDefinition(p: Parser): boolean {
  const ahead = p.next === 'OR' ? 3 : Number(p.at('CREATE') || p.at('ALTER') || p.at('REPLACE'));
  return /^(?:FUNCTION|PROCEDURE|PROC|PACKAGE)$/.test(p.peek(ahead)) && p.peekType(ahead + 1) !== Token.Symbol;
}

function member(p: Parser): Statement {
  const start = p.start;
  if (p.accept('CREATE')) p.acceptAll('OR', 'REPLACE');
  return atRoutine(p) ? routine(p, start, 'CREATE OR ALTER', true) : declaration(p);
}

export function packageDefinition(p: Parser, start: number, verb: Package['verb']): Package {
  p.advance();
  const isBody = p.accept('BODY');
  const name = objectName(p);
  p.expectOneOf('AS', 'IS');
  const members = statementList(p, () => p.at('END'), member);
  p.expect('END');
  const closing = closingName(p);
  return { kind: 'package', start, end: p.end, verb, isBody, name, members, closingName: closing };
}
