import { DatabaseError } from '../databases/connection';
import { UNAVAILABLE } from '../databases/sqlserver/refusals';

export const CatalogError = {
  deadlock: 1205,
  sqlLogin: 27123,
  notRunning: 27124,
  alreadyStopping: 27126,
  createLockTimeout: 27195,
  deployFailed: 27203,
} as const;

export function isCatalogError(
  error: unknown,
  ...numbers: number[]
): error is DatabaseError & { details: { number: number } } {
  return error instanceof DatabaseError && numbers.includes(error.details.number ?? 0);
}

const RUN_RIGHTS = 'READ on the folder, READ and EXECUTE on the project, and READ on the environment';

/** The next step for each refusal. The server's own text is kept, but may be in any language. */
export const NEXT_STEPS: Record<number, string> = {
  208: 'The database SSISDB is not an Integration Services catalog, or is older than SQL Server 2012. Check the server.',
  229: 'This login lacks rights in SSISDB. Ask an administrator to grant them.',
  916: 'Ask an administrator to give this login a user in SSISDB.',
  15581:
    "SSISDB was restored or failed over to this server. Ask an administrator to encrypt its master key by this server's service master key.",
  27103: 'Check the execution id, and that this login started it or is in ssis_admin.',
  27104: 'Check that the folder exists, and that this login has READ on it.',
  27106: 'The project may have been deployed again without this parameter.',
  27109: 'Check that the project is still there. Reading it needs READ on it and its folder, and changing it MODIFY.',
  27115: 'Moving into a folder needs READ and CREATE_OBJECTS on it.',
  27118: 'Another deployment of this project may be under way. Try again when it has ended.',
  27123: 'SSISDB refuses this to every SQL login, even sa. Sign in with a Windows account.',
  27143: 'Stopping a run of someone else needs READ and MODIFY on it, or the ssis_admin role.',
  27146: `Check that the package is still deployed. Running it needs ${RUN_RIGHTS}.`,
  27150: 'The project was deployed again just now. Start the package again.',
  27178: `Running a package needs ${RUN_RIGHTS}. Scale Out also needs the role ssis_cluster_executor. Ask an administrator to grant them.`,
  27182:
    'The environment was renamed or moved, or this login may not read or change it. Choose another, or mend the reference.',
  27184: 'Give each required parameter a value, or choose an environment that does.',
  27188: 'Changing folders needs the ssis_admin role.',
  27196: 'Delete or move its projects and environments first. There may be some that this login cannot see.',
  27206: 'Deploying a new project needs READ and CREATE_OBJECTS on the folder.',
  27209: 'Making an environment needs READ and CREATE_OBJECTS on the folder.',
  27210: 'Delete the variable and add it again with the new type. Parameters are bound by name, so they stay bound.',
  27259: 'This edition of SQL Server allows no more enabled workers. Disable another first.',
};

const LOCK_TROUBLE = new Set([601, CatalogError.deadlock, 1222]);

/** From this severity on, the server ends the session. */
const FATAL_SEVERITY = 20;

/** Whether the statement that failed may have taken effect all the same. */
export function isReplyLost(error: unknown): error is DatabaseError {
  if (!(error instanceof DatabaseError) || error.details.refusal) return false;
  const { connectionLost, severity = 0, number = 0 } = error.details;
  return connectionLost === true || severity >= FATAL_SEVERITY || UNAVAILABLE.includes(number);
}

/** Whether reading again later may work. A refused sign-in is not tried again, since that locks accounts. */
export function isTemporary(error: unknown): error is DatabaseError {
  if (!(error instanceof DatabaseError)) return false;
  const { refusal, number = 0 } = error.details;
  // A server that is starting up takes connections before its databases are open.
  return refusal === 'unreachable' || refusal === 'database' || LOCK_TROUBLE.has(number) || isReplyLost(error);
}
