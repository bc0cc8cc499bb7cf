/** Hands each request of the protocol to its feature. */
import {
  CodeActionKind,
  LSPErrorCodes,
  ResponseError,
  type CancellationToken,
  type Connection,
  type Range,
  type ServerCapabilities,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { complete, TRIGGER_CHARACTERS } from '../../core/language/completion';
import type { Context } from '../../core/language/context';
import { foldingRanges } from '../../core/language/folding';
import { hoverAt } from '../../core/language/hover';
import { inlayHints } from '../../core/language/inlay-hints';
import { definitionsAt, includeLinks } from '../../core/language/navigation';
import { documentSymbols, workspaceSymbols } from '../../core/language/outline';
import { quickFixes } from '../../core/language/problems';
import { Method, type StatementAtParams } from '../../core/language/protocol';
import { referencesAt } from '../../core/language/references';
import { prepareRename, rename, RenameRefusal } from '../../core/language/rename';
import { codeLenses, statementRangeAt } from '../../core/language/runnable';
import { LEGEND, semanticTokens } from '../../core/language/semantic-tokens';
import { showsBasics } from '../../core/language/settings';
import { signatureHelp } from '../../core/language/signature-help';
import type { Span } from '../../core/syntax';
import { isSsisName } from '../../core/workspace/scripts';
import { hoverKindFor, signatureHelpFor, symbolsFor } from './client-limits';
import type { Session } from './session';

export function featureCapabilities({ isOwnClient, client }: Session): ServerCapabilities {
  return {
    completionProvider: { triggerCharacters: TRIGGER_CHARACTERS },
    signatureHelpProvider: { triggerCharacters: [' ', '(', ','], retriggerCharacters: ['=', ')'] },
    hoverProvider: true,
    definitionProvider: true,
    referencesProvider: true,
    renameProvider: client.textDocument?.rename?.prepareSupport ? { prepareProvider: true } : true,
    documentSymbolProvider: true,
    workspaceSymbolProvider: true,
    foldingRangeProvider: true,
    inlayHintProvider: true,
    documentLinkProvider: {},
    semanticTokensProvider: { legend: LEGEND, full: true },
    codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
    codeLensProvider: isOwnClient ? {} : undefined,
  };
}

export function registerFeatures(connection: Connection, session: Session): void {
  const { documents, metadata } = session;

  /** Answers from the whole script as it is now. Null for one that is not open. */
  async function inScript<T>(
    { textDocument }: { textDocument: TextDocumentIdentifier },
    answer: (context: Context, document: TextDocument) => T,
    signal?: AbortSignal,
  ): Promise<Awaited<T> | null> {
    const document = documents.script(textDocument.uri);
    if (!document) return null;
    session.validator.indexEdits(document);
    return await answer(await session.contextOf(documents.fileOf(document), signal), document);
  }

  /** For what must wait for other scripts. The editor may give the request up meanwhile, or change the text under it. */
  async function atPosition<T>(
    params: TextDocumentPositionParams,
    token: CancellationToken,
    ready: Promise<unknown>,
    answer: (context: Context, offset: number) => T,
  ): Promise<Awaited<T> | null> {
    const document = documents.script(params.textDocument.uri);
    const version = document?.version;
    const stop = new AbortController();
    const cancel = (): void =>
      stop.abort(new ResponseError(LSPErrorCodes.RequestCancelled, 'The request was cancelled.'));
    const listener = token.onCancellationRequested(cancel);
    const ensureCurrent = (): void => {
      if (token.isCancellationRequested) cancel();
      stop.signal.throwIfAborted();
      if (document?.version !== version)
        throw new ResponseError(LSPErrorCodes.ContentModified, 'The script has changed.');
    };
    try {
      await ready;
      ensureCurrent();
      const atOffset = (context: Context): T => answer(context, context.file.lines.offsetAt(params.position));
      const result = await inScript(params, atOffset, stop.signal);
      ensureCurrent();
      return result;
    } catch (error) {
      throw error instanceof RenameRefusal ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
    } finally {
      listener.dispose();
    }
  }

  /** For what is asked at every keystroke: parses little, and waits only briefly for the index and the database. */
  async function whileTyping<T>(
    { textDocument, position }: TextDocumentPositionParams,
    answer: (context: Context, offset: number) => T,
  ): Promise<{ result: T; complete: boolean } | undefined> {
    const document = documents.script(textDocument.uri);
    if (!document) return undefined;
    const { file, offset } = documents.around(document, position);
    const isIndexed = await session.indexedSoon();
    session.validator.indexEdits(document);
    const context = await session.contextOf(file);
    const { result, complete } = await metadata.withAnswers(() => answer(context, offset));
    return { result, complete: complete && isIndexed };
  }

  const spanOf = ({ file }: Context, { start, end }: Range): Span => ({
    start: file.lines.offsetAt(start),
    end: file.lines.offsetAt(end),
  });

  connection.onCompletion(async (params) => {
    const snippets = session.client.textDocument?.completion?.completionItem?.snippetSupport ?? false;
    const triggerCharacter = params.context?.triggerCharacter;
    const answer = await whileTyping(params, (context, offset) =>
      complete(context, { offset, triggerCharacter, snippets }),
    );
    return answer ? { items: answer.result.items, isIncomplete: answer.result.isIncomplete || !answer.complete } : null;
  });
  connection.onSignatureHelp(async (params) => {
    const help = (await whileTyping(params, signatureHelp))?.result;
    return help ? signatureHelpFor(session.client, help) : null;
  });
  connection.onHover((params, token) =>
    atPosition(params, token, session.indexedSoon(), async (context, offset) => {
      return (await metadata.withAnswers(() => hoverAt(context, offset, hoverKindFor(session.client)))).result;
    }),
  );
  connection.onDefinition((params, token) => atPosition(params, token, session.indexing, definitionsAt));
  connection.onReferences((params, token) =>
    atPosition(params, token, session.indexing, (context, offset) =>
      referencesAt(context, offset, params.context.includeDeclaration),
    ),
  );
  connection.onPrepareRename((params, token) => atPosition(params, token, session.indexing, prepareRename));
  connection.onRenameRequest((params, token) =>
    atPosition(params, token, session.indexing, (context, offset) => rename(context, offset, params.newName)),
  );
  connection.onWorkspaceSymbol(async ({ query }, token) => {
    await session.indexing;
    if (token.isCancellationRequested) return null;
    session.validator.indexEdits();
    return workspaceSymbols(session.workspace.definitions, query);
  });
  connection.onDocumentSymbol((params) =>
    inScript(params, ({ file }, { uri }) => symbolsFor(session.client, uri, documentSymbols(file))),
  );
  connection.onFoldingRanges((params) => inScript(params, ({ file }) => foldingRanges(file)));
  connection.onDocumentLinks((params) => inScript(params, includeLinks));
  connection.languages.inlayHint.on(async (params) => {
    await session.indexedSoon();
    return inScript(params, (context) => inlayHints(context, spanOf(context, params.range)));
  });
  connection.languages.semanticTokens.on(
    async (params) => (await inScript(params, ({ file }) => semanticTokens(file))) ?? { data: [] },
  );
  connection.onCodeAction((params, token) => {
    if (
      params.context.only?.some((kind) => kind === CodeActionKind.QuickFix || kind === CodeActionKind.Empty) === false
    )
      return [];
    if (isSsisName(params.textDocument.uri)) return session.packages.codeActions(params, token);
    return inScript(params, (context) =>
      quickFixes(context.file, session.validator.findingsOf(context), spanOf(context, params.range)),
    );
  });
  connection.onCodeLens((params) => {
    const version = documents.texts.get(params.textDocument.uri)?.version ?? 0;
    return inScript(params, (context, document) => {
      return session.isOwnClient && showsBasics(context) && !isMislabelled(context, document)
        ? codeLenses(context.file, version)
        : [];
    });
  });
  connection.onRequest(Method.statementAt, (params: StatementAtParams) =>
    inScript(params, (context, document) =>
      isMislabelled(context, document)
        ? null
        : statementRangeAt(context.file, context.file.lines.offsetAt(params.position)),
    ),
  );
}

/** The run commands go by the editor's language, and would send this HPL/SQL to SQL Server. */
function isMislabelled({ file }: Context, { languageId }: TextDocument): boolean {
  return file.dialect === 'hplsql' && languageId !== 'hplsql';
}
