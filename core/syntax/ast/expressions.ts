import type { Node } from './index';
import type { OrderItem, Query } from './queries';

/** Offsets count UTF-16 units; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** One name, without its quotes. `name` is empty where none was written: `db..t`, or a half-typed `t.`. */
export interface Identifier extends Span {
  kind: 'identifier';
  name: string;
  quoted: boolean;
}

/** The dotted name of a table, routine, type or other object. Table variables are named `@t`. */
export interface ObjectName extends Span {
  kind: 'objectName';
  parts: Identifier[];
}

/**
 * A checked clause that has no node type of its own. `name` is its leading keywords in upper case, such as
 * `TABLESAMPLE` or `STORED AS`; `parts` are the names, expressions and queries inside it.
 */
export interface Clause extends Span {
  kind: 'clause';
  name: string;
  parts: Node[];
}

export interface DataType extends Span {
  kind: 'dataType';
  /** Upper case, unquoted, with dots and single spaces: `INT`, `DOUBLE PRECISION`, `INT[]`, `UTL_FILE.FILE_TYPE`. */
  name: string;
  /** The name as written; for `%TYPE` and `%ROWTYPE`, the column or table. */
  path: ObjectName;
  /** Length, or precision and scale, in upper case: `['10', '2']`, `['MAX']`. */
  args: string[];
  attribute?: 'TYPE' | 'ROWTYPE';
  /** The member types of Hive's `ARRAY<>`, `MAP<>`, `STRUCT<>` and `UNIONTYPE<>`. */
  members?: DataType[];
  /** Set on a member of a `STRUCT<>`. */
  field?: Identifier;
}

/** A column; in HPL/SQL also a variable (`x`, `:x`, `@x`), a row field, or a call without parentheses. */
export interface Reference extends Span {
  kind: 'reference';
  parts: Identifier[];
}

/** T-SQL: `@name` or `@@name`, with its signs. */
export interface Variable extends Span {
  kind: 'variable';
  name: string;
}

/** `?` */
export interface Marker extends Span {
  kind: 'marker';
}

export interface Literal extends Span {
  kind: 'literal';
  type: 'integer' | 'decimal' | 'float' | 'money' | 'binary' | 'string' | 'boolean' | 'null' | 'date' | 'timestamp';
  /** Numbers as written; strings, dates and timestamps unquoted; `TRUE`, `FALSE` and `NULL` in upper case. */
  value: string;
  /** `N'...'` */
  national: boolean;
}

/** `DEFAULT`, in place of a value. */
interface DefaultValue extends Span {
  kind: 'default';
}

/** `*` or `t.*` */
interface Star extends Span {
  kind: 'star';
  qualifier: Identifier[];
}

export interface Unary extends Span {
  kind: 'unary';
  operator: '+' | '-' | '~' | 'NOT';
  operand: Expression;
}

type ComparisonOperator = '=' | '<>' | '<' | '<=' | '>' | '>=' | '<=>' | 'IS DISTINCT FROM' | 'IS NOT DISTINCT FROM';
export type BinaryOperator =
  ComparisonOperator | 'AND' | 'OR' | '+' | '-' | '*' | '/' | '%' | 'DIV' | '||' | '&' | '|' | '^' | '<<' | '>>';

/** Synonyms share an operator: `!=` is `<>`, `==` is `=`, `!<` is `>=`, infix `CONCAT` is `||`. Chains lean left. */
export interface Binary extends Span {
  kind: 'binary';
  operator: BinaryOperator;
  left: Expression;
  right: Expression;
}

/** `x > ALL (query)`; `SOME` is `ANY`. */
interface Quantified extends Span {
  kind: 'quantified';
  operator: BinaryOperator;
  quantifier: 'ALL' | 'ANY';
  left: Expression;
  query: Query;
}

/** `x IS [NOT] NULL`, and in Hive `TRUE` or `FALSE`. */
export interface Is extends Span {
  kind: 'is';
  operand: Expression;
  negated: boolean;
  test: 'NULL' | 'TRUE' | 'FALSE';
}

export interface Between extends Span {
  kind: 'between';
  operand: Expression;
  negated: boolean;
  low: Expression;
  high: Expression;
}

/** Has `query`, or else `values`. */
export interface In extends Span {
  kind: 'in';
  operand: Expression;
  negated: boolean;
  values: Expression[];
  query?: Query;
}

