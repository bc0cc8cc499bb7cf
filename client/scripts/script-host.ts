import path from 'node:path';
import type { Child } from '../../core/process/child';
import type { ScriptService } from '../../core/run/service';

export type Host = Child<ScriptService>;

/** V8 takes three times this many megabytes as soon as rows flow, and by default twice as much or more. */
const SMALL_NURSERY = '--max-semi-space-size=8';

/** Starts the process that runs scripts on first use, and again after it has ended. */
export class HostLauncher {
  private host: Host | undefined;

  async get(): Promise<Host> {
    const { Child } = await import('../../core/process/child');
    if (!this.host?.running)
      this.host = new Child(path.join(__dirname, 'script-host.js'), { execArgv: [SMALL_NURSERY] });
    return this.host;
  }

  stop(): void {
    this.host?.kill();
  }
}
