import type { Clause, Command, Node } from './ast';
import { type Pattern, readPattern } from './notation';
import { type Attempt, type Failure, listOf, type Parser, quoteSymbol } from './parser';
import { Token } from './tokens';
import { wordSet } from './words';

/** A hand-written rule that patterns may name. */
export type Primitive = (p: Parser) => Node | Node[];

interface Definitions {
  rules: Record<string, string>;
  primitives: Record<string, Primitive>;
}

/** The nodes matched so far, last first. Sharing the tail makes going back free. */
interface Parts {
  nodes: Node | Node[];
  before: Parts | undefined;
}

const NO_MATCH = -1;

/** Tokens that start so many things that matching one alone proves nothing. */
const SHARED_LEADERS = wordSet('WITH NOT FOR ON AS ( , ;');

/** Checks rare clauses and administrative statements against patterns, which `notation.ts` describes. */
export class Grammar {
  private readonly patterns = new Map<string, Pattern>();
  private definitions: Definitions | undefined;

  constructor(private readonly define: () => Definitions) {}

  /** Patterns are read on first use, so that start-up pays for none. */
  pattern(rule: string): Pattern {
    let pattern = this.patterns.get(rule);
    if (!pattern) {
      const { rules, primitives } = (this.definitions ??= this.define());
      const source = rules[rule];
      if (source === undefined) throw new Error(`The grammar has no rule named ${rule}.`);
      pattern = readPattern(source, (name) => {
        const id = Object.keys(primitives).indexOf(name);
        return id < 0 ? { type: 'rule', name } : { type: 'primitive', id, parse: primitives[name]! };
      });
      this.patterns.set(rule, pattern);
    }
    return pattern;
  }

  /** Whether a match may start with this word or symbol. */
  mayStart(pattern: Pattern, value: string): boolean {
    const first = this.firstOf(pattern);
    return first === null || first.has(value);
  }

  /** What a match can start with; null when that is not a matter of keywords. */
  firstOf(pattern: Pattern): Set<string> | null {
    if (pattern.first !== undefined) return pattern.first;
    let leaders: Pattern[];
    if (pattern.type === 'token') return (pattern.first = new Set([pattern.value]));
    else if (pattern.type === 'rule') leaders = [this.pattern(pattern.name)];
    else if (pattern.type === 'choice') leaders = pattern.items;
    else if (pattern.type === 'repeat' || pattern.type === 'clause') leaders = [pattern.item];
    else if (pattern.type !== 'sequence') return (pattern.first = null);
    else {
      const items = pattern.items.filter((item) => item.type !== 'not');
      const required = items.findIndex((item) => item.type !== 'optional');
      if (required < 0) return (pattern.first = null);
      leaders = items.slice(0, required + 1).map((item) => (item.type === 'optional' ? item.item : item));
    }
    const sets = leaders.map((leader) => this.firstOf(leader));
    return (pattern.first = sets.includes(null) ? null : new Set(sets.flatMap((set) => [...set!])));
  }
}

/** One run of a pattern. It remembers the furthest token that any path reached, which is where the mistake is. */
class Match {
  parts: Parts | undefined = undefined;
  furthest = -1;
  furthestParts: Parts | undefined = undefined;
  private wanted: (Pattern | Failure)[] = [];
  private readonly grammar: Grammar;

  constructor(private readonly p: Parser) {
    this.grammar = p.syntax.grammar;
  }

  /** Gives the token after the match. */
  run(pattern: Pattern, at: number): number {
    const values = this.p.tokens.values;
    const before = this.parts;
    switch (pattern.type) {
      case 'token':
        return values[at] === pattern.value ? at + 1 : this.miss(at, pattern);
      case 'rule': {
        this.p.enter();
        const next = this.run(this.grammar.pattern(pattern.name), at);
        this.p.depth--;
        return next;
      }
      case 'primitive': {
        const { nodes, next, failure } = this.attempt(pattern.id, pattern.parse, at);
        if (failure) return this.miss(failure.index, failure);
        this.parts = { nodes, before };
        return next;
      }
      case 'sequence':
        for (const item of pattern.items) if ((at = this.run(item, at)) === NO_MATCH) break;
        return at;
      case 'choice': {
        let longest = NO_MATCH;
        let parts = before;
        for (const item of pattern.items) {
          if (!this.grammar.mayStart(item, values[at]!)) continue;
          this.parts = before;
          const next = this.run(item, at);
          if (next > longest) [longest, parts] = [next, this.parts];
        }
        this.parts = parts;
        return longest === NO_MATCH ? this.miss(at, pattern) : longest;
      }
      case 'optional': {
        const next = this.run(pattern.item, at);
        if (next === NO_MATCH) this.parts = before;
        return Math.max(next, at);
      }
      case 'not':
        return new Match(this.p).run(pattern.item, at) === NO_MATCH ? at : NO_MATCH;
      case 'repeat':
        at = this.run(pattern.item, at);
        while (at !== NO_MATCH) {
          const parts = this.parts;
          const from = pattern.separator ? this.run(pattern.separator, at) : at;
          const next = from === NO_MATCH ? from : this.run(pattern.item, from);
          if (next <= at) {
            this.parts = parts;
            break;
          }
          at = next;
        }
        return at;
      case 'clause': {
        this.parts = undefined;
        const next = this.run(pattern.item, at);
        this.parts = next > at ? { nodes: clauseOf(this.p, at, next, this.parts), before } : before;
        return next;
      }
    }
  }

