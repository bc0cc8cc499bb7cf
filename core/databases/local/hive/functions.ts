import { cast, castTo, withValue } from './casts';
import { arithmetic, asNumber, comparable, divideExactly, truthOf } from './operators';
import { invalid, unsupported } from './refusals';
import {
  BIGINT,
  BOOLEAN,
  commonType,
  DATE,
  decimal,
  digitsOf,
  DOUBLE,
  duckName,
  hiveName,
  INT,
  isInteger,
  MAX_PRECISION,
  quoteText,
  STRING,
  TIMESTAMP,
  type HiveType,
  type Typed,
} from './types';

/** `aggregate` writes a call of a DuckDB aggregate, with the DISTINCT and OVER that the Hive call has. */
type Translate = (
  args: [Typed, Typed, Typed],
  aggregate: (name: string, args: string, filter?: string) => string,
) => Typed;

interface HiveFunction {
  least: number;
  most: number;
  translate: Translate;
  isAggregate?: boolean;
}

export const FUNCTIONS = new Map<string, HiveFunction>();

function define(names: string, least: number, most: number, translate: Translate, isAggregate = false): void {
  for (const name of names.split(' ')) FUNCTIONS.set(name, { least, most, translate, isAggregate });
}

/** A function of fixed types. `$1` in `sql` stands for the first argument. */
function plain(names: string, takes: HiveType[], type: HiveType, sql: string): void {
  define(names, takes.length, takes.length, (args) => {
    const values = takes.map((wanted, i) => cast(args[i] as Typed, wanted));
    return {
      sql: `CAST(${sql.replace(/\$(\d)/g, (_, position) => values[position - 1] as string)} AS ${duckName(type)})`,
      type,
    };
  });
}

function constantOf({ constant }: Typed, what: string): string {
  if (constant === undefined) throw unsupported(`${what} that is not a literal`);
  return constant;
}

function elementOf({ type }: Typed): HiveType {
  if (!type.element) throw invalid(`An array is needed, not ${hiveName(type)}.`);
  return type.element;
}

function alike(args: readonly Typed[], write: (values: string[]) => string): Typed {
  const type = commonType(args);
  return { sql: write(args.map((value) => cast(value, type))), type };
}

define('concat', 1, Infinity, (args) => ({
  sql: `(${args.map((value) => cast(value, STRING)).join(' || ')})`,
  type: STRING,
}));
define('concat_ws', 2, Infinity, ([separator, ...parts]) => {
  const lists = parts.map((part) => (part.type.element ? part.sql : `[${cast(part, STRING)}]`));
  const present = `list_filter(flatten([${lists.join(', ')}]), lambda x: x IS NOT NULL)`;
  return {
    sql: `coalesce(array_to_string(${present}, ${quoteText(constantOf(separator, 'a separator'))}), '')`,
    type: STRING,
  };
});
plain('length char_length character_length', [STRING], INT, 'length($1)');
plain('upper ucase', [STRING], STRING, "upper(replace($1, 'ß', 'ss'))");
plain('lower lcase', [STRING], STRING, 'lower($1)');
for (const name of ['trim', 'ltrim', 'rtrim']) plain(name, [STRING], STRING, `${name}($1, ' ')`);
for (const name of ['lpad', 'rpad']) plain(name, [STRING, INT, STRING], STRING, `${name}($1, $2, nullif($3, ''))`);
for (const name of ['reverse', 'md5']) plain(name, [STRING], STRING, `${name}($1)`);
const notEmpty = (sql: string): string =>
  `if(${sql} = '', error('The embedded database does not support searching for empty text.'), ${sql})`;
