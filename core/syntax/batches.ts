import type { ParseError, Span, SqlcmdLine } from './ast';
import { tokenize } from './lexer';
import { Token } from './tokens';

/** The text between two `GO` lines. It starts at the beginning of a line, so a server's line numbers map back. */
interface Batch extends Span {
  /** What follows `GO`: digits, or a `$(name)` still to be replaced. `1` when nothing does. */
  count: string;
  /** Whether it holds only white space, comments and SQLCMD lines. */
  empty: boolean;
  /** The SQLCMD lines inside the span, which are not for the server. */
  sqlcmdLines: SqlcmdLine[];
}

/** Splits T-SQL at its `GO` lines without parsing it. `unclosed` is a string, name or comment that never ends. */
export function splitBatches(text: string): { batches: Batch[]; unclosed?: ParseError } {
  const { tokens, comments, sqlcmdLines, unclosed } = tokenize(text, 'tsql');
  const batches: Batch[] = [];
  const restOfLine = /[ \t]*(?:\r\n?|\n)?/y;
  let [start, firstToken, comment, line] = [0, 0, 0, 0];
  for (let index = 0; index <= tokens.count; index++) {
    if (tokens.types[index] !== Token.Go && index < tokens.count) continue;
    const end = tokens.starts[index]!;
    const firstLine = line;
    while (line < sqlcmdLines.length && sqlcmdLines[line]!.start < end) line++;
    const count = text.slice(end + 2, tokens.ends[index]).trim() || '1';
    batches.push({ start, end, count, empty: index === firstToken, sqlcmdLines: sqlcmdLines.slice(firstLine, line) });

    firstToken = index + 1;
    start = tokens.ends[index]!;
    while (comment < comments.length && comments[comment]!.start < start) comment++;
    for (;;) {
      restOfLine.lastIndex = start;
      const gap = restOfLine.exec(text)![0];
      start += gap.length;
      if (/[\r\n]/.test(gap) || comments[comment]?.start !== start) break;
      start = comments[comment++]!.end;
    }
  }
  return { batches, unclosed };
}
