/** The open package views. A local file has a custom editor, and a deployed package a panel. */
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatPackagePath } from '../../core/catalog/browse';
import { sameName } from '../../core/catalog/names';
import type { Server } from '../connections/server';
import type { PackageArgument } from '../executions/argument';
import { samePath } from './local-files';
import { PACKAGE_EDITOR } from './names';
import type { Deployed, Location, PackageReader } from './reader';
import { PackageView } from './view';

function samePackage(a: PackageArgument, b: PackageArgument): boolean {
  return a.server === b.server && sameName(formatPackagePath(a.path), formatPackagePath(b.path));
}

export class PackageViews {
  private readonly views = new Set<PackageView>();

  constructor(private readonly reader: PackageReader) {}

  get active(): PackageView | undefined {
    return [...this.views].find(({ panel }) => panel.active);
  }

  attach(panel: vscode.WebviewPanel, location: Location): PackageView {
    // Its XML may be open beside it.
    if ('file' in location) panel.title = `${basename(location.file)} (diagram)`;
    const view = new PackageView(panel, location, this.reader, async (to, task) => (await this.open(to)).reveal(task));
    this.views.add(view);
    panel.onDidDispose(() => this.views.delete(view));
    return view;
  }

  open(location: Location): Promise<PackageView> | PackageView {
    return 'file' in location ? this.openFile(location.file) : this.openDeployed(location);
  }

  /** An edited connection is a new object, and the old one is closed. */
  rebind(servers: readonly Server[]): void {
    for (const view of this.views) {
      const { location } = view;
      if (!('server' in location) || servers.includes(location.server)) continue;
      const { name, address } = location.server;
      location.server = servers.find((each) => each.name === name && each.address === address) ?? location.server;
      if (servers.includes(location.server)) void view.reload();
    }
  }

  /** A run of the package has begun or ended. */
  refreshCheckpoints(changed: PackageArgument): void {
    for (const view of this.views)
      if ('server' in view.location && samePackage(view.location, changed)) void view.refreshCheckpoint();
  }

  private async openFile(file: string): Promise<PackageView> {
    const matching = (): PackageView[] =>
      [...this.views].filter(({ location }) => 'file' in location && samePath(location.file, file));
    const viewColumn = matching()[0]?.panel.viewColumn;
    await vscode.commands.executeCommand('vscode.openWith', vscode.Uri.file(file), PACKAGE_EDITOR, {
      viewColumn,
      preview: false,
    });
    const [view] = matching();
    if (!view) throw new Error(`${file} could not be opened.`);
    return view;
  }

  private openDeployed({ server, path, executionId }: Deployed): PackageView {
    const wanted = { server, path, executionId };
    const open = [...this.views].find(
      ({ location }) => 'server' in location && samePackage(location, wanted) && location.executionId === executionId,
    );
    if (open) {
      open.panel.reveal();
      // It may have been deployed again.
      void open.reload();
      return open;
    }
    const title = `${path.package} (${executionId ? `tasks of #${executionId}` : server.name})`;
    const panel = vscode.window.createWebviewPanel('etlops.deployedPackage', title, vscode.ViewColumn.Active, {
      retainContextWhenHidden: true,
    });
    return this.attach(panel, wanted);
  }
}
