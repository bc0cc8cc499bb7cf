/** An INSERT whose rows have more or fewer values than it has columns. */
import { counted } from '../../counted';
import { type Insert, type Node, type Span, type TableElement } from '../../syntax';
import type { Context } from '../context';
import { firstSelect } from '../model/extract';
import { keyOf } from '../model/names';
import { hasError, textOf } from '../model/spans';
import { eachStatement } from '../model/statements';
import type { Report } from './finding';

const MAY_CHANGE_TABLES = new Set(['addToTable', 'command', 'call', 'executeSql', 'use', 'include', 'drop', 'routine']);

export function checkInserts({ file }: Context, report: Report): void {
  const { script } = file;
  /** How many values a row must have, for the tables that the script has just made. */
  const widths = new Map<string, number | undefined>();
  const tableKey = (parts: { name: string }[]): string => keyOf(parts.map(({ name }) => name).join('.'));

  function compare(row: Span, values: readonly Node[], columns: number | undefined, noun: string): void {
    const expands = values.some(
      (value) => value.kind === 'star' || /^\$[({]/.test(textOf(script, { start: value.start, end: value.start + 2 })),
    );
    if (columns === undefined || expands || values.length === columns) return;
    report(
      'insert-count',
      row,
      `This ${noun} has ${counted(values.length, 'value')} for ${counted(columns, 'column')}.`,
    );
  }

  function checkInsert({ source, columns, target, partition }: Insert): void {
    // Hive takes the keys of dynamic partitions from further values.
    if (partition?.keys.some(({ value }) => !value) || columns?.some(({ name }) => name.includes('$'))) return;
    const width = columns?.length ?? (target.kind === 'table' ? widths.get(tableKey(target.name.parts)) : undefined);
    const select = source?.kind === 'query' ? firstSelect(source) : undefined;
    if (source?.kind === 'values') for (const row of source.rows) compare(row, row.values, width, 'row');
    else if (select?.items.length) {
      const values = select.items.map(({ expression }) => expression);
      // A Hive function such as explode gives several columns.
      const mayExplode = script.dialect === 'hplsql' && values.length === 1 && values[0]!.kind === 'functionCall';
      if (!mayExplode) compare({ start: select.start, end: select.items.at(-1)!.end }, values, width, 'query');
    }
  }

  let conditionalEnd = 0;
  eachStatement(script.statements, (statement) => {
    if (statement.kind === 'if') conditionalEnd = Math.max(conditionalEnd, statement.end);
    const isSound = !hasError(script, statement);
    if (statement.kind === 'insert' && isSound) checkInsert(statement);
    else if (statement.kind === 'merge' && isSound) {
      for (const { values, columns } of statement.actions)
        if (values) compare(values, values.values, columns?.length, 'row');
    } else if (statement.kind === 'declare') {
      for (const { names, elements } of statement.declarations)
        widths.set(tableKey(names), isSound ? widthOf(elements) : undefined);
    } else if (statement.kind === 'createTable') {
      const key = tableKey(statement.name.parts);
      // With IF NOT EXISTS, or under an IF, the real table may be an older one.
      const isCertain =
        isSound &&
        !statement.ifNotExists &&
        !statement.extras?.some(({ name }) => /^(?:PARTITIONED|AS)/.test(name)) &&
        statement.start >= conditionalEnd;
      widths.set(key, isCertain ? widthOf(statement.elements) : undefined);
    } else if (MAY_CHANGE_TABLES.has(statement.kind)) widths.clear();
  });
}

/** Undefined unless every column plainly takes a value or plainly does not. */
function widthOf(elements: TableElement[] | undefined): number | undefined {
  const columns = elements?.filter((element) => element.kind === 'columnDefinition') ?? [];
  const isSpecial = ({ type, extras }: (typeof columns)[number]): boolean =>
    /^(?:ROWVERSION|TIMESTAMP)$/.test(type?.name ?? '') ||
    Boolean(extras?.some(({ name }) => !/^(?:COLLATE|COMMENT)$/.test(name)));
  if (columns.length === 0 || columns.some(isSpecial)) return undefined;
  return columns.filter(
    ({ computed, constraints }) => !computed && !constraints.some(({ type }) => type === 'IDENTITY'),
  ).length;
}
