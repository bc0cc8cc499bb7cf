import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import { RemediableError, showError } from './errors';
import { updateRows } from './update-rows';

/** A row that fetches its own children. */
export abstract class TreeNode extends vscode.TreeItem {
  /** The id comes from the parent's, so that a refresh keeps what is expanded. */
  constructor(parent: TreeNode | undefined, key: string, label: string, state = vscode.TreeItemCollapsibleState.None) {
    super(label, state);
    this.id = `${parent?.id ?? ''}/${JSON.stringify(key)}`;
  }

  children?(): Promise<TreeNode[]>;
}

/** Stands in for rows that are absent, and says why. */
export class NoteNode extends TreeNode {
  constructor(parent: TreeNode, text: string, icon = new vscode.ThemeIcon('info')) {
    super(parent, ' note', text);
    this.tooltip = text;
    this.iconPath = icon;
  }
}

/** Has the id of a row that may not have been fetched yet, which is all that VS Code needs to find it. */
class StandIn extends TreeNode {
  constructor(
    readonly parent: TreeNode | undefined,
    key: string,
  ) {
    super(parent, key, key);
  }
}

/** One slow server must not hold up the rows of the others for longer than this. */
const PATIENCE_MILLISECONDS = 2000;
/** How long rows that were read ahead wait for VS Code to ask for them. */
const FRESH_MILLISECONDS = 3000;

/** A row, or the top of the tree. */
type Parent = TreeNode | undefined;
/** Its children, which are not read while they are out of sight. */
type Reading = Promise<TreeNode[]> | undefined;
/** A row to fetch again. VS Code then also fetches all that is open below it, and forgets what is folded. */
type Change = [TreeNode, Reading];

export class Tree implements vscode.TreeDataProvider<TreeNode>, vscode.Disposable {
  readonly view: vscode.TreeView<TreeNode>;
  private readonly changed = new vscode.EventEmitter<TreeNode[] | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  /** The failure last reported for each row, so that refreshing does not repeat the notification. */
  private readonly failures = new Map<string | undefined, string>();
  /** By id, for the rows that have ever been open. */
  private readonly isOpen = new Map<string | undefined, boolean>();
  /** The children that VS Code holds for a row, which it keeps when the row is folded. */
  private readonly drawn = new WeakMap<TreeNode, Promise<TreeNode[]>>();
  private readonly readAhead = new Map<Parent, Promise<TreeNode[]>>();
  private readonly refreshing = new Map<Parent, { rows: Reading; again: boolean; done: Promise<void> }>();

  constructor(
    viewId: string,
    private readonly roots: () => TreeNode[] | Promise<TreeNode[]>,
    options?: Omit<vscode.TreeViewOptions<TreeNode>, 'treeDataProvider'>,
  ) {
    this.view = vscode.window.createTreeView(viewId, { ...options, treeDataProvider: this });
    this.view.onDidExpandElement(({ element }) => this.isOpen.set(element.id, true));
    this.view.onDidCollapseElement(({ element }) => this.isOpen.set(element.id, false));
  }

  /** Whether the view is on screen, and neither the row nor one above it has been folded. */
  isInSight({ id }: TreeNode): boolean {
    return (
      this.view.visible && ![...this.isOpen].some(([other, isOpen]) => !isOpen && `${id}/`.startsWith(`${other}/`))
    );
  }

  /**
   * From the moment that VS Code hears of a change until it has the new rows, the old ones take no click or command.
   * Some releases also keep memory for every row that they are handed. So the rows in sight are read first, and of
   * those below `node` it hears only what has changed. It asks for the others when they come back.
   */
  refresh(node?: TreeNode): void {
    const running = this.refreshing.get(node);
    if (running) return void (running.again = true);
    const rows = this.readInSight(node);
    const done = (node ? this.redrawChanges(node, rows) : this.redrawAll(rows)).then(() => {
      const { again } = this.refreshing.get(node)!;
      this.refreshing.delete(node);
      if (again) this.refresh(node);
      return this.refreshing.get(node)?.done;
    });
    this.refreshing.set(node, { rows, again: false, done });
  }

