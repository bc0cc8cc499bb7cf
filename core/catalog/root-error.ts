import type { Connection } from '../databases/connection';
import type { Row } from '../databases/query';
import { masked } from '../packages/masking';
import { formatPackagePath } from './browse';
import { explainAnonymousLogon } from './double-hop';
import type { Execution } from './execution';
import { firstAfterHandled } from './handled-errors';
import { bareText, LOG, MessageType, originOf, toLogMessage, type LogMessage } from './log-message';
import { bigint, catalogQuery, logQuery, optionalText, text, timeAsText, type Id } from './sql';
import { STATUS_NAMES } from './status';
import { withoutFraction } from './times';
import { variantAsText } from './variants';

export interface RootError extends LogMessage {
  /** `0xC0202009` */
  code?: string;
  /** The part of a data flow that raised it. */
  component?: string;
  /** Of a Scale Out message, which has no id. */
  guid?: string;
  /** Whether other errors were logged. */
  hasOthers: boolean;
  /** Whether earlier ones were passed over, because the package got past them. */
  followsHandled: boolean;
  /** What to do about ANONYMOUS LOGON, when one of the first errors names it. */
  doubleHop?: string;
}

/** A property of the task, of a container around it, of a variable or of a connection, as it was at the error. */
export interface ContextEntry {
  kind: 'variable' | 'connection' | 'property';
  owner: string;
  name: string;
  value: string;
}

/** Errors that only say that something else failed. Parallel threads can log them ahead of the cause. */
const FOLLOW_ON_CODES = [
  0xc0024107, // errors during task validation
  0xc004700c, // one or more components failed validation
  0xc0047021, // DTS_E_THREADFAILED
  0xc0047022, // DTS_E_PROCESSINPUTFAILED
  0xc0047038, // DTS_E_PRIMEOUTPUTFAILED
  0xc0047039, // DTS_E_THREADCANCELLED
  0xc02020c4, // a row could not be added to the buffer
  0xc0209029, // DTS_E_INDUCEDTRANSFORMFAILUREONERROR
].map((hresult) => hresult | 0);

export const CRASH_ADVICE = "The process or the server stopped. Look in the server's event log.";

const ERRORS_READ = 10;
const CONTEXT_KINDS: Record<number, ContextEntry['kind']> = { 70: 'variable', 80: 'connection' };
const CONTEXT_LIMIT = 1000;

/** Causes first. `from` leaves out the errors before it. */
function readErrors(connection: Connection, id: Id, from?: LogMessage): Promise<Row[]> {
  const since =
    'AND message_time >= CAST(@time AS datetimeoffset(7)) AND (event_message_id >= @from OR event_message_id IS NULL)';
  return logQuery(
    connection,
    id,
    // Every column, because event_message_guid exists only from SQL Server 2017.
    `SELECT TOP (${ERRORS_READ}) *, ${timeAsText('message_time')} AS time_text
     FROM ${LOG} AND message_type = ${MessageType.error} ${from ? since : ''}
     ORDER BY CASE WHEN message_code IN (${FOLLOW_ON_CODES.join(', ')}) THEN 1 ELSE 0 END, message_time, event_message_id`,
    ...(from ? [text('time', from.time), bigint('from', from.key || '0')] : []),
  );
}

/** The first error that names a cause, of those that the package did not get past. Undefined when none was logged. */
export async function readRootError(connection: Connection, id: Id): Promise<RootError | undefined> {
  const first = await readErrors(connection, id);
  const isOneTask = first.length < ERRORS_READ && new Set(first.map((row) => row['execution_path'])).size <= 1;
  const from = isOneTask ? undefined : await firstAfterHandled(connection, id);
  const rows = from ? await readErrors(connection, id, from) : first;
  const [row] = rows;
  if (!row) return undefined;
  const guid = row['event_message_id'] === null ? optionalText(row['event_message_guid']) : undefined;
  const code = (Number(row['message_code']) >>> 0).toString(16).toUpperCase();
  const message = toLogMessage(row, guid ?? String(row['event_message_id']));
  return {
    ...message,
    code: row['message_code'] ? `0x${code.padStart(8, '0')}` : undefined,
    component: optionalText(row['subcomponent_name']) || undefined,
    guid,
    hasOthers: first.length > 1,
    followsHandled: from !== undefined,
    doubleHop: explainAnonymousLogon(rows.map((each) => each['message']).join('\n')),
  };
}

/** What to call it, in a run that has failed. */
export function headingOf(error: RootError): string {
  return `First ${error.followsHandled ? 'unhandled ' : ''}error, in ${originOf(error)}`;
}

/** Variables first, and then from the task outward. Passwords are masked. No index serves an error that has a `guid`. */
export async function readErrorContext(connection: Connection, { key, guid }: RootError): Promise<ContextEntry[]> {
  const rows = await catalogQuery(
    connection,
    `SELECT TOP (${CONTEXT_LIMIT}) context_type, context_source_name, property_name, ${variantAsText('property_value')} AS value_text
     FROM catalog.event_message_context WITH (NOLOCK)
     WHERE ${guid ? 'event_message_id IS NULL AND event_message_guid = CAST(@key AS uniqueidentifier)' : 'event_message_id = @key'}
     ORDER BY CASE context_type WHEN 70 THEN 0 WHEN 80 THEN 1 ELSE 2 END, context_depth, context_id`,
    [guid ? text('key', guid) : bigint('key', key)],
  );
  return rows.map((row) => {
    const [owner, name] = [String(row['context_source_name']), String(row['property_name'])];
    const kind = CONTEXT_KINDS[Number(row['context_type'])] ?? 'property';
    return {
      kind,
      owner,
      name,
      value: masked(optionalText(row['value_text']) ?? '', kind === 'variable' ? owner : name),
    };
  });
}

/** For a ticket or a chat. */
export function describeFailure(
  execution: Execution,
  server: string,
  error: RootError,
  context: ContextEntry[],
): string {
  const isTelling = ({ kind, name }: ContextEntry): boolean =>
    kind === 'variable' ? name === 'Value' : name === 'ConnectionString' || name === 'SqlStatementSource';
  return [
    `${formatPackagePath(execution.path)} on ${server}, execution ${execution.id}: ${STATUS_NAMES[execution.status]}`,
    `Error${error.code ? ` ${error.code}` : ''} in ${originOf(error)} at ${withoutFraction(error.time)}`,
    bareText(error),
    ...context.filter(isTelling).map(({ owner, value }) => `  ${owner} = ${value}`),
  ].join('\n');
}
