/** One pass over a tree that ties each name to its declaration. */
import {
  tokenBefore,
  walk,
  type Call,
  type DataType,
  type FunctionCall,
  type Identifier,
  type Node,
  type Reference,
  type Script,
  type Span,
  type Statement,
} from '../../syntax';
import { isPartitionFunction } from '../../hplsql/builtins/partitions';
import { findLocal, type Bindings, type Local, type Scope, type Use } from './bindings';
import { databaseNamedBy } from './extract';
import { keyOf } from './names';
import { nextTokenStart } from './spans';
import { eachStatement } from './statements';

export function bind(script: Script): Bindings {
  return new Binder(script).run();
}

/** Whether the node's text goes to the database, where a name that is no variable is a column. */
export function isSql(node: Node): boolean {
  switch (node.kind) {
    case 'query':
    case 'insert':
    case 'update':
    case 'delete':
    case 'merge':
    case 'createTable':
    case 'createView':
    case 'createIndex':
    case 'truncate':
    case 'command':
    case 'compare':
    case 'summary':
      return true;
    case 'functionCall':
      // These take a table, columns and `key = value` pairs.
      return isPartitionFunction(node.name.parts[0]!.name.toUpperCase());
    default:
      return false;
  }
}

const TAKES_BARE_NAMES = new Set([
  'use',
  'createDatabase',
  'drop',
  'setOption',
  'include',
  'hive',
  'copy',
  'copyFromLocal',
  'insertDirectory',
]);

class Binder {
  private readonly bindings: Bindings;
  private readonly hplsql: boolean;
  private readonly packages = new Map<string, Scope['symbols']>();
  /** Nodes ahead of the walk: those that are assigned to, and those whose name is no use of a local. */
  private readonly written = new Set<Node>();
  private readonly skipped = new Set<Node>();
  /** Locals that become visible once the walk passes an offset, so that `x INT := x` reads the outer `x`. */
  private readonly waiting: { from: number; local: Local }[] = [];
  private scope: Scope;
  private sqlEnd = -1;
  private bareNamesEnd = -1;

  constructor(private readonly script: Script) {
    this.hplsql = script.dialect === 'hplsql';
    this.scope = { start: 0, end: script.text.length, symbols: new Map() };
    const lists = { locals: [], uses: [], calls: [], objectNames: [], profiles: [], includes: [], databases: [] };
    this.bindings = { ...lists, scopes: [this.scope], statements: [] };
  }

  run(): Bindings {
    const { bindings, script } = this;
    if (!this.hplsql) this.startBatch(0);
    walk(script.statements, (node, parent) => this.visit(node, parent));
    this.reveal(Infinity);
    for (const use of bindings.uses) {
      // A routine runs after its definition, so it sees globals that are declared below it.
      if (this.hplsql && use.scope.routine) use.local ??= this.findOutsideRoutine(use);
      use.local?.uses.push(use);
    }
    eachStatement(script.statements, (statement, parent) => {
      if (!parent || this.standsInList(statement, parent)) bindings.statements.push(statement);
    });
    return bindings;
  }

  private visit(node: Node, parent: Node | undefined): boolean {
    this.reveal(node.start);
    while (this.hplsql && this.scope.parent && node.start >= this.scope.end) this.scope = this.scope.parent;
    if (this.hplsql && node.start >= this.sqlEnd && isSql(node)) this.sqlEnd = node.end;
    if (this.hplsql && TAKES_BARE_NAMES.has(node.kind)) this.bareNamesEnd = node.end;

    // The variable of a rule stands for the value that it tests.
    if (node.kind === 'command' && node.name.startsWith('CREATE RULE')) return false;

    switch (node.kind) {
      case 'identifier':
        if (!this.hplsql && !node.quoted && !this.skipped.has(node)) this.useVariable(node.name, node);
        return false;
      case 'variable':
        this.useVariable(node.name, node);
        return false;
      case 'reference':
        if (this.hplsql && !this.skipped.has(node)) this.useReference(node);
        return false;
      case 'dataType':
        this.useIfDeclared(node.path.parts[0]);
        return false;
      case 'objectName':
        this.bindings.objectNames.push(node);
        break;
      case 'call':
      case 'functionCall':
        this.call(node, parent);
        break;
      case 'argument':
        if (node.name) this.skipped.add(node.name);
        if (node.output) this.written.add(node.value);
        break;
      default:
        this.declarations(node);
        this.mentions(node, parent);
    }
    return true;
  }

