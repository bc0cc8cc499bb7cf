import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { exportProject, listVersions } from '../../core/catalog/projects';
import type { Connection } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { startSandbox, type Sandbox } from '../../sandbox';
import { editedIspac, REQUIRED_SOURCE } from '../catalog/edited-ispac';
import { etlops, startEtlops } from '../support/programs';

const STAGING = { folder: 'Samples', project: 'Staging' };
const folder = mkdtempSync(path.join(tmpdir(), 'etlops-deploy-'));
const [same, lossy, damaged] = ['same', 'lossy', 'damaged'].map((name) => path.join(folder, `${name}.ispac`)) as [
  string,
  string,
  string,
];
let sandbox: Sandbox;
let catalog: Connection;

beforeAll(async () => {
  sandbox = await startSandbox({ refuseSqlLogins: true });
  await sandbox.setRunSpeed(20);
  catalog = pooled(() => connectCatalog(parseConnectionString(sandbox.windowsAccount.connectionString)));
  const bytes = await exportProject(catalog, STAGING);
  writeFileSync(same, bytes);
  writeFileSync(lossy, editedIspac(bytes, REQUIRED_SOURCE));
  writeFileSync(damaged, bytes.subarray(0, 500));
});
afterAll(async () => {
  await catalog.close();
  await sandbox.close();
  rmSync(folder, { recursive: true });
});

const ssis = (...args: string[]) =>
  etlops(['ssis', ...args], { ETLOPS_CONNECTION: sandbox.windowsAccount.connectionString });
const versions = async () => (await listVersions(catalog, STAGING)).length;

describe('etlops ssis deploy', () => {
  it('changes nothing on a dry run, or when it would lose values or make a folder unasked', async () => {
    const [dry, refused, typo, broken, misnamed] = await Promise.all([
      ssis('deploy', same, 'Samples', '--dry-run'),
      ssis('deploy', lossy, 'Samples', '--json'),
      ssis('deploy', same, 'Sampels'),
      ssis('deploy', damaged, 'Samples'),
      ssis('deploy', same, 'Samples/Other'),
    ]);
    expect(dry).toMatchObject({ status: 0, stdout: expect.stringContaining('No file or parameter differs') });
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('--allow-lost-values') });
    expect(JSON.parse(refused.stdout)).toMatchObject({
      deployed: false,
      lostValues: [{ parameter: 'Project::SourceSystem', value: 'the variable SourceSystem', reason: 'now required' }],
    });
    expect(typo).toMatchObject({ status: 1, stderr: expect.stringContaining('--create-folder') });
    expect(broken).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('damaged.ispac: this is not an .ispac'),
    });
    expect(misnamed).toMatchObject({ status: 2, stderr: expect.stringContaining('holds the project Staging') });
    expect(await versions()).toBe(1);
  });

  it('deploys into a new folder', async () => {
    const name = "Ночь 100% [a]'s";
    const { status, stdout } = await ssis('deploy', same, name, '--create-folder', '--json');
    expect([status, JSON.parse(stdout).deployed]).toEqual([0, true]);
    expect(await listVersions(catalog, { ...STAGING, folder: name })).toHaveLength(1);
  });

  it('prints the cause of a failure', async () => {
    await sandbox.failNextDeploy('The version of the project is newer than this server.');
    expect(await ssis('deploy', same, 'Samples')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('newer than this server'),
    });
  });

  it('loses values when told to, and calls the outcome unknown when the reply is lost', async () => {
    await sandbox.dropAt({ containing: 'deploy_project', when: 'after' });
    const { status, stdout } = await ssis('deploy', lossy, 'Samples', '--allow-lost-values', '--json');
    expect([status, JSON.parse(stdout).deployed]).toEqual([3, null]);
    expect(await versions()).toBe(2);
  });
});

describe('etlops ssis validate', () => {
  it('ends with the outcome of the validation', async () => {
    const [failed, passed, unknown, missing] = await Promise.all([
      ssis('validate', 'Samples/Staging/SlowLoad', '--environment', 'Test'),
      ssis('validate', "Ночь 100% [a]'s/Staging/SlowLoad", '--all-environments', '--json'),
      ssis('validate', 'Samples/Staging', '--timeout', '0.01'),
      ssis('validate', 'Samples/Other', '--environment', 'Test'),
    ]);
    expect(failed).toMatchObject({ status: 1, stdout: expect.stringMatching(/: Failed\n.*ERROR .*SourceSystem/s) });
    // That project references no environment, and is validated all the same.
    expect([passed.status, JSON.parse(passed.stdout)]).toMatchObject([
      0,
      { succeeded: true, results: [{ name: 'SlowLoad.dtsx' }] },
    ]);
    expect(missing).toMatchObject({ status: 1, stderr: expect.stringContaining('is not deployed') });
    expect(unknown).toMatchObject({ status: 3, stderr: expect.stringMatching(/validation \d+ is unknown/) });
  });
});

it.skipIf(process.platform === 'win32').each([
  ['deploy_project', ['deploy', same, 'Samples', '--allow-lost-values'], 'may have been deployed'],
  ['catalog.validations', ['validate', 'Samples/Staging'], 'outcome of validation'],
])('exits 3 when it is interrupted at %s', async (statement, args, text) => {
  await sandbox.setRunSpeed(0.1);
  const { child, result } = startEtlops(['ssis', ...args], {
    ETLOPS_CONNECTION: sandbox.windowsAccount.connectionString,
  });
  onTestFinished(sandbox.onBatch(({ sql }) => sql.includes(statement) && !child.killed && child.kill('SIGINT')));
  expect(await result).toMatchObject({ status: 3, stderr: expect.stringMatching(`Interrupted\\. .*${text}`) });
});
