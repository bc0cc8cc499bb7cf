import type * as vscode from 'vscode';
import { connectCatalog } from '../../core/catalog/connect';
import { DatabaseError, type Connection } from '../../core/databases/connection';
import { connectSqlServer } from '../../core/databases/sqlserver/connect';
import type { SqlServerConnection } from '../../core/databases/sqlserver/linked-connection';
import { pooled } from '../../core/databases/sqlserver/pool';
import type { SqlServerSettings } from '../../core/databases/sqlserver/settings';
import { confirm } from '../ui/prompts';

/** A login can be good for one of these and not for the other, as a user contained in Azure's SSISDB is. */
export type Use = 'database' | 'catalog';

/** A SQL Server that the user can pick. It opens no connection until a query needs one. */
export abstract class Server implements vscode.Disposable {
  abstract readonly name: string;
  /** Shown beside the name. */
  abstract readonly description: string;
  /** The same for two connections to one server. */
  abstract readonly address: string;
  /** How the user signs in. */
  abstract readonly signInName: string;
  abstract readonly production: boolean;
  /** For `when` clauses of menus. */
  abstract readonly contextValue: 'connection' | 'sandbox';

  /** Folders as the server spells them, each with the place where this machine reaches it. */
  readonly serverPaths: Record<string, string> = {};

  /** The connection's own database. */
  readonly database: Connection = pooled(() => this.session('database'));
  /** SSISDB. */
  readonly catalog: Connection = pooled(() => this.session('catalog'));

  /** With the password or token. Never asks: it throws when the user has to sign in first. */
  abstract settings(use?: Use): Promise<SqlServerSettings>;

  /** Asks for whatever `settings` lacks. For the start of a command that the user gave. */
  abstract signIn(use?: Use): Promise<void>;

  /** Takes note of a failure to connect, and gives it the buttons that mend it. */
  abstract explain(error: DatabaseError, use?: Use): DatabaseError;

  /** The last paragraph of a question, or none. */
  get productionLines(): string[] {
    return this.production ? [`${this.description} counts as production.`] : [];
  }

  /**
   * Asks before a change to production, and on any server when the change has `consequences`.
   * `action` is the button, and `question` ends before "on NAME?".
   */
  async confirmChange(question: string, action: string, consequences: string[] = []): Promise<void> {
    const detail = [...consequences, ...this.productionLines];
    if (detail.length > 0) await confirm(`${question} on ${this.name}?`, detail.join('\n\n'), action);
  }

  dispose(): void {
    void this.database.close();
    void this.catalog.close();
  }

  /** A connection outside the pools, which the caller closes. */
  async session(use: Use): Promise<SqlServerConnection> {
    const connect = use === 'catalog' ? connectCatalog : connectSqlServer;
    const settings = await this.settings(use);
    try {
      return await connect(settings);
    } catch (error) {
      throw error instanceof DatabaseError ? this.explain(error, use) : error;
    }
  }
}
