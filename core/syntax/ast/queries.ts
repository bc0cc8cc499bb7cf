import type {
  Clause,
  Expression,
  FunctionCall,
  Identifier,
  Member,
  ObjectName,
  Row,
  Span,
  Window,
} from './expressions';
import type { Call, ExecuteSql } from './statements';

export interface Query extends Span {
  kind: 'query';
  with?: With;
  body: QueryBody;
  orderBy?: OrderItem[];
  /** `OFFSET n ROWS`, or the first number of `LIMIT a, b`. */
  offset?: Expression;
  /** `FETCH NEXT n ROWS ONLY` or `LIMIT n`. */
  limit?: Expression;
  /** `FOR XML`, `FOR JSON`, `FOR UPDATE`, `OPTION`, `WITH UR`, `CLUSTER BY`, `DISTRIBUTE BY`, `SORT BY`. */
  extras?: Clause[];
}

/** A query as a body has an `ORDER BY` or `LIMIT` of its own, or parentheses, which its span includes. */
export type QueryBody = Select | SetOperation | Values | Query;

export interface With extends Span {
  kind: 'with';
  tables: CommonTable[];
  /** `XMLNAMESPACES`, `CHANGE_TRACKING_CONTEXT` */
  extras?: Clause[];
}

export interface CommonTable extends Span {
  kind: 'commonTable';
  name: Identifier;
  columns?: Identifier[];
  query: Query;
}

export interface SetOperation extends Span {
  kind: 'setOperation';
  operator: 'UNION' | 'EXCEPT' | 'INTERSECT';
  all: boolean;
  left: QueryBody;
  right: QueryBody;
}

export interface Values extends Span {
  kind: 'values';
  rows: Row[];
}

export interface Select extends Span {
  kind: 'select';
  distinct: boolean;
  top?: Top;
  items: SelectItem[];
  into?: Into;
  from?: TableSource[];
  where?: Expression;
  /** `ROLLUP(...)` and `CUBE(...)` are calls; `GROUPING SETS` is a clause. */
  groupBy?: Expression[];
  having?: Expression;
  qualify?: Expression;
  windows?: NamedWindow[];
  /** `GROUP BY ALL`, `WITH ROLLUP`, `WITH CUBE`, `WITH APPROXIMATE`; Hive's `AS (a, b)` and the `USING` of `TRANSFORM`. */
  extras?: Clause[];
}

export interface Top extends Span {
  kind: 'top';
  count: Expression;
  percent: boolean;
  withTies: boolean;
}

export type AssignmentOperator = '=' | '+=' | '-=' | '*=' | '/=' | '%=' | '&=' | '|=' | '^=' | '||=';

export interface SelectItem extends Span {
  kind: 'selectItem';
  /** The variable in `SELECT @x = col` (T-SQL) or `SELECT x = col` (HPL/SQL). */
  target?: Expression;
  operator?: AssignmentOperator;
  expression: Expression;
  /** From `AS a`, a bare `a`, or T-SQL's `a = ...`. */
  alias?: Identifier;
}

/** T-SQL makes `table`; HPL/SQL fills `targets`. The span starts at `BULK` or `INTO`. */
export interface Into extends Span {
  kind: 'into';
  table?: ObjectName;
  filegroup?: Identifier;
  targets: Expression[];
  bulk: boolean;
}

export interface NamedWindow extends Span {
  kind: 'namedWindow';
  name: Identifier;
  window: Window;
}

export interface OrderItem extends Span {
  kind: 'orderItem';
  expression: Expression;
  descending: boolean;
  nulls?: 'FIRST' | 'LAST';
}

export interface Table extends Span {
  kind: 'table';
  name: ObjectName;
  alias?: Identifier;
  /** One for each hint, named `NOLOCK`, `READPAST`, `INDEX`... */
  hints?: Clause[];
  /** `TABLESAMPLE`, `FOR SYSTEM_TIME`, `FOR PATH` */
  extras?: Clause[];
}

/** `(query) a`, `(VALUES ...) a (x, y)`, `TABLE (VALUES ...) a`, or T-SQL's `(DELETE ... OUTPUT ...) a`. */
export interface DerivedTable extends Span {
  kind: 'derivedTable';
  query: Query | DataChange;
  /** `FOR PATH` */
  extras?: Clause[];
  alias?: Identifier;
  columns?: Identifier[];
}

/** A table-valued function or method. A clause stands for `OPENROWSET` and others with a syntax of their own. */
export interface FunctionTable extends Span {
  kind: 'functionTable';
  call: FunctionCall | Member | Clause;
  /** The `WITH (...)` of `OPENJSON`, `OPENXML` and `OPENROWSET`. */
  schema?: Clause;
  hints?: Clause[];
  alias?: Identifier;
  columns?: Identifier[];
}

