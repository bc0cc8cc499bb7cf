import { SlickGrid, SlickHybridSelectionModel, SlickRange } from 'slickgrid';
import 'slickgrid/dist/styles/css/slick.grid.css';
import type { Column } from '../../../core/databases/connection';
import type { Area, RowPage, View } from '../../../core/run/results/model';
import { element } from '../dom';
import { gridColumns, type GridRow } from './columns';
import { tell, type Ask } from './extension';
import { RowCache } from './row-cache';
import { tool } from './tool';

const NONCE = document.querySelector<HTMLScriptElement>('script[nonce]')!.nonce;
const TYPING_PAUSE_MILLISECONDS = 200;

/** One result set in a grid that holds only the rows near the screen. */
export class ResultSet {
  private readonly canvas = element('div', { className: 'grid' });
  private readonly note = element('div', { className: 'note muted', role: 'status' });
  readonly content = element('div', { className: 'result-set' }, this.canvas, this.note);
  private readonly filter = element('input', { type: 'search', placeholder: 'Filter rows', ariaLabel: 'Filter rows' });
  private readonly exports = [
    tool('Export as CSV', 'save', () => tell(this.ask('exportRows', { view: this.cache.view, format: 'csv' })), 'CSV'),
    tool(
      'Export as JSON',
      'save',
      () => tell(this.ask('exportRows', { view: this.cache.view, format: 'json' })),
      'JSON',
    ),
  ];
  readonly tools = [
    this.filter,
    tool('Copy with headers', 'copy', () => this.copy(true)),
    tool('Open the value (Enter)', 'open-preview', () => this.openCell()),
    ...this.exports,
  ];
  private readonly selection = new SlickHybridSelectionModel({ selectionType: 'cell', showDragHandle: false });
  private readonly resizing = new ResizeObserver(() => this.resize());
  private grid: SlickGrid<GridRow> | undefined;
  private columns: Column[] = [];
  private cache: RowCache;
  private size = { rows: 0, dropped: 0 };
  private complete = false;
  private typing: number | undefined;

