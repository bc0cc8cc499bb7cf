/** What SSIS files hold, in one shape for every format version. No sensitive value is ever copied into it. */
import type { DataType } from './data-types';
import { oncePer } from './memo';

/** In the order of the numbers that packages store. */
export const PROTECTION_LEVELS = [
  'DontSaveSensitive',
  'EncryptSensitiveWithUserKey',
  'EncryptSensitiveWithPassword',
  'EncryptAllWithPassword',
  'EncryptAllWithUserKey',
  'ServerStorage',
] as const;

export type ProtectionLevel = (typeof PROTECTION_LEVELS)[number];

export const CHECKPOINT_USAGES = ['Never', 'IfExists', 'Always'] as const;

export type CheckpointUsage = (typeof CHECKPOINT_USAGES)[number];

/** Expressions by the name of the property that each sets at run time. */
export type PropertyExpressions = ReadonlyMap<string, string>;

/** Where an element starts in its file's text, counting each line end as one character. See `PackageSource`. */
export interface Located {
  offset: number;
}

export interface Parameter {
  name: string;
  id: string;
  description: string;
  type: DataType;
  required: boolean;
  sensitive: boolean;
  /** The design-time value (see `canonicalText`). Absent when there is none, or when it is sensitive. */
  value?: string;
}

export interface Variable extends Located {
  namespace: string;
  name: string;
  type: DataType;
  value: string;
  /** Set when the variable is evaluated each time that it is read. */
  expression?: string;
}

export interface ConnectionManager {
  name: string;
  id: string;
  /** `OLEDB`, `ADO.NET`, `ODBC`, `FLATFILE` and so on. */
  type: string;
  /** What follows the type in the stored name: for ADO.NET, the provider's class. */
  qualifier: string;
  /** A password in it is masked. */
  connectionString: string;
  /** The other stored settings, such as `RetainSameConnection`. */
  settings: ReadonlyMap<string, string>;
  expressions: PropertyExpressions;
}

export interface PrecedenceConstraint extends Located {
  /** The paths of two executables in one container. */
  from: string;
  to: string;
  outcome: 'Success' | 'Failure' | 'Completion';
  evaluation: 'Constraint' | 'Expression' | 'ExpressionAndConstraint' | 'ExpressionOrConstraint';
  expression: string;
  /** Whether every constraint into `to` must hold, or any one. */
  logicalAnd: boolean;
}

/** What a package, a container, a task and an event handler have in common. */
export interface Scope extends Located {
  name: string;
  id: string;
  /** Such as `Package\Load\Truncate` or `Package.EventHandlers[OnError]\Log`. */
  path: string;
  description: string;
  disabled: boolean;
  failPackageOnFailure: boolean;
  failParentOnFailure: boolean;
  /** Whether TransactionOption is Required. */
  startsTransaction: boolean;
  maximumErrorCount: number;
  expressions: PropertyExpressions;
  variables: Variable[];
  executables: Executable[];
  constraints: PrecedenceConstraint[];
  /** Each is named for its event, such as `OnError`. */
  handlers: Scope[];
}

export interface ParameterBinding extends Located {
  /** A position or a name, by the type of the connection. */
  name: string;
  variable: string;
  direction: 'Input' | 'Output' | 'ReturnValue';
  /** The provider's own type code. */
  dataType: number;
  size: number;
}

export interface ResultBinding extends Located {
  /** A column's name or position. */
  name: string;
  variable: string;
}

export interface SqlTask extends Scope {
  kind: 'sql';
  /** A connection manager's id or, less often, its name. */
  connection: string;
  sourceType: 'DirectInput' | 'Variable' | 'FileConnection';
  /** The SQL, a variable's name or a file connection's name, by `sourceType`. */
  source: string;
  isStoredProcedure: boolean;
  resultType: 'None' | 'SingleRow' | 'Rowset' | 'XML';
  bindings: ParameterBinding[];
  resultBindings: ResultBinding[];
}

export interface PackageTask extends Scope {
  kind: 'package';
  /** The child's file name in the project. Absent when the child is reached through a connection. */
  packageName?: string;
  /** The id or name of that connection. */
  connection?: string;
  assignments: (Located & { parameter: string; variable: string })[];
}

export interface ExpressionTask extends Scope {
  kind: 'expression';
  expression: string;
}

