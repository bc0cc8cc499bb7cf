import { formatPackagePath } from '../../../core/catalog/browse';
import { describeSlowness } from '../../../core/catalog/durations';
import { hasEnded, hasFailed, Status, STATUS_NAMES } from '../../../core/catalog/status';
import { formatDuration, withoutFraction } from '../../../core/catalog/times';
import { statusAppearance } from '../../executions/appearance';
import type { MonitorCommand, Summary } from '../../executions/monitor-messages';
import { banner, button, element, icon, iconButton, primary, type Child } from '../dom';
import { redraw, send } from './extension';

const title = element('h1');
const status = element('span', { role: 'status' });
const clock = element('span', { className: 'clock' });
const slow = element('span', { className: 'slow warning' });
const actions = element('div', { className: 'actions' });
const facts = element('p', { className: 'facts muted' });
const trouble = element('div');

export const header = [element('div', { className: 'headline' }, title, status, clock, slow, actions), facts, trouble];

export function commandButton(label: string, iconName: string, command: MonitorCommand): HTMLButtonElement {
  return button(label, iconName, () => send({ kind: 'command', command }));
}

export function statusLabel(state: Status): HTMLElement {
  const { icon: name, tone = '' } = statusAppearance(state);
  const mark = icon(name === 'sync' ? 'sync codicon-modifier-spin' : name);
  return element('span', { className: `status ${tone}` }, mark, STATUS_NAMES[state]);
}

export function showSummary(summary: Summary): void {
  const { execution, server, path } = summary;
  const state = execution?.status;
  const slowness = describeSlowness(execution?.elapsedSeconds, summary.usualSeconds);
  redraw(title, path, () => [path.package]);
  redraw(status, [state], () => [state && statusLabel(state)]);
  clock.textContent = execution?.elapsedSeconds === undefined ? '' : formatDuration(execution.elapsedSeconds);
  redraw(slow, [slowness], () => (slowness ? [icon('warning'), slowness] : []));
  redraw(actions, [state, summary.usesCheckpoints], () => [
    ...(state ? buttonsFor(state, summary.usesCheckpoints) : []),
    iconButton('Show Package', 'type-hierarchy', () => send({ kind: 'showPackage' })),
    iconButton('Refresh', 'refresh', () => send({ kind: 'refresh' })),
  ]);
  const texts = [
    formatPackagePath(path),
    `Execution ${summary.executionId}`,
    execution?.environment && `Environment ${execution.environment}`,
    execution && `As ${execution.executedAs}`,
    execution?.scaleOut && `Scale Out${execution.machine ? ` on ${execution.machine}` : ''}`,
    execution?.startTime && `Started ${withoutFraction(execution.startTime)}`,
    execution?.stoppedBy && `Stopped by ${execution.stoppedBy}`,
  ];
  redraw(facts, [server, summary.production, texts], () => [
    summary.production
      ? element('span', { className: 'production' }, `${server.name} (production)`)
      : element('span', {}, server.name),
    ...texts.flatMap((fact) => (fact ? element('span', {}, fact) : [])),
  ]);
  redraw(trouble, [summary.trouble], () => [troubleBanner(summary)]);
}

function buttonsFor(state: Status, usesCheckpoints = false): Child[] {
  if (!hasEnded(state))
    return [
      (state === Status.running || state === Status.pending) && commandButton('Stop', 'debug-stop', 'stopExecution'),
    ];
  const rerun = commandButton('Rerun', 'debug-rerun', 'rerun');
  // The checkpoint buttons come later, and go first so that the others do not move from under the pointer.
  return [
    usesCheckpoints && commandButton('Restart from Checkpoint', 'debug-continue', 'restartFromCheckpoint'),
    usesCheckpoints && commandButton('Start Over', 'debug-restart', 'startOver'),
    hasFailed(state) ? primary(rerun) : rerun,
    commandButton('Edit and Rerun', 'edit', 'editAndRerun'),
  ];
}

function troubleBanner({ trouble, execution }: Summary): Child {
  if (!trouble) return undefined;
  if (trouble.retrying)
    return banner('trouble', 'Out of contact, so this may be out of date. Trying again.', trouble.text);
  const heading =
    execution && !hasEnded(execution.status)
      ? 'This is out of date. The run may still be going.'
      : 'This could not be read.';
  return banner(
    'trouble',
    heading,
    trouble.text,
    button('Try Again', 'refresh', () => send({ kind: 'refresh' })),
  );
}
