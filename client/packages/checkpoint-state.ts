/** What can be known from here of the checkpoint that a rerun would meet. */
import path from 'node:path';
import * as vscode from 'vscode';
import { sameName } from '../../core/catalog/names';
import { localTime } from '../../core/catalog/times';
import { messageOf } from '../../core/errors';
import {
  beginsAsCheckpoint,
  readCheckpointFile,
  type StoredCheckpoint,
} from '../../core/packages/restart/checkpoint-file';
import { reach, type FolderMapping } from '../../core/packages/restart/reach';
import type { CheckpointReport } from '../../core/packages/restart/report';
import type { Resuming } from '../../core/packages/restart/resuming';
import type { Server } from '../connections/server';
import { ask } from '../ui/prompts';
import type { Loaded, PackageReader } from './reader';

type Setting = FolderMapping & { server: string };

export interface FoundCheckpoint {
  /** On this machine. */
  file: string;
  stored: StoredCheckpoint;
  report: CheckpointReport;
}

/** `text` says how things stand, in whole sentences. */
export type CheckpointState = { resuming: Resuming; text: string } & (
  | { kind: 'never' | 'missing' }
  | { kind: 'unreachable'; folder?: string }
  | { kind: 'unusable' }
  | { kind: 'damaged'; file: string; stored: StoredCheckpoint }
  | ({ kind: 'found' | 'foreign' } & FoundCheckpoint)
);

const LEFT_ALONE = 'It may belong to another load. If not, rename it yourself and then rerun.';

const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('etlops.checkpoints');

/** The user's own only, and by the server's address: a workspace can give any name to a connection of its own. */
function userMappings(): Setting[] {
  const value = settings().inspect<Partial<Setting>[]>('folders')?.globalValue;
  const isWhole = (each: Partial<Setting> | null): each is Setting =>
    [each?.server, each?.folder, each?.reachedAt].every((part) => typeof part === 'string');
  return Array.isArray(value) ? value.filter(isWhole) : [];
}

export async function mapFolder(server: Server, folder: string): Promise<void> {
  const prompt = `Where does this machine reach ${folder} of ${server.address}? Give a share or a mounted folder.`;
  // Explorer's Copy as Path adds quotes.
  const bare = (text: string): string => text.trim().replace(/^"(.*)"$/, '$1');
  const reachedAt = await ask({ title: 'Map Checkpoint Folder', prompt }, (text) => {
    if (!path.isAbsolute(bare(text))) throw new Error('Give a full path.');
  });
  const others = userMappings().filter(
    (each) => !sameName(each.server, server.address) || !sameName(each.folder, folder),
  );
  const mapping: Setting = { server: server.address, folder, reachedAt: bare(reachedAt) };
  await settings().update('folders', [...others, mapping], vscode.ConfigurationTarget.Global);
}

/** What a checkpoint means for the package that it was read against. */
export function describeCheckpoint(name: string, { stored, report }: FoundCheckpoint): string {
  if (!report.matches)
    return `${name} is from another package, with the id ${report.packageId}. SSIS refuses to restart from it.`;
  const { skippedNames: names } = report;
  const listed = names.slice(0, 5).join(', ') + (names.length > 5 ? ` and ${names.length - 5} more` : '');
  return `A restart skips ${listed || 'nothing'}. The checkpoint is ${name}, saved ${localTime(stored.saved)}.`;
}

export async function checkpointState(reader: PackageReader, server: Server, loaded: Loaded): Promise<CheckpointState> {
  const resuming = await reader.call('resuming', loaded.request, loaded);
  const { never, fileName, unknown, usage, packageId } = resuming;
  if (never) return { kind: 'never', resuming, text: `${never} Every run starts from the beginning.` };
  const unreachable = (why: string, folder?: string): CheckpointState => ({
    kind: 'unreachable',
    resuming,
    folder,
    text: `The checkpoint cannot be reached from here, so it is not known whether a rerun resumes or what it skips. ${why}`,
  });
  if (!fileName) return unreachable(`Its name is unknown. ${unknown}`);
  const builtIn = Object.entries(server.serverPaths).map(([folder, reachedAt]) => ({ folder, reachedAt }));
  const mapped = userMappings().filter((each) => sameName(each.server, server.address));
  const place = reach(fileName, [...mapped, ...builtIn], { onWorker: loaded.onWorker });
  if ('problem' in place) return unreachable(place.problem, place.folder);

  const { file } = place;
  let stored: StoredCheckpoint | undefined;
  try {
    stored = await readCheckpointFile(file);
  } catch (error) {
    return unreachable(messageOf(error), path.win32.dirname(fileName));
  }
  if (!stored && usage === 'Always')
    return {
      kind: 'unusable',
      resuming,
      text: `There is no checkpoint at ${fileName}, and CheckpointUsage is Always, so a run fails at once.`,
    };
  if (!stored)
    return {
      kind: 'missing',
      resuming,
      text: `There is no checkpoint at ${fileName} now, so a rerun starts from the beginning.`,
    };
  try {
    const report = await reader.call(
      'checkpoint',
      { bytes: stored.bytes, file: fileName, against: loaded.request },
      loaded,
    );
    const found = { file, stored, report };
    return {
      kind: report.matches ? 'found' : 'foreign',
      resuming,
      ...found,
      text: describeCheckpoint(fileName, found) + (report.matches ? '' : ` ${LEFT_ALONE}`),
    };
  } catch (error) {
    const text = `The checkpoint cannot be used. ${messageOf(error)}`;
    // A package can name any file, so one counts as its checkpoint only if it begins as that would.
    return beginsAsCheckpoint(stored.bytes, packageId)
      ? { kind: 'damaged', resuming, file, stored, text }
      : { kind: 'unusable', resuming, text: `${text} ${LEFT_ALONE}` };
  }
}
