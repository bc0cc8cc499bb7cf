/** Works out where the cursor is, then lets the sources that suit the place offer their items. */
import type { CompletionList } from 'vscode-languageserver';
import { slotAt } from '../calls';
import type { Context } from '../context';
import { calleesOf } from '../lookup';
import { textOf } from '../model/spans';
import { cursorAt, type Cursor } from './cursor';
import { suggestInExpression, suggestPartitionKeys, suggestProcedures, suggestTables, suggestVariables } from './names';
import { suggestOptions, suggestProfiles } from './options';
import { suggestParameters } from './parameters';
import { Suggestions } from './suggestions';
import { suggestValues } from './values';

export const TRIGGER_CHARACTERS = [' ', '(', ',', "'", '.', '@'];

interface CompletionRequest {
  offset: number;
  triggerCharacter?: string;
  /** Whether the editor understands placeholders. */
  snippets: boolean;
}

export function complete(context: Context, { offset, triggerCharacter, snippets }: CompletionRequest): CompletionList {
  const { file } = context;
  const cursor = cursorAt(file.script, offset);
  if (!cursor) return { isIncomplete: false, items: [] };
  const list = new Suggestions(textOf(file.script, { start: cursor.word.start, end: offset }), file.range(cursor.word));
  // A list that opened after every space would make Enter unusable.
  const onlySpecific = cursor.inString || (triggerCharacter !== undefined && !'.@'.includes(triggerCharacter));
  suggest(context, cursor, list, onlySpecific, snippets);
  return { isIncomplete: list.isFull, items: list.items };
}

function suggest(context: Context, cursor: Cursor, list: Suggestions, onlySpecific: boolean, snippets: boolean): void {
  const { file } = context;
  if (file.dialect === 'hplsql' && suggestOptions(context, cursor, list)) return;

  const slot = cursor.qualifier.length === 0 ? slotAt(file, cursor.offset) : undefined;
  const routine = slot?.atStart ? calleesOf(context, slot.call)[0] : undefined;
  if (slot && routine) {
    if ((!slot.name || slot.inName) && !cursor.inString)
      suggestParameters(context, { slot, routine, cursor, snippets }, list);
    if (!slot.inName) suggestValues(context, slot, routine, cursor, list);
  }
  if (cursor.inString || suggestPartitionKeys(context, cursor, list)) return;

  const keyword = cursor.before(1);
  const afterResultVariable = keyword === '=' && /^EXEC(?:UTE)?$/.test(cursor.before(3));
  if (/^(?:EXEC|EXECUTE|CALL)$/.test(keyword) || afterResultVariable) {
    suggestProcedures(context, cursor, list);
    if (!onlySpecific && cursor.qualifier.length === 0) suggestVariables(context, cursor, list);
  } else if (keyword === 'AT' && file.dialect === 'hplsql') suggestProfiles(context, list);
  else if (onlySpecific || keyword === 'DECLARE') return;
  else if (namesTable(cursor)) suggestTables(context, cursor, list);
  // An argument of a T-SQL procedure is a constant or a variable, never an expression.
  else if (
    file.dialect === 'tsql' &&
    slot?.call.node.kind === 'call' &&
    slot.atStart &&
    (slot.name || slot.index > 0 || list.items.length > 0)
  ) {
    suggestVariables(context, cursor, list);
  } else suggestInExpression(context, cursor, list);
}

function namesTable({ before, path, offset }: Cursor): boolean {
  if (path.some((node) => node.kind === 'table' && node.name.start <= offset && offset <= node.name.end)) return true;
  if (before(1) === 'DESCRIBE' || (before(1) === 'PARTITIONS' && before(2) === 'SHOW')) return true;
  if (before(1) === 'INTO') return before(2) === 'INSERT' || before(2) === 'MERGE';
  if (before(1) === 'FROM') return !path.some(({ kind }) => kind === 'fetch');
  return /^(?:JOIN|APPLY|UPDATE|TABLE)$/.test(before(1)) && before(2) !== 'CREATE' && before(2) !== 'THEN';
}
