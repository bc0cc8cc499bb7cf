import path from 'node:path';
import { expect } from 'vitest';
import { HiveServerSession } from '../../core/run/hplsql/hive-server-session';
import type { ScriptEvent } from '../../core/run/session';
import { folderWith } from '../support/folders';
import { script, transcript } from './support';

/** For the suite that has a real Hive 4 running. */
export async function expectEditorSessionOnHiveServer(definition: string) {
  const folder = folderWith({
    'lib.sql': "DECLARE greeting STRING = 'from the include';",
    'bad.sql': '\n\nPRINT nothing;',
  });
  const session = await HiveServerSession.open(new Map([['hplsql.conn.dw', definition]]), 'dw', folder);
  try {
    expect(await transcript(session, script('INCLUDE lib.sql\nSELECT 7;'))).toMatchObject({
      outcome: 'succeeded',
      rows: [[7]],
    });
    expect((await transcript(session, script('PRINT greeting;'))).messages).toContain('from the include');
    expect(await transcript(session, script('INCLUDE bad.sql'))).toMatchObject({
      outcome: 'failed',
      errors: [{ file: path.join(folder, 'bad.sql'), line: 3 }],
    });
    const cancel = new AbortController();
    const slow = script("PRINT 'begun'; SELECT reflect('java.lang.Thread', 'sleep', CAST(20000 AS BIGINT));");
    const onEvent = (event: ScriptEvent) => 'text' in event && event.text === 'begun' && cancel.abort();
    expect(await transcript(session, slow, { signal: cancel.signal, onEvent })).toMatchObject({
      outcome: 'unknown',
      errors: [{ text: expect.stringContaining('may still finish') }],
    });
    expect(session.state().lost).toBe(true);
  } finally {
    await session.close();
  }
}