/** A source, transformation or destination in a data flow. */
export interface Component extends Located {
  name: string;
  /** What the stored layout calls it. */
  id: string;
  /** The data flow's path, and then the name. */
  path: string;
  /** Such as `OLE DB Source`. */
  type: string;
  description: string;
  /** The ids or names of its connection managers. */
  connections: string[];
  /** Those that have a value, such as `SqlCommand` and `OpenRowset`. */
  properties: ReadonlyMap<string, string>;
}

export interface DataFlowTask extends Scope {
  kind: 'dataFlow';
  type: string;
  components: Component[];
  /** `from` and `to` are the paths of two components, and `name` is that of the output. */
  flows: { from: string; to: string; name: string; isError: boolean }[];
}

interface OtherTask extends Scope {
  kind: 'other';
  /** The stored `ExecutableType`, without assembly details. */
  type: string;
  /** The task's own settings, such as a Script Task's `ReadWriteVariables`. */
  properties: ReadonlyMap<string, string>;
}

interface Sequence extends Scope {
  kind: 'sequence';
}

export interface ForLoop extends Scope {
  kind: 'forLoop';
  init: string;
  condition: string;
  assign: string;
}

export interface ForeachLoop extends Scope {
  kind: 'foreachLoop';
  /** Such as `Microsoft.ForEachFileEnumerator`. */
  enumerator: string;
  /** The variable whose rows or items the enumerator walks. */
  rowsVariable?: string;
  mappings: { variable: string; index: number }[];
}

export type Executable =
  SqlTask | PackageTask | ExpressionTask | DataFlowTask | OtherTask | Sequence | ForLoop | ForeachLoop;

export interface Package extends Scope {
  kind: 'root';
  formatVersion: number;
  /** The version of SSIS that last saved it, such as `15.0.2000.180`. */
  savedWith: string;
  version: { major: number; minor: number; build: number; comments: string; guid: string };
  protectionLevel: ProtectionLevel;
  checkpoints: { save: boolean; usage: CheckpointUsage; fileName: string };
  parameters: Parameter[];
  connections: ConnectionManager[];
  /** Whether package configurations may set any property or variable when the package starts. */
  usesConfigurations: boolean;
  /** The designer's own XML documents, which say where it put things. */
  storedLayout: string[];
}

export interface ProjectPackage {
  fileName: string;
  entryPoint: boolean;
  /** The package's parameters as the catalog sees them, with the `CM.*` ones of its connections. */
  parameters: Parameter[];
  content: Package;
}

/** A built project, as an .ispac holds it. */
export interface Project {
  name: string;
  description: string;
  protectionLevel: ProtectionLevel;
  /** With the `CM.*` parameters of the project's connections. */
  parameters: Parameter[];
  connections: ConnectionManager[];
  packages: ProjectPackage[];
}

/** A scope and everything inside it, event handlers included, parents first. */
export function* scopesOf(scope: Scope): Generator<Scope | Executable> {
  yield scope;
  for (const inner of [...scope.executables, ...scope.handlers]) yield* scopesOf(inner);
}

/** Every task and container below a scope, those of event handlers included, parents first. */
export function executablesOf(scope: Scope): Executable[] {
  return [
    ...scope.executables.flatMap((inner) => [inner, ...executablesOf(inner)]),
    ...scope.handlers.flatMap(executablesOf),
  ];
}

const scopesByPath = oncePer((root: Scope) => {
  const found = new Map<string, Scope[]>();
  const visit = (scope: Scope, around: Scope[]): void => {
    const scopes = [scope, ...around];
    if (!found.has(scope.path)) found.set(scope.path, scopes);
    for (const inner of [...scope.executables, ...scope.handlers]) visit(inner, scopes);
  };
  visit(root, []);
  return found;
});

/** The scope with this path, and then those around it. Empty when there is none. */
export function scopesAround(root: Scope, path: string): Scope[] {
  return path === root.path ? [root] : [...(scopesByPath(root).get(path) ?? [])];
}

/** As bindings and expressions name it: `User::v`. */
export function referenceTo({ namespace, name }: Pick<Variable, 'namespace' | 'name'>): string {
  return `${namespace}::${name}`;
}

/** A disabled task does not run, unless an expression enables it. */
export function mayRun({ disabled, expressions }: Scope): boolean {
  return !disabled || expressions.has('Disable');
}
