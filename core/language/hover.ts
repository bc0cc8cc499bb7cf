import { MarkupKind, type Hover } from 'vscode-languageserver';
import { findOption } from '../hplsql/config/options';
import { pathAt, type Span } from '../syntax';
import { builtInVariable } from './builtins';
import type { Context } from './context';
import { commentBeside } from './model/comments';
import { fullName, isRoutine, parameterLabel, type Definition } from './model/definition';
import { contains, textOf } from './model/spans';
import { symbolAt, type NameSymbol } from './symbols';
import { Tables } from './tables';

const MAX_COLUMNS = 50;

interface Description {
  span: Span;
  code: string;
  doc?: string;
}

export function hoverAt(context: Context, offset: number, kind: MarkupKind = MarkupKind.Markdown): Hover | null {
  const symbol = symbolAt(context, offset);
  const found = symbol ? describe(symbol) : describeOther(context, offset);
  if (!found) return null;
  const range = context.file.range(found.span);
  if (kind === MarkupKind.PlainText)
    return { range, contents: { kind, value: found.doc ? `${found.code}\n\n${found.doc}` : found.code } };
  // Names and comments are the user's text, and must not turn into links or images.
  const fence = '`'.repeat((found.code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1);
  const doc = found.doc?.replace(/[!-/:-@[-`{-~]/g, '\\$&').replaceAll('\n', '  \n');
  const value = `${fence}${context.file.dialect === 'tsql' ? 'sql' : 'hplsql'}\n${found.code}\n${fence}${doc ? `\n\n${doc}` : ''}`;
  return { range, contents: { kind, value } };
}

function describe(symbol: NameSymbol): Description {
  const { span } = symbol;
  if (symbol.kind === 'parameter')
    return { span, code: parameterLabel(symbol.parameter, symbol.routine), doc: symbol.parameter.doc };
  if (symbol.kind === 'object')
    return { span, code: outlineOf(symbol.definitions[0]!), doc: symbol.definitions[0]!.doc };
  const { local, file } = symbol;
  const type = local.type ? ` ${textOf(file.script, local.type)}` : '';
  const doc = local.node.kind === 'declaration' ? commentBeside(file.script, local.node) : undefined;
  return { span, code: `(${local.kind}) ${local.name}${type}`, doc };
}

function outlineOf(definition: Definition): string {
  const { kind, parameters, columns, returns, origin, dialect } = definition;
  const items = isRoutine(definition)
    ? parameters.map((parameter) => parameterLabel(parameter, definition))
    : columns.slice(0, MAX_COLUMNS).map(({ name, type }) => (type ? `${name} ${type}` : name));
  if (!isRoutine(definition) && columns.length > MAX_COLUMNS) items.push(`-- and ${columns.length - MAX_COLUMNS} more`);
  const head = `${kind === 'tableFunction' ? 'FUNCTION' : kind.toUpperCase()} ${fullName(definition)}`;
  const lines = items.map((item) => `\n  ${item}`).join(',');
  if (dialect === 'tsql' && kind === 'procedure') return head + lines;
  if (items.length === 0 && !isRoutine(definition)) return head;
  const list = origin === 'builtin' || items.length === 0 ? items.join(', ') : `${lines}\n`;
  return `${head}(${list})${returns ? ` RETURNS ${returns}` : ''}`;
}

/** Columns, options and the variables that HPL/SQL declares itself. */
function describeOther(context: Context, offset: number): Description | undefined {
  const node = pathAt(context.file.script, offset).findLast(({ kind }) => kind === 'reference' || kind === 'setOption');
  if (node?.kind === 'setOption') {
    const option = findOption(node.options[0]?.toLowerCase() ?? '');
    return option && { span: node, code: option.name, doc: option.description };
  }
  const last = node?.kind === 'reference' ? node.parts.at(-1) : undefined;
  if (node?.kind !== 'reference' || !last || !contains(last, offset)) return undefined;
  const variable = context.file.dialect === 'hplsql' ? builtInVariable(last.name) : undefined;
  if (variable) return { span: last, code: `${variable.name} ${variable.type}`, doc: variable.description };
  const found = new Tables(context).columnAt(node.parts, offset);
  const name = [found?.source.name?.name, found?.column.name].filter(Boolean).join('.');
  return found && { span: last, code: `(column) ${name} ${found.column.type ?? ''}`.trimEnd() };
}
