/**
 * A package or connection manager without what saving it changes. The catalog loads and saves every file that it is
 * given, so no deployed file has the text that was sent.
 */
import type { XmlElement } from '@rgrove/parse-xml';
import { attribute, children, escapeXml, isTrue, localName, readXml, textOf } from '../packages/xml';

/** Of the root. */
const STAMPS = ['LastModifiedProductVersion', 'ProtectionLevel', 'VersionBuild', 'VersionGUID'];
/** A newer Visual Studio writes these defaults, and an older server drops them. */
const DEFAULTS = ['ConnectRetryCount=1', 'ConnectRetryInterval=5', 'ConnectByProxy=False'];

/** The properties of an object that expressions set. Each save stores what they come to at that moment. */
function computedProperties(element: XmlElement): string[] {
  const names = children(element, 'PropertyExpression').map((each) => attribute(each, 'Name') ?? '');
  return isTrue(attribute(element, 'EvaluateAsExpression')) ? ['VariableValue'] : names;
}

/** The catalog gives out no sensitive value, and an encrypted one is another text at each save. */
function isLeftOut(element: XmlElement): boolean {
  const name = localName(element);
  return name === 'DesignTimeProperties' || (name !== 'PackageParameter' && isTrue(attribute(element, 'Sensitive')));
}

/** A data flow's expressions name their properties as `[Component].[Property]`. */
function propertyName(element: XmlElement): string {
  if (element.name !== 'property') return localName(element);
  return `[${attribute(element.parent?.parent as XmlElement, 'name')}].[${attribute(element, 'name')}]`;
}

function write(lines: string[], element: XmlElement, indent: string, outerComputed: string[]): void {
  const isObject = attribute(element, 'DTSID') !== undefined;
  const computed = isObject ? computedProperties(element) : outerComputed;
  lines.push(`${indent}<${element.name}`);
  for (const [key, value] of Object.entries(element.attributes).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const name = key.slice(key.indexOf(':') + 1);
    const isStamp = element.isRootNode && STAMPS.includes(name);
    if (!isStamp && !computed.includes(name) && !DEFAULTS.includes(`${name}=${value}`))
      lines.push(`${indent}    ${key}="${escapeXml(value)}"`);
  }
  lines[lines.length - 1] += '>';
  const inner = children(element);
  if (inner.length === 0 && textOf(element)) lines.push(textOf(element));
  for (const each of inner)
    if (!isLeftOut(each) && !computed.includes(propertyName(each))) write(lines, each, `${indent}  `, computed);
  lines.push(`${indent}</${element.name}>`);
}

/** For comparing and showing, not for loading. An attribute has a line to itself, and they come in one order. */
export function comparableXml(bytes: Uint8Array, file: string): string {
  const lines: string[] = [];
  write(lines, readXml(bytes, file), '', []);
  return lines.join('\n');
}
