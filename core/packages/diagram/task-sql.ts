/** An Execute SQL Task's SQL as a document: its text, saving it, and the values to run it with. */
import path from 'node:path';
import { saveFile } from '../../files/save';
import { isSecret } from '../../run/inputs';
import { parseTsql } from '../../syntax/tsql';
import type { DataType } from '../data-types';
import { isSecretName, masked } from '../masking';
import { scopesAround, type SqlTask } from '../model';
import { Resolver } from '../resolve';
import { mappingsOf, markerNameOf, markersIn, namesProcedure, type Mapping, type TaskMappings } from '../sql/mappings';
import { statementOf, whyNotEditable } from '../sql/statement';
import { withTaskSql } from '../sql/write';
import { findVisible, visibleIn, type Visible } from '../variables';
import { readSsisFile } from '../xml';
import { stampOf, type OpenedPackage } from './opened';
import { taskDatabase, type TaskDatabase } from './task-database';

export interface TaskDocument {
  text: string;
  editable: boolean;
  stamp: string;
  mappings: TaskMappings;
}

/** What a mapping gives to one input of the SQL. */
export interface Suggestion {
  /** The variable or parameter. */
  source: string;
  type: string;
  /** Absent when there is none to offer. */
  value?: string | null;
  secret?: boolean;
  /** Why a real run may have another value, as a sentence. */
  doubt?: string;
}

export interface TaskRun {
  /** What to run instead, when the task holds only a procedure's name. */
  text?: string;
  /** By the lower-case name of the input, as in `?1` and `@id`. */
  suggestions: Record<string, Suggestion>;
  database?: TaskDatabase;
}

const SQL_TYPES: Partial<Record<DataType, string>> = {
  Boolean: 'bit',
  SByte: 'smallint',
  Byte: 'tinyint',
  Int16: 'smallint',
  Int32: 'int',
  UInt32: 'bigint',
  Int64: 'bigint',
  UInt64: 'decimal(20,0)',
  Single: 'real',
  Double: 'float',
  Decimal: 'decimal(38,10)',
  DateTime: 'datetime',
};

function systemType(reference: string): DataType | undefined {
  if (/^System::.*(Time|Date)$/.test(reference)) return 'DateTime';
  return /^System::(ServerExecutionID|ErrorCode|Version(Major|Minor|Build))$/.test(reference) ? 'Int64' : undefined;
}

function visibleTo({ content, project }: OpenedPackage, task: SqlTask, name: string): Visible | undefined {
  return findVisible(visibleIn(scopesAround(content, task.path), project.parameters), name);
}

/** The task's SQL, with a note when it is not simply what the task stores. */
export function shownStatement(opened: OpenedPackage, task: SqlTask): { sql?: string; note?: string } {
  const origin = whyNotEditable(task);
  if (task.sourceType === 'FileConnection') return { note: origin };
  const { value, unknown, dependsOn } = statementOf(opened.content, task, opened.values);
  if (!origin && value === task.source) return { sql: value };
  const secret = dependsOn.find(isSecretName);
  if (value !== undefined && !secret) {
    const given = opened.values.parameters ? "this execution's values" : 'design values';
    return {
      sql: value,
      note: `${origin ?? 'A property override sets the SQL.'} It is shown as worked out with ${given}.`,
    };
  }
  const why = secret ? `It is made with ${secret}, which may be a secret.` : `What runs is unknown. ${unknown}`;
  if (secret) return { note: `${origin} ${why}` };
  const stored = task.sourceType === 'Variable' ? visibleTo(opened, task, task.source)?.variable?.value : task.source;
  return {
    sql: stored,
    note: [origin, why, stored && 'This is the text that the designer last saved.'].filter(Boolean).join(' '),
  };
}

export function taskDocument(opened: OpenedPackage, task: SqlTask): TaskDocument {
  const { sql = '', note } = shownStatement(opened, task);
  const comments = note?.split(/(?<=\.) (?=[A-Z])|[\r\n]+/).map((sentence) => `-- ${sentence}\n`) ?? [];
  const mappings = mappingsOf(opened.content, task, opened.project);
  return { text: comments.join('') + sql, editable: !note, stamp: opened.stamp, mappings };
}

