import type { Definition, TableElement } from './definitions';
import type { Argument, Clause, DataType, Expression, Identifier, ObjectName, Span, Variable } from './expressions';
import type { HplsqlStatement } from './hplsql';
import type { Node } from './index';
import type { Assignment, DataChange, Query } from './queries';

export interface Block extends Span {
  kind: 'block';
  /** HPL/SQL: what stands between `DECLARE` (or `IS`) and `BEGIN`. */
  declarations: Statement[];
  body: Statement[];
  /** HPL/SQL: the `EXCEPTION` section. */
  handlers: ExceptionHandler[];
  /** T-SQL: `BEGIN ATOMIC WITH (...)` */
  extras?: Clause[];
}

export interface ExceptionHandler extends Span {
  kind: 'exceptionHandler';
  /** `OTHERS`, or names joined by `OR`. */
  conditions: Identifier[];
  body: Statement[];
}

/** `ELSIF` and `ELSE IF` chains are flat. */
export interface If extends Span {
  kind: 'if';
  branches: IfBranch[];
  otherwise?: Statement[];
}

export interface IfBranch extends Span {
  kind: 'ifBranch';
  condition: Expression;
  body: Statement[];
}

/** `WHILE`, or with no condition HPL/SQL's `LOOP`. */
export interface While extends Span {
  kind: 'while';
  label?: Identifier;
  condition?: Expression;
  body: Statement[];
}

/** `BREAK`, and HPL/SQL's `EXIT` and `LEAVE`. */
export interface Break extends Span {
  kind: 'break';
  keyword: 'BREAK' | 'EXIT' | 'LEAVE';
  label?: Identifier;
  when?: Expression;
}

/** T-SQL */
interface Continue extends Span {
  kind: 'continue';
}

/** T-SQL */
interface Goto extends Span {
  kind: 'goto';
  label: Identifier;
}

/** A label that is not part of an HPL/SQL loop. */
interface Label extends Span {
  kind: 'label';
  name: Identifier;
}

export interface Return extends Span {
  kind: 'return';
  value?: Expression;
}

export interface Print extends Span {
  kind: 'print';
  value: Expression;
}

/** T-SQL */
export interface TryCatch extends Span {
  kind: 'tryCatch';
  body: Statement[];
  handler: Statement[];
}

/** T-SQL: no arguments, or number, message and state. */
export interface Throw extends Span {
  kind: 'throw';
  args: Expression[];
}

/** T-SQL: message, severity, state and substitutions; options are `LOG`, `NOWAIT` and `SETERROR`. */
export interface RaiseError extends Span {
  kind: 'raiseError';
  args: Expression[];
  options: string[];
}

/** T-SQL. The other forms of `WAITFOR` are commands. */
export interface WaitFor extends Span {
  kind: 'waitFor';
  type: 'DELAY' | 'TIME';
  value: Expression;
}

export interface Declare extends Span {
  kind: 'declare';
  declarations: Declaration[];
}

export interface Declaration extends Span {
  kind: 'declaration';
  /** One in T-SQL; HPL/SQL allows `a, b INT`. */
  names: Identifier[];
  /** Named `TABLE` or `CURSOR` for those variables. */
  type: DataType;
  elements?: TableElement[];
  constant: boolean;
  notNull: boolean;
  value?: Expression;
}

/** `SET x = 1`, and HPL/SQL's `x := 1`, `VALUES 1 INTO x` and lists of assignments. */
export interface SetVariables extends Span {
  kind: 'set';
  assignments: Assignment[];
}

/**
 * `SET NOCOUNT, XACT_ABORT ON`, `SET ROWCOUNT 5`, `SET TRANSACTION ISOLATION LEVEL READ COMMITTED`;
 * in HPL/SQL also `SET hplsql.onerror = stop` and Hive's `SET hive.exec.parallel=true`.
 */
export interface SetOption extends Span {
  kind: 'setOption';
  /** Keywords in upper case (`NOCOUNT`, `TRANSACTION ISOLATION LEVEL`); dotted keys as written. */
  options: string[];
  /** `ON`, `OFF`, `READ COMMITTED`...; for a dotted key, the text after `=` as written. */
  setting?: string;
  /** The value, where it reads as an expression. */
  value?: Expression;
  /** The table of `IDENTITY_INSERT`. */
  table?: ObjectName;
}

