/**
 * For a queue with its companion table. Every write names the claim that it belongs to, so it can be sent again after a
 * lost reply, and does nothing once the item has passed to someone else.
 */
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Row } from '../../databases/query';
import { deadlineIn, hasPassed, now, type Deadline } from '../../process/deadline';
import { textOrNull } from '../browse';
import { column, COUNTERS } from '../dialects/dialect';
import { isLost } from '../link';
import { FORMAT_VERSION, idList, type Queue } from '../queue';
import { all, integer, raw, sql, text, token, type Assignments, type Sql } from '../sql';
import { fence, fencedOf, keyOf, STILL_RUNNING, type Fenced } from './fence';
import { Heartbeat } from './heartbeat';
import type { RecordedExecution } from './job';
import { Lease } from './lease';
import {
  itemOf,
  retryDelay,
  WaitingItems,
  type Claim,
  type Ending,
  type Ledger,
  type LedgerOptions,
  type Result,
} from './ledger';

export interface LeaseOptions extends LedgerOptions {
  leaseSeconds: number;
  /** The user's word that a script which was cut off may simply run again. */
  safeToRepeat: boolean;
}

interface LeasedClaim extends Claim, Fenced {
  interruptions: number;
}

/** A script that brings its process down would otherwise be repeated for ever. */
const MAX_REPEATS = 5;
const SWEEP_MILLISECONDS = 500;
const MAX_ERROR_LENGTH = 4000;
const CUT_OFF = 'Its drain stopped renewing the lease, so the script may have half run.';

const [NULL, ZERO] = [raw('NULL'), raw('0')];
const RUNNING = raw("s.state = 'running'");
const NEW_ATTEMPT = { execution_id: NULL, execution_created: NULL };
const UNDO_ATTEMPT = { attempts: raw('s.attempts - 1'), ...NEW_ATTEMPT };

export class LeasedLedger implements Ledger<LeasedClaim> {
  private readonly waiting: WaitingItems;
  private readonly heartbeat: Heartbeat;
  private readonly milliseconds: number;
  private readonly owner = `${hostname()}:${process.pid}`;
  /** Claims that may have taken items without this drain hearing of it, and how long to keep looking. */
  private readonly doubtful = new Map<string, Deadline>();
  private nextSweep = 0;

  constructor(
    private readonly queue: Queue,
    private readonly options: LeaseOptions,
  ) {
    this.milliseconds = Math.round(options.leaseSeconds * 1000);
    this.waiting = new WaitingItems(queue, options.group);
    this.heartbeat = new Heartbeat(queue, this.milliseconds);
  }

  async claim(count: number): Promise<LeasedClaim[]> {
    await this.putBackDoubtful();
    if (performance.now() >= this.nextSweep) {
      const recovered = await this.sweep(count);
      if (recovered.length > 0) return recovered;
      this.nextSweep = performance.now() + SWEEP_MILLISECONDS;
    }
    return this.take((claim) => this.claimWaiting(claim, count));
  }

  async settle(results: Result<LeasedClaim>[]): Promise<Ending[]> {
    const { dialect, link, columns, companionByKey, is } = this.queue;
    const plans = results.map((result) => ({ claim: result.claim, ...this.plan(result) }));
    const owned = (claims: LeasedClaim[]): Sql => sql`${fence(claims)} AND ${STILL_RUNNING}`;
    const written = new Set<string>();
    const note = (rows: Row[]): void => rows.forEach((row) => written.add(keyOf(fencedOf(row))));
    const changeBoth = async (ending: Ending, changes: Assignments, queue: Assignments): Promise<void> => {
      const claims = plans.filter((plan) => plan.ending === ending).map(({ claim }) => claim);
      if (claims.length === 0) return;
      const companion = { ...changes, state: raw(`'${ending}'`), changed_at: dialect.now };
      const ids = idList(claims.map(({ id }) => id));
      const change = { ids, where: owned(claims), companion, queue, stillClaimed: is.claimed };
      note(await link.send(dialect.changeBoth(this.queue, change)));
    };
    await changeBoth('done', { last_error: NULL }, { [columns.is_done]: dialect.yes });
    await changeBoth('released', UNDO_ATTEMPT, { [columns.is_active]: dialect.no });
    for (const { claim, changes } of plans) {
      if (changes)
        await link.send(dialect.update('s', companionByKey, { ...changes, changed_at: dialect.now }, owned([claim])));
    }
    // A row that still has the claim has had its change, now or before a lost reply.
    const unsure = plans.map(({ claim }) => claim).filter((claim) => !written.has(keyOf(claim)));
    if (unsure.length > 0)
      note(await link.send(sql`SELECT s.work_id, s.claim FROM ${companionByKey} WHERE ${fence(unsure)}`));
    return plans.map(({ claim, ending }) => {
      this.heartbeat.held.delete(claim);
      return written.has(keyOf(claim)) ? ending : 'lost';
    });
  }

