/** Builds, and runs the benchmarks one after another: those named as arguments, or else all but the long soak. */
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './tools/paths';
import { build, run } from './tools/programs';

const folder = { type: 'string' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { tsql: folder, hive: folder, packages: folder },
});

/** These measure on real files, which the user brings. */
const ARGUMENTS: Record<string, (string | undefined)[]> = {
  language: [values.tsql, '--tenfold'],
  parse: [values.tsql, values.hive],
  packages: values.packages ? [values.packages] : [],
};

async function main(): Promise<void> {
  if (!(await build())) process.exit(1);
  const all = readdirSync(path.join(root, 'bench')).flatMap((file) => /^(.*)\.ts$/.exec(file)?.[1] ?? []);
  for (const name of positionals.length > 0 ? positionals : all.filter((each) => each !== 'soak')) {
    console.log(`\n== ${name}`);
    const args = ARGUMENTS[name] ?? [];
    if (!args.every((argument) => argument !== undefined))
      console.log('SKIPPED: name folders of real scripts with --tsql and --hive.');
    else if (!(await run(process.execPath, ['--import', 'tsx', `bench/${name}.ts`, ...args]))) process.exitCode = 1;
  }
}

void main();
