import type { Dialect, Identifier } from '../../syntax';
import { RESERVED as RESERVED_IN_HPLSQL } from '../../syntax/hplsql/keywords';
import { RESERVED } from '../../syntax/tsql/keywords';

/** Names ignore case in both languages, and HPL/SQL's `:x` is `x`. */
export function keyOf(name: string): string {
  return (name.startsWith(':') ? name.slice(1) : name).toLowerCase();
}

export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase();
}

export function namesOf(parts: readonly Identifier[]): string[] {
  return parts.map((part) => part.name);
}

export function isPlainName(name: string): boolean {
  return /^[\p{L}_@#][\p{L}\p{M}\p{N}_@#$]*$/u.test(name);
}

/** The name as it must be written in a script. */
export function quoteName(name: string, dialect: Dialect): string {
  if (dialect === 'hplsql')
    return isPlainName(name) && !RESERVED_IN_HPLSQL.has(name.toUpperCase())
      ? name
      : `\`${name.replaceAll('`', '``')}\``;
  return isPlainName(name) && !RESERVED.has(name.toUpperCase()) ? name : `[${name.replaceAll(']', ']]')}]`;
}

export function unquoted(name: string): string {
  return /^[["`]/.test(name) ? name.slice(1, -1).replaceAll(name.at(-1)!.repeat(2), name.at(-1)!) : name;
}

/** The candidate that a misspelt name most likely stands for. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  const key = keyOf(name);
  let best: string | undefined;
  let fewest = key.length < 4 ? 1 : key.length < 8 ? 2 : 3;
  for (const candidate of candidates) {
    const edits = editsBetween(key, keyOf(candidate), fewest);
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** Insertions, deletions, replacements and swaps, counted no further than the limit. */
function editsBetween(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) >= limit) return limit;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  if (same === a.length || same === b.length) return Math.abs(a.length - b.length);
  const after = (skipA: number, skipB: number): number =>
    1 + editsBetween(a.slice(same + skipA), b.slice(same + skipB), limit - 1);
  const swapped = a[same] === b[same + 1] && a[same + 1] === b[same];
  return Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : limit);
}

/** Whether the typed characters, in lower case, occur in the text in their order. */
export function isSubsequence(typed: string, text: string): boolean {
  const lower = typed && text.toLowerCase();
  let at = 0;
  for (const character of typed) if ((at = lower.indexOf(character, at) + 1) === 0) return false;
  return true;
}
