/** Small extensions that a benchmark installs beside ours. */
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** It takes the name of `folder`, which is returned. It starts with the window, unless `manifest` says otherwise. */
export function writeExtension(folder: string, source: string, manifest: object = {}): string {
  const defaults = {
    name: path.basename(folder),
    publisher: 'bench',
    version: '1.0.0',
    engines: { vscode: '^1.100.0' },
    activationEvents: ['*'],
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ ...defaults, ...manifest, main: './main.js' }));
  writeFileSync(path.join(folder, 'main.js'), source);
  return folder;
}
