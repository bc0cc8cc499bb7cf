import * as vscode from 'vscode';
import { checkCatalog, checkReport } from '../../core/catalog/check';
import { DatabaseError } from '../../core/databases/connection';
import { describeSession } from '../../core/databases/sqlserver/identity';
import { messageOf } from '../../core/errors';
import type { Server } from '../connections/server';
import type { ServerArgument } from '../connections/servers';
import { plain } from '../ui/errors';
import type { Manager } from './manager';

/** A wrong password that is sent twice counts twice towards a lockout. Only in Azure can SSISDB have users of its own. */
function mayReachCatalog({ address }: Server, failure: unknown): boolean {
  const refusal = failure instanceof DatabaseError ? failure.details.refusal : undefined;
  return refusal === 'login' ? /\.database\./i.test(address) : refusal === 'database' || !refusal;
}

/**
 * Tries the connection's database and the catalog, and reports both: one is of use without the other.
 * After a connection was added or changed, the check is `brief`, and its report waits behind a button.
 */
export async function checkConnection(manager: Manager, given: ServerArgument, mode?: unknown): Promise<void> {
  const server = await manager.server(given, 'Check Connection');
  const [session, catalog] = await manager.work(server, `Connecting to ${server.name}`, async () => {
    const [first] = await Promise.allSettled([describeSession(server.database)]);
    if (first.status === 'rejected' && !mayReachCatalog(server, first.reason)) throw first.reason;
    return [first, ...(await Promise.allSettled([checkCatalog(server.catalog)]))] as const;
  });
  if (session.status === 'rejected' && catalog.status === 'rejected') throw session.reason;

  const connected =
    session.status === 'fulfilled'
      ? `Connected to ${server.name} (version ${session.value.version}) as ${session.value.login}, in the database ${session.value.database}.`
      : `Connected to SSISDB on ${server.name}, but scripts and the work queue will not work: ${messageOf(session.reason)}`;
  if (catalog.status === 'rejected')
    return void vscode.window.showWarningMessage(plain(`${connected} ${messageOf(catalog.reason)}`));

  const { folders, refused, differences } = catalog.value;
  const showReport = (): Promise<unknown> =>
    manager.documents.report(`Check of ${server.name}`, [connected, ...checkReport(catalog.value, server.signInName)]);
  if (mode !== 'brief') return void (await showReport());

  const differs = differences.length > 0 ? ' The catalog differs from what ETL Ops uses.' : '';
  const limited = refused ? ' SSISDB lets a SQL login browse and watch, but not run or change anything.' : '';
  const summary = plain(`${connected} Folders visible in SSISDB: ${folders}.${limited}${differs}`);
  const answer =
    session.status === 'rejected' || differs
      ? vscode.window.showWarningMessage(summary, 'Show Report')
      : vscode.window.showInformationMessage(summary, 'Show Report');
  void answer.then((button) => (button ? showReport() : undefined));
}
