import type {
  Clause,
  Compare,
  CompareSource,
  Copy,
  CopyFromLocal,
  Hive,
  Host,
  Identifier,
  MapObject,
  ObjectName,
  Query,
  Summary,
} from '../ast';
import { expression, plainReference, primary } from '../expressions';
import { identifier, literal, objectName, takeIdentifier } from '../names';
import type { Parser } from '../parser';
import { atNestedQuery, bareQuery, parenthesizedQuery, where } from '../queries';
import { Token } from '../tokens';
import { atOptionalExpression, pathOrExpression } from './expressions';

function tableOrQuery(p: Parser): ObjectName | Query {
  return p.at('(') ? parenthesizedQuery(p) : objectName(p);
}

function profile(p: Parser): Identifier | undefined {
  if (!p.accept('AT')) return undefined;
  return p.is(Token.String) ? takeIdentifier(p) : identifier(p);
}

export function mapObject(p: Parser): MapObject {
  const start = p.start;
  p.advance();
  p.expect('OBJECT');
  const name = objectName(p);
  const target = p.accept('TO') ? objectName(p) : undefined;
  const at = profile(p);
  return { kind: 'mapObject', start, end: p.end, name, target, profile: at };
}

export function copy(p: Parser): Copy | CopyFromLocal {
  const start = p.start;
  p.advance();
  if (p.accept('FROM')) {
    if (p.at('FTP')) p.fail('COPY FROM FTP is no longer part of HPL/SQL.');
    p.expect('LOCAL');
    const sources = p.list(pathOrExpression);
    p.expect('TO');
    const target = pathOrExpression(p);
    const options: string[] = [];
    while (/^(?:OVERWRITE|IGNORE|DELETE)$/.test(p.value) && (!p.at('DELETE') || !p.startsLine() || p.next === ';'))
      options.push(p.take());
    return { kind: 'copyFromLocal', start, end: p.end, sources, target, options };
  }
  const source = tableOrQuery(p);
  p.expect('TO');
  const hdfs = p.next !== ':' && p.accept('HDFS');
  const node: Copy = { kind: 'copy', start, end: 0, source, hdfs, target: pathOrExpression(p) };
  for (;;) {
    if (p.accept('DELIMITER')) node.delimiter = expression(p);
    else if (p.accept('SQLINSERT')) node.sqlInsert = objectName(p);
    else if (p.accept('BATCHSIZE')) node.batchSize = expression(p);
    else if (p.at('AT')) node.profile = profile(p);
    else break;
  }
  node.end = p.end;
  return node;
}

function compareSource(p: Parser): CompareSource {
  const start = p.start;
  const source = tableOrQuery(p);
  const filter = where(p);
  const at = profile(p);
  return { kind: 'compareSource', start, end: p.end, source, where: filter, profile: at };
}

export function compare(p: Parser): Compare {
  const start = p.start;
  p.advance();
  const measure = p.expectOneOf('ROW_COUNT', 'SUM');
  const left = compareSource(p);
  p.expect(',');
  const right = compareSource(p);
  return { kind: 'compare', start, end: p.end, measure, left, right };
}

export function summary(p: Parser): Summary {
  const start = p.start;
  p.advance();
  const top = p.accept('TOP') ? expression(p) : undefined;
  p.expect('FOR');
  const source = atNestedQuery(p) ? bareQuery(p) : objectName(p);
  const filter = where(p);
  const limit = p.accept('LIMIT') ? expression(p) : undefined;
  return { kind: 'summary', start, end: p.end, top, source, where: filter, limit };
}

export function hostCommand(p: Parser): Host {
  const start = p.start;
  const text = p.takeText().slice(1).trim();
  if (!p.at(';')) p.expected("';' to end the command");
  return { kind: 'host', start, end: p.end, command: literal(p, start + 1, 'string', text) };
}

export function hive(p: Parser): Hive {
  const start = p.start;
  p.advance();
  const options: Clause[] = [];
  while (p.at('-')) {
    const option: Clause = { kind: 'clause', start: p.start, end: 0, name: p.next, parts: [] };
    p.advance();
    identifier(p);
    if (option.name === 'HIVECONF' || option.name === 'HIVEVAR') {
      option.parts.push(plainReference(p));
      p.expect('=');
    }
    if (!p.at('-') && atOptionalExpression(p)) option.parts.push(hiveValue(p));
    option.end = p.end;
    options.push(option);
  }
  return { kind: 'hive', start, end: p.end, options };
}

/** Only `||` joins values here: a minus starts the next option. */
function hiveValue(p: Parser): Host['command'] {
  let left = primary(p);
  while (p.accept('||')) {
    const right = primary(p);
    left = { kind: 'binary', start: left.start, end: p.end, operator: '||', left, right };
  }
  return left;
}
