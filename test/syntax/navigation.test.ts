import { expect, it } from 'vitest';
import { LineMap, parse, pathAt, statementAt, tokenBefore, walk } from '../../core/syntax';

it('maps offsets and positions across every kind of line end', () => {
  const lines = new LineMap('a\r\nbc\rd\ne');
  expect([0, 4, 6, 9].map((offset) => Object.values(lines.positionAt(offset)))).toEqual([
    [0, 0],
    [1, 1],
    [2, 0],
    [3, 1],
  ]);
  expect(lines.offsetAt({ line: 1, character: 1 })).toBe(4);
  expect([0, 1, 2, 3].map((line) => lines.offsetAt({ line, character: 99 }))).toEqual([1, 5, 7, 9]);
  expect(lines.offsetAt({ line: 9, character: 0 })).toBe(9);
});

it('finds the whole statement at an offset', () => {
  const text = '  PRINT 1; -- note\n\nIF 1 = 0\n  DELETE t\nGO';
  const script = parse(text, 'tsql');
  const kindAt = (offset: number) => statementAt(script, offset)?.kind;
  expect([0, 14, 19, text.indexOf('DELETE'), text.length].map(kindAt)).toEqual([
    'print',
    'print',
    undefined,
    'if',
    undefined,
  ]);
});

it('gives the path to an offset, and the token before it', () => {
  const script = parse('EXEC p @a = @b', 'tsql');
  expect(pathAt(script, 13).map((node) => node.kind)).toEqual(['call', 'argument', 'variable']);
  expect(script.tokens.values[tokenBefore(script.tokens, 12)]).toBe('=');
});

it('walks in source order, and skips on request', () => {
  const names: string[] = [];
  walk(
    parse('WITH a AS (SELECT b) UPDATE c SET d = CONVERT(e, f) WHERE g IN (SELECT h)', 'tsql').statements,
    (node) => {
      if (node.kind === 'identifier') names.push(node.name);
      return node.kind !== 'in';
    },
  );
  expect(names.join('')).toBe('abcdef');
});
