/** Facts as an indented outline, for a terminal. */
import { printableLine } from '../../printable';
import type { Facts, Json } from './facts';

/** The fact that heads an item of a list: the first of these that it has. */
const TITLES = ['fileName', 'path', 'name', 'parameter', 'from', 'id'];
const MAX_LINE = 120;

function labelOf(key: string): string {
  return key.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replace(/\bsql\b/, 'SQL');
}

/** What is empty or switched off goes unsaid. */
function stated(facts: Facts): [string, Json][] {
  return Object.entries(facts).filter(
    ([key, value]) =>
      value !== undefined &&
      value !== '' &&
      (value !== false || key === 'succeeded') &&
      !(Array.isArray(value) && value.length === 0),
  );
}

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function entryLines(label: string, value: Json): string[] {
  if (Array.isArray(value)) return [`${label} (${value.length}):`, ...indented(value.flatMap(itemLines))];
  if (value === true) return [label];
  if (typeof value === 'object' && value !== null) {
    const isByProperty = label === 'expressions';
    return [
      `${label}:`,
      ...indented(
        stated(value).flatMap(([key, inner]) => entryLines(isByProperty ? printableLine(key) : labelOf(key), inner)),
      ),
    ];
  }
  const lines = String(value ?? 'unknown')
    .trim()
    .split(/\r\n?|\n/)
    .map(printableLine);
  return lines.length === 1 ? [`${label}: ${lines[0]}`] : [`${label}:`, ...indented(lines)];
}

function itemLines(item: Json): string[] {
  if (typeof item !== 'object' || item === null || Array.isArray(item)) return [printableLine(String(item))];
  const entries = stated(item);
  const titleKey = TITLES.find((key) => typeof item[key] === 'string');
  const title = printableLine((item[titleKey ?? ''] as string | undefined) ?? '');
  const details = entries
    .filter(([key]) => key !== titleKey)
    .flatMap(([key, value]) => entryLines(labelOf(key), value));
  const oneLine = details.length > 0 ? `${title}  (${details.join(', ')})` : title;
  return oneLine.length <= MAX_LINE && !details.some((line) => line.startsWith(' '))
    ? [oneLine]
    : [title, ...indented(details)];
}

export function outlineOf(file: string, facts: Facts): string[] {
  return [file, ...indented(stated(facts).flatMap(([key, value]) => entryLines(labelOf(key), value)))];
}
