import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { messageOf } from '../../../core/errors';
import { UsageError } from '../../exit';

export function addBuildCommand(ssis: Command): void {
  ssis
    .command('build')
    .description('build a project into an .ispac, without Visual Studio, and print its path')
    .argument('<project>', 'the .dtproj file')
    .option('--out <file>', 'the .ispac to write; by default where Visual Studio puts it')
    .option('--configuration <name>', 'the build configuration whose parameter values go in')
    .action(build);
}

async function build(project: string, options: { out?: string; configuration?: string }): Promise<void> {
  if (!existsSync(project)) throw new UsageError(`${project} does not exist.`);
  if (options.out !== undefined && /\.(?:dtsx|dtproj|params|conmgr)$/i.test(options.out))
    throw new UsageError(`--out names the .ispac to write, and ${options.out} is a source file.`);
  const { writeIspac } = await import('../../../core/packages/build');
  try {
    console.log(await writeIspac(project, options));
  } catch (error) {
    if (error instanceof Error && 'configurations' in error)
      throw new UsageError(`${messageOf(error)} Name it with --configuration.`);
    throw error;
  }
}
