import type { Span } from '../../syntax';

export type Severity = 'error' | 'warning' | 'information' | 'hint';

/** Every code with its usual severity. Users write these in settings and comments, so they never change. */
export const CODES = {
  syntax: 'error',
  unreadable: 'error',
  'unknown-parameter': 'error',
  'repeated-parameter': 'error',
  'missing-parameter': 'error',
  'too-many-arguments': 'error',
  'positional-after-named': 'error',
  'missing-output': 'warning',
  'not-an-output': 'error',
  'literal-to-output': 'error',
  'undeclared-variable': 'warning',
  'insert-count': 'error',
  'missing-return-type': 'error',
  'missing-include': 'warning',
  'unknown-profile': 'warning',
  'variable-hides-column': 'warning',
  'unbound-marker': 'error',
  'unused-binding': 'warning',
  'marker-style': 'error',
  'binding-name': 'error',
  'binding-without-output': 'error',
  'binding-direction': 'warning',
  'procedure-name': 'error',
  'result-binding': 'error',
  'unknown-variable': 'error',
  'read-only-variable': 'error',
  'unknown-connection': 'warning',
  'unknown-package': 'error',
  'unknown-package-parameter': 'warning',
  'missing-package-parameter': 'warning',
  'package-parameter-type': 'warning',
  'checkpoint-not-saved': 'warning',
  'checkpoint-not-used': 'warning',
  'checkpoint-always': 'warning',
  'checkpoint-no-file': 'error',
  'checkpoint-file-name': 'warning',
  'checkpoint-shared-file': 'warning',
  'checkpoint-restart-point': 'warning',
  'checkpoint-repeats': 'information',
  'checkpoint-object-variable': 'warning',
  'apache-and-or': 'warning',
  'apache-arithmetic': 'warning',
  'apache-comparison': 'warning',
  'apache-in-like': 'warning',
  'apache-not': 'warning',
  'apache-nvl': 'warning',
  'apache-function': 'warning',
  'apache-interval': 'warning',
  'apache-exit-in-for': 'warning',
  'apache-return': 'warning',
  'apache-handler': 'warning',
  'apache-quit': 'information',
  'apache-using': 'warning',
  'apache-declaration': 'warning',
  'apache-set': 'warning',
  'apache-parameter': 'warning',
  'apache-sql-expression': 'warning',
  'apache-sql-variable': 'warning',
  'apache-insert-columns': 'warning',
  'apache-into': 'information',
  'apache-syntax': 'warning',
} as const satisfies Record<string, Severity>;

export type Code = keyof typeof CODES;

export interface Edit extends Span {
  text: string;
}

export interface Fix {
  title: string;
  edits: Edit[];
}

export interface Finding extends Span {
  code: Code;
  severity: Severity;
  message: string;
  fix?: Fix;
  /** Of a task's SQL: the property in the package that is at fault, if the SQL is not. */
  stored?: { offset: number; property: string };
}

export type Report = (
  code: Code,
  span: Span,
  message: string,
  more?: Partial<Pick<Finding, 'fix' | 'severity' | 'stored'>>,
) => void;

export function replaceWith({ start, end }: Span, text: string, title = `Change to ${text}`): Fix {
  return { title, edits: [{ start, end, text }] };
}

export function insertAt(offset: number, text: string, title: string): Fix {
  return replaceWith({ start: offset, end: offset }, text, title);
}

export function parenthesize({ start, end }: Span): Fix {
  const edits = [
    { start, end: start, text: '(' },
    { start: end, end, text: ')' },
  ];
  return { title: 'Add parentheses', edits };
}

/** A sentence to put after a message, or nothing. */
export function didYouMean(name: string | undefined): string {
  return name ? ` Did you mean ${name}?` : '';
}
