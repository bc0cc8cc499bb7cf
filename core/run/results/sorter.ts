import type { Cell, ColumnKind } from '../../databases/connection';
import { ordering, type SortKey } from './ordering';
import { RowFile } from './row-file';

interface Entry {
  index: number;
  cell: Cell;
  key: SortKey;
}

/** Cells with their rows' indexes. An object for each would fill the heap with garbage that is slow to be collected. */
class Block {
  readonly indexes: number[] = [];
  readonly cells: Cell[] = [];
  size = 0;

  add(index: number, cell: Cell): void {
    this.indexes.push(index);
    this.cells.push(cell);
    this.size += ENTRY_SIZE + (typeof cell === 'string' ? cell.length : 0);
  }
}

/** A sorted stretch of the file. */
type Run = [from: number, end: number];

/** Sizes are roughly in bytes. */
const ENTRY_SIZE = 64;
const BLOCK_SIZE = 16_000;
const RUN_SIZE = 1_000_000;
/** Each round of merging writes it all to disk again. */
const MAX_SIZE = 2_000_000_000;
const RUNS_PER_MERGE = 16;
const ROWS_PER_STEP = 10_000;

/** Orders any number of cells in little memory: a few at a time into runs on disk, which are then merged. */
export class Sorter {
  private readonly ordering: ReturnType<typeof ordering>;
  private readonly file = new RowFile<Pick<Block, 'indexes' | 'cells'>>();
  private readonly runs: Run[] = [];
  private unsorted = new Block();
  private size = 0;

  constructor(
    kind: ColumnKind,
    private readonly descending: boolean,
  ) {
    this.ordering = ordering(kind);
  }

  add(index: number, cell: Cell): void {
    this.unsorted.add(index, cell);
    if (this.unsorted.size >= RUN_SIZE) this.endRun();
  }

  /** Puts the indexes into `order`; those of equal cells stay as they came. It yields now and then, to let other work run. */
  *sortInto(order: Uint32Array): Generator<void> {
    const { runs } = this;
    this.endRun();
    while (runs.length > RUNS_PER_MERGE) {
      const count = Math.min(RUNS_PER_MERGE, runs.length - RUNS_PER_MERGE + 1);
      yield this.write(this.merge(runs.splice(0, count)));
    }
    let at = 0;
    for (const { index } of this.merge(runs)) {
      order[at++] = index;
      if (at % ROWS_PER_STEP === 0) yield;
    }
  }

  close(): void {
    this.file.close();
  }

  private compare(a: SortKey, b: SortKey): number {
    return this.descending ? this.ordering.compare(b, a) : this.ordering.compare(a, b);
  }

  private endRun(): void {
    const { indexes, cells, size } = this.unsorted;
    if ((this.size += size) > MAX_SIZE) throw new Error('This column holds more than 2 GB. Sort it with ORDER BY.');
    const keys = cells.map(this.ordering.key);
    const places = [...keys.keys()].sort((a, b) => this.compare(keys[a]!, keys[b]!));
    this.write(
      (function* () {
        for (const place of places) yield { index: indexes[place]!, cell: cells[place]! };
      })(),
    );
    this.unsorted = new Block();
  }

  private write(entries: Iterable<Omit<Entry, 'key'>>): void {
    const from = this.file.count;
    let block = new Block();
    for (const { index, cell } of entries) {
      block.add(index, cell);
      if (block.size < BLOCK_SIZE) continue;
      this.file.append(block);
      block = new Block();
    }
    this.file.append(block);
    this.runs.push([from, this.file.count]);
  }

  private *read([from, end]: Run): Generator<Entry, undefined> {
    for (let at = from; at < end; at++) {
      const [chunk] = this.file.range(at, at + 1);
      const { indexes, cells } = chunk![0]!;
      for (const [i, cell] of cells.entries()) yield { index: indexes[i]!, cell, key: this.ordering.key(cell) };
    }
  }

  private merge(runs: Run[]): Generator<Entry, undefined> {
    const half = runs.length >> 1;
    return half === 0
      ? this.read(runs[0]!)
      : this.mergeTwo(this.merge(runs.slice(0, half)), this.merge(runs.slice(half)));
  }

  private *mergeTwo(some: Iterable<Entry>, others: Iterator<Entry, undefined>): Generator<Entry, undefined> {
    let other = others.next().value;
    for (const entry of some) {
      for (
        ;
        other && (this.compare(other.key, entry.key) || other.index - entry.index) < 0;
        other = others.next().value
      )
        yield other;
      yield entry;
    }
    for (; other; other = others.next().value) yield other;
  }
}
