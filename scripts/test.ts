/** Lints, type-checks, builds and tests. Arguments go to vitest, and then only the build and those tests run. */
import path from 'node:path';
import { installChromium } from './tools/browser';
import { installCodeServer } from './tools/code-server';
import { installCondaEnvironment } from './tools/conda';
import { installDatabaseTools } from './tools/databases';
import { installDesktopCode } from './tools/desktop';
import { build, findProgram, runPackageScript } from './tools/programs';

/** Gives the names of what could not be had. */
async function installTools(): Promise<string[]> {
  const missing: string[] = [];
  const desktop = await installDesktopCode();
  if (desktop) process.env['ETLOPS_TEST_VSCODE'] = desktop;
  if (process.platform !== 'linux') {
    console.log('SKIPPED: the UI tests, and the tests with FreeTDS and on real databases, run only on Linux.');
    return desktop ? [] : ['desktop VS Code, for the extension host suite'];
  }
  const editorTests = desktop ? 'the UI tests' : 'the UI tests and the extension host suite';
  if (!(await installCodeServer())) missing.push(`code-server, for ${editorTests}`);
  else if (!(await installChromium())) missing.push(`Chromium, for ${editorTests}`);

  if (!findProgram('tsql')) {
    const freeTds = await installCondaEnvironment('freetds', ['freetds']);
    if (freeTds) process.env['PATH'] += path.delimiter + path.join(freeTds, 'bin');
    if (!findProgram('tsql')) missing.push("FreeTDS, for the test of the sandbox's wire protocol");
  }
  return [...missing, ...(await installDatabaseTools())];
}

async function main(): Promise<void> {
  const filters = process.argv.slice(2);
  const missing = await installTools();
  const steps: Record<string, () => Promise<boolean>> = {
    ...(filters.length === 0 && {
      format: () => runPackageScript('prettier/bin/prettier.cjs', ['--check', '--log-level=warn', '.']),
      lint: () => runPackageScript('eslint/bin/eslint.js', ['--max-warnings=0', '.']),
      types: () => runPackageScript('typescript/bin/tsc', ['-p', '.']),
      'types of the webviews': () => runPackageScript('typescript/bin/tsc', ['-p', 'client/webview']),
    }),
    build,
    tests: () => runPackageScript('vitest/vitest.mjs', ['run', ...filters]),
  };
  const failed: string[] = [];
  for (const [name, step] of Object.entries(steps)) {
    console.log(`\n== ${name}`);
    if (!(await step())) failed.push(name);
  }
  for (const tool of missing) console.log(`SKIPPED: could not get ${tool}.`);
  if (missing.length > 0 && process.env['ETLOPS_NO_SKIP'] === '1')
    failed.push('set-up (ETLOPS_NO_SKIP allows no skip)');
  console.log(failed.length > 0 ? `FAILED: ${failed.join(', ')}` : 'All checks passed.');
  process.exitCode = failed.length > 0 ? 1 : 0;
}

void main();
