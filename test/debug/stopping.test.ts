import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/folders';
import { Client, debug, MAIN } from './support';

const LOOP = `DECLARE total INT := 0;
FOR i IN 1..10 LOOP
  total := total + i;
END LOOP;
PRINT total;`;

async function roundsOf(breakpoint) {
  const client = await debug(LOOP, { breakpoints: [{ line: 3, ...breakpoint }] });
  const rounds: string[] = [];
  for (let at = await client.begin(); at !== 'end'; at = await client.to()) rounds.push(await client.ask('i'));
  expect(client.text('stdout')).toBe('55\n');
  return rounds.join();
}

describe('breakpoints', () => {
  test.each([
    [{}, '1,2,3,4,5,6,7,8,9,10'],
    [{ condition: 'total > 30 OR i = 2' }, '2,9,10'],
    [{ condition: 'i = NULL' }, ''],
    [{ hitCondition: '3' }, '3'],
    [{ hitCondition: '>= 9' }, '9,10'],
    [{ hitCondition: '% 4' }, '4,8'],
    [{ condition: 'MOD(i, 2) = 0', hitCondition: '== 2' }, '4'],
  ])('%j stops in the rounds %s', async (breakpoint, rounds) => {
    expect(await roundsOf(breakpoint)).toBe(rounds);
  });

  test('a condition that fails stops, and says why', async () => {
    const client = await debug(LOOP, { breakpoints: [{ line: 3, condition: 'totl > 3' }] });
    expect(await client.begin()).toBe('main.hplsql:3');
    expect(client.text('stderr')).toBe("The condition 'totl > 3' failed: identifier 'TOTL' must be declared.\n");
  });

  test('a logpoint prints and does not stop', async () => {
    const logMessage = "round {i}: {total || '!'} {nothing}";
    const client = await debug(LOOP, { breakpoints: [{ line: 3, logMessage, condition: 'i > 8' }] });
    expect(await client.begin()).toBe('end');
    const failure = "<identifier 'NOTHING' must be declared.>";
    expect(client.text()).toBe(`round 9: 36! ${failure}\nround 10: 45! ${failure}\n55\nThe script succeeded.\n`);
  });

  test('they move to a statement, or are refused with a reason', async () => {
    const client = await debug(`-- a comment
CREATE PROCEDURE p
BEGIN
  PRINT 'a' ||
    'b';
END;
p(); PRINT 2;
-- the end`);
    const requests = [1, 2, 5, 6, { line: 7, column: 6 }, 8, { line: 4, hitCondition: 'often' }];
    const placed = await client.breakAt(MAIN, requests);
    expect(placed.map(({ verified, line, message }) => (verified ? line : message))).toEqual([
      ...[4, 4, 4, 'No statement runs here.', 7, 'No statement runs here.'],
      expect.stringContaining("'often' is not a hit count"),
    ]);
    expect([await client.begin(), await client.to(), client.text()]).toEqual(['p:4', 'main.hplsql:7', 'ab\n']);
    expect(await client.breakAt('missing.hplsql', [1])).toMatchObject([{ verified: false }]);
  });

  test('they change during a run, and the others keep their counts', async () => {
    const client = await debug(LOOP, { breakpoints: [{ line: 3, hitCondition: '% 4' }, 1] });
    await client.begin();
    await client.breakAt(MAIN, [
      { line: 3, hitCondition: '% 4' },
      { line: 2, hitCondition: '3' },
    ]);
    expect(await client.to()).toBe('main.hplsql:2');
    await client.breakAt(MAIN, [{ line: 3, hitCondition: '% 4' }, 5]);
    expect([await client.to(), await client.ask('i')]).toEqual(['main.hplsql:3', '4']);
    await client.breakAt(MAIN, []);
    expect(await client.to()).toBe('end');
  });

  test('they hold in UTF-16 with CRLF, and through a link', async () => {
    const client = await debug(Buffer.from(`\ufeff${LOOP.replaceAll('\n', '\r\n')}`, 'utf16le'));
    symlinkSync(client.folder, path.join(client.folder, 'link'), 'junction');
    await client.breakAt(`link/${MAIN}`, [1, 5]);
    expect([await client.begin(), await client.to()]).toEqual(['main.hplsql:1', 'main.hplsql:5']);
  });

  test('they hold in an editor whose file has been deleted', async () => {
    const program = path.join(folderWith(), 'gone.hplsql');
    const client = await debug('', { program, text: LOOP });
    await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [{ line: 5 }] });
    expect(await client.begin()).toBe('gone.hplsql:5');
  });

  test('they hold in an editor that was never saved', async () => {
    const program = 'untitled:Untitled-1';
    const client = await debug('', { program, text: LOOP, breakpoints: { [program]: [5] } });
    expect(await client.begin()).toBe('script:5');
    const { body } = await client.stackTraceRequest({ threadId: 1 });
    expect(body.stackFrames[0]?.source).toEqual({ name: 'Untitled-1', path: program });
  });

  test('nothing stops a run without debugging', async () => {
    const client = await debug('PRINT 1;\nPRINT 1 / 0;', { noDebug: true, stopOnEntry: true, breakpoints: [1] });
    expect([await client.begin(), client.exitCode]).toEqual(['end', 1]);
  });
});

