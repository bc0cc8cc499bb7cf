/**
 * Whole-process times of the built `hplsql`, beside Apache's tool and beside Node itself.
 * Usage: npm run build && npx tsx bench/hplsql.ts [scripts | streams] [--no-peer]
 */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { apacheHplsql } from '../test/hplsql/apache';
import { dist, root, shared } from '../test/support/paths';

const hplsql = path.join(dist, 'hplsql.js');
const folder = mkdtempSync(path.join(tmpdir(), 'hplsql-bench-'));
const ROWS = 5_000_000;

const STEPS = [
  'a := a + n * 3;',
  "IF a > 50 THEN a := a - n; ELSE label := label || 'x'; END IF;",
  'a := MOD(a * 7, 1009) + LENGTH(label);',
  'FOR j IN 1..2 LOOP a := a + j; END LOOP;',
  'label := SUBSTR(UPPER(label) || a, 2, 5);',
  'a := CASE WHEN a < n THEN n ELSE a - 1 END;',
];

/** The digits of its number choose a routine's statements, so that no two have one pattern. */
function unlikeRoutine(number: number): string {
  const steps = [...(number * 7919 + 6 ** 9).toString(6)].map((digit) => STEPS[Number(digit)]);
  return `CREATE FUNCTION f${number}(n INT) RETURNS INT BEGIN
    DECLARE a INT := n;
    DECLARE label STRING := 'start';
    ${steps.join('\n')}
    RETURN a;
  END;
  PRINT f${number}(${number});\n`;
}

/** Each keeps Apache's tool busy for about three seconds, or more. */
const OTHER_KINDS: Record<string, string> = {
  decimals: `DECLARE total DECIMAL(18,4) := 0.0;
    DECLARE price DECIMAL(18,2) := 0.05;
    FOR i IN 1..850000 LOOP
      price := price + 0.25;
      total := total + price * 1.19 - i / 8.0;
    END LOOP;
    PRINT total;`,
  dates: `DECLARE d DATE := DATE '2001-01-01';
    DECLARE firsts INT := 0;
    FOR i IN 1..700000 LOOP
      d := DATE '2001-01-01' + MOD(i, 9000);
      IF SUBSTR(TO_CHAR(d), 9, 2) = '01' THEN firsts := firsts + 1; END IF;
    END LOOP;
    PRINT d || ' ' || firsts;`,
  decimals_as_text: `DECLARE price DECIMAL(18,2) := 0.00;
    FOR i IN 1..750000 LOOP
      price := price + 1.25;
      DBMS_OUTPUT.PUT_LINE('item ' || i || ': ' || price);
    END LOOP;`,
  dates_from_text: `DECLARE y INT;
    DECLARE d DATE;
    DECLARE t TIMESTAMP;
    FOR i IN 1..350000 LOOP
      y := 2000 + MOD(i, 25);
      d := DATE(y || '-03-14');
      t := TO_TIMESTAMP(d || ' 10:20:30', 'YYYY-MM-DD HH24:MI:SS');
    END LOOP;
    PRINT d;`,
  handlers: `DECLARE caught INT := 0;
    CREATE PROCEDURE check_row(n INT) BEGIN
      DECLARE bad CONDITION;
      DECLARE EXIT HANDLER FOR bad caught := caught + 1;
      IF MOD(n, 4) = 0 THEN SIGNAL bad; END IF;
    END;
    FOR i IN 1..600000 LOOP CALL check_row(i); END LOOP;
    PRINT caught;`,
  out_parameters: `CREATE PROCEDURE split(IN n INT, OUT tens INT, INOUT ones INT) BEGIN
      tens := n / 10;
      ones := ones + n - tens * 10;
    END;
    DECLARE t INT := 0;
    DECLARE o INT := 0;
    FOR i IN 1..500000 LOOP CALL split(i, t, o); END LOOP;
    PRINT t || ' ' || o;`,
  printing: `FOR i IN 1..850000 LOOP PRINT 'row ' || i || ' of the load'; END LOOP;`,
  unlike_routines: Array.from({ length: 600 }, (_, number) => unlikeRoutine(number)).join(''),
};

interface Run {
  seconds: number;
  stdout: string;
}

/** Bash holds the clock, because starting any program from this large process takes over a millisecond more. */
const TIMED = 'start=$EPOCHREALTIME; "$@" || exit; echo "$start $EPOCHREALTIME" >&3';

