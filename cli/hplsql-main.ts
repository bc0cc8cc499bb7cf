import path from 'node:path';
import type { Cell, Column } from '../core/databases/connection';
import { readTextFile } from '../core/files/text';
import { reasonOf } from '../core/hplsql/errors';
import { rehearse } from '../core/hplsql/rehearsal';
import { createHplsqlSession } from '../core/hplsql/session';
import { cellText } from '../core/hplsql/sql/cells';
import type { Script, ScriptEvent, ScriptSink } from '../core/run/session';
import { version } from '../package.json';
import { Exit, UsageError } from './exit';
import { parseArguments, USAGE, type Arguments } from './hplsql-arguments';
import { Output } from './hplsql-output';
import { holdInlining } from './hplsql-warm-up';
import { STOP_SIGNALS } from './signals';

/** From hplsql.ts: what V8 compiles in this run is kept for all later ones. */
declare const fillsCache: boolean;

const cancel = new AbortController();
let outputFailed = false;
/** What was written to stderr may still be on its way. */
let hasRemarked = false;
const output = new Output((error) => {
  if (!outputFailed && error.code !== 'EPIPE') console.error(`hplsql: cannot write the output: ${error.message}`);
  outputFailed = true;
  cancel.abort();
});

function remark(text: string): void {
  hasRemarked = true;
  void output.flush();
  console.error(text);
}

function scriptOf({ text, file }: Arguments): Script {
  if (text !== undefined && file !== undefined) throw new UsageError('Give -e or -f, not both.');
  if (text !== undefined) return { text, firstLine: 1 };
  if (file === undefined) throw new UsageError('Give a script with -e or -f.');
  return { text: readTextFile(file), file: path.resolve(file), firstLine: 1 };
}

/** The first line is in Apache's form. A trace has already shown where the script was. */
function describeError({ text, file, line }: ScriptEvent & { kind: 'error' }, traced: boolean): string {
  const prefix = line === undefined || text.startsWith('Syntax error at line') ? '' : `Ln:${line} `;
  return prefix + text + (file && !traced && !text.includes('\n    at ') ? `\n    at ${file}:${line}` : '');
}

function printer(traced: boolean): ScriptSink {
  let columns: Column[] = [];
  const show = (cell: Cell, position: number): string => cellText(cell, columns[position]) ?? 'null';
  return (event) => {
    if (event.kind === 'message') return output.write(`${event.text}\n`);
    if (event.kind === 'rows') return output.write(event.rows.map((row) => `${row.map(show).join('\t')}\n`).join(''));
    if (event.kind === 'columns') columns = event.columns;
    if (event.kind === 'error') remark(describeError(event, traced));
    return undefined;
  };
}

async function main(): Promise<number> {
  if (fillsCache) await rehearse();
  const options = parseArguments(process.argv.slice(2));
  if (options.help || options.version) {
    await output.write(options.help ? `${USAGE}\n` : `HPL/SQL (ETL Ops) ${version}\n`);
    await output.flush();
    return outputFailed ? Exit.failed : Exit.success;
  }
  const script = scriptOf(options);
  const session = createHplsqlSession({
    ...options,
    siteFile: options.site,
    workingDirectory: process.cwd(),
    notice: remark,
    onHotCode: await holdInlining(script.text),
  });
  // Only once: a second signal ends the process without waiting for the server.
  for (const signal of STOP_SIGNALS) process.once(signal, () => cancel.abort());
  const outcome = await session.run(script, printer(options.trace ?? false), cancel.signal);
  await session.close();
  await output.flush();
  if (outcome === 'cancelled' && !outputFailed) remark('hplsql: cancelled');
  if (outcome === 'succeeded' && !outputFailed) return Exit.success;
  return outcome === 'unknown' ? Exit.unknown : session.quitStatus || Exit.failed;
}

main().then(
  (status) => {
    process.exitCode = status;
    // An orderly end waits for V8's compiler and frees the heap, which can take longer than the script did.
    if (!hasRemarked && !outputFailed) process.exit();
  },
  (error: unknown) => {
    remark(`hplsql: ${reasonOf(error)}${error instanceof UsageError ? `\n${USAGE}` : ''}`);
    process.exitCode = error instanceof UsageError ? Exit.usage : Exit.failed;
  },
);
