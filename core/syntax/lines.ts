import { countBelow } from './tokens';

/** Zero-based, as in the language server protocol. */
export interface Position {
  line: number;
  character: number;
}

/** Converts between offsets and positions. Lines end with LF, CRLF or CR. */
export class LineMap {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    const lineEnd = /\r\n?|\n/g;
    while (lineEnd.test(text)) this.starts.push(lineEnd.lastIndex);
  }

  lineAt(offset: number): number {
    return countBelow(this.starts, this.starts.length, offset + 1) - 1;
  }

  positionAt(offset: number): Position {
    const line = this.lineAt(offset);
    return { line, character: offset - this.starts[line]! };
  }

  /** A position past the end of its line is the end of that line. */
  offsetAt({ line, character }: Position): number {
    const { text, starts } = this;
    const next = starts[line + 1];
    const end = next === undefined ? text.length : next - (text[next - 1] === '\n' && text[next - 2] === '\r' ? 2 : 1);
    return Math.min((starts[line] ?? end) + character, end);
  }
}
