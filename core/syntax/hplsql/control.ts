import type {
  Block,
  Break,
  ExceptionHandler,
  ForQuery,
  ForRange,
  Identifier,
  If,
  IfBranch,
  Statement,
  While,
} from '../ast';
import { arithmetic, condition } from '../expressions';
import { atName, identifier, takeIdentifier } from '../names';
import { type Parser, trimmed } from '../parser';
import { atNestedQuery, bareQuery } from '../queries';
import { acceptElse, governedStatement, skipToBody, statementList } from '../statements';
import { atBoundary, atCloser } from './keywords';

const body = (p: Parser): Statement[] => statementList(p, atCloser);

export function atBlock(p: Parser): boolean {
  return p.at('BEGIN') && p.next !== 'TRANSACTION';
}

export function block(p: Parser, start: number, declarations: Statement[]): Block {
  const node: Block = { kind: 'block', start, end: 0, declarations, body: [], handlers: [] };
  if (p.expect('BEGIN')) {
    node.body = body(p);
    if (p.accept('EXCEPTION')) {
      if (!p.at('WHEN')) p.expected('WHEN');
      while (p.at('WHEN')) node.handlers.push(exceptionHandler(p));
    }
    p.expect('END');
  }
  node.end = p.end;
  return node;
}

function exceptionHandler(p: Parser): ExceptionHandler {
  const start = p.start;
  p.advance();
  const conditions = [identifier(p)];
  while (p.accept('OR')) conditions.push(identifier(p));
  p.expect('THEN');
  const statements = body(p);
  return { kind: 'exceptionHandler', start, end: p.end, conditions, body: statements };
}

function head(p: Parser, ...openers: string[]): IfBranch['condition'] {
  p.advance();
  const test = condition(p);
  if (!openers.includes(p.value) && !atBoundary(p) && !p.startsLine() && p.next !== '=' && p.next !== '(')
    p.expected(openers[0]!);
  skipToBody(p, ...openers);
  return test;
}

/** An `END` without its word is left for the block that it more likely closes. */
function close(p: Parser, word: string): void {
  if (!p.acceptAll('END', word)) p.expected(`END ${word}`);
}

/** `IF ... THEN ... END IF`, T-SQL's `IF c statement`, or after a dot BTEQ's `.IF c THEN statement`. */
export function ifStatement(p: Parser, start: number, bteq: boolean): If {
  const branches: IfBranch[] = [];
  let otherwise: Statement[] | undefined;
  let delimited = false;
  p.openIfs++;
  do {
    const start = p.start;
    const test = head(p, 'THEN');
    if (delimited || bteq) p.expect('THEN');
    else delimited = p.accept('THEN');
    const statements = delimited ? body(p) : governedStatement(p);
    branches.push({ kind: 'ifBranch', start, end: p.end, condition: test, body: statements });
  } while (delimited && (p.at('ELSIF') || p.at('ELSEIF')));
  if (delimited) {
    if (p.accept('ELSE')) otherwise = body(p);
    close(p, 'IF');
  } else if (!bteq && acceptElse(p)) otherwise = governedStatement(p);
  p.openIfs--;
  return { kind: 'if', start, end: p.end, branches: trimmed(branches), otherwise };
}

function loopBody(p: Parser, label: Identifier | undefined, opener: string): Statement[] {
  const statements = body(p);
  if (opener === 'FOR') close(p, 'LOOP');
  else if (p.at('END') && p.next === 'IF' && !p.startsLine(1)) p.expected('the END of the loop');
  // After a bare END, a WHILE or LOOP on a new line starts another loop.
  else if (p.expect('END') && (!p.startsLine() || p.next === ';')) p.acceptOneOf('LOOP', 'WHILE');
  if (label && !p.startsLine()) p.accept(label.name.toUpperCase());
  return statements;
}

export function whileLoop(p: Parser, start: number, label?: Identifier): While {
  const test = p.at('WHILE') ? head(p, 'LOOP', 'DO', 'THEN', 'BEGIN') : undefined;
  const opener = p.expectOneOf('LOOP', 'DO', 'THEN', 'BEGIN');
  const statements = loopBody(p, label, opener);
  return { kind: 'while', start, end: p.end, label, condition: test, body: statements };
}

export function forLoop(p: Parser, start: number, label?: Identifier): ForRange | ForQuery {
  p.advance();
  const variable = identifier(p);
  p.expect('IN');
  const rest = (): { body: Statement[]; end: number } => {
    if (!p.at('LOOP')) p.expected('LOOP');
    skipToBody(p, 'LOOP');
    return { body: p.accept('LOOP') ? loopBody(p, label, 'FOR') : [], end: p.end };
  };
  if (atNestedQuery(p)) return { kind: 'forQuery', start, label, variable, query: bareQuery(p), ...rest() };
  if (atName(p) && p.next === 'LOOP')
    return { kind: 'forQuery', start, label, variable, query: takeIdentifier(p), ...rest() };
  const reverse = p.next !== '..' && p.accept('REVERSE');
  const low = arithmetic(p);
  p.expect('..');
  const high = arithmetic(p);
  const step = p.acceptOneOf('BY', 'STEP') && arithmetic(p);
  return { kind: 'forRange', start, label, variable, reverse, low, high, step, ...rest() };
}

export function leave(p: Parser): Break {
  const start = p.start;
  const keyword = p.take() as Break['keyword'];
  const label = keyword !== 'BREAK' && atName(p) && !p.startsLine() && !atBoundary(p) ? takeIdentifier(p) : undefined;
  const when = keyword === 'EXIT' && p.peek(2) !== 'THEN' && p.accept('WHEN') ? condition(p) : undefined;
  return { kind: 'break', start, end: p.end, keyword, label, when };
}
