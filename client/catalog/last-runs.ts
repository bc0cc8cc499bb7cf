/** Keeps the last status of each package current, for the projects that are open in the tree. */
import type * as vscode from 'vscode';
import type { ProjectPath } from '../../core/catalog/browse';
import type { Execution } from '../../core/catalog/execution';
import { lastRuns } from '../../core/catalog/history';
import { hasEnded } from '../../core/catalog/status';
import type { Server } from '../connections/server';
import type { Executions } from '../executions/executions';
import type { Tree, TreeNode } from '../ui/tree';

interface Project {
  server: Server;
  path: ProjectPath;
}

interface Shown {
  node: TreeNode & Project;
  live: Execution[];
  readAt: number;
  /** A run has changed its status since the rows were read. */
  stale?: boolean;
  /** Present while `live` is being watched. */
  stops?: (() => void)[];
  timer?: NodeJS.Timeout;
}

/** A change shows at once, but many runs that end together cost only one reading in this time. */
const GATHER_MILLISECONDS = 1000;

const keyOf = ({ server, path }: Project): string =>
  JSON.stringify([server.name, path.folder.toLowerCase(), path.project.toLowerCase()]);

function rest(shown: Shown): void {
  clearTimeout(shown.timer);
  for (const stop of shown.stops ?? []) stop();
  shown.timer = shown.stops = undefined;
}

/** Nothing is asked of the server for a project that is out of sight. */
export class LastRuns implements vscode.Disposable {
  private readonly shown = new Map<string, Shown>();
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly tree: Tree,
    private readonly executions: Executions,
  ) {
    const updateAll = (): void => this.shown.forEach((shown) => this.update(shown));
    this.listeners = [
      executions.onDidChange((execution) => this.markStale(this.shown.get(keyOf(execution)))),
      tree.view.onDidChangeVisibility(updateAll),
      tree.view.onDidCollapseElement(updateAll),
      tree.view.onDidExpandElement(updateAll),
    ];
  }

  /** By package name in lower case. The packages are worth showing without it, so a failure gives none. */
  async read(node: Shown['node']): Promise<Map<string, Execution>> {
    const shown: Shown = { node, live: [], readAt: Date.now() };
    const earlier = this.shown.get(keyOf(node));
    if (earlier) rest(earlier);
    // Listed before the query, so that a change during it is not missed.
    this.shown.set(keyOf(node), shown);
    const runs = await lastRuns(node.server.catalog, node.path).catch(() => new Map<string, Execution>());
    rest(shown);
    shown.live = [...runs.values()].filter(({ status }) => !hasEnded(status));
    if (this.shown.get(keyOf(node)) === shown) this.update(shown);
    return runs;
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
    this.shown.forEach(rest);
  }

  private markStale(shown: Shown | undefined): void {
    if (!shown) return;
    shown.stale = true;
    this.update(shown);
  }

  private update(shown: Shown): void {
    const { node, live, stale } = shown;
    if (!this.tree.isInSight(node)) return rest(shown);
    const wait = Math.max(0, shown.readAt + GATHER_MILLISECONDS - Date.now());
    if (stale) shown.timer ??= setTimeout(() => this.tree.refresh(node), wait);
    shown.stops ??= live.map(({ id, status }) =>
      this.executions.poller(node.server).watch(id, (event) => {
        if (event.kind === 'state' && event.state.status !== status) this.markStale(shown);
      }),
    );
  }
}
