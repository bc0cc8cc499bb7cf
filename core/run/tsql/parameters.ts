/** Undeclared `@variables` and `?` markers, as in SQL copied from an Execute SQL Task. */
import type { QueryParameter } from '../../databases/connection';
import type { Call, Node, Script as Tree, Span } from '../../syntax/ast';
import { tokenize } from '../../syntax/lexer';
import { parseTsql } from '../../syntax/tsql';
import { walk } from '../../syntax/walk';
import { checkValue, isSecret, parseType, type Input, type TypedValue, type Values } from '../inputs';
import { isDefinition } from './definitions';
import { planBatches, type SqlcmdScript } from './sqlcmd';

interface Slot extends Input {
  /** The variable that holds it in the batch that is sent. */
  variable: string;
  /** Only ever given a return code, so there is nothing to ask. */
  returnCode: boolean;
}

/** What one batch lacks. */
interface Needs {
  slots: Slot[];
  markers: (Span & { variable: string })[];
  /** Top-level calls whose return code the script ignores. */
  calls: Call[];
  /** Written as `{call p(?)}`, for an ODBC connection. */
  odbcCalls: Call[];
  /** It may do something that must outlast it, which sp_executesql would undo or complain of. */
  lasts: boolean;
}

/** For a call that is written here and not by the user. */
export const RETURN_CODE = '@etlops_return';
const MARKER_PREFIX = '@etlops_marker_';
const VALUES_TABLE = '#etlops_values';
/** Beside SET options. A match in a comment or a string only costs two round trips. */
const LASTING = /#|\b(USE|TRAN|TRANSACTION|COMMIT|ROLLBACK|EXEC(UTE)?\s+AS|REVERT|SETUSER)\b/i;

/** What has to be asked before the script can run. A DECLARE above the selection gives the type. */
export function inputsOf(script: SqlcmdScript): Input[] {
  const findNeeds = needsFinder();
  const inputs = new Map<string, Input>();
  for (const { sql } of planBatches(script)) {
    for (const { name, output, secret, returnCode } of findNeeds(sql.text).slots) {
      if (returnCode) continue;
      const input = inputs.get(name.toLowerCase()) ?? { name, output };
      inputs.set(name.toLowerCase(), secret ? { ...input, secret } : input);
    }
  }
  const types = inputs.size > 0 && script.above ? declaredTypes(parseTsql(script.above)) : undefined;
  return [...inputs].map(([key, input]) => ({ ...input, type: types?.get(key) }));
}

/** The declared variables and parameters with their types as written, by lower-case name. The last one wins. */
function declaredTypes({ statements, text }: Tree): Map<string, string> {
  const types = new Map<string, string>();
  walk(statements, (node) => {
    if (node.kind !== 'declaration' && node.kind !== 'parameter') return;
    const type = text.slice(node.type.start, node.type.end).replace(/\s+/g, ' ');
    for (const { name } of node.kind === 'parameter' ? [node.name] : node.names) types.set(name.toLowerCase(), type);
  });
  return types;
}

/**
 * Gives a function to call on each batch in turn, since markers are numbered through the whole script. The server may
 * accept a batch that our parser does not. Nothing is asked for such a one, but it gets the `given` variables that it names.
 */
function needsFinder(given: Values = {}): (sql: string) => Needs {
  let markerCount = 0;
  return (sql) => {
    const needs: Needs = { slots: [], markers: [], calls: [], odbcCalls: [], lasts: LASTING.test(sql) };
    if (!/[@?]/.test(sql) || isDefinition(sql)) return needs;
    const tree = parseTsql(sql);
    const declared = declaredTypes(tree);
    if (tree.errors.length > 0) {
      const names = variablesIn(sql).filter(
        (name) => Object.hasOwn(given, name.toLowerCase()) && !declared.has(name.toLowerCase()),
      );
      const slots = names.map((name) => ({ name, variable: name, output: false, returnCode: false }));
      return { ...needs, slots, lasts: true };
    }
    const slots = new Map<string, Slot>();
    walk(tree.statements, (node, parent) => {
      if (node.kind === 'call' && !parent && !node.result) needs.calls.push(node);
      if (node.kind === 'call' && sql[node.start] === '{') needs.odbcCalls.push(node);
      if (node.kind === 'setOption') needs.lasts = true;
      if (node.kind !== 'marker' && node.kind !== 'variable') return;
      const name = node.kind === 'marker' ? `?${++markerCount}` : node.name;
      const key = name.toLowerCase();
      if (name.startsWith('@@') || declared.has(key)) return;
      const variable = node.kind === 'marker' ? MARKER_PREFIX + markerCount : name;
      if (node.kind === 'marker') needs.markers.push({ start: node.start, end: node.end, variable });
      const slot = slots.get(key) ?? { name, variable, output: false, returnCode: true };
      slot.output ||= isAssigned(node, parent);
      slot.secret ||= isSecret({ name: nameGivenTo(sql, node) });
      slot.returnCode &&= parent?.kind === 'call' && parent.result === node;
      slots.set(key, slot);
    });
    return { ...needs, slots: [...slots.values()] };
  };
}

/** The name before `=`, as in `@password = ?`. */
function nameGivenTo(sql: string, { start }: Span): string {
  return /\b(\w+)[\]"]?\s*=\s*$/.exec(sql.slice(Math.max(start - 100, 0), start))?.[1] ?? '';
}

