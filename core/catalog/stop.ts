import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../databases/connection';
import { CatalogError, isCatalogError } from './errors';
import { readExecution } from './execution';
import { callCatalog } from './procedures';
import type { Id } from './sql';
import { hasEnded, Status, STATUS_NAMES } from './status';

const PENDING_POLLS = 20;
const POLL_MILLISECONDS = 500;

/** Asks the catalog to stop a run. One that has ended or is stopping is left alone. */
export async function stopExecution(connection: Connection, id: Id): Promise<void> {
  // The catalog stops only a running execution, and records each refusal as a failed operation.
  let { status } = await readExecution(connection, id);
  for (let poll = 0; status === Status.pending && poll < PENDING_POLLS; poll++) {
    await sleep(POLL_MILLISECONDS);
    ({ status } = await readExecution(connection, id));
  }
  if (isOnItsWayOut(status)) return;
  if (status !== Status.running) {
    throw new Error(
      `Execution ${id} is ${STATUS_NAMES[status]}, and SSISDB stops only a running one. Try again once it runs.`,
    );
  }
  try {
    await callCatalog(connection, 'stop_operation', { operation_id: BigInt(id) });
  } catch (error) {
    const mayHaveEnded = isCatalogError(error, CatalogError.notRunning, CatalogError.alreadyStopping);
    if (!mayHaveEnded || !isOnItsWayOut((await readExecution(connection, id)).status)) throw error;
  }
}

function isOnItsWayOut(status: Status): boolean {
  return status === Status.stopping || hasEnded(status);
}
