import { EOL } from 'node:os';
import type { Connection } from '../databases/connection';
import { saveFile } from '../files/save';
import type { LogFilter } from './log-filter';
import { formatMessage } from './log-message';
import { readLog } from './log-pages';
import type { Id } from './sql';

/** Gives the number of messages. A file that was there stays as it is until the whole log has been read. */
export async function writeLog(
  connection: Connection,
  id: Id,
  filter: LogFilter,
  file: string,
  onProgress: (count: number) => void,
): Promise<number> {
  let count = 0;
  async function* pages(): AsyncGenerator<string> {
    for await (const messages of readLog(connection, id, filter)) {
      yield messages
        .map((message) => `${formatMessage(message)}\n`)
        .join('')
        .replaceAll('\n', EOL);
      onProgress((count += messages.length));
    }
  }
  await saveFile(file, pages());
  return count;
}
