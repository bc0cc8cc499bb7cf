import { type Command, InvalidArgumentError, Option } from 'commander';
import { closeSync, openSync, writeSync } from 'node:fs';
import { EDITIONS } from '../../sandbox/editions';
import type { SandboxOptions } from '../../sandbox/sandbox';
import { STOP_SIGNALS } from '../signals';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

/** A parent that forked this process stops it by going away. */
function stopRequested(): Promise<void> {
  const events = [...STOP_SIGNALS, 'disconnect'];
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const event of events) process.off(event, stop);
      resolve();
    };
    for (const event of events) process.on(event, stop);
    if (process.connected === false) stop();
  });
}

async function runSandbox({ logSql, ...options }: SandboxOptions & { logSql?: string }): Promise<void> {
  const log = logSql === undefined ? undefined : openSync(logSql, 'a', 0o600);
  const { startSandbox } = await import('../../sandbox/index');
  const sandbox = await startSandbox(options);
  if (log !== undefined) sandbox.onBatch(({ sql }) => writeSync(log, `${JSON.stringify(sql)}\n`));
  const stopped = stopRequested();
  console.log(sandbox.connectionString);
  console.error('This is a simulator, not SQL Server. It keeps its data in memory only. Press Ctrl+C to stop it.');
  await stopped;
  await sandbox.close();
  if (log !== undefined) closeSync(log);
}

export function addSandboxCommand(program: Command): void {
  program
    .command('sandbox')
    .description('start a simulated SQL Server with a sample catalog, and print its connection string')
    .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one', parsePort, 0)
    .option('--log-sql <file>', 'append each batch received to a file, as one JSON string to a line')
    .addOption(
      new Option('--edition <name>', 'the server to stand in for').choices(Object.keys(EDITIONS)).default('2019'),
    )
    .option('--refuse-sql-logins', 'refuse catalog changes and runs to SQL logins, as SQL Server does (error 27123)')
    .option('--disk <folder>', "the folder that stands for the server's disks, where checkpoint files go")
    .action(runSandbox);
}
