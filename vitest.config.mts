import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { defineConfig } from 'vitest/config';

// Tests compare paths, and the temporary folder is named through a link on macOS, and often by a short name on Windows.
process.env[process.platform === 'win32' ? 'TEMP' : 'TMPDIR'] = realpathSync.native(tmpdir());

const timeouts = { testTimeout: 90_000, hookTimeout: 180_000, expect: { poll: { timeout: 30_000 } } };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...timeouts,
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['test/vscode/**'],
          maxWorkers: '100%',
        },
      },
      // One editor at a time, and after the rest: each takes a whole small machine.
      {
        test: {
          ...timeouts,
          name: 'vscode',
          include: ['test/vscode/*.test.ts'],
          maxWorkers: 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
