/** Colours names by what they stand for, which in HPL/SQL no grammar can tell: a variable looks like a column. */
import { SemanticTokensBuilder, type SemanticTokens } from 'vscode-languageserver';
import type { Span } from '../syntax';
import type { SourceFile } from './model/source-file';
import type { Local } from './model/bindings';
import { eachStatement } from './model/statements';

export const LEGEND = {
  tokenTypes: ['variable', 'parameter', 'function', 'namespace', 'type'],
  tokenModifiers: ['declaration', 'readonly'],
};

const [DECLARATION, READONLY] = [1, 2];

export function semanticTokens(file: SourceFile): SemanticTokens {
  const tokens: { span: Span; type: string; modifiers: number }[] = [];
  function addLocal(span: Span, { kind }: Local, modifiers: number): void {
    const type = kind === 'parameter' || kind === 'type' ? kind : 'variable';
    tokens.push({ span, type, modifiers: modifiers | (kind === 'constant' ? READONLY : 0) });
  }

  const { locals, uses, calls } = file.bindings;
  for (const local of locals) addLocal(local, local, DECLARATION);
  for (const use of uses) if (use.local) addLocal(use, use.local, 0);
  for (const { node, name, args } of calls) {
    if (node.kind === 'call') tokens.push({ span: name.parts.at(-1)!, type: 'function', modifiers: 0 });
    for (const argument of args)
      if (argument.name) tokens.push({ span: argument.name, type: 'parameter', modifiers: 0 });
  }
  eachStatement(file.script.statements, (statement) => {
    if (statement.kind !== 'routine' && statement.kind !== 'package') return;
    const type = statement.kind === 'routine' ? 'function' : 'namespace';
    tokens.push({ span: statement.name.parts.at(-1)!, type, modifiers: DECLARATION });
  });

  const builder = new SemanticTokensBuilder();
  let covered = 0;
  for (const { span, type, modifiers } of tokens.sort((a, b) => a.span.start - b.span.start)) {
    const { start, end } = file.range(span);
    if (end.line !== start.line || span.end === span.start || span.start < covered) continue;
    covered = span.end;
    builder.push(start.line, start.character, span.end - span.start, LEGEND.tokenTypes.indexOf(type), modifiers);
  }
  return builder.build();
}
