import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OFTEN } from '../../core/hplsql/compiler/compiler';
import { folderWith, openSession, output, run } from './support';

/* Code that runs often is compiled into another form, which must mean the same. */

const pick = fc.constantFrom;
const EDGES = [0, 1, 2, 3, 7, 46341, 999999999, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 2 ** 53 - 1, 2n ** 53n, 2n ** 63n - 1n];
const value = fc.oneof(
  { weight: 8, arbitrary: fc.tuple(pick('', '-'), pick(...EDGES)).map((parts) => parts.join('')) },
  pick('NULL', '2.5', '1e0', "'4'", "DATE '2024-02-28'"),
);
const binary = (operand, operators) =>
  fc
    .tuple(operand, pick(...operators), operand)
    .map(([a, op, b]) => (op === 'MOD' ? `MOD(${a}, ${b})` : `(${a} ${op} ${b})`));
const arithmetic = (depth) =>
  depth === 0
    ? fc.oneof(pick('a', 'b', 'c'), pick(...EDGES).map(String))
    : fc.oneof(
        arithmetic(0),
        binary(arithmetic(depth - 1), ['+', '-', '*', '/', 'MOD']),
        binary(arithmetic(0), ['/', 'MOD']),
      );
const expression = fc.oneof(arithmetic(3), binary(arithmetic(2), ['=', '<>', '<', '<=', '>', '>=']));

const textValue = pick("''", "' Ab c '", "'a$&aa'", "'ß\u00a0'", 'NULL', '120', "DATE '2024-02-28'");
const literal = pick("''", "'a'", "'$&'", "'2'", '0', '1', '2', '9', '-1', 'NULL', '1.5', 'b');
const textCall = (subject) =>
  fc
    .oneof(
      fc.tuple(pick('LENGTH', 'UPPER', 'LOWER', 'TRIM'), subject),
      fc.tuple(pick('INSTR', 'SUBSTR'), subject, literal),
      fc.tuple(pick('INSTR', 'SUBSTR', 'REPLACE'), subject, literal, literal),
    )
    .map(([name, ...args]) => `${name}(${args.join(', ')})`);

test.each([
  ['arithmetic', value, expression],
  ['a function of text', textValue, textCall(fc.oneof(pick('a'), textCall(pick('c'))))],
])('%s gives in a loop what it gives alone', async (_, value, expression) => {
  const session = openSession();
  const outcome = async (script) => {
    const { out, error } = await session.run(script);
    return { out, error };
  };
  await fc.assert(
    fc.asyncProperty(value, value, value, expression, async (a, b, c, text) => {
      const start = `DECLARE a ANYTHING := ${a}; DECLARE b ANYTHING := ${b}; DECLARE c ANYTHING := ${c};`;
      expect(await outcome(`${start} LOOP PRINT ${text}; EXIT; END LOOP;`)).toEqual(
        await outcome(`${start} PRINT ${text};`),
      );
    }),
    { seed: 4, numRuns: 2000 },
  );
});

test('a routine that is called often keeps its defaults, conversions and OUT parameters', async () => {
  const lines = await output(`CREATE PROCEDURE p(IN n INT, OUT shown VARCHAR(3), IN half INT DEFAULT n / 2) BEGIN
      DECLARE sum INT := n + half + 0.9;
      shown := sum || 'xyz';
    END;
    DECLARE s STRING;
    FOR i IN 1..${2 * OFTEN} LOOP CALL p('10', s); PRINT s; END LOOP;`);
  expect(lines).toEqual(Array(2 * OFTEN).fill('15x'));
});

