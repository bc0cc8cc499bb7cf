import fc from 'fast-check';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { BUILT_INS } from '../../core/hplsql/builtins/signatures';
import { folderWith, openSession, output, run } from './support';

describe('expressions', () => {
  test.each([
    ['9007199254740991 + 2', '9007199254740993'],
    ['9223372036854775807 + 1', '-9223372036854775808'],
    ['9007199254740993 - 9007199254740992 + 1', '2'],
    ['99999999999999999999 + 1', '100000000000000000000'],
    ['MOD(10000000000, 7)', '4'],
    ['0 * -1', '0'],
    ['CAST(0 * -1 AS DOUBLE)', '0.0'],
    ['9007199254740991 / 4503599627370496', '1'],
    ['CAST(-1 / 2 AS DOUBLE)', '0.0'],
    ['2 / 3.0', `0.${'6'.repeat(37)}7`],
    ['200 / 3.0', `66.${'6'.repeat(35)}7`],
    ['1 / 1024.0', '0.0009765625'],
    ["CAST('1.255' AS DECIMAL(5,2))", '1.26'],
    ["CAST('1.5' AS NUMBER)", '1.5'],
    ['CAST(CAST(2.9 AS DOUBLE) AS INT)', '2'],
    ["CAST('a😀' AS VARCHAR(2))", 'a'],
    ["'10' > 9", 'true'],
    ["TRUE = 1 AND FALSE = 'false'", 'true'],
    ["LENGTH('a\r\nb')", '3'],
    ["'x' = 1", 'false'],
    ["DATE '2024-01-01' < '2024-01-02'", 'true'],
    ["DATE '2024-01-01' = TIMESTAMP '2024-01-01 00:00:00'", 'true'],
    ["TIMESTAMP '2024-02-28 23:59:59' + 2 SECONDS", '2024-02-29 00:00:01'],
    ["TIMESTAMP '2024-01-01 00:00:00.000' - 1000 MICROSECONDS", '2023-12-31 23:59:59.999'],
    ["DATE '0099-12-31' + 1", '0100-01-01'],
    ['NULL OR 1 = 1', 'true'],
    ['NULL AND 1 = 1', 'null'],
    ['NOT (NULL = 1)', 'null'],
    ['1 = 2 AND 1 / 0 = 1', 'false'],
    ['2 NOT IN (1, NULL)', 'null'],
    ["'a.c' LIKE 'a._'", 'true'],
    ["'abc' LIKE 'a.c'", 'false'],
    ["'5%' LIKE '5!%' ESCAPE '!'", 'true'],
    [`'${'a'.repeat(200)}' LIKE '${'%a'.repeat(50)}b'`, 'false'],
    ["'abc' RLIKE 'b+c$'", 'true'],
    ["INSTR('abcabcabc', 'b', 3, 2)", '8'],
    ["INSTR('abcabcabc', 'b', -3, 2)", '2'],
    ["INSTR('abc', 'c', -1)", '3'],
    ["SUBSTR('abcdef', -2)", 'ef'],
    ["SUBSTRING('abcdef' FROM 2 FOR 3)", 'bcd'],
    ["REPLACE('a$b', '$', '$&')", 'a$&b'],
    ['UPPER(NULL)', 'null'],
    ['NVL(1, 1 / 0)', '1'],
    ["DECODE(2.0, 1, 'a', 2, 'b')", 'b'],
    ["CASE NULL WHEN NULL THEN 'same' ELSE 'unknown' END", 'unknown'],
    ["FROM_UNIXTIME(1700000000, 'yyyy MMM')", '2023 Nov'],
    ['LENGTH(FROM_UNIXTIME(0))', '19'],
    ["TO_TIMESTAMP('20240506 07:08', 'yyyyMMdd HH:mm')", '2024-05-06 07:08:00'],
  ])('%s', async (expression, expected) => {
    expect(await output(`PRINT ${expression}`)).toEqual([expected]);
  });

  test('integer arithmetic is that of 64 bits', async () => {
    const session = openSession();
    const whole = fc.oneof(
      fc.bigInt(-(2n ** 63n) + 1n, 2n ** 63n - 1n),
      fc.bigInt(-(2n ** 54n), 2n ** 54n),
      fc.bigInt(-(2n ** 28n), 2n ** 28n),
    );
    const property = fc.asyncProperty(whole, whole.filter(Boolean), async (a, b) => {
      const printed = await session.output(
        `a := ${a}; b := ${b}; PRINT a + b; PRINT a - b; PRINT a * b; PRINT a / b; PRINT MOD(a, b); PRINT a < b;`,
      );
      expect(printed).toEqual([
        ...[a + b, a - b, a * b, a / b, a % b].map((n) => `${BigInt.asIntN(64, n)}`),
        `${a < b}`,
      ]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('a decimal keeps its digits through text', async () => {
    const session = openSession();
    const property = fc.asyncProperty(fc.stringMatching(/^-?[1-9]\d{0,19}(\.\d{1,8})?$/), async (digits) => {
      expect(
        await session.output(`PRINT CAST('${digits}' AS DECIMAL(38, ${digits.split('.')[1]?.length ?? 0}))`),
      ).toEqual([digits]);
    });
    await fc.assert(property, { seed: 4, numRuns: 100 });
  });

  test('chains of thousands of operators and branches work', async () => {
    const numbers = Array.from({ length: 5000 }, (_, n) => n);
    const branches = numbers.map((n) => `ELSIF x = ${n} THEN PRINT ${n};`).join('\n');
    const script = `x := 4999; PRINT ${numbers.join(' + ')}; PRINT ${numbers.map((n) => `x = ${n}`).join(' OR ')};
      IF x < 0 THEN PRINT 'no'; ${branches} END IF; PRINT CASE x ${numbers.map((n) => `WHEN ${n} THEN -${n}`).join(' ')} END;`;
    expect(await output(script)).toEqual(['12497500', 'true', '4999', '-4999']);
  });

  test('blocks and calls nest two hundred deep', async () => {
    const [opening, closing] = ['BEGIN FOR i IN 1..1 LOOP ', 'END LOOP; EXCEPTION WHEN OTHERS THEN RAISE; END;'];
    expect(await output(`${opening.repeat(100)} PRINT i; ${closing.repeat(100)}`)).toEqual(['1']);
    const call = `${'f('.repeat(100)}0${')'.repeat(100)}`;
    expect(await output(`CREATE FUNCTION f(n INT) RETURNS INT BEGIN RETURN n + 1; END; PRINT ${call};`)).toEqual([
      '100',
    ]);
  });

  test('text that looks like JavaScript stays text', async () => {
    const text = '`${process.exit(9)}`");throw 1;//*/\u2028';
    expect(
      await output(
        `DECLARE [${text}] STRING := '${text}'; PRINT [${text}]; DECLARE __proto__ INT := 1; PRINT __proto__;`,
      ),
    ).toEqual([text, '1']);
  });

  test.each(BUILT_INS)('$name is implemented', async ({ name, parameters }) => {
    const call = parameters ? `${name}(${parameters.map(() => 'NULL').join(', ')})` : name;
    const { error = '' } = await run(`PRINT ${call}`, { offline: true });
    expect(error).not.toMatch(/implementation|must be declared|wrong number|Syntax/);
  });

  test.each([
    ["PRINT TO_CHAR(SYSDATE, 'YYYY')", /wrong number of arguments in call to 'TO_CHAR'/],
    ["PRINT DATE '2023-02-29'", /not a date/],
    ["PRINT TO_TIMESTAMP('2024-13-01', 'YYYY-MM-DD')", /not a timestamp in the format/],
    ["DECLARE n INT := 'abc'", /cannot convert 'abc' with type STRING to BIGINT/],
    ["IF 'x' > 1 THEN PRINT 1; END IF", /Cannot compare/],
    ['IF 1 THEN PRINT 1; END IF', /condition/],
    ['FOR i IN 1..3 BY 0 LOOP PRINT i; END LOOP', /above zero/],
    ["SET hplsql.onerror = 'ignore'", /one of exception, seterror, stop/],
    ['SET hplsql.onerorr = stop', /no option/],
  ])('%s fails', async (script, message) => {
    expect(await run(script)).toMatchObject({ outcome: 'failed', out: [], error: expect.stringMatching(message) });
  });
});

describe('variables', () => {
  test('a declaration in either branch of an IF is the same variable', async () => {
    expect(
      await output('BEGIN IF 1 = 1 THEN DECLARE x INT := 1; ELSE DECLARE x INT := 2; END IF; PRINT x; END'),
    ).toEqual(['1']);
  });

  test('assigning to an unknown name in a routine makes a local, and to a global changes it', async () => {
    const script = `CREATE PROCEDURE p BEGIN own := 1; shared := 2; END;
      DECLARE shared INT; CALL p; PRINT shared; PRINT own;`;
    expect(await run(script)).toMatchObject({ out: ['2'], error: "identifier 'OWN' must be declared." });
  });

  test('the rounds of a FOR loop share their variables', async () => {
    expect(await output('FOR i IN 1..3 LOOP IF i > 1 THEN PRINT previous; END IF; previous := i; END LOOP')).toEqual([
      '1',
      '2',
    ]);
  });

  test('types of other databases hold values', async () => {
    const script =
      "DECLARE a NVARCHAR(2) := 'abc'; DECLARE b DATETIME := '2024-01-01'; DECLARE c BIT := 1; DECLARE d a%TYPE := 'xyz';";
    expect(await output(`${script} PRINT a || b || c || d;`)).toEqual(['ab2024-01-01 00:00:001xy']);
  });

  test('a collection is walked in the order of its indexes', async () => {
    const script = `TYPE t IS TABLE OF INT INDEX BY BINARY_INTEGER;
      DECLARE a t; a(5) := '50'; a(-1) := 10; a(9) := 90; a(7) := 70; a.DELETE(6, 8);
      i := a.FIRST; WHILE i IS NOT NULL LOOP PRINT a(i) + 1; i := a.NEXT(i); END LOOP; PRINT a.PRIOR(9); PRINT a(2);`;
    expect(await output(script)).toEqual(['11', '51', '91', '5', 'null']);
  });
});

describe('routines', () => {
  test('take defaults and named arguments, and give OUT values to variables and elements', async () => {
    const script = `CREATE PROCEDURE p(a INT, b INT DEFAULT 5, OUT c INT) BEGIN c := a * 10 + b; END;
      TYPE t IS TABLE OF INT INDEX BY BINARY_INTEGER;
      DECLARE list t; DECLARE x INT;
      CALL p(c => x, a => 1); PRINT x; CALL p(2, 3, list(4)); PRINT list(4);`;
    expect(await output(script)).toEqual(['15', '23']);
  });

  test('recursion goes deep, and runaway recursion is an error with a short stack', async () => {
    const session = openSession();
    await session.output(
      'CREATE FUNCTION depth(n INT) RETURNS INT BEGIN IF n = 0 THEN RETURN 0; END IF; RETURN 1 + depth(n - 1); END;',
    );
    expect(await session.output('PRINT depth(9000)')).toEqual(['9000']);
    const { error } = await session.run('BEGIN PRINT depth(-1); EXCEPTION WHEN OTHERS THEN PRINT 0; END');
    expect(error).toMatch(/nested more than 10000 deep/);
    expect(error.split('\n').length).toBeLessThan(25);
  });

  test('named arguments are traced as they were written', async () => {
    const traced = await output('CREATE PROCEDURE p(a INT, b INT := 2, c INT) BEGIN NULL; END; p(c => 3, a => 1);', {
      trace: true,
    });
    expect(traced.slice(2)).toEqual(['Ln:1 SET PARAM c = 3', 'Ln:1 SET PARAM a = 1', 'Ln:1 SET PARAM b = 2']);
  });

  test('a call finds the latest definition', async () => {
    const define = (n) => `CREATE OR REPLACE FUNCTION f() RETURNS INT BEGIN RETURN ${n}; END;`;
    expect(await output(`${define(1)} CREATE PROCEDURE p BEGIN PRINT f(); END; p; ${define(2)} p;`)).toEqual([
      '1',
      '2',
    ]);
  });

  test('RETURN leaves loops, and LEAVE a labelled block', async () => {
    const script = `CREATE FUNCTION f() RETURNS INT BEGIN WHILE 1 = 1 LOOP FOR i IN 1..9 LOOP RETURN i; END LOOP; END LOOP; END;
      PRINT f(); work: BEGIN LEAVE work; PRINT 'no'; END; PRINT 'after';`;
    expect(await output(script)).toEqual(['1', 'after']);
  });

  test('a package keeps its variables, and its routines see one another', async () => {
    const script = `CREATE PACKAGE k AS total INT := 1; PROCEDURE add(n INT); END;
      CREATE PACKAGE BODY k AS
        FUNCTION twice(n INT) RETURN INT IS BEGIN RETURN 2 * n; END;
        PROCEDURE add(n INT) IS BEGIN total := total + twice(n); END;
      END;
      k.total := 10; CALL k.add(3); PRINT k.total; PRINT total;`;
    expect(await run(script)).toMatchObject({ out: ['16'], error: "identifier 'TOTAL' must be declared." });
  });
});

describe('errors', () => {
  test('a failure names its file, line, cause and callers', async () => {
    const workingDirectory = folderWith({
      'lib.sql': 'CREATE FUNCTION f(n INT) RETURNS INT\nBEGIN\n  RETURN 1 / n;\nEND;',
    });
    const [lib, file] = ['lib.sql', 'main.sql'].map((name) => path.join(workingDirectory, name));
    const { errors } = await openSession({ workingDirectory }).run('INCLUDE lib.sql\nPRINT f(0);', {
      file,
      firstLine: 10,
    });
    expect(errors).toEqual([
      { kind: 'error', file: lib, line: 3, text: `Division by zero.\n    at F (${lib}:3)\n    at ${file}:11` },
    ]);
  });

  test('a script with a syntax error runs nothing', async () => {
    expect(await run('PRINT 1;\nIF THEN')).toMatchObject({ outcome: 'failed', out: [], errors: [{ line: 2 }] });
  });

  test('named handlers match, and RAISE raises again from the first place', async () => {
    const script = `BEGIN
        BEGIN x := 1 / 0;
        EXCEPTION WHEN NO_DATA_FOUND THEN PRINT 'wrong'; WHEN ZERO_DIVIDE THEN PRINT 'inner'; RAISE; END;
      EXCEPTION WHEN OTHERS THEN GET DIAGNOSTICS EXCEPTION 1 m = MESSAGE_TEXT; PRINT m; RAISE; END;`;
    expect(await run(script)).toMatchObject({
      outcome: 'failed',
      out: ['inner', 'Division by zero.'],
      errors: [{ line: 2 }],
    });
  });

  test('a condition that nobody handles fails the run', async () => {
    const script = "DECLARE late CONDITION; DECLARE EXIT HANDLER FOR SQLEXCEPTION PRINT 'wrong'; SIGNAL late;";
    expect(await run(script)).toMatchObject({ outcome: 'failed', out: [], error: 'The condition late was raised.' });
  });

  test('CONTINUE resumes inside a routine, unless a nearer handler takes the error', async () => {
    const session = openSession();
    await session.output("CREATE PROCEDURE p(n INT) BEGIN x := 1 / n; PRINT 'resumed'; END; CALL p(1);");
    const script = `DECLARE CONTINUE HANDLER FOR SQLEXCEPTION PRINT 'handler ' || SQLCODE;
      CALL p(0); BEGIN CALL p(0); EXCEPTION WHEN OTHERS THEN PRINT 'nearer'; END;`;
    expect(await session.output(script)).toEqual(['handler -1', 'resumed', 'nearer']);
  });

  test('an error in a handler goes outwards', async () => {
    const script =
      "DECLARE CONTINUE HANDLER FOR SQLEXCEPTION BEGIN PRINT 'once'; x := 1 / 0; END; IF 1 = 1 THEN y := 1 / 0; END IF; PRINT 'no';";
    expect(await run(script)).toMatchObject({ outcome: 'failed', out: ['once'] });
  });

  test('a declared handler can return from its routine, or raise a new error', async () => {
    const script = `CREATE FUNCTION f() RETURNS INT BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION RETURN -1; RETURN 1 / 0; END;
      PRINT f();
      BEGIN
        BEGIN DECLARE CONTINUE HANDLER FOR SQLEXCEPTION RESIGNAL SQLSTATE '22012' SET MESSAGE_TEXT = 'mine'; x := 1 / 0; PRINT 'no'; END;
      EXCEPTION WHEN OTHERS THEN PRINT SQLSTATE; END;`;
    expect(await output(script)).toEqual(['-1', '22012']);
  });

  test('onerror = stop runs no handler', async () => {
    const script =
      "SET hplsql.onerror = stop; BEGIN x := 1 / 0; EXCEPTION WHEN OTHERS THEN PRINT 'no'; END; PRINT 'no';";
    expect(await run(script)).toMatchObject({ outcome: 'failed', out: [] });
  });

  test('onerror = seterror goes on, reports the error, and lets QUIT stop', async () => {
    const { run, session } = openSession();
    const result = await run(
      "SET hplsql.onerror = seterror; DECLARE x INT := 1 / 0; PRINT x; IF SQLCODE <> 0 THEN QUIT 256; END IF; PRINT 'no';",
    );
    expect(result).toMatchObject({ outcome: 'failed', out: ['null'], notices: ['Ln:1 Division by zero.'] });
    expect(session.quitStatus).toBe(1);
  });

  test('a cancel ends a tight loop past any handler, and the session lives on', async () => {
    const session = openSession();
    const script = 'kept := 1; LOOP BEGIN LOOP NULL; END LOOP; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP;';
    expect(await session.run(script, { signal: AbortSignal.timeout(20) })).toMatchObject({
      outcome: 'cancelled',
      errors: [],
    });
    expect(await session.output('PRINT kept')).toEqual(['1']);
  });
});

describe('INCLUDE', () => {
  test('looks in the working directory, then beside the including file', async () => {
    const workingDirectory = folderWith({
      'lib/a.sql': 'INCLUDE b.sql\nINCLUDE c.sql',
      'lib/b.sql': "PRINT 'beside'",
      'lib/c.sql': "PRINT 'hidden'",
      'c.sql': Buffer.from("\ufeffPRINT 'é'\r\n", 'utf16le'),
    });
    expect(await output('INCLUDE lib/a.sql', { workingDirectory })).toEqual(['beside', 'é']);
  });

  test('of the running script fails before anything runs twice', async () => {
    const text = 'PRINT 1;\nINCLUDE main.sql';
    const workingDirectory = folderWith({ 'main.sql': text });
    const result = await openSession({ workingDirectory }).run(text, { file: path.join(workingDirectory, 'main.sql') });
    expect(result).toMatchObject({ out: ['1'], error: expect.stringContaining('cycle') });
  });

  test('shares the variables and handlers of the block that runs it', async () => {
    const workingDirectory = folderWith({
      'part.sql': "n := n + 1; DECLARE made INT := n; DECLARE EXIT HANDLER FOR SQLEXCEPTION PRINT 'handled';",
    });
    const script =
      'CREATE PROCEDURE p(n INT) BEGIN\nINCLUDE part.sql\nPRINT made + n; n := 1 / 0; END; p(1); PRINT made;';
    expect(await run(script, { workingDirectory })).toMatchObject({
      out: ['4', 'handled'],
      error: "identifier 'MADE' must be declared.",
    });
  });

  test.each([
    ['missing.sql', /found no file .*missing\.sql/],
    ['a.sql', /cycle: .*a\.sql -> .*b\.sql -> .*a\.sql/],
    ['broken.sql', /Syntax error at line 2.*\n {4}at .*broken\.sql:2/],
  ])('of %s fails', async (file, message) => {
    const workingDirectory = folderWith({
      'a.sql': 'INCLUDE b.sql',
      'b.sql': 'INCLUDE a.sql',
      'broken.sql': 'PRINT 1;\nIF',
    });
    expect(await run(`INCLUDE ${file}\nPRINT 2;`, { workingDirectory })).toMatchObject({
      out: [],
      error: expect.stringMatching(message),
    });
  });
});

describe('files and programs', () => {
  test('UTL_FILE writes UTF-8 and reads it back', async () => {
    const { output, folder } = openSession();
    const script = `DECLARE f UTL_FILE.FILE_TYPE := UTL_FILE.FOPEN('.', 'a.txt', 'w');
      UTL_FILE.PUT(f, 'é'); UTL_FILE.PUT_LINE(f, 1); UTL_FILE.FCLOSE(f);
      f := UTL_FILE.FOPEN('.', 'a.txt'); PRINT UTL_FILE.GET_LINE(f); PRINT UTL_FILE.GET_LINE(f);`;
    expect(await output(script)).toEqual(['é1', '']);
    expect(readFileSync(path.join(folder, 'a.txt'), 'utf8')).toBe('é1\n');
  });

  test('UTL_FILE refuses HDFS by name', async () => {
    expect((await run("UTL_FILE.FOPEN('hdfs:///tmp', 'a', 'w')")).error).toMatch(/hdfs:\/\/\/tmp is not a local path/);
  });

  test('HOST runs a program without a shell and sets HOSTCODE', async () => {
    const workingDirectory = folderWith({
      'echo.js': 'console.log(process.argv.slice(2).join()); process.exitCode = 4',
    });
    expect(await output("HOST 'node echo.js $HOME; *'; PRINT HOSTCODE;", { workingDirectory })).toEqual([
      '$HOME;,*',
      '4',
    ]);
  });

  test('a dry run shows SQL, and touches nothing', async () => {
    const sent = [];
    const { output, folder } = openSession({
      dryRun: true,
      profile: 'local',
      onSql: (...args) => void sent.push(args.slice(0, 3)),
    });
    await output(`n := 1; HOST 'no-such-program'; UTL_FILE.PUT_LINE(UTL_FILE.FOPEN('.', 'a', 'w'), 'x');
      SELECT a INTO b FROM t WHERE c = n; COPY t TO 'b.txt';`);
    expect(sent).toEqual([
      ['local', 'SELECT a FROM t WHERE c = 1', 2],
      ['local', 'SELECT * FROM t', 2],
    ]);
    expect(readdirSync(folder)).toEqual([]);
  });
});

test('a variable of an unknown type cuts no value', async () => {
  expect(await output('DECLARE total MONEY := 0; total := total + 2.5; PRINT total;')).toEqual(['2.5']);
});

test('RESIGNAL reaches a handler that is declared just before the block', async () => {
  const script = `DECLARE EXIT HANDLER FOR SQLEXCEPTION PRINT 'outer';
    BEGIN
      DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN PRINT 'inner'; RESIGNAL; END;
      PRINT 1 / 0;
    END;`;
  expect(await output(script)).toEqual(['inner', 'outer']);
});

test('a handler for an SQLSTATE is refused, and its body is not run', async () => {
  expect(await run("DECLARE CONTINUE HANDLER FOR SQLSTATE '02000' PRINT 'done';")).toMatchObject({
    out: [],
    error: expect.stringMatching(/cannot name an SQLSTATE/),
  });
});
