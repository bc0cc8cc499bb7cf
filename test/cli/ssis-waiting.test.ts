import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { toJson } from '../../cli/commands/ssis/output';
import { withTimeout } from '../../cli/commands/ssis/waiting';

it('times out after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const signal = withTimeout(new AbortController().signal, 0.3);
  const aborted = once(signal, 'abort');
  await nextTurn();
  runInNewContext('gc')();
  await aborted;
  expect(signal.reason.message).toBe('Timed out after 0.3 s.');
});

it('writes no control character into JSON', () => {
  expect(toJson('\u001b[2J\u009b2J')).toBe('"\\u001b[2J\\u009b2J"');
});
