import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { RemediableError, withoutIcons } from '../ui/errors';
import { pick } from '../ui/prompts';
import { Credentials } from './credentials';
import { ProfileServer } from './profile-server';
import { readProfiles, type Profile } from './profiles';
import { SandboxServer } from './sandbox-server';
import type { Server } from './server';

/** What a command is given: a tree row, a connection's name, or nothing, from the palette. */
export type ServerArgument = { server: Server } | string | undefined;

/** The servers in the settings. There are none in an untrusted workspace, so nothing can connect there. */
export class Servers implements vscode.Disposable {
  readonly credentials: Credentials;
  private servers: Server[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable[];

  constructor(secrets: vscode.SecretStorage) {
    this.credentials = new Credentials(secrets);
    this.listeners = [
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('etlops.connections') || event.affectsConfiguration('etlops.sandbox'))
          this.reload();
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.reload()),
      secrets.onDidChange(({ key }) => {
        for (const server of this.profiles) server.secretChanged(key);
        this.changed.fire();
      }),
    ];
    this.reload();
  }

  get all(): readonly Server[] {
    return this.servers;
  }

  /** All but the sandbox. */
  get profiles(): ProfileServer[] {
    return this.servers.filter((server) => server instanceof ProfileServer);
  }

  named(name: string): Server | undefined {
    return this.servers.find((server) => server.name === name);
  }

  /** The server that `argument` means. Failing that, the only one among `candidates`, or the one that the user picks. */
  async choose(argument: ServerArgument, title: string, candidates = this.servers): Promise<Server> {
    const meant = typeof argument === 'string' ? this.named(argument) : argument?.server;
    if (meant) return meant;
    if (typeof argument === 'string') throw new Error(`There is no connection named ${argument}.`);
    if (candidates.length === 0) {
      throw new RemediableError('There is no connection yet.', [
        { title: 'Add Connection', command: 'etlops.addConnection' },
        { title: 'Try the Sandbox', command: 'etlops.addSandbox' },
      ]);
    }
    if (candidates.length === 1) return candidates[0]!;
    const items = candidates.map((server) => ({
      label: withoutIcons(server.name),
      description: withoutIcons(server.description),
      iconPath: serverIcon(server),
      server,
    }));
    return (await pick(items, { title, placeHolder: 'Connection' })).server;
  }

  dispose(): void {
    for (const disposable of [...this.listeners, ...this.servers, this.changed]) disposable.dispose();
  }

  private reload(): void {
    // VS Code's own `isWorkspaceTrusted` key is false for the first seconds of a trusted window too.
    void vscode.commands.executeCommand('setContext', 'etlops.restricted', !vscode.workspace.isTrusted);
    if (!vscode.workspace.isTrusted) return;
    const before = this.servers;
    this.servers = readProfiles().map((profile) => this.serverFor(profile));
    if (vscode.workspace.getConfiguration('etlops').get('sandbox.enabled')) {
      const sandbox =
        before.find((server) => server instanceof SandboxServer) ?? new SandboxServer(() => this.changed.fire());
      if (!this.named(sandbox.name)) this.servers.push(sandbox);
    }
    for (const server of before) if (!this.servers.includes(server)) server.dispose();
    void vscode.commands.executeCommand('setContext', 'etlops.hasServer', this.servers.length > 0);
    void vscode.commands.executeCommand('setContext', 'etlops.hasProfile', this.profiles.length > 0);
    this.changed.fire();
  }

  /** Keeps the open connections of a profile that still leads to the same place. */
  private serverFor(profile: Profile): Server {
    const route = (of: Profile): Profile => ({ ...of, production: undefined });
    const kept = this.profiles.find((server) => isDeepStrictEqual(route(server.profile), route(profile)));
    if (kept) kept.profile = profile;
    return kept ?? new ProfileServer(profile, this.credentials);
  }
}

export function serverIcon(server: Server): vscode.ThemeIcon {
  if (server.contextValue === 'sandbox') return new vscode.ThemeIcon('beaker');
  return new vscode.ThemeIcon('server', server.production ? new vscode.ThemeColor('etlops.production') : undefined);
}
