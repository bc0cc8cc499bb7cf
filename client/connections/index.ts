import * as vscode from 'vscode';
import { registerCommands } from '../ui/commands';
import { RemediableError } from '../ui/errors';
import { confirm } from '../ui/prompts';
import { importMssqlProfiles } from './import';
import { askNewProfile, askProfileChanges } from './profile-editor';
import { ProfileServer } from './profile-server';
import { addProfiles, readProfiles, replaceProfile, type Profile } from './profiles';
import { Servers, type ServerArgument } from './servers';

export function registerConnections(context: vscode.ExtensionContext): Servers {
  const servers = new Servers(context.secrets);
  const { credentials } = servers;
  context.subscriptions.push(servers);

  const chooseProfile = async (argument: ServerArgument, title: string): Promise<ProfileServer> => {
    const { profiles } = servers;
    const server = await servers.choose(argument, title, profiles.length > 0 ? profiles : undefined);
    if (!(server instanceof ProfileServer))
      throw new RemediableError('The sandbox has no settings or sign-in.', [
        { title: 'Add Connection', command: 'etlops.addConnection' },
      ]);
    return server;
  };

  const check = (name: string): Thenable<void> =>
    vscode.commands.executeCommand('etlops.checkConnection', name, 'brief');

  const save = async (before: Profile, after: Profile): Promise<void> => {
    const sameAccount = before.server === after.server && before.signIn === after.signIn && before.user === after.user;
    if (sameAccount) await credentials.copy(before, after);
    else await credentials.ask(after, true);
    await replaceProfile(before.name, after);
    await credentials.forget(before, readProfiles());
    await check(after.name);
  };

  const markProduction =
    (production: boolean) =>
    async (argument: ServerArgument): Promise<void> => {
      const { profile } = await chooseProfile(argument, production ? 'Mark as Production' : 'Mark as Not Production');
      await replaceProfile(profile.name, { ...profile, production });
    };

  registerCommands(context, {
    async addConnection() {
      const profile = await askNewProfile();
      await credentials.ask(profile, true);
      await addProfiles([profile]);
      await check(profile.name);
    },
    async editConnection(argument: ServerArgument) {
      const { profile } = await chooseProfile(argument, 'Edit Connection');
      await save(profile, await askProfileChanges(profile));
    },
    async trustServer(argument: ServerArgument) {
      const { profile } = await chooseProfile(argument, 'Trust Server');
      await save(profile, { ...profile, trustServerCertificate: true });
    },
    async signIn(argument: ServerArgument) {
      const server = await chooseProfile(argument, 'Sign In');
      await server.signInAgain();
      await check(server.name);
    },
    async removeConnection(argument: ServerArgument) {
      const server = await servers.choose(argument, 'Remove Connection');
      if (!(server instanceof ProfileServer)) {
        await confirm('Remove the sandbox?', 'Its simulated data will be lost.', 'Remove');
        return showSandbox(false);
      }
      await confirm(
        `Remove ${server.name}?`,
        'Its saved password is deleted. Nothing changes on the server.',
        'Remove',
      );
      await replaceProfile(server.name, undefined);
      await credentials.forget(server.profile, readProfiles());
    },
    importConnections: importMssqlProfiles,
    async addSandbox() {
      await showSandbox(true);
      await vscode.commands.executeCommand('etlops.catalog.focus');
    },
    markProduction: markProduction(true),
    markNotProduction: markProduction(false),
  });
  return servers;
}

async function showSandbox(enabled: boolean): Promise<void> {
  const settings = vscode.workspace.getConfiguration('etlops');
  const setByWorkspace = settings.inspect('sandbox.enabled')?.workspaceValue !== undefined;
  await settings.update('sandbox.enabled', enabled, !setByWorkspace);
}
