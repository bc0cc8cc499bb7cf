import { expect, it } from 'vitest';
import type { TreeItem } from 'vscode';
import { updateRows } from '../../client/ui/update-rows';

type Row = TreeItem & { item?: { attempts: number } };

const click = (executionId: string) => ({ title: 'Show', command: 'show', arguments: [{ executionId }] });
const row = (id: string, more?: Partial<Row>): Row => ({ id, label: id, iconPath: { id: 'pass' }, ...more });

it('redraws no row that looks the same, and still gives it what commands need', () => {
  const drawn = [row('a', { command: click('1'), item: { attempts: 1 } }), row('b', { item: { attempts: 1 } })];
  const fresh = [row('a', { command: click('1'), item: { attempts: 2 } }), row('b')];
  expect(updateRows(drawn, fresh)).toEqual(new Set());
  expect(drawn.map(({ item }) => item)).toEqual([{ attempts: 2 }, undefined]);
});

it.each<Partial<Row>>([
  { label: 'renamed' },
  { description: 'Failed' },
  { tooltip: 'Failed' },
  { iconPath: { id: 'error' } },
  { contextValue: 'execution.failed' },
  { command: click('2') },
  { command: undefined },
])('redraws only the row that got %o, as the object that VS Code knows', (change) => {
  const drawn = [row('a'), row('b', { command: click('1') })];
  const fresh = [row('a'), row('b', { command: click('1'), ...change })];
  expect([...updateRows(drawn, fresh)!].map((each) => drawn.indexOf(each))).toEqual([1]);
  expect(drawn).toEqual(fresh);
});

it.each([
  ['one more', [row('a'), row('b'), row('c')]],
  ['one fewer', [row('a')]],
  ['another order', [row('b'), row('a')]],
  ['a row that can now be opened', [row('a', { label: 'new' }), row('b', { collapsibleState: 1 })]],
  ['a row of another class', [row('a'), Object.assign(new (class Note {})(), row('b'))]],
])('leaves a list with %s to be drawn whole', (_, fresh) => {
  const drawn = [row('a'), row('b')];
  expect(updateRows(drawn, fresh)).toBeUndefined();
  expect(drawn).toEqual([row('a'), row('b')]);
});
