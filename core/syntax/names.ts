import type { DataType, Identifier, Literal, ObjectName, Variable } from './ast';
import { isDigit } from './characters';
import type { Parser } from './parser';
import { Token } from './tokens';
import { wordSet } from './words';

export function atName(p: Parser): boolean {
  return p.type === Token.Word ? p.syntax.isName(p) : p.type === Token.QuotedName;
}

/** Consumes the current word, variable, quoted name or string as a name. */
export function takeIdentifier(p: Parser): Identifier {
  const { start, type } = p;
  const quoted = type === Token.QuotedName || type === Token.String;
  p.advance();
  const end = p.end;
  const text = p.text.slice(start, end);
  return { kind: 'identifier', start, end, name: quoted ? unquote(text) : text, quoted };
}

function unquote(text: string): string {
  const national = text[1] === "'" && text[0]!.toUpperCase() === 'N';
  const opening = text[national ? 1 : 0]!;
  const mark = opening === '[' ? ']' : opening;
  const inner = text.slice(national ? 2 : 1, text.endsWith(mark) ? -1 : undefined);
  return inner.includes(mark) ? inner.replaceAll(mark + mark, mark) : inner;
}

function emptyIdentifier(at: number): Identifier {
  return { kind: 'identifier', start: at, end: at, name: '', quoted: false };
}

export function identifier(p: Parser): Identifier {
  return atName(p) ? takeIdentifier(p) : emptyIdentifier(p.gap('a name'));
}

/** A name where even a reserved word is one. */
export function anyIdentifier(p: Parser): Identifier {
  return p.type === Token.Word ? takeIdentifier(p) : identifier(p);
}

export function identifierList(p: Parser): Identifier[] {
  return p.parenthesizedList(identifier);
}

export function variableName(p: Parser): Identifier {
  return p.type === Token.Variable ? takeIdentifier(p) : emptyIdentifier(p.gap('a variable'));
}

export function variable(p: Parser): Variable {
  const { start, end, name } = variableName(p);
  return { kind: 'variable', start, end, name };
}

const PSEUDO_COLUMNS = wordSet('IDENTITYCOL ROWGUIDCOL');

/** The name after a dot. Where it is lacking, an empty one stands right at the dot. */
export function nameAfterDot(p: Parser): Identifier {
  const isKeyword = p.type === Token.Word && (p.tsql ? PSEUDO_COLUMNS.has(p.value) : p.start === p.end);
  if (isKeyword || atName(p)) return takeIdentifier(p);
  if (!p.at('.')) p.expected('a name');
  return emptyIdentifier(p.end);
}

/** Adds the parts that follow a first one, up to any `.*`. */
export function dottedParts(p: Parser, first: Identifier): Identifier[] {
  let parts = [first];
  while (p.value === '.' && p.next !== '*' && (p.tsql || p.start === p.end || !p.startsLine())) {
    p.advance();
    const next = nameAfterDot(p);
    if (parts.length === 1) parts = [first, next];
    else parts.push(next);
  }
  return parts;
}

export function nameOf(parts: Identifier[]): ObjectName {
  return { kind: 'objectName', start: parts[0]!.start, end: parts[parts.length - 1]!.end, parts };
}

export function objectName(p: Parser): ObjectName {
  const omitsFirst = p.tsql && p.value === '.';
  return nameOf(dottedParts(p, omitsFirst ? emptyIdentifier(p.start) : identifier(p)));
}

/** A table, or a T-SQL table variable. */
export function tableName(p: Parser): ObjectName {
  return p.type === Token.Variable ? nameOf([takeIdentifier(p)]) : objectName(p);
}

export function literal(p: Parser, start: number, type: Literal['type'], value: string, national = false): Literal {
  return { kind: 'literal', start, end: p.end, type, value, national };
}

export function stringLiteral(p: Parser): Literal {
  const start = p.start;
  const text = p.takeText();
  const national = text[0] !== "'" && text[0] !== '"';
  if (!text.includes('\\')) return literal(p, start, 'string', unquote(text), national);
  // In T-SQL a backslash joins two lines; in HPL/SQL it escapes a quote, and otherwise stays.
  const value = p.tsql
    ? unquote(text).replace(/\\\r?\n/g, '')
    : text.slice(national ? 2 : 1, -1).replace(/\\[^]|''/g, (mark) => (mark[1] === "'" ? "'" : mark));
  return literal(p, start, 'string', value, national);
}

export function numberLiteral(p: Parser): Literal {
  const start = p.start;
  p.advance();
  const end = p.end;
  const value = p.text.slice(start, end);
  return { kind: 'literal', start, end, type: numberType(value), value, national: false };
}

