/** The editor's diagnostics for files and folders, with no editor. */
import { statSync } from 'node:fs';
import path from 'node:path';
import { attempt } from '../files/attempt';
import { decodeText } from '../files/text';
import { Context, type World } from '../language/context';
import { diagnose } from '../language/diagnostics';
import type { Code, Finding, Severity } from '../language/diagnostics/finding';
import { NO_METADATA } from '../language/metadata/cache';
import type { SourceFile } from '../language/model/source-file';
import type { EditorSettings } from '../language/protocol';
import { membersOf, readProjectFile } from '../packages/dtproj';
import { openIspac } from '../packages/ispac';
import { ProjectFolder } from '../packages/project';
import { readSsisFile } from '../packages/xml';
import type { Dialect, Position } from '../syntax';
import { byFolder, findFiles, isSsisName, parseScript, readScript, uriOf } from './scripts';
import { checkPackageText, SsisChecker, unreadable, type Checked } from './ssis-files';
import { Workspace } from './workspace';

/** Lines and columns count from 1. */
interface Problem {
  file: string;
  line: number;
  column: number;
  severity: Severity;
  code: Code;
  message: string;
}

interface CheckOptions {
  dialect?: Dialect;
  settings: EditorSettings;
}

function problemAt(
  file: string,
  { line, character }: Position,
  finding: Pick<Finding, 'severity' | 'code' | 'message'>,
): Problem {
  const { severity, code, message } = finding;
  return { file, line: line + 1, column: character + 1, severity, code, message };
}

function problemsOf(file: string, checked: Checked): Problem[] {
  if ('source' in checked)
    return checked.findings.map((finding) => problemAt(file, checked.source.lines.positionAt(finding.start), finding));
  const { unreadable } = checked;
  return unreadable
    ? [problemAt(file, unreadable.position, { ...unreadable, severity: 'error', code: 'unreadable' })]
    : [];
}

/** A project that is named stands for its members too. */
function withMembers(file: string): string[] {
  const project = /\.dtproj$/i.test(file) ? attempt(() => readProjectFile(readSsisFile(file), file)) : undefined;
  const folder = project && new ProjectFolder(path.dirname(file));
  return [file, ...(project ? membersOf(project).map((name) => folder!.pathOf(name)) : [])];
}

function checkArchive(file: string, world: World): Problem[] {
  try {
    const { members, context, fileNamed } = openIspac(readSsisFile(file), file);
    return members.flatMap(({ fileName }) => {
      const [bytes, label] = fileNamed(fileName);
      return problemsOf(
        label,
        checkPackageText(
          () => decodeText(bytes, label),
          label,
          world,
          () => [fileName, context],
        ),
      );
    });
  } catch (error) {
    return problemsOf(file, unreadable(error, world));
  }
}

/** The scripts know each other's definitions, as those of a workspace do, and the packages know the scripts'. */
export async function checkPaths(
  paths: string[],
  { dialect, settings }: CheckOptions,
): Promise<{ scripts: number; ssisFiles: number; problems: Problem[] }> {
  const workspace = new Workspace({ dialect });
  workspace.folders = [process.cwd()];
  const world: World = { files: workspace, metadata: NO_METADATA, settings };
  const problems: Problem[][] = [];
  const cannotRead = (file: string, error: unknown): void =>
    void problems.push(problemsOf(file, unreadable(error, world)));

  /** Each file by its URI, named as it was given. */
  const scripts = new Map<string, string>();
  const ssisFiles = new Map<string, string>();
  for (const given of paths) {
    const isFolder = statSync(given).isDirectory();
    if (isFolder) workspace.folders.push(path.resolve(given));
    for (const file of isFolder ? await findFiles(given, cannotRead) : withMembers(given)) {
      const isSsis = isSsisName(file) || /\.(?:ispac|params)$/i.test(file);
      (isSsis ? ssisFiles : scripts).set(uriOf(path.resolve(file)), file);
    }
  }
  if (scripts.size + ssisFiles.size > 1) await workspace.index(scripts.keys());

  for (const [uri, name] of scripts) {
    let file: SourceFile;
    try {
      file = parseScript(uri, readScript(name), dialect);
    } catch (error) {
      cannotRead(name, error);
      continue;
    }
    const profiles = file.dialect === 'hplsql' ? await workspace.profilesOf(uri, settings.hplsql?.siteFile) : undefined;
    const findings = diagnose(new Context(file, { ...world, profiles }));
    problems.push(findings.map((finding) => problemAt(name, file.positionAt(finding.start), finding)));
  }
  const checker = new SsisChecker();
  for (const name of byFolder(ssisFiles.values()))
    problems.push(/\.ispac$/i.test(name) ? checkArchive(name, world) : problemsOf(name, checker.check(name, world)));
  return { scripts: scripts.size, ssisFiles: ssisFiles.size, problems: problems.flat() };
}
