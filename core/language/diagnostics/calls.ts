/** Compares each call with the routine's parameters. Nothing is said about a routine that is not known. */
import { counted } from '../../counted';
import type { Argument, Expression } from '../../syntax';
import { parameterFor } from '../calls';
import type { Context } from '../context';
import { calleesOf, MAX_CANDIDATES } from '../lookup';
import type { CallSite } from '../model/bindings';
import {
  fullName,
  namingOperator,
  takesNamedArguments,
  type Definition,
  type ParameterInfo,
} from '../model/definition';
import { closestName } from '../model/names';
import { hasError, textOf } from '../model/spans';
import { didYouMean, insertAt, replaceWith, type Report } from './finding';

export function checkCalls(context: Context, report: Report): void {
  const { script, bindings } = context.file;
  for (const call of bindings.calls) {
    // A SQLCMD variable may stand for any number of arguments.
    if (hasError(script, call) || call.args.some(({ start }) => script.text.startsWith('$(', start))) continue;
    const callees = calleesOf(context, call);
    reportCommon(callees, (routine, fault) => checkCall(context, call, routine, fault), report);
  }
}

/** Where scripts disagree about a routine, a call that suits any of them is right. */
export function reportCommon(
  callees: Definition[],
  check: (routine: Definition, report: Report) => void,
  report: Report,
): void {
  if (callees.length >= MAX_CANDIDATES) return;
  const verdicts = callees.map((routine) => {
    const faults: Parameters<Report>[] = [];
    if (!routine.unchecked) check(routine, (...fault) => faults.push(fault));
    return faults;
  });
  if (verdicts.every((faults) => faults.length > 0)) for (const fault of verdicts[0] ?? []) report(...fault);
}

function checkCall(context: Context, call: CallSite, routine: Definition, report: Report): void {
  const matched = call.args.map((argument, index) => parameterFor(routine, argument, index));
  const taken = new Set(matched);
  const open = routine.parameters.filter((parameter) => !taken.has(parameter));
  const firstNamed = call.args.findIndex(({ name }) => name);
  const given = new Set<ParameterInfo>();
  for (const [index, argument] of call.args.entries()) {
    const parameter = matched[index];
    if (!argument.name && firstNamed >= 0 && index > firstNamed) {
      report('positional-after-named', argument, 'After a named argument, every argument must be named.');
      return;
    }
    if (!parameter && !argument.name) {
      const message = `${fullName(routine)} takes ${counted(routine.parameters.length, 'argument')}, not ${call.args.length}.`;
      report('too-many-arguments', { start: argument.start, end: call.args.at(-1)!.end }, message);
      return;
    }
    if (!parameter) {
      const meant = closestName(
        argument.name!.name,
        open.map(({ name }) => name),
      );
      const message = `${fullName(routine)} has no parameter ${argument.name!.name}.${didYouMean(meant)}`;
      report('unknown-parameter', argument.name!, message, {
        fix: meant ? replaceWith(argument.name!, meant) : undefined,
      });
      if (meant)
        open.splice(
          open.findIndex(({ name }) => name === meant),
          1,
        );
    } else if (given.has(parameter)) {
      const fix = replaceWith({ start: call.args[index - 1]!.end, end: argument.end }, '', 'Remove this argument');
      report('repeated-parameter', argument.name ?? argument, `${parameter.name} is given twice.`, { fix });
    } else {
      given.add(parameter);
      checkDirection(context, argument, parameter, report);
    }
  }
  checkMissing(call, routine, open, report);
}

function checkMissing(call: CallSite, routine: Definition, open: ParameterInfo[], report: Report): void {
  const byName = takesNamedArguments(routine);
  // A T-SQL function takes every argument, if only as DEFAULT.
  const missing = byName ? open.filter(({ optional }) => optional === false) : open;
  if (missing.length === 0) return;
  const names = missing.map(({ name }) => name).join(', ');
  const end = call.args.at(-1)?.end ?? (call.node.open === undefined ? undefined : call.node.open + 1);
  const added = missing
    .map(({ name, optional }) => (byName ? name + namingOperator(routine) : '') + (optional ? 'DEFAULT' : 'NULL'))
    .join(', ');
  const text =
    call.args.length > 0
      ? `, ${added}`
      : end !== undefined
        ? added
        : routine.dialect === 'tsql'
          ? ` ${added}`
          : `(${added})`;
  // An output needs a variable, which only the author can choose.
  const fix = missing.every(({ direction }) => direction === 'IN')
    ? insertAt(end ?? call.name.end, text, `Add ${names}`)
    : undefined;
  report('missing-parameter', call.name, `${fullName(routine)} needs ${names}.`, { fix });
}

function checkDirection(
  { file }: Context,
  argument: Argument,
  { name, direction }: ParameterInfo,
  report: Report,
): void {
  const { value, output } = argument;
  if (file.dialect === 'hplsql') {
    if (direction !== 'IN' && isComputed(value))
      report('literal-to-output', value, `${name} is ${direction}, so it needs a variable.`);
    return;
  }
  const isVariable = (value.kind === 'variable' && !value.name.startsWith('@@')) || value.kind === 'marker';
  const dropOutput = replaceWith({ start: value.end, end: argument.end }, '', 'Remove OUTPUT');
  if (output && direction === 'IN')
    report('not-an-output', argument, `${name} is not an OUTPUT parameter.`, { fix: dropOutput });
  else if (output && !isVariable)
    report('literal-to-output', argument, 'Only a variable can receive OUTPUT.', { fix: dropOutput });
  else if (!output && direction !== 'IN' && isVariable) {
    const message = `${name} is an OUTPUT parameter, but without OUTPUT here ${textOf(file.script, value)} will not receive its value.`;
    report('missing-output', value, message, { fix: insertAt(value.end, ' OUTPUT', 'Add OUTPUT') });
  }
}

/** A call may be the element of a collection, which can be assigned to. */
function isComputed({ kind }: Expression): boolean {
  return kind !== 'reference' && kind !== 'functionCall' && kind !== 'member';
}
