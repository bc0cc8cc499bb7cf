import type { Expression, TableSource } from '../ast';
import { cast, functionCall, keywordCall } from '../calls';
import { keywordReference, primariesWith, reference, term } from '../expressions';
import { clause } from '../grammar';
import { objectName } from '../names';
import type { Parser, Primary } from '../parser';
import { functionTable } from '../sources';
import { Token } from '../tokens';

const called =
  (read: Primary): Primary =>
  (p) =>
    p.next === '(' ? read(p) : undefined;
const special: Primary = (p) => clause(p, 'specialValue');

export const tsqlPrimaries = (): Map<string, Primary> =>
  primariesWith({
    'CAST TRY_CAST PARSE TRY_PARSE': called(cast),
    'CONVERT TRY_CONVERT': cast,
    'COALESCE NULLIF LEFT RIGHT': called(reference),
    'CURRENT_TIMESTAMP CURRENT_USER SESSION_USER SYSTEM_USER USER CURRENT_DATE CURRENT_TIME': keywordCall,
    'IDENTITYCOL ROWGUIDCOL': keywordReference,
    'CONTAINS FREETEXT UPDATE TSEQUAL IDENTITY MATCH JSON_OBJECT JSON_OBJECTAGG AI_GENERATE_EMBEDDINGS':
      called(special),
    '{': special,
    '%': (p) => (p.next === '%' ? special(p) : undefined),
    NEXT: (p) => (p.next === 'VALUE' && p.peek(2) === 'FOR' ? special(p) : undefined),
    '.': (p) =>
      p.peekType() === Token.Word || p.peekType() === Token.QuotedName || p.next === '.' ? dotted(p) : undefined,
  });

/** A name that leaves out its first part, as in `..t.c`. */
function dotted(p: Parser): Expression {
  const name = objectName(p);
  if (p.acceptAll('.', '*')) return { kind: 'star', start: name.start, end: p.end, qualifier: name.parts };
  return p.at('(') ? functionCall(p, name) : { ...name, kind: 'reference' };
}

export function tsqlTableSource(p: Parser): TableSource | undefined {
  if (p.type === Token.Variable) {
    if (p.next !== '.') return undefined;
    const call = term(p);
    if (call.kind === 'member' && call.args) return functionTable(p, call);
    p.expected("'('");
    return functionTable(p, { kind: 'clause', start: call.start, end: call.end, name: '', parts: [call] });
  }
  if (p.accept('::')) {
    const name = objectName(p);
    if (p.at('(')) return functionTable(p, functionCall(p, name));
    p.expected("'('");
    return { kind: 'table', start: name.start, end: name.end, name };
  }
  const grammar = p.syntax.grammar;
  const isRowset = (p.next === '(' || p.at('{')) && grammar.mayStart(grammar.pattern('rowset'), p.value);
  return isRowset ? functionTable(p, clause(p, 'rowset')) : undefined;
}
