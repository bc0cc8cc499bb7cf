import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { Cell, ColumnKind } from '../../core/databases/connection';
import { clipboardText, EXPORTERS } from '../../core/run/results/formats';
import { ResultStore } from '../../core/run/results/store';

function storeWith(columns: [string, ColumnKind][], rows: Cell[][], limits?) {
  const store = new ResultStore(limits);
  onTestFinished(() => store.close());
  store.add({ kind: 'columns', columns: columns.map(([name, kind]) => ({ name, kind, type: kind })) });
  store.add({ kind: 'rows', rows });
  return store;
}

async function exported(store: ResultStore, format: 'csv' | 'json', view = {}) {
  let text = '';
  for await (const piece of EXPORTERS[format](await store.view({ table: 0, ...view }))) text += piece;
  return text;
}

describe('the store', () => {
  it('gives back any stretch of any rows, also while more arrive', async () => {
    const cell = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 60 }),
      fc.constantFrom('\n', '\ud800', null, true),
      fc.integer(),
    );
    const chunks = fc.sample(fc.array(fc.tuple(cell, cell), { maxLength: 900, size: 'max' }), { seed: 1, numRuns: 20 });
    const store = storeWith(
      [
        ['a', 'text'],
        ['b', 'text'],
      ],
      [],
    );
    const all: Cell[][] = [];
    for (const rows of chunks) {
      store.add({ kind: 'rows', rows });
      store.add({ kind: 'message', text: 'between' });
      all.push(...rows);
      const from = all.length >> 1;
      expect((await store.page({ table: 0 }, from, 5000)).rows).toEqual(all.slice(from, from + 5000));
    }
  });

  it('keeps result sets apart, empty ones too', async () => {
    const store = storeWith([['a', 'integer']], []);
    store.add({ kind: 'columns', columns: [{ name: 'b', kind: 'integer', type: 'int' }] });
    store.add({ kind: 'rows', rows: [[1]] });
    expect(await store.page({ table: 0 }, 0, 9)).toMatchObject({ columns: [{ name: 'a' }], total: 0, rows: [] });
    expect(await store.page({ table: 1 }, 0, 9)).toMatchObject({ columns: [{ name: 'b' }], total: 1, rows: [[1]] });
  });

  it('shortens long text on the page only', async () => {
    const long = `${'x'.repeat(100_000)}end`;
    const store = storeWith([['a', 'text']], [[long], ['other']]);
    expect((await store.page({ table: 0, filter: 'END' }, 0, 9)).rows).toEqual([[`${'x'.repeat(256)}…`]]);
    expect(await store.cell({ table: 0 }, 0, 0)).toBe(long);
  });

  it('says what it did not keep', () => {
    const store = storeWith([['a', 'integer']], [[1], [2], [3], [4], [5]], { tables: 1, rows: 3, bytes: 2 ** 30 });
    store.add({ kind: 'columns', columns: [] });
    store.add({ kind: 'rows', rows: [[6]] });
    for (const text of ['kept', 'lost', 'lost too']) store.add({ kind: 'message', text });
    store.add({ kind: 'error', text: 'always kept' });
    expect(store.progress().tables).toEqual([{ rows: 3, dropped: 2 }]);
    expect(store.messages(0).messages.map(({ text }) => text.split(':')[0])).toEqual([
      'Further rows are counted but not kept',
      'Only the first 1 result sets are kept.',
      'kept',
      'Further messages are not kept, except errors',
      'always kept',
    ]);
  });

  it('shows the latest messages, and saves them all', () => {
    const store = storeWith([], []);
    for (let i = 0; i < 5000; i++) store.add({ kind: 'message', text: `m${i}` });
    const { from, messages } = store.messages(10);
    expect([from, messages.length, messages.at(-1)!.text]).toEqual([3000, 2000, 'm4999']);
    expect([...store.messageText()].join('').split('\n')).toHaveLength(5001);
  });

  it('saves no terminal escape among the messages', () => {
    const store = storeWith([], []);
    store.add({ kind: 'message', text: 'a\x1b[2J\tb\r\nc' });
    expect([...store.messageText()].join('')).toBe('a\ufffd[2J\tb\nc\n');
  });
});

