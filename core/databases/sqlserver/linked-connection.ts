import { TYPES, type ISqlType, type Request } from 'mssql';
import {
  DatabaseError,
  type Cell,
  type Column,
  type Connection,
  type QueryEvent,
  type QueryOptions,
  type QueryParameter,
} from '../connection';
import { toCell, toColumn, type DriverColumn } from './columns';
import type { Link } from './link';
import { sessionLost } from './refusals';

export interface SqlServerConnection extends Connection {
  /** False once the connection is known to be broken. It never reconnects. */
  isOpen(): boolean;
}

interface DriverError extends Error {
  number?: number;
  class?: number;
  lineNumber?: number;
  procName?: string;
}

/** The driver is paused while this many rows and messages wait for the reader. */
const BACKLOG_LIMIT = 250;

export function linkedConnection(link: Link, server: string): SqlServerConnection {
  async function* execute(sql: string, { parameters, signal }: QueryOptions = {}): AsyncGenerator<QueryEvent> {
    signal?.throwIfAborted();
    if (!link.isOpen()) throw sessionLost(server);
    const request = link.newRequest();
    for (const parameter of parameters ?? []) bind(request, parameter);
    const reply = new Reply(request);
    const cancel = (): void => reply.cancel();
    signal?.addEventListener('abort', cancel);
    // A plain batch keeps its temporary tables and SET options; sp_executesql would drop them.
    reply.endsWith(parameters?.length ? request.query(sql) : request.batch(sql));
    try {
      for (let events = await reply.take(); events; events = await reply.take()) yield* events;
    } finally {
      signal?.removeEventListener('abort', cancel);
      reply.cancel();
      while (await reply.take());
    }
    if (reply.driverFault && !link.isOpen()) throw sessionLost(server);
    if (reply.cancelled) throw signal?.reason;
    if (reply.driverFault) throw new DatabaseError(reply.driverFault.message);
  }

  return { kind: 'sqlserver', execute, isOpen: link.isOpen, close: link.close };
}

function bind(request: Request, { name, type, value }: QueryParameter): void {
  const [base, ...sizes] = type
    .toLowerCase()
    .split(/[(,)\s]+/)
    .filter(Boolean);
  const factories = Object.values(TYPES) as unknown as (((...sizes: number[]) => ISqlType) & {
    declaration: string;
  })[];
  const factory = factories.find(({ declaration }) => declaration === base);
  if (!factory) throw new DatabaseError(`@${name} has the unknown type ${type}.`);
  const sized = factory(...sizes.map((size) => (size === 'max' ? Infinity : Number(size))));
  request.input(name, sized, value instanceof Uint8Array ? Buffer.from(value) : value);
}

/** Collects the events of one streaming request for a reader that takes them at its own pace. */
class Reply {
  cancelled = false;
  /** An error that came from the driver or the network, not from the server. */
  driverFault: Error | undefined;
  private events: QueryEvent[] = [];
  private backlog = 0;
  private ended = false;
  private columns: Column[] = [];
  private wake: (() => void) | undefined;

  constructor(private readonly request: Request) {
    request.stream = true;
    request.arrayRowMode = true;
    request.on('recordset', (columns: DriverColumn[]) => {
      this.columns = columns.map(toColumn);
      this.add({ kind: 'columns', columns: this.columns });
    });
    request.on('row', (row: unknown[]) => this.addRow(this.columns.map((column, i) => toCell(row[i], column))));
    request.on('rowsaffected', (count: number) => this.add({ kind: 'count', count }));
    request.on('info', ({ message }: { message: string }) => this.add({ kind: 'message', text: message }));
    request.on('error', (error: DriverError) => this.addError(error));
  }

  endsWith(completion: Promise<unknown>): void {
    void completion
      .catch((error: DriverError) => this.addError(error))
      .then(() => {
        this.ended = true;
        this.wake?.();
      });
  }

  /** Everything that has arrived, or undefined at the end. */
  async take(): Promise<QueryEvent[] | undefined> {
    if (this.events.length === 0 && !this.ended) {
      await new Promise<void>((resolve) => (this.wake = resolve));
      // The driver yields after each row: let it finish the packets at hand, so that rows go out in bulk.
      if (!this.ended) await new Promise(setImmediate);
    }
    const events = this.events;
    if (this.backlog >= BACKLOG_LIMIT) this.request.resume();
    this.events = [];
    this.backlog = 0;
    return events.length > 0 || !this.ended ? events : undefined;
  }

  cancel(): void {
    if (this.ended || this.cancelled) return;
    this.cancelled = true;
    this.request.cancel();
    this.request.resume();
  }

  private add(event: QueryEvent): void {
    if (this.cancelled) return;
    this.events.push(event);
    this.arrived();
  }

  private addRow(row: Cell[]): void {
    const last = this.events.at(-1);
    if (last?.kind !== 'rows' || this.cancelled) return this.add({ kind: 'rows', rows: [row] });
    last.rows.push(row);
    this.arrived();
  }

  private addError(error: DriverError): void {
    if (!error.number) {
      this.driverFault ??= error;
      return;
    }
    const details = {
      number: error.number,
      severity: error.class,
      line: error.lineNumber,
      procedure: error.procName || undefined,
    };
    this.add({ kind: 'error', error: new DatabaseError(error.message, details) });
  }

  private arrived(): void {
    if (++this.backlog === BACKLOG_LIMIT) this.request.pause();
    this.wake?.();
    this.wake = undefined;
  }
}
