import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rename, stat } from 'node:fs/promises';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { connectCatalog } from '../../core/catalog/connect';
import { readDeployedPackage } from '../../core/catalog/deployed-package';
import { readPastRun } from '../../core/catalog/past-run';
import { exportProject } from '../../core/catalog/projects';
import { startPackage } from '../../core/catalog/start';
import { Status } from '../../core/catalog/status';
import { StatusPoller } from '../../core/catalog/status-poller';
import { localTime } from '../../core/catalog/times';
import { readTaskResults } from '../../core/catalog/task-results';
import type { Connection } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import { pooled } from '../../core/databases/sqlserver/pool';
import { buildIspac } from '../../core/packages/build';
import { checkpointXml } from '../../core/packages/checkpoints/file';
import { marksOf, placeOf, readFirstErrors } from '../../core/packages/diagram/results';
import { packageService as service } from '../../core/packages/diagram/service';
import { beginsAsCheckpoint, readCheckpointFile, setAside } from '../../core/packages/restart/checkpoint-file';
import { valuesOf } from '../../core/packages/restart/execution-values';
import { refuseWhileRunning, seesEveryRun } from '../../core/packages/restart/live-runs';
import { reach } from '../../core/packages/restart/reach';
import { startSandbox } from '../../sandbox';
import { editedProject } from '../packages/support';
import { packageFile, scratchFolder } from './support';
import { packageTask, packageXml } from './xml';

vi.mock('node:fs/promises', { spy: true });

describe('reaching a path of the server', () => {
  const windows = { platform: 'win32' } as const;
  const mappings = [
    { folder: 'D:\\', reachedAt: '/mnt/d' },
    { folder: 'd:/etl/checkpoints/', reachedAt: '/mnt/checkpoints' },
    { folder: 'E:\\Check', reachedAt: '/mnt/e' },
    { folder: '\\\\files\\etl', reachedAt: '/mnt/files' },
    { folder: 'F:\\', reachedAt: 'relative' },
  ];

  it.each([
    ['D:\\ETL\\Checkpoints\\Load.xml', '/mnt/checkpoints/Load.xml'],
    ['D:/other//Load.xml', '/mnt/d/other/Load.xml'],
    ['D:\\ETL\\Checkpoints\\..\\..\\..\\Load.xml', '/mnt/d/Load.xml'],
    ['\\\\FILES\\etl\\a\\Load.xml', '/mnt/files/a/Load.xml'],
    ['D:\\pipe\\Pipe.xml', '/mnt/d/pipe/Pipe.xml'],
    ['D:\\NUL.xml', undefined],
    ['\\\\?\\D:\\Load.xml', undefined],
    ['E:\\Checkpoints\\Load.xml', undefined],
    ['E:\\Check\\..\\Load.xml', undefined],
    ['F:\\Load.xml', undefined],
    ['\\\\other\\etl\\Load.xml', undefined],
    ['/etc/passwd', undefined],
  ])('maps %s to %s', (file, expected) => {
    expect(reach(file, mappings, { platform: 'linux' })).toEqual(
      expected ? { file: expected } : expect.objectContaining({ problem: expect.any(String) }),
    );
  });

  it('keeps within a mapped folder on Windows, in any case', () => {
    const share = [{ folder: 'D:\\Checkpoints', reachedAt: '\\\\sql01\\etl\\checkpoints' }];
    expect(reach('d:/CHECKPOINTS/a/../Load.xml', share, windows)).toEqual({
      file: '\\\\sql01\\etl\\checkpoints\\Load.xml',
    });
    expect(reach('D:\\Checkpoints\\..\\Load.xml', share, windows)).not.toHaveProperty('file');
  });

  it("does not take the master's disk for a worker's", () => {
    const onWorker = { onWorker: true, platform: 'linux' } as const;
    expect(reach('D:\\Load.xml', mappings, onWorker)).toEqual({ problem: expect.stringContaining('Scale Out worker') });
    expect(reach('\\\\files\\etl\\Load.xml', mappings, onWorker)).toEqual({ file: '/mnt/files/Load.xml' });
  });

  it('takes a share as it is on Windows', () => {
    expect(reach('\\\\files\\etl$\\Load.xml', [], windows)).toEqual({ file: '\\\\files\\etl$\\Load.xml' });
  });

  it.each([
    'C:\\Checkpoints\\Load.xml',
    'Load.xml',
    'C:Load.xml',
    '\\Checkpoints\\Load.xml',
    '\\\\?\\C:\\Load.xml',
    '\\\\.\\C:\\Load.xml',
    '\\\\localhost\\C$\\Load.xml',
    '\\\\127.0.0.1\\C$\\Load.xml',
    '\\\\LoopBack\\C$\\Load.xml',
    '\\\\0-0-0-0-0-0-0-1.ipv6-literal.net\\C$\\Load.xml',
    '//?/C:/Load.xml',
    '\\??\\C:\\Load.xml',
    '\\\\files\\..\\Load.xml',
    '\\\\files\\mailslot\\sql',
    '\\\\files\\pipe\\sql',
    '\\\\files\\etl\\Load.xml:stream',
    '\\\\files\\etl\\.. \\Load.xml',
  ])('never takes %s for a file of this machine', (file) => {
    expect(reach(file, [], windows)).not.toHaveProperty('file');
  });
});

