import { print } from '../../output';
import { printable } from '../../../core/printable';

export const printLines = (lines: string[]): Promise<void> => print(lines.map(printable));

/** `JSON.stringify` leaves the upper control characters as they are. */
export function toJson(value: unknown, indent?: number, replacer?: (key: string, value: unknown) => unknown): string {
  return JSON.stringify(value, replacer, indent).replace(
    /[\x7f-\x9f]/g,
    (character) => `\\u00${character.charCodeAt(0).toString(16)}`,
  );
}

export const printJson = (value: unknown): Promise<void> => print([toJson(value, 2)]);