  private declarations(node: Node): void {
    switch (node.kind) {
      case 'go':
        this.startBatch(node.end);
        break;
      case 'routine':
        if (this.hplsql) this.enter(node);
        else this.startBatch(node.start);
        this.scope.routine = node;
        break;
      case 'package': {
        const name = node.name.parts.at(-1)?.name ?? '';
        this.enter(node);
        this.scope.packageName = name;
        // A specification and its body share their variables.
        this.scope.symbols = this.packages.get(keyOf(name)) ?? this.scope.symbols;
        this.packages.set(keyOf(name), this.scope.symbols);
        break;
      }
      case 'block':
      case 'while':
        if (this.hplsql) this.enter(node);
        break;
      case 'forRange':
      case 'forQuery':
        this.enter(node);
        if (node.kind === 'forRange') this.declare(node.variable, 'variable', node, undefined, node.high.end);
        else this.declare(node.variable, 'row', node, undefined, node.query.end);
        break;
      case 'parameter':
        this.declare(node.name, 'parameter', node, node.type, node.end);
        break;
      case 'declaration': {
        const kind = node.constant ? 'constant' : node.type.attribute === 'ROWTYPE' ? 'row' : 'variable';
        for (const name of node.names) this.declare(name, kind, node, node.type, node.end);
        break;
      }
      case 'declareCursor':
        if (this.hplsql || !node.name.name.startsWith('@')) this.declare(node.name, 'cursor', node);
        break;
      case 'declareCondition':
        this.declare(node.name, 'condition', node);
        break;
      case 'declareType':
        this.declare(node.name, 'type', node);
        break;
      case 'allocateCursor':
        this.declare(node.name, 'cursor', node);
        this.useIfDeclared(node.locator);
    }
  }

  private mentions(node: Node, parent: Node | undefined): void {
    const write = (target: Node): unknown => this.written.add(target);
    switch (node.kind) {
      case 'assignment':
        if (node.variable) write(node.variable);
        if (this.hplsql && parent?.kind !== 'set') this.skipped.add(node.target);
        else (node.target.kind === 'row' ? node.target.values : [node.target]).forEach(write);
        break;
      case 'selectItem':
      case 'getDiagnostics':
        if (node.target) write(node.target);
        break;
      case 'into':
        node.targets.forEach(write);
        break;
      case 'executeSql':
        node.into.forEach(write);
        break;
      case 'fetch':
        node.into.forEach(write);
        this.useIfDeclared(node.cursor);
        break;
      case 'open':
      case 'close':
      case 'deallocate':
      case 'cursorAttribute':
        this.useIfDeclared(node.cursor);
        break;
      case 'forQuery':
        if (node.query.kind === 'identifier') this.useIfDeclared(node.query);
        break;
      case 'signal':
      case 'declareHandler':
        if (typeof node.condition === 'object') this.useIfDeclared(node.condition);
        break;
      case 'exceptionHandler':
        for (const condition of node.conditions) this.useIfDeclared(condition);
        break;
      case 'associateLocators':
        for (const locator of node.locators) this.useIfDeclared(locator);
        break;
      case 'clause':
        if (node.name.startsWith('CURRENT OF') && node.parts[0]?.kind === 'identifier')
          this.useIfDeclared(node.parts[0]);
        break;
      case 'drop':
        if (this.hplsql && /^(?:DATABASE|SCHEMA)$/.test(node.type) && node.names[0]?.parts.length === 1)
          this.useIfDeclared(node.names[0].parts[0]);
        break;
      case 'include':
        this.bindings.includes.push(node);
        break;
      case 'path':
        this.useIfDeclared({ ...node, kind: 'identifier', name: node.value, quoted: false });
        break;
      case 'mapObject':
      case 'copy':
      case 'compareSource':
        if (node.profile) this.bindings.profiles.push(node.profile);
        break;
      case 'use':
        this.bindings.databases.push({ start: node.start, end: node.end, name: databaseNamedBy(node.database) });
    }
  }

  private call(node: Call | FunctionCall, parent: Node | undefined): void {
    if (node.kind === 'call' && node.result) this.written.add(node.result);
    const name = node.kind === 'call' ? node.procedure : node.name;
    if (name.kind === 'variable') return;
    const local = this.hplsql ? findLocal(this.scope, keyOf(name.parts[0]!.name)) : undefined;
    // `EXEC text` runs the SQL in a variable, and `list(1)` is an element.
    if (local && (node.kind === 'call' && node.open === undefined ? true : this.isCollection(local))) {
      this.use(name.parts[0]!, node, local);
      return;
    }
    const { start, end, args } = node;
    const forRows = parent?.kind === 'functionTable';
    this.bindings.calls.push({ start, end, node, name, args, forRows, inSql: start < this.sqlEnd });
  }

