import path from 'node:path';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { complete } from '../../core/language/completion';
import { Context } from '../../core/language/context';
import { diagnose } from '../../core/language/diagnostics';
import { NO_METADATA } from '../../core/language/metadata/cache';
import { quickFixes } from '../../core/language/problems';
import { findFiles, parseScript, uriOf } from '../../core/workspace/scripts';
import { Workspace } from '../../core/workspace/workspace';
import { folderWith } from '../support/folders';

export { folderWith };

/** Marks the cursor in a script. */
const CURSOR = '‸';

export const GET_WORK = `-- Claims the next item.
CREATE PROCEDURE [dbo].[sp_get_work]
    @group NVARCHAR(128) = NULL /* The group to get*/
  , @work_id INT = NULL OUTPUT /* the work_id assigned */
  , @assignment NVARCHAR(MAX) = NULL OUTPUT
AS RETURN;
GO
`;

export const SET_MESSAGE = `CREATE PROCEDURE set_message(IN name STRING, OUT result STRING)
BEGIN
  SET result = 'Hello, ' || name || '!';
END;
`;

export const site = (...profiles) =>
  `<configuration>${profiles.map((name) => `<property><name>hplsql.conn.${name}</name><value>local</value></property>`).join('')}</configuration>`;

export function applyEdits(text, edits) {
  return TextDocument.applyEdits(TextDocument.create('', '', 0, text), edits);
}

async function open(name, dialect, marked, { files = {}, settings = {}, metadata = NO_METADATA } = {}) {
  const text = marked.replace(CURSOR, '');
  const offset = marked.includes(CURSOR) ? marked.indexOf(CURSOR) : text.length;
  const folder = folderWith({ ...files, [name]: text });
  const workspace = new Workspace();
  workspace.folders = [folder];
  await workspace.index((await findFiles(folder)).map(uriOf));
  const file = parseScript(uriOf(path.join(folder, name)), text, dialect);
  const context = new Context(file, {
    files: workspace,
    metadata,
    settings,
    profiles: await workspace.profilesOf(file.uri),
  });
  const items = (triggerCharacter?) => complete(context, { offset, triggerCharacter, snippets: false }).items;
  return {
    context,
    file,
    offset,
    folder,
    items,
    labels: (kind?) => items().flatMap((item) => (kind === undefined || item.kind === kind ? item.label : [])),
    /** The text after a completion is accepted. */
    accept(label) {
      const item = items().find((each) => each.label === label);
      return applyEdits(text, [item.textEdit, ...(item.additionalTextEdits ?? [])]);
    },
    /** Each diagnostic as `code: the text under it`. */
    problems: () => diagnose(context).map(({ code, start, end }) => `${code}: ${text.slice(start, end)}`),
    /** The text after the first quick fix. */
    fixed() {
      const [fix] = quickFixes(file, diagnose(context), { start: 0, end: text.length });
      return applyEdits(text, fix.edit.changes[file.uri]);
    },
  };
}

export const tsql = (marked, options?) => open('main.sql', 'tsql', marked, options);
export const hplsql = (marked, options?) => open('main.hplsql', 'hplsql', marked, options);
