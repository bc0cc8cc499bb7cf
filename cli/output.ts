import { once } from 'node:events';
import type { Cell } from '../core/databases/connection';
import { printable } from '../core/printable';
import { quoted } from '../core/run/results/formats';

/** Writes lines to stdout, and waits while a slow reader catches up. A file or a pipe gets the exact text. */
export async function print(lines: string[]): Promise<void> {
  if (lines.length === 0) return;
  const text = `${lines.join('\n')}\n`;
  if (!process.stdout.write(process.stdout.isTTY ? printable(text) : text)) await once(process.stdout, 'drain');
}

/** Text is quoted only where it could be taken for NULL, or for more than one field. */
export function field(cell: Cell): string {
  if (typeof cell === 'string') return /^NULL$|^"|[\t\r\n]/.test(cell) ? quoted(cell) : cell;
  return cell === null ? 'NULL' : String(typeof cell === 'boolean' ? Number(cell) : cell);
}