describe('sorting', () => {
  it.each<[ColumnKind, Cell[]]>([
    ['integer', [null, '-9007199254740993', -2, 9, 10, '9007199254740992', '9007199254740993']],
    ['decimal', ['-10.5', '0.10000000000000000001', '0.10000000000000000002', '9.99', '10.00']],
    ['float', ['-Infinity', -1e300, 1e-7, 2, 'Infinity']],
    ['timestamp', ['2024-01-01 10:00:00.1 +05:00', '2024-01-01 05:00:00.2 +00:00', '2024-01-01 01:00:00.0 -08:00']],
    ['text', [null, '', '10', '9', 'a', 'B', 'é', 'z']],
    ['boolean', [null, false, true]],
  ])('orders %s by value', async (kind, ordered) => {
    const store = storeWith(
      [['a', kind]],
      ordered.toReversed().map((cell) => [cell]),
    );
    const sorted = async (descending) =>
      (await store.page({ table: 0, sort: { column: 0, descending } }, 0, 99)).rows.flat();
    expect(await sorted(false)).toEqual(ordered);
    expect(await sorted(true)).toEqual(ordered.toReversed());
  });

  it.each([false, true])('orders more than memory holds, and stably; descending: %s', async (descending) => {
    const rows = Array.from({ length: 2500 }, (_, i) => [
      i,
      i % 11 ? `${'x'.repeat(9000)}${1000 + ((i * 7919) % 701)}` : null,
    ]);
    const store = storeWith(
      [
        ['n', 'integer'],
        ['t', 'text'],
      ],
      rows,
    );
    const rank = ([, text]: Cell[]) => Number(String(text).slice(9000)) * (descending ? -1 : 1);
    const page = await store.page({ table: 0, sort: { column: 1, descending } }, 0, rows.length);
    expect(page.rows.map(([n]) => n)).toEqual(rows.toSorted((a, b) => rank(a) - rank(b)).map(([n]) => n));
  });

  it('gives way to a newer order, and sorts no rows', async () => {
    const store = storeWith([['a', 'text']], [['b'], ['a']]);
    const sort = { column: 0, descending: false };
    const [old, empty] = [store.page({ table: 0, sort }, 0, 9), store.page({ table: 0, sort, filter: 'c' }, 0, 9)];
    await expect(old).rejects.toThrow('has changed');
    expect(await empty).toMatchObject({ total: 0, rows: [] });
  });

  it('is stable, and works with a filter and in an export', async () => {
    const store = storeWith(
      [
        ['n', 'integer'],
        ['t', 'text'],
      ],
      [
        [2, 'Ab'],
        [1, 'ac'],
        [3, 'x'],
        [1, 'aa'],
      ],
    );
    expect(await exported(store, 'csv', { filter: 'a', sort: { column: 0, descending: false } })).toBe(
      '\ufeffn,t\r\n1,ac\r\n1,aa\r\n2,Ab\r\n',
    );
  });
});

