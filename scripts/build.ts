/** Bundles every program into dist/. Names given as arguments build only those bundles. */
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cached, onFirstUse, pages, programs } from './bundles.json';
import { buildJdbcHelper } from './jdbc-helper';
import { writeNotices } from './notices';
import { dist as outdir, root } from './tools/paths';

/** An `import()` of a module in `onFirstUse` loads a bundle of its own, so its classes are not shared with the importer. */
const loadOnFirstUse: Plugin = {
  name: 'load-on-first-use',
  setup(bundler) {
    const bundleOf = new Map(Object.entries(onFirstUse).map(([name, file]) => [path.join(root, file), name]));
    bundler.onResolve({ filter: /^\./ }, ({ kind, path: target, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const name = bundleOf.get(path.resolve(resolveDir, `${target}.ts`));
      return name ? { path: `./${name}.js`, external: true } : undefined;
    });
  },
};

/** Each import of these would copy their whole API as its file loads. Through a module, a bundle copies it once. */
const importOnce: Plugin = {
  name: 'import-once',
  setup(bundler) {
    bundler.onResolve({ filter: /^(vscode|node:path)$/, namespace: 'file' }, ({ kind, path: name }) =>
      kind === 'import-statement' ? { path: name, namespace: 'once' } : undefined,
    );
    bundler.onLoad({ filter: /^vscode$/, namespace: 'once' }, () => ({ contents: "export * from 'vscode'" }));
    bundler.onLoad({ filter: /^node:path$/, namespace: 'once' }, () => ({
      contents: `const path = require('node:path'); export default path; export const { ${Object.keys(path).join()} } = path`,
    }));
  },
};

const forNode: BuildOptions = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  external: ['vscode', '@duckdb/node-bindings', 'koffi'],
  supported: { 'dynamic-import': false },
  plugins: [loadOnFirstUse, importOnce],
  metafile: true,
  logLevel: 'warning',
};

function wanted(entries: Record<string, string>): Record<string, string> {
  const names = process.argv.slice(2);
  return Object.fromEntries(
    Object.entries(entries).filter(
      ([name, file]) => (names.length === 0 || names.includes(name)) && existsSync(path.join(root, file)),
    ),
  );
}

const forBrowser: BuildOptions = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  minify: true,
  target: 'chrome120',
  loader: { '.ttf': 'dataurl' },
  metafile: true,
  logLevel: 'warning',
};

Promise.all([
  build({ ...forNode, entryPoints: wanted({ ...programs, ...onFirstUse }) }),
  build({
    ...forNode,
    entryPoints: wanted(cached),
    banner: { js: '(function(require,fillsCache){' },
    footer: { js: '})' },
  }),
  build({ ...forBrowser, entryPoints: wanted(pages) }),
]).then(
  (results) => {
    const inputs = results.flatMap(({ metafile }) => Object.keys(metafile!.inputs));
    if (process.argv.length === 2) writeNotices(outdir, inputs);
  },
  () => process.exit(1),
);

// Node reads the nearest package.json at every start, and the extension's is long.
mkdirSync(outdir, { recursive: true });
writeFileSync(path.join(outdir, 'package.json'), '{ "type": "commonjs" }\n');

if ('jdbc-driver' in wanted(onFirstUse)) buildJdbcHelper(outdir);
