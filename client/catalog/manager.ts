/** What the commands that manage the catalog share. */
import * as vscode from 'vscode';
import { CatalogError, isCatalogError } from '../../core/catalog/errors';
import type { Server } from '../connections/server';
import type { ServerArgument, Servers } from '../connections/servers';
import type { TextDocuments } from '../ui/documents';
import { RemediableError, withoutIcons } from '../ui/errors';
import { withStatus } from '../ui/progress';
import type { Tree } from '../ui/tree';
import { rowKey } from './rows';

interface Change {
  /** Ends before "on SERVER?". */
  question: string;
  action: string;
  /** With any, the question is asked even off production. */
  consequences?: string[];
}

/** A dialog does not scroll. */
const MAX_LISTED = 8;
const MAX_LINE_LENGTH = 160;

/** One paragraph for a dialog, or none when there are no lines. */
export function listing(heading: string, lines: string[], most = MAX_LISTED): string[] {
  if (lines.length === 0) return [];
  const shown = lines.length > most ? lines.slice(0, most - 1) : lines;
  const cut = shown.map((line) => `• ${line.slice(0, MAX_LINE_LENGTH)}${line.length > MAX_LINE_LENGTH ? '…' : ''}`);
  return [[`${heading}:`, ...cut, ...(shown === lines ? [] : [`and ${lines.length - shown.length} more`])].join('\n')];
}

export class Manager {
  constructor(
    readonly servers: Servers,
    readonly documents: TextDocuments,
    readonly tree: Tree,
  ) {}

  /** Opens the tree at a folder, or at a row in it: `inside` names the rows on the way, outermost first. */
  reveal(
    server: Server,
    folder: string,
    inside: { project?: string; environment?: string; variable?: string } = {},
  ): void {
    const keys = Object.entries({ folder, ...inside }).map(([kind, name]) => rowKey(kind, name));
    this.tree.reveal(server.name, ...keys);
  }

  async server(argument: ServerArgument, title: string): Promise<Server> {
    const server = await this.servers.choose(argument, title);
    await server.signIn('catalog');
    return server;
  }

  /** Shows progress in the status bar, and gives a refused SQL login its way out. */
  async work<Result>(server: Server, title: string, work: () => Promise<Result>): Promise<Result> {
    try {
      return await withStatus(title, work);
    } catch (error) {
      if (!isCatalogError(error, CatalogError.sqlLogin)) throw error;
      const edit = { title: 'Edit Connection', command: 'etlops.editConnection', arguments: [server.name] };
      throw new RemediableError(error.message, [edit], error.details);
    }
  }

  /** For a change that has been agreed to. The tree is read again after a failure too, whose reply may have been lost. */
  async apply<Result>(server: Server, title: string, work: () => Promise<Result>): Promise<Result> {
    try {
      const result = await this.work(server, title, work);
      vscode.window.setStatusBarMessage(`$(check) ${withoutIcons(title)}: done`, 5000);
      return result;
    } finally {
      this.tree.refresh();
    }
  }

  async change<Result>(server: Server, change: Change, work: () => Promise<Result>): Promise<Result> {
    await server.confirmChange(change.question, change.action, change.consequences);
    return this.apply(server, change.question, work);
  }
}
