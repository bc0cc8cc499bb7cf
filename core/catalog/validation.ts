/** The catalog's validation of a project or package. It runs in the background, and connects to the data sources. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from '../databases/connection';
import { formatPath, listReferences, type EnvironmentReference, type PackagePath, type ProjectPath } from './browse';
import { formatEnvironmentPath } from './environments';
import { isTemporary } from './errors';
import { operationProblems, type OperationMessage } from './operation-messages';
import { callCatalog } from './procedures';
import { projectArguments } from './projects';
import { bigint, catalogQuery, type Id } from './sql';
import { hasEnded, Status, STATUS_NAMES } from './status';

export interface ValidationRequest {
  path: ProjectPath | PackagePath;
  /** No environment when absent. */
  environment?: EnvironmentReference | 'all';
  use32Bit?: boolean;
}

type Problem = Omit<OperationMessage, 'infoId'>;

interface Validation {
  id: Id;
  path: string;
  succeeded: boolean;
  status: string;
  /** Those that belong to no one result. */
  messages: Problem[];
  /** One for each object and environment. */
  results: { name: string; environment?: string; status: string; messages: Problem[] }[];
}

const FIRST_POLL_MILLISECONDS = 100;
const LAST_POLL_MILLISECONDS = 2000;
const MAX_FAILED_POLLS = 10;

export async function startValidation(connection: Connection, request: ValidationRequest): Promise<Id> {
  const { path, environment, use32Bit = false } = request;
  const [procedure, target] =
    'package' in path
      ? ['validate_package', { package_name: path.package }]
      : ['validate_project', { validate_type: 'F' }];
  const scope =
    typeof environment === 'object'
      ? { environment_scope: 'S', reference_id: BigInt(environment.id) }
      : { environment_scope: environment ? 'A' : 'D' };
  const args = { ...projectArguments(path), ...target, ...scope, use32bitruntime: use32Bit };
  return String((await callCatalog(connection, procedure, args, { output: 'validation_id' }))['output']);
}

async function finalStatus(connection: Connection, id: Id, signal?: AbortSignal): Promise<Status> {
  const sql = 'SELECT status FROM catalog.validations WITH (NOLOCK) WHERE validation_id = @id';
  let failures = 0;
  for (let pause = FIRST_POLL_MILLISECONDS; ; pause = Math.min(pause * 1.5, LAST_POLL_MILLISECONDS)) {
    await sleep(pause, undefined, { signal });
    try {
      const [row] = await catalogQuery(connection, sql, [bigint('id', id)]);
      if (!row) throw new Error(`Validation ${id} is not in the catalog.`);
      if (hasEnded(row['status'] as Status)) return row['status'] as Status;
      failures = 0;
    } catch (error) {
      if (!isTemporary(error) || ++failures === MAX_FAILED_POLLS) throw error;
    }
  }
}

/** `signal` ends only the waiting. */
export async function awaitValidation(
  connection: Connection,
  id: Id,
  path: ValidationRequest['path'],
  signal?: AbortSignal,
): Promise<Validation> {
  const status = await finalStatus(connection, id, signal);
  const rows = await catalogQuery(
    connection,
    `SELECT info_id, object_name, reference_id, status FROM catalog.extended_operation_info WITH (NOLOCK)
       WHERE operation_id = @id ORDER BY info_id`,
    [bigint('id', id)],
  );
  const problems = await operationProblems(connection, id);
  const references = await listReferences(connection, path);
  const messagesOf = new Map<Id | undefined, Problem[]>(rows.map((row) => [String(row['info_id']), []]));
  const messages: Problem[] = [];
  for (const { infoId, ...problem } of problems) (messagesOf.get(infoId) ?? messages).push(problem);
  const results = rows.map((row) => {
    const reference = references.find((each) => each.id === String(row['reference_id']));
    return {
      name: String(row['object_name']),
      environment: reference && formatEnvironmentPath(reference),
      status: STATUS_NAMES[row['status'] as Status],
      messages: messagesOf.get(String(row['info_id']))!,
    };
  });
  const succeeded = status === Status.succeeded && rows.every((row) => row['status'] !== Status.failed);
  return { id, path: formatPath(path), succeeded, status: STATUS_NAMES[status], messages, results };
}

/** What has something to say comes first. */
export function validationReport({ id, path, succeeded, status, messages, results }: Validation): string[] {
  const linesOf = (problems: Problem[]): string[] =>
    problems.map(({ severity, text }) => `    ${severity.toUpperCase()}  ${text.replace(/\r?\n/g, '\n      ')}`);
  const ordered = results.toSorted((a, b) => Number(b.messages.length > 0) - Number(a.messages.length > 0));
  return [
    `Validation ${id} of ${path}: ${succeeded || status !== STATUS_NAMES[Status.succeeded] ? status : 'Failed'}`,
    ...linesOf(messages),
    ...ordered.flatMap((result) => [
      `  ${result.name}${result.environment ? ` with ${result.environment}` : ''}: ${result.status}`,
      ...linesOf(result.messages),
    ]),
  ];
}
