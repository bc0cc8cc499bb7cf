#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { addCheckCommand } from './commands/check';
import { addInspectCommand } from './commands/inspect';
import { addLspCommand } from './commands/lsp';
import { addQueueCommand } from './commands/queue';
import { addSandboxCommand } from './commands/sandbox';
import { addSqlCommand } from './commands/sql';
import { addSsisCommand } from './commands/ssis';
import { explainOnCommandLine } from './connection';
import { Exit, OutcomeUnknownError, UsageError } from './exit';
import { printable } from '../core/printable';

// tedious names an IP address in TLS, and Node's notice about that is nothing a user can act on.
process.noDeprecation = true;

const program = new Command('etlops')
  .description('Operate SSIS packages and work queues, run T-SQL, and check scripts and packages.')
  .version(version)
  // A mistyped --conection=... would be quoted back with its password.
  .configureOutput({ outputError: (text, write) => write(text.replace(/(unknown option '[^=']*)=.*'/s, "$1'")) })
  .exitOverride();

for (const addCommand of [
  addSsisCommand,
  addQueueCommand,
  addSqlCommand,
  addCheckCommand,
  addInspectCommand,
  addLspCommand,
  addSandboxCommand,
]) {
  addCommand(program);
}

// A reader that has left, as `head` does, must not see the work reported as a success.
process.stdout.on('error', () => process.exit(Exit.unknown));

async function main(): Promise<void> {
  // Errors repeat a path or a command that is not found.
  const isStray = (argument: string, i: number): boolean =>
    /^[^-].*;\s*(password|pwd|access token)\s*=|^(password|pwd)=.*;/is.test(argument) &&
    !process.argv[i - 1]?.startsWith('--');
  if (process.argv.some(isStray))
    throw new UsageError('A connection string goes after --connection, or in ETLOPS_CONNECTION.');
  await program.parseAsync();
}

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? Exit.success : Exit.usage;
    return;
  }
  console.error(`etlops: ${printable(explainOnCommandLine(error))}`);
  process.exitCode =
    error instanceof UsageError ? Exit.usage : error instanceof OutcomeUnknownError ? Exit.unknown : Exit.failed;
});
