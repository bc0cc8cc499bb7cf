import type * as vscode from 'vscode';
import type { Servers } from '../connections/servers';
import type { Executions } from '../executions/executions';
import { registerCommands } from '../ui/commands';
import { Tree } from '../ui/tree';
import type { QueueView } from './view';

const ON_ROWS = ['showQueueItem', 'showQueueItemExecution', 'releaseItems', 'retryItems', 'markItemsDone'] as const;
const COMMANDS = [
  ...ON_ROWS,
  ...(['setUpQueue', 'mapQueueTable', 'addQueueItems', 'resetGroup'] as const),
  ...(['drainGroup', 'pauseDrain', 'resumeDrain', 'setDrainParallel', 'stopDrain', 'showDrainOutput'] as const),
];

export type QueueCommand = (typeof COMMANDS)[number];

/** All but the tree itself loads when the view is first shown. */
export function registerQueue(
  context: vscode.ExtensionContext,
  servers: Servers,
  executions: Executions,
  onDidRunScript: vscode.Event<unknown>,
): void {
  let loaded: Promise<QueueView> | undefined;
  const view = (): Promise<QueueView> =>
    (loaded ??= import('./view').then(
      ({ QueueView }) => new QueueView(context, tree, servers, executions, onDidRunScript),
    ));
  const tree: Tree = new Tree('etlops.queue', async () => (await view()).roots(), { canSelectMany: true });
  context.subscriptions.push(tree);
  const handlers = COMMANDS.map((name) => [
    name,
    async (row: never, rows: never) => {
      // VS Code passes nothing for a row that it is just replacing.
      const isStale = [row, ...(rows ?? [])].some((each) => !each);
      if (isStale && ON_ROWS.some((each) => each === name)) throw new Error('That row was being refreshed. Try again.');
      return (await view()).commands[name](row, rows);
    },
  ]);
  registerCommands(context, { ...Object.fromEntries(handlers), refreshQueue: () => tree.refresh() });
}
