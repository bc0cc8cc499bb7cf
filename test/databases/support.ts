import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import {
  DatabaseError,
  type Cell,
  type Connection,
  type QueryEvent,
  type QueryOptions,
} from '../../core/databases/connection';
import type { openProfile } from '../../core/databases/profiles/open';
import { PASSWORD } from '../servers/account';
import { LOOPBACK } from '../servers/process';
import { folderWith } from '../support/folders';
import { dist } from '../support/paths';

export type Site = Record<string, string>;

/** For `expect.poll`: generous, since only a failing test waits this long. */
export const PATIENCE = { timeout: 45_000, interval: 50 };

/** Opens a profile through the built bundles, and closes it when the test ends. */
export async function open(profile: string, site: Site = {}, signal?: AbortSignal): Promise<Connection> {
  const built = createRequire(__filename)(path.join(dist, 'profiles.js')) as { openProfile: typeof openProfile };
  const connection = await built.openProfile(profile, signal, new Map(Object.entries(site)));
  onTestFinished(() => connection.close());
  return connection;
}

export async function events(connection: Connection, sql: string, options?: QueryOptions): Promise<QueryEvent[]> {
  const all: QueryEvent[] = [];
  for await (const event of connection.execute(sql, options)) all.push(event);
  return all;
}

export async function rows(connection: Connection, sql: string, options?: QueryOptions): Promise<Cell[][]> {
  return (await events(connection, sql, options)).flatMap((event) => (event.kind === 'rows' ? event.rows : []));
}

export async function value(connection: Connection, sql: string): Promise<Cell | undefined> {
  return (await rows(connection, sql))[0]?.[0];
}

/** Reads up to the first rows, and leaves the result open. */
export async function startReading(connection: Connection, sql: string, options?: QueryOptions) {
  const iterator = connection.execute(sql, options)[Symbol.asyncIterator]();
  for (;;) {
    const event = (await iterator.next()).value as QueryEvent;
    if (event.kind === 'rows') return { first: event.rows, iterator, rest: { [Symbol.asyncIterator]: () => iterator } };
  }
}

/** The DatabaseError that `work` must end in. No test's error may hold the password. */
export async function failure(work: Promise<unknown>): Promise<DatabaseError> {
  const error = await work.then(
    () => expect.fail('It succeeded.'),
    (reason: unknown) => reason,
  );
  if (!(error instanceof DatabaseError)) throw error;
  expect(`${error.stack} ${JSON.stringify(error)}`).not.toContain(PASSWORD);
  return error;
}

export const scratchFolder = folderWith;

/** Stands between a profile and its server, to watch and to cut what passes. */
export async function relay(profile: string) {
  const port = Number(/127\.0\.0\.1:(\d+)/.exec(profile)![1]);
  const sockets = new Set<Socket>();
  const seen = { sent: '', bytesReceived: 0, connections: 0, cutAfter: undefined as string | undefined };
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const server = createServer({ noDelay: true }, (client) => {
    seen.connections++;
    const upstream = connect({ port, host: LOOPBACK, noDelay: true });
    let doomed = false;
    client.pipe(upstream).on('data', (chunk: Buffer) => {
      seen.bytesReceived += chunk.length;
      if (doomed) cut();
    });
    upstream.pipe(client);
    client.on('data', (chunk: Buffer) => {
      seen.sent += chunk.toString('latin1');
      if (!seen.cutAfter || !chunk.includes(seen.cutAfter)) return;
      doomed = true;
      seen.cutAfter = undefined;
    });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(socket);
      socket.on('error', () => other.destroy());
    }
  }).listen(0, LOOPBACK);
  await once(server, 'listening');
  onTestFinished(() => {
    cut();
    server.close();
  });
  return {
    profile: profile.replace(`${LOOPBACK}:${port}`, `${LOOPBACK}:${(server.address() as AddressInfo).port}`),
    seen,
    cut,
    /** Once: the request that holds this text reaches the server, and its answer is lost with the connection. */
    loseAnswerTo: (text: string) => void (seen.cutAfter = text),
  };
}

/** Starts the built `hplsql` in a process group of its own, as a shell does, with these properties in its site file. */
export function startHplsql(script: string, site: Site, args: string[] = [], env: NodeJS.ProcessEnv = {}) {
  const cwd = scratchFolder();
  const properties = Object.entries(site).map(
    ([name, text]) => `<property><name>${name}</name><value><![CDATA[${text}]]></value></property>`,
  );
  writeFileSync(path.join(cwd, 'site.xml'), `<configuration>${properties.join('')}</configuration>`);
  writeFileSync(path.join(cwd, 'script.sql'), script);
  const all = [path.join(dist, 'hplsql.js'), '--site', 'site.xml', '-f', 'script.sql', ...args];
  const child = spawn(process.execPath, all, { cwd, env: { ...process.env, ...env }, detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => (output[name] += text));
  }
  const ended = once(child, 'close').then(([status]) => {
    expect(output.stdout + output.stderr).not.toContain(PASSWORD);
    return { status: status as number, ...output };
  });
  return { child, output, ended, pressCtrlC: () => process.kill(-child.pid!, 'SIGINT') };
}

/** The lines that a script prints. It must succeed. */
export async function hplsql(...args: Parameters<typeof startHplsql>): Promise<string[]> {
  const { status, stdout, stderr } = await startHplsql(...args).ended;
  expect(status, stderr).toBe(0);
  expect(stderr).not.toMatch(/DeprecationWarning/);
  return stdout.split('\n').slice(0, -1);
}

export function siteOf(profile: string, more: Site = {}): Site {
  return { 'hplsql.conn.default': 'main', 'hplsql.conn.main': profile, ...more };
}
