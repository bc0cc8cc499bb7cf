/** The Work Queue view: its rows, when they are read again, and its commands. */
import * as vscode from 'vscode';
import { countGroups } from '../../core/queue/browse';
import { Pace } from '../../core/queue/pace';
import { findQueue } from '../../core/queue/queue';
import { describeCounts } from '../../core/queue/states';
import type { Servers } from '../connections/servers';
import type { Executions } from '../executions/executions';
import { ProductionMarks } from '../scripts/profiles';
import { TextDocuments } from '../ui/documents';
import { withoutIcons } from '../ui/errors';
import { pick } from '../ui/prompts';
import type { Tree, TreeNode } from '../ui/tree';
import { addQueueItems } from './add-items';
import { drainGroup } from './drain-group';
import { DrainNode, Drains } from './drains';
import type { QueueCommand } from './index';
import { showItem, showItemExecution } from './item-details';
import { groupLabel, GroupNode, OfferNode, SourceNode, type ItemNode } from './nodes';
import { repairRows, resetGroups, type RepairRow } from './repairs';
import { mapTable, setUp } from './set-up';
import { listSources, type Source } from './source';

/** A row, a source's key, or nothing, from the palette. */
export type QueueArgument = { source: Source; group?: string | null } | string | undefined;

const [SHORTEST_PAUSE, LONGEST_PAUSE] = [1000, 30_000];
/** Counting reads the whole table, so a slow count is followed by a pause this many times as long. */
const PAUSE_FACTOR = 20;

/** What is remembered of a source from one reading to the next. */
interface Watch {
  paces: Map<string | null, Pace>;
  counted?: string;
  pause: number;
  timer?: NodeJS.Timeout;
}

export class QueueView {
  readonly marks: ProductionMarks;
  readonly documents: TextDocuments;
  readonly drains = new Drains((source) => this.refresh(source));
  private nodes: SourceNode[] = [];
  private readonly watches = new Map<string, Watch>();

  readonly commands: Record<QueueCommand, (row: never, rows: never) => unknown> = {
    setUpQueue: (row: QueueArgument) => setUp(this, row),
    mapQueueTable: (row: QueueArgument) => mapTable(this, row),
    addQueueItems: (row: QueueArgument) => addQueueItems(this, row),
    showQueueItem: (row: ItemNode) => showItem(this, row),
    showQueueItemExecution: (row: ItemNode) => showItemExecution(this, row),
    releaseItems: (row: RepairRow, rows?: RepairRow[]) => repairRows(this, 'Release', rows ?? [row]),
    retryItems: (row: RepairRow, rows?: RepairRow[]) => repairRows(this, 'Retry', rows ?? [row]),
    markItemsDone: (row: RepairRow, rows?: RepairRow[]) => repairRows(this, 'Mark Done', rows ?? [row]),
    resetGroup: (row?: GroupNode, rows?: TreeNode[]) => resetGroups(this, row, rows),
    drainGroup: (row: QueueArgument) => drainGroup(this, row),
    pauseDrain: (row?: DrainNode) => this.drains.setMode(row, 'Pause Drain', 'paused'),
    resumeDrain: (row?: DrainNode) => this.drains.setMode(row, 'Resume Drain', 'running'),
    setDrainParallel: (row?: DrainNode) => this.drains.setParallel(row),
    stopDrain: (row?: DrainNode) => this.drains.stop(row),
    showDrainOutput: () => this.drains.output.show(),
  };

  constructor(
    context: vscode.ExtensionContext,
    private readonly tree: Tree,
    readonly servers: Servers,
    readonly executions: Executions,
    onDidRunScript: vscode.Event<unknown>,
  ) {
    this.marks = new ProductionMarks(context.globalState);
    this.documents = new TextDocuments(context, 'etlops-queue');
    const refreshAll = (): void => tree.refresh();
    const refreshOn = (server?: unknown): void =>
      this.nodes
        .filter(({ source }) => !server || source.target.server === server)
        .forEach(({ source }) => this.refresh(source));
    context.subscriptions.push(
      this.drains,
      servers.onDidChange(refreshAll),
      onDidRunScript(() => refreshOn()),
      executions.onDidChange(({ server }) => refreshOn(server)),
      vscode.workspace.onDidChangeWorkspaceFolders(refreshAll),
      vscode.workspace.onDidSaveTextDocument(({ languageId }) => languageId === 'xml' && refreshAll()),
      vscode.workspace.onDidChangeConfiguration(
        (change) => ['etlops.queue', 'etlops.hplsql'].some((name) => change.affectsConfiguration(name)) && refreshAll(),
      ),
      { dispose: () => this.watches.forEach(({ timer }) => clearTimeout(timer)) },
    );
  }