describe('a checkpoint file', () => {
  it('is missing only where its folder can be seen', async () => {
    const folder = scratchFolder();
    expect(await readCheckpointFile(path.join(folder, 'a.xml'))).toBeUndefined();
    await expect(readCheckpointFile(path.join(folder, 'down', 'a.xml'))).rejects.toThrow('cannot be found');
    mkdirSync(path.join(folder, 'b.xml'));
    await expect(readCheckpointFile(path.join(folder, 'b.xml'))).rejects.toThrow('is not a file');
  });

  it('is set aside without replacing another, and not once it has changed', async () => {
    const file = path.join(scratchFolder(), 'a.xml');
    const now = new Date('2024-01-31T18:30:00Z');
    for (const text of ['first', 'second']) {
      writeFileSync(file, text);
      await setAside(file, Buffer.from(text), now);
    }
    writeFileSync(file, 'third');
    await expect(setAside(file, Buffer.from('second'), now)).rejects.toThrow('has just changed');
    const folder = path.dirname(file);
    expect(
      Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(path.join(folder, name), 'utf8')])),
    ).toEqual({
      'a.xml': 'third',
      'a.xml.20240131T183000Z.bak': 'first',
      'a.xml.20240131T183000Z-2.bak': 'second',
    });
  });

  it('names the setting when VS Code refuses its host, and the cause when it cannot be renamed', async () => {
    const file = path.join(scratchFolder(), 'a.xml');
    writeFileSync(file, 'text');
    vi.mocked(stat).mockRejectedValueOnce({ code: 'ERR_UNC_HOST_NOT_ALLOWED', message: 'Not allowed' });
    await expect(readCheckpointFile(file)).rejects.toThrow('Add the host to the setting security.allowedUNCHosts');
    vi.mocked(rename).mockRejectedValueOnce(new Error('EPERM'));
    await expect(setAside(file, Buffer.from('text'))).rejects.toThrow(/could not be renamed, so nothing was.*EPERM/);
  });

  const whole = checkpointXml({ packageId: '{ab}', variables: [], finished: [{ id: '{1}', succeeded: true }] });

  it.each([
    Buffer.from(whole),
    Buffer.from(`\uFEFF<?xml version="1.0"?>\r\n${whole}`),
    Buffer.from(`\uFEFF${whole}`, 'utf16le'),
  ])("counts as the package's own wherever it is cut short, and with zeros after that (%#)", (bytes) => {
    const cuts = [...bytes.keys()].map((length) => bytes.subarray(0, length));
    const padded = cuts.map((cut) => Buffer.concat([cut], 4096));
    expect([...cuts, ...padded].filter((cut) => !beginsAsCheckpoint(cut, '{AB}')).map(String)).toEqual([]);
  });

  it.each([
    whole.replace('{ab}', '{cd}').slice(0, -5),
    whole.slice(0, whole.indexOf('{ab}')) + '{c',
    '<DTS:Checkpoint><DTS:Vari',
    packageXml('', 'AB'),
    'id,name',
    `${'\0'.repeat(2000)}data`,
  ])("is not the package's own when it begins as another file (%#)", (text) => {
    expect(beginsAsCheckpoint(Buffer.from(text), '{AB}')).toBe(false);
  });
});

it('finds a task by the names that the log gives it', () => {
  expect(placeOf({ taskPath: '\\Load\\Each file[2]\\Merge' }, 'Load.dtsx')).toEqual({
    name: 'Load.dtsx',
    path: 'Package\\Each file\\Merge',
  });
  expect(
    placeOf(
      { taskPath: '\\Load\\Run\\Child\\Merge', packageName: 'Child.dtsx', packagePath: '\\Package\\Merge' },
      'Load.dtsx',
    ),
  ).toEqual({ name: 'Child.dtsx', path: 'Package\\Merge' });
});

it('knows which packages run another, and which children resume, through any number of parents', async () => {
  const calling = (child: string) => () => packageXml(packageTask('Run', child));
  const project = editedProject({
    'SlowLoad.dtsx': calling('nightlyload.dtsx'),
    'ClaimWork.dtsx': calling('SlowLoad.dtsx'),
  });
  await service.hold({ key: 'parents', label: 'Samples/Staging', ispac: buildIspac(project) });
  expect(await service.callers({ project: 'parents', name: 'NightlyLoad.dtsx' })).toEqual([
    'NightlyLoad.dtsx',
    'SlowLoad.dtsx',
    'ClaimWork.dtsx',
  ]);
  const reference = { project: 'parents', name: 'ClaimWork.dtsx' };
  expect(await service.resumingChildren({ reference })).toEqual(['nightlyload.dtsx']);
});