function run(program: string, args: string[]): Run {
  // Extra certificates cost every start of Node more than a whole script does.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const { status, stdout, stderr, output } = spawnSync('bash', ['-c', TIMED, 'bash', program, ...args], {
    cwd: folder,
    env,
    maxBuffer: 1 << 30,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${String(stderr)}`);
  const [start = NaN, end = NaN] = String(output[3]).replaceAll(',', '.').split(' ').map(Number);
  if (!(end > start)) throw new Error('This benchmark needs Bash 5.');
  return { seconds: end - start, stdout: stdout.toString() };
}

const repeated = (times: number, program: string, args: string[]): Run[] =>
  Array.from({ length: times }, () => run(program, args));

const median = (runs: Run[]): Run => runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1] as Run;

function compare(title: string, files: string[], apache: string[] | undefined): void {
  const rows = files.map((file) => {
    // The tools take turns, so that a busy spell on the machine does not fall on one of them alone.
    const turns = Array.from({ length: 3 }, () => ({
      ours: repeated(7, process.execPath, [hplsql, '-f', file]),
      theirs: apache ? [run('java', [...apache, '-f', file])] : [],
    }));
    const ours = median(turns.flatMap((turn) => turn.ours));
    const theirs = apache && median(turns.flatMap((turn) => turn.theirs));
    if (theirs && theirs.stdout !== ours.stdout) throw new Error(`The two tools print different output for ${file}.`);
    const times = (theirs?.seconds ?? NaN) / ours.seconds;
    return {
      script: path.basename(file),
      ms: Math.round(ours.seconds * 1000),
      apacheMs: Math.round((theirs?.seconds ?? NaN) * 1000),
      times: Number(times.toFixed(1)),
    };
  });
  console.table(rows);
  console.log(
    `${title}: geometric mean ${(rows.reduce((product, { times }) => product * times, 1) ** (1 / rows.length)).toFixed(1)}x`,
  );
}

function scripts(): void {
  const apache = process.argv.includes('--no-peer') ? undefined : apacheHplsql();
  if (!apache) console.log("Apache's tool is not run. `npm test` installs it, given Java and Maven.");
  const outside = path.join(shared, 'bench', 'hplsql');
  if (existsSync(outside)) {
    compare(
      'Outside scripts',
      readdirSync(outside).flatMap((name) => (name.endsWith('.sql') ? path.join(outside, name) : [])),
      apache,
    );
  }
  const own = Object.entries(OTHER_KINDS).map(([name, text]) => {
    const file = path.join(folder, `${name}.sql`);
    writeFileSync(file, text);
    return file;
  });
  compare('Other kinds', own, apache);
  const [node, ours] = [
    ['-e', '1'],
    [hplsql, '-e', 'PRINT 1'],
  ].map((args) => median(repeated(31, process.execPath, args)).seconds * 1000) as [number, number];
  console.log(`Start-up: ${ours.toFixed(1)} ms, ${(ours / node).toFixed(2)}x of node -e 1 (${node.toFixed(1)} ms)`);
}

function streams(): void {
  const report = path.join(folder, 'memory');
  const probe = path.join(folder, 'probe.js');
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(report)}, '' + process.resourceUsage().maxRSS))`,
  );
  const local = (script: string): string[] => [hplsql, '--profile', 'local', '-e', script];
  const digits = `(${Array.from({ length: 10 }, (_, n) => `SELECT ${n} n`).join(' UNION ALL ')})`;
  run(
    process.execPath,
    local(`CREATE TABLE sales AS WITH d AS ${digits}
    SELECT id, concat('item ', id % 1000) item, CAST(id / 100 AS DECIMAL(12,2)) amount, date_add(DATE '2020-01-01', id % 900) sold
    FROM (SELECT a.n + 10 * b.n + 100 * c.n + 1000 * e.n + 10000 * f.n + 100000 * g.n + 1000000 * h.n id
      FROM d a, d b, d c, d e, d f, d g, d h) t WHERE id < ${ROWS}`),
  );
  const bare = `(async () => {
    const { DuckDBInstance } = require(${JSON.stringify(path.join(root, 'node_modules/@duckdb/node-api'))});
    const connection = await (await DuckDBInstance.create('.hplsql/local.duckdb')).connect();
    for await (const rows of (await connection.stream('SELECT * FROM db_default.sales')).yieldRows()) rows.length;
  })()`;
  const jobs = {
    'bare driver': ['-e', bare],
    'cursor loop': local('n := 0; FOR r IN (SELECT * FROM sales) LOOP n := n + r.id; END LOOP; PRINT n;'),
    COPY: local("COPY sales TO 'sales.txt'"),
  };
  const rows = Object.keys(jobs).map((job) => ({ job, rowsPerSecond: 0, peakMb: 0 }));
  // The jobs take turns, so that a busy spell on the machine does not fall on one of them alone.
  for (let round = 0; round < 3; round++) {
    for (const row of rows) {
      const { seconds } = run(process.execPath, ['-r', probe, ...jobs[row.job as keyof typeof jobs]]);
      row.rowsPerSecond = Math.max(row.rowsPerSecond, Math.round(ROWS / seconds));
      row.peakMb = Math.max(row.peakMb, Math.round(Number(readFileSync(report, 'utf8')) / 1024));
    }
  }
  console.table(
    rows.map((row) => ({
      ...row,
      ofDriver: `${Math.round((100 * row.rowsPerSecond) / (rows[0]?.rowsPerSecond ?? NaN))}%`,
    })),
  );
}

try {
  if (!process.argv.includes('streams')) scripts();
  if (!process.argv.includes('scripts')) streams();
} finally {
  rmSync(folder, { recursive: true });
}