  failure(): Failure {
    const choices = new Set<string>();
    for (const wanted of this.wanted) {
      if (!('index' in wanted)) for (const value of this.keywordsOf(wanted)) choices.add(quoteSymbol(value));
      else if (wanted.expected) choices.add(wanted.expected);
      else return wanted;
    }
    return { index: this.furthest, expected: choices.size > 0 ? listOf([...choices]) : undefined };
  }

  private keywordsOf(pattern: Pattern): string[] {
    if (pattern.type === 'choice') return pattern.items.flatMap((item) => this.keywordsOf(item));
    return [...(this.grammar.firstOf(pattern) ?? [])];
  }

  private miss(at: number, wanted: Pattern | Failure): number {
    if (at > this.furthest) {
      this.furthest = at;
      this.furthestParts = this.parts;
      this.wanted = [wanted];
    } else if (at === this.furthest) this.wanted.push(wanted);
    return NO_MATCH;
  }

  /** Results are kept, or alternatives that hold the same nested expression would take exponential time. */
  private attempt(id: number, parse: Primitive, at: number): Attempt {
    const p = this.p;
    const key = at * 32 + id;
    let attempt = p.attempts.get(key);
    if (!attempt) {
      const outer = p.failure;
      p.failure = undefined;
      p.seek(at);
      attempt = { nodes: parse(p), next: p.index, failure: p.failure };
      p.failure = outer;
      p.attempts.set(key, attempt);
    }
    return attempt;
  }
}

function clauseOf(p: Parser, first: number, next: number, matched: Parts | undefined): Clause {
  const groups: (Node | Node[])[] = [];
  for (let part = matched; part; part = part.before) groups.push(part.nodes);
  const parts = groups.reverse().flat();
  const { types, starts, ends, values } = p.tokens;
  const start = starts[first]!;
  const end = next > first ? ends[next - 1]! : start;
  const keywordsEnd = parts[0]?.start ?? end;
  let last = first;
  while (types[last] === Token.Word && starts[last]! < keywordsEnd) last++;
  return { kind: 'clause', start, end, name: values.slice(first, last).join(' '), parts };
}

function matchRule(p: Parser, rule: string, optional: boolean): Clause | undefined {
  const { index: first, end } = p;
  const match = new Match(p);
  p.enter();
  const next = match.run(p.syntax.grammar.pattern(rule), first);
  p.depth--;
  p.seek(Math.max(first, next));
  p.end = Math.max(p.end, end);
  // A path that went further and broke off is the mistake, unless what it began to read may be something else.
  const reach = match.furthest - p.index;
  const strayed = SHARED_LEADERS.has(p.value) ? reach > 1 : reach > 0 && !p.syntax.atBoundary(p);
  if (next === NO_MATCH && optional && !strayed) return undefined;
  if (next === NO_MATCH || strayed) {
    p.failure ??= match.failure();
    p.seek(Math.max(first, match.furthest));
    if (p.index === first) p.end = p.start;
    return clauseOf(p, first, p.index, match.furthestParts);
  }
  return clauseOf(p, first, next, match.parts);
}

export function clause(p: Parser, rule: string): Clause {
  return matchRule(p, rule, false)!;
}

export function optionalClause(p: Parser, rule: string): Clause | undefined {
  const grammar = p.syntax.grammar;
  return grammar.mayStart(grammar.pattern(rule), p.value) ? matchRule(p, rule, true) : undefined;
}

/** Adds as many clauses of a rule as follow. */
export function clauses(p: Parser, rule: string, found?: Clause[]): Clause[] | undefined {
  for (let next = optionalClause(p, rule); next; next = p.failure ? undefined : optionalClause(p, rule)) {
    (found ??= []).push(next);
  }
  return found;
}

/** Adds the clause of a rule, if one follows. */
export function withClause(p: Parser, rule: string, found?: Clause[]): Clause[] | undefined {
  const next = optionalClause(p, rule);
  return next ? [...(found ?? []), next] : found;
}

export function command(p: Parser, rule = 'command'): Command {
  const { index, value } = p;
  const node = clause(p, rule);
  // The commonest kinds are read by hand, so the pattern's own list would leave them out.
  if (p.failure?.index === index + 1 && /^(?:CREATE|ALTER|DROP)$/.test(value)) {
    p.failure.expected = 'a kind of object, such as TABLE or PROCEDURE,';
  }
  return { ...node, kind: 'command' };
}
