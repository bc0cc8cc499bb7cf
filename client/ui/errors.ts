import * as vscode from 'vscode';
import { DatabaseError, type DatabaseErrorDetails } from '../../core/databases/connection';
import { messageOf } from '../../core/errors';

/** A failure that is shown with a button for each way out. */
export class RemediableError extends DatabaseError {
  /** Each bundle has a copy of this class, and `instanceof` must accept them all. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof DatabaseError && 'remedies' in value;
  }

  constructor(
    message: string,
    readonly remedies: vscode.Command[],
    details?: DatabaseErrorDetails,
  ) {
    super(message, details);
  }
}

/**
 * Notifications turn `[text](command:...)` into a link, and the hovers of quick picks fetch `![images]`.
 * Names and messages come from other people's servers.
 */
export function plain(text: string): string {
  return text.replace(/\](?=\()|!(?=\[)/g, '$&\u200b');
}

/**
 * Quick picks, prompts and status items also turn `$(name)` into an icon. Only that exact form may be escaped:
 * before `$(a_b)`, the backslash would show. Their hovers also take `[text]: address` for a link.
 */
export function withoutIcons(text: string): string {
  return plain(text)
    .replaceAll(']:', ']\u200b:')
    .replace(/\$\([a-z\d-]+(~[a-z]+)?\)/gi, '\\$&');
}

export function showError(error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const remedies = error instanceof RemediableError ? error.remedies : [];
  void vscode.window
    .showErrorMessage(plain(messageOf(error)), ...remedies)
    .then((remedy) => remedy && vscode.commands.executeCommand(remedy.command, ...(remedy.arguments ?? [])));
}
