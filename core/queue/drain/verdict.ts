/** Judges how a drain ended. */
import { messageOf } from '../../errors';
import { noCounts } from '../browse';
import { isPassing } from '../link';
import { describeCounts, items, type Counts } from '../states';
import type { Drain, ItemEnding } from './drain';

export interface DrainEnd {
  /** Of the whole group, whichever drain ran its items. */
  verdict: 'succeeded' | 'failed' | 'unknown';
  summary: string;
}

/** The group as a drain leaves it. */
export interface Remains {
  counts: Counts;
  /** Items that were claimed before the drain began and still are, where a failed item looks like an active one. */
  stuck: number;
}

/** How this drain's items ended last. Only those that did not end well are remembered. */
export class Tally {
  done = 0;
  private readonly troubled = new Map<string, ItemEnding>();

  note(id: string, ending: ItemEnding): void {
    if (ending === 'done') this.done++;
    if (ending === 'done' || ending === 'lost') this.troubled.delete(id);
    else this.troubled.set(id, ending);
  }

  count(...endings: ItemEnding[]): number {
    return [...this.troubled.values()].filter((ending) => endings.includes(ending)).length;
  }
}

export function judge({ fault, mode }: Drain, tally: Tally, doubtful: boolean, remains: Remains | undefined): DrainEnd {
  const { counts, stuck = 0 } = remains ?? {};
  const stopped = mode === 'stopping' || mode === 'aborting';
  const { waiting, active, retrying, abandoned, interrupted, failed, done } = counts ?? noCounts();
  // Without its companion, the table knows of no failure.
  const ownFailures = tally.count('failed', 'interrupted') + (stopped ? tally.count('retrying') : 0);
  const isUnknown = !counts || doubtful || abandoned > 0 || isPassing(fault) || tally.count('left', 'unrecorded') > 0;
  const hasFailed =
    fault !== undefined || ownFailures + failed + interrupted + retrying > 0 || (stopped && waiting > 0);
  const isEmpty = counts && waiting + active + retrying + abandoned + interrupted + failed + done === 0;
  const sentences = [
    fault !== undefined && messageOf(fault),
    `${stopped ? 'Stopped' : 'Ended'} after ${tally.done.toLocaleString('en')} done${ownFailures > 0 ? ` and ${ownFailures} not` : ''}.`,
    !counts
      ? 'The queue could not be read.'
      : isEmpty
        ? 'The group has no items.'
        : `The group has ${describeCounts(counts)}.`,
    abandoned > 0 && `Drain it again to pick up the ${items(abandoned)} that no drain follows.`,
    stuck > 0 &&
      `${items(stuck)} that ${stuck === 1 ? 'was' : 'were'} claimed before this drain began may have failed, or still be running.`,
    doubtful && 'The answer was lost during a claim, so items may be active that nobody is running.',
  ];
  return {
    verdict: isUnknown ? 'unknown' : hasFailed ? 'failed' : stuck > 0 ? 'unknown' : 'succeeded',
    summary: sentences.filter(Boolean).join(' '),
  };
}
