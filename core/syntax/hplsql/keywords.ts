import type { Statement } from '../ast';
import type { Parser } from '../parser';
import { Token } from '../tokens';
import { wordSet } from '../words';

/** Almost every keyword can be a name. These cannot. */
export const RESERVED = wordSet(`
  SELECT FROM WHERE HAVING UNION INTERSECT JOIN ON INTO AND OR NOT IS IN AS BETWEEN CASE WHEN THEN ELSE ELSIF ELSEIF END
  NULL DISTINCT BEGIN DECLARE`);

/** Words that, at the start of a line, are far more likely to start a statement than to be a name. */
const COMMON_STARTERS = wordSet(`
  PRINT CALL SET INSERT UPDATE DELETE CREATE ALTER DROP IF WHILE FOR RETURN EXEC EXECUTE FETCH EXCEPTION INCLUDE`);

const KEYWORDS = new Set([...RESERVED, ...COMMON_STARTERS]);

const STARTERS = new Set([
  ...COMMON_STARTERS,
  ...wordSet(`
    SELECT SEL WITH MERGE TRUNCATE USE VALUES BEGIN DECLARE LOOP EXIT LEAVE BREAK OPEN CLOSE ALLOCATE ASSOCIATE COMMIT
    ROLLBACK SIGNAL RESIGNAL RAISE GET QUIT HOST HIVE MAP COPY CMP SUMMARY FUNCTION PROCEDURE PROC PACKAGE REPLACE TYPE GO
    GRANT REVOKE COLLECT DESCRIBE DESC SHOW LOAD MSCK ANALYZE EXPLAIN EXPORT IMPORT ADD LOCK UNLOCK RESET RELOAD REFRESH ABORT`),
]);

const CLOSERS = wordSet('END ELSE ELSIF ELSEIF EXCEPTION WHEN');

const CLAUSE_WORDS = wordSet(`
  GROUP ORDER LIMIT OFFSET QUALIFY WINDOW EXCEPT MINUS INNER LEFT RIGHT FULL CROSS OUTER NATURAL LATERAL USING CLUSTER
  DISTRIBUTE SORT ROW TABLESAMPLE BULK ALL DO AT PARTITION RETURNING`);

export const TYPE_NAMES = wordSet(`
  INT INTEGER BIGINT SMALLINT TINYINT INT2 INT4 INT8 BINARY_INTEGER PLS_INTEGER SIMPLE_INTEGER DEC DECIMAL NUMERIC NUMBER
  FLOAT REAL DOUBLE CHAR CHARACTER VARCHAR VARCHAR2 NCHAR NVARCHAR STRING XML DATE TIMESTAMP DATETIME BOOL BOOLEAN BIT
  SYS_REFCURSOR UTL_FILE CONSTANT CONDITION`);

/** Whether an upper-case word is no name, at least at the start of a line. */
export function isKeyword(word: string): boolean {
  return KEYWORDS.has(word) || word === 'TRUE' || word === 'FALSE';
}

export function isName(p: Parser): boolean {
  if (!KEYWORDS.has(p.value)) return true;
  if (RESERVED.has(p.value)) return false;
  return !p.startsLine() || p.peekType() === Token.Symbol || TYPE_NAMES.has(p.next);
}

export function isAlias(p: Parser): boolean {
  if (RESERVED.has(p.value)) return false;
  const next = p.next;
  if (STARTERS.has(p.value) || CLAUSE_WORDS.has(p.value) || CLOSERS.has(p.value)) {
    return next === ',' || (next === 'FROM' && !/^(?:DELETE|FETCH|COPY)$/.test(p.value));
  }
  // Without semicolons, a name on a new line may start the next statement.
  return !(p.startsLine() && /^(?::=|[=.(:])$/.test(next));
}

/** Whether the current word is being assigned to, whatever keyword it may also be. */
export function atAssignedName(p: Parser): boolean {
  const next = p.next;
  return next === ':=' || next === '=' || (next === ':' && p.peek(2) === '=');
}

export function atStarter(p: Parser): boolean {
  return STARTERS.has(p.value) && !atAssignedName(p);
}

export function atCloser(p: Parser): boolean {
  return CLOSERS.has(p.value) && !(p.at('END') && p.next === 'TRANSACTION') && !atAssignedName(p);
}

/** `!` with its command, which is one token. */
export function atHostCommand(p: Parser): boolean {
  return p.at('!') && p.tokens.ends[p.index]! > p.start + 1;
}

export function atBoundary(p: Parser): boolean {
  return atStarter(p) || atCloser(p) || p.next === ':=' || atHostCommand(p);
}

/** Without this rule, the unread rest of a statement would pass for a string of bare expressions. */
export function mayEndHere(p: Parser, statement: Statement): boolean {
  if (atBoundary(p) || p.at('NULL') || (p.at('<') && p.next === '<')) return true;
  if (!p.startsLine() || /^(?:[,)*=]|AND|OR|WHERE|FROM)$/.test(p.value)) return false;
  // An indented `b = 2` under a DELETE is a condition that lacks its AND. Read as an assignment, it would cost rows.
  const column = (offset: number): number => offset - p.text.lastIndexOf('\n', offset);
  return !/^(?:insert|update|delete|merge)$/.test(statement.kind) || column(p.start) <= column(statement.start);
}

export function atSeparator(p: Parser): boolean {
  const value = p.value;
  if (value === ';' || value === '@' || value === '#') return true;
  if (value === 'GO') return !atAssignedName(p) && (p.next !== '(' || p.startsLine(1));
  if (value !== '/') return false;
  // Between two values, a slash divides.
  const next = p.next;
  return (
    p.peek(-1) === ';' ||
    (p.startsLine() && p.startsLine(1) && (p.peekType() === Token.End || (STARTERS.has(next) && next !== 'REPLACE')))
  );
}
