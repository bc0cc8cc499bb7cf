import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from 'vscode-jsonrpc/node';
import { DatabaseError } from '../databases/connection';
import { messageOf } from '../errors';
import { deadlineIn } from './deadline';
import { endAt, endWithParent } from './orphan';
import { callRequest, eventRequest, type Reply, type Service } from './protocol';

/**
 * Offers `methods` to the parent's `Child`, and ends this process when the parent ends. Open calls are first cancelled,
 * and have `graceMilliseconds` to stop what they started on a server.
 */
export function serve<Methods extends Service<Methods>>(methods: Methods, graceMilliseconds = 0): void {
  const open = new Set<AbortController>();
  const channel = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
  channel.onRequest(callRequest, async ({ call, method, argument }, token): Promise<Reply> => {
    const controller = new AbortController();
    if (token.isCancellationRequested) controller.abort();
    token.onCancellationRequested(() => controller.abort());
    const emit = (event: unknown): Promise<void> => channel.sendRequest(eventRequest, { call, event });
    open.add(controller);
    try {
      return { value: await methods[method as keyof Methods](argument as never, emit, controller.signal) };
    } catch (error) {
      return { failure: { message: messageOf(error), details: error instanceof DatabaseError ? error.details : {} } };
    } finally {
      open.delete(controller);
      if (!process.connected && open.size === 0) process.exit();
    }
  });
  channel.listen();
  process.on('disconnect', () => {
    if (open.size === 0) process.exit();
    endAt(deadlineIn(graceMilliseconds));
    for (const controller of open) controller.abort();
  });
  endWithParent(graceMilliseconds);
}