describe('formats', () => {
  const awkward = () =>
    storeWith(
      [
        ['=name', 'text'],
        ['amount', 'decimal'],
      ],
      [
        [null, '-1.50'],
        ['', null],
        ['=1+1', '0'],
        ['-5', '1'],
        [' @x', '2'],
        ['a,"b"\nc', '3'],
        ['x;=1', '4'],
      ],
    );

  it('CSV tells NULL from empty text, and keeps formulas from running', async () => {
    expect((await exported(awkward(), 'csv')).split('\r\n')).toEqual([
      "\ufeff'=name,amount",
      ',-1.50',
      '"",',
      "'=1+1,0",
      "'-5,1",
      "' @x,2",
      '"a,""b""\nc",3',
      `"x;'=1",4`,
      '',
    ]);
  });

  it('JSON is exact, and loses no column to a shared name', async () => {
    const names: [string, ColumnKind][] = [
      ['a', 'text'],
      ['a', 'integer'],
      ['a_2', 'text'],
      ['', 'text'],
    ];
    const store = storeWith(names, [['=1', '9007199254740993', null, '']]);
    expect(JSON.parse(await exported(store, 'json'))).toEqual([
      { a: '=1', a_3: '9007199254740993', a_2: null, column4: '' },
    ]);
    expect(JSON.parse(await exported(store, 'json', { filter: 'nothing' }))).toEqual([]);
  });

  it('a copied range is safe to paste, and a single cell is exact', async () => {
    const rows = await awkward().view({ table: 0 });
    expect(await clipboardText(rows, { top: 0, bottom: 2, left: 0, right: 1 }, true)).toBe(
      "'=name\tamount\nNULL\t-1.50\n\tNULL\n'=1+1\t0",
    );
    expect(await clipboardText(rows, { top: 5, bottom: 5, left: 0, right: 0 }, false)).toBe('a,"b"\nc');
  });

  it('no text, in a cell or a name, starts a formula or a tag or leaves its field', async () => {
    const unit = fc.constantFrom('=', '+', '-', '@', '＝', '"', ',', ';', '\t', '\r', '\n', ' ', 'a', '1', '<table>');
    const texts = fc.sample(fc.string({ unit, minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 3000 });
    const [names, ...rows] = texts.map((text) => [text, text]);
    const store = storeWith(
      names.map((name) => [name, 'text']),
      rows,
    );
    const [csv, json] = [(await exported(store, 'csv')).slice(1), await exported(store, 'json')];
    const copied = await clipboardText(
      await store.view({ table: 0 }),
      { top: 0, bottom: 9999, left: 0, right: 1 },
      true,
    );
    // As a spreadsheet reads it: a quote counts only at the start of a field.
    const fields = (text: string, separator: string) =>
      [...text.matchAll(new RegExp(`(?:"((?:[^"]|"")*)")?([^${separator}\r\n]*)(?:${separator}|\r\n|\r|\n)`, 'g'))].map(
        ([, quoted = '', rest]) => quoted.replaceAll('""', '"') + rest,
      );
    for (const read of [fields(csv, ','), fields(`${copied}\n`, '\t')]) {
      expect(read.map((field) => field.replaceAll("'", ''))).toEqual([names, ...rows].flat());
      expect(read.filter((field) => /^\s*[=+\-@＝]/.test(field))).toEqual([]);
    }
    expect(fields(csv, ';').filter((field) => /^ *([=@＝]|[+-]a)/.test(field))).toEqual([]);
    expect(copied.replace(/(?<=^|[\t\n])"(?:[^"]|"")*"/g, 'quoted')).not.toMatch(/(^|[\t\n]) *</);
    expect(JSON.parse(json).map(Object.values)).toEqual(rows);
  });

  it('a bit is 1 or 0, as in the grid', async () => {
    const store = storeWith([], []);
    store.add({ kind: 'columns', columns: [{ name: 'a', type: 'bit', kind: 'boolean' }] });
    store.add({ kind: 'rows', rows: [[false], [true]] });
    const view = { table: 1, filter: '1' };
    expect(await exported(store, 'csv', view)).toBe('\ufeffa\r\n1\r\n');
    expect(await clipboardText(await store.view(view), { top: 0, bottom: 0, left: 0, right: 0 }, false)).toBe('1');
    expect(await store.cell(view, 0, 0)).toBe(1);
  });

  it('refuses to copy too much', async () => {
    const rows = await storeWith([['a', 'text']], Array(11).fill(['x'.repeat(1e6)])).view({ table: 0 });
    await expect(clipboardText(rows, { top: 0, bottom: 10, left: 0, right: 0 }, false)).rejects.toThrow(
      'nothing was copied',
    );
  });
});
