import { Option, type Command } from 'commander';
import path from 'node:path';
import { counted } from '../../core/counted';
import { CODES } from '../../core/language/diagnostics/finding';
import { printableLine } from '../../core/printable';
import type { Dialect } from '../../core/syntax';
import { Exit, UsageError } from '../exit';
import { print } from '../output';
import { existingPaths } from '../paths';

interface CheckFlags {
  dialect?: Dialect;
  json?: boolean;
  hiveVersion: string;
  disable: string[];
  site?: string;
}

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('Report mistakes in T-SQL and HPL/SQL scripts and in SSIS packages. Exits with 1 if any is an error.')
    .argument('<path...>', 'scripts, .dtsx, .dtproj or .ispac files, or folders of scripts and packages')
    .addOption(
      new Option('--dialect <language>', 'by default, told from each name and text').choices(['tsql', 'hplsql']),
    )
    .addOption(
      new Option('--hive-version <version>', 'the Apache hplsql to warn about')
        .choices(['4', '3', 'none'])
        .default('4'),
    )
    .option('--site <file>', 'the hplsql-site.xml that names the profiles')
    .option(
      '--disable <codes>',
      'diagnostics to leave out, separated by commas',
      (codes, all: string[]) => [...all, ...codes.split(',')],
      [],
    )
    .option('--json', 'print a JSON list')
    .action(check);
}

async function check(given: string[], { dialect, json, hiveVersion, disable, site }: CheckFlags): Promise<void> {
  const paths = await existingPaths(given);
  const [siteFile] = site ? await existingPaths([site]) : [];
  const unknown = disable.find((code) => !Object.hasOwn(CODES, code));
  if (unknown !== undefined)
    throw new UsageError(`There is no diagnostic "${unknown}". The codes are ${Object.keys(CODES).join(', ')}.`);

  const { checkPaths } = await import('../../core/workspace/check');
  const settings = {
    diagnostics: { disabled: disable },
    hplsql: { hiveVersion, siteFile: siteFile && path.resolve(siteFile) },
  };
  const { scripts, ssisFiles, problems } = await checkPaths(paths, { dialect, settings });
  if (scripts + ssisFiles === 0 && problems.length === 0)
    throw new UsageError(`There are no scripts or packages in ${paths.join(', ')}.`);

  const count = (wanted: string): number => problems.filter(({ severity }) => severity === wanted).length;
  if (count('error') > 0) process.exitCode = Exit.failed;
  if (json) return print([JSON.stringify(problems, undefined, 2)]);
  await print(
    problems.map(({ file, line, column, severity, code, message }) =>
      printableLine(`${file}:${line}:${column}: ${severity}: ${message} [${code}]`),
    ),
  );
  const checked = [
    ...(scripts > 0 || ssisFiles === 0 ? [counted(scripts, 'script')] : []),
    ...(ssisFiles > 0 ? [counted(ssisFiles, 'SSIS file')] : []),
  ];
  console.error(
    `${checked.join(' and ')}: ${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}.`,
  );
}