test.each([
  ['only read', 'RETURN n + 1;'],
  ['assigned after it is read', 'DECLARE was INT; FOR j IN 1..2 LOOP was := n; n := n + 1.5; END LOOP; RETURN was;'],
  ['declared again', "IF n > 0 THEN n := n + 1; END IF; DECLARE n STRING := n || ''; RETURN n;"],
  ['hidden by a loop', 'FOR n IN 1..3 LOOP NULL; END LOOP; RETURN n + 1;'],
  ['an OUT argument', 'CALL raise_by_one(n); RETURN n;'],
  ['read by a handler', 'DECLARE EXIT HANDLER FOR SQLEXCEPTION RETURN n + 1; RETURN 1 / 0;'],
  ['passed on among other calls', 'RETURN sum_of(sum_of(n, 0), sum_of(0, 1));'],
])('a parameter that is %s means the same once its routine is called often', async (_, body) => {
  const lines = await output(`CREATE PROCEDURE raise_by_one(INOUT k INT) BEGIN k := k + 1; END;
    CREATE FUNCTION sum_of(a INT, b INT) RETURNS INT BEGIN RETURN a + b; END;
    CREATE FUNCTION f(n INT) RETURNS INT BEGIN ${body} END;
    FOR i IN 1..${2 * OFTEN} LOOP PRINT f('6'); END LOOP;`);
  expect(lines).toEqual(Array(2 * OFTEN).fill('7'));
});

test('a file that a routine includes sees its parameters however often it is called', async () => {
  const workingDirectory = folderWith({ 'show.sql': 'PRINT n;' });
  const lines = await output(
    `CREATE PROCEDURE p(n INT) BEGIN INCLUDE show.sql; END; FOR i IN 1..${2 * OFTEN} LOOP CALL p(i); END LOOP;`,
    { workingDirectory },
  );
  expect(lines).toEqual(Array.from({ length: 2 * OFTEN }, (_, index) => `${index + 1}`));
});

test('a call in a loop follows a routine that is defined again, or dropped', async () => {
  const { out, error } = await run(`CREATE FUNCTION f() RETURNS INT BEGIN RETURN 1; END;
    DECLARE sum INT := 0;
    FOR i IN 1..300 LOOP
      sum := sum + f();
      IF i = 100 THEN CREATE OR REPLACE FUNCTION f() RETURNS INT BEGIN RETURN 1000; END; END IF;
      IF i = 200 THEN PRINT sum; DROP FUNCTION f; END IF;
    END LOOP;`);
  expect(out).toEqual(['100100']);
  expect(error).toMatch(/'F' must be declared/);
});

test('a call in a loop fills the OUT parameter that a new definition has', async () => {
  const lines = await output(`CREATE PROCEDURE p(n INT) BEGIN NULL; END;
    DECLARE got INT := 0;
    FOR i IN 1..101 LOOP
      CALL p(got);
      IF i = 100 THEN CREATE OR REPLACE PROCEDURE p(OUT n INT) BEGIN n := 7; END; END IF;
    END LOOP;
    PRINT got;`);
  expect(lines).toEqual(['7']);
});

test('a routine that was called often goes on after a failure once a later script asks for that', async () => {
  const session = openSession();
  await session.output(`CREATE FUNCTION inverse(n INT) RETURNS INT BEGIN DECLARE r INT := -1; r := 10 / n; RETURN r; END;
    CREATE FUNCTION outer_call(n INT) RETURNS INT BEGIN RETURN inverse(n); END;
    FOR i IN 1..${2 * OFTEN} LOOP x := outer_call(i); END LOOP;`);
  expect(await session.output('DECLARE CONTINUE HANDLER FOR SQLEXCEPTION NULL; PRINT outer_call(0);')).toEqual(['-1']);
});

test('routines of one pattern keep their own numbers and lines', async () => {
  const routine = (name, divisor) => `CREATE FUNCTION ${name}(n INT) RETURNS INT BEGIN\nRETURN n / ${divisor};\nEND;\n`;
  const { out, errors } = await run(
    `${routine('f', 2)}${routine('g', 3)}${routine('h', 0)}PRINT f(12); PRINT g(12); PRINT h(12);`,
  );
  expect(out).toEqual(['6', '4']);
  expect(errors[0]?.line).toBe(8);
});
