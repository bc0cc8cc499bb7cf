import { thrift } from 'hive-driver';
import type { ConnectionOptions } from 'node:tls';
import { serverOf } from '../common/endpoint';
import { connectionLost } from '../common/failures';
import { DatabaseError } from '../connection';
import type { ColumnDescription, RowSet } from './columns';
import { httpTransport } from './http-transport';
import type { HiveSettings, Transport } from './settings';
import { socketTransport } from './socket-transport';
import { decodeAnswer, encodeCall, type Structure } from './thrift';

export interface OperationHandle {
  hasResultSet: boolean;
}

interface ServerFault {
  errorMessage: string | null;
  errorCode: number | null;
  sqlState: string | null;
}

export interface OperationStatus extends ServerFault {
  operationState: number;
  hasResultSet: boolean | null;
  numModifiedRows: number | null;
  progressUpdateResponse: { progressedPercentage: number; status: number } | null;
}

/** The calls of TCLIService that are used, with the parts of their answers that are read. */
interface Answers {
  OpenSession: { sessionHandle: object; serverProtocolVersion: number };
  CloseSession: object;
  ExecuteStatement: { operationHandle: OperationHandle };
  GetOperationStatus: OperationStatus;
  GetResultSetMetadata: { schema: { columns: ColumnDescription[] } | null };
  FetchResults: { results: RowSet | null; hasMoreRows: boolean | null };
  CancelOperation: object;
  CloseOperation: object;
}

type Answer<Name extends keyof Answers> = Answers[Name] & {
  status: ServerFault & { statusCode: number };
  /** The size of the message. */
  bytes: number;
};

const STRUCTURES = thrift.TCLIService_types as unknown as Record<string, new () => Structure>;

const FIRST_ERROR_STATUS = 3;
const SESSION_GONE = /Invalid SessionHandle|Session does not exist/;

export function serverError({ errorMessage, errorCode, sqlState }: ServerFault): DatabaseError {
  return new DatabaseError(errorMessage ?? 'HiveServer2 reported an error without a message.', {
    number: errorCode || undefined,
    sqlState: sqlState ?? undefined,
  });
}

/** Calls HiveServer2, one call after another, with hive-driver's generated structures. */
export class Rpc {
  /** Why the connection is broken, as the network said it. */
  breakdown: unknown;
  private readonly transport: Transport;
  private turn: Promise<unknown>;

  constructor(
    private readonly settings: HiveSettings,
    private readonly tls: ConnectionOptions | undefined,
  ) {
    this.transport = (settings.transport === 'http' ? httpTransport : socketTransport)(settings, tls);
    this.turn = this.transport.ready.catch((error: unknown) => this.destroy(error));
  }

  /** A second connection, for a call that must not wait its turn. */
  beside(): Rpc {
    return new Rpc(this.settings, this.tls);
  }

  call<Name extends keyof Answers>(name: Name, request: object): Promise<Answer<Name>> {
    const answer = this.turn.then(() => this.send(name, request));
    this.turn = answer.catch(() => {});
    return answer;
  }

  /** Drops the connection unless every call so far is answered in time. */
  async hurry(seconds: number): Promise<void> {
    const timer = setTimeout(() => this.destroy(`it did not answer within ${seconds} seconds`), seconds * 1000);
    await this.turn;
    clearTimeout(timer);
  }

  destroy(cause: unknown): void {
    this.breakdown ??= cause;
    this.transport.destroy();
  }

  private async send<Name extends keyof Answers>(name: Name, request: object): Promise<Answer<Name>> {
    // Not through the constructor, which for a statement prints a deprecation warning.
    const call = Object.assign(Object.create(STRUCTURES[`T${name}Req`]!.prototype as object) as Structure, request);
    const answer = new STRUCTURES[`T${name}Resp`]!() as Structure & Answer<Name>;
    let exception: string | undefined;
    try {
      if (this.breakdown) throw this.breakdown;
      const message = await this.transport.exchange(encodeCall(name, call));
      exception = decodeAnswer(message, answer);
      answer.bytes = message.length;
      if (SESSION_GONE.test(exception ?? answer.status.errorMessage ?? ''))
        throw new Error('the server ended the session');
    } catch (error) {
      this.destroy(error);
      throw connectionLost(serverOf(this.settings), this.breakdown);
    }
    if (exception !== undefined) throw new DatabaseError(`HiveServer2 failed in ${name}: ${exception}`);
    if (answer.status.statusCode >= FIRST_ERROR_STATUS) throw serverError(answer.status);
    return answer;
  }
}