/** `EXEC p`, `CALL p(...)`, and a procedure name that starts a T-SQL batch. */
export interface Call extends Span {
  kind: 'call';
  /** `@rc` in `EXEC @rc = p` */
  result?: Expression;
  /** In HPL/SQL, `EXEC x` may name a variable that holds SQL. */
  procedure: ObjectName | Variable;
  /** Offset of the opening parenthesis. */
  open?: number;
  args: Argument[];
  /** `WITH` options, and the `;2` of a numbered procedure. */
  extras?: Clause[];
}

/** Dynamic SQL: `EXEC (text)`, `EXECUTE [IMMEDIATE] text [INTO ...] [USING ...]`. */
export interface ExecuteSql extends Span {
  kind: 'executeSql';
  sql: Expression;
  into: Expression[];
  using: Argument[];
  /** `AS USER`, `AT`, `WITH` */
  extras?: Clause[];
}

export interface DeclareCursor extends Span {
  kind: 'declareCursor';
  /** A variable's name in T-SQL's `SET @c = CURSOR ...`. */
  name: Identifier;
  /** `LOCAL`, `FAST_FORWARD`, `WITH RETURN`... */
  options: string[];
  /** In HPL/SQL, an expression gives the text of the query. */
  query: Query | Expression;
}

export interface CursorCommand extends Span {
  kind: 'open' | 'close' | 'deallocate';
  cursor: Identifier;
  global: boolean;
  /** HPL/SQL: `OPEN c FOR ...` */
  query?: Query | Expression;
  using?: Argument[];
}

export interface Fetch extends Span {
  kind: 'fetch';
  direction: 'NEXT' | 'PRIOR' | 'FIRST' | 'LAST' | 'ABSOLUTE' | 'RELATIVE';
  position?: Expression;
  cursor: Identifier;
  global: boolean;
  bulk: boolean;
  into: Expression[];
  limit?: Expression;
}

/** HPL/SQL's `END TRANSACTION` is `COMMIT`. */
export interface Transaction extends Span {
  kind: 'transaction';
  action: 'BEGIN' | 'COMMIT' | 'ROLLBACK' | 'SAVE';
  name?: Identifier;
  /** `DISTRIBUTED`, `WITH MARK`, `WITH` */
  extras?: Clause[];
}

/** `USE`, and HPL/SQL's `SET [CURRENT] SCHEMA`. A plain name is a reference. */
export interface Use extends Span {
  kind: 'use';
  database: Expression;
}

/** A statement with no effect but its value: HPL/SQL's bare expression or call, T-SQL's `SET @x.modify(...)`. */
export interface ExpressionStatement extends Span {
  kind: 'expressionStatement';
  expression: Expression;
}

/** The `GO` line that ends a T-SQL batch. */
export interface Go extends Span {
  kind: 'go';
}

/**
 * A checked statement that has no node type of its own. `name` is its leading keywords in upper case, such as
 * `ALTER TABLE`, `CREATE SCHEMA`, `GRANT` or `SHOW PARTITIONS`; `parts` are the nodes inside it.
 */
export interface Command extends Span {
  kind: 'command';
  name: string;
  parts: Node[];
}

/** Text that is no statement. Always accompanied by an error. */
export interface Invalid extends Span {
  kind: 'invalid';
}

/** The span of a statement leaves out its semicolon. */
export type Statement =
  | Query
  | DataChange
  | Definition
  | HplsqlStatement
  | Block
  | If
  | While
  | Break
  | Continue
  | Goto
  | Label
  | Return
  | Print
  | TryCatch
  | Throw
  | RaiseError
  | WaitFor
  | Declare
  | SetVariables
  | SetOption
  | Call
  | ExecuteSql
  | DeclareCursor
  | CursorCommand
  | Fetch
  | Transaction
  | Use
  | ExpressionStatement
  | Go
  | Command
  | Invalid;

export type StatementPart = ExceptionHandler | IfBranch | Declaration;
