import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import { plain, withoutIcons } from '../ui/errors';
import { fromMssqlProfile, type MssqlProfile } from './mssql-profiles';
import { addProfiles, readProfiles, SIGN_IN_NAMES, type Profile } from './profiles';

export async function importMssqlProfiles(): Promise<void> {
  const setting = vscode.workspace.getConfiguration('mssql').inspect<MssqlProfile[]>('connections');
  const sources = [setting?.globalValue ?? [], setting?.workspaceValue ?? []].flat();
  if (sources.length === 0) throw new Error('The setting mssql.connections holds no profiles to import.');

  const names = new Set(readProfiles().map(({ name }) => name));
  const found: Profile[] = [];
  const skipped: string[] = [];
  for (const [index, source] of sources.entries()) {
    try {
      const profile = fromMssqlProfile(source);
      if (names.has(profile.name)) throw new Error('A connection already has this name.');
      names.add(profile.name);
      found.push(profile);
    } catch (error) {
      skipped.push(`Skipped ${source?.profileName || `profile ${index + 1}`}: ${messageOf(error)}`);
    }
  }
  if (found.length === 0) throw new Error(`Nothing to import. ${skipped.join(' ')}`);

  const items = found.map((profile) => ({
    label: withoutIcons(profile.name),
    description: withoutIcons(`${profile.server}, ${SIGN_IN_NAMES[profile.signIn]}`),
    picked: true,
    profile,
  }));
  const chosen = await vscode.window.showQuickPick(items, {
    title: 'Import Connections from mssql',
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!chosen?.length) return;
  await addProfiles(chosen.map(({ profile }) => profile));
  const summary = `Imported ${chosen.map(({ profile }) => profile.name).join(', ')}. You will be asked to sign in on first use.`;
  void vscode.window.showInformationMessage(plain([summary, ...skipped].join(' ')));
}