plain('replace', [STRING, STRING, STRING], STRING, `replace($1, ${notEmpty('$2')}, $3)`);
plain('translate', [STRING, STRING, STRING], STRING, 'translate($1, $2, $3)');
plain(
  'initcap',
  [STRING],
  STRING,
  "array_to_string(list_transform(string_split($1, ' '), lambda w: upper(w[1]) || lower(w[2:])), ' ')",
);
define('get_json_object', 2, 2, ([json, path]) => {
  const written = constantOf(path, 'a JSON path');
  if (!/^\$(\.\w+|\[\d+\])*$/.test(written)) throw unsupported(`the JSON path ${written}`);
  return { sql: `json_extract_string(TRY_CAST(${cast(json, STRING)} AS JSON), '${written}')`, type: STRING };
});
plain('repeat', [STRING, INT], STRING, 'repeat($1, $2)');
plain('instr', [STRING, STRING], INT, 'instr($1, $2)');
plain('locate', [STRING, STRING], INT, 'instr($2, $1)');
define('substr substring', 2, 3, ([whole, start, length]) => {
  const text = cast(whole, STRING);
  const count = length ? cast(length, INT) : '2147483647';
  if (/^[1-9]/.test(start.constant ?? '') && /^\d/.test(length ? (length.constant ?? '') : count)) {
    return { sql: `substr(${text}, ${cast(start, INT)}, ${count})`, type: STRING };
  }
  const sql = withValue(
    `{s: ${text}, p: ${cast(start, INT)}, n: ${count}}`,
    (
      v,
    ) => `CASE WHEN ${v}.s IS NULL OR ${v}.p IS NULL OR ${v}.n IS NULL THEN NULL WHEN ${v}.n <= 0 OR abs(${v}.p) > length(${v}.s) THEN ''
      ELSE substr(${v}.s, if(${v}.p = 0, 1, ${v}.p), ${v}.n) END`,
  );
  return { sql, type: STRING };
});
plain('split', [STRING, STRING], { name: 'array', element: STRING }, `regexp_split_to_array($1, ${notEmpty('$2')})`);
define('regexp_extract', 2, 3, ([text, pattern, group]) => ({
  sql: `regexp_extract(${cast(text, STRING)}, ${cast(pattern, STRING)}, ${group ? Number(constantOf(group, 'a group')) : 1})`,
  type: STRING,
}));
define('regexp_replace', 3, 3, ([text, pattern, replacement]) => {
  const rewritten = constantOf(replacement, 'a replacement').replace(
    /\\([^])|\$(\d)/g,
    (_, escaped?: string, group?: string) =>
      escaped === undefined ? `\\${group}` : escaped === '\\' ? '\\\\' : escaped,
  );
  return {
    sql: `regexp_replace(${cast(text, STRING)}, ${cast(pattern, STRING)}, ${quoteText(rewritten)}, 'g')`,
    type: STRING,
  };
});

define('coalesce nvl', 1, Infinity, (args) => alike(args, (values) => `coalesce(${values.join(', ')})`));
define('if', 3, 3, ([test, ...results]) =>
  alike(results, ([yes, no]) => `CASE WHEN ${truthOf(test)} THEN ${yes} ELSE ${no} END`),
);
define('nullif', 2, 2, (args) => ({
  sql: `CASE WHEN ${comparable(args).join(' = ')} THEN NULL ELSE ${args[0].sql} END`,
  type: args[0].type,
}));
define('isnull', 1, 1, ([{ sql }]) => ({ sql: `(${sql} IS NULL)`, type: BOOLEAN }));
define('isnotnull', 1, 1, ([{ sql }]) => ({ sql: `(${sql} IS NOT NULL)`, type: BOOLEAN }));
for (const [name, pick] of Object.entries({ greatest: 'list_max', least: 'list_min' })) {
  define(name, 2, Infinity, (args) =>
    alike(args, (values) =>
      withValue(`[${values.join(', ')}]`, (v) => `CASE WHEN list_count(${v}) = len(${v}) THEN ${pick}(${v}) END`),
    ),
  );
}
for (const type of [INT, BIGINT, DOUBLE, STRING, DATE, TIMESTAMP])
  define(type.name, 1, 1, ([value]) => castTo(value, type));

define('abs', 1, 1, ([value]) => ({ sql: `abs(${asNumber(value).sql})`, type: asNumber(value).type }));
define('mod', 2, 2, ([left, right]) => arithmetic('%', left, right));
define('pmod', 2, 2, ([left, right]) => arithmetic('%', arithmetic('+', arithmetic('%', left, right), right), right));
define('round', 1, 2, ([first, second]) => {
  const { sql, type } = asNumber(first);
  const places = second ? Number(constantOf(second, 'a number of places')) : 0;
  if (isInteger(type)) return { sql: `round(${sql}, ${places})`, type };
  const [precision, scale] = digitsOf(type);
  const kept = Math.max(places, 0);
  const result =
    type.name === 'decimal'
      ? decimal(Math.min(precision - scale + kept + Number(places < scale), MAX_PRECISION), kept)
      : type;
  // Hive rounds the digits that a double prints, not its binary value.
  const exact = type.name === 'decimal' ? sql : `CAST(CAST(${sql} AS VARCHAR) AS DECIMAL(38,18))`;
  return { sql: `CAST(round(${exact}, ${places}) AS ${duckName(result)})`, type: result };
});
for (const name of ['floor', 'ceil', 'ceiling']) {
  define(name, 1, 1, ([value]) => {
    const { sql, type } = asNumber(value);
    const [precision, scale] = digitsOf(type);
    const result = type.name === 'decimal' ? decimal(precision - scale + 1, 0) : BIGINT;
    return { sql: `CAST(${isInteger(type) ? sql : `${name}(${sql})`} AS ${duckName(result)})`, type: result };
  });
}
plain('pow power', [DOUBLE, DOUBLE], DOUBLE, 'pow($1, $2)');
plain('exp', [DOUBLE], DOUBLE, 'exp($1)');
for (const [name, domain] of Object.entries({ sqrt: '>= 0', ln: '> 0', log10: '> 0' })) {
  plain(
    name,
    [DOUBLE],
    DOUBLE,
    withValue('$1', (v) => `CASE WHEN ${v} ${domain} THEN ${name}(${v}) END`),
  );
}
plain('rand', [], DOUBLE, 'random()');

