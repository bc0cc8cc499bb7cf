import type { Execution } from '../../../core/catalog/execution';
import { hasEnded } from '../../../core/catalog/status';
import type { TaskResult, TaskState } from '../../../core/catalog/task-results';
import { formatDuration, instantOf } from '../../../core/catalog/times';
import { element, icon } from '../dom';
import { redraw, send } from './extension';

const STATES: Record<TaskState, { icon: string; tone?: string; label: string }> = {
  running: { icon: 'sync codicon-modifier-spin', label: 'Running' },
  succeeded: { icon: 'pass', tone: 'success', label: 'Succeeded' },
  failed: { icon: 'error', tone: 'error', label: 'Failed' },
  canceled: { icon: 'circle-slash', label: 'Canceled' },
  completed: { icon: 'circle-large-outline', label: 'Completed' },
  unfinished: { icon: 'question', tone: 'warning', label: 'Did not finish' },
};

export function taskMark({ state }: TaskResult): HTMLElement {
  const { icon: name, tone = '', label } = STATES[state];
  return element('span', { className: `mark ${tone}`, title: label, role: 'img', ariaLabel: label }, icon(name));
}

export function taskName(task: TaskResult): HTMLElement {
  const isChildPackage = task.depth > 0 && task.packagePath === '\\Package';
  const name = element('span', { className: 'task-name' }, isChildPackage && icon('package'), task.name);
  name.style.marginLeft = `${task.depth * 14}px`;
  return name;
}

interface Row {
  element: HTMLElement;
  label: HTMLElement;
  bar: HTMLElement;
  time: HTMLElement;
  task: TaskResult;
}

/** Each task with a bar from its start to its end. Choosing one filters the log. */
export class Timeline {
  private readonly rows = new Map<string, Row>();
  private readonly list = element('div', { role: 'listbox', ariaLabel: 'Tasks' });
  private readonly note = element('p', { className: 'muted' }, 'Reading the tasks...');
  readonly element = element('section', { className: 'timeline' }, this.note, this.list);
  private selected: string | undefined;
  private hasRevealedFailure = false;

  constructor(private readonly choose: (task: TaskResult | undefined) => void) {
    this.list.onkeydown = (event) => {
      const row = event.target as HTMLElement;
      const next = {
        ArrowDown: row.nextElementSibling,
        ArrowUp: row.previousElementSibling,
        Home: this.list.firstElementChild,
        End: this.list.lastElementChild,
      }[event.key];
      if (event.key === 'Enter' && event.shiftKey) row.dispatchEvent(new MouseEvent('dblclick'));
      else if (event.key === 'Enter' || event.key === ' ') row.click();
      else if (next instanceof HTMLElement) next.focus();
      else return;
      this.select(this.selected);
      event.preventDefault();
    };
  }

  /** `path` has no rounds. */
  select(path: string | undefined): void {
    this.selected = path;
    const focused = this.list.querySelector(':focus');
    const stop = focused ?? this.rows.get(path ?? '')?.element ?? this.list.firstElementChild;
    for (const [key, { element }] of this.rows) {
      element.ariaSelected = String(key === path);
      element.tabIndex = element === stop ? 0 : -1;
    }
  }

  show(tasks: TaskResult[], execution: Execution | undefined, isFinal: boolean): void {
    this.note.hidden = tasks.length > 0;
    this.note.textContent = isFinal ? 'No task was logged.' : 'Waiting for tasks...';
    const clock = execution?.startTime ? instantOf(execution.startTime) + (execution.elapsedSeconds ?? 0) * 1000 : 0;
    const start = tasks[0]?.start ?? 0;
    const latest = tasks.reduce((most, task) => Math.max(most, task.end ?? 0, task.runningSince ?? 0), start);
    const isOpen = tasks.some(({ runningSince }) => runningSince) || (execution && !hasEnded(execution.status));
    const now = Math.max(latest, isOpen ? clock : 0, start + 1);
    const percent = (milliseconds: number): string => `${(100 * milliseconds) / (now - start)}%`;

    for (const [index, task] of tasks.entries()) {
      const row = this.rowFor(task);
      if (this.list.children[index] !== row.element)
        this.list.insertBefore(row.element, this.list.children[index] ?? null);
      const rounds = task.runs + Number(task.runningSince !== undefined);
      const count =
        rounds > 1 ? `${rounds.toLocaleString()} times${task.failures > 0 ? `, ${task.failures} failed` : ''}` : '';
      redraw(row.label, [task.state, task.packagePath, count], () => {
        const name = taskName(task);
        name.prepend(taskMark(task));
        return [name, count && element('span', { className: 'muted' }, count)];
      });
      row.bar.className = `bar ${task.state}`;
      row.bar.style.left = percent(task.start - start);
      row.bar.style.width = percent((task.runningSince === undefined ? (task.end ?? now) : now) - task.start);
      row.time.textContent = formatDuration((task.milliseconds + now - (task.runningSince ?? now)) / 1000);
    }
    this.select(this.selected);
    this.revealFailure(tasks);
  }

  /** In a long list, the first task that failed by itself is scrolled to, once. */
  private revealFailure(tasks: TaskResult[]): void {
    const failed = tasks.filter(({ state }) => state === 'failed');
    const cause = failed.find(({ depth }, i) => (failed[i + 1]?.depth ?? 0) <= depth);
    if (!cause || this.hasRevealedFailure || !this.element.offsetParent) return;
    this.hasRevealedFailure = true;
    this.element.scrollTop = this.rows.get(cause.path)!.element.offsetTop - this.element.clientHeight / 2;
  }

  private rowFor(task: TaskResult): Row {
    const known = this.rows.get(task.path);
    if (known) return Object.assign(known, { task });
    const [label, bar, time] = [
      element('span', { className: 'label' }),
      element('span'),
      element('span', { className: 'time' }),
    ];
    const row: Row = {
      element: element(
        'div',
        {
          className: 'task',
          role: 'option',
          title: `${task.path}\nClick or Enter: its messages. Double-click or Shift+Enter: its place in the package.`,
          onclick: () => this.choose(this.selected === task.path ? undefined : row.task),
          ondblclick: () => {
            const { path: taskPath, packageName, packagePath } = row.task;
            send({ kind: 'showPackage', place: { taskPath, packageName, packagePath } });
          },
        },
        label,
        element('span', { className: 'track' }, bar),
        time,
      ),
      ...{ label, bar, time, task },
    };
    this.rows.set(task.path, row);
    return row;
  }
}
