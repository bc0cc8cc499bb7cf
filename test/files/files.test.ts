import { chmodSync, closeSync, lstatSync, openSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { checkNameToWrite } from '../../core/files/names';
import { saveFile } from '../../core/files/save';
import { decodeText } from '../../core/files/text';
import { output, run } from '../hplsql/support';
import { folderWith } from '../support/folders';
import { etlops } from '../support/programs';

const onWindows = process.platform === 'win32';
const oldFile = () => path.join(folderWith({ 'rows.csv': 'old' }), 'rows.csv');
const contents = (file: string) => [readFileSync(file, 'utf8'), readdirSync(path.dirname(file))];

describe('saving', () => {
  test('that fails halfway leaves the old file, and nothing else', async () => {
    const file = oldFile();
    function* halves() {
      yield 'new';
      throw new Error('lost');
    }
    await expect(saveFile(file, halves())).rejects.toThrow('lost');
    expect(contents(file)).toEqual(['old', ['rows.csv']]);
  });

  test('names a folder that is missing', async () => {
    const file = path.join(folderWith({}), 'gone', 'rows.csv');
    await expect(saveFile(file, '')).rejects.toThrow(`${file} cannot be written: its folder does not exist.`);
  });

  // Nothing is read-only for root.
  test.skipIf(process.getuid?.() === 0)('refuses a read-only file', async () => {
    const file = oldFile();
    chmodSync(file, 0o444);
    await expect(saveFile(file, 'new')).rejects.toThrow('is read-only');
    expect(contents(file)).toEqual(['old', ['rows.csv']]);
  });

  // Windows has no modes, and a link to a file takes a privilege there.
  test.skipIf(onWindows)('keeps a link, and the mode of its file', async () => {
    const file = oldFile();
    const link = path.join(folderWith({}), 'link');
    chmodSync(file, 0o620);
    symlinkSync(file, link);
    await saveFile(link, 'new');
    expect(contents(file)).toEqual(['new', ['rows.csv']]);
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o620]);
  });

  test.runIf(onWindows)('says that another program has the file open', async () => {
    const file = oldFile();
    const NO_SHARING = 0x10000000;
    const held = openSync(file, NO_SHARING);
    await expect(saveFile(file, 'new')).rejects.toThrow('another program has it open');
    closeSync(held);
    expect(contents(file)).toEqual(['old', ['rows.csv']]);
  });

  test('refuses the names that Windows takes for something else', () => {
    for (const name of ['rows 10:30.txt', 'NUL', 'aux.csv', 'rows.', 'what?'])
      expect(() => checkNameToWrite(`C:\\out\\${name}`, 'win32')).toThrow('cannot be written');
    for (const file of ['C:\\out\\auxiliary.csv', '\\\\sql01\\d$\\rows 10.30.txt'])
      expect(() => checkNameToWrite(file, 'win32')).not.toThrow();
    expect(() => checkNameToWrite('/out/rows 10:30.txt', 'linux')).not.toThrow();
  });
});

test('text that is too long is not blamed on its encoding', () => {
  expect(() => decodeText(new Uint8Array(6e8), 'a.sql')).toThrow('a.sql is larger than the limit of 500 MB');
});

test('UTL_FILE adds to UTF-8, and leaves UTF-16 alone', async () => {
  const wide = Buffer.from('\ufeffold', 'utf16le');
  const workingDirectory = folderWith({ narrow: '\ufeffold', wide });
  const append = (name: string) => `UTL_FILE.PUT(UTL_FILE.FOPEN('.', '${name}', 'a'), '!');`;
  expect((await run(append('narrow') + append('wide'), { workingDirectory })).error).toMatch(/wide is UTF-16/);
  expect(readFileSync(path.join(workingDirectory, 'narrow'), 'utf8')).toBe('\ufeffold!');
  expect(readFileSync(path.join(workingDirectory, 'wide'))).toEqual(wide);
});

test('INCLUDE follows backslashes', async () => {
  const workingDirectory = folderWith({ 'lib/new.sql': 'PRINT 1;' });
  expect(await output('INCLUDE lib\\new.sql', { workingDirectory })).toEqual(['1']);
});

test('a wildcard that no shell has filled in stands for its files', async () => {
  const names = ['A.SQL', 'b (1).sql', 'b (1).hpl', 'csql', 'd/e.sql'];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, 'SELECT +;'])));
  const at = (name: string) => path.join(folder, name);
  const [found, none] = await Promise.all([
    etlops(['check', '--json', at('*.sql'), at('? (1).hpl')]),
    etlops(['inspect', at('*.dtsx')]),
  ]);
  expect(new Set(JSON.parse(found.stdout).map(({ file }) => file))).toEqual(new Set(names.slice(0, 3).map(at)));
  expect(none).toMatchObject({ status: 2, stderr: `etlops: Nothing matches ${at('*.dtsx')}.\n` });
});
