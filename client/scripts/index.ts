/** Running T-SQL and HPL/SQL from the editor. */
import * as vscode from 'vscode';
import type { Servers } from '../connections/servers';
import { registerDebugger } from '../debug';
import { registerLanguageClient } from '../language';
import { ResultsPanel } from '../results/panel';
import { registerCommands } from '../ui/commands';
import { withoutIcons } from '../ui/errors';
import { pick } from '../ui/prompts';
import { Choices } from './choices';
import { activeScript, nameOf } from './documents';
import { Editors, type Editor } from './editor';
import { EditorMetadata } from './metadata';
import { documentAt, runCommands } from './run-commands';
import { Runner } from './runner';
import { Sessions } from './sessions';
import { StatusBar } from './status-bar';

/** Words without which a script cannot change what completions know of. */
const MAY_DEFINE = /\b(create|alter|drop|into|exec|execute|commit|rollback|sp_rename)\b|:r\s/i;

/** `onDidRun` fires when a T-SQL run ends. */
export function registerScripts(
  context: vscode.ExtensionContext,
  servers: Servers,
): { onDidRun: vscode.Event<unknown> } {
  const editors = new Editors();
  const choices = new Choices(context, servers);
  const panel = new ResultsPanel(context);
  const runner = new Runner(editors, panel, choices.marks);
  const sessions = new Sessions(context, editors, runner);
  const statusBar = new StatusBar(editors, choices);
  const metadata = new EditorMetadata(editors, choices);
  const language = registerLanguageClient(context, metadata);

  const activeEditor = (): Editor | undefined => editors.find(activeScript()?.uri);
  const update = (): void => {
    statusBar.update();
    void metadata.update();
    const contexts = {
      running: activeEditor()?.work !== undefined,
      anyScriptRunning: editors.all.some(({ work }) => work),
      transactionOpen: editors.all.some(({ session }) => session?.state.inTransaction),
    };
    for (const [name, value] of Object.entries(contexts))
      void vscode.commands.executeCommand('setContext', `etlops.${name}`, value);
    if (panel.run && !editors.find(panel.run.uri)) panel.show(activeEditor()?.run);
  };
  const followEditor = (): void => {
    update();
    const run = activeEditor()?.run;
    if (run) panel.show(run);
  };
  context.subscriptions.push(
    statusBar,
    language,
    editors.onDidChange(update),
    choices.onDidChange(update),
    runner.onDidRunTsql(({ text }) => MAY_DEFINE.test(text) && metadata.invalidate()),
    servers.onDidChange(() => metadata.invalidate()),
    vscode.window.onDidChangeActiveTextEditor(followEditor),
    // Also fires when a file is given another language.
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.extensions.onDidChange(noteMssql),
  );
  registerDebugger(context, choices);
  update();
  noteMssql();

  /** Of the editors that qualify, the active one, the only one, or the one that the user picks. */
  async function whichEditor(title: string, none: string, qualifies: (editor: Editor) => unknown): Promise<Editor> {
    const candidates = editors.all.filter(qualifies);
    if (candidates.length === 0) throw new Error(none);
    const obvious = candidates.length === 1 ? candidates[0] : candidates.find((editor) => editor === activeEditor());
    const items = candidates.map((editor) => ({ label: withoutIcons(nameOf(editor.uri)), editor }));
    return obvious ?? (await pick(items, { title })).editor;
  }

  async function chooseTarget(): Promise<void> {
    const document = documentAt();
    const target = await choices.ask(document, true);
    const editor = editors.find(document.uri);
    if (editor && editor.session?.target.route !== target.route)
      await sessions.exclusively(editor, () => sessions.end(editor));
    await choices.remember(document, target);
  }

  registerCommands(context, {
    ...runCommands({
      memento: context.workspaceState,
      editors,
      choices,
      sessions,
      runner,
      language,
    }),
    chooseConnection: chooseTarget,
    chooseProfile: chooseTarget,
    async cancelRun() {
      (await whichEditor('Cancel', 'No script is running.', ({ work }) => work)).work?.abort();
    },
    async endTransaction() {
      const editor = await whichEditor(
        'End Transaction',
        'No transaction is open.',
        ({ session }) => session?.state.inTransaction,
      );
      await sessions.exclusively(editor, () => sessions.settle(editor));
    },
    async resetSession() {
      const editor = editors.of(documentAt().uri);
      await sessions.exclusively(editor, () => sessions.end(editor));
      vscode.window.setStatusBarMessage('The next run starts a new session.', 4000);
    },
  });
  return { onDidRun: runner.onDidRunTsql };
}

/** For the `when` clauses that follow `etlops.tsql.basics`. */
function noteMssql(): void {
  const installed = vscode.extensions.getExtension('ms-mssql.mssql') !== undefined;
  void vscode.commands.executeCommand('setContext', 'etlops.mssqlInstalled', installed);
}
