/** How a task's bindings meet the markers in its SQL, which depends on the kind of connection. */
import { Token, type Script, type Span } from '../../syntax';
import { connectionSettings, databaseIn, findConnection } from '../connections';
import type { DataType } from '../data-types';
import { scopesAround, type ConnectionManager, type Package, type ParameterBinding, type SqlTask } from '../model';
import type { ProjectContext } from '../project';
import { findVisible, visibleIn } from '../variables';

/** `?` markers that bindings number from 0 or 1, or that they take in the order of their list; or `@name` markers. */
export type MarkerStyle = 'from0' | 'from1' | 'listed' | 'named';

export interface Mapping extends ParameterBinding {
  /** Of the variable, where it is known. */
  type?: DataType;
}

/** All that the editor needs to know about a task besides its SQL. It is plain JSON, and holds no value. */
export interface TaskMappings extends Pick<SqlTask, 'isStoredProcedure' | 'resultType' | 'resultBindings'> {
  /** Such as `OLE DB`. Undefined when the connection is not known. */
  provider?: string;
  /** Undefined when the connection is not known, or its provider has markers of its own. */
  style?: MarkerStyle;
  /** Undefined when the connection does not tell. */
  isSqlServer?: boolean;
  /** Whether the provider refuses a parameter's name that has no `@`. */
  insistsOnAt?: boolean;
  database?: string;
  bindings: Mapping[];
}

export interface Marker extends Span {
  /** `?` or `@name`. */
  text: string;
  /** What its binding must be called, where that is fixed. */
  name?: string;
  binding?: Mapping;
}

const PROVIDER_NAMES: Record<string, string> = { OLEDB: 'OLE DB', EXCEL: 'Excel' };
const STYLES: Record<string, MarkerStyle> = { OLEDB: 'from0', EXCEL: 'from0', ODBC: 'from1', ADO: 'listed' };

function isSqlClient({ type, qualifier }: ConnectionManager): boolean {
  return type === 'ADO.NET' && /^SQL$|\.SqlClient\./i.test(qualifier);
}

export function markerStyleOf(connection: ConnectionManager): MarkerStyle | undefined {
  if (connection.type !== 'ADO.NET') return STYLES[connection.type];
  if (isSqlClient(connection)) return 'named';
  return /^(System\.Data\.)?(OleDb|Odbc)\b/i.test(connection.qualifier) ? 'listed' : undefined;
}

function reachesSqlServer(connection: ConnectionManager, settings: Map<string, string>): boolean | undefined {
  if (isSqlClient(connection)) return true;
  if (connection.type === 'EXCEL' || !markerStyleOf(connection)) return false;
  const driver = settings.get('driver') ?? settings.get('provider');
  return driver === undefined ? undefined : /^(SQLNCLI|SQLOLEDB|MSOLEDBSQL)|SQL Server|SQL Native/i.test(driver);
}

export function connectionOf(content: Package, task: SqlTask, project: ProjectContext): ConnectionManager | undefined {
  return findConnection([...content.connections, ...project.connections], task.connection);
}

export function mappingsOf(content: Package, task: SqlTask, project: ProjectContext): TaskMappings {
  const { isStoredProcedure, resultType, resultBindings } = task;
  const connection = task.expressions.has('Connection') ? undefined : connectionOf(content, task, project);
  const settings = connectionSettings(connection?.connectionString ?? '');
  const visible = task.bindings.length > 0 ? visibleIn(scopesAround(content, task.path), project.parameters) : [];
  return {
    provider: connection && (PROVIDER_NAMES[connection.type] ?? connection.type),
    style: connection && markerStyleOf(connection),
    isSqlServer: connection && reachesSqlServer(connection, settings),
    insistsOnAt: /^(SQLNCLI|MSOLEDBSQL)/i.test(settings.get('provider') ?? ''),
    database: databaseIn(connection?.connectionString),
    isStoredProcedure,
    resultType,
    resultBindings,
    bindings: task.bindings.map((binding) => ({ ...binding, type: findVisible(visible, binding.variable)?.type })),
  };
}

