import { expect, it } from 'vitest';
import { fromCommas, fromDates, fromLines, fromNumbers } from '../../core/queue/assignments';
import { noCounts } from '../../core/queue/browse';
import { databaseAtUrl } from '../../core/queue/database';
import { parseTableName } from '../../core/queue/mapping';
import { Pace } from '../../core/queue/pace';

it.each([
  ['1000..3500:1000', ['1000', '2000', '3000']],
  [' -1 .. 1 ', ['-1', '0', '1']],
  ['08..10', ['08', '09', '10']],
  ['9007199254740993..9007199254740994', ['9007199254740993', '9007199254740994']],
])('counts %s', (range, expected) => expect(fromNumbers(range)).toEqual(expected));

it.each([
  ['2024-02-28..2024-03-01', ['2024-02-28', '2024-02-29', '2024-03-01']],
  ['2024-01-31..2024-03-31:month', ['2024-01-31', '2024-02-29', '2024-03-31']],
  ['2024-03-25..2024-04-09:2 weeks', ['2024-03-25', '2024-04-08']],
  ['2024-02-29..2025-03-01:y', ['2024-02-29', '2025-02-28']],
])('steps through %s', (range, expected) => expect(fromDates(range)).toEqual(expected));

it.each([
  [fromNumbers, '1..9:0', 'FIRST..LAST'],
  [fromNumbers, '1.5..9', 'FIRST..LAST'],
  [fromNumbers, '9..1', 'ends before'],
  [fromNumbers, '1..99999999999999', 'At most 1,000,000'],
  [fromDates, '2023-02-29..2023-03-01', 'real dates'],
  [fromDates, '2023-01-01..2023-03-01:hour', 'A step is'],
  [fromLines, ' \r\n', 'no line'],
  [fromLines, 'a\n\n"two\nlines"', 'Line 3 opens a quote'],
  [fromLines, 'a\0b\0', 'Line 1 has the invisible character U+0000'],
  [fromLines, 'a\r\nb\u200b', 'U+200B'],
  [fromLines, 'sep=;\na', 'Line 1 is no assignment'],
  [fromLines, 'a,\nb,', 'Line 1 ends in a comma'],
  [databaseAtUrl, 'hive2://host/db', 'postgres://'],
  [parseTableName, 'a.b.c', 'SCHEMA.NAME'],
])('refuses bad input %#', (read, text, complaint) => expect(() => read(text)).toThrow(complaint));

it('reads a list as a spreadsheet writes it', () => {
  const lines = ['\ufeff a\u00a0', '"b, c"', '""', '"{""d"": 1}"', '{"e": 1}', '"s"."t"', '5" disk', 'f\tg\t'];
  expect(fromLines(lines.join('\r\n'))).toEqual(['a', 'b, c', '{"d": 1}', '{"e": 1}', '"s"."t"', '5" disk', 'f\tg']);
  expect(fromCommas('a, "b, ""c""",,5", 3"')).toEqual(['a', 'b, "c"', '5"', '3"']);
});

it('reads quoted names, and folds only the others', () => {
  expect(parseTableName('Etl."Work.""Q"', (name) => name.toLowerCase())).toEqual({ schema: 'etl', name: 'Work."Q' });
  expect(parseTableName('[a]]b]')).toEqual({ name: 'a]b' });
});

it('tells the rate and the time left, and forgets them after a reset', () => {
  const pace = new Pace();
  const note = (done: number, seconds: number, active = 4) =>
    pace.note({ ...noCounts(), done, active, waiting: 100 - done - active }, seconds * 1000);
  note(0, 0, 0);
  note(0, 3600, 0);
  expect(pace.describe(3_600_000)).toBeUndefined();
  note(10, 3660);
  expect(pace.describe(3_660_000)).toBe('10/min, 9 min 0 s left');
  note(0, 3670, 0);
  expect(pace.describe(3_670_000)).toBeUndefined();
});
