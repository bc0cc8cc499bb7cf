import { Fault } from '../errors';
import type { Runtime } from '../runtime/runtime';
import { computedName, literal } from '../sql/dialect';
import { Timestamp } from '../values/datetime';
import { compare } from '../values/logic';
import { toInteger } from '../values/types';
import { text, type Value } from '../values/value';

interface PartitionCall {
  name: string;
  line: number;
  table: Value;
  /** The arguments after the table that are not filters. */
  others: Value[];
  filters: [column: string, value: Value][];
}

const NO_PARTITION_VALUE = '__HIVE_DEFAULT_PARTITION__';
const NO_SUCH_TABLE = /table not found|TABLE_OR_VIEW_NOT_FOUND|partition not found/i;

/** The rows that a command gives for the table; nothing when there is no such table, or offline. */
async function ask(runtime: Runtime, command: string, call: PartitionCall): Promise<Value[][] | undefined> {
  const { databases } = runtime;
  const pairs = call.filters.map(([column, value]) => `${column}=${literal(value, 'hive')}`);
  const filter = pairs.length > 0 ? ` PARTITION (${pairs.join(', ')})` : '';
  const table = computedName(call.table);
  const sql = databases.prepare(
    { tables: [table], render: (context) => `${command} ${context.table(table)}${filter}` },
    [],
  );
  runtime.trace(call.line, `Query: ${sql.text}`);
  if (runtime.offline) return void (await databases.announce(sql));
  try {
    return await (await databases.open(sql)).all();
  } catch (error) {
    // Any other failure must not pass for "no partitions".
    if (error instanceof Fault && NO_SUCH_TABLE.test(error.message)) return undefined;
    throw error;
  }
}

/** Each partition as its `column=value` steps. */
async function partitions(runtime: Runtime, call: PartitionCall): Promise<string[][] | undefined> {
  return (await ask(runtime, 'SHOW PARTITIONS', call))?.map(([name = null]) => text(name).split('/'));
}

function isOf(step: string, column: Value): boolean {
  return step.toLowerCase().startsWith(`${text(column).toLowerCase()}=`);
}

async function bound(runtime: Runtime, call: PartitionCall): Promise<Value> {
  runtime.trace(call.line, call.name);
  const sign = call.name.startsWith('MAX') ? 1 : -1;
  const [column] = call.others;
  let best: Value = null;
  for (const steps of (await partitions(runtime, call)) ?? []) {
    const step = column === undefined ? steps[0] : steps.find((candidate) => isOf(candidate, column));
    if (step === undefined) throw new Fault(`${text(call.table)} has no partition column ${text(column ?? null)}.`);
    const written = step
      .slice(step.indexOf('=') + 1)
      .replace(/%([\dA-F]{2})/g, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
    let value: Value = written === NO_PARTITION_VALUE ? null : written;
    if (call.name.endsWith('INT')) value = /^[+-]?\d{1,18}$/.test(written) ? toInteger(written) : null;
    if (call.name.endsWith('DATE')) value = Timestamp.parse(written)?.day ?? null;
    if (value !== null && (best === null || compare(value, best) * sign > 0)) best = value;
  }
  return best;
}

async function countBy(runtime: Runtime, call: PartitionCall): Promise<Value> {
  const all = await partitions(runtime, call);
  if (!all) return null;
  if (call.others.length === 0) return new Set(all.map(([first]) => first)).size;
  const counts = new Map<string, number>();
  for (const steps of all) {
    const key = steps.filter((step) => call.others.some((column) => isOf(step, column))).join('/');
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  for (const [key, count] of counts) await runtime.print(`${key}\t${count}`);
  return null;
}

async function location(runtime: Runtime, call: PartitionCall): Promise<Value> {
  const details = (await ask(runtime, 'DESCRIBE EXTENDED', call))?.find(([name = null]) =>
    text(name).startsWith('Detailed Partition Information'),
  );
  const url = /, location:(.*?), \w+:/.exec(text(details?.[1] ?? null))?.[1];
  return (call.others[0] === 1 ? url : url?.replace(/^\w+:\/\/[^/]*/, '')) ?? null;
}

export function isPartitionFunction(name: string): boolean {
  return /^(M(IN|AX)_PART(ITION)?_(STRING|INT|DATE)|PART_(COUNT(_BY)?|LOC))$/.test(name);
}

export async function partitionFunction(runtime: Runtime, call: PartitionCall): Promise<Value> {
  if (call.name === 'PART_COUNT') return (await partitions(runtime, call))?.length ?? null;
  return (call.name === 'PART_COUNT_BY' ? countBy : call.name === 'PART_LOC' ? location : bound)(runtime, call);
}
