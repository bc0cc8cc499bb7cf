import { tmpdir } from 'node:os';
import type { Cell } from '../../core/databases/connection';
import type { Script, ScriptEvent, ScriptSession } from '../../core/run/session';

export function script<Extra extends object>(text: string, extra?: Extra) {
  return { text, firstLine: 1, workingDirectory: tmpdir(), ...extra };
}

/** Runs a script, and sorts what it reported. `onEvent` hears each event as it comes. */
export async function transcript<S extends Script>(
  session: ScriptSession<S>,
  source: S,
  { signal, onEvent }: { signal?: AbortSignal; onEvent?: (event: ScriptEvent) => unknown } = {},
) {
  const sets: { names: string[]; rows: Cell[][] }[] = [];
  const messages: string[] = [];
  const errors: (ScriptEvent & { kind: 'error' })[] = [];
  const sink = (event: ScriptEvent) => {
    if (event.kind === 'columns') sets.push({ names: event.columns.map(({ name }) => name), rows: [] });
    if (event.kind === 'rows') sets.at(-1)!.rows.push(...event.rows);
    if (event.kind === 'message') messages.push(event.text);
    if (event.kind === 'error') errors.push(event);
    onEvent?.(event);
  };
  const outcome = await session.run(source, sink, signal);
  return { outcome, sets, rows: sets.at(-1)?.rows, messages, errors };
}
