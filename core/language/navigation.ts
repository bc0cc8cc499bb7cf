/** Go to definition, and links to included files. */
import type { DocumentLink, Location } from 'vscode-languageserver';
import { includedPath, type Context } from './context';
import { SourceFile } from './model/source-file';
import { contains } from './model/spans';
import { symbolAt } from './symbols';

export function definitionsAt(context: Context, offset: number): Location[] {
  const { file } = context;
  const link = includeLinks(context).find(({ range }) =>
    contains({ start: file.lines.offsetAt(range.start), end: file.lines.offsetAt(range.end) }, offset),
  );
  const top = { line: 0, character: 0 };
  if (link) return [{ uri: link.target!, range: { start: top, end: top } }];
  const symbol = symbolAt(context, offset);
  if (symbol?.kind === 'local') return [symbol.file.location(symbol.local)];
  const found = symbol?.kind === 'parameter' ? [symbol.parameter] : (symbol?.definitions ?? []);
  return found.flatMap(({ location }) => location ?? []);
}

export function includeLinks({ file, world }: Context): DocumentLink[] {
  return file.bindings.includes.flatMap((include) => {
    const path = includedPath(file, include);
    const target = path === undefined ? 'unread' : world.files.included(file, path);
    return target instanceof SourceFile ? [{ range: file.range(include.file), target: target.uri }] : [];
  });
}
