/** Variables and values as a tree for a person. Looking runs no code of the script. */
import { counted } from '../../counted';
import { Fault } from '../errors';
import type { Variable } from '../runtime/variables';
import { Cursor } from '../sql/cursors';
import { Collection, Row } from '../values/composite';
import { Handle, kindOf, quoted, type Value } from '../values/value';
import { STATUS_VARIABLES } from './evaluator';
import { declaredIn, type Frame } from './frames';

export interface Item {
  name: string;
  value: Value;
  /** An expression that gives the value. */
  path?: string;
  /** Absent where the value cannot be changed. Returns it as stored. */
  set?: (value: Value) => Value;
}

export interface Branch {
  /** Present for a collection, which may have to be shown a page at a time. */
  size?: number;
  items(start?: number, count?: number): Item[];
  find(name: string): Item | undefined;
}

export interface Group extends Branch {
  name: string;
}

const PREVIEW_LENGTH = 200;

function listOf(items: () => Item[]): Branch {
  return { items, find: (name) => items().find((item) => item.name === name) };
}

function fieldsOf({ shape, values }: Row, path: string | undefined): Item[] {
  return shape.names.map((qualified, position) => {
    const name = qualified.slice(qualified.lastIndexOf('.') + 1);
    // Two columns of a query can have one name, and a script can reach only the first.
    if (shape.positionOf(name.toUpperCase()) !== position)
      return { name: `${qualified} (column ${position + 1})`, value: values[position]! };
    const set = (value: Value): Value => (values[position] = shape.types[position]!(value));
    return { name, value: values[position]!, path: path && `${path}.${name}`, set };
  });
}

function elementsOf(collection: Collection, path: string | undefined): Branch {
  const item = (key: number): Item => ({
    name: `(${key})`,
    value: collection.get(key),
    path: path && `${path}(${key})`,
    set: (value) => collection.set(key, value),
  });
  return {
    size: collection.keys.length,
    items: (start = 0, count) => collection.keys.slice(start, count ? start + count : undefined).map(item),
    find: (name) => (/^\(-?\d+\)$/.test(name) ? item(Number(name.slice(1, -1))) : undefined),
  };
}

function currentRow({ result, row }: Cursor): Row | undefined {
  return result && row && new Row(result.shape, row);
}

function stateOf(cursor: Cursor, path: string | undefined): Item[] {
  const row = currentRow(cursor);
  return [
    // The script has already taken its copy of these.
    ...(row ? fieldsOf(row, undefined) : []).map(({ name, value }) => ({ name, value })),
    { name: '%ISOPEN', value: cursor.result !== undefined, path: path && `${path}%ISOPEN` },
    { name: '%FOUND', value: cursor.found, path: path && `${path}%FOUND` },
  ];
}

export function branchOf({ value, path }: Item): Branch | undefined {
  if (value instanceof Row) return listOf(() => fieldsOf(value, path));
  if (value instanceof Cursor) return listOf(() => stateOf(value, path));
  return value instanceof Collection && value.keys.length > 0 ? elementsOf(value, path) : undefined;
}

/** A plain value is shown as a script would write it, so that it can be edited and entered again. */
export function display(value: Value): string {
  if (value instanceof Collection) return counted(value.keys.length, 'element');
  if (value instanceof Cursor) {
    const row = currentRow(value);
    return !value.result
      ? 'closed'
      : row
        ? `open, at ${display(row)}`
        : value.found === false
          ? 'open, at its end'
          : 'open';
  }
  if (!(value instanceof Row)) return quoted(value);
  const fields = fieldsOf(value, undefined).map((field) => `${field.name}: ${display(field.value)}`);
  const whole = fields.join(', ');
  return `(${whole.length > PREVIEW_LENGTH ? `${whole.slice(0, PREVIEW_LENGTH)}…` : whole})`;
}

export function typeName(value: Value): string {
  return value instanceof Collection ? 'TABLE' : kindOf(value);
}

function assign(variable: Variable, name: string, value: Value): Value {
  const old = variable.get();
  // The type of a constant answers anything with the value that it has.
  if (old !== null && !(old instanceof Handle) && variable.type?.(null) === old)
    throw new Fault(`${name} is a constant.`);
  return variable.set(value);
}

/** The variables of a frame, by scope. `typed` are those that the console has declared. */
export function groupsOf(frame: Frame, typed: () => Variable[], spell: (key: string) => string): Group[] {
  const { globals, library } = frame.unit.runtime;
  const group = (name: string, variables: () => Variable[], nameOf = spell, prefix = ''): Group => ({
    name,
    ...listOf(() => {
      const names = frame.names();
      return variables().map((variable) => {
        const name = nameOf(variable.name);
        const isHidden = !prefix && names.find(variable.name) !== variable && !typed().includes(variable);
        const path = isHidden ? undefined : prefix + name;
        return { name, value: variable.get(), path, set: (value) => assign(variable, name, value) };
      });
    }),
  });
  const isStatus = ({ name }: Variable): boolean => STATUS_VARIABLES.includes(name);
  const packages = [...library.packages.values()].map(({ key, variables }) => ({
    isOwn: variables === frame.lasting,
    ...group(`Package ${spell(key)}`, () => declaredIn(variables), spell, `${spell(key)}.`),
  }));
  return [
    group('Locals', () => frame.locals),
    ...packages.filter(({ isOwn }) => isOwn),
    group('Globals', () => declaredIn(globals).filter((variable) => !isStatus(variable))),
    ...packages.filter(({ isOwn }) => !isOwn),
    group('Console', typed),
    group('Status', () => STATUS_VARIABLES.map((key) => globals.own(key)), String),
  ].filter((each) => each.items().length > 0);
}