export interface Join extends Span {
  kind: 'join';
  type: 'INNER' | 'LEFT' | 'RIGHT' | 'FULL' | 'CROSS' | 'CROSS APPLY' | 'OUTER APPLY' | 'LEFT SEMI' | 'LEFT ANTI';
  natural: boolean;
  /** `HASH`, `LOOP`, `MERGE`, `REMOTE`... */
  hint?: string;
  left: TableSource;
  right: TableSource;
  on?: Expression;
  using?: Identifier[];
}

interface ParenthesizedTable extends Span {
  kind: 'parenthesizedTable';
  source: TableSource;
}

/** A source reshaped by a clause named `PIVOT` or `UNPIVOT`. */
export interface Pivot extends Span {
  kind: 'pivot';
  source: TableSource;
  clause: Clause;
  alias?: Identifier;
}

/** Hive: `t LATERAL VIEW [OUTER] explode(x) v AS a, b` */
export interface LateralView extends Span {
  kind: 'lateralView';
  source: TableSource;
  outer: boolean;
  call: Expression;
  alias?: Identifier;
  columns?: Identifier[];
}

export type TableSource = Table | DerivedTable | FunctionTable | Join | ParenthesizedTable | Pivot | LateralView;

/**
 * `target = value`, in `SET` statements, `UPDATE` and `MERGE`. A row as target takes a row or a subquery.
 * T-SQL's `SET @v = col = value` has `@v` as `variable`.
 */
export interface Assignment extends Span {
  kind: 'assignment';
  variable?: Expression;
  target: Expression;
  operator: AssignmentOperator;
  value: Expression;
}

export interface Output extends Span {
  kind: 'output';
  items: SelectItem[];
  into?: ObjectName;
  columns?: Identifier[];
}

/** Hive: `PARTITION (a = 1, b)` */
export interface Partition extends Span {
  kind: 'partition';
  keys: PartitionKey[];
}

export interface PartitionKey extends Span {
  kind: 'partitionKey';
  name: Identifier;
  /** `=`, or another comparison in `DROP PARTITION`. */
  operator?: string;
  value?: Expression;
}

interface Change extends Span {
  with?: With;
  top?: Top;
  target: Table | FunctionTable;
  outputs?: Output[];
  /**
   * `OPTION`; Hive's `IF NOT EXISTS`; and what MySQL and PostgreSQL add: `REPLACE`, `IGNORE`, `JOIN`, `USING`,
   * `ON DUPLICATE KEY UPDATE`, `ON CONFLICT`, `ORDER BY`, `LIMIT`, `RETURNING`.
   */
  extras?: Clause[];
  /** The variables that `RETURNING` fills. */
  into?: Into;
}

export interface Insert extends Change {
  kind: 'insert';
  overwrite: boolean;
  partition?: Partition;
  columns?: Identifier[];
  /** Absent for `DEFAULT VALUES`, and for MySQL's `SET`. */
  source?: Values | Query | Call | ExecuteSql;
}

export interface Update extends Change {
  kind: 'update';
  /** A member is a method that changes a column: `col.WRITE(...)`. */
  assignments: (Assignment | FunctionCall | Member)[];
  from?: TableSource[];
  where?: Expression;
  /** Teradata's `UPDATE ... ELSE INSERT ...` */
  otherwise?: Insert;
}

export interface Delete extends Change {
  kind: 'delete';
  from?: TableSource[];
  where?: Expression;
  /** Teradata's `DELETE t ALL` */
  all: boolean;
}

export interface Merge extends Change {
  kind: 'merge';
  source: TableSource;
  on: Expression;
  actions: MergeAction[];
}

export interface MergeAction extends Span {
  kind: 'mergeAction';
  when: 'MATCHED' | 'NOT MATCHED' | 'NOT MATCHED BY SOURCE';
  condition?: Expression;
  action: 'INSERT' | 'UPDATE' | 'DELETE';
  assignments?: Update['assignments'];
  columns?: Identifier[];
  /** Absent for `DEFAULT VALUES`. */
  values?: Row;
  /** Oracle's `WHERE` after the action. */
  where?: Expression;
}

export type DataChange = Insert | Update | Delete | Merge;

export type QueryPart =
  | QueryBody
  | With
  | CommonTable
  | Top
  | SelectItem
  | Into
  | NamedWindow
  | OrderItem
  | TableSource
  | Assignment
  | Output
  | Partition
  | PartitionKey
  | MergeAction;