  constructor(
    private readonly ask: Ask,
    view: View,
  ) {
    this.cache = this.cacheFor(view);
    this.filter.value = view.filter ?? '';
    this.filter.oninput = () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => this.arrange({ filter: this.filter.value }), TYPING_PAUSE_MILLISECONDS);
    };
    this.canvas.addEventListener('keydown', (event) => this.onKey(event), { capture: true });
    this.canvas.addEventListener('focusin', (event) => {
      const byKeyboard = (event.target as Element).matches(':focus-visible');
      if (byKeyboard && !this.grid?.getActiveCell() && this.cache.total > 0) this.grid?.setActiveCell(0, 1);
    });
  }

  /** With a filter that is still being typed. */
  get latestView(): View {
    return { ...this.view, filter: this.filter.value };
  }

  private get view(): View {
    return this.cache.view;
  }

  /** Sorting, filtering and exporting wait until the set is complete, so that none works on a part. */
  update(size: ResultSet['size'], complete: boolean): void {
    [this.size, this.complete] = [size, complete];
    for (const control of [this.filter, ...this.exports]) control.disabled = !complete;
    if (!this.view.filter) this.cache.total = Math.max(this.cache.total, size.rows);
    this.grid?.updateRowCount();
    this.grid?.render();
    this.fetch();
    if (this.grid) this.describe();
  }

  /** Without a selection, everything. */
  copy(headers: boolean): void {
    const [range] = this.selection.getSelectedRanges();
    const area: Area = range
      ? { top: range.fromRow, bottom: range.toRow, left: Math.max(range.fromCell - 1, 0), right: range.toCell - 1 }
      : { top: 0, bottom: this.cache.total - 1, left: 0, right: this.columns.length - 1 };
    tell(this.ask('copy', { view: this.view, area, headers }));
  }

  dispose(): void {
    clearTimeout(this.typing);
    this.resizing.disconnect();
    this.grid?.destroy();
    this.grid = undefined;
  }

  private cacheFor(view: View): RowCache {
    const cache = new RowCache(
      this.ask,
      view,
      (page) => cache === this.cache && this.content.isConnected && this.show(page),
    );
    return cache;
  }

  private show(page: RowPage | Error): void {
    if (page instanceof Error) return this.say(page.message);
    this.grid ??= this.createGrid(page);
    this.grid.invalidate();
    this.describe();
  }

  private describe(): void {
    const [shown, rows, dropped] = [this.cache.total, this.size.rows, this.size.dropped].map((n) =>
      n.toLocaleString('en'),
    );
    const notes = [
      this.view.filter && `${shown} of ${rows} rows match.`,
      this.size.dropped > 0 && `${dropped} more rows were beyond the limit, and are not kept.`,
      this.complete && this.size.rows + this.size.dropped === 0 && 'No rows.',
    ];
    this.say(notes.filter(Boolean).join(' '));
  }

  private say(text: string): void {
    if (this.note.textContent !== text) this.note.textContent = text;
  }

  private createGrid({ columns, rows }: RowPage): SlickGrid<GridRow> {
    this.columns = columns;
    const data = {
      getLength: () => this.cache.total,
      getItem: (index: number): GridRow => ({ index, cells: this.cache.row(index) }),
      getItemMetadata: () => null,
    };
    const ruler = document.createElement('canvas').getContext('2d')!;
    const { fontSize, fontFamily } = getComputedStyle(this.canvas);
    ruler.font = `${fontSize} ${fontFamily}`;
    const grid = new SlickGrid<GridRow>(this.canvas, data, gridColumns(columns, rows, ruler.measureText('0').width), {
      rowHeight: 22,
      enableColumnReorder: false,
      enableHtmlRendering: false,
      tristateMultiColumnSort: true,
      nonce: NONCE,
    });
    grid.setSelectionModel(this.selection);
    grid.onViewportChanged.subscribe(() => this.fetch());
    grid.onDblClick.subscribe(() => this.openCell());
    grid.onSort.subscribe(() => {
      const [sorted] = grid.getSortColumns();
      this.arrange({ sort: sorted && { column: Number(sorted.columnId), descending: !sorted.sortAsc } });
    });
    this.markSorted(grid);
    this.resizing.observe(this.canvas);
    return grid;
  }

  private markSorted(grid: SlickGrid<GridRow>): void {
    const { sort } = this.view;
    grid.setSortColumns(sort ? [{ columnId: sort.column, sortAsc: !sort.descending }] : []);
  }

  private arrange(change: Partial<View>): void {
    const { grid } = this;
    if (!grid) return;
    if (this.complete) {
      const { total } = this.cache;
      this.cache = this.cacheFor({ ...this.view, ...change });
      const cell = grid.getActiveCell()?.cell;
      if ('sort' in change) this.cache.total = total;
      if ('sort' in change && cell && total > 0) grid.setActiveCell(0, cell);
      else {
        grid.resetActiveCell();
        this.selection.setSelectedRanges([]);
      }
      grid.scrollRowToTop(0);
      grid.invalidate();
      this.fetch();
    }
    this.markSorted(grid);
    this.say(
      !this.complete
        ? 'Sorting has to wait until all rows have arrived.'
        : 'sort' in change
          ? 'Sorting…'
          : 'Filtering…',
    );
  }

  private fetch(): void {
    const { top, bottom } = this.grid?.getViewport() ?? { top: 0, bottom: 0 };
    this.cache.want(top, bottom);
  }

  private resize(): void {
    this.grid?.resizeCanvas();
    this.fetch();
  }

  private openCell(): void {
    const active = this.grid?.getActiveCell();
    if (!active) return this.say('Select a cell first.');
    const column = active.cell - 1;
    tell(this.ask('openCell', { view: this.view, row: active.row, column, name: this.columns[column]!.name }));
  }

  private sortByActiveColumn(): void {
    const column = (this.grid?.getActiveCell()?.cell ?? 1) - 1;
    const { sort } = this.view;
    const same = sort?.column === column;
    this.arrange({ sort: same && sort.descending ? undefined : { column, descending: same } });
  }

  private onKey(event: KeyboardEvent): void {
    // The grid would walk through every cell before it let the focus go.
    if (event.key === 'Tab') return event.stopPropagation();
    const actions: Record<string, () => void> = {
      'mod+c': () => this.copy(false),
      'mod+a': () =>
        this.selection.setSelectedRanges([new SlickRange(0, 1, this.cache.total - 1, this.columns.length)]),
      'mod+f': () => this.filter.focus(),
      enter: () => this.openCell(),
      s: () => this.sortByActiveColumn(),
    };
    const action = actions[(event.ctrlKey || event.metaKey ? 'mod+' : '') + event.key.toLowerCase()];
    if (!action || event.altKey || event.shiftKey || (event.target as Element).closest('.slick-header')) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }
}
