import * as vscode from 'vscode';
import { listItems } from '../../core/queue/browse';
import type { Queue } from '../../core/queue/queue';
import { describeCounts, shownStates, type ItemState, type QueueGroup, type QueueItem } from '../../core/queue/states';
import { TreeNode } from '../ui/tree';
import type { Source } from './source';

const { Collapsed, None } = vscode.TreeItemCollapsibleState;
const PAGE_SIZE = 100;
const TOOLTIP_LENGTH = 1000;

const icon = (name: string, color?: string): vscode.ThemeIcon =>
  new vscode.ThemeIcon(name, color ? new vscode.ThemeColor(color) : undefined);

const STATES: Record<ItemState, { label: string; icon: vscode.ThemeIcon; meaning: string }> = {
  waiting: { label: 'Waiting', icon: icon('clock'), meaning: 'Not yet claimed.' },
  active: {
    label: 'Active',
    icon: icon('sync', 'charts.blue'),
    meaning: 'Claimed. Only for an item that a drain holds is it known that the worker is alive.',
  },
  retrying: {
    label: 'Retrying',
    icon: icon('debug-restart', 'charts.yellow'),
    meaning: 'Failed, and due to be tried again by a drain.',
  },
  abandoned: {
    label: 'Abandoned',
    icon: icon('debug-disconnect', 'charts.yellow'),
    meaning: 'Its drain has died. The next drain follows its execution, or marks its script as interrupted.',
  },
  interrupted: {
    label: 'Interrupted',
    icon: icon('warning', 'charts.yellow'),
    meaning: 'Cut off, so it may have half run. Look at what it did, then retry it or mark it done.',
  },
  failed: {
    label: 'Failed',
    icon: icon('error', 'testing.iconFailed'),
    meaning: 'Stays claimed until you retry it or mark it done.',
  },
  done: { label: 'Done', icon: icon('pass', 'testing.iconPassed'), meaning: 'Finished.' },
};

export function groupLabel(name: string | null): string {
  return name ?? '(no group)';
}

/** The top row. It starts collapsed, so that showing the view connects to nothing. */
export class SourceNode extends TreeNode {
  constructor(
    readonly source: Source,
    private readonly fetch: (node: SourceNode) => Promise<TreeNode[]>,
  ) {
    super(undefined, source.key, source.name, Collapsed);
    const { description, production, icon: shape } = source.target;
    this.description = description;
    this.tooltip = `${source.name}: ${description}${production ? ' (production)' : ''}`;
    this.iconPath = icon(shape, production ? 'etlops.production' : undefined);
    this.contextValue = 'queue';
  }

  override children(): Promise<TreeNode[]> {
    return this.fetch(this);
  }
}

/** A row that does something when it is clicked. */
export class OfferNode extends TreeNode {
  constructor(parent: SourceNode, label: string, tooltip: string, shape: string, command: string) {
    super(parent, ` ${command}`, label);
    this.tooltip = tooltip;
    this.iconPath = icon(shape);
    this.command = { title: label, command: `etlops.${command}`, arguments: [parent.source.key] };
  }
}

export class GroupNode extends TreeNode {
  readonly source: Source;
  readonly group: string | null;

  constructor(
    parent: SourceNode,
    readonly queue: Queue,
    readonly found: QueueGroup,
    pace: string | undefined,
  ) {
    super(parent, JSON.stringify(found.name), groupLabel(found.name), Collapsed);
    const { counts } = found;
    this.source = parent.source;
    this.group = found.name;
    const total = Object.values(counts).reduce((sum, count) => sum + count);
    const progress = pace ? `${Math.floor((counts.done / total) * 100)}%, ${pace}` : undefined;
    this.description = [progress, describeCounts(counts)].filter(Boolean).join(' · ');
    this.tooltip = [this.label, describeCounts(counts), progress].filter(Boolean).join('\n');
    const trouble = (['failed', 'interrupted', 'abandoned'] as const).find((state) => counts[state] > 0);
    this.iconPath = trouble ? STATES[trouble].icon : counts.done === total ? STATES.done.icon : icon('layers');
    this.contextValue = 'queueGroup';
  }

  override async children(): Promise<TreeNode[]> {
    return shownStates(this.found.counts).map((state) => new StateNode(this, state));
  }
}

export class StateNode extends TreeNode {
  readonly source: Source;
  readonly group: string | null;
  readonly count: number;

  constructor(
    readonly owner: GroupNode,
    readonly state: ItemState,
  ) {
    const count = owner.found.counts[state];
    super(owner, state, STATES[state].label, count > 0 ? Collapsed : None);
    ({ source: this.source, group: this.group } = owner);
    this.count = count;
    this.description = count.toLocaleString();
    this.tooltip = STATES[state].meaning;
    this.iconPath = STATES[state].icon;
    this.contextValue = count > 0 ? `queueState.${state}` : undefined;
  }

  override children(): Promise<TreeNode[]> {
    return this.page(this);
  }

  /** The items that follow `after`, and a row that opens into the next page. */
  async page(parent: TreeNode, after?: QueueItem['work_id']): Promise<TreeNode[]> {
    const items = await listItems(this.owner.queue, {
      group: this.group,
      state: this.state,
      after,
      limit: PAGE_SIZE + 1,
    });
    const nodes: TreeNode[] = items.slice(0, PAGE_SIZE).map((item) => new ItemNode(parent, this.source, item));
    if (items.length > PAGE_SIZE) nodes.push(new MoreNode(parent, this, items[PAGE_SIZE - 1]!.work_id));
    return nodes;
  }
}

class MoreNode extends TreeNode {
  constructor(
    parent: TreeNode,
    private readonly owner: StateNode,
    private readonly after: QueueItem['work_id'],
  ) {
    super(parent, 'more', 'More', Collapsed);
  }

  override children(): Promise<TreeNode[]> {
    return this.owner.page(this, this.after);
  }
}

export class ItemNode extends TreeNode {
  readonly group: string | null;

  constructor(
    parent: TreeNode,
    readonly source: Source,
    readonly item: QueueItem,
  ) {
    super(parent, String(item.work_id), oneLine(item.assignment) || '(no assignment)');
    const { work_id, state, attempts = 0, owner, last_error, execution_id } = item;
    this.group = item.group;
    const remark = state === 'active' ? owner : state !== 'done' && oneLine(last_error);
    this.description = [`work_id ${work_id}`, attempts > 1 && `attempt ${attempts}`, remark]
      .filter(Boolean)
      .join(' · ');
    this.tooltip = describeItem(item).slice(0, TOOLTIP_LENGTH);
    this.contextValue = `queueItem.${state}${execution_id ? '.execution' : ''}`;
  }
}

function oneLine(text: string | null | undefined): string {
  return (text ?? '').slice(0, 200).replace(/\s+/g, ' ');
}

export function describeItem(item: QueueItem): string {
  const isForeign = item.state === 'active' && item.owner === undefined;
  const facts = {
    Item: item.work_id,
    Group: groupLabel(item.group),
    State: `${STATES[item.state].label}. ${isForeign ? 'Claimed without a lease, so whether its worker is alive is unknown.' : STATES[item.state].meaning}`,
    Attempts: item.attempts,
    'Run by': item.job,
    Drain: item.owner,
    Execution: item.execution_id,
    Assignment: item.assignment ?? 'NULL',
    'Last error': item.last_error,
  };
  return Object.entries(facts)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${value}`))
    .join('\n');
}