/** Whether the text is only a procedure's name. OLE DB and ODBC tasks ignore IsQueryStoredProcedure. */
export function namesProcedure({ isStoredProcedure, style }: TaskMappings): boolean {
  return isStoredProcedure && style !== 'from0' && style !== 'from1';
}

export function mappingLabel({ variable, direction }: Mapping): string {
  return `${variable} (${direction})`;
}

export function mappingDetail({ name, variable, type, direction }: Mapping): string {
  const verb = { Input: 'is given', Output: 'is written to', ReturnValue: 'writes the return code to' }[direction];
  return `Parameter ${name} ${verb} ${variable}${type ? `, of type ${type}` : ''}.`;
}

/** ADO.NET adds the `@` where a binding leaves it out. */
export function markerNameOf({ name }: ParameterBinding): string {
  return name.trim().replace(/^@?/, '@');
}

export function isNumbered({ name }: { name: string }): boolean {
  return /^\s*\d+\s*$/.test(name);
}

/** The `?` markers outside strings, quoted names and comments. Hive, MySQL and Excel quote names in backticks. */
export function questionMarksIn({ tokens }: Pick<Script, 'tokens'>): Span[] {
  const spans: Span[] = [];
  for (let at = 0, isQuoted = false; at < tokens.count; at++) {
    if (tokens.values[at] === '`') isQuoted = !isQuoted;
    else if (tokens.values[at] === '?' && !isQuoted) spans.push({ start: tokens.starts[at]!, end: tokens.ends[at]! });
  }
  return spans;
}

function namedMarkersIn({ tokens, text }: Pick<Script, 'tokens' | 'text'>, bindings: Mapping[]): Marker[] {
  const byName = new Map(bindings.map((binding) => [markerNameOf(binding).toLowerCase(), binding]));
  const markers: Marker[] = [];
  for (let at = 0, inCall = false; at < tokens.count; at++) {
    const word = tokens.values[at]!;
    if (/^(EXEC|EXECUTE|SELECT|SET|IF|WHILE|UPDATE|DELETE|INSERT|MERGE|;)$/.test(word))
      inCall = word.startsWith('EXEC');
    if (tokens.types[at] !== Token.Variable) continue;
    // In `EXEC p @a = @a`, the first is the procedure's name for the parameter.
    if (inCall && tokens.values[at + 1] === '=' && !tokens.values[at - 1]?.startsWith('EXEC')) continue;
    const [start, end] = [tokens.starts[at]!, tokens.ends[at]!];
    const name = text.slice(start, end);
    const binding = byName.get(name.toLowerCase());
    if (binding) markers.push({ start, end, text: name, name, binding });
  }
  return markers;
}

/** The name and the binding of the `?` that is at an index among them, counted from 0. */
export function placesOf({ style, bindings }: TaskMappings): (index: number) => Pick<Marker, 'name' | 'binding'> {
  const numbers = new Map(bindings.filter(isNumbered).map((binding) => [Number(binding.name), binding]));
  const first = style === 'from1' || (!style && !numbers.has(0)) ? 1 : 0;
  return (index) => {
    const listed = bindings[index];
    if (style === 'listed') return { binding: listed };
    // A binding that has no number goes by its place in the list.
    const unnumbered = listed && !isNumbered(listed) ? listed : undefined;
    return { name: String(first + index), binding: numbers.get(first + index) ?? unnumbered };
  };
}

/** Each `?` with its binding, if it has one; or with named markers, each use of a binding. */
export function markersIn(script: Pick<Script, 'tokens' | 'text'>, task: TaskMappings): Marker[] {
  const questionMarks = questionMarksIn(script);
  if (task.style === 'named' || (!task.style && questionMarks.length === 0))
    return namedMarkersIn(script, task.bindings);
  const placeOf = placesOf(task);
  return questionMarks.map((span, index) => ({ ...span, text: '?', ...placeOf(index) }));
}
