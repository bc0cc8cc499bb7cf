/** Mistakes that only HPL/SQL allows: in functions, in INCLUDE, in profiles, and between variables and columns. */
import path from 'node:path';
import type { Span } from '../../syntax';
import { includedPath, type Context } from '../context';
import { closestName, sameName } from '../model/names';
import { hasError, textOf } from '../model/spans';
import { eachStatement } from '../model/statements';
import { knownProfiles } from '../profiles';
import { insertAt, replaceWith, type Report } from './finding';
import { variablesInSql } from './sql-variables';

export function checkReturnTypes({ file: { script } }: Context, report: Report): void {
  eachStatement(script.statements, (statement) => {
    if (
      statement.kind !== 'routine' ||
      statement.type !== 'FUNCTION' ||
      statement.returns ||
      hasError(script, statement)
    )
      return;
    report('missing-return-type', statement.name, 'A function needs RETURNS and a type after its parameters.');
  });
}

export function checkIncludes({ file, world }: Context, report: Report): void {
  for (const include of file.bindings.includes) {
    const target = includedPath(file, include);
    if (!target || hasError(file.script, include)) continue;
    const found = world.files.included(file, target);
    if (typeof found === 'object' && 'refusal' in found) report('unreadable', include.file, found.refusal);
    if (found !== 'missing') continue;
    // An absolute path is usually one on the cluster.
    if (path.win32.isAbsolute(target))
      report('missing-include', include.file, `${target} is not on this machine.`, { severity: 'information' });
    else report('missing-include', include.file, `${target} is neither in the working folder nor beside this script.`);
  }
}

export function checkProfiles(context: Context, report: Report): void {
  const { file, world } = context;
  if (!world.profiles || !context.included.complete) return;
  const named: (Span & { name: string })[] = [...file.bindings.profiles];
  for (const statement of file.bindings.statements) {
    const value =
      statement.kind === 'setOption' && sameName(statement.options[0], 'hplsql.conn.default')
        ? statement.value
        : undefined;
    if (value?.kind === 'literal') named.push({ start: value.start + 1, end: value.end - 1, name: value.value });
  }
  const known = knownProfiles(context);
  for (const profile of named) {
    if (!profile.name || known.includes(profile.name)) continue;
    const meant = closestName(profile.name, known);
    const message = `The site file has no profile ${profile.name}. It has ${known.join(', ')}.`;
    report('unknown-profile', profile, message, { fix: meant ? replaceWith(profile, meant) : undefined });
  }
}

export function checkHiddenColumns(context: Context, report: Report): void {
  const { script } = context.file;
  for (const { use, parent, column } of variablesInSql(context)) {
    if (use.name.startsWith(':')) continue;
    const other =
      parent.kind === 'binary'
        ? parent.left === use.node
          ? parent.right
          : parent.left
        : parent.kind === 'assignment'
          ? parent.target
          : undefined;
    const otherName = other?.kind === 'reference' && sameName(other.parts.at(-1)!.name, use.name) ? other : undefined;
    const comparesItself =
      parent.kind === 'binary' && otherName !== undefined && sameName(textOf(script, otherName), use.name);
    // In `t.id = id` and `SET id = id` the variable is what was meant.
    if (comparesItself ? parent.left !== use.node : otherName || !column) continue;
    const owner = column?.source.name;
    const qualifier = owner && `${textOf(script, owner)}.`;
    const message = comparesItself
      ? `Both sides are the variable ${use.name}, so no column is tested.`
      : `${use.name} is the variable here, not the column of that name. Write ${qualifier ?? 'table.'}${use.name} for the column, or :${use.name} for the variable.`;
    report('variable-hides-column', use, message, {
      fix: qualifier ? insertAt(use.start, qualifier, `Use the column ${qualifier}${use.name}`) : undefined,
    });
  }
}
