import { Argument, InvalidArgumentError } from 'commander';
import { connectCatalog } from '../../../core/catalog/connect';
import { parseExecutionId } from '../../../core/catalog/execution';
import { InvalidRunError } from '../../../core/catalog/run-request';
import type { Connection } from '../../../core/databases/connection';
import { messageOf } from '../../../core/errors';
import { withPool, type ConnectionOptions } from '../../connection';
import { UsageError } from '../../exit';

/** A run that was described wrongly is wrong usage. */
export function asUsageError(error: unknown): unknown {
  return error instanceof InvalidRunError ? new UsageError(error.message) : error;
}

export function withCatalog(options: ConnectionOptions, work: (catalog: Connection) => Promise<void>): Promise<void> {
  return withPool(options, connectCatalog, work).catch((error: unknown) => Promise.reject(asUsageError(error)));
}

export function idArgument(): Argument {
  return new Argument('<id>', 'the execution id').argParser((text) => {
    try {
      return parseExecutionId(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  });
}
