/** The thread that reads and checks SSIS files. The XML of a large one takes a second, which no keystroke should wait for. */
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import { createMessageConnection, PortMessageReader, PortMessageWriter } from 'vscode-jsonrpc/node';
import type { Diagnostic } from 'vscode-languageserver';
import type { World } from '../../core/language/context';
import type { Metadata } from '../../core/language/metadata/cache';
import type { Definition } from '../../core/language/model/definition';
import { fixAction, MAX_DIAGNOSTICS, toDiagnostic, unreadableDiagnostic } from '../../core/language/problems';
import type { EditorSettings, MetadataQuery } from '../../core/language/protocol';
import { packageFixes } from '../../core/packages/checks';
import { SsisChecker, type Checked } from '../../core/workspace/ssis-files';
import { checkRequest, fixesRequest, type PackageThreadData, type Question } from './package-protocol';

const { questions, answered } = workerData as PackageThreadData;
const open = new Map<string, Checked>();
let checker = new SsisChecker();

/** Checks are synchronous, so this thread sleeps until the server has answered. */
function ask(question: Question): unknown {
  Atomics.store(answered, 0, 0);
  questions.postMessage(question);
  Atomics.wait(answered, 0, 0);
  return receiveMessageOnPort(questions)!.message;
}

function worldOf(settings: EditorSettings): World {
  const answers = new Map<string, unknown>();
  const askOnce = (question: Question): unknown => {
    const key = JSON.stringify(question);
    if (!answers.has(key)) answers.set(key, ask(question));
    return answers.get(key);
  };
  return {
    settings,
    metadata: { get: (kind, ...args) => askOnce({ kind, args } as MetadataQuery) } as Metadata,
    // A task's SQL is only checked here, and includes nothing.
    files: {
      definitions: { named: (name) => askOnce({ name }) as Definition[], [Symbol.iterator]: () => [].values() },
      included: () => 'unread',
      startupFile: () => undefined,
      async *mentioning() {},
    },
  };
}

function diagnosticsOf(checked: Checked): Diagnostic[] {
  if ('source' in checked)
    return checked.findings.slice(0, MAX_DIAGNOSTICS).map((finding) => toDiagnostic(checked.source, finding));
  return checked.unreadable ? [unreadableDiagnostic(checked.unreadable)] : [];
}

const connection = createMessageConnection(new PortMessageReader(parentPort!), new PortMessageWriter(parentPort!));

connection.onRequest(checkRequest, ({ file, text, settings, continues }) => {
  if (!continues) checker = new SsisChecker();
  open.delete(file);
  const checked = checker.check(file, worldOf(settings), text);
  if (text !== undefined) open.set(file, checked);
  return { diagnostics: diagnosticsOf(checked), siblings: 'source' in checked ? [...checked.siblings] : [] };
});

connection.onRequest(fixesRequest, ({ file, uri, range }) => {
  const checked = open.get(file);
  if (!checked || !('source' in checked)) return [];
  const { source, findings } = checked;
  const selected = { start: source.lines.offsetAt(range.start), end: source.lines.offsetAt(range.end) };
  return packageFixes(source, findings, selected).map(([fix, finding]) =>
    fixAction({ uri, range: (span) => source.range(span) }, fix, finding),
  );
});

connection.listen();
