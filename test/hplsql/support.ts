import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createHplsqlSession, type HplsqlOptions } from '../../core/hplsql/session';
import { folderWith } from '../support/folders';
import { dist } from '../support/paths';

export { folderWith };

export function siteXml(properties: Record<string, string>) {
  const list = Object.entries(properties).map(
    ([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`,
  );
  return `<?xml version="1.0"?>\n<configuration>\n${list.join('\n')}\n</configuration>`;
}

/** A session that is closed after the test. `out` holds messages and rows, as the command line prints them. */
export function openSession(options: Partial<HplsqlOptions> = {}) {
  const folder = options.workingDirectory ?? folderWith();
  let notices: string[] = [];
  const session = createHplsqlSession({ notice: (text) => notices.push(text), ...options, workingDirectory: folder });
  onTestFinished(() => session.close());
  async function run(
    text: string,
    { signal, file, firstLine = 1 }: { signal?: AbortSignal; file?: string; firstLine?: number } = {},
  ) {
    const out: string[] = [];
    const errors: { text: string; file?: string; line?: number }[] = [];
    notices = [];
    const outcome = await session.run(
      { text, file, firstLine },
      (event) => {
        if (event.kind === 'message') out.push(event.text);
        if (event.kind === 'rows') out.push(...event.rows.map((row) => row.map(String).join('\t')));
        if (event.kind === 'error') errors.push(event);
      },
      signal,
    );
    return { outcome, out, errors, error: errors[0]?.text, notices };
  }
  /** The output of a script that must succeed. */
  async function output(text: string) {
    const { outcome, out, error } = await run(text);
    if (outcome !== 'succeeded') throw new Error(`The script ${outcome}: ${error}`);
    return out;
  }
  return { session, folder, run, output };
}

export const run = (text: string, options?: Partial<HplsqlOptions>) => openSession(options).run(text);
export const output = (text: string, options?: Partial<HplsqlOptions>) => openSession(options).output(text);

export function startProgram(args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [path.join(dist, 'hplsql.js'), ...args], {
    cwd,
    env: { ...process.env, HPLSQL_CONF_DIR: undefined, HIVE_CONF_DIR: undefined, ...env },
  });
  const text = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (piece) => (text.stdout += piece));
  child.stderr.setEncoding('utf8').on('data', (piece) => (text.stderr += piece));
  return { child, result: once(child, 'close').then(([status]) => ({ status, ...text })) };
}

export const program = (args: string[], cwd = folderWith(), env?: NodeJS.ProcessEnv) =>
  startProgram(args, cwd, env).result;
