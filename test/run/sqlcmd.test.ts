import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { planBatches } from '../../core/run/tsql/sqlcmd';
import { folderWith } from '../support/folders';
import { script } from './support';

const texts = (text, extra?) => planBatches(script(text, extra)).map(({ sql }) => sql.text.trim());
const failure = (text, extra?) => {
  try {
    return texts(text, extra);
  } catch (error) {
    return { message: error.message, ...error.place };
  }
};

describe('GO', () => {
  it('splits with counts, comments and any line end', () => {
    const batches = planBatches(script('PRINT 1\r\n  go 3 -- thrice\r\nPRINT 2\rGO\n-- nothing\nGO\nPRINT 3'));
    expect(batches.map(({ sql, repeats }) => [sql.text.trim(), repeats, sql.placeOf(1)!.line])).toEqual([
      ['PRINT 1', 3, 1],
      ['PRINT 2', 1, 3],
      ['PRINT 3', 1, 7],
    ]);
  });

  it.each([
    "PRINT 'a\nGO\n:r x\nb'",
    '/* /* */\nGO\n*/ PRINT 1',
    'SELECT 1 AS [a\nGO\n]',
    'SELECT 1 AS "a\nGO\n"',
    'SELECT 1 go',
    'GOTO x',
  ])('leaves %j whole', (text) => expect(texts(text)).toEqual([text]));

  it.each(['0', '99999999999', '$(n)'])('refuses the count %s', (count) => {
    expect(failure(`:setvar n x\nPRINT 1\nGO ${count}`)).toMatchObject({
      line: 3,
      message: expect.stringContaining('count after GO'),
    });
  });

  it('refuses a string that would swallow the later batches', () => {
    expect(failure("PRINT 1\nGO\nPRINT 'x\nGO")).toMatchObject({ line: 3, message: 'This string is never closed.' });
  });
});

describe('variables', () => {
  it('take the value that they have at their line, in any case', () => {
    const [sql] = texts(':setvar T a\nPRINT $(t)\n:setvar t "b ""c"" $& $(T)" -- note\nPRINT \'$(T)\'');
    expect(sql!.split(/\n+/)).toEqual(['PRINT a', 'PRINT \'b "c" $& a\'']);
  });

  it('are refused without a value, except in comments', () => {
    expect(failure("-- $(a)\nPRINT 1\nPRINT '$(b)'", { firstLine: 10 })).toMatchObject({
      line: 12,
      message: expect.stringContaining('$(b) has no value'),
    });
    expect(failure(':setvar a 1\n:setvar a\nPRINT $(a)')).toMatchObject({ line: 3 });
  });

  it('come from the caller and from above a selection, and never from the environment', () => {
    expect(texts('PRINT $(a) + $(b)', { variables: { A: '1' }, above: ':setvar b 2\nDELETE t\nGO\n' })).toEqual([
      'PRINT 1 + 2',
    ]);
    expect(failure('PRINT $(PATH)')).toMatchObject({ line: 1 });
  });

  it('reach a file that the selection includes', () => {
    const workingDirectory = folderWith({ 'part.sql': 'PRINT $(a)' });
    expect(texts(':r part.sql', { above: ':setvar a 1\n', workingDirectory })).toEqual(['PRINT 1']);
  });

  it('can be turned off', () => {
    expect(texts("PRINT '$(JOBID)'", { variables: false })).toEqual(["PRINT '$(JOBID)'"]);
  });
});

describe(':r', () => {
  it('puts the file in place, with its own GO lines, and maps lines back', () => {
    const workingDirectory = folderWith({
      'my lib/a.sql': Buffer.from('\ufeffPRINT 2\r\nGO\r\n:r b.sql', 'utf16le'),
      'my lib/b.sql': 'PRINT 3 -- last line',
    });
    const text = ':setvar dir "my lib"\nPRINT 1\n:r "$(dir)"\\a.sql\nPRINT 4';
    const places = planBatches(script(text, { workingDirectory })).map(({ sql }) =>
      sql.text.split(/\r?\n/).flatMap((line, index) => {
        const { file = 'main', line: at } = sql.placeOf(index + 1)!;
        return line ? `${line.slice(0, 7)} ${path.basename(file)}:${at}` : [];
      }),
    );
    expect(places).toEqual([
      ['PRINT 1 main:2', 'PRINT 2 a.sql:1'],
      ['PRINT 3 b.sql:1', 'PRINT 4 main:4'],
    ]);
  });

  it('names a missing file, a cycle and an explosion', () => {
    const doubling = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`d${i}`, `:r d${i + 1}\n:r d${i + 1}`]));
    const workingDirectory = folderWith({ 'self.sql': '\n:r self.sql', ...doubling, d40: 'PRINT 1' });
    expect(failure('\n:r none.sql', { workingDirectory })).toMatchObject({
      line: 2,
      message: expect.stringContaining('none.sql'),
    });
    expect(failure(':r self.sql', { workingDirectory })).toMatchObject({
      line: 2,
      message: expect.stringContaining('includes itself'),
    });
    expect(failure(':r d0', { workingDirectory })).toMatchObject({
      message: expect.stringContaining('at most 10,000'),
    });
  });
});

it.each([':connect other', '!! del x', ':out file'])('refuses %s, without which the rest would run wrongly', (line) => {
  expect(failure(`${line}\nDELETE t`)).toMatchObject({ line: 1, message: expect.stringContaining('is not supported') });
});
