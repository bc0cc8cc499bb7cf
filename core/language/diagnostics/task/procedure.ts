/** A task with IsQueryStoredProcedure, whose bindings are the procedure's arguments. */
import { counted } from '../../../counted';
import { markerNameOf, type TaskMappings } from '../../../packages/sql/mappings';
import { Token, type Script } from '../../../syntax';
import { parameterNamed } from '../../calls';
import type { Context } from '../../context';
import { lookUp } from '../../lookup';
import { fullName, type Definition } from '../../model/definition';
import { closestName, unquoted } from '../../model/names';
import { reportCommon } from '../calls';
import { didYouMean, type Report } from '../finding';
import { checkRepeats, storedIn, TOP } from './markers';

/** Undefined when the text is more than a dotted name. */
function partsOf({ text, tokens: { count, types, values, starts, ends } }: Script): string[] | undefined {
  const parts = [''];
  for (let at = 0; at < count && values[at] !== ';'; at++) {
    if (values[at] === '.') parts.push('');
    else if (parts.pop() === '' && types[at] !== Token.Symbol) parts.push(unquoted(text.slice(starts[at], ends[at])));
    else return undefined;
  }
  return parts;
}

function compare(routine: Definition, { style, bindings }: TaskMappings, report: Report): void {
  const name = fullName(routine);
  const args = bindings.filter(({ direction }) => direction !== 'ReturnValue');
  const matched = args.map((binding, index) =>
    style === 'named' ? parameterNamed(routine, markerNameOf(binding)) : routine.parameters[index],
  );
  const open = new Set(routine.parameters.filter((parameter) => !matched.includes(parameter)));
  const plainInputs = args.filter((_, index) => matched[index]?.direction === 'IN').map(({ variable }) => variable);
  for (const [index, binding] of args.entries()) {
    const parameter = matched[index];
    const named = storedIn(binding, 'ParameterName');
    const directed = storedIn(binding, 'ParameterDirection');
    if (!parameter && style !== 'named') {
      report(
        'too-many-arguments',
        TOP,
        `${name} takes ${counted(routine.parameters.length, 'argument')}, not ${args.length}.`,
        named,
      );
      return;
    } else if (!parameter) {
      const meant = closestName(
        markerNameOf(binding),
        [...open].map((each) => each.name),
      );
      report('unknown-parameter', TOP, `${name} has no parameter ${markerNameOf(binding)}.${didYouMean(meant)}`, named);
      if (meant) open.delete(parameterNamed(routine, meant)!);
    } else if (binding.direction === 'Output' && parameter.direction === 'IN') {
      report(
        'not-an-output',
        TOP,
        `${binding.variable} is mapped as Output, but ${parameter.name} is not an OUTPUT parameter.`,
        directed,
      );
    } else if (binding.direction === 'Input' && parameter.direction !== 'IN') {
      // A variable that already holds one of the arguments is only filling a place.
      if (plainInputs.includes(binding.variable)) continue;
      report(
        'binding-direction',
        TOP,
        `${parameter.name} is an OUTPUT parameter, but ${binding.variable} is mapped as Input and will not receive its value.`,
        directed,
      );
    }
  }
  const missing = [...open].filter(({ optional }) => optional === false).map((parameter) => parameter.name);
  if (missing.length > 0) report('missing-parameter', TOP, `${name} needs ${missing.join(', ')}.`);
}

export function checkProcedure(context: Context, task: TaskMappings, report: Report): void {
  if (!task.style || task.isSqlServer === false) return;
  const { script, text } = context.file;
  const parts = partsOf(script);
  if (!parts) {
    const message = "With IsQueryStoredProcedure the text must be the procedure's name and nothing else.";
    return report('procedure-name', { start: 0, end: text.length }, message);
  }
  if (task.style === 'named' && checkRepeats(task.bindings, report)) return;
  const routines = lookUp(context, parts, 0, 'procedure');
  reportCommon(routines, (routine, fault) => compare(routine, task, fault), report);
}
