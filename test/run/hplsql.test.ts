import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createHplsqlSession } from '../../core/hplsql/session';
import { commandSession } from '../../core/run/hplsql/command-session';
import { describeProcedure, procedureCall } from '../../core/run/procedure-call';
import { folderWith } from '../support/folders';
import { script, transcript } from './support';

describe('running a procedure', () => {
  const text = `PRINT 'top level';
CREATE FUNCTION wrap(s STRING) RETURNS STRING BEGIN RETURN '<' || s || '>'; END;
CREATE PROCEDURE p(IN s STRING, INOUT n INT, OUT result STRING, OUT nothing INT)
BEGIN
  SET result = wrap(s);
  SET n = 100 / n;
END;
PRINT 'top level';`;
  const at = { dialect: 'hplsql', text, offset: text.indexOf('CREATE PROCEDURE') } as const;
  const call = (s: string, n: string) => {
    const session = createHplsqlSession({ workingDirectory: folderWith() });
    onTestFinished(() => session.close());
    return transcript(
      session,
      script(procedureCall(at, { s: { type: 'STRING', value: s }, n: { type: 'INT', value: n } })),
    );
  };

  it('asks only for what goes in', () => {
    expect(describeProcedure(at)).toMatchObject({ name: 'p', inputs: [{ name: 's' }, { name: 'n', output: true }] });
  });

  it.each(['plain', "it's", 'C:\\dir\\', "\\'); PRINT 1; --", '\\\\', "a\\\\'b", '😀\\'])(
    'passes %j as text, and runs nothing else',
    async (value) => {
      expect(await call(value, '4')).toMatchObject({
        errors: [],
        messages: ['n = 25', `result = <${value}>`, 'nothing = NULL'],
      });
    },
  );

  it('keeps the lines of the file', async () => {
    expect((await call('', '0')).errors).toMatchObject([{ line: 6 }]);
  });
});

describe('a command', () => {
  const files = { 'lib.sql': 'PRINT 1;\nPRINT 2; -- end' };
  const run = (program: string, text = 'PRINT 0;\nINCLUDE lib.sql\nPRINT 3;', options?) =>
    transcript(commandSession([process.execPath, '-e', program], folderWith(files)), script(text), options);

  it('gets the script with its INCLUDE files in place', async () => {
    const { outcome, messages } = await run('process.stdin.pipe(process.stdout)');
    expect([outcome, messages.filter(Boolean)]).toEqual([
      'succeeded',
      ['PRINT 0;', 'PRINT 1;', 'PRINT 2; -- end', 'PRINT 3;'],
    ]);
  });

  it('gets a file where it asks for one, which is gone afterwards', async () => {
    const program = 'const file = process.argv[1]; console.log(file); console.log(fs.readFileSync(file, "utf8"))';
    const session = commandSession([process.execPath, '-e', program, '${file}'], folderWith());
    const [file, text] = (await transcript(session, script('PRINT 1;'))).messages;
    expect([text, existsSync(file!)]).toEqual(['PRINT 1;', false]);
  });

  it.each([
    ["Ln:3 identifier 'X' must be declared.", 'lib.sql', 2],
    ['Syntax error at line 5:2 mismatched input', undefined, 3],
    ['Ln:3 COPY completed: 1 succeed, 2 failed, 1 sec', 'lib.sql', 2],
    ['Unhandled exception in HPL/SQL', undefined, undefined],
    ['java.sql.SQLException: Could not open client transport', undefined, undefined],
  ])('fails on %j despite status 0', async (complaint, file, line) => {
    const { outcome, errors } = await run(`console.error(${JSON.stringify(complaint)})`);
    expect([outcome, errors[0]!.file && path.basename(errors[0]!.file), errors[0]!.line]).toEqual([
      'failed',
      file,
      line,
    ]);
  });

  it('is not failed by a COPY that works', async () => {
    const notes = [
      'Ln:1 Query executed: 2 columns, output file: a.txt',
      'Ln:1 COPY completed: 3 row(s), 1 sec',
      'Ln:2 Files to copy: 1 (9 bytes)',
      'Ln:2 Copied: /a.txt (9 bytes)',
      'Ln:2 COPY completed: 1 succeed, 0 failed, 1 sec',
    ];
    expect((await run(`console.error(${JSON.stringify(notes.join('\n'))})`)).outcome).toBe('succeeded');
  });

  it('is not failed by progress notes, or by what the script prints', async () => {
    const program =
      "console.error('Open connection: jdbc:hive2://h (1 sec)\\nSLF4J: Class path'); console.log('Error: 0')";
    expect((await run(program)).outcome).toBe('succeeded');
  });

  it('tells a failure from a broken ssh connection and from a cancellation', async () => {
    expect((await run('process.exit(2)')).outcome).toBe('failed');
    expect((await run('process.exit(255)')).outcome).toBe('unknown');
    const cancel = new AbortController();
    const options = { signal: cancel.signal, onEvent: () => cancel.abort() };
    expect(await run('console.log(1); setInterval(() => {}, 1000)', undefined, options)).toMatchObject({
      outcome: 'unknown',
      errors: [{ text: expect.stringContaining('may still be running') }],
    });
  });

  it.each([
    ['PRINT 1;\nIF THEN', 2],
    ["\n\nINCLUDE 'a' || 'b'", 3],
  ])('is not started for %j', async (text, line) => {
    await expect(run('', text)).rejects.toMatchObject({ place: { line } });
  });
});
