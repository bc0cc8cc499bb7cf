import type { Command } from 'commander';
import { messageOf } from '../../core/errors';
import type { Facts } from '../../core/packages/inspect/facts';
import { outlineOf } from '../../core/packages/inspect/text';
import { Exit } from '../exit';
import { print } from '../output';
import { existingPaths } from '../paths';

export function addInspectCommand(program: Command): void {
  program
    .command('inspect')
    .description('Print what SSIS files hold. Passwords are masked.')
    .argument('<file...>', '.dtsx, .dtproj, .params, .conmgr, .ispac or checkpoint files')
    .option('--json', 'print a JSON object, keyed by the paths as given')
    .action(inspect);
}

async function inspect(given: string[], { json }: { json?: boolean }): Promise<void> {
  const files = await existingPaths(given);
  const { Inspector } = await import('../../core/packages/inspect/facts');
  const inspector = new Inspector();
  const read = files.flatMap((file): [string, () => Facts][] => {
    try {
      return [[file, inspector.read(file)]];
    } catch (error) {
      console.error(`etlops: ${messageOf(error)}`);
      process.exitCode = Exit.failed;
      return json ? [[file, () => ({ error: messageOf(error) })]] : [];
    }
  });
  const inspected = read.map(([file, facts]) => [file, facts()] as const);
  if (json) return print([JSON.stringify(Object.fromEntries(inspected), undefined, 2)]);
  await print(inspected.flatMap(([file, facts], index) => [...(index > 0 ? [''] : []), ...outlineOf(file, facts)]));
}
