import { isDeepStrictEqual } from 'node:util';
import type { TreeItem } from 'vscode';

/** What VS Code copies from a row as it draws it. That includes the arguments of its click. */
const LOOK = [
  'label',
  'description',
  'tooltip',
  'iconPath',
  'resourceUri',
  'contextValue',
  'command',
  'checkboxState',
  'accessibilityInformation',
] as const;

/** VS Code gives a row its twistie only along with its siblings. */
const isSameRow = (a: TreeItem, b: TreeItem): boolean =>
  a.id === b.id && a.constructor === b.constructor && a.collapsibleState === b.collapsibleState;

/**
 * Gives the rows that VS Code holds all that the fresh ones know, since it passes them to commands, and returns those
 * that now look different. When the two are not the same rows in the same order, it changes and returns nothing.
 */
export function updateRows<Row extends TreeItem>(drawn: Row[], fresh: Row[]): Set<Row> | undefined {
  if (drawn.length !== fresh.length || !drawn.every((row, i) => isSameRow(row, fresh[i]!))) return undefined;
  const restyled = new Set<Row>();
  for (const [i, row] of drawn.entries()) {
    const next = fresh[i]!;
    if (LOOK.some((key) => !isDeepStrictEqual(row[key], next[key]))) restyled.add(row);
    for (const key of Object.keys(row)) if (!Object.hasOwn(next, key)) Reflect.deleteProperty(row, key);
    Object.assign(row, next);
  }
  return restyled;
}
