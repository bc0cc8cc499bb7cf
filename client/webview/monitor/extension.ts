import type { FromMonitor, ToMonitor } from '../../executions/monitor-messages';
import { connect, type Child } from '../dom';

let listener: (message: ToMonitor) => void;

export const send = connect<ToMonitor, FromMonitor>((message) => listener(message));

export function listen(receive: typeof listener): void {
  listener = receive;
  send({ kind: 'ready' });
}

/** Redraws only when `state` has changed. A needless redraw drops a selection, and a screen reader repeats it. */
export function redraw(target: HTMLElement, state: unknown, content: () => Child[]): void {
  const key = JSON.stringify(state);
  if (drawn.get(target) === key) return;
  drawn.set(target, key);
  const focused = target.contains(document.activeElement) ? document.activeElement : undefined;
  target.replaceChildren(...content().filter((child) => child !== false && child !== undefined));
  if (!focused || focused === document.activeElement || !document.hasFocus()) return;
  // Never another button: an Enter that was meant for Stop would rerun the package.
  const controls = [...target.querySelectorAll<HTMLElement>('button, summary')];
  controls.find((control) => labelOf(control) === labelOf(focused))?.focus();
}

const labelOf = (control: Element): string | null => control.ariaLabel ?? control.textContent;

const drawn = new WeakMap<HTMLElement, string>();
