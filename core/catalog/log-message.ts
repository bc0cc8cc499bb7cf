import type { Row } from '../databases/query';
import { masked } from '../packages/masking';
import { printable } from '../printable';
import { optionalText, timeAsText } from './sql';

export type Severity = 'error' | 'warning' | 'information';

export interface LogMessage {
  /** The same each time that this message is read. */
  key: string;
  /** In the server's time zone: `2024-01-31 08:00:00.1234567 +01:00`. */
  time: string;
  severity: Severity;
  /** The task or package that raised it. */
  source?: string;
  /** The way to that task, through loop rounds and child packages: `\NightlyLoad\Each file[2]\Merge`. */
  taskPath?: string;
  /** The file that holds the task, which may be a child package: `NightlyLoad.dtsx`. */
  packageName?: string;
  /** The task's place in that file: `\Package\Each file\Merge`. */
  packagePath?: string;
  /** Passwords are masked. */
  text: string;
}

export const MessageType = { preExecute: 30, postExecute: 40, warning: 110, error: 120, taskFailed: 130 } as const;

/** The log of the execution `@id`. Further conditions follow with AND. */
export const LOG = 'catalog.event_messages WITH (NOLOCK) WHERE operation_id = @id';

export const EVENT_COLUMNS = `event_message_id, ${timeAsText('message_time')} AS time_text, message_type,
  event_name, message_source_name, execution_path, package_name, package_path`;
export const MESSAGE_COLUMNS = `${EVENT_COLUMNS}, message`;

export function toLogMessage(row: Row, key: string): LogMessage {
  const type = row['message_type'];
  return {
    key,
    time: String(row['time_text']),
    severity:
      type === MessageType.error || type === MessageType.taskFailed
        ? 'error'
        : type === MessageType.warning
          ? 'warning'
          : 'information',
    source: optionalText(row['message_source_name']),
    taskPath: optionalText(row['execution_path']),
    packageName: optionalText(row['package_name']),
    packagePath: optionalText(row['package_path']),
    text: masked((optionalText(row['message']) ?? '').trimEnd()),
  };
}

/** SSIS starts most messages with their source and severity. This is the rest. */
export function bareText({ source, text }: LogMessage): string {
  return text.startsWith(`${source}:`)
    ? text.slice(`${source}:`.length).replace(/^(Error|Warning|Information): */, '')
    : text;
}

/** Where a message comes from, to follow "in". */
export function originOf({ taskPath, source }: LogMessage): string {
  return taskPath ?? source ?? 'the catalog';
}

/** An entry of a printed or saved log. Its later lines are indented, so that none can pass for another entry. */
export function formatMessage({ time, severity, text }: LogMessage): string {
  const label = severity === 'information' ? '' : `${severity.toUpperCase()}  `;
  return `${time.slice(0, 19)}  ${label}${printable(text).replaceAll('\n', '\n    ')}`;
}

/** A task's name cannot hold brackets, so digits in brackets are always the round of a loop. */
export function withoutRounds(taskPath: string): string {
  return taskPath.replace(/\[\d+\]/g, '');
}
