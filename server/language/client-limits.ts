/** Plainer answers for an editor that describes its support of a feature, and leaves out the richer form. */
import {
  MarkupKind,
  type ClientCapabilities,
  type DocumentSymbol,
  type SignatureHelp,
  type SymbolInformation,
} from 'vscode-languageserver';

export function hoverKindFor({ textDocument }: ClientCapabilities): MarkupKind {
  return textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown) === false
    ? MarkupKind.PlainText
    : MarkupKind.Markdown;
}

export function symbolsFor(
  { textDocument }: ClientCapabilities,
  uri: string,
  symbols: DocumentSymbol[],
): DocumentSymbol[] | SymbolInformation[] {
  const flattened = (level: DocumentSymbol[], containerName?: string): SymbolInformation[] =>
    level.flatMap(({ name, kind, range, children = [] }) => [
      { name, kind, location: { uri, range }, containerName },
      ...flattened(children, name),
    ]);
  const support = textDocument?.documentSymbol;
  return support && !support.hierarchicalDocumentSymbolSupport ? flattened(symbols) : symbols;
}

export function signatureHelpFor({ textDocument }: ClientCapabilities, help: SignatureHelp): SignatureHelp {
  const support = textDocument?.signatureHelp?.signatureInformation;
  const takesOffsets = !textDocument?.signatureHelp || support?.parameterInformation?.labelOffsetSupport;
  const signatures = help.signatures.map((signature) => ({
    ...signature,
    parameters: signature.parameters?.map(({ label, documentation }) => ({
      label: takesOffsets || typeof label === 'string' ? label : signature.label.slice(...label),
      documentation,
    })),
  }));
  // Without a way to say "none", an index past the end is what most editors leave unmarked.
  const none = support?.noActiveParameterSupport ? null : signatures[0]?.parameters?.length;
  return { ...help, signatures, activeParameter: help.activeParameter ?? none };
}
