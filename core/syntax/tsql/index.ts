import type { Script } from '../ast';
import { window } from '../calls';
import { Grammar } from '../grammar';
import type { Syntax } from '../parser';
import { SHARED_RULES, sharedPrimitives } from '../primitives';
import { selectItem } from '../queries';
import { tableSource } from '../sources';
import { parseScript } from '../statements';
import { tableElements } from '../tables';
import { parameter, schemaElement } from './definitions';
import { tsqlPrimaries, tsqlTableSource } from './expressions';
import { atBoundary, isAlias, isName, mayEndHere } from './keywords';
import { TSQL_RULES } from './rules';
import { tsqlStatement } from './statements';

export const TSQL_SYNTAX: Syntax = {
  dialect: 'tsql',
  grammar: new Grammar(() => ({
    rules: { ...SHARED_RULES, ...TSQL_RULES },
    primitives: {
      ...sharedPrimitives(),
      window,
      parameter,
      schemaElement,
      selectItem,
      source: tableSource,
      elements: tableElements,
    },
  })),
  isName,
  isAlias,
  primaries: tsqlPrimaries(),
  tableSource: tsqlTableSource,
  statement: tsqlStatement,
  atBoundary,
  mayEndHere,
  atSeparator: (p) => p.value === ';',
};

export function parseTsql(text: string): Script {
  return parseScript(text, TSQL_SYNTAX);
}
