/** Rows as text for other programs. */
import type { Cell, Column } from '../../databases/connection';
import { asWritten, type Area, type ExportFormat } from './model';
import type { Rows } from './table';

const MAX_COPIED_CHARACTERS = 10_000_000;
const FORMULA = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;
/** A spreadsheet that splits at semicolons does not see the quotes around a later field, and starts a cell here. */
const INNER_FORMULA = /([;\r\n])(?=[ "]*(?:[=@＝＠]|[+\-＋－](?![\d.]*(?:$|[;\r\n]))))/g;
const NUMBER = /^-?\d+(\.\d+)?$/;

/** A spreadsheet would run text that starts like a formula; an apostrophe keeps it text. */
function spreadsheetField(cell: Cell, column: Column | undefined, needsQuotes: RegExp): string {
  if (typeof cell !== 'string') return cell === null ? '' : String(asWritten(cell, column));
  const isNumber = column !== undefined && column.kind !== 'text' && NUMBER.test(cell);
  const text = FORMULA.test(cell) && !isNumber ? `'${cell}` : cell;
  return needsQuotes.test(text) ? quoted(text) : text;
}

export function quoted(text: string): string {
  return `"${text.replaceAll('"', '""')}"`;
}

/** Empty text is quoted, to differ from NULL. Excel splits at semicolons in much of the world. */
const CSV_QUOTES = /^$|[",;\t\r\n]/;
/** Excel takes pasted text that starts with a tag for HTML, in which a formula can stand anywhere. */
const CLIPBOARD_QUOTES = /^"|^\s*<|[\t\r\n]/;

function csvField(cell: Cell, column?: Column): string {
  return spreadsheetField(typeof cell === 'string' ? cell.replace(INNER_FORMULA, "$1'") : cell, column, CSV_QUOTES);
}

async function* csv({ columns, total, read }: Rows): AsyncGenerator<string> {
  // Without the byte order mark, Excel reads the file in the system's code page.
  yield `\ufeff${columns.map(({ name }) => csvField(name)).join(',')}\r\n`;
  for await (const rows of read(0, total)) {
    yield rows.map((row) => `${row.map((cell, i) => csvField(cell, columns[i])).join(',')}\r\n`).join('');
  }
}

/** Columns may be unnamed or share a name, and keys may not. */
function uniqueNames(columns: Column[]): string[] {
  const given = new Set(columns.map(({ name }) => name));
  const used = new Set<string>();
  return columns.map(({ name }, index) => {
    let unique = name || `column${index + 1}`;
    for (let n = 2; used.has(unique) || (unique !== name && given.has(unique)); n++)
      unique = `${name || 'column'}_${n}`;
    used.add(unique);
    return unique;
  });
}

async function* json({ columns, total, read }: Rows): AsyncGenerator<string> {
  const keys = uniqueNames(columns).map((name) => `${JSON.stringify(name)}: `);
  let separator = '\n';
  yield '[';
  for await (const rows of read(0, total)) {
    yield (
      separator +
      rows.map((row) => `  {${row.map((cell, i) => keys[i] + JSON.stringify(cell)).join(', ')}}`).join(',\n')
    );
    separator = ',\n';
  }
  yield '\n]\n';
}

export const EXPORTERS: Record<ExportFormat, (rows: Rows) => AsyncIterable<string>> = { csv, json };

/** Tab-separated, for a spreadsheet. A single cell is copied exactly as it is. */
export async function clipboardText({ columns, read }: Rows, area: Area, headers: boolean): Promise<string> {
  const single = !headers && area.top === area.bottom && area.left === area.right;
  const line = (row: Cell[], types: Column[]): string =>
    row
      .slice(area.left, area.right + 1)
      .map((cell, i) => spreadsheetField(cell ?? 'NULL', types[area.left + i], CLIPBOARD_QUOTES))
      .join('\t');
  const names = columns.map(({ name }) => name);
  const lines = headers ? [line(names, [])] : [];
  let characters = 0;
  for await (const rows of read(area.top, area.bottom + 1)) {
    for (const row of rows) {
      lines.push(single ? String(asWritten(row[area.left] ?? 'NULL', columns[area.left])) : line(row, columns));
      characters += lines.at(-1)!.length + 1;
    }
    if (characters > MAX_COPIED_CHARACTERS) {
      throw new Error('The selection has more than 10 million characters, so nothing was copied. Export it instead.');
    }
  }
  return lines.join('\n');
}