/** Each once, as it is written. */
function variablesIn(sql: string): string[] {
  const { count, starts, ends } = tokenize(sql, 'tsql').tokens;
  const names = new Map<string, string>();
  for (let i = 0; i < count; i++) {
    const name = sql[starts[i]!] === '@' && sql.slice(starts[i], ends[i]);
    if (name) names.set(name.toLowerCase(), name);
  }
  return [...names.values()];
}

function isAssigned(node: Node, parent: Node | undefined): boolean {
  switch (parent?.kind) {
    case 'argument':
      return parent.output;
    case 'call':
      return parent.result === node;
    case 'assignment':
      return parent.value !== node;
    case 'selectItem':
      return parent.target === node;
    default:
      return false;
  }
}

interface Statement {
  sql: string;
  parameters?: QueryParameter[];
}

export interface BoundBatch extends Statement {
  /** Sent first, each time. */
  preparation?: Statement[];
}

/** Gives a function that binds `values` to each batch in turn. Lines keep their numbers. */
export function binder(values: Values): (sql: string) => BoundBatch {
  const findNeeds = needsFinder(values);
  return (sql) => {
    const needs = findNeeds(sql);
    const slots = needs.slots.filter((slot) => slot.returnCode || Object.hasOwn(values, slot.name.toLowerCase()));
    return slots.length > 0 ? bind(sql, { ...needs, slots }, values) : { sql };
  };
}

function bind(sql: string, { slots, markers, calls, odbcCalls, lasts }: Needs, values: Values): BoundBatch {
  const parameters: QueryParameter[] = [];
  const declarations: string[] = [];
  const outputs: string[] = [];
  const edits = markers.map(({ start, end, variable }) => ({ start, end, text: ` ${variable} ` }));
  edits.push(...odbcCalls.flatMap((call) => asExec(call, sql)));
  const show = (variable: string, label: string): number => outputs.push(`${variable} AS [${label}]`);
  for (const { name, variable, output, returnCode } of slots) {
    if (returnCode) {
      declarations.push(`DECLARE ${variable} int;`);
    } else {
      const typed = values[name.toLowerCase()]!;
      checkValue(typed, 'tsql');
      const parameter = `etlops_value_${parameters.length + 1}`;
      parameters.push({ name: parameter, type: 'nvarchar(max)', value: typed.value });
      const source = lasts
        ? `(SELECT content FROM ${VALUES_TABLE} WHERE number = ${parameters.length})`
        : `@${parameter}`;
      declarations.push(`DECLARE ${variable} ${typed.type} = ${converted(source, typed)};`);
    }
    if (output) show(variable, name === RETURN_CODE ? 'Return code' : returnCode ? `Return code (${name})` : name);
  }
  calls.forEach(({ start, procedure }, index) => {
    const variable = `${RETURN_CODE}_${index + 1}`;
    declarations.push(`DECLARE ${variable} int;`);
    // A call that starts a batch needs no EXEC, but this one no longer starts it.
    const text = `${start === procedure.start ? 'EXEC' : ''} ${variable} = `;
    edits.push({ start: procedure.start, end: procedure.start, text });
    show(variable, calls.length > 1 ? `Return code ${index + 1}` : 'Return code');
  });

  let [body, from] = ['', 0];
  for (const { start, end, text } of edits.sort((a, b) => a.start - b.start || a.end - b.end)) {
    body += sql.slice(from, start) + text;
    from = end;
  }
  const report = outputs.length > 0 ? `\nSELECT ${outputs.join(', ')};` : '';
  const rest = `${body}${sql.slice(from)}${report}`;
  if (!lasts || parameters.length === 0) return { sql: `${declarations.join(' ')} ${rest}`, parameters };
  return { sql: `${declarations.join(' ')} DROP TABLE ${VALUES_TABLE}; ${rest}`, preparation: stored(parameters) };
}

/** Only a batch without parameters runs in the session's own scope, so its values go ahead of it into a table. */
function stored(parameters: QueryParameter[]): Statement[] {
  // A batch that failed to compile has left the table. SET ROWCOUNT could cut an INSERT of several rows short.
  const create = `IF OBJECT_ID('tempdb..${VALUES_TABLE}') IS NOT NULL DROP TABLE ${VALUES_TABLE};
    CREATE TABLE ${VALUES_TABLE} (number int NOT NULL, content nvarchar(max) NULL);`;
  const inserts = parameters.map(({ name }, i) => `INSERT ${VALUES_TABLE} VALUES (${i + 1}, @${name});`);
  return [{ sql: create }, { sql: inserts.join('\n'), parameters }];
}

/** Turns `{? = call p(?)}` into `EXEC ? = p ?`, as an ODBC driver would before the server saw it. */
function asExec({ start, end, procedure, open }: Call, sql: string): (Span & { text: string })[] {
  const keyword = start + sql.slice(start, procedure.start).search(/\bcall\b/i);
  const marks = open === undefined ? [end - 1] : [open, sql.lastIndexOf(')', end - 1), end - 1];
  return [
    { start, end: start + 1, text: 'EXEC ' },
    { start: keyword, end: keyword + 'call'.length, text: '' },
    ...marks.map((at) => ({ start: at, end: at + 1, text: ' ' })),
  ];
}

/** The old date types read 2024-03-04 by the login's date order unless a style is named. */
function converted(parameter: string, { type }: TypedValue): string {
  const { base } = parseType(type);
  const style = /^(small)?datetime$/.test(base) ? 121 : /^(var)?binary$/.test(base) ? 1 : undefined;
  return style ? `CONVERT(${type}, ${parameter}, ${style})` : parameter;
}
