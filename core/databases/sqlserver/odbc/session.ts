import koffi from 'koffi';
import type { Cell, Column, DatabaseErrorDetails, QueryEvent, QueryParameter } from '../../connection';
import type { ConnectFailure } from '../refusals';
import { allocate, diagnostics, ERROR, HandleType, NO_DATA, odbc, SUCCESS, type Diagnostic, type Handle } from './api';
import { bind, describeColumn, readCell } from './values';

/** An error crosses threads and processes as plain data. A `fault` is the driver's own, and ends the batch. */
export type OdbcEvent =
  Exclude<QueryEvent, { kind: 'error' }> | { kind: 'error' | 'fault'; message: string; details: DatabaseErrorDetails };

export interface Batch {
  sql: string;
  parameters?: readonly QueryParameter[];
}

const ODBC_VERSION = 200;
const LOGIN_TIMEOUT = 103;
const NO_SCAN = 2;
const NO_PROMPT = 0;
const CLOSE = 0;
const RESET_PARAMETERS = 3;
const ROWS_AT_ONCE = 500;
const LONGEST_WAIT_MILLISECONDS = 50;
/** FOR JSON and FOR XML send one value, cut into rows. */
const IN_PIECES = /^(JSON|XML)_F52E2B61-18A1-11d1-B105-00805F49916B$/;

/** Gives the one statement handle on which all the connection's batches run, or why there is none. */
export function connect(connectionString: string): Handle | ConnectFailure {
  const environment = allocate(HandleType.environment, null);
  odbc.setEnvAttr(environment, ODBC_VERSION, 3, 0);
  const connection = allocate(HandleType.connection, environment);
  // The parent keeps the time.
  odbc.setConnectAttr(connection, LOGIN_TIMEOUT, 0, 0);
  if (odbc.driverConnect(connection, null, connectionString, connectionString.length, null, 0, null, NO_PROMPT) < 0) {
    const records = diagnostics(HandleType.connection, connection);
    return { message: records[0]?.message ?? 'no reason was given', numbers: records.map(({ number }) => number) };
  }
  const statement = allocate(HandleType.statement, connection);
  // Braces are for the server to read.
  odbc.setStmtAttr(statement, NO_SCAN, 1, 0);
  return statement;
}

function eventOf({ message, sqlState, ...details }: Diagnostic): OdbcEvent {
  if (sqlState.startsWith('01') && (details.severity ?? 0) <= 10) return { kind: 'message', text: message };
  if (/^(08|IMC)/.test(sqlState)) return { kind: 'fault', message, details: { connectionLost: true } };
  return details.number > 0 ? { kind: 'error', message, details } : { kind: 'fault', message, details: {} };
}

function eventsAfter(status: number, statement: Handle): OdbcEvent[] {
  const events = status === SUCCESS ? [] : diagnostics(HandleType.statement, statement).map(eventOf);
  const isUnexplained = status < SUCCESS && events.every(({ kind }) => kind === 'message');
  return isUnexplained ? [...events, { kind: 'fault', message: 'The ODBC driver failed.', details: {} }] : events;
}

/** As with tedious, a batch with parameters goes through sp_executesql. */
function send(statement: Handle, { sql, parameters = [] }: Batch, held: unknown[]): number {
  if (parameters.length === 0) return odbc.execDirect(statement, sql || ' ', sql.length || 1);
  const declarations = parameters.map(({ name, type }) => `@${name} ${type}`).join(', ');
  const values = [{ type: 'nvarchar', value: sql }, { type: 'nvarchar', value: declarations }, ...parameters];
  for (const [index, value] of values.entries()) {
    const status = bind(statement, index + 1, value, held);
    if (status < SUCCESS) return status;
  }
  const call = `EXEC sp_executesql ${values.map(() => '?').join(', ')}`;
  return odbc.execDirect(statement, call, call.length);
}

/** Runs a batch. Its reader must leave at a fault. */
export function* run(statement: Handle, batch: Batch): Generator<OdbcEvent, undefined> {
  const held: unknown[] = [];
  let ended = false;
  try {
    // At first NO_DATA means only that a statement changed no row.
    for (let status = send(statement, batch, held); !ended; ended = status === NO_DATA) {
      yield* eventsAfter(status, statement);
      if (status >= SUCCESS) yield* result(statement);
      status = odbc.moreResults(statement);
    }
    yield* eventsAfter(NO_DATA, statement);
  } finally {
    if (!ended) odbc.cancel(statement);
    odbc.freeStmt(statement, CLOSE);
    odbc.freeStmt(statement, RESET_PARAMETERS);
    for (const memory of held) koffi.free(memory);
  }
}

function* result(statement: Handle): Generator<OdbcEvent> {
  const width: [number] = [0];
  odbc.numResultCols(statement, width);
  if (width[0] > 0) {
    const columns = Array.from({ length: width[0] }, (_, index) => describeColumn(statement, index + 1));
    yield { kind: 'columns', columns };
    yield* rowsOf(statement, columns);
  }
  const count: [number] = [-1];
  odbc.rowCount(statement, count);
  if (count[0] >= 0) yield { kind: 'count', count: count[0] };
}

function* rowsOf(statement: Handle, columns: Column[]): Generator<OdbcEvent> {
  const isInPieces = columns.length === 1 && IN_PIECES.test(columns[0]!.name);
  let rows: Cell[][] = [];
  let sent = performance.now();
  for (let more = true; more;) {
    const status = odbc.fetch(statement);
    const events = eventsAfter(status, statement);
    more = status >= SUCCESS && status !== NO_DATA;
    const row: Cell[] = [];
    while (more && row.length < columns.length) {
      const cell = readCell(statement, row.length + 1, columns[row.length]!);
      more = cell !== undefined;
      if (cell === undefined) events.push(...eventsAfter(ERROR, statement));
      else row.push(cell);
    }
    if (more) rows.push(row);
    const isDue = !isInPieces && (rows.length === ROWS_AT_ONCE || performance.now() - sent > LONGEST_WAIT_MILLISECONDS);
    if (rows.length > 0 && (isDue || !more)) {
      yield { kind: 'rows', rows: isInPieces ? [[rows.join('')]] : rows };
      [rows, sent] = [[], performance.now()];
    }
    yield* events;
  }
}
