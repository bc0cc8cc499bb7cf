/** The parts that every page is built from. Children given as strings become text, never markup. */
import '@vscode/codicons/dist/codicon.css';
import './common.css';

export type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

export function icon(name: string): HTMLElement {
  return element('span', { className: `codicon codicon-${name}`, ariaHidden: 'true' } as Partial<HTMLSpanElement>);
}

export function button(label: string, iconName: string, onclick: () => void): HTMLButtonElement {
  return element('button', { type: 'button', onclick }, icon(iconName), label);
}

/** A button that shows only its icon. */
export function iconButton(title: string, iconName: string, onclick: () => void): HTMLButtonElement {
  return element(
    'button',
    { type: 'button', className: 'icon-button', title, ariaLabel: title, onclick },
    icon(iconName),
  );
}

/** Marks the one button that a page is about. */
export function primary(target: HTMLButtonElement): HTMLButtonElement {
  target.classList.add('primary');
  return target;
}

/** `options` holds a value and a label for each. */
export function select(
  label: string,
  options: [string, string][],
  onchange: (value: string) => void,
): HTMLSelectElement {
  const list = element(
    'select',
    { ariaLabel: label, onchange: () => onchange(list.value) },
    ...options.map(([value, text]) => element('option', { value }, text)),
  );
  return list;
}

export function banner(
  kind: 'failure' | 'trouble' | 'notice',
  heading: string,
  text: string,
  ...actions: Child[]
): HTMLElement {
  return element(
    'section',
    { className: `banner ${kind}`, role: kind === 'notice' ? 'note' : 'alert' },
    element('div', {}, element('h2', {}, heading), text !== '' && element('p', {}, text)),
    element('div', { className: 'actions' }, ...actions),
  );
}

/** Columns whose index is in `numeric` are set flush right. */
export function table(headings: string[], rows: Child[][], numeric: number[] = []): HTMLTableElement {
  const row = (tag: 'th' | 'td', cells: Child[]): HTMLElement =>
    element(
      'tr',
      {},
      ...cells.map((cell, i) => element(tag, { className: numeric.includes(i) ? 'number' : '' }, cell)),
    );
  return element(
    'table',
    { className: 'table' },
    element('thead', {}, row('th', headings)),
    element('tbody', {}, ...rows.map((cells) => row('td', cells))),
  );
}

/** A strip of tabs that the arrow keys walk. `choose` marks one and calls `onchoose`, as a click does. */
export function tabs<Key extends string>(
  labels: Record<Key, string>,
  onchoose: (key: Key) => void,
): { element: HTMLElement; choose(key: Key): void } {
  const keys = Object.keys(labels) as Key[];
  const choose = (key: Key): void => {
    for (const [i, tab] of buttons.entries()) {
      tab.ariaSelected = String(keys[i] === key);
      tab.tabIndex = keys[i] === key ? 0 : -1;
    }
    onchoose(key);
  };
  const buttons = keys.map((key, i) => {
    const onkeydown = (event: KeyboardEvent): void => {
      const place = { ArrowLeft: i - 1, ArrowRight: i + 1, Home: 0, End: -1 }[event.key];
      if (place === undefined) return;
      event.preventDefault();
      const next = buttons.at(place % keys.length)!;
      next.focus();
      next.click();
    };
    return element('button', { type: 'button', role: 'tab', onclick: () => choose(key), onkeydown }, labels[key]);
  });
  return { element: element('nav', { className: 'tab-strip', role: 'tablist' }, ...buttons), choose };
}

interface Host {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
}
declare function acquireVsCodeApi(): Host;
let acquired: Host | undefined;
const host = (): Host => (acquired ??= acquireVsCodeApi());

/** Listens to the extension, and gives the function that writes to it. */
export function connect<Incoming, Outgoing>(receive: (message: Incoming) => void): (message: Outgoing) => void {
  window.addEventListener('message', (event: MessageEvent<Incoming>) => receive(event.data));
  return (message) => host().postMessage(message);
}

/** What a page keeps while it is hidden, and over a reload of the window. It is written to disk, so it holds no secret. */
export function pageState<State>(): { get(): State | undefined; set(state: State): void } {
  return { get: () => host().getState() as State | undefined, set: (state) => host().setState(state) };
}
