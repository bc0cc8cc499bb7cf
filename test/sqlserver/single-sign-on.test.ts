import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import type { openOdbc } from '../../core/databases/sqlserver/odbc/proxy';
import { startSandbox } from '../../sandbox';
import { lacks, toolPath } from '../servers/process';
import { dist } from '../support/paths';
import { etlops } from '../support/programs';
import { behavesAsSqlServer } from './contract';

describe.skipIf(process.platform === 'win32')('single sign-on', () => {
  let sandbox: Awaited<ReturnType<typeof startSandbox>>;
  beforeAll(async () => void (sandbox = await startSandbox({ ssisdb: false })));
  afterAll(() => sandbox.close());

  // With a SQL login, since a Windows identity needs a domain.
  describe.skipIf(lacks('odbc'))("through Microsoft's ODBC driver", () => {
    async function connect(password = sandbox.password) {
      const built = createRequire(__filename)(path.join(dist, 'odbc-driver.js')) as { openOdbc: typeof openOdbc };
      const library = toolPath(
        'odbc',
        'mssql_python_odbc/libs/linux/debian_ubuntu/x86_64/lib/libmsodbcsql-18.6.so.2.1',
      );
      const connection = await built.openOdbc(
        { name: 'ODBC Driver 18 for SQL Server', library },
        `Server=127.0.0.1,${sandbox.port};Database=Sample;UID=${sandbox.user};PWD=${password};TrustServerCertificate=Yes`,
        parseConnectionString(sandbox.connectionString),
      );
      onTestFinished(() => connection.close());
      return connection;
    }

    behavesAsSqlServer(connect, () => sandbox);

    it('names a refused sign-in', async () => {
      await expect(connect('wrong')).rejects.toMatchObject({ details: { refusal: 'login', number: 18456 } });
    });
  });

  function listQueue(drivers: string, preload = '') {
    const folder = mkdtempSync(path.join(tmpdir(), 'etlops-odbc-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(path.join(folder, 'odbcinst'), `#!/bin/sh\necho '${drivers}'\n`, { mode: 0o755 });
    writeFileSync(path.join(folder, 'preload.js'), preload);
    const env = { PATH: folder, NODE_OPTIONS: `--require "${path.join(folder, 'preload.js')}"` };
    return etlops(['queue', 'ls', '--connection', `Server=127.0.0.1,${sandbox.port};Integrated Security=True`], env);
  }

  it('says which driver to install', async () => {
    expect(await listQueue('')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('install Microsoft ODBC Driver 18'),
    });
  });

  it('survives an addon that crashes as it loads', async () => {
    const crash = `process.dlopen = () => process.kill(process.pid, 'SIGSEGV');`;
    expect(await listQueue('Driver=libmsodbcsql.so', crash)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/single sign-on .* failed: .* or sign in with a Windows account and password/),
    });
  });
});