describe('stepping', () => {
  const files = {
    'lib/tools.hplsql': `CREATE PACKAGE tools AS
  factor INT := 2;
  FUNCTION scale(n INT) RETURN INT;
END;
CREATE PACKAGE BODY tools AS
  FUNCTION scale(n INT) RETURN INT IS
  BEGIN
    RETURN n * factor;
  END;
END;
PRINT 'included';`,
  };
  const script = `INCLUDE 'lib/tools.hplsql';
CREATE FUNCTION twice(n INT) RETURNS INT
BEGIN
  DECLARE m INT := tools.scale(n);
  RETURN m;
END;
PRINT twice(1) + twice(2);
PRINT 'last';`;

  test('in, through an INCLUDE, a routine and a package', async () => {
    const client = await debug(script, { files, stopOnEntry: true });
    expect([await client.begin(), client.lastStop?.reason]).toEqual(['main.hplsql:1', 'entry']);
    expect(await client.trail('stepIn')).toEqual([
      ...['tools.hplsql:11', 'main.hplsql:7', 'twice:4', 'package tools:2', 'tools.scale:8', 'twice:5'],
      ...['twice:4', 'tools.scale:8', 'twice:5', 'main.hplsql:8', 'end'],
    ]);
    expect([client.text('stdout'), client.exitCode]).toEqual(['included\n6\nlast\n', 0]);
  });

  test('over and out, which never land in a second call', async () => {
    const client = await debug(script, { files, stopOnEntry: true, breakpoints: { 'lib/tools.hplsql': [8] } });
    await client.begin();
    expect([await client.to('next'), await client.to('next')]).toEqual(['main.hplsql:7', 'tools.scale:8']);
    const { stackFrames } = (await client.stackTraceRequest({ threadId: 1 })).body;
    expect(stackFrames.map(({ name, source, line, column }) => [name, source?.path, line, column])).toEqual([
      ['tools.scale', path.join(client.folder, 'lib', 'tools.hplsql'), 8, 5],
      ['twice', path.join(client.folder, MAIN), 4, 3],
      [MAIN, path.join(client.folder, MAIN), 7, 1],
    ]);
    await client.breakAt('lib/tools.hplsql', []);
    expect([await client.to('stepOut'), await client.to('next')]).toEqual(['twice:5', 'main.hplsql:8']);
  });

  test('over follows loops, ELSIF and handlers', async () => {
    const text = `DECLARE CONTINUE HANDLER FOR SQLEXCEPTION
  PRINT 'handled';
n := 0;
WHILE n < 2 LOOP
  IF n = 0 THEN
    n := 1;
  ELSIF n = 1 THEN
    PRINT 1 / 0;
    n := 2;
  END IF;
END LOOP;`;
    const client = await debug(text, { stopOnEntry: true });
    const lines = [await client.begin(), ...(await client.trail('next'))].map((at) => at.replace('main.hplsql:', ''));
    expect(lines.join()).toBe('3,4,5,6,4,5,7,8,handler for SQLEXCEPTION:2,9,4,end');
  });

  test('recursion has a frame for each call, a page at a time', async () => {
    const text = `CREATE FUNCTION down(n INT) RETURNS INT BEGIN
  IF n = 0 THEN
    RETURN 0;
  END IF;
  RETURN down(n - 1);
END;
down(5000);`;
    const client = await debug(text, { breakpoints: [3] });
    await client.begin();
    const { body } = await client.stackTraceRequest({ threadId: 1, startFrame: 4999, levels: 20 });
    expect([body.totalFrames, body.stackFrames.map(({ name }) => name)]).toEqual([5002, ['down', 'down', MAIN]]);
    expect(await client.ask('n', 'hover', body.stackFrames[0]!.id)).toBe('4999');
  });

  test('into the routine that `main` names, with the given variables', async () => {
    const text = "PRINT 'no';\nCREATE PROCEDURE start BEGIN\nPRINT day;\nEND;";
    const client = await debug(text, { main: 'start', variables: { day: 'Monday' }, stopOnEntry: true });
    expect([await client.begin(), await client.to(), client.text('stdout')]).toEqual(['start:3', 'end', 'Monday\n']);
  });

  test.each(['WHILE 1 = 1 LOOP END LOOP;', 'LOOP n := 1; END LOOP;', "LOOP PRINT 'again'; END LOOP;"])(
    'pause and stop reach %s',
    async (text) => {
      const client = await debug(`PRINT 'going';\n${text}`);
      await client.go('configurationDone');
      await expect.poll(() => client.text()).toContain('going');
      await client.pauseRequest({ threadId: 1 });
      expect([await client.halt(), client.lastStop?.reason]).toEqual(['main.hplsql:2', 'pause']);
      await client.go();
      await expect(client.ask('1')).rejects.toThrow('The script is not paused.');
      await client.terminateRequest();
      expect(await client.halt()).toBe('end');
      expect(client.text()).toContain('The script was stopped.');
    },
  );
});

