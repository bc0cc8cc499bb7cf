/** Puts a drain together. */
import { countGroups, itemPages, noCounts } from '../browse';
import type { QueueDatabase } from '../database';
import { Link } from '../link';
import type { Mapping } from '../mapping';
import { openQueue, type Queue } from '../queue';
import { forgetStale } from '../repair';
import { CopiesLedger } from './copies-ledger';
import { Drain, type DrainListener } from './drain';
import type { Job } from './job';
import { LeasedLedger, type LeaseOptions } from './leased-ledger';
import type { Ledger } from './ledger';
import { persist } from './patience';
import { PlainLedger } from './plain-ledger';
import { judge, Tally, type DrainEnd, type Remains } from './verdict';

export const DEFAULTS = { leaseSeconds: 60, retries: 0, retryDelaySeconds: 10 };
const PAGE_SIZE = 10_000;

export interface DrainOptions extends Partial<Pick<LeaseOptions, keyof typeof DEFAULTS | 'safeToRepeat'>> {
  database: QueueDatabase;
  mapping?: Mapping;
  group: string | null;
  parallel: number;
  /** The job is a package that claims its own items. */
  selfClaiming?: boolean;
}

interface StartedDrain {
  drain: Drain;
  ended: Promise<DrainEnd>;
}

/** Closes `job` in the end, also when the drain cannot start. */
export async function startDrain(options: DrainOptions, job: Job, listener: DrainListener): Promise<StartedDrain> {
  const { database, mapping, group, leaseSeconds = DEFAULTS.leaseSeconds } = options;
  const link = new Link(database, { stallSeconds: leaseSeconds });
  const close = (): Promise<void> => (job.close(), link.close());
  try {
    const queue = await openQueue(link, mapping);
    if (!options.selfClaiming) await queue.requireUniqueIds();
    await forgetStale(queue);
    if (job.clash) await refuseClashes(queue, group, job.clash);
    const recordsFailures = queue.hasCompanion && !options.selfClaiming;
    const claimedBefore = new Set(recordsFailures ? [] : await activeIds(queue, group));
    const notify = (text: string): void => void listener({ kind: 'notice', text });
    const ledger = ledgerFor(queue, options, {
      group,
      job,
      notify,
      leaseSeconds,
      retries: options.retries ?? DEFAULTS.retries,
      retryDelaySeconds: options.retryDelaySeconds ?? DEFAULTS.retryDelaySeconds,
      safeToRepeat: options.safeToRepeat ?? false,
    });
    const tally = new Tally();
    const drain = new Drain(ledger, job, options.parallel, (event) => {
      if (event.kind === 'ended') tally.note(event.item.claim.id, event.ending);
      return listener(event);
    });
    const run = async (): Promise<DrainEnd> => {
      await drain.run();
      const doubtful = await ledger.close();
      const look = (): Promise<Remains> => remainsOf(queue, group, claimedBefore);
      const remains = await persist(look, AbortSignal.abort(), notify).catch(() => undefined);
      return judge(drain, tally, doubtful, remains);
    };
    return { drain, ended: run().finally(close) };
  } catch (error) {
    await close();
    throw error;
  }
}

async function activeIds(queue: Queue, group: string | null): Promise<string[]> {
  const ids: string[] = [];
  for await (const page of itemPages(queue, { group, state: 'active', limit: PAGE_SIZE }))
    ids.push(...page.map(({ work_id }) => String(work_id)));
  return ids;
}

async function remainsOf(queue: Queue, group: string | null, claimedBefore: Set<string>): Promise<Remains> {
  const [found] = await countGroups(queue, group, true);
  const active = claimedBefore.size > 0 ? await activeIds(queue, group) : [];
  return { counts: found?.counts ?? noCounts(), stuck: active.filter((id) => claimedBefore.has(id)).length };
}

async function refuseClashes(queue: Queue, group: string | null, clash: NonNullable<Job['clash']>): Promise<void> {
  for await (const page of itemPages(queue, { group, limit: PAGE_SIZE })) {
    for (const { work_id, assignment, is_done } of page) {
      const reason = !is_done && clash({ id: String(work_id), assignment });
      if (reason) throw new Error(reason);
    }
  }
}

function ledgerFor(queue: Queue, { selfClaiming }: DrainOptions, options: LeaseOptions): Ledger {
  if (selfClaiming) return new CopiesLedger(queue, options.group);
  queue.requireRowLocks();
  if (queue.hasCompanion) return new LeasedLedger(queue, options);
  options.notify(
    `${queue.name} has no companion table, so errors are not kept, and after a crash its items stay claimed until you release them.`,
  );
  return new PlainLedger(queue, options);
}
