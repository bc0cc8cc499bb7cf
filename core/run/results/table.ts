import { setImmediate as breathe } from 'node:timers/promises';
import type { Cell, Column } from '../../databases/connection';
import { asWritten, type View } from './model';
import type { RowFile } from './row-file';
import { Sorter } from './sorter';

/** The rows of a view, in its order. */
export interface Rows {
  columns: Column[];
  total: number;
  /** In small chunks, between which other work gets its turn. */
  read(from: number, end: number): AsyncIterable<Cell[][]>;
}

/** One result set: a stretch of its run's file. */
export class Table {
  rows = 0;
  dropped = 0;
  private readonly first: number;
  private arranged: { key: string; order: Promise<Uint32Array> } | undefined;

  constructor(
    readonly columns: Column[],
    private readonly file: RowFile<Cell[]>,
  ) {
    this.first = file.count;
  }

  async view({ sort, filter }: View): Promise<Rows> {
    const { columns } = this;
    if (!sort && !filter) {
      const read: Rows['read'] = (from, end) =>
        paced(this.file.range(this.first + from, this.first + Math.min(end, this.rows)));
      return { columns, total: this.rows, read };
    }
    const key = JSON.stringify([sort, filter, this.rows]);
    if (this.arranged?.key !== key) this.arranged = { key, order: this.arrange(key, sort, filter) };
    const order = await this.arranged.order;
    return {
      columns,
      total: order.length,
      read: (from, end) => paced(this.file.scattered(this.first, order.subarray(from, end))),
    };
  }

  private async arrange(viewKey: string, sort: View['sort'], filter: string | undefined): Promise<Uint32Array> {
    const wanted = filter?.toLowerCase();
    const holds = (cell: Cell, i: number): boolean =>
      String(asWritten(cell, this.columns[i])).toLowerCase().includes(wanted!);
    const giveWay = async (): Promise<void> => {
      await breathe();
      if (this.arranged?.key !== viewKey) throw new Error('The sorting or the filter has changed.');
    };
    const order = new Uint32Array(this.rows);
    const sorter = sort && new Sorter(this.columns[sort.column]!.kind, sort.descending);
    let [index, count] = [0, 0];
    try {
      for (const rows of this.file.range(this.first, this.first + order.length)) {
        await giveWay();
        for (const row of rows) {
          if (!wanted || row.some(holds)) {
            order[count++] = index;
            sorter?.add(index, row[sort!.column]!);
          }
          index++;
        }
      }
      for (const steps = sorter?.sortInto(order); steps && !steps.next().done;) await giveWay();
      return order.subarray(0, count);
    } finally {
      sorter?.close();
    }
  }
}

async function* paced<Chunk>(chunks: Iterable<Chunk>): AsyncGenerator<Chunk> {
  for (const chunk of chunks) {
    yield chunk;
    await breathe();
  }
}
