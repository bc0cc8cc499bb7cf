import * as vscode from 'vscode';
import { messageOf } from '../../core/errors';
import type { Suggestion } from '../../core/packages/diagram/task-sql';
import { checkValue, isSecret, parseType, type Input, type TypedValue, type Values } from '../../core/run/inputs';
import { withoutIcons } from '../ui/errors';
import { ask, pick } from '../ui/prompts';

const REMEMBERED = 'etlops.values';
const MAX_REMEMBERED = 500;
const COMMON_TYPES = [
  'int',
  'bigint',
  'nvarchar(max)',
  'varchar(max)',
  'decimal(38,10)',
  'bit',
  'date',
  'datetime',
  'datetime2',
  'float',
  'uniqueidentifier',
];

/** Without `value`, the parameter's default was taken. */
type Answer = Partial<TypedValue> & Pick<TypedValue, 'type'>;
type Button = vscode.QuickInputButton & { answer?: Answer };

interface Questions {
  title: string;
  /** Answers are remembered under this and the input's name. */
  scope: string;
  dialect: 'tsql' | 'hplsql';
  inputs: Input[];
  /** From a task's mappings, by lower-case name. */
  suggestions?: Record<string, Suggestion>;
}

/** Asks for each input in turn, offering the last answer, so that Enter alone repeats a run. */
export async function askValues(
  memento: vscode.Memento,
  { title, scope, dialect, inputs, suggestions }: Questions,
): Promise<Values> {
  const remembered = new Map(memento.get<[string, Answer][]>(REMEMBERED, []));
  const values: [string, TypedValue][] = [];
  for (const [index, bare] of inputs.entries()) {
    const mapped = suggestions?.[bare.name.toLowerCase()];
    const input = { ...bare, secret: bare.secret || mapped?.secret, mapped };
    // Markers are numbered within what is run, so an answer belongs to the mapped variable.
    const key = `${scope} ${mapped?.source ?? input.name.toLowerCase()}`;
    const heading = `${title} (${index + 1}/${inputs.length})`;
    // A value that the package gives for certain comes before the last answer.
    const last = mapped && !mapped.doubt && !mapped.secret ? mapped : (remembered.get(key) ?? mapped);
    let type = input.type ?? last?.type ?? (await askType(heading, input));
    let answer: Answer | undefined;
    while (!(answer = await askValue(heading, { ...input, type }, last, dialect, !input.type))) {
      type = await askType(heading, input);
    }
    if (answer.value !== undefined) values.push([input.name.toLowerCase(), { type, value: answer.value }]);
    remembered.delete(key);
    remembered.set(key, isSecret(input, answer.value) ? { type } : answer);
    await memento.update(REMEMBERED, [...remembered].slice(-MAX_REMEMBERED));
  }
  return Object.fromEntries(values);
}

async function askType(title: string, { name }: Input): Promise<string> {
  const other = 'Other...';
  const items = [...COMMON_TYPES, other].map((label) => ({ label }));
  const { label } = await pick(items, { title, placeHolder: `Type of ${name}` });
  return label === other ? ask({ title, prompt: `Type of ${name}`, placeHolder: 'nvarchar(50)' }, parseType) : label;
}

/** Undefined when the user wants another type. NULL is a button, so that every text can be a value. */
function askValue(
  heading: string,
  input: Input & { type: string; mapped?: Suggestion },
  last: Answer | undefined,
  dialect: Questions['dialect'],
  mayChangeType: boolean,
): Promise<Answer | undefined> {
  const { name, type, mapped } = input;
  const button = (icon: string, tooltip: string, answer?: Answer): Button => ({
    iconPath: new vscode.ThemeIcon(icon),
    tooltip,
    answer,
  });
  const problemWith = (value: string): string | undefined => {
    try {
      return void checkValue({ type, value }, dialect);
    } catch (error) {
      return withoutIcons(messageOf(error));
    }
  };
  const asNull = button('circle-slash', 'NULL', { type, value: null });
  const asEmpty = problemWith('') ? undefined : button('whitespace', 'Empty text', { type, value: '' });
  const asDefault = input.default === undefined ? undefined : button('discard', `Default: ${input.default}`, { type });
  const repeated = last?.value === null ? asNull : last?.value === '' ? asEmpty : undefined;
  const blank = repeated ?? asDefault ?? (input.output ? asNull : (asEmpty ?? asNull));

  const box = vscode.window.createInputBox();
  box.title = `${heading}: ${name} ${type}${input.output ? ' OUTPUT' : ''}`;
  box.prompt = withoutIcons(
    mapped ? `Value of ${name}, mapped to ${mapped.source}. ${mapped.doubt ?? ''}` : `Value of ${name}`,
  );
  box.placeholder = blank.tooltip;
  box.value = isSecret(input) ? '' : (last?.value ?? '');
  box.password = isSecret(input);
  box.ignoreFocusOut = true;
  box.buttons = [
    asNull,
    asEmpty,
    asDefault,
    mayChangeType ? button('symbol-class', 'Change the type') : undefined,
  ].filter((each) => each !== undefined);
  return new Promise<Answer | undefined>((resolve, reject) => {
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidTriggerButton((pressed) => resolve((pressed as Button).answer));
    box.onDidAccept(() => {
      if (!box.value) return resolve(blank.answer);
      box.validationMessage = problemWith(box.value);
      if (!box.validationMessage) resolve({ type, value: box.value });
    });
    box.onDidHide(() => reject(new vscode.CancellationError()));
    box.show();
  }).finally(() => box.dispose());
}
