/** The places where an HPL/SQL variable is read inside SQL. */
import { walk, type Node } from '../../syntax';
import type { Context } from '../context';
import type { Use } from '../model/bindings';
import { sameName } from '../model/names';
import { firstFrom } from '../model/spans';
import { findColumn, Tables } from '../tables';

interface VariableInSql {
  use: Use;
  parent: Node;
  /** The column of the same name, if the statement's tables are known to have one. */
  column: ReturnType<typeof findColumn>;
}

const HAS_TABLES = new Set(['query', 'select', 'commonTable', 'insert', 'update', 'delete', 'merge']);

/** A bare name after RETURNING, or in MySQL's `VALUES(name)`, is always the column. */
function isColumnPlace(node: Node, parent: Node): boolean {
  if (node.kind === 'functionCall') return sameName(node.name.parts[0]?.name, 'VALUES');
  const value = node.kind === 'selectItem' ? node.expression : node;
  return parent.kind === 'clause' && parent.name.startsWith('RETURNING') && value.kind === 'reference';
}

export function variablesInSql(context: Context): VariableInSql[] {
  const { script, bindings } = context.file;
  const uses = bindings.uses.filter(({ local, place, writes }) => local && place === 'sql' && !writes);
  const tables = new Tables(context);
  const found: VariableInSql[] = [];
  const columns = new Map<string, VariableInSql['column']>();
  let around: Node[] = [];
  walk(script.statements, (node, parent) => {
    const use = uses[firstFrom(uses, node.start)];
    if (!use || use.start >= node.end) return false;
    if (parent && isColumnPlace(node, parent)) return false;
    const path = around.filter(({ end }) => end > node.start);
    around = HAS_TABLES.has(node.kind) ? [...path, node] : path;
    if (node === use.node && node.kind === 'reference' && node.parts.length === 1) {
      const key = `${path.length} ${path.at(-1)?.start} ${use.local!.start}`;
      if (!columns.has(key)) columns.set(key, findColumn(tables.sourcesAlong(path, node.start), node.parts));
      found.push({ use, parent: parent!, column: columns.get(key) });
    }
    return true;
  });
  return found;
}