describe('errors', () => {
  const script = `CREATE PROCEDURE risky(n INT) BEGIN
  PRINT 1 / n;
END;
BEGIN
  risky(0);
EXCEPTION WHEN ZERO_DIVIDE THEN
  PRINT 'caught';
END;
BEGIN
  risky(0);
EXCEPTION WHEN NO_DATA_FOUND THEN NULL;
END;`;

  test('an uncaught one stops once, where it is raised, with its variables', async () => {
    const client = await debug(script);
    expect([await client.begin(), client.text('stdout')]).toEqual(['risky:2', 'caught\n']);
    expect((await client.exceptionInfoRequest({ threadId: 1 })).body).toEqual({
      exceptionId: 'ZERO_DIVIDE',
      description: 'Division by zero.',
      breakMode: 'unhandled',
    });
    expect([await client.ask('n'), await client.ask('SQLCODE')]).toEqual(['0', '-1']);
    expect([await client.to(), client.exitCode]).toEqual(['end', 1]);
    expect(client.outputs.find(({ category }) => category === 'stderr')).toMatchObject({
      line: 2,
      source: { name: MAIN },
    });
  });

  test('a caught one stops on request, and a step leads into its handler', async () => {
    const client = await debug(script, { filters: ['caught'] });
    expect([await client.begin(), client.text(), await client.to('next'), await client.to()]).toEqual([
      ...['risky:2', '', 'main.hplsql:7', 'end'],
    ]);
  });

  test('one that is raised again stops again', async () => {
    const client = await debug('BEGIN\nPRINT 1 / 0;\nEXCEPTION WHEN OTHERS THEN\nRAISE;\nEND;');
    expect([await client.begin(), await client.to()]).toEqual(['main.hplsql:4', 'end']);
  });

  test('a mistake that no handler may hide counts as uncaught, and QUIT as no error', async () => {
    const mistaken = await debug('BEGIN\nPRINT nothing;\nEXCEPTION WHEN OTHERS THEN NULL;\nEND;');
    expect(await mistaken.begin()).toBe('main.hplsql:2');
    const quitting = await debug('QUIT 4;', { filters: ['caught', 'uncaught'] });
    expect([await quitting.begin(), quitting.exitCode]).toEqual(['end', 4]);
  });

  test('a syntax error runs nothing, and a missing file fails the launch', async () => {
    const client = await debug("PRINT 'first';\nPRINT (;");
    expect([await client.begin(), client.text('stdout'), client.exitCode]).toEqual(['end', '', 1]);
    expect(client.text('stderr')).toMatch(/^Syntax error at line 2/);
    const other = new Client(folderWith());
    await other.initializeRequest();
    await expect(other.customRequest('launch', { program: path.join(other.folder, 'gone.hpl') })).rejects.toThrow(
      'gone.hpl',
    );
  });
});
