import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startSandbox, type Sandbox } from '../../sandbox';
import { dist, root } from '../support/paths';

/** What each script prints, on its first run and on its second. */
const SCRIPTS = {
  'hplsql/cursor-loop.hplsql': [/^P-001 was collected on 2027-01-04\nP-002.*\nP-003.*\nTotal: 2000 g\n/],
  'hplsql/functions.hplsql': [/^Hello, world\nRows 1001 to 2000\n$/],
  'hplsql/include.hplsql': [/^Hello, world!\n$/],
  'hplsql/set_message.hplsql': [/^$/],
  'sql/start-package.sql': [/LoadStaging1\.dtsx\W+Test\W+7[^]*\\LoadStaging1\\Copy range/],
  'sql/work-queue.sql': [/Loaded range 1000\./, /Loaded range 2000\./],
};

describe('the examples', () => {
  let folder: string;
  let sandbox: Sandbox;
  beforeAll(async () => {
    folder = mkdtempSync(path.join(tmpdir(), 'etlops-examples-'));
    cpSync(path.join(root, 'examples'), folder, { recursive: true });
    sandbox = await startSandbox();
    await sandbox.setRunSpeed(1000);
  });
  afterAll(async () => {
    await sandbox?.close();
    rmSync(folder, { recursive: true });
  });

  async function run(...args: string[]) {
    const env = { ...process.env, ETLOPS_CONNECTION: sandbox.connectionString };
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder, env });
    return stdout.replaceAll('\r\n', '\n');
  }

  it('are all tested here', () => {
    const found = ['hplsql', 'sql'].flatMap((kind) =>
      readdirSync(path.join(folder, kind)).map((name) => `${kind}/${name}`),
    );
    expect(found.sort()).toEqual(Object.keys(SCRIPTS));
  });

  it.each(Object.entries(SCRIPTS))('%s runs, and runs again', async (file, [first, second = first]) => {
    const program = file.endsWith('.sql') ? [path.join(dist, 'etlops.js'), 'sql'] : [path.join(dist, 'hplsql.js')];
    expect(await run(...program, '-f', file)).toMatch(first);
    expect(await run(...program, '-f', file)).toMatch(second);
  });

  it('have a package that runs a child and a data flow', async () => {
    const output = await run(path.join(dist, 'etlops.js'), 'ssis', 'run', 'Samples/Staging/WeeklyLoad');
    expect(output).toMatch(/Copy range[^]*Count staged rows/);
  });

  it('have nothing for the checker to report', async () => {
    expect(JSON.parse(await run(path.join(dist, 'etlops.js'), 'check', '--json', '.'))).toEqual([]);
  });
});
