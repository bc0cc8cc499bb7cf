import type { XmlElement } from '@rgrove/parse-xml';
import { maskPasswords, SETTING } from './masking';
import { settingsOf } from './settings';
import type { ConnectionManager, PropertyExpressions } from './model';
import { attribute, child, children, property, expectRoot, readXml, textOf } from './xml';

/** The settings of an OLE DB, ADO.NET or ODBC connection string, by lower-case key. */
export function connectionSettings(connectionString: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const [, key, value] of connectionString.matchAll(SETTING)) {
    if (key && value)
      settings.set(key.trim().toLowerCase(), value.trim().replace(/^(["'])(.*)\1$|^\{(.*)\}$/s, '$2$3'));
  }
  return settings;
}

export function databaseIn(connectionString = ''): string | undefined {
  const settings = connectionSettings(connectionString);
  return settings.get('initial catalog') ?? settings.get('database');
}

export function propertyExpressions(element: XmlElement): PropertyExpressions {
  const stored = children(element, 'PropertyExpression').filter((each) => textOf(each) !== '');
  return new Map(stored.map((each) => [attribute(each, 'Name') ?? '', textOf(each)]));
}

export function connectionFrom(element: XmlElement): ConnectionManager {
  // The element under ObjectData is named for the kind of connection.
  const [data] = children(child(element, 'ObjectData'));
  const [type = '', qualifier = ''] = (property(element, 'CreationName') ?? '').split(/[:,]/);
  // FTP and HTTP keep theirs one level down.
  const inner = child(data, 'FtpConnection') ?? child(data, 'HttpConnection');
  const settings = new Map([...settingsOf(data), ...settingsOf(inner)]);
  settings.delete('ConnectionString');
  return {
    name: property(element, 'ObjectName') ?? '',
    id: property(element, 'DTSID') ?? '',
    type,
    qualifier,
    connectionString: maskPasswords(property(data, 'ConnectionString') ?? ''),
    settings,
    expressions: propertyExpressions(element),
  };
}

export function expectConnection(root: XmlElement, file: string): XmlElement {
  return expectRoot(root, file, 'ConnectionManager', 'an SSIS connection manager');
}

export function readConnection(bytes: Uint8Array, file: string): ConnectionManager {
  return connectionFrom(expectConnection(readXml(bytes, file), file));
}

/** Finds the manager that a task names, by id or by name. */
export function findConnection(connections: ConnectionManager[], reference: string): ConnectionManager | undefined {
  return connections.find(({ id, name }) => id.toUpperCase() === reference.toUpperCase() || name === reference);
}
