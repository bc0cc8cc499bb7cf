/** Creates what a queue lacks. A table that exists is never altered. */
import { qualified } from './dialects/dialect';
import type { Link } from './link';
import { ROLES, type Mapping } from './mapping';
import { DEFAULT_TABLE, displayName, findQueue, FORMAT_VERSION, Queue, readLayout, type Layout } from './queue';
import { raw, textOf } from './sql';

interface Setup {
  /** What would be created: `the table dbo.work_queue`. Empty when nothing is missing. */
  missing: string[];
  statements: string[];
  script: string;
  /** What the user's own procedure lacks. */
  advice?: string;
}

export async function planSetup(link: Link, mapping: Mapping = {}): Promise<Setup> {
  const { dialect } = link;
  const existing = await findQueue(link, mapping);
  await existing?.requireKnownFormat();
  const queue = existing ?? new Queue(link, planned(await readLayout(link, mapping), mapping), mapping);
  const { table, companion } = queue.layout;
  const parts = new Map<string, string[]>();
  if (!existing) parts.set(`the table ${queue.name}`, queueTable(queue));
  if (!queue.hasCompanion) parts.set(`the companion table ${displayName(companion)}`, companionTable(queue));

  const procedure = { ...table, name: 'sp_get_work' };
  // The row of an item that was reset by hand would pass for the new claim's, and a drain would run the item too.
  const forget = (id: string): string =>
    `UPDATE ${textOf(queue.companion)} SET state = 'released', claim = NULL WHERE work_id = ${id} AND state <> 'done'`;
  let advice: string | undefined;
  // Whoever has a queue under another name also has a way of their own to claim from it.
  if (!existing || table.name === DEFAULT_TABLE) {
    const [found] = await link.read(dialect.findProcedure(procedure));
    if (!found) {
      const name = qualified(dialect, procedure);
      parts.set(`the procedure ${displayName(procedure)}`, [
        dialect.procedure(name, textOf(queue.table), queue.columns, textOf(queue.is.waiting), forget),
      ]);
    } else if (found['body'] && !String(found['body']).toLowerCase().includes(companion.name.toLowerCase())) {
      advice =
        `If ${displayName(procedure)} claims a failed or interrupted item that was reset by hand, a drain may run it too. ` +
        `To prevent that, add this to its transaction: ${forget('<the claimed id>')};`;
    }
  }
  const statements = [...parts.values()].flat();
  return { missing: [...parts.keys()], statements, script: dialect.script(statements), advice };
}

export async function runSetup(link: Link, { statements }: Setup): Promise<void> {
  for (const statement of statements) await link.send(raw(statement));
}

function planned(layout: Layout, mapping: Mapping): Layout {
  const columns = ROLES.map((role) => ({
    name: mapping.columns?.[role] ?? role,
    type: 'int',
    nullable: false,
    generated: true,
  }));
  return { ...layout, columns };
}

function queueTable({ dialect, table, columns, layout }: Queue): string[] {
  const { types } = dialect;
  const flag = `${types.flag} NOT NULL DEFAULT ${textOf(dialect.no)}`;
  return [
    `CREATE TABLE ${textOf(table)} (
    ${columns.work_id} ${types.identity} PRIMARY KEY,
    ${columns.group} ${types.name}(128) NOT NULL,
    ${columns.assignment} ${types.longText} NULL,
    ${columns.is_active} ${flag},
    ${columns.is_done} ${flag}
)${dialect.tableOptions}`,
    `CREATE INDEX ${dialect.quote(`${layout.table.name}_next`)} ON ${textOf(table)}
    (${columns.group}, ${columns.is_done}, ${columns.is_active}, ${columns.work_id})`,
  ];
}

function companionTable({ dialect, companion, layout }: Queue): string[] {
  const { types } = dialect;
  return [
    `CREATE TABLE ${textOf(companion)} (
    work_id bigint NOT NULL PRIMARY KEY,
    format_version int NOT NULL DEFAULT ${FORMAT_VERSION} CHECK (format_version = ${FORMAT_VERSION}),
    state varchar(16) NOT NULL, -- running, retrying, failed, interrupted, done or released
    attempts int NOT NULL,
    failures int NOT NULL, -- These two count from the last release
    interruptions int NOT NULL,
    job ${types.name}(600) NULL, -- The package or script
    owner ${types.name}(300) NULL, -- The machine and process of the drain
    claim varchar(36) NULL, -- Only a drain that knows this may change the row
    lease_until ${types.time} NOT NULL, -- In UTC. For a retry, when it is due
    changed_at ${types.time} NOT NULL,
    execution_id bigint NULL,
    execution_created varchar(40) NULL, -- Tells the execution from one with the same id in another catalog
    last_error ${types.longText} NULL
)${dialect.tableOptions}`,
    `CREATE INDEX ${dialect.quote(`${layout.companion.name}_open`)} ON ${textOf(companion)} (state)`,
  ];
}