const DATE_PATTERNS: Record<string, string> = {
  yyyy: '%Y',
  yy: '%y',
  MMMM: '%B',
  MMM: '%b',
  MM: '%m',
  M: '%-m',
  dd: '%d',
  d: '%-d',
  HH: '%H',
  hh: '%I',
  mm: '%M',
  ss: '%S',
  SSS: '%g',
  EEEE: '%A',
  EEE: '%a',
  a: '%p',
};

function datePattern(format: Typed | undefined): string {
  const java = format ? constantOf(format, 'a date format') : 'yyyy-MM-dd HH:mm:ss';
  const pattern = java.replaceAll('%', '%%').replace(/'([^']+)'|([a-z])\2*/gi, (run, literal?: string) => {
    const translated = literal ?? DATE_PATTERNS[run];
    if (translated === undefined) throw unsupported(`${run} in a date format`);
    return translated;
  });
  return quoteText(pattern);
}

for (const name of ['year', 'quarter', 'month', 'day', 'dayofmonth', 'weekofyear', 'hour', 'minute', 'second']) {
  plain(name, [TIMESTAMP], INT, `${name}($1)`);
}
plain('current_date', [], DATE, 'current_date');
plain('current_timestamp', [], TIMESTAMP, "date_trunc('millisecond', current_localtimestamp())");
plain('to_date', [DATE], DATE, '$1');
plain('date_add', [DATE, INT], DATE, '$1 + $2');
plain('date_sub', [DATE, INT], DATE, '$1 - $2');
plain('datediff', [DATE, DATE], INT, '$1 - $2');
plain('last_day', [DATE], STRING, 'last_day($1)');
plain(
  'add_months',
  [DATE, INT],
  STRING,
  withValue(
    '{d: $1, m: to_months($2)}',
    (v) => `if(${v}.d = last_day(${v}.d), last_day(${v}.d + ${v}.m), CAST(${v}.d + ${v}.m AS DATE))`,
  ),
);
plain(
  'months_between',
  [TIMESTAMP, TIMESTAMP],
  DOUBLE,
  withValue('[$1, $2]', (v) => {
    const [to, from] = [`${v}[1]`, `${v}[2]`];
    const isWhole = `day(${to}) = day(${from}) OR (day(${to}) = day(last_day(${to})) AND day(${from}) = day(last_day(${from})))`;
    const intoMonth = (time: string): string => `date_diff('second', date_trunc('month', ${time}), ${time})`;
    return `round(date_diff('month', ${from}, ${to}) + if(${isWhole}, 0, (${intoMonth(to)} - ${intoMonth(from)}) / (31 * 86400)), 8)`;
  }),
);
define('trunc', 2, 2, ([date, format]) => {
  const written = constantOf(format, 'a unit');
  const unit = /^(MONTH|MON|MM)$/.test(written)
    ? 'month'
    : /^(YEAR|YYYY|YY)$/.test(written)
      ? 'year'
      : /^(QUARTER|Q)$/.test(written) && 'quarter';
  if (!unit) throw unsupported(`TRUNC to ${written}`);
  return { sql: `strftime(date_trunc('${unit}', ${cast(date, DATE)}), '%Y-%m-%d')`, type: STRING };
});
define('date_format', 2, 2, ([time, format]) => ({
  sql: `strftime(${cast(time, TIMESTAMP)}, ${datePattern(format)})`,
  type: STRING,
}));
define('from_unixtime', 1, 2, ([seconds, format]) => ({
  sql: `strftime(CAST(to_timestamp(${cast(seconds, BIGINT)}) AS TIMESTAMP), ${datePattern(format)})`,
  type: STRING,
}));
define('unix_timestamp', 0, 2, ([time, format]) => {
  const local =
    time && (time.type.name === 'string' ? `try_strptime(${time.sql}, ${datePattern(format)})` : cast(time, TIMESTAMP));
  return { sql: `CAST(floor(epoch(${local ? `CAST(${local} AS TIMESTAMPTZ)` : 'now()'})) AS BIGINT)`, type: BIGINT };
});

