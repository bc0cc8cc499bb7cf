/** Starts a package once at most: no call whose reply was lost is sent again. */
import { setTimeout as sleep } from 'node:timers/promises';
import { DatabaseError, type Connection } from '../databases/connection';
import { CatalogError, isCatalogError, isReplyLost, isTemporary } from './errors';
import { readExecution } from './execution';
import { catalogFeatures } from './features';
import type { PropertyOverride } from './overrides';
import { callCatalog } from './procedures';
import { createArguments, executionSettings, overrideGuard } from './run-calls';
import type { RunRequest } from './run-request';
import { bigint, catalogQuery, text, type Id } from './sql';
import { Status } from './status';
import { usableWorkers } from './workers';

/** An execution that has all its settings. Left like this, it stays at Created and never runs. */
interface PreparedExecution {
  id: Id;
  retries?: number;
}

/** The start was sent, but whether it took effect could not be learned. */
export class UnknownStartError extends Error {
  constructor(readonly executionId: Id) {
    super(
      `The connection was lost while execution ${executionId} was being started. Check its status before you start the package again.`,
    );
  }
}

const PERMISSION_DENIED = 229;
const ATTEMPTS = 3;
const SETTLE_MILLISECONDS = 10_000;
const RETRY_MILLISECONDS = 500;

/** `signal` counts only until the start is sent. */
export async function startPackage(connection: Connection, request: RunRequest, signal?: AbortSignal): Promise<Id> {
  const prepared = await prepareExecution(connection, request);
  signal?.throwIfAborted();
  await startPrepared(connection, prepared);
  return prepared.id;
}

/** Whatever this throws, nothing runs. After a lost reply the error still passes `isReplyLost`. */
export async function prepareExecution(connection: Connection, request: RunRequest): Promise<PreparedExecution> {
  const { parameters, overrides, workerIds, retries } = executionSettings(request);
  try {
    if (request.scaleOut) await usableWorkers(connection, workerIds);
    const id = await createExecution(connection, request);
    const execution = { execution_id: BigInt(id) };
    for (const { objectType, name, value } of parameters) {
      const setting = { object_type: objectType, parameter_name: name, parameter_value: value };
      await retried(() => callCatalog(connection, 'set_execution_parameter_value', { ...execution, ...setting }));
    }
    for (const override of overrides) await retried(() => setOverride(connection, id, override));
    for (const worker of workerIds) await retried(() => addWorker(connection, id, worker));
    return { id, retries };
  } catch (error) {
    if (!isReplyLost(error)) throw error;
    const message = `${error.message} The package was not started, so it is safe to start it again.`;
    throw new DatabaseError(message, error.details);
  }
}

/** Throws `UnknownStartError` when the package may be running. After any other error it is not. */
export async function startPrepared(connection: Connection, { id, retries }: PreparedExecution): Promise<void> {
  try {
    await retried(() => callCatalog(connection, 'start_execution', { execution_id: BigInt(id), retry_count: retries }));
  } catch (error) {
    if (!isReplyLost(error)) throw error;
    const hasStarted = async (): Promise<boolean> => (await readExecution(connection, id)).status !== Status.created;
    if (!(await comesTrue(hasStarted))) throw new UnknownStartError(id);
  }
}

/** A call whose reply was lost may still be under way, so one look does not settle it. False means unknown. */
export async function comesTrue(check: () => Promise<boolean>): Promise<boolean> {
  // By the clock, since each look at a server that is gone takes a whole time-out.
  for (const end = performance.now() + SETTLE_MILLISECONDS; performance.now() < end;) {
    try {
      if (await check()) return true;
    } catch (error) {
      if (!isTemporary(error)) return false;
    }
    await sleep(RETRY_MILLISECONDS);
  }
  return false;
}

/**
 * Runs that are set up at one time can deadlock in the catalog's procedures, or wait too long for the lock on creating.
 * The server has then undone the call. It would also refuse a second start.
 */
async function retried<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      const wasUndone = isCatalogError(error, CatalogError.deadlock, CatalogError.createLockTimeout);
      if (!wasUndone || attempt === ATTEMPTS) throw error;
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

async function createExecution(connection: Connection, request: RunRequest): Promise<Id> {
  const args = createArguments(request, await catalogFeatures(connection));
  const row = await retried(() => callCatalog(connection, 'create_execution', args, { output: 'execution_id' }));
  return String(row['output']);
}

async function addWorker(connection: Connection, id: Id, workerId: string): Promise<void> {
  const args = { execution_id: BigInt(id), workeragent_id: { sqlType: 'uniqueidentifier', text: workerId } };
  await callCatalog(connection, 'add_execution_worker', args).catch((error: unknown) => {
    if (!isCatalogError(error, PERMISSION_DENIED)) throw error;
    const message =
      'Choosing workers needs EXECUTE on catalog.add_execution_worker, which SSISDB grants to no role. Run on any worker, or ask an administrator for that right.';
    throw new DatabaseError(`${message} The package was not started.`, error.details);
  });
}

async function setOverride(connection: Connection, id: Id, override: PropertyOverride): Promise<void> {
  await catalogQuery(
    connection,
    `${overrideGuard('catalog', '@id', '@path')}
     EXEC catalog.set_execution_property_override_value @execution_id = @id, @property_path = @path,
       @property_value = @value, @sensitive = @sensitive`,
    [
      bigint('id', id),
      text('path', override.path),
      { name: 'value', type: 'nvarchar(max)', value: override.value },
      { name: 'sensitive', type: 'bit', value: override.sensitive === true },
    ],
  );
}
