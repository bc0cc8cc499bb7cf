/** Whether every marker has a binding, and every binding a marker. */
import { counted } from '../../../counted';
import {
  isNumbered,
  markerNameOf,
  questionMarksIn,
  type Mapping,
  type Marker,
  type TaskMappings,
} from '../../../packages/sql/mappings';
import type { Span } from '../../../syntax';
import type { Context } from '../../context';
import { closestName, keyOf } from '../../model/names';
import { didYouMean, replaceWith, type Finding, type Report, type Severity } from '../finding';
import { checkVariables } from '../variables';

/** Where a task's document shows what has no place in its SQL. */
export const TOP: Span = { start: 0, end: 0 };

export function storedIn({ offset }: { offset: number }, property: string): Pick<Finding, 'stored'> {
  return { stored: { offset, property } };
}

function undeclaredIn(context: Context): (Span & { name: string; more: Parameters<Report> })[] {
  const found: ReturnType<typeof undeclaredIn> = [];
  checkVariables(context, (...more) => {
    const { start, end } = more[1];
    found.push({ start, end, name: context.file.text.slice(start, end), more });
  });
  return found;
}

function reportUnused(binding: Mapping, reason: string, report: Report): void {
  const message = `${binding.variable} is mapped to the parameter ${binding.name}, but ${reason}.`;
  report('unused-binding', TOP, message, storedIn(binding, 'ParameterName'));
}

/** Whether any two bindings have one name. */
export function checkRepeats(bindings: Mapping[], report: Report): boolean {
  const seen = new Map<string, Mapping>();
  for (const binding of bindings) {
    const key = keyOf(markerNameOf(binding));
    const first = seen.get(key);
    if (!first) seen.set(key, binding);
    else {
      const message = `${first.variable} and ${binding.variable} are both mapped to the parameter ${binding.name}.`;
      report('binding-name', TOP, message, storedIn(binding, 'ParameterName'));
    }
  }
  return seen.size < bindings.length;
}

function checkNamed(context: Context, { bindings }: TaskMappings, markers: Marker[], report: Report): boolean {
  const { script, bindings: names } = context.file;
  const [questionMark] = questionMarksIn(script);
  if (questionMark) {
    report('marker-style', questionMark, 'An ADO.NET connection to SQL Server takes markers such as @name, not ?.');
    return false;
  }
  if (checkRepeats(bindings, report)) return false;
  const used = new Set(markers.map(({ binding }) => binding));
  const unused = bindings.filter((binding) => !used.has(binding));
  const mapped = new Map(bindings.map((binding) => [keyOf(markerNameOf(binding)), binding]));
  for (const use of undeclaredIn(context).filter(({ name }) => !mapped.has(keyOf(name)))) {
    const meant = closestName(use.name, unused.map(markerNameOf));
    const message = `${use.name} is neither declared nor mapped to a variable.${didYouMean(meant)}`;
    report('unbound-marker', use, message, { fix: meant ? replaceWith(use, meant) : undefined });
  }
  for (const local of names.locals) {
    const binding = local.kind === 'variable' && !local.scope.routine && mapped.get(keyOf(local.name));
    // ADO.NET does not send a return value as a parameter, so nothing else declares it.
    if (binding && binding.direction !== 'ReturnValue')
      report('binding-name', local, `${local.name} is mapped to ${binding.variable}, so it cannot be declared too.`);
  }
  for (const binding of unused) reportUnused(binding, `the SQL has no ${markerNameOf(binding)}`, report);
  return true;
}

/** Whether the names are of the kind that the connection wants. */
function checkNumbers(task: TaskMappings, markers: Marker[], report: Report): boolean {
  const { provider, style, bindings, insistsOnAt } = task;
  const wrong = (binding: Mapping, rule: string, severity: Severity): void =>
    report('binding-name', TOP, `${binding.variable} is mapped to the parameter ${binding.name}, but ${rule}.`, {
      ...storedIn(binding, 'ParameterName'),
      severity,
    });
  if (provider === 'ADO') {
    for (const binding of bindings.filter(isNumbered)) wrong(binding, 'ADO wants a name, such as Param1', 'warning');
  }
  if (style !== 'from0' && style !== 'from1') return true;
  const first = style === 'from0' ? 0 : 1;
  const rule = `${provider} numbers its markers from ${first}`;
  const named = bindings.filter((binding) => !isNumbered(binding));
  if (named[0] && named.length < bindings.length) {
    wrong(named[0], `${rule}, and SSIS refuses a mix of names and numbers`, 'error');
    return false;
  }
  // OLE DB runs with names in place of all the numbers, though that is not documented.
  const refused = named.find(({ name }) => style === 'from1' || (insistsOnAt && !name.startsWith('@')));
  if (refused) wrong(refused, rule, 'warning');
  else if (named[0]) wrong(named[0], `${rule}. With names, the order of the list decides`, 'information');
  if (checkRepeats(bindings.filter(isNumbered), report)) return false;
  // With as many bindings as markers, one that fits none is misnumbered and not left over.
  const used = new Set(markers.map(({ binding }) => binding));
  const stray = bindings.length === markers.length && bindings.find((binding) => !used.has(binding));
  if (stray)
    wrong(stray, `${rule}, and nothing is mapped to ${markers.find(({ binding }) => !binding)?.name}`, 'error');
  return !stray;
}

function checkPositional(context: Context, task: TaskMappings, markers: Marker[], report: Report): boolean {
  const { provider, bindings, isSqlServer } = task;
  const undeclared = isSqlServer === false ? [] : undeclaredIn(context);
  if (undeclared[0] && bindings.length > markers.length) {
    report(
      'marker-style',
      undeclared[0],
      `This ${provider} connection takes ? as its marker, not ${undeclared[0].name}.`,
    );
    return false;
  }
  if (isSqlServer) for (const { more } of undeclared) report(...more);
  if (markers.length > 0 && !checkNumbers(task, markers, report)) return false;
  for (const marker of markers.filter(({ binding }) => !binding)) {
    const counts = `The SQL has ${counted(markers.length, 'marker')}, and the task ${counted(bindings.length, 'mapping')}.`;
    const name = task.style && marker.name ? `, parameter ${marker.name}` : '';
    // Another database's SQL may quote in ways that are not known here, or have ? as an operator.
    const severity = isSqlServer === false && provider !== 'Excel' ? 'warning' : 'error';
    report('unbound-marker', marker, `No variable is mapped to this marker${name}. ${counts}`, { severity });
  }
  const used = new Set(markers.map(({ binding }) => binding));
  const hasOwnMarkers = isSqlServer === false && markers.length === 0 && /[:@]\w/.test(context.file.text);
  for (const binding of hasOwnMarkers ? [] : bindings.filter((each) => !used.has(each)))
    reportUnused(
      binding,
      `the SQL has ${markers.length === 0 ? 'no marker' : counted(markers.length, 'marker')}`,
      report,
    );
  return true;
}

/** False when it cannot be told which binding belongs to which marker. */
export function checkMarkers(context: Context, task: TaskMappings, markers: Marker[], report: Report): boolean {
  if (task.style === 'named') return checkNamed(context, task, markers, report);
  // Without the connection, only a `?` shows which style is meant.
  if (task.style || (!task.provider && markers[0]?.text === '?'))
    return checkPositional(context, task, markers, report);
  return false;
}