export interface Like extends Span {
  kind: 'like';
  operator: 'LIKE' | 'RLIKE' | 'REGEXP';
  operand: Expression;
  negated: boolean;
  pattern: Expression;
  escape?: Expression;
}

interface Exists extends Span {
  kind: 'exists';
  query: Query;
}

/** A query as a value. The span includes the parentheses; that of `query` does not. */
export interface Subquery extends Span {
  kind: 'subquery';
  query: Query;
}

interface Parenthesized extends Span {
  kind: 'parenthesized';
  expression: Expression;
}

/** `(a, b)`, a row of `VALUES`, or a grouping set. */
export interface Row extends Span {
  kind: 'row';
  values: Expression[];
}

export interface Case extends Span {
  kind: 'case';
  operand?: Expression;
  branches: CaseBranch[];
  otherwise?: Expression;
}

export interface CaseBranch extends Span {
  kind: 'caseBranch';
  when: Expression;
  result: Expression;
}

export interface Cast extends Span {
  kind: 'cast';
  form: 'CAST' | 'TRY_CAST' | 'CONVERT' | 'TRY_CONVERT' | 'PARSE' | 'TRY_PARSE';
  operand: Expression;
  type: DataType;
  /** The style of `CONVERT`, or the culture of `PARSE`. */
  style?: Expression;
}

export interface Argument extends Span {
  kind: 'argument';
  /** `@p` in `@p = 1`, `p` in `p => 1`. */
  name?: Identifier;
  value: Expression;
  output: boolean;
}

/**
 * `f(...)`. Also an element of an HPL/SQL collection, and a method reached through names alone (`t.col.value(...)`).
 * Keyword functions such as `CURRENT_TIMESTAMP` and `CURRENT DATE` are calls too, without `open`.
 * `SUBSTRING(s FROM a FOR n)` has three plain arguments. The first argument of `DATEADD` is a reference.
 */
export interface FunctionCall extends Span {
  kind: 'functionCall';
  name: ObjectName;
  /** Offset of the opening parenthesis. */
  open?: number;
  args: Argument[];
  distinct: boolean;
  withinGroup?: OrderItem[];
  over?: Window;
  /** `IGNORE NULLS`, `TRIM(... FROM`, `NULL ON NULL` and the like. */
  extras?: Clause[];
}

export interface Window extends Span {
  kind: 'window';
  /** The named window that this one builds on. */
  base?: Identifier;
  partitionBy: Expression[];
  orderBy: OrderItem[];
  /** Named `ROWS` or `RANGE`. */
  frame?: Clause;
}

/** A property, or with `args` a method, of a value or (after `::`) of a type: `@x.value(...)`, `t(1).col`. */
export interface Member extends Span {
  kind: 'member';
  target: Expression;
  name: Identifier;
  args?: Argument[];
}

/** Hive: `a[0]` */
interface Subscript extends Span {
  kind: 'subscript';
  target: Expression;
  index: Expression;
}

interface Collate extends Span {
  kind: 'collate';
  operand: Expression;
  collation: Identifier;
}

interface AtTimeZone extends Span {
  kind: 'atTimeZone';
  operand: Expression;
  zone: Expression;
}

/** HPL/SQL: `[INTERVAL] n DAYS`. The unit is upper case and singular. */
export interface Interval extends Span {
  kind: 'interval';
  value: Expression;
  unit: string;
}

/** HPL/SQL: `c%FOUND` */
interface CursorAttribute extends Span {
  kind: 'cursorAttribute';
  cursor: Identifier;
  attribute: 'ISOPEN' | 'FOUND' | 'NOTFOUND';
}

/** An expression was expected and is not there. Empty, and always accompanied by an error. */
export interface Missing extends Span {
  kind: 'missing';
}

/** A clause stands for the rare forms: `NEXT VALUE FOR`, `CONTAINS`, `MATCH`, `CURRENT OF`, ODBC escapes. */
export type Expression =
  | Reference
  | Variable
  | Marker
  | Literal
  | DefaultValue
  | Star
  | Unary
  | Binary
  | Quantified
  | Is
  | Between
  | In
  | Like
  | Exists
  | Subquery
  | Parenthesized
  | Row
  | Case
  | Cast
  | FunctionCall
  | Member
  | Subscript
  | Collate
  | AtTimeZone
  | Interval
  | CursorAttribute
  | Clause
  | Missing;

export type ExpressionPart = Identifier | ObjectName | DataType | CaseBranch | Argument | Window;