  async record(claim: LeasedClaim, { id, created }: RecordedExecution): Promise<boolean> {
    const { dialect, link, companionByKey } = this.queue;
    const where = sql`${fence([claim])} AND ${STILL_RUNNING}`;
    const changes = {
      execution_id: integer(id),
      execution_created: text(created),
      lease_until: dialect.later(this.milliseconds),
    };
    return link.use(async (send) => {
      const askedAt = now();
      await send(dialect.update('s', companionByKey, changes, where));
      const isOwned = (await send(sql`SELECT 1 AS owned FROM ${companionByKey} WHERE ${where}`)).length > 0;
      if (isOwned) claim.lease.renewed(askedAt);
      return isOwned;
    });
  }

  async outlook(): Promise<'finished' | 'more' | 'others'> {
    if (await this.waiting.any()) return 'more';
    // Another drain may have died, which shows only when its leases lapse.
    const leased = sql`${RUNNING} AND s.lease_until >= ${this.queue.dialect.now}`;
    const rows = await this.queue.link.send(sql`
      SELECT CASE WHEN ${leased} THEN 1 ELSE 0 END AS leased
      FROM ${this.claimedItems(sql`((${leased}) OR ${this.recoverable()})`)}`);
    if (rows.length > 0) return rows.every((row) => row['leased'] === 1) ? 'others' : 'more';
    // One may have been put back between the two looks.
    return (await this.waiting.any()) ? 'more' : 'finished';
  }

  async close(): Promise<boolean> {
    await this.heartbeat.close();
    return this.putBackDoubtful().then(
      () => false,
      () => true,
    );
  }

  private plan({ claim, outcome }: Result<LeasedClaim>): { ending: Ending; changes?: Assignments } {
    const { dialect } = this.queue;
    if (outcome.kind === 'done') return { ending: 'done' };
    // An execution that another drain recorded may have been started by it, so its item is never put back.
    if (outcome.kind === 'untouched' && !claim.execution) {
      if (claim.failures + claim.interruptions === 0) return { ending: 'released' };
      // An item that has run before stays claimed: as a waiting one, any worker would take it.
      const state = raw(claim.interruptions > 0 ? "'interrupted'" : "'retrying'");
      return { ending: 'retrying', changes: { ...UNDO_ATTEMPT, state, lease_until: dialect.now } };
    }
    if (outcome.kind === 'untouched' || outcome.kind === 'left') {
      this.heartbeat.held.delete(claim);
      return { ending: 'left', changes: { lease_until: dialect.later(-1) } };
    }
    const hasFailed = outcome.kind === 'failed';
    const repeats = !hasFailed && outcome.repeatable && this.options.safeToRepeat && claim.interruptions < MAX_REPEATS;
    const delay = hasFailed ? retryDelay(this.options, claim) : repeats ? 0 : undefined;
    // A repeat stays marked as interrupted, so that only a drain with the same promise takes it.
    const state = hasFailed && delay !== undefined ? 'retrying' : outcome.kind;
    const changes = {
      state: raw(`'${state}'`),
      lease_until: dialect.later(delay ?? 0),
      last_error: text(outcome.error.slice(0, MAX_ERROR_LENGTH).replace(/\0|\p{Surrogate}/gu, '\ufffd')),
      ...(hasFailed ? { failures: integer(claim.failures + 1) } : { interruptions: integer(claim.interruptions + 1) }),
    };
    return { ending: delay === undefined ? outcome.kind : 'retrying', changes };
  }

  private holding(claim: string): Assignments {
    const { dialect } = this.queue;
    return {
      format_version: raw(String(FORMAT_VERSION)),
      owner: text(this.owner),
      claim: token(claim),
      lease_until: dialect.later(this.milliseconds),
      changed_at: dialect.now,
      state: raw("'running'"),
    };
  }

  private async claimWaiting(claim: string, count: number): Promise<Row[]> {
    const row = { failures: ZERO, interruptions: ZERO, job: text(this.options.job.name), ...this.holding(claim) };
    // MySQL applies assignments in order, so the one that reads the old state comes first.
    const update = (old: string): Assignments => ({
      attempts: raw(`CASE WHEN ${old}state = 'done' THEN 1 ELSE ${old}attempts + 1 END`),
      ...NEW_ATTEMPT,
      ...row,
    });
    const insert = { attempts: raw('1'), ...row };
    return this.waiting.claim(count, { insert, update });
  }

  /** Runs a write that takes items under a new claim, and gives those that it got. */
  private async take(write: (claim: string) => Promise<Row[]>): Promise<LeasedClaim[]> {
    const [claim, askedAt] = [randomUUID(), now()];
    try {
      const claims = (await write(claim)).map((row) => this.claimOf(row, claim, askedAt));
      for (const each of claims) this.heartbeat.held.add(each);
      return claims;
    } catch (error) {
      this.doubtful.set(claim, deadlineIn(isLost(error) ? this.milliseconds : 0));
      throw error;
    }
  }

