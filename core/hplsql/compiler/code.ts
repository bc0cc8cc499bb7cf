/** JavaScript that this compiler wrote. */
export class Code {
  constructor(readonly text: string) {}
}

export const NOTHING = new Code('');

/** Constants up to this many are parameters, which V8 can fold into the code; the rest are read from an array. */
const NAMED_CONSTANTS = 500;
const CONSTANT_NAMES: string[] = [];

/** Gives the function that some code describes, with these constants in it. */
type Pattern = (...constants: unknown[]) => unknown;
/** By their code. */
export type Patterns = Map<string, Pattern>;

export function joined(parts: readonly Code[], separator: '' | ',' | '??' | '&&' | '+' = ''): Code {
  if (parts.length === 1) return parts[0] as Code;
  let text = '';
  for (let i = 0; i < parts.length; i++)
    text += i === 0 ? (parts[i] as Code).text : separator + (parts[i] as Code).text;
  return new Code(text);
}

/**
 * Writes one JavaScript function. Source text comes only from the templates of `js`. Whatever is put into one, other
 * than `Code` or a number, is handed to the function as a value, so nothing that a script contains can become code.
 */
export class Writer {
  /**
   * Hands numbers over as values too. Routines that were written from one pattern, such as one for each table, then
   * have one text, which V8 compiles once. Such shared code is optimized less well.
   */
  hidesNumbers = false;
  private readonly constants: unknown[] = [];
  private readonly constantNames = new Map<unknown, string>();
  private names = 0;

  readonly js = (template: TemplateStringsArray, ...parts: unknown[]): Code => {
    let text = template[0] as string;
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      text += (part instanceof Code ? part.text : this.refer(part)) + template[i + 1];
    }
    return new Code(text);
  };

  /** As `js` with nothing but the value in it, and quicker. */
  constant(value: unknown): Code {
    return new Code(this.refer(value));
  }

  /** A JavaScript name that is not in use. */
  fresh(): Code {
    return new Code(`v${this.names++}`);
  }

  /** Evaluates a function expression. */
  link<Result>({ text }: Code, known?: Patterns): Result {
    const { constants } = this;
    const named = constants.length > NAMED_CONSTANTS ? constants.slice(0, NAMED_CONSTANTS) : constants;
    let pattern = known?.get(text);
    if (!pattern) {
      const parameters = `k,${CONSTANT_NAMES.slice(0, named.length).join()}`;
      pattern = new Function(parameters, `'use strict';return(${text})`) as Pattern;
      known?.set(text, pattern);
    }
    return pattern(constants, ...named) as Result;
  }

  private refer(value: unknown): string {
    if (typeof value === 'number') return this.hidesNumbers ? this.add(value) : value < 0 ? `(${value})` : `${value}`;
    if (value === undefined || value === null || typeof value === 'boolean') return `${value}`;
    let name = this.constantNames.get(value);
    if (name === undefined) this.constantNames.set(value, (name = this.add(value)));
    return name;
  }

  private add(value: unknown): string {
    const index = this.constants.push(value) - 1;
    return index < NAMED_CONSTANTS ? (CONSTANT_NAMES[index] ??= `k${index}`) : `k[${index}]`;
  }
}
