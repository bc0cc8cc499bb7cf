import { compileScript } from './compiler/units';
import { load } from './runtime/include';
import { Runtime } from './runtime/runtime';
import { drive } from './runtime/tasks';

const EVERYDAY = `
  CREATE FUNCTION label(n INT) RETURNS STRING BEGIN
    RETURN CASE WHEN MOD(n, 2) = 0 THEN 'part ' || n ELSE UPPER(TRIM(' odd')) END;
  END;
  CREATE PROCEDURE measure(IN name STRING, OUT size INT) BEGIN
    size := LENGTH(SUBSTR(REPLACE(name, ' ', '_'), 2)) * 2 - 1;
  END;
  DECLARE size INT := 0;
  FOR i IN 1..40 LOOP CALL measure(label(i), size); END LOOP;
  WHILE size > 0 LOOP
    IF size < 3 AND size <> 0 THEN PRINT size; END IF;
    size := size / 2;
  END LOOP;`;

/** Runs the statements that most scripts have, to no effect but that V8 compiles their part of this program. */
export function rehearse(): Promise<void> {
  const runtime = new Runtime({ workingDirectory: '.' });
  const source = load(runtime, { text: EVERYDAY, firstLine: 1 });
  const around = { namespace: runtime.globals, isMain: true };
  return drive(compileScript(runtime, source, source.tree.statements, around), undefined);
}