function numberType(text: string): Literal['type'] {
  let digits = 0;
  while (digits < text.length && isDigit(text.charCodeAt(digits))) digits++;
  if (digits === text.length) return 'integer';
  if (/^0x/i.test(text)) return 'binary';
  if (/^[^\d.]/.test(text)) return 'money';
  if (/e|[\d.]d$/i.test(text)) return 'float';
  return /\.|bd/i.test(text) ? 'decimal' : 'integer';
}

const TYPE_SECOND_WORDS = new Map([
  ['DOUBLE', wordSet('PRECISION')],
  ['NATIONAL', wordSet('CHAR CHARACTER TEXT')],
  ...['CHAR', 'CHARACTER', 'NCHAR', 'NCHARACTER', 'BINARY', 'RESULT_SET_LOCATOR'].map(
    (word) => [word, wordSet('VARYING')] as const,
  ),
]);
const KEYWORD_TYPES = wordSet('DOUBLE NATIONAL');
const COMPOSITE_TYPES = wordSet('ARRAY MAP STRUCT UNIONTYPE');

/** Consumes a keyword that stands for a type: `TABLE` or `CURSOR`. */
export function keywordType(p: Parser): DataType {
  const name = p.value;
  const path = nameOf([takeIdentifier(p)]);
  return { kind: 'dataType', start: path.start, end: path.end, name, path, args: [] };
}

export function dataType(p: Parser): DataType {
  if (!atName(p) && !KEYWORD_TYPES.has(p.value)) p.expected('a data type');
  let word = p.value;
  const path = KEYWORD_TYPES.has(word) ? nameOf([takeIdentifier(p)]) : objectName(p);
  let name =
    word && path.parts.length === 1 && path.end > path.start
      ? word
      : path.parts.map((part) => part.name.toUpperCase()).join('.');
  for (word = name; TYPE_SECOND_WORDS.get(word)?.has(p.value);) name += ` ${(word = p.take())}`;
  const type: DataType = { kind: 'dataType', start: path.start, end: 0, name, path, args: [] };

  if (p.value === '(' && p.next !== 'SELECT') type.args = p.parenthesizedList(typeArgument);
  else if (!p.tsql && p.accept('%')) type.attribute = p.expectOneOf('TYPE', 'ROWTYPE');
  else if (!p.tsql && COMPOSITE_TYPES.has(name) && p.accept('<')) {
    p.enter();
    type.members = p.list(name === 'STRUCT' ? structField : dataType);
    p.depth--;
    p.expect('>');
  }
  if (p.value === '[') arrayBounds(p, type);
  type.end = p.end;
  return type;
}

/** The type in a cast, where PostgreSQL and Hive may also say whether a time has a zone. */
export function castType(p: Parser): DataType {
  const type = dataType(p);
  const length = p.next === 'LOCAL' ? 4 : 3;
  if (p.tsql || !/^WITH(?:OUT)?$/.test(p.value) || p.peek(length - 1) !== 'ZONE') return type;
  for (let word = 0; word < length; word++) type.name += ` ${p.take()}`;
  arrayBounds(p, type);
  type.end = p.end;
  return type;
}

/** PostgreSQL's `int[]` and `int[3][3]`. */
function arrayBounds(p: Parser, type: DataType): void {
  while (p.accept('[')) {
    if (p.is(Token.Number)) p.advance();
    p.expect(']');
    type.name += '[]';
  }
}

function structField(p: Parser): DataType {
  const field = anyIdentifier(p);
  // In `a :INT` the colon is part of the next word.
  if (!p.value.startsWith(':') || p.at(':')) p.expect(':');
  const type = dataType(p);
  if (p.peekType() === Token.String && p.accept('COMMENT')) p.advance();
  return { ...type, start: field.start, field };
}

function typeArgument(p: Parser): string {
  if (p.type === Token.Number || p.at('MAX') || p.atSubstitution()) {
    const size = p.takeText().toUpperCase();
    if (!p.tsql) p.acceptOneOf('CHAR', 'BYTE');
    return size;
  }
  // XML takes a schema collection, and VECTOR an element type.
  const before = p.peek(-2).toUpperCase();
  if (p.tsql && atName(p) && (p.peek(-1) === ',' || before === 'XML' || before === '')) {
    const start = p.start;
    if (p.next !== ')' && p.next !== '.') p.acceptOneOf('CONTENT', 'DOCUMENT');
    return p.text.slice(start, objectName(p).end).toUpperCase();
  }
  p.expected('a length');
  return '';
}