/** Gives the new stamp. A failure halfway, such as a full disk, leaves the package as it was. */
export async function saveTaskSql(
  file: string,
  taskPath: string,
  sql: string,
  stamp: string | undefined,
): Promise<string> {
  const bytes = readSsisFile(file);
  if (stampOf(bytes) !== stamp) {
    throw new Error(
      `${path.basename(file)} has changed since this SQL was opened, so nothing was saved. Copy your SQL, revert, and paste it back.`,
    );
  }
  const changed = withTaskSql(bytes, file, taskPath, sql);
  if (changed === bytes) return stamp;
  await saveFile(file, changed);
  return stampOf(changed);
}

/** What a mapped variable holds, as far as can be told without running the package. */
export function suggestionFor(
  opened: OpenedPackage,
  task: SqlTask,
  { variable: name, direction }: Mapping,
): Suggestion {
  const found = visibleTo(opened, task, name);
  const dataType = found?.type ?? systemType(name);
  const type = SQL_TYPES[dataType ?? 'String'] ?? 'nvarchar(max)';
  if (direction !== 'Input') return { type, value: null, source: name };
  const resolved = new Resolver(opened.content, task.path, opened.values).variable(name);
  const stored = opened.values.parameters?.get(name) ?? found?.variable?.value ?? found?.parameter?.value;
  // An expression's numbers are doubles, and a stored decimal has more digits.
  const isStored =
    resolved.value === undefined || (dataType === 'Decimal' && Number(stored) === Number(resolved.value));
  const text = isStored ? stored : resolved.value;
  const secret = found?.parameter?.sensitive || resolved.dependsOn.some((each) => isSecret({ name: each }, text));
  if (secret || masked(text ?? '') !== (text ?? '')) return { type, secret: true, source: name };
  const value = text !== undefined && dataType !== 'Object' ? sqlValue(text, dataType) : undefined;
  // Wide enough for every digit of the value.
  const scale = dataType === 'Decimal' ? (value?.split('.')[1]?.length ?? 0) : 0;
  return { type: scale > 10 ? `decimal(38,${scale})` : type, value, source: name, doubt: resolved.unknown };
}

function sqlValue(text: string, type: DataType | undefined): string {
  if (type === 'Boolean') return /^true$/i.test(text) ? '1' : '0';
  return type === 'DateTime' ? text.replace('T', ' ').replace(/(\.\d{3})\d+/, '$1') : text;
}

/** The call that the provider makes of a task whose IsStoredProc is set. */
function procedureCall(name: string, { bindings, style }: TaskMappings): [call: string, inputs: [string, Mapping][]] {
  const isNamed = (binding: Mapping): boolean => style === 'named' || (!style && !/^\d+$/.test(binding.name));
  const inputs = bindings.map((binding, index): [string, Mapping] => {
    const marker = markerNameOf(binding);
    if (isNamed(binding) && !/^@[\p{L}\p{N}_@#$]+$/u.test(marker))
      throw new Error(`${binding.name} is not the name of a parameter.`);
    return [isNamed(binding) ? marker : `@parameter${index + 1}`, binding];
  });
  const passed = inputs
    .filter(([, { direction }]) => direction !== 'ReturnValue')
    .map(
      ([input, binding]) =>
        ` ${isNamed(binding) ? `${input} = ` : ''}${input}${binding.direction === 'Output' ? ' OUTPUT' : ''}`,
    );
  return [`EXEC ${name.trim()}${passed.join(',')}`, inputs];
}

/** `above` is the text before a selection, whose markers count towards the positions of those in it. */
export function taskRun(opened: OpenedPackage, task: SqlTask, text: string, above = ''): TaskRun {
  const mappings = mappingsOf(opened.content, task, opened.project);
  const name = text.replace(/^(--.*\r?\n)*/, '');
  const [call, called] =
    namesProcedure(mappings) && !/^\s*(EXEC(UTE)?\s|\{)/i.test(name) ? procedureCall(name, mappings) : [];
  let position = 0;
  const inputs =
    called ??
    markersIn(parseTsql(above + text), mappings)
      .filter(({ start }) => start >= above.length)
      .map(({ text: marker, binding }) => [marker === '?' ? `?${++position}` : marker, binding] as const);
  const suggestions = inputs.flatMap(([input, binding]) =>
    binding ? [[input.toLowerCase(), suggestionFor(opened, task, binding)] as const] : [],
  );
  return { text: call, suggestions: Object.fromEntries(suggestions), database: taskDatabase(opened, task, mappings) };
}
