import type { LogFilter } from '../../../core/catalog/log-filter';
import { bareText, withoutRounds, type LogMessage, type Severity } from '../../../core/catalog/log-message';
import type { LogPlace } from '../../../core/catalog/log-pages';
import type { TaskResult } from '../../../core/catalog/task-results';
import type { ToMonitor } from '../../executions/monitor-messages';
import { button, element, icon, iconButton, select } from '../dom';
import { redraw, send } from './extension';

const TYPING_MILLISECONDS = 300;
const MAX_TEXT_CHARACTERS = 4000;

const turn = (place: LogPlace) => (): void => send({ kind: 'page', place });

/** One page of the log, under its filter. The newest page follows the end unless the user has scrolled up. */
export class LogList {
  private filter: LogFilter = {};
  private tasks: TaskResult[] = [];
  private rows = new Map<string, HTMLElement>();
  private request = 0;
  private isAtEnd = true;
  private typing: number | undefined;

  private readonly severity = select(
    'Severity',
    [
      ['', 'All messages'],
      ['warning', 'Warnings and errors'],
      ['error', 'Errors'],
    ],
    (value) => this.change({ severity: (value || undefined) as Severity | undefined }),
  );
  private readonly task = select('Task', [], (path) =>
    this.change({ task: this.tasks.find((each) => each.path === path)?.latestPath }),
  );
  private readonly text = element('input', {
    type: 'search',
    placeholder: 'Search the whole log',
    ariaLabel: 'Search the whole log',
    maxLength: MAX_TEXT_CHARACTERS,
    oninput: () => {
      clearTimeout(this.typing);
      this.typing = window.setTimeout(() => this.change({}), TYPING_MILLISECONDS);
    },
    onkeydown: (event) => void (event.key === 'Enter' && this.change({})),
  });
  private readonly searching = element('span', { className: 'muted', hidden: true }, 'Searching...');
  private readonly oldest = iconButton('Oldest Messages', 'fold-up', turn('oldest'));
  private readonly newest = iconButton('Newest Messages', 'fold-down', turn('newest'));
  private readonly earlier = button('Earlier messages', 'arrow-up', turn('earlier'));
  private readonly later = button('Later messages', 'arrow-down', turn('later'));
  private readonly note = element('p', { className: 'note muted' });
  private readonly list = element('div');
  private readonly scroller = element(
    'div',
    { className: 'log', tabIndex: 0, role: 'region', ariaLabel: 'Log' },
    this.earlier,
    this.note,
    this.list,
    this.later,
  );
  readonly elements = [
    element(
      'div',
      { className: 'log-tools actions' },
      ...[
        this.severity,
        this.task,
        this.text,
        this.searching,
        element('span', { className: 'spacer' }),
        this.oldest,
        this.newest,
      ],
      iconButton('Save Log...', 'save', () => send({ kind: 'saveLog' })),
    ),
    this.scroller,
  ];

  constructor(private readonly onFilter: (filter: LogFilter) => void) {
    const { scroller } = this;
    this.earlier.hidden = this.later.hidden = true;
    let lastTop = 0;
    scroller.onscroll = () => {
      const isNearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
      // Rows that grow under a still scroll bar do not mean that the user has left the end.
      if (isNearEnd || scroller.scrollTop < lastTop) this.setAtEnd(isNearEnd);
      lastTop = scroller.scrollTop;
    };
    // Rows get their real height only when they come into view, and banners above take room.
    const keepAtEnd = new ResizeObserver(() => this.isAtEnd && (scroller.scrollTop = scroller.scrollHeight));
    keepAtEnd.observe(this.list);
    keepAtEnd.observe(scroller);
    this.setTasks([]);
  }

  /** Shows a filter that the extension has already. */
  showFilter(filter: LogFilter): void {
    this.filter = filter;
    this.severity.value = filter.severity ?? '';
    this.task.value = withoutRounds(filter.task ?? '');
    if (this.text.value !== (filter.text ?? '')) this.text.value = filter.text ?? '';
    this.onFilter(filter);
  }

  change(change: LogFilter): void {
    clearTimeout(this.typing);
    this.showFilter({ ...this.filter, text: this.text.value || undefined, ...change });
    this.searching.hidden = false;
    send({ kind: 'filter', filter: this.filter });
  }

  setTasks(tasks: TaskResult[]): void {
    this.tasks = tasks;
    redraw(
      this.task,
      tasks.map(({ path }) => path),
      () => [
        element('option', { value: '' }, 'All tasks'),
        ...tasks.map(({ path, name, depth }) =>
          element('option', { value: path }, '\u00a0\u00a0'.repeat(depth) + name),
        ),
      ],
    );
    this.task.value = withoutRounds(this.filter.task ?? '');
  }

  show({ page, place, request, isFinal }: ToMonitor & { kind: 'log' }): void {
    const { messages, hasEarlier, hasLater } = page;
    // Rows that stay are kept, with the selection in them.
    const rows = new Map(
      messages.map((message) => {
        const key = JSON.stringify(message);
        return [key, this.rows.get(key) ?? rowFor(message)];
      }),
    );
    for (const [key, row] of this.rows) if (!rows.has(key)) row.remove();
    let next = this.list.firstChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextSibling;
      else this.list.insertBefore(row, next);
    }
    this.rows = rows;
    const pressed = [this.earlier, this.later].find((each) => each === document.activeElement);
    [this.earlier.hidden, this.later.hidden] = [!hasEarlier, !hasLater];
    this.oldest.hidden = this.newest.hidden = !hasEarlier && !hasLater;
    this.note.hidden = messages.length > 0;
    this.note.textContent = Object.values(this.filter).some(Boolean)
      ? `No message matches the filter${isFinal ? '' : ' yet'}.`
      : isFinal
        ? 'This run logged no messages.'
        : 'Waiting for messages...';
    if (request === this.request) return;
    this.request = request;
    this.searching.hidden = true;
    // The button has gone, or is about to scroll out of sight.
    if (pressed) this.scroller.focus();
    this.setAtEnd(place === 'newest' || place === 'earlier');
    this.scroller.scrollTop = this.isAtEnd ? this.scroller.scrollHeight : 0;
  }

  private setAtEnd(isAtEnd: boolean): void {
    if (isAtEnd !== this.isAtEnd) send({ kind: 'atEnd', isAtEnd });
    this.isAtEnd = isAtEnd;
  }
}

function rowFor(message: LogMessage): HTMLElement {
  const { time, severity, source = '', taskPath = source } = message;
  return element(
    'div',
    { className: `row ${severity}` },
    element('span', { className: 'muted', title: time }, time.slice(11, 19)),
    element(
      'span',
      severity === 'information' ? {} : { title: severity, role: 'img', ariaLabel: severity },
      severity !== 'information' && icon(severity),
    ),
    element('span', { className: 'source muted', title: taskPath }, source),
    element('span', { className: 'text' }, bareText(message)),
  );
}
