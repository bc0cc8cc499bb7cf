/** Opens packages of 20 MB in a real VS Code, and measures how long the extension host is ever kept from other work. */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readPackage } from '../core/packages/package';
import { constraint, packageXml, sqlTask, task } from '../test/package-view/xml';
import { launch } from '../test/vscode/support/launch';
import { writeExtension } from './support/extension';

const MEGABYTES = 20;
const scratch = mkdtempSync(path.join(tmpdir(), 'etlops-bench-'));
const log = path.join(scratch, 'stalls.log');

const times = (count: number, make: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => make(index)).join('\n');

/** As in real packages, nearly all of the size is the columns of data flows. */
function dataFlow(name: string, columns: number): string {
  const component = (index: number): string => {
    const id = `Package\\${name}\\Step ${index}`;
    const column = (n: number): string =>
      `<outputColumn refId="${id}.Outputs[Out].Columns[c${n}]" lineageId="${id}.Outputs[Out].Columns[c${n}]" dataType="wstr" length="50" name="c${n}"/>`;
    return `<component refId="${id}" name="Step ${index}" componentClassID="Microsoft.DerivedColumn"><inputs><input refId="${id}.In"/></inputs>
      <outputs><output refId="${id}.Out" name="Out"><outputColumns>${times(columns, column)}</outputColumns></output></outputs></component>`;
  };
  const flow = (index: number): string =>
    `<path startId="Package\\${name}\\Step ${index}.Out" endId="Package\\${name}\\Step ${index + 1}.In"/>`;
  const pipeline = `<pipeline><components>${times(6, component)}</components><paths>${times(5, flow)}</paths></pipeline>`;
  return task(name, 'Microsoft.Pipeline', `<DTS:ObjectData>${pipeline}</DTS:ObjectData>`);
}

/** Chains of ten tasks with no stored layout, which is the slower way to draw them. */
function largePackage(flows: number): string {
  const columns = Math.ceil((MEGABYTES * 2 ** 20) / flows / 6 / 186);
  const pair = (n: number): string =>
    sqlTask(`Clear ${n}`, `TRUNCATE TABLE t${n}`) +
    dataFlow(`Load ${n}`, columns) +
    constraint(`Clear ${n}`, `Load ${n}`) +
    (n % 5 > 0 ? constraint(`Load ${n - 1}`, `Clear ${n}`) : '');
  return packageXml(times(flows, pair));
}

/** A second extension, whose timer is late by as long as the host is busy. */
function probe(): string {
  writeFileSync(log, '');
  return writeExtension(
    path.join(scratch, 'probe'),
    `exports.activate = () => {
      let last = Date.now();
      setInterval(() => {
        const now = Date.now();
        if (now - last > 7) require('fs').appendFileSync(${JSON.stringify(log)}, now + ' ' + (now - last - 5) + '\\n');
        last = now;
      }, 5);
    };`,
  );
}

async function measure(name: string, work: () => Promise<unknown>): Promise<void> {
  const began = Date.now();
  await work();
  const ended = Date.now();
  await sleep(100);
  const stalls = readFileSync(log, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number));
  const longest = Math.max(0, ...stalls.filter(([at]) => at! >= began).map(([, length]) => length!));
  console.log(`${name.padEnd(52)} ${String(ended - began).padStart(6)} ms, longest stall of the host ${longest} ms`);
}

async function main(): Promise<void> {
  const files = {
    'Small.dtsx': packageXml(sqlTask('Clear 0', 'SELECT 1')),
    'Flows100.dtsx': largePackage(100),
    'Flows1000.dtsx': largePackage(1000),
  };
  // Outside the workspace, so that the check of the workspace's packages does not compete for the processor.
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(scratch, name), text);
  const code = await launch({
    extensions: [probe()],
    settings: { 'workbench.editorAssociations': { '*.dtsx': 'etlops.package' } },
  });
  try {
    await sleep(5000);
    await measure('Doing nothing', () => sleep(2000));
    for (const [name, text] of Object.entries(files)) {
      const bytes = Buffer.from(text);
      const began = performance.now();
      readPackage(bytes, name);
      console.log(
        `\n${name}: ${(bytes.length / 2 ** 20).toFixed(1)} MB. Reading it in the host would stall it for ${Math.round(performance.now() - began)} ms.`,
      );
      await code.page.keyboard.press('F1');
      await code.quickInput.locator('.quick-input-box input').fill(path.join(scratch, name));
      await code.quickPickRow(name).waitFor();
      await measure('Open, until the picture and details show', async () => {
        await code.pick(name);
        await (await code.webview('package-view')).locator('aside h2').waitFor();
      });
      const view = await code.webview('package-view');
      await measure('Select a task, until its SQL shows', async () => {
        await view.getByRole('treeitem', { name: /^Clear 0,/ }).click();
        await view.locator('aside pre').waitFor();
      });
      await code.command('View: Close All Editors');
    }
  } finally {
    await code.close();
    rmSync(scratch, { recursive: true });
  }
}

void main();
