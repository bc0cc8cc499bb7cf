import type {
  AllocateCursor,
  Argument,
  AssociateLocators,
  CursorCommand,
  DeclareCursor,
  Expression,
  Fetch,
  Identifier,
  Query,
} from '../../syntax/ast';
import { keyOf, keyOfPath } from '../names';
import {
  claimCursor,
  closeCursor,
  Cursor,
  declaredQuery,
  fetchMany,
  fetchOne,
  findCursor,
  openCursor,
} from '../sql/cursors';
import { anything } from '../values/types';
import { joined, type Code } from './code';
import type { Compiler } from './compiler';
import { targets } from './declarations';
import { expression } from './expressions';
import { dynamicSql, sqlOf } from './sql';

function queryOrText(c: Compiler, node: Query | Expression, using: readonly Argument[] = []): Code {
  if (node.kind === 'query' || node.kind === 'subquery') return sqlOf(c, node.kind === 'query' ? node : node.query);
  return dynamicSql(c, node, using);
}

function cursorAt(c: Compiler, name: Identifier): Code {
  return c.js`${findCursor}(${c.runtime},${c.variable(keyOf(name))},${name.name},l)`;
}

/** The SQL of a declared cursor, with today's values of its variables. */
export function cursorQuery(c: Compiler, name: Identifier): Code {
  return c.settle(c.js`${declaredQuery}(${cursorAt(c, name)})`);
}

export function declareCursor(c: Compiler, node: DeclareCursor): Code {
  const { js } = c;
  const query = c.closure(node, () => js`return ${queryOrText(c, node.query)}`);
  const returnsTo = node.options.some((option) => option.startsWith('WITH RETURN')) ? c.routine?.key : undefined;
  return js`${c.trace(node, `DECLARE CURSOR ${node.name.name}`)}
    ${c.declare(keyOf(node.name))}.declare(${anything},new ${Cursor}(${node.name.name},${query},${returnsTo}));`;
}

export function open(c: Compiler, node: CursorCommand): Code {
  const { js } = c;
  const { cursor: name } = node;
  const sql = node.query ? queryOrText(c, node.query, node.using) : cursorQuery(c, name);
  const cursor = node.query ? js`${Cursor}.in(${c.assignable(keyOf(name))},${name.name})` : cursorAt(c, name);
  return js`${c.trace(node, 'OPEN')}${c.wait(js`${openCursor}(${c.runtime},${sql},${cursor},l)`)};`;
}

export function close(c: Compiler, node: CursorCommand): Code {
  return c.js`${c.trace(node, 'CLOSE')}${closeCursor}(${c.runtime},${c.variable(keyOf(node.cursor))});`;
}

export function fetch(c: Compiler, node: Fetch): Code {
  const { js } = c;
  const operands = js`${c.runtime},${cursorAt(c, node.cursor)},${targets(c, node.into)}`;
  const limit = node.limit && expression(c, node.limit);
  return js`${c.trace(node, 'FETCH')}${c.settle(node.bulk ? js`${fetchMany}(${operands},${limit})` : js`${fetchOne}(${operands},l,${c.expectsNotFound})`)};`;
}

export function allocate(c: Compiler, node: AllocateCursor): Code {
  const { js } = c;
  const cursor = node.procedure
    ? js`${claimCursor}(${c.runtime},${keyOfPath(node.procedure.parts)})`
    : cursorAt(c, node.locator as Identifier);
  return js`${c.trace(node, 'ALLOCATE CURSOR')}${c.declare(keyOf(node.name))}.declare(${anything},${cursor});`;
}

export function associate(c: Compiler, node: AssociateLocators): Code {
  const claim = c.js`${claimCursor}(${c.runtime},${keyOfPath(node.procedure.parts)})`;
  return joined([
    c.trace(node, 'ASSOCIATE LOCATOR'),
    ...node.locators.map((name) => c.js`${c.assignable(keyOf(name))}.set(${claim});`),
  ]);
}
