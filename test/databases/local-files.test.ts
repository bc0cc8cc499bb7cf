import { chmodSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { openSession } from '../hplsql/support';
import { folderWith } from '../support/folders';
import { hplsql } from './support';

it('COPY writes numbers and texts of any size as they are', async () => {
  const folder = folderWith({});
  const values = [0, 9, 10, 2147483647, 2147483648, -1, "'é😀'", "repeat('x', 65)", "repeat('é', 700000)", '1e0'];
  await openSession({ profile: 'local', workingDirectory: folder }).output(
    `COPY (SELECT ${values.join(', ')} FROM (SELECT 1) s LATERAL VIEW explode(array(1, 2)) e AS n) TO a.txt DELIMITER '→';
     COPY (SELECT 1234567, 'ab' FROM (SELECT 1) s LATERAL VIEW explode(split(repeat(',', 199999), ',')) e AS n) TO b.txt`,
  );
  const line = `0→9→10→2147483647→2147483648→-1→é😀→${'x'.repeat(65)}→${'é'.repeat(700_000)}→1.0\n`;
  expect(readFileSync(path.join(folder, 'a.txt'), 'utf8') === line.repeat(2)).toBe(true);
  expect(readFileSync(path.join(folder, 'b.txt'), 'utf8') === '1234567\tab\n'.repeat(200_000)).toBe(true);
});

it('LOAD DATA takes a path with backslashes, written or from a variable, and a file URL', async () => {
  // A folder and its file on Windows, and one odd name elsewhere.
  const file = 'new\\rows.txt';
  const folder = folderWith({ [file]: '1\n', 'plain.txt': '2\n' });
  const { output } = openSession({ profile: 'local', workingDirectory: folder, variables: { file } });
  const places = [`'${file}'`, 'file', `'${pathToFileURL(path.join(folder, 'plain.txt'))}'`];
  const loads = places.map((place) => `LOAD DATA LOCAL INPATH ${place} INTO TABLE t;`);
  expect(await output(`CREATE TABLE t (n INT); ${loads.join(' ')} SELECT n FROM t ORDER BY n`)).toEqual([
    '1',
    '1',
    '2',
  ]);
});

it.skipIf(process.platform === 'win32')('COPY FROM LOCAL divides a large folder among several commands', async () => {
  const files = Array.from({ length: 600 }, (_, n) => [`in/${String(n).padStart(200, 'x')}`, '']);
  const folder = folderWith({
    ...Object.fromEntries(files),
    'bin/hdfs': '#!/bin/sh\n[ $2 = -mkdir ] || echo $(($# - 3))',
  });
  chmodSync(path.join(folder, 'bin/hdfs'), 0o755);
  const counts = await hplsql(`COPY FROM LOCAL '${folder}/in' TO '/in'`, {}, [], { PATH: `${folder}/bin` });
  expect([counts.length, counts.reduce((sum, count) => sum + Number(count), 0)]).toEqual([2, 600]);
});
