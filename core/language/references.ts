/** Find references: every token of the same spelling is asked what it stands for. */
import type { Location } from 'vscode-languageserver';
import { Token, type Span } from '../syntax';
import { Context } from './context';
import { keyOf, unquoted } from './model/names';
import type { SourceFile } from './model/source-file';
import { contains, lastBefore } from './model/spans';
import { isSameSymbol, nameOf, symbolAt, type NameSymbol } from './symbols';

interface Occurrences {
  context: Context;
  spans: Span[];
  /** A word of the same spelling that a syntax error keeps from being read. */
  unread?: number;
}

export async function referencesAt(context: Context, offset: number, withDeclaration: boolean): Promise<Location[]> {
  const symbol = symbolAt(context, offset);
  const found = symbol ? await occurrences(context, symbol) : [];
  return found.flatMap(({ context: { file }, spans }) => {
    const leftOut = withDeclaration ? undefined : declarationsIn(file);
    return spans.filter(({ start }) => !leftOut?.has(start)).map((span) => file.location(span));
  });
}

function declarationsIn(file: SourceFile): Set<number> {
  const objects = [...file.definitions].map(({ location }) => file.lines.offsetAt(location!.range.start));
  return new Set([...file.bindings.locals.map(({ start }) => start), ...objects]);
}

export async function occurrences(context: Context, symbol: NameSymbol): Promise<Occurrences[]> {
  const found = [occurrencesIn(context, symbol)];
  const staysInFile = symbol.kind === 'local' && (context.file.dialect === 'tsql' || symbol.local.scope.routine);
  if (!staysInFile) {
    for await (const file of context.world.files.mentioning(nameOf(symbol), context.world.signal)) {
      const isOther = file.uri !== context.file.uri && file.dialect === context.file.dialect;
      const there = isOther ? occurrencesIn(new Context(file, context.world), symbol) : undefined;
      if (there?.spans.length) found.push(there);
    }
  }
  return found;
}

function occurrencesIn(context: Context, symbol: NameSymbol): Occurrences {
  const { text, tokens } = context.file.script;
  const key = keyOf(nameOf(symbol));
  const spans: Span[] = [];
  let unread: number | undefined;
  for (let index = 0; index < tokens.count; index++) {
    const [start, end] = [tokens.starts[index]!, tokens.ends[index]!];
    if (tokens.types[index] === Token.String || keyOf(unquoted(text.slice(start, end))) !== key) continue;
    const other = symbolAt(context, start + (text[start] === ':' ? 1 : 0));
    if (other && other.span.end === end && isSameSymbol(symbol, other)) spans.push(other.span);
    else if (!other && followsError(context.file, start) && mayReach(symbol, start)) unread ??= start;
  }
  return { context, spans, unread };
}

/** After a mistake, the parser skips the rest of the statement. */
function followsError({ script, bindings }: SourceFile, offset: number): boolean {
  const error = lastBefore(script.errors, offset + 1);
  const statement = lastBefore(bindings.statements, offset + 1);
  return error !== undefined && statement !== undefined && error.start >= statement.start;
}

function mayReach(symbol: NameSymbol, offset: number): boolean {
  return symbol.kind !== 'local' || contains(symbol.local.scope, offset);
}
