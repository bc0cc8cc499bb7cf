import type { QueryParameter } from '../databases/connection';
import { LOG, MessageType, withoutRounds, type Severity } from './log-message';
import { text } from './sql';

export interface LogFilter {
  /** This one and worse. */
  severity?: Severity;
  /** A task's name; or its path, from a backslash, which takes in every round of it and all that it holds. */
  task?: string;
  text?: string;
}

/** What follows FROM. Further conditions follow it with AND. */
export interface FilteredLog {
  source: string;
  parameters: QueryParameter[];
}

const ERRORS = [MessageType.error, MessageType.taskFailed];
const TYPES = { error: ERRORS, warning: [...ERRORS, MessageType.warning], information: undefined };

/** Matches the path of the task itself, of its rounds, its handlers and its children, once a backslash is put after it. */
function pathPattern(path: string): string {
  const pieces = path.split(/\[\d+\]/).map((piece) => piece.replace(/[%_[|]/g, '|$&'));
  return `${pieces.join('|[%]')}[.[\\]%`;
}

export function filteredLog(filter: LogFilter): FilteredLog {
  const conditions = [LOG];
  const parameters: QueryParameter[] = [];
  const types = filter.severity && TYPES[filter.severity];
  if (types) conditions.push(`message_type IN (${types.join(', ')})`);
  if (filter.task?.startsWith('\\')) {
    const like = (name: string): string => `execution_path + N'\\' LIKE @${name} ESCAPE N'|'`;
    // A task in a loop is validated before the first round, under a path with no round in it.
    conditions.push(`(${like('inRound')} OR ${like('task')})`);
    parameters.push(text('inRound', pathPattern(filter.task)), text('task', pathPattern(withoutRounds(filter.task))));
  } else if (filter.task) {
    conditions.push('message_source_name = @task');
    parameters.push(text('task', filter.task));
  }
  if (filter.text) {
    conditions.push('CHARINDEX(@text, message) > 0');
    parameters.push(text('text', filter.text));
  }
  return { source: conditions.join(' AND '), parameters };
}
