/** The server's side of the metadata request: it answers from memory at once, and fetches in the background. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { MetadataAnswer, MetadataKind, MetadataQuery, MetadataQuestions } from '../protocol';

/** Others deploy too. An older answer is still given while its successor is fetched. */
const FRESH_MS = 60_000;
/** How long after a question was sent a result may wait for its answer. */
const GRACE_MS = 200;

export interface Metadata {
  /** Undefined when there is no connection, or no answer yet. */
  get<K extends MetadataKind>(kind: K, ...args: MetadataQuestions[K]['args']): MetadataAnswer<K> | undefined;
}

export const NO_METADATA: Metadata = { get: () => undefined };

interface Entry {
  askedAt: number;
  /** Null when there is none to be had; undefined until the first one arrives. */
  answer?: MetadataAnswer | null;
  pending?: Promise<void>;
}

export class MetadataCache implements Metadata {
  /** How many answers have arrived. */
  answers = 0;
  private entries = new Map<string, Entry>();
  private missed?: Set<Entry>;

  constructor(
    private readonly ask: (query: MetadataQuery) => Promise<MetadataAnswer | null>,
    private readonly onAnswer: () => void,
  ) {}

  get<K extends MetadataKind>(kind: K, ...args: MetadataQuestions[K]['args']): MetadataAnswer<K> | undefined {
    const key = JSON.stringify([kind, args]);
    const entry = this.entries.get(key) ?? { askedAt: -Infinity };
    this.entries.set(key, entry);
    if (!entry.pending && Date.now() - entry.askedAt > FRESH_MS) {
      entry.askedAt = Date.now();
      entry.pending = this.fetch({ kind, args } as MetadataQuery, entry);
    }
    if (entry.answer === undefined) this.missed?.add(entry);
    return (entry.answer ?? undefined) as MetadataAnswer<K> | undefined;
  }

  clear(): void {
    this.entries = new Map();
  }

  /** Computes a result, and again if answers that it lacked arrive within the grace. */
  async withAnswers<T>(compute: () => T): Promise<{ result: T; complete: boolean }> {
    const latest = Date.now() + GRACE_MS;
    for (;;) {
      const missed = (this.missed = new Set());
      const result = compute();
      this.missed = undefined;
      if (missed.size === 0) return { result, complete: true };
      const waiting = [...missed];
      const wait = Math.min(latest, Math.max(...waiting.map(({ askedAt }) => askedAt + GRACE_MS))) - Date.now();
      if (wait <= 0) return { result, complete: false };
      await Promise.race([Promise.all(waiting.map(({ pending }) => pending)), sleep(wait)]);
    }
  }

  private async fetch(query: MetadataQuery, entry: Entry): Promise<void> {
    entry.answer = await this.ask(query).catch(() => null);
    entry.pending = undefined;
    if (!entry.answer) return;
    this.answers++;
    this.onAnswer();
  }
}
