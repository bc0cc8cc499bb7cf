/** The constructs that Apache's grammar lacks. */
import { tokenBefore, type Command, type FunctionCall, type Node } from '../../../syntax';
import { isPartitionFunction } from '../../../hplsql/builtins/partitions';
import { wordSet } from '../../../syntax/words';
import { textOf } from '../../model/spans';
import type { Site } from './site';

export const AGGREGATES = wordSet('AVG COUNT COUNT_BIG MAX MIN STDEV SUM VAR VARIANCE');
const WINDOW_FUNCTIONS = wordSet('CUME_DIST DENSE_RANK FIRST_VALUE LAG LAST_VALUE LEAD RANK ROW_NUMBER');

const UNKNOWN_CLAUSES = new RegExp(
  '^(?:(?:PARTITIONED|CLUSTERED|SKEWED|STORED|CLUSTER|DISTRIBUTE|SORT) BY(?! HASH)|TBLPROPERTIES|TABLESAMPLE|GROUPING SETS|' +
    'WITH (?:ROLLUP|CUBE)|PURGE|CASCADE|ROW FORMAT SERDE|STORED AS INPUTFORMAT|' +
    'IGNORE|ON DUPLICATE|ON CONFLICT|RETURNING|LIMIT|->|(?:REPLACE|ILIKE|::|INTERVAL)$)',
);
const KNOWN_COMMANDS =
  /^(?:GRANT|COLLECT|SET\s+QUERY_BAND|ALTER\s+TABLE\s+\S+\s+ADD\s+(?:CONSTRAINT|PRIMARY|FOREIGN|DEFAULT))\b|^DESC\w*\s+(?:TABLE\s+)?\S+$/i;

/** What to call the construct that a node is, if Apache cannot read it. */
export function unknownToApache(node: Node, parent: Node | undefined, site: Site): string | undefined {
  return inStatement(node, parent, site) || inQuery(node, site) || inExpression(node, parent) || undefined;
}

function inStatement(node: Node, parent: Node | undefined, site: Site): string | false | undefined {
  const isOld = site.version === 3;
  switch (node.kind) {
    case 'partition':
      return 'a PARTITION clause';
    case 'createView':
      return 'CREATE VIEW';
    case 'createTable': {
      const [modifier] = node.modifiers;
      const isBare = modifier === 'TEMPORARY' && /^CREATE/i.test(textOf(site.script, node));
      return (isBare || node.modifiers.includes('EXTERNAL')) && `CREATE ${node.modifiers.join(' ')} TABLE`;
    }
    case 'insert':
      return node.with && 'WITH before INSERT';
    case 'command':
      return unknownCommand(node, site);
    case 'clause':
      if (parent?.kind === 'columnDefinition') return node.name === 'COMMENT' && "a column's COMMENT";
      return (
        (UNKNOWN_CLAUSES.test(node.name) || (node.name === 'LOCATION' && parent?.kind === 'createTable')) && node.name
      );
    case 'dataType':
      return node.members && `${node.name}<...>`;
    case 'drop':
      return (
        (node.type === 'VIEW' || (isOld && /^(?:PROCEDURE|FUNCTION|PACKAGE)/.test(node.type))) && `DROP ${node.type}`
      );
    case 'signal':
      return node.keyword === 'RAISE' && node.condition && 'RAISE with a name';
    case 'forQuery':
      return node.query.kind === 'identifier' && 'a FOR loop over a declared cursor';
    case 'declareType':
      return isOld && 'collection types';
    case 'into':
    case 'fetch':
      return isOld && node.bulk && 'BULK COLLECT';
    default:
      return undefined;
  }
}

function unknownCommand(node: Command, { script }: Site): string | false {
  return !KNOWN_COMMANDS.test(textOf(script, node)) && `this ${node.name} statement`;
}

function inQuery(node: Node, { script: { tokens } }: Site): string | false | undefined {
  switch (node.kind) {
    case 'lateralView':
      return 'LATERAL VIEW';
    case 'join':
      return /^(?:CROSS|LEFT SEMI|LEFT ANTI)$/.test(node.type) ? `${node.type} JOIN` : !node.on && 'a JOIN without ON';
    case 'setOperation':
      return tokens.values[tokenBefore(tokens, node.right.start)] === 'DISTINCT' && `${node.operator} DISTINCT`;
    case 'query':
      return node.offset && 'a LIMIT with an offset';
    case 'orderItem':
      return node.nulls && `NULLS ${node.nulls}`;
    case 'window':
      return node.frame && 'a window frame';
    default:
      return undefined;
  }
}

function inExpression(node: Node, parent: Node | undefined): string | false | undefined {
  switch (node.kind) {
    case 'binary':
      if (/^(?:%|DIV|<=>|[&|^])$/.test(node.operator)) return `the operator ${node.operator}`;
      return isValuePlace(parent) && isCondition(node) && 'a condition as a value';
    case 'between':
      return node.negated && 'NOT BETWEEN';
    case 'subscript':
      return 'a subscript';
    case 'is':
      return node.test !== 'NULL' && `IS ${node.test}`;
    case 'unary':
      return node.operator === '-' && node.operand.kind === 'parenthesized' && 'a minus before parentheses';
    case 'interval':
      return !/^(?:DAY|SECOND|MICROSECOND)$/.test(node.unit) && `an interval in ${node.unit.toLowerCase()}s`;
    case 'functionCall':
      return inCall(node);
    default:
      return undefined;
  }
}

function inCall({ name: { parts }, args, over, distinct }: FunctionCall): string | false {
  const name = parts[0]!.name.toUpperCase();
  if (over && !AGGREGATES.has(name) && !WINDOW_FUNCTIONS.has(name)) return `${name} as a window function`;
  if (distinct && (args.length > 1 || !AGGREGATES.has(name))) return `this use of DISTINCT in ${name}`;
  return (
    !isPartitionFunction(name) &&
    args.some(({ value }) => isCondition(value)) &&
    `a condition as an argument of ${name}`
  );
}

function isValuePlace(parent: Node | undefined): boolean {
  return /^(?:selectItem|assignment|declaration|print|return)$/.test(parent?.kind ?? '');
}

function isCondition(node: Node): boolean {
  return node.kind === 'binary'
    ? /^(?:[<>=]+|AND|OR)$/.test(node.operator)
    : /^(?:is|in|like|between)$/.test(node.kind);
}