  async roots(): Promise<TreeNode[]> {
    const sources = await listSources(this.servers.all, this.marks);
    return (this.nodes = sources.map((source) => new SourceNode(source, (node) => this.rowsOf(node))));
  }

  refresh({ key }: Source): void {
    for (const node of this.nodes) if (node.source.key === key) this.tree.refresh(node);
  }

  reveal(source: Source): void {
    this.tree.reveal(source.key);
  }

  /** Read afresh, so that what counts as production is as it is now. */
  async chooseSource(row: QueueArgument, title: string): Promise<Source> {
    const sources = await listSources(this.servers.all, this.marks);
    const key = typeof row === 'string' ? row : row?.source?.key;
    const meant = key === undefined && sources.length === 1 ? sources[0] : sources.find((source) => source.key === key);
    if (meant) return meant;
    if (key !== undefined) throw new Error('That connection has been changed or removed.');
    // With no connection, this says how to add one.
    if (sources.length === 0) await this.servers.choose(undefined, title);
    const choices = sources.map((source) => ({
      label: withoutIcons(source.name),
      description: withoutIcons(source.target.description),
      source,
    }));
    return (await pick(choices, { title, placeHolder: 'Queue' })).source;
  }

  async chooseGroup(row: QueueArgument, title: string): Promise<{ source: Source; group: string | null }> {
    const source = await this.chooseSource(row, title);
    if (typeof row === 'object' && row.group !== undefined) return { source, group: row.group };
    const groups = await countGroups(await source.open());
    if (groups.length === 0) throw new Error(`The queue on ${source.name} is empty. Add items first.`);
    const choices = groups.map(({ name, counts }) => ({
      label: withoutIcons(groupLabel(name)),
      description: describeCounts(counts),
      name,
    }));
    return { source, group: (await pick(choices, { title, placeHolder: 'Group' })).name };
  }

  private async rowsOf(node: SourceNode): Promise<TreeNode[]> {
    const { source } = node;
    const watch = this.watches.get(source.key) ?? { paces: new Map(), pause: SHORTEST_PAUSE };
    this.watches.set(source.key, watch);
    const drains = this.drains.all.filter((live) => live.source.key === source.key);
    const began = performance.now();
    let groups: GroupNode[] = [];
    try {
      const queue = await findQueue(source.link, source.mapping);
      if (!queue) {
        return [
          new OfferNode(
            node,
            'Create a work queue...',
            'This database has none. You see the script first.',
            'add',
            'setUpQueue',
          ),
          new OfferNode(node, 'Use a table of another name...', 'Map its columns.', 'table', 'mapQueueTable'),
        ];
      }
      groups = (await countGroups(queue)).map((group) => {
        const pace = watch.paces.get(group.name) ?? new Pace();
        watch.paces.set(group.name, pace);
        pace.note(group.counts);
        return new GroupNode(node, queue, group, pace.describe());
      });
      const why = 'A companion table keeps leases, attempts and errors. Your table is not changed.';
      return [
        ...drains.map((live) => new DrainNode(node, live)),
        ...(groups.length > 0
          ? groups
          : [new OfferNode(node, 'Add items...', 'The queue is empty.', 'add', 'addQueueItems')]),
        ...(queue.hasCompanion ? [] : [new OfferNode(node, 'Set up crash recovery...', why, 'shield', 'setUpQueue')]),
      ];
    } finally {
      this.readAgain(source, watch, groups, performance.now() - began);
    }
  }

  private readAgain(source: Source, watch: Watch, groups: GroupNode[], took: number): void {
    const { server } = source.target;
    const isWorkedHere =
      this.drains.all.some((live) => live.source.key === source.key) || (server && this.executions.isRunningOn(server));
    const counted = JSON.stringify(groups.map(({ found }) => found));
    const hasMoved = watch.counted !== undefined && counted !== watch.counted;
    // An item may stay claimed for days, so a queue that stands still is read less and less often.
    watch.pause = Math.min(
      Math.max(isWorkedHere || hasMoved ? SHORTEST_PAUSE : watch.pause * 2, took * PAUSE_FACTOR),
      LONGEST_PAUSE,
    );
    watch.counted = counted;
    clearTimeout(watch.timer);
    if (isWorkedHere || hasMoved || groups.some(({ found: { counts } }) => counts.active + counts.retrying > 0))
      watch.timer = setTimeout(() => this.refresh(source), watch.pause);
  }
}