define('array', 1, Infinity, (args) => {
  const { sql, type } = alike(args, (values) => `[${values.join(', ')}]`);
  return { sql, type: { name: 'array', element: type } };
});
define('size', 1, 1, ([list]) => (elementOf(list), { sql: `CAST(coalesce(len(${list.sql}), -1) AS INT)`, type: INT }));
define(
  'sort_array',
  1,
  1,
  ([list]) => (elementOf(list), { sql: `list_sort(${list.sql}, 'ASC', 'NULLS FIRST')`, type: list.type }),
);
define('array_contains', 2, 2, ([list, value]) => ({
  sql: `coalesce(list_contains(${list.sql}, ${cast(value, elementOf(list))}), false)`,
  type: BOOLEAN,
}));

function defineAggregate(names: string, least: number, most: number, translate: Translate): void {
  define(names, least, most, translate, true);
}

const sum: Translate = ([value], aggregate) => {
  const { sql, type } = asNumber(value);
  const [precision, scale] = digitsOf(type);
  const total =
    type.name === 'decimal'
      ? decimal(Math.min(precision + 10, MAX_PRECISION), scale)
      : isInteger(type)
        ? BIGINT
        : DOUBLE;
  return { sql: `CAST(${aggregate('sum', sql)} AS ${duckName(total)})`, type: total };
};

defineAggregate('count', 0, 1, ([value], aggregate) => ({ sql: aggregate('count', value?.sql ?? '*'), type: BIGINT }));
defineAggregate('sum', 1, 1, sum);
defineAggregate('avg', 1, 1, (args, aggregate) => {
  const [{ sql, type }] = args;
  if (type.name !== 'decimal') return { sql: aggregate('avg', cast(asNumber(args[0]), DOUBLE)), type: DOUBLE };
  const [precision, scale] = digitsOf(type);
  const places = Math.min(scale + 4, MAX_PRECISION - precision + scale);
  return divideExactly(
    sum(args, aggregate),
    { sql: aggregate('count', sql), type: BIGINT },
    decimal(precision - scale + places, places),
  );
});
for (const name of ['min', 'max', 'first_value', 'last_value']) {
  defineAggregate(name, 1, 1, ([{ sql, type }], aggregate) => ({ sql: aggregate(name, sql), type }));
}
for (const [names, own] of [
  ['std stddev stddev_pop', 'stddev_pop'],
  ['stddev_samp', 'stddev_samp'],
  ['variance var_pop', 'var_pop'],
  ['var_samp', 'var_samp'],
] as const) {
  defineAggregate(names, 1, 1, ([value], aggregate) => ({
    sql: aggregate(own, cast(asNumber(value), DOUBLE)),
    type: DOUBLE,
  }));
}
defineAggregate('percentile', 2, 2, ([value, share], aggregate) => ({
  sql: aggregate('quantile_cont', `${cast(value, DOUBLE)}, ${Number(constantOf(share, 'a percentile'))}`),
  type: DOUBLE,
}));
for (const name of ['collect_list', 'collect_set']) {
  defineAggregate(name, 1, 1, ([{ sql, type }], aggregate) => ({
    sql: `coalesce(${aggregate('list', `${name === 'collect_set' ? 'DISTINCT ' : ''}${sql}`, `${sql} IS NOT NULL`)}, [])`,
    type: { name: 'array', element: type },
  }));
}
for (const name of ['row_number', 'rank', 'dense_rank', 'ntile']) {
  const count = Number(name === 'ntile');
  defineAggregate(name, count, count, ([groups], aggregate) => ({
    sql: `CAST(${aggregate(name, groups?.sql ?? '')} AS INT)`,
    type: INT,
  }));
}
for (const name of ['lag', 'lead']) {
  defineAggregate(name, 1, 3, ([{ sql, type }, offset, fallback], aggregate) => ({
    sql: aggregate(name, `${sql}, ${offset ? cast(offset, INT) : 1}, ${fallback ? cast(fallback, type) : 'NULL'}`),
    type,
  }));
}
