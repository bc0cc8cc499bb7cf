/** Which statements can be run on their own, and the buttons that run them. */
import type { CodeLens, Range } from 'vscode-languageserver';
import { statementAt, tokenBefore, type Script, type Span, type Statement } from '../syntax';
import { wordSet } from '../syntax/words';
import { firstSelect } from './model/extract';
import type { SourceFile } from './model/source-file';
import { firstFrom, hasError, indentationBefore, nextTokenStart } from './model/spans';

const MAX_LENSES = 500;

/** Statements that only prepare for others, or only steer them. */
const NOT_WORTH_A_BUTTON = new Set<Statement['kind']>([
  'declare',
  'declareCursor',
  'declareCondition',
  'declareHandler',
  'declareType',
  'set',
  'setOption',
  'use',
  'print',
  'open',
  'fetch',
  'close',
  'deallocate',
  'allocateCursor',
  'associateLocators',
  'getDiagnostics',
  'transaction',
  'include',
  'mapObject',
  'label',
  'goto',
  'break',
  'continue',
  'return',
  'throw',
  'raiseError',
  'signal',
  'quit',
  'waitFor',
  'null',
]);

const OPENING_WORDS = wordSet('BEGIN PROC PROCEDURE FUNCTION TRIGGER PACKAGE IF ELSE WHILE LOOP THEN HANDLER');
const CLOSING_WORDS = wordSet('END ELSE ELSIF ELSEIF EXCEPTION');
const CASE_WORDS = wordSet('THEN ELSE');
const CHANGES = new Set<Statement['kind']>(['insert', 'update', 'delete', 'merge']);
const STARTS_WITH_A_NAME = new Set<Statement['kind']>(['call', 'set', 'expressionStatement']);
const OWN_KEYWORDS = wordSet('CALL EXEC EXECUTE SET');

export function statementRangeAt(file: SourceFile, offset: number): Range | null {
  const statement = statementAt(file.script, offset);
  return statement && wholeStatements(file.script).includes(statement)
    ? file.range(withTerminator(file.script, statement))
    : null;
}

export function codeLenses(file: SourceFile, version: number): CodeLens[] {
  const { uri, script } = file;
  if (script.statements.length === 0) return [];
  const lenses = wholeStatements(script)
    .filter((statement) => isWorthRunning(statement) && indentationBefore(script.text, statement.start) !== undefined)
    .slice(0, MAX_LENSES)
    .flatMap((statement) => {
      const range = file.range(withTerminator(script, statement));
      const lens = (title: string, command: string): CodeLens => ({
        range,
        command: { title, command, arguments: [uri, range, version] },
      });
      const run = lens('Run', 'etlops.runRange');
      const isProcedure = statement.kind === 'routine' && statement.type === 'PROCEDURE';
      return isProcedure ? [run, lens('Run with arguments...', 'etlops.runProcedure')] : run;
    });
  const top = file.range({ start: 0, end: 0 });
  return [{ range: top, command: { title: 'Run script', command: 'etlops.runFile', arguments: [uri] } }, ...lenses];
}

function isWorthRunning(statement: Statement): boolean {
  const assigns = statement.kind === 'query' && firstSelect(statement)?.items[0]?.target !== undefined;
  return !assigns && !NOT_WORTH_A_BUTTON.has(statement.kind);
}

/** The semicolon belongs to what is run: SQL Server refuses a MERGE without it. */
function withTerminator(script: Script, { start, end }: Statement): Span {
  const next = nextTokenStart(script, end);
  return { start, end: script.text[next] === ';' ? next + 1 : end };
}

/**
 * The top-level statements that are certainly whole. Next to a syntax error, what looks like a statement may be a
 * DELETE that has lost its WHERE, or its common table, or the body of an IF or a procedure whose head is broken.
 */
function wholeStatements(script: Script): Statement[] {
  const { statements, text, tokens } = script;
  const whole: Statement[] = [];
  let batchStart = 0;
  let doubt: 'none' | 'nextChange' | 'next' | 'batch' = 'none';
  for (const [index, statement] of statements.entries()) {
    const end = statements[index + 1]?.start ?? text.length;
    if (statement.kind === 'go') [doubt, batchStart] = ['none', whole.length];
    // An error on the next statement's first word may mean that this one was to go on.
    else if (!hasError(script, { start: statement.start, end })) {
      const isClear = doubt === 'none' || (doubt === 'nextChange' && statement.kind === 'query');
      if (isClear && !mayGoOn(script, statement, statements[index + 1])) whole.push(statement);
      if (doubt !== 'batch') doubt = 'none';
    } else {
      const words = tokens.values.slice(tokenBefore(tokens, statement.start) + 1, tokenBefore(tokens, end) + 1);
      const marks = words.includes('CASE') ? words.filter((word) => !CASE_WORDS.has(word)) : words;
      const opens = marks.some((word) => OPENING_WORDS.has(word));
      if (statement.kind === 'invalid' && CLOSING_WORDS.has(words[0]!)) whole.length = batchStart;
      if (opens || doubt === 'batch') doubt = 'batch';
      else if (words.at(-1) === ';') doubt = words.join(' ').includes(' AS (') ? 'nextChange' : 'none';
      else doubt = /\n\s*\n/.test(text.slice(statement.end, end)) ? 'nextChange' : 'next';
    }
  }
  return whole;
}

/** Whether what follows a change that has no semicolon may be its WHERE: a SQLCMD text, or a slip that reads as code. */
function mayGoOn(script: Script, statement: Statement, next: Statement | undefined): boolean {
  const { text, tokens, sqlcmdLines, dialect } = script;
  const following = nextTokenStart(script, statement.end);
  if (!CHANGES.has(statement.kind) || text[following] === ';') return false;
  const line = sqlcmdLines[firstFrom(sqlcmdLines, statement.end)];
  if ((line?.command === 'r' && line.start < following) || text.startsWith('$(', following)) return true;
  if (dialect === 'tsql' || next?.start !== following) return false;
  return STARTS_WITH_A_NAME.has(next.kind) && !OWN_KEYWORDS.has(tokens.values[tokenBefore(tokens, following) + 1]!);
}
