import type { Argument, Call, ExecuteSql, Expression, Statement } from '../ast';
import { argument, callArguments } from '../calls';
import { expression, expressionOrDefault, missing, plainReference, primary } from '../expressions';
import { clause, clauses, command } from '../grammar';
import { atName, objectName, takeIdentifier, variable } from '../names';
import type { Parser } from '../parser';
import { Token } from '../tokens';
import { atBoundary } from './keywords';

function atConstant(p: Parser): boolean {
  if (p.type === Token.Symbol)
    return p.at('?') || p.at('-') || p.at('+') || (p.at('{') && p.peekType(2) === Token.String);
  return p.type === Token.Word ? p.at('NULL') || p.at('DEFAULT') || (atName(p) && !atBoundary(p)) : !p.atBatchEnd();
}

/** What a procedure can be given: a literal, a variable, `DEFAULT`, or a bare word that stands for a string. */
export function constant(p: Parser): Expression {
  const start = p.start;
  if (!atConstant(p)) return missing(p, 'a value or a variable');
  if (p.at('DEFAULT')) return expressionOrDefault(p);
  if (atName(p)) return plainReference(p);
  const operator = p.acceptOneOf('-', '+');
  if (!operator) return primary(p);
  const operand = p.is(Token.Number) || p.atSubstitution() ? primary(p) : missing(p, 'a number');
  return { kind: 'unary', start, end: p.end, operator, operand };
}

function procedureArgument(p: Parser): Argument {
  const name = p.is(Token.Variable) && p.next === '=' ? takeIdentifier(p) : undefined;
  if (name) p.advance();
  const node = argument(constant(p), name);
  if (/^[-+*/%]$/.test(p.value) || (p.at('(') && !p.startsLine())) {
    p.fail('A procedure takes only values and variables. Put this expression in a variable first.');
  }
  node.output = p.accept('OUTPUT') || p.accept('OUT');
  node.end = p.end;
  return node;
}

export function execute(p: Parser): Statement {
  const start = p.start;
  if (p.next === 'AS') return command(p);
  p.advance();
  return p.at('(') ? executeSql(p, start) : call(p, start);
}

export function call(p: Parser, start: number): Call {
  const result = (p.is(Token.Variable) || p.at('?')) && p.next === '=' ? primary(p) : undefined;
  if (result) p.advance();
  let extras = p.at('OPENDATASOURCE') ? [clause(p, 'dataSourcePrefix')] : undefined;
  const procedure = p.is(Token.Variable) ? variable(p) : objectName(p);
  if (p.at(';') && p.peekType() === Token.Number) extras = [...(extras ?? []), clause(p, 'procedureNumber')];
  const args = atConstant(p) ? p.list(procedureArgument) : [];
  if (p.at('WITH')) extras = clauses(p, 'executeOptions', extras);
  return { kind: 'call', start, end: p.end, result, procedure, args, extras };
}

function executeSql(p: Parser, start: number): ExecuteSql {
  p.advance();
  const sql = expression(p);
  const using = p.accept(',') ? p.list(procedureArgument) : [];
  p.expect(')');
  const extras = clauses(p, 'executeSqlOption');
  return { kind: 'executeSql', start, end: p.end, sql, into: [], using, extras };
}

/** `{? = call p(?, ?)}`, as Execute SQL tasks with an ODBC or OLE DB connection may write it. */
export function odbcCall(p: Parser): Call {
  const start = p.start;
  p.advance();
  const result = p.at('?') ? primary(p) : undefined;
  if (result) p.expect('=');
  p.expect('CALL');
  const procedure = objectName(p);
  const open = p.at('(') ? p.start : undefined;
  const args = open === undefined ? [] : callArguments(p, procedureArgument);
  p.expect('}');
  return { kind: 'call', start, end: p.end, result, procedure, open, args };
}
