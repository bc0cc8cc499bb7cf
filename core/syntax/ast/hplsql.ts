import type { Clause, DataType, Expression, Identifier, ObjectName, Span } from './expressions';
import type { Query } from './queries';
import type { Statement } from './statements';

export interface ForRange extends Span {
  kind: 'forRange';
  label?: Identifier;
  variable: Identifier;
  reverse: boolean;
  low: Expression;
  high: Expression;
  step?: Expression;
  body: Statement[];
}

/** `FOR r IN (query) LOOP`, or over a declared cursor. */
export interface ForQuery extends Span {
  kind: 'forQuery';
  label?: Identifier;
  variable: Identifier;
  query: Query | Identifier;
  body: Statement[];
}

/** `c CONDITION` or `c EXCEPTION` */
interface DeclareCondition extends Span {
  kind: 'declareCondition';
  name: Identifier;
}

export interface DeclareHandler extends Span {
  kind: 'declareHandler';
  action: 'CONTINUE' | 'EXIT';
  condition: 'SQLEXCEPTION' | 'SQLWARNING' | 'NOT FOUND' | Identifier;
  body: Statement;
}

/** `TYPE t IS TABLE OF element INDEX BY index` */
export interface DeclareType extends Span {
  kind: 'declareType';
  name: Identifier;
  element: DataType;
  index: DataType;
}

export interface Signal extends Span {
  kind: 'signal';
  keyword: 'SIGNAL' | 'RESIGNAL' | 'RAISE';
  condition?: Identifier;
  sqlState?: Expression;
  message?: Expression;
}

export interface GetDiagnostics extends Span {
  kind: 'getDiagnostics';
  target: Expression;
  item: 'MESSAGE_TEXT' | 'ROW_COUNT';
}

/** `ALLOCATE c CURSOR FOR PROCEDURE p` or `FOR RESULT SET locator` */
export interface AllocateCursor extends Span {
  kind: 'allocateCursor';
  name: Identifier;
  procedure?: ObjectName;
  locator?: Identifier;
}

export interface AssociateLocators extends Span {
  kind: 'associateLocators';
  locators: Identifier[];
  procedure: ObjectName;
}

/** A file or folder name written without quotes. */
export interface Path extends Span {
  kind: 'path';
  value: string;
}

/** A lone name is a path, though it may also name a variable. */
export interface Include extends Span {
  kind: 'include';
  file: Path | Expression;
}

export interface Quit extends Span {
  kind: 'quit';
  status?: Expression;
}

/** `HOST expression`; for `!text;` the command is a string literal that spans the text. */
export interface Host extends Span {
  kind: 'host';
  command: Expression;
}

/** `HIVE -e ... -f ... -hiveconf k=v`: clauses named `E`, `F` and `HIVECONF` (key, then value). */
export interface Hive extends Span {
  kind: 'hive';
  options: Clause[];
}

export interface MapObject extends Span {
  kind: 'mapObject';
  name: ObjectName;
  target?: ObjectName;
  profile?: Identifier;
}

export interface Copy extends Span {
  kind: 'copy';
  source: ObjectName | Query;
  hdfs: boolean;
  /** A file, or with `profile` a table. */
  target: Path | Expression;
  delimiter?: Expression;
  sqlInsert?: ObjectName;
  profile?: Identifier;
  batchSize?: Expression;
}

export interface CopyFromLocal extends Span {
  kind: 'copyFromLocal';
  sources: (Path | Expression)[];
  target: Path | Expression;
  /** `OVERWRITE`, `DELETE`, `IGNORE` */
  options: string[];
}

export interface Compare extends Span {
  kind: 'compare';
  measure: 'ROW_COUNT' | 'SUM';
  left: CompareSource;
  right: CompareSource;
}

export interface CompareSource extends Span {
  kind: 'compareSource';
  source: ObjectName | Query;
  where?: Expression;
  profile?: Identifier;
}

export interface Summary extends Span {
  kind: 'summary';
  top?: Expression;
  source: ObjectName | Query;
  where?: Expression;
  limit?: Expression;
}

/** `INSERT OVERWRITE [LOCAL] DIRECTORY`. An expression gives the text of the query. */
export interface InsertDirectory extends Span {
  kind: 'insertDirectory';
  local: boolean;
  directory: Path | Expression;
  /** `ROW FORMAT`, `STORED AS` */
  extras?: Clause[];
  query: Query | Expression;
}

/** `NULL;` */
interface NullStatement extends Span {
  kind: 'null';
}

export type HplsqlStatement =
  | ForRange
  | ForQuery
  | DeclareCondition
  | DeclareHandler
  | DeclareType
  | Signal
  | GetDiagnostics
  | AllocateCursor
  | AssociateLocators
  | Include
  | Quit
  | Host
  | Hive
  | MapObject
  | Copy
  | CopyFromLocal
  | Compare
  | Summary
  | InsertDirectory
  | NullStatement;

export type HplsqlPart = Path | CompareSource;
