import type { Node, Script } from '../ast';
import { columnAssignment, dataChange, partition } from '../changes';
import { Grammar } from '../grammar';
import type { Parser, Syntax } from '../parser';
import { SHARED_RULES, sharedPrimitives } from '../primitives';
import { selectItem } from '../queries';
import { tableSource } from '../sources';
import { invalid, parseScript } from '../statements';
import { hplsqlPrimaries, pathOrExpression } from './expressions';
import { atBoundary, atSeparator, isAlias, isName, mayEndHere } from './keywords';
import { HPLSQL_RULES } from './rules';
import { atInsertDirectory, insertDirectory } from './sql';
import { hplsqlStatement } from './statements';

/** Keeps an optional last name from taking the start of the next statement. */
function sameLine(p: Parser): Node[] {
  if (p.startsLine()) p.expected("';'");
  return [];
}

function insert(p: Parser): Node {
  if (!p.at('INSERT')) p.expected('INSERT');
  return p.failure ? invalid(p) : atInsertDirectory(p) ? insertDirectory(p) : dataChange(p);
}

export const HPLSQL_SYNTAX: Syntax = {
  dialect: 'hplsql',
  grammar: new Grammar(() => ({
    rules: { ...SHARED_RULES, ...HPLSQL_RULES },
    primitives: {
      ...sharedPrimitives(),
      partition,
      sameLine,
      insert,
      assignment: columnAssignment,
      item: selectItem,
      source: tableSource,
      path: pathOrExpression,
      statement: hplsqlStatement,
    },
  })),
  isName,
  isAlias,
  primaries: hplsqlPrimaries(),
  tableSource: () => undefined,
  statement: hplsqlStatement,
  atBoundary,
  mayEndHere,
  atSeparator,
};

export function parseHplsql(text: string): Script {
  return parseScript(text, HPLSQL_SYNTAX);
}
