import type { Expression, Span } from '../../syntax/ast';
import { isPartitionFunction, partitionFunction } from '../builtins/partitions';
import { BUILT_INS, type BuiltIn } from '../builtins/signatures';
import { instr, length, lower, replace, substring, trim, trimmedLength, upper } from '../builtins/text';
import { fromUnixTime, now, parseTimestamp, timestampIso } from '../builtins/time';
import { concat, remainder } from '../values/arithmetic';
import { same } from '../values/logic';
import { toDay, toText } from '../values/types';
import type { Value } from '../values/value';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';
import { expression, firstOf, list, valueOrName } from './expressions';
import { withTextShortCut } from './text-short-cuts';

const byName = new Map(BUILT_INS.map((builtIn) => [builtIn.name, builtIn]));

export function findBuiltIn(key: string): BuiltIn | undefined {
  return byName.get(key);
}

export function takesCount({ parameters = [] }: BuiltIn, count: number): boolean {
  if (count === parameters.length) return true;
  const least = parameters.filter((name) => !/[?.]$/.test(name)).length;
  const repeats = parameters.some((name) => name.endsWith('...'));
  return repeats ? count >= Math.max(least, 1) : count >= least && count <= parameters.length;
}

const PLAIN: Record<string, (...values: Value[]) => Value> = {
  CHAR: toText,
  CONCAT: (...values) => values.reduce(concat, null),
  INSTR: instr,
  LEN: trimmedLength,
  LENGTH: length,
  LOWER: lower,
  REPLACE: replace,
  SUBSTR: substring,
  SUBSTRING: substring,
  TO_CHAR: toText,
  TRIM: trim,
  UPPER: upper,
  CURRENT_DATE: () => now().day,
  CURRENT_TIMESTAMP: now,
  CURRENT_TIME_MILLIS: Date.now,
  DATE: toDay,
  FROM_UNIXTIME: fromUnixTime,
  NOW: now,
  SYSDATE: now,
  TIMESTAMP_ISO: timestampIso,
  TO_TIMESTAMP: parseTimestamp,
  UNIX_TIMESTAMP: () => Math.floor(Date.now() / 1000),
  MOD: remainder,
};

async function userName(): Promise<string> {
  return (await import('node:os')).userInfo().username;
}

function decode(c: Compiler, [subject, ...rest]: Code[]): Code {
  const held = c.temporary();
  const branches: [Code, Code][] = [];
  for (let i = 0; i + 1 < rest.length; i += 2) branches.push([c.js`${same}(${held},${rest[i]})`, rest[i + 1] as Code]);
  return c.js`(${held}=${subject},${firstOf(c, branches, rest.length % 2 === 1 ? rest.at(-1) : undefined)})`;
}

function partitionCall(c: Compiler, node: Span, name: string, [table, ...rest]: readonly Expression[]): Code {
  const { js } = c;
  const others: Code[] = [];
  const filters: Code[] = [];
  for (const part of rest) {
    if (part.kind !== 'binary' || part.operator !== '=') others.push(valueOrName(c, part));
    else filters.push(js`[${c.source.textOf(part.left)},${expression(c, part.right)}]`);
  }
  return c.wait(js`${partitionFunction}(${c.runtime},{name:${name},line:${c.source.lineOf(node)},
    table:${valueOrName(c, table as Expression)},others:[${joined(others, ',')}],filters:[${joined(filters, ',')}]})`);
}

export function builtInCall(c: Compiler, node: Span, builtIn: BuiltIn, args: readonly Expression[]): Code {
  const { js, runtime } = c;
  const { name, parameters = [] } = builtIn;
  if (!takesCount(builtIn, args.length)) {
    return c.refuse(`wrong number of arguments in call to '${name}'. It is ${name}(${parameters.join(', ')}).`);
  }
  const plain = PLAIN[name];
  if (plain) return (c.isHot ? withTextShortCut(c, plain, args) : undefined) ?? js`${plain}(${list(c, args)})`;
  if (isPartitionFunction(name)) return partitionCall(c, node, name, args);
  const values = args.map((argument) => expression(c, argument));
  const [first, second, third] = values;
  switch (name) {
    case 'COALESCE':
    case 'NVL':
      return js`(${joined(values, '??')})`;
    case 'NVL2':
      return js`(${first}!==null?${second}:${third})`;
    case 'DECODE':
      return decode(c, values);
    case 'CURRENT_USER':
    case 'USER':
      return c.wait(js`${userName}()`);
    case 'DBMS_OUTPUT.PUT_LINE':
      return js`(${c.settle(js`${runtime}.print(${first ?? ''})`)},null)`;
    case 'UTL_FILE.FOPEN':
      return js`${runtime.files}.open(${joined(values, ',')})`;
    case 'UTL_FILE.GET_LINE':
      return js`${runtime.files}.readLine(${first})`;
    case 'UTL_FILE.PUT':
    case 'UTL_FILE.PUT_LINE':
      return js`${runtime.files}.write(${first},${second},${name.endsWith('LINE') ? '\n' : ''})`;
    case 'UTL_FILE.FCLOSE':
      return js`${runtime.files}.close(${first})`;
    default:
      throw new Error(`${name} has no implementation.`);
  }
}
