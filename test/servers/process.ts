import { execFile, spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { signalGroup } from '../../core/process/tree';
import { databaseTool, type DatabaseTool } from '../../scripts/tools/databases';

export const LOOPBACK = '127.0.0.1';
export const runToEnd = promisify(execFile);

/** For `describe.skipIf`. With ETLOPS_NO_SKIP=1 nothing is skipped, and starting the server fails instead. */
export function lacks(...tools: DatabaseTool[]): boolean {
  return process.env['ETLOPS_NO_SKIP'] !== '1' && tools.some((tool) => !databaseTool(tool));
}

export function toolPath(tool: DatabaseTool, ...parts: string[]): string {
  const folder = databaseTool(tool);
  if (!folder) throw new Error(`${tool} is not installed. \`npm test\` installs it.`);
  return path.join(folder, ...parts);
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'etlops-test-'));
  chmodSync(folder, 0o755);
  return folder;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

interface ServerProcess {
  /** What matched `ready`. */
  announcement: string;
  /** Also removes the server's folder. */
  stop(): Promise<void>;
}

/** Starts a server in `folder`, and waits until its output matches `ready`. */
export async function startProcess(
  program: string,
  args: string[],
  folder: string,
  ready: RegExp,
  options: SpawnOptions = {},
): Promise<ServerProcess> {
  const child = spawn(program, args, { cwd: folder, detached: true, ...options });
  const closed = once(child, 'close');
  const kill = (): void => {
    if (child.exitCode === null && child.signalCode === null) signalGroup(child.pid!, 'SIGKILL');
  };
  process.on('exit', kill);
  const stop = async (): Promise<void> => {
    process.off('exit', kill);
    // PostgreSQL must be left to end its own children, which leave the group, and to free its shared memory.
    if (path.basename(program) === 'postgres') child.kill('SIGQUIT');
    else kill();
    await closed;
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  let output = '';
  const announcement = await new Promise<string>((resolve, reject) => {
    const hear = (chunk: Buffer): void => {
      output = (output + chunk.toString()).slice(-20_000);
      const match = ready.exec(output);
      if (match) resolve(match[0]);
    };
    child.stdout!.on('data', hear);
    child.stderr!.on('data', hear);
    closed.then(() => reject(new Error(`${program} ended before it was ready:\n${output}`)), reject);
  });
  for (const stream of [child.stdout!, child.stderr!]) stream.removeAllListeners('data').resume();
  return { announcement, stop };
}

/** For a server that cannot pick its own port. Another test may take a free one before the server does. */
export async function onFreePort<Server>(start: (port: number) => Promise<Server>): Promise<Server & { port: number }> {
  const port = await freePort();
  try {
    return { ...(await start(port)), port };
  } catch (error) {
    if (!/Address already in use/.test(String(error))) throw error;
    return onFreePort(start);
  }
}