  private useVariable(name: string, node: Node): void {
    if (name[0] !== '@') return;
    const local = this.scope.symbols.get(keyOf(name));
    if (local || name[1] !== '@') this.use({ name, start: node.start, end: node.end }, node, local);
  }

  private useReference(node: Reference): void {
    const [first, second] = node.parts as [Identifier, ...Identifier[]];
    if (!first.name) return;
    const local = findLocal(this.scope, keyOf(first.name));
    if (second) {
      const member = this.packages.get(keyOf(first.name))?.get(keyOf(second.name));
      // In SQL, `t.col` belongs to the table even when a plain variable is also named `t`.
      if (local && (node.start >= this.sqlEnd || local.kind === 'row' || this.isCollection(local))) {
        this.use(first, node, local);
      } else if (member) this.use(second, node, member);
    } else if (!local && this.written.has(node)) this.declare(first, 'variable', node, undefined, node.end);
    else this.use(first, node, local);
  }

  private useIfDeclared(name: Identifier | undefined): void {
    // T-SQL variables are met when the walk reaches them.
    if (!name || (!this.hplsql && name.name.startsWith('@'))) return;
    const local = findLocal(this.scope, keyOf(name.name));
    if (local) this.use(name, name, local);
  }

  private use({ name, start, end }: Span & { name: string }, node: Node, local: Local | undefined): void {
    const place = start < this.sqlEnd ? 'sql' : start < this.bareNamesEnd ? 'name' : 'code';
    const colon = name[0] === ':' ? 1 : 0;
    const writes = this.written.has(node);
    this.bindings.uses.push({ name, start: start + colon, end, node, scope: this.scope, local, writes, place });
  }

  private declare(name: Identifier, kind: Local['kind'], node: Node, type?: DataType, from = name.end): void {
    this.skipped.add(name);
    if (!name.name) return;
    // A T-SQL cursor outlives its batch.
    const scope = kind === 'cursor' && !this.hplsql ? this.bindings.scopes[0]! : this.scope;
    const local: Local = { name: name.name, start: name.start, end: name.end, kind, type, node, scope, uses: [] };
    this.bindings.locals.push(local);
    this.waiting.push({ from, local });
  }

  private reveal(offset: number): void {
    while (this.waiting.length > 0 && this.waiting.at(-1)!.from <= offset) {
      const { local } = this.waiting.pop()!;
      local.scope.symbols.set(keyOf(local.name), local);
    }
  }

  private findOutsideRoutine({ scope, name }: Use): Local | undefined {
    let outside: Scope | undefined = scope;
    while (outside?.routine) outside = outside.parent;
    return findLocal(outside, keyOf(name));
  }

  private isCollection({ type, scope }: Local): boolean {
    return type !== undefined && findLocal(scope, keyOf(type.name))?.kind === 'type';
  }

  /** The scope takes in the space after the node, where a block that has no END yet is being written. */
  private enter(node: Span): void {
    const { routine, packageName } = this.scope;
    const end = nextTokenStart(this.script, node.end);
    this.scope = { start: node.start, end, parent: this.scope, symbols: new Map(), routine, packageName };
    this.bindings.scopes.push(this.scope);
  }

  private startBatch(start: number): void {
    const root = this.bindings.scopes[0]!;
    if (this.scope !== root) this.scope.end = start;
    this.scope = { start, end: root.end, parent: root, symbols: new Map() };
    this.bindings.scopes.push(this.scope);
  }

  private standsInList(statement: Statement, parent: Statement): boolean {
    const { tokens } = this.script;
    switch (parent.kind) {
      case 'block':
        return statement.start >= (parent.body[0]?.start ?? Infinity);
      case 'if':
        // Only the form that closes with END IF holds lists.
        return tokens.values[tokenBefore(tokens, parent.end)] === 'IF';
      case 'while':
        return this.hplsql;
      case 'routine':
        return !this.hplsql && parent.type !== 'FUNCTION';
      default:
        return parent.kind !== 'package' && parent.kind !== 'declareHandler';
    }
  }
}