  private read(claim: string): Promise<Row[]> {
    const { queue } = this;
    return queue.link.send(sql`
      SELECT s.work_id, ${COUNTERS}, s.execution_id, s.execution_created, ${column(queue, 'assignment')} AS assignment
      FROM ${queue.companion} AS s JOIN ${queue.table} AS q ON ${queue.id} = s.work_id
      WHERE s.claim = ${token(claim)} AND ${RUNNING} ORDER BY s.work_id`);
  }

  private claimOf(row: Row, claim: string, askedAt: Deadline): LeasedClaim {
    const execution = textOrNull(row['execution_id']);
    return {
      ...itemOf(row),
      token: claim,
      attempt: Number(row['attempts']),
      failures: Number(row['failures']),
      interruptions: Number(row['interruptions']),
      execution: execution === null ? undefined : { id: execution, created: String(row['execution_created']) },
      lease: new Lease(this.milliseconds).renewed(askedAt),
    };
  }

  /** A COMMIT whose reply was lost may even land after the first look. Nothing was started for its items. */
  private async putBackDoubtful(): Promise<void> {
    for (const [claim, until] of this.doubtful) {
      const isLastLook = hasPassed(until);
      const claims = (await this.read(claim)).map((row) => this.claimOf(row, claim, now()));
      if (claims.length > 0) await this.settle(claims.map((each) => ({ claim: each, outcome: { kind: 'untouched' } })));
      if (isLastLook) this.doubtful.delete(claim);
    }
  }

  /** The companion rows of this group's claimed items, for after FROM. */
  private claimedItems(where: Sql): Sql {
    const { queue } = this;
    const open = raw(`s.state IN ('running', 'retrying'${this.options.safeToRepeat ? ", 'interrupted'" : ''})`);
    return sql`${queue.companion} AS s JOIN ${queue.table} AS q ON ${queue.id} = s.work_id
      WHERE ${all(open, where, queue.is.claimed, queue.inGroup(this.options.group))}`;
  }

  /** Rows that are this drain's to deal with once their `lease_until` has passed. */
  private recoverable(): Sql {
    const { job, safeToRepeat } = this.options;
    const sameJob = sql`s.job = ${text(job.name)}`;
    const canFollow = raw(job.kind === 'package' ? '' : "AND s.job LIKE 'script %'");
    const repeats = job.kind === 'script' && safeToRepeat;
    const repeatable = sql`OR (s.state = 'interrupted' AND s.interruptions <= ${integer(MAX_REPEATS)} AND ${sameJob})`;
    return sql`((${RUNNING} ${canFollow}) OR (s.state = 'retrying' AND ${sameJob}) ${repeats ? repeatable : raw('')})`;
  }

  /** Takes over what is due, and marks the scripts of dead drains as interrupted. */
  private async sweep(count: number): Promise<LeasedClaim[]> {
    const { dialect, link, companionByKey } = this.queue;
    const isDue = sql`s.lease_until < ${dialect.now}`;
    const columns = raw('s.work_id, s.claim, s.state, s.job');
    const rows = await link.send(
      dialect.firstRows(
        count,
        sql`${columns} FROM ${this.claimedItems(all(isDue, this.recoverable()))} ORDER BY s.work_id`,
      ),
    );
    const found = { cutOff: [] as Fenced[], inherited: [] as Fenced[], again: [] as Fenced[] };
    for (const row of rows) {
      const kind =
        row['state'] !== 'running' ? 'again' : String(row['job']).startsWith('script ') ? 'cutOff' : 'inherited';
      found[kind].push(fencedOf(row));
    }
    // Each tests again what was read: the owner may have woken since, or another drain have been quicker.
    const change = async (claims: Fenced[], state: Sql, changes: Assignments): Promise<void> => {
      if (claims.length > 0)
        await link.send(dialect.update('s', companionByKey, changes, all(fence(claims), state, isDue)));
    };
    await change(found.cutOff, STILL_RUNNING, {
      state: raw("'interrupted'"),
      claim: token(randomUUID()),
      interruptions: raw('s.interruptions + 1'),
      last_error: text(CUT_OFF),
      changed_at: dialect.now,
    });
    for (const { id } of found.cutOff)
      this.options.notify(`The lease of item #${id} has lapsed. Its script may have half run.`);
    const claims = await this.take(async (claim) => {
      await change(found.inherited, STILL_RUNNING, this.holding(claim));
      await change(found.again, raw("s.state IN ('retrying', 'interrupted')"), {
        attempts: raw('s.attempts + 1'),
        ...NEW_ATTEMPT,
        ...this.holding(claim),
      });
      return found.inherited.length + found.again.length > 0 ? this.read(claim) : [];
    });
    return claims.length === 0 && found.cutOff.length > 0 ? this.sweep(count) : claims;
  }
}
