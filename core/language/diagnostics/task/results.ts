/** Whether a single row has the columns that the result bindings name. */
import { counted } from '../../../counted';
import { isNumbered, type TaskMappings } from '../../../packages/sql/mappings';
import type { Script, Select } from '../../../syntax';
import type { Context } from '../../context';
import { firstSelect, nameOfItem } from '../../model/extract';
import { closestName, sameName } from '../../model/names';
import { didYouMean, type Report } from '../finding';
import { storedIn } from './markers';

const GIVES_NO_ROWS = new Set(['declare', 'set', 'setOption', 'use']);

/** The query whose rows come first, unless something before it may give rows or the list of columns is open. */
function resultOf({ statements, errors }: Script): Select | undefined {
  const [first, second] = statements.filter((statement) => {
    const select = statement.kind === 'query' ? firstSelect(statement) : undefined;
    return !GIVES_NO_ROWS.has(statement.kind) && !select?.into && !select?.items[0]?.target;
  });
  const select = first?.kind === 'query' && !second && !first.extras?.length ? firstSelect(first) : undefined;
  return errors.length > 0 || select?.items.some(({ expression }) => expression.kind === 'star') ? undefined : select;
}

export function checkResultColumns({ file }: Context, task: TaskMappings, report: Report): void {
  const select = task.resultType === 'SingleRow' ? resultOf(file.script) : undefined;
  if (!select) return;
  const names = select.items.flatMap((item) => nameOfItem(item)?.name ?? []);
  const span = { start: select.start, end: select.items.at(-1)?.end ?? select.end };
  // ODBC counts columns from 1, as it does markers. Without the connection, either may be meant.
  const firsts = !task.provider ? [0, 1] : [task.style === 'from1' ? 1 : 0];
  const isColumn = (number: number): boolean =>
    firsts.some((first) => number >= first && number < first + select.items.length);
  for (const binding of task.resultBindings) {
    const { name, variable } = binding;
    if (names.some((column) => sameName(column, name.trim()))) continue;
    // Other databases name a column that has no alias, as PostgreSQL calls COUNT(*) count.
    if (isNumbered(binding) ? isColumn(Number(name)) : !task.isSqlServer && names.length < select.items.length)
      continue;
    const meant = closestName(name, names);
    const problem = isNumbered(binding)
      ? `the query has ${counted(select.items.length, 'column')}, counted from ${firsts[0]}.`
      : `the query has no such column.${didYouMean(meant)}`;
    report(
      'result-binding',
      span,
      `${variable} is bound to the column ${name}, but ${problem}`,
      storedIn(binding, 'ResultName'),
    );
  }
}
