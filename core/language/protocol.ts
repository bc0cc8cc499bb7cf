/** The messages beyond standard LSP, shared by the language server and the VS Code client. */
import type { Position, Range, TextDocumentIdentifier } from 'vscode-languageserver';
import type { DatabaseObjects, RoutineDetails, TableColumn } from '../databases/sqlserver/metadata';

/** The `etlops` section of an editor's settings, as far as the server reads it. */
export interface EditorSettings {
  diagnostics?: { disabled?: string[] };
  /** `siteFiles` are by the URI of a workspace folder, and win over `siteFile` inside it. */
  hplsql?: { hiveVersion?: string; siteFile?: string; siteFiles?: Record<string, string> };
  /** Keywords, syntax errors and run buttons in T-SQL files, which the mssql extension also provides. */
  tsql?: { basics?: 'auto' | 'on' | 'off' };
}

export interface InitializationOptions {
  /** The client has the run commands, and handles the messages of this file. */
  etlopsClient?: boolean;
  settings?: EditorSettings;
}

/** A value that can be written as an argument, with a few words on what it is. */
export interface KnownValue {
  value: string;
  isNumber?: boolean;
  detail?: string;
}

interface CatalogParameter {
  name: string;
  /** 20 for a project's parameter, 30 for a package's. */
  objectType: number;
  detail: string;
}

/** Each question that the server may ask, and its answer. */
export interface MetadataQuestions {
  objects: { args: []; answer: DatabaseObjects };
  routine: { args: [id: number]; answer: RoutineDetails };
  columns: { args: [id: number]; answer: TableColumn[] };
  queueGroups: { args: []; answer: KnownValue[] };
  folders: { args: []; answer: KnownValue[] };
  projects: { args: [folder: string]; answer: KnownValue[] };
  packages: { args: [folder: string, project: string]; answer: KnownValue[] };
  references: { args: [folder: string, project: string]; answer: KnownValue[] };
  parameters: { args: [folder: string, project: string, packageName: string]; answer: CatalogParameter[] };
}

export type MetadataKind = keyof MetadataQuestions;
export type MetadataQuery = { [K in MetadataKind]: { kind: K; args: MetadataQuestions[K]['args'] } }[MetadataKind];
export type MetadataAnswer<K extends MetadataKind = MetadataKind> = MetadataQuestions[K]['answer'];

export interface StatementAtParams {
  textDocument: TextDocumentIdentifier;
  position: Position;
}

export type StatementAtResult = Range | null;

/** The scheme of a document that holds the SQL of one Execute SQL Task. */
export const TASK_SCHEME = 'etlops-task';

export const Method = {
  /** Request to the client: the TextDocumentIdentifier of a task's SQL. The result is its TaskMappings, or null. */
  taskMappings: 'etlops/taskMappings',
  /** Request to the client: a MetadataQuery. The result is its answer, or null without a connection. */
  metadata: 'etlops/metadata',
  /** Notification to the server: earlier answers no longer hold. */
  metadataChanged: 'etlops/metadataChanged',
  /** Request to the server: StatementAtParams. */
  statementAt: 'etlops/statementAt',
  /** Notification to the client: the TextDocumentIdentifier of a `sql` document that is plainly HPL/SQL. */
  looksLikeHplsql: 'etlops/looksLikeHplsql',
} as const;
