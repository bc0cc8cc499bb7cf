import { expect, it } from 'vitest';
import { runOperation } from '../../core/databases/hive/operation';
import type { Rpc } from '../../core/databases/hive/rpc';

// Impala sends these answers, and Hive never does.
it.each([
  { hasMoreRows: true, status: { statusCode: 0 } },
  { results: null, status: { statusCode: 2 } },
])('reads on after a batch without rows that says %j', async (interim) => {
  const batch = (...values: number[]) => ({
    results: { columns: [{ i32Val: { values, nulls: Buffer.alloc(1) } }] },
    status: { statusCode: 0 },
    bytes: 100,
  });
  const batches = [batch(1), { ...batch(), ...interim }, batch(2), batch()];
  const answers = {
    ExecuteStatement: { operationHandle: { hasResultSet: true } },
    GetOperationStatus: { operationState: 2 },
    GetResultSetMetadata: { schema: { columns: [{ columnName: 'n', typeDesc: { types: [] } }] } },
  };
  const call = async (name: keyof typeof answers, { fetchType = 1, maxRows = 1 }) => {
    expect(maxRows).toBeGreaterThan(0);
    return answers[name] ?? (fetchType === 0 ? batches.shift() : batch());
  };
  const rows = [];
  for await (const event of runOperation({ call } as unknown as Rpc, {}, 'SELECT n FROM t'))
    if (event.kind === 'rows') rows.push(event.rows);
  expect(rows).toEqual([[[1]], [[2]]]);
});
