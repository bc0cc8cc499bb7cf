/** The rows under one server in the Executions view. */
import * as vscode from 'vscode';
import { formatPackagePath, type PackagePath } from '../../core/catalog/browse';
import { describeSlowness } from '../../core/catalog/durations';
import type { Execution } from '../../core/catalog/execution';
import { newestFirst } from '../../core/catalog/history';
import { RecentRuns } from '../../core/catalog/recent-runs';
import type { Id } from '../../core/catalog/sql';
import { hasEnded, hasFailed, LIVE, STATUS_NAMES } from '../../core/catalog/status';
import { formatDuration, withoutFraction } from '../../core/catalog/times';
import type { Server } from '../connections/server';
import { NoteNode, TreeNode } from '../ui/tree';
import type { ExecutionArgument } from './argument';
import type { Executions } from './executions';
import { describeFilter, toHistoryFilter, type NamedFilter } from './history-filter';
import { describeRun, statusIcon } from './status-icon';

/** Changes that come together are drawn together. */
const REDRAW_MILLISECONDS = 50;

class ExecutionNode extends TreeNode implements ExecutionArgument {
  readonly executionId: Id;
  readonly path: PackagePath;

  constructor(
    parent: TreeNode,
    readonly server: Server,
    execution: Execution,
    usualSeconds: number | undefined,
  ) {
    const { id, path, status, startTime, elapsedSeconds, environment, executedAs } = execution;
    super(parent, id, path.package);
    [this.executionId, this.path] = [id, path];
    const slowness = describeSlowness(elapsedSeconds, usualSeconds);
    // Runs that go on side by side often differ only in their ids.
    const facts = hasEnded(status) ? `${describeRun(execution)} · #${id}` : `#${id} · ${describeRun(execution)}`;
    this.description = `${slowness ? '⚠ Slow · ' : ''}${facts}`;
    this.tooltip = [
      `${formatPackagePath(path)}, execution ${id}`,
      STATUS_NAMES[status] +
        (hasEnded(status) && elapsedSeconds !== undefined ? ` after ${formatDuration(elapsedSeconds)}` : ''),
      slowness,
      startTime && `Started ${withoutFraction(startTime)} as ${executedAs}`,
      environment && `Environment ${environment}`,
    ]
      .filter(Boolean)
      .join('\n');
    this.accessibilityInformation = { label: `${path.package}, ${this.description}` };
    this.iconPath = statusIcon(status);
    this.contextValue = LIVE.includes(status) ? 'execution.live' : hasFailed(status) ? 'execution.failed' : 'execution';
    this.command = {
      title: 'Show Execution',
      command: 'etlops.showExecution',
      arguments: [{ server, executionId: id, path, preserveFocus: true }],
    };
  }
}

/** It can be opened even when empty. Were that to change, all of the server's rows would be drawn again. */
class GroupNode extends TreeNode {
  constructor(parent: TreeNode, label: string, description: string, rows: (group: TreeNode) => TreeNode[]) {
    super(parent, label, label, vscode.TreeItemCollapsibleState.Expanded);
    this.description = description;
    this.children = async () => rows(this);
  }
}

export class ServerRuns implements vscode.Disposable {
  private readonly runs: RecentRuns;
  private loading: Promise<void> | undefined;
  private following: AbortController | undefined;
  private isLoaded = false;
  private isShown = false;
  private redrawTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly server: Server,
    private readonly filter: NamedFilter,
    executions: Executions,
    redraw: () => void,
  ) {
    this.runs = new RecentRuns(server.catalog, executions.poller(server), toHistoryFilter(filter), (execution) => {
      if (!this.isLoaded) return;
      if (execution) executions.announce({ server, executionId: execution.id, path: execution.path });
      this.redrawTimer ??= setTimeout(() => {
        this.redrawTimer = undefined;
        redraw();
      }, REDRAW_MILLISECONDS);
    });
  }

  get packages(): PackagePath[] {
    return [...this.runs.live, ...this.runs.justEnded, ...this.runs.history].map(({ path }) => path);
  }

  /** The server is polled only while its rows can be seen. */
  setShown(isShown: boolean): void {
    this.isShown = isShown;
    if (isShown && this.isLoaded && !this.following)
      void this.runs.follow((this.following = new AbortController()).signal);
    if (isShown) return;
    this.following?.abort();
    this.following = undefined;
  }

  /** Looks at once for an execution that this window knows to have changed. */
  expect(executionId: Id): void {
    if (this.following) void this.runs.lookFor(executionId);
  }

  loadMore(): Promise<void> {
    return this.runs.loadMore();
  }

  async rows(parent: TreeNode): Promise<TreeNode[]> {
    if (!this.isLoaded) await (this.loading ??= this.runs.load().finally(() => (this.loading = undefined)));
    this.isLoaded = true;
    this.setShown(this.isShown);
    const { live, justEnded, trouble } = this.runs;
    const counts = [live.length || 'none', justEnded.length > 0 && `${justEnded.length} just ended`];
    const warning = trouble?.retrying ? 'Out of contact. Trying again.' : 'Out of date. Refresh to try again.';
    return [
      ...(trouble
        ? [new NoteNode(parent, `${warning} ${trouble.text}`, new vscode.ThemeIcon('debug-disconnect'))]
        : []),
      new GroupNode(
        parent,
        'Running now',
        [...counts, this.filter.path?.package].filter(Boolean).join(' · '),
        (group) => this.nodes(group, [...this.runs.live, ...this.runs.justEnded].sort(newestFirst)),
      ),
      new GroupNode(parent, 'History', describeFilter(this.filter), (group) => this.historyRows(group)),
    ];
  }

  dispose(): void {
    this.setShown(false);
    clearTimeout(this.redrawTimer);
  }

  private nodes(group: TreeNode, executions: Execution[]): TreeNode[] {
    return executions.map((each) => new ExecutionNode(group, this.server, each, this.runs.usualSeconds.get(each.id)));
  }

  private historyRows(group: TreeNode): TreeNode[] {
    const { history, next } = this.runs;
    const rows = this.nodes(group, history);
    if (next) {
      const label = history.length > 0 ? 'Load older runs' : 'None so far. Search older runs';
      const more = new NoteNode(group, label, new vscode.ThemeIcon('ellipsis'));
      more.command = { title: label, command: 'etlops.loadOlderExecutions', arguments: [this.server] };
      return [...rows, more];
    }
    if (rows.length > 0) return rows;
    const note = describeFilter(this.filter)
      ? 'No run matches the filter.'
      : 'No runs yet. To see those of other logins, ask for the role ssis_logreader.';
    return [new NoteNode(group, note)];
  }
}
