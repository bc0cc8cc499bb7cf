import { expect, it, vi } from 'vitest';
import { ItemHosts } from '../../core/queue/jobs/item-hosts';

it('runs nothing, and leaves no item waiting, when its processes cannot start', async () => {
  // Beside the source there is no bundle for them.
  const [hosts, work] = [new ItemHosts(), vi.fn()];
  const results = await Promise.allSettled([1, 2, 3, 4, 5].map(() => hosts.use(work)));
  hosts.close();
  const refusal = { reason: { message: expect.stringContaining('cannot be started') } };
  expect(results).toMatchObject(results.map(() => refusal));
  expect(work).not.toHaveBeenCalled();
});
