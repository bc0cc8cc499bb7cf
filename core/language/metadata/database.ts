/** Turns what the connected database reports into definitions. */
import type { DatabaseObject, DatabaseObjects, RoutineDetails } from '../../databases/sqlserver/metadata';
import { parse } from '../../syntax';
import { hasRows, isRoutine, type Definition } from '../model/definition';
import { DefinitionSet } from '../model/definition-set';
import { sameName } from '../model/names';
import { SourceFile } from '../model/source-file';
import type { Metadata } from './cache';

const listings = new WeakMap<DatabaseObjects, DefinitionSet<Listed>>();
const parsed = new WeakMap<RoutineDetails, Pick<Definition, 'parameters' | 'returns' | 'doc'>>();

/** A definition with no parameters or columns yet. */
type Listed = Definition & { id: number };

export function listedObjects(answer: DatabaseObjects): DefinitionSet<Listed> {
  const listed = listings.get(answer) ?? new DefinitionSet(answer.objects.map((one) => toListed(one, answer.database)));
  listings.set(answer, listed);
  return listed;
}

function toListed({ id, schema, name, kind }: DatabaseObject, database: string): Listed {
  return {
    id,
    kind,
    name,
    qualifier: schema,
    database,
    dialect: 'tsql',
    origin: 'database',
    parameters: [],
    columns: [],
  };
}

/** Undefined until a routine's parameters are known. */
export function withDetails(listed: Listed, metadata: Metadata): Definition | undefined {
  const columns = (hasRows(listed) && metadata.get('columns', listed.id)) || [];
  if (!isRoutine(listed)) return { ...listed, columns };
  const details = metadata.get('routine', listed.id);
  if (!details) return undefined;
  if (!parsed.has(details)) parsed.set(details, describe(details));
  return { ...listed, columns, ...parsed.get(details) };
}

/** The sys views list the parameters; their defaults and comments are only in the text. */
function describe({
  parameters,
  returns,
  definition,
}: RoutineDetails): Pick<Definition, 'parameters' | 'returns' | 'doc'> {
  const written = [...new SourceFile('', parse(definition ?? '', 'tsql')).definitions].find(isRoutine);
  return {
    doc: written?.doc,
    returns: written?.returns ?? returns,
    parameters: parameters.map(({ name, type, isOutput }) => {
      const declared = written?.parameters.find((parameter) => sameName(parameter.name, name));
      if (declared) return { ...declared, location: undefined };
      return { name, type, direction: isOutput ? 'INOUT' : 'IN', optional: undefined };
    }),
  };
}
