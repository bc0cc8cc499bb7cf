import { Option, type Command } from 'commander';
import { connectionOption, type ConnectionOptions } from '../../connection';
import { withCatalog } from './arguments';
import { deployFile, type DeployOptions } from './deploy';
import { listCatalog } from './ls';
import { validate, type ValidateOptions } from './validate';
import { timeoutOption } from './waiting';

export function addManageCommands(ssis: Command): void {
  ssis
    .command('ls')
    .description('list the packages, as FOLDER/PROJECT/PACKAGE')
    .argument('[path]', 'only those in FOLDER or FOLDER/PROJECT')
    .option('--json', 'print a JSON list')
    .addOption(connectionOption())
    .action((path: string | undefined, options: ConnectionOptions & { json?: boolean }) =>
      withCatalog(options, (connection) => listCatalog(connection, path, options.json)),
    );

  ssis
    .command('validate')
    .description('have the server validate a project or a package, and print the results')
    .argument('<path>', 'FOLDER/PROJECT or FOLDER/PROJECT/PACKAGE')
    .option('--environment <name>', 'with a referenced environment, as NAME or FOLDER/NAME')
    .addOption(new Option('--all-environments', 'with each referenced environment').conflicts('environment'))
    .option('--32-bit', 'use the 32-bit runtime')
    .addOption(timeoutOption())
    .option('--json', 'print the results as JSON')
    .addOption(connectionOption())
    .action((path: string, options: ConnectionOptions & ValidateOptions) =>
      withCatalog(options, (connection) => validate(connection, path, options)),
    );

  ssis
    .command('deploy')
    .description('print what an .ispac changes, then deploy it')
    .argument('<file>', 'the .ispac')
    .argument('<folder>', 'the folder of the catalog; the project is named by the file')
    .option('--dry-run', 'only print the changes; fails where the deployment would be refused here')
    .option('--allow-lost-values', 'deploy even though values set on the server are lost')
    .option('--create-folder', 'make the folder when it is missing')
    .option('--json', 'print the changes and the outcome as JSON')
    .addOption(connectionOption())
    .action((file: string, folder: string, options: ConnectionOptions & DeployOptions) =>
      withCatalog(options, (connection) => deployFile(connection, file, folder, options)),
    );
}
