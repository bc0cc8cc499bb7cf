import { Worker } from 'node:worker_threads';
import type { Deadline } from './deadline';
import { taskkillCommand } from './tree';

/** Runs on a thread of its own, since a script in an endless loop would never see the channel close. */
const WATCH = `
  const { workerData: { parent, grace, deadline, taskkill } } = require('node:worker_threads');
  const end = () => {
    // Detached, or it would end with this process, perhaps before the others have.
    if (taskkill) require('node:child_process').spawnSync(...taskkill, { detached: true, stdio: 'ignore' });
    try { process.kill(-process.pid, 'SIGKILL'); } catch { process.kill(process.pid, 'SIGKILL'); }
  };
  setInterval(() => {
    if (Date.now() >= deadline[0] || Number(process.hrtime.bigint()) / 1e6 >= deadline[1]) end();
    try { process.kill(parent, 0); } catch { setTimeout(end, grace); }
  }, 250);`;

const deadline = new Float64Array(new SharedArrayBuffer(16)).fill(Infinity);

/** Ends this process and its programs. `grace` is the time in milliseconds that it has to end by itself. */
export function endWithParent(grace = 0): void {
  const workerData = { parent: process.ppid, grace, deadline, taskkill: taskkillCommand(process.pid) };
  new Worker(WATCH, { eval: true, workerData }).unref();
}

/** Has the watch of `endWithParent` also end this process at a given moment, in place of any given before. */
export function endAt(moment: Deadline | undefined): void {
  deadline.set(moment ?? [Infinity, Infinity]);
}
