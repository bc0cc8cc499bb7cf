/** What the language server and its package thread say to each other. */
import type { MessagePort } from 'node:worker_threads';
import { RequestType, type CodeAction, type Diagnostic, type Range } from 'vscode-languageserver';
import type { EditorSettings, MetadataQuery } from '../../core/language/protocol';

interface PackageCheck {
  file: string;
  /** The editor's version of the file. What is found in it is kept for `fixesRequest`, until a check without one. */
  text?: string;
  settings: EditorSettings;
  /** Whether the last check was of the same pass, so that the files read for it still hold. */
  continues: boolean;
}

export interface PackageReport {
  diagnostics: Diagnostic[];
  /** The other packages that the findings rest on, in lower case. */
  siblings: string[];
}

export const checkRequest = new RequestType<PackageCheck, PackageReport, void>('check');
export const fixesRequest = new RequestType<{ file: string; uri: string; range: Range }, CodeAction[], void>('fixes');

/** What a check needs of the server: the definitions of a name, or what the database says. */
export type Question = { name: string } | MetadataQuery;

export interface PackageThreadData {
  questions: MessagePort;
  /** Set to 1 when an answer has been posted. */
  answered: Int32Array;
}
