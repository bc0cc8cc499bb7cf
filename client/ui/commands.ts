import * as vscode from 'vscode';
import { RemediableError, showError } from './errors';

/** Registers `etlops.NAME` for each entry. They all connect or run something, so none works in an untrusted workspace. */
export function registerCommands(
  context: vscode.ExtensionContext,
  handlers: Record<string, (...args: never[]) => unknown>,
): void {
  for (const [name, handler] of Object.entries(handlers)) {
    const guarded = async (...args: unknown[]): Promise<unknown> => {
      try {
        requireTrust();
        // A menu that has lost its row passes null.
        return await handler(...(args.map((each) => each ?? undefined) as never[]));
      } catch (error) {
        showError(error);
        return undefined;
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(`etlops.${name}`, guarded));
  }
}

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new RemediableError(
    'ETL Ops does not connect or run anything in Restricted Mode. Trust this workspace first.',
    [{ title: 'Manage Workspace Trust', command: 'workbench.trust.manage' }],
  );
}
