/** The ODBC functions that are used, from the library that the host names. Every call blocks until it is answered. */
import koffi from 'koffi';

export type Handle = bigint;

export const SUCCESS = 0;
export const ERROR = -1;
export const NO_DATA = 100;
export const HandleType = { environment: 1, connection: 2, statement: 3 } as const;

const library = koffi.load(process.env['ETLOPS_ODBC_LIBRARY']!);

function declare(name: string, parameters: string): (...values: unknown[]) => number {
  return library.func(`short __stdcall SQL${name}(${parameters})`);
}

/** `intptr_t` is SQLLEN, and a number given in place of a pointer. Text is UTF-16. */
export const odbc = {
  allocHandle: declare('AllocHandle', 'short, void*, _Out_ void**'),
  setEnvAttr: declare('SetEnvAttr', 'void*, int, intptr_t, int'),
  setConnectAttr: declare('SetConnectAttrW', 'void*, int, intptr_t, int'),
  setStmtAttr: declare('SetStmtAttrW', 'void*, int, intptr_t, int'),
  driverConnect: declare('DriverConnectW', 'void*, void*, str16, short, void*, short, void*, ushort'),
  bindParameter: declare('BindParameter', 'void*, ushort, short, short, short, size_t, short, void*, intptr_t, void*'),
  execDirect: declare('ExecDirectW', 'void*, str16, int'),
  numResultCols: declare('NumResultCols', 'void*, _Out_ short*'),
  colAttribute: declare('ColAttributeW', 'void*, ushort, ushort, void*, short, _Out_ short*, _Out_ intptr_t*'),
  fetch: declare('Fetch', 'void*'),
  getData: declare('GetData', 'void*, ushort, short, void*, intptr_t, _Out_ intptr_t*'),
  rowCount: declare('RowCount', 'void*, _Out_ intptr_t*'),
  moreResults: declare('MoreResults', 'void*'),
  cancel: declare('Cancel', 'void*'),
  freeStmt: declare('FreeStmt', 'void*, ushort'),
  getDiagRec: declare('GetDiagRecW', 'short, void*, short, void*, _Out_ int*, void*, short, _Out_ short*'),
  getDiagField: declare('GetDiagFieldW', 'short, void*, short, short, void*, short, _Out_ short*'),
};

export function allocate(type: number, parent: Handle | null): Handle {
  const handle: [Handle | null] = [null];
  if (odbc.allocHandle(type, parent, handle) < SUCCESS) throw new Error('The ODBC driver gave no handle.');
  return handle[0]!;
}

export interface Diagnostic {
  sqlState: string;
  number: number;
  message: string;
  severity?: number;
  line?: number;
  procedure?: string;
}

/** SQL Server's own fields of a diagnostic record. */
const Field = { severity: -1151, procedure: -1153, line: -1154 };
/** The server sends at most 8,000 characters in a message. */
const MESSAGE_CHARACTERS = 10_000;
const scratch = Buffer.alloc(2 * MESSAGE_CHARACTERS);
/** Each layer puts its name in front. A message may itself begin with a bracket. */
const SOURCES = /^(?:\[[^\]]*\])*?\[SQL Server\]|^(?:\[[^\]]*\])+/;

/** The errors and messages that the last call on a handle has left. */
export function diagnostics(type: number, handle: Handle): Diagnostic[] {
  const records: Diagnostic[] = [];
  const state = Buffer.alloc(12);
  const [number, length]: [[number], [number]] = [[0], [0]];
  for (let at = 1; ; at++) {
    const status = odbc.getDiagRec(type, handle, at, state, number, scratch, MESSAGE_CHARACTERS, length);
    if (status < SUCCESS || status === NO_DATA) return records;
    const field = (id: number): Buffer => {
      const value = Buffer.alloc(1024);
      odbc.getDiagField(type, handle, at, id, value, value.length, [0]);
      return value;
    };
    records.push({
      sqlState: state.toString('utf16le', 0, 10),
      number: number[0],
      message: scratch.toString('utf16le', 0, 2 * length[0]).replace(SOURCES, ''),
      severity: field(Field.severity).readInt32LE() || undefined,
      line: field(Field.line).readUInt16LE() || undefined,
      procedure: field(Field.procedure).toString('utf16le').replace(/\0.*/s, '') || undefined,
    });
  }
}