describe('on the sandbox', () => {
  const nightly = { folder: 'Samples', project: 'Staging', package: 'NightlyLoad.dtsx' };
  let sandbox: Awaited<ReturnType<typeof startSandbox>>;
  let catalog: Connection;
  const connect = ({ connectionString }) => pooled(() => connectCatalog(parseConnectionString(connectionString)));

  beforeAll(async () => {
    sandbox = await startSandbox({ edition: '2012' });
    await sandbox.setRunSpeed(100);
    catalog = connect(sandbox);
  });
  afterAll(async () => {
    await catalog.close();
    await sandbox.close();
  });

  async function runNightly() {
    const id = await startPackage(catalog, { path: nightly, values: new Map() });
    await new StatusPoller(catalog, 20).waitForEnd(id);
    const marks = marksOf(
      await readTaskResults(catalog, id),
      await readFirstErrors(catalog, id),
      nightly.package,
      nightly.package,
    );
    return { id, marks };
  }

  it('a failed run leaves a checkpoint that names what is skipped, and renaming it starts over', async () => {
    const { id, marks } = await runNightly();
    expect(marks).toMatchObject({
      'Package\\Extract': { state: 'succeeded' },
      'Package\\Load warehouse\\Load totals': { state: 'failed', error: expect.stringContaining('N/A') },
      'Package\\Load warehouse\\Load totals.EventHandlers[OnError]\\Remove bad rows': { state: 'succeeded' },
    });
    expect(marks).not.toHaveProperty(['Package\\Clear extract']);

    await service.hold({ key: 'k', label: 'Samples/Staging', ispac: await exportProject(catalog, nightly) });
    const against = {
      reference: { project: 'k', name: nightly.package },
      values: valuesOf(await readPastRun(catalog, id)),
    };
    const { fileName, packageId } = await service.resuming(against);
    expect(packageId).toBe((await readDeployedPackage(catalog, nightly)).content.id);
    const { file } = reach(fileName!, [{ folder: 'C:\\', reachedAt: path.join(sandbox.disk, 'C') }]) as {
      file: string;
    };
    const { bytes } = (await readCheckpointFile(file))!;
    const report = await service.checkpoint({ bytes, file, against });
    expect(report.skippedNames).toEqual(['Create tables', 'Extract', 'Clear totals']);
    expect(report.sections[1]!.rows).toEqual([['User::CheckpointFolder', 'String', 'C:\\Checkpoints\\']]);
    expect(await service.checkpoint({ bytes, file, against: packageFile(packageXml('')) })).toMatchObject({
      matches: false,
      skipped: [],
    });

    await setAside(file, bytes);
    expect((await runNightly()).marks).toHaveProperty(['Package\\Extract']);
    const resumed = (await runNightly()).marks;
    expect(resumed).not.toHaveProperty(['Package\\Extract']);
    expect(resumed['Package']!.state).toBe('succeeded');
  });

  it('nothing is touched while the package runs, or one that may call it', async () => {
    const slow = { ...nightly, package: 'SlowLoad.dtsx' };
    const id = await startPackage(catalog, { path: slow, values: new Map() });
    await sandbox.setExecutionStatus(id, Status.running);
    await expect(refuseWhileRunning(catalog, slow, async () => [])).rejects.toThrow(`is running as execution ${id}`);
    await expect(refuseWhileRunning(catalog, nightly, async () => ['slowload.dtsx'])).rejects.toThrow(
      'SlowLoad.dtsx, which runs NightlyLoad.dtsx',
    );
    await expect(refuseWhileRunning(catalog, nightly, async () => [])).resolves.toBeUndefined();
  });

  it("knows when a login may not see other people's runs", async () => {
    const limited = connect(await sandbox.addLogin({ name: 'operator' }));
    expect([await seesEveryRun(catalog), await seesEveryRun(limited)]).toEqual([true, false]);
    await limited.close();
  });
});

it.each([
  [210, '2024-01-31 04:30:00 -03:30'],
  [0, '2024-01-31 08:00:00 +00:00'],
  [-345, '2024-01-31 13:45:00 +05:45'],
])('writes the time of a checkpoint as the monitor would, %i minutes behind UTC', (minutes, expected) => {
  const moment = Object.assign(new Date('2024-01-31T08:00:00.500Z'), { getTimezoneOffset: () => minutes });
  expect(localTime(moment)).toBe(expected);
});
