import type { Script } from '../../run/session';
import type { Script as Tree, Span } from '../../syntax/ast';
import { parseHplsql } from '../../syntax/hplsql';
import { LineMap } from '../../syntax/lines';
import type { Patterns } from '../compiler/code';
import { mistake } from '../errors';

/** A script that has parsed without error. */
export class Source {
  readonly tree: Tree;
  readonly file: string | undefined;
  /** The `//` comments, which databases do not read. */
  readonly slashComments: Span[];
  /** What its routines have been compiled to. */
  readonly patterns: Patterns = new Map();
  private readonly lines: LineMap;
  private readonly firstLine: number;

  constructor({ text, file, firstLine }: Script) {
    this.tree = parseHplsql(text);
    this.file = file;
    this.lines = new LineMap(text);
    this.firstLine = firstLine;
    this.slashComments = this.tree.comments.filter(({ start }) => text.startsWith('//', start));
    const [error] = this.tree.errors;
    if (!error) return;
    const column = this.lines.positionAt(error.start).character + 1;
    const fault = mistake(`Syntax error at line ${this.lineOf(error)}:${column} ${error.message}`);
    fault.frames.push({ file, line: this.lineOf(error), routine: undefined });
    throw fault;
  }

  lineOf({ start }: Span): number {
    return this.lines.lineAt(start) + this.firstLine;
  }

  textOf({ start, end }: Span): string {
    return this.tree.text.slice(start, end);
  }

  /** Whether running this could make a script go on after a failed statement. */
  get mayResume(): boolean {
    return ['CONTINUE', 'ONERROR', 'INCLUDE'].some((word) => this.tree.tokens.values.includes(word));
  }
}