  /** Selects and expands the row that `keys` lead to, if the view is on screen and the row is there. */
  reveal(top: string, ...keys: string[]): void {
    const row = keys.reduce((parent, key) => new StandIn(parent, key), new StandIn(undefined, top));
    Promise.all([...this.refreshing.values()].map(({ done }) => done))
      .then(() => (this.view.visible ? this.view.reveal(row, { expand: true }) : undefined))
      .catch(() => undefined);
  }

  getParent(node: TreeNode): TreeNode | undefined {
    return node instanceof StandIn ? node.parent : undefined;
  }

  getTreeItem(node: TreeNode): vscode.TreeItem {
    return node;
  }

  getChildren(node?: TreeNode): Promise<TreeNode[]> {
    // A row that starts expanded gives no event.
    if (node && !this.isOpen.has(node.id)) this.isOpen.set(node.id, true);
    const rows = this.readAhead.get(node) ?? this.refreshing.get(node)?.rows ?? this.read(node);
    if (node) this.drawn.set(node, rows);
    return rows;
  }

  dispose(): void {
    this.view.dispose();
    this.changed.dispose();
  }

  private async redrawAll(rows: Reading): Promise<void> {
    await Promise.race([this.readBelow(rows).catch(() => undefined), sleep(PATIENCE_MILLISECONDS)]);
    this.keep(undefined, rows);
    this.changed.fire(undefined);
  }

  private async redrawChanges(node: TreeNode, rows: Reading): Promise<void> {
    const changes = await this.findChanges(node, rows);
    for (const [row, children] of changes) {
      this.forgetDrawn(row);
      this.keep(row, children);
    }
    if (changes.length > 0) this.changed.fire(changes.map(([row]) => row));
  }

  private async findChanges(node: TreeNode, rows: Reading, isRestyled = false): Promise<Change[]> {
    if (!rows) return isRestyled || this.drawn.has(node) || this.readAhead.has(node) ? [[node, undefined]] : [];
    const fresh = await rows;
    const drawn = isRestyled ? undefined : await this.drawn.get(node);
    const restyled = drawn && updateRows(drawn, fresh);
    if (!restyled) return this.readBelow(rows).then(() => [[node, rows]]);
    const below = drawn.map((row) => this.findChanges(row, this.readInSight(row), restyled.has(row)));
    return (await Promise.all(below)).flat();
  }

  /** All the way down, as VS Code goes on referring to a replaced row that was open, which would keep its children. */
  private forgetDrawn(node: TreeNode): void {
    void this.drawn.get(node)?.then((rows) => rows.forEach((row) => this.forgetDrawn(row)));
    this.drawn.delete(node);
  }

  private readInSight(node: Parent): Reading {
    const showsChildren = node
      ? node.collapsibleState && this.isOpen.get(node.id) && this.isInSight(node)
      : this.view.visible;
    return showsChildren ? this.read(node) : undefined;
  }

  private async readBelow(rows: Reading): Promise<void> {
    const readings = ((await rows) ?? []).map((row) => {
      const children = this.readInSight(row);
      this.keep(row, children);
      return this.readBelow(children);
    });
    await Promise.all(readings);
  }

  private keep(node: Parent, rows: Reading): void {
    if (!rows) return void this.readAhead.delete(node);
    this.readAhead.set(node, rows);
    const forget = (): unknown => this.readAhead.get(node) === rows && this.readAhead.delete(node);
    rows.then(() => sleep(FRESH_MILLISECONDS)).then(forget, forget);
  }

  private async read(node: Parent): Promise<TreeNode[]> {
    if (!node) return this.roots();
    try {
      const children = (await node.children?.()) ?? [];
      this.failures.delete(node.id);
      return children;
    } catch (error) {
      if (this.failures.get(node.id) !== messageOf(error)) showError(error);
      this.failures.set(node.id, messageOf(error));
      const row = new NoteNode(
        node,
        messageOf(error),
        new vscode.ThemeIcon('error', new vscode.ThemeColor('errorForeground')),
      );
      const remedies = error instanceof RemediableError ? error.remedies : [];
      row.command = { title: 'Show Error', command: 'etlops.showError', arguments: [messageOf(error), remedies] };
      return [row];
    }
  }
}
