/** The errors and warnings of an operation that is not an execution: a deployment or a validation. */
import type { Connection } from '../databases/connection';
import { MessageType } from './log-message';
import { logQuery, optionalText, type Id } from './sql';

export interface OperationMessage {
  severity: 'error' | 'warning';
  text: string;
  /** The row of `extended_operation_info` that it is about. */
  infoId?: Id;
}

/** By time, since the messages of a Scale Out or Azure worker all have the id -1. */
export async function operationProblems(connection: Connection, operation: Id): Promise<OperationMessage[]> {
  const rows = await logQuery(
    connection,
    operation,
    `SELECT message_type, message, extended_info_id FROM catalog.operation_messages WITH (NOLOCK)
     WHERE operation_id = @id AND message_type IN (${MessageType.warning}, ${MessageType.error})
     ORDER BY message_time, operation_message_id`,
  );
  return rows.map((row) => ({
    severity: row['message_type'] === MessageType.error ? 'error' : 'warning',
    text: (optionalText(row['message']) ?? '').trim(),
    infoId: optionalText(row['extended_info_id']),
  }));
}
