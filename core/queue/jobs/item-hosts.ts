import { availableParallelism } from 'node:os';
import path from 'node:path';
import { messageOf } from '../../errors';
import { Child } from '../../process/child';
import type { ItemService } from '../../run/items/service';

export type Host = Child<ItemService>;

/** Starting more together would keep every item waiting for the last of them. */
const MOST_STARTING = availableParallelism() + 1;

/** The processes that run a drain's scripts. An item takes whichever is free first, a new one or a used one. */
export class ItemHosts {
  private readonly idle: Host[] = [];
  private readonly starting = new Set<Host>();
  private readonly waiting: { resolve(host: Host): void; reject(error: Error): void }[] = [];

  async use<Result>(work: (host: Host) => Promise<Result>): Promise<Result> {
    const host = await new Promise<Host>((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.handOut();
    });
    try {
      return await work(host);
    } finally {
      this.idle.push(host);
      this.handOut();
    }
  }

  /** Ends those that are not in use, but for `kept`. */
  trim(kept: number): void {
    for (const host of this.idle.splice(kept)) host.kill();
  }

  close(): void {
    this.trim(0);
    for (const host of this.starting) host.kill();
  }

  private handOut(): void {
    while (this.waiting.length > 0 && this.idle.length > 0) {
      const host = this.idle.pop()!;
      if (host.running) this.waiting.shift()!.resolve(host);
    }
    for (let lacking = Math.min(this.waiting.length, MOST_STARTING) - this.starting.size; lacking > 0; lacking--)
      void this.start()
        .catch((cause: unknown) => {
          const message = `A process for the script cannot be started: ${messageOf(cause)}.`;
          this.waiting.shift()?.reject(new Error(message, { cause }));
        })
        .then(() => this.handOut());
  }

  private async start(): Promise<void> {
    const host: Host = new Child(path.join(__dirname, 'item-host.js'), { serialization: 'json' });
    this.starting.add(host);
    await host.call('ready', undefined).finally(() => this.starting.delete(host));
    this.idle.push(host);
  }
}
