/** Speaks the Debug Adapter Protocol for one `DebugRun`. */
import { EventEmitter, once } from 'node:events';
import path from 'node:path';
import {
  DebugSession,
  Event,
  ExitedEvent,
  InitializedEvent,
  InvalidatedEvent,
  Response,
  TerminatedEvent,
} from '@vscode/debugadapter';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { DebugRun } from '../../core/hplsql/debug/debug-run';
import type { Frame } from '../../core/hplsql/debug/frames';
import type {
  Change,
  ChangeAnswer,
  ChangeQuestion,
  LaunchSettings,
  OpenTransactions,
} from '../../core/hplsql/debug/protocol';
import type { Step, Stop } from '../../core/hplsql/debug/stepper';
import type { Output } from '../../core/hplsql/debug/transcript';
import { reasonOf } from '../../core/hplsql/errors';
import { References } from './variables';

const THREAD = 1;
/** How long a server gets to cancel and roll back before its connection is simply dropped. */
export const PATIENCE_MILLISECONDS = 5000;

const CAPABILITIES: Dap.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsEvaluateForHovers: true,
  supportsSetVariable: true,
  supportsExceptionInfoRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsTerminateRequest: true,
  exceptionBreakpointFilters: [
    { filter: 'caught', label: 'Caught Errors', description: 'Errors that a handler of the script will take.' },
    { filter: 'uncaught', label: 'Uncaught Errors', description: 'Errors that end the script.', default: true },
  ],
};

const CATEGORIES: Record<Output['kind'], string> = {
  print: 'stdout',
  error: 'stderr',
  sql: 'console',
  remark: 'console',
};

export class HplsqlAdapter extends DebugSession {
  private launched: { run: DebugRun; program: string } | undefined;
  private finished: Promise<void> | undefined;
  private readonly references = new References();
  private readonly answers = new EventEmitter();
  private questions = 0;

  /** Each gives the body of its response, and fails by throwing. */
  private readonly requests: Record<string, (args: never) => unknown> = {
    launch: (settings: LaunchSettings) => this.launch(settings),
    setBreakpoints: (args: Dap.SetBreakpointsArguments) => this.setBreakpoints(args),
    setExceptionBreakpoints: ({ filters }: Dap.SetExceptionBreakpointsArguments) =>
      this.run.stopOnErrors({ caught: filters.includes('caught'), uncaught: filters.includes('uncaught') }),
    configurationDone: () => void (this.finished ??= this.runToEnd(this.run)),
    threads: () => ({ threads: [{ id: THREAD, name: 'HPL/SQL' }] }),
    stackTrace: (args: Dap.StackTraceArguments) => this.stackTrace(args),
    scopes: (args: Dap.ScopesArguments) => this.scopes(args),
    variables: (args: Dap.VariablesArguments) => this.variables(args),
    setVariable: (args: Dap.SetVariableArguments) => this.setVariable(args),
    evaluate: (args: Dap.EvaluateArguments) => this.evaluate(args),
    exceptionInfo: () => this.exceptionInfo(),
    continue: () => this.resume(),
    next: () => this.resume('over'),
    stepIn: () => this.resume('in'),
    stepOut: () => this.resume('out'),
    pause: () => this.run.pause(),
    answerChange: ({ id, isAllowed }: ChangeAnswer) => void this.answers.emit(String(id), isAllowed),
    terminate: () => this.launched?.run.stop(),
    disconnect: () => this.stopRun().then(() => super.shutdown()),
  };

  constructor() {
    super();
    this.setDebuggerLinesStartAt1(true);
    this.setDebuggerColumnsStartAt1(true);
  }

  override shutdown(): void {
    void this.stopRun().then(() => super.shutdown());
  }

  protected override initializeRequest(response: Dap.InitializeResponse): void {
    this.sendResponse({ ...response, body: CAPABILITIES });
  }

  /** The base class answers what it does not implement with success, and cannot wait for a handler. */
  protected override dispatchRequest(request: Dap.Request): void {
    if (request.command === 'initialize') return super.dispatchRequest(request);
    void this.answer(request).then(
      (body) => this.sendResponse({ ...new Response(request), body }),
      (error) => this.sendResponse(new Response(request, reasonOf(error))),
    );
  }

  private async answer({ command, arguments: args }: Dap.Request): Promise<unknown> {
    if (!Object.hasOwn(this.requests, command)) throw new Error(`The HPL/SQL debugger has no request ${command}.`);
    return this.requests[command]!(args as never);
  }

  private get run(): DebugRun {
    if (!this.launched) throw new Error('No script has been launched.');
    return this.launched.run;
  }

  private launch(settings: LaunchSettings): void {
    const run = new DebugRun(settings, {
      show: (output) => this.show(output),
      stopped: (stop) => this.stopped(stop),
      allow: (change, signal) => this.allow(change, signal),
      transactions: (profiles) => this.sendEvent(new Event('transactions', { profiles } satisfies OpenTransactions)),
    });
    this.launched = { run, program: settings.program };
    // Only now, since breakpoints are placed in the text that will run.
    this.sendEvent(new InitializedEvent());
  }

  private async runToEnd(run: DebugRun): Promise<void> {
    const status = await run.run().catch((error: unknown) => {
      this.show({ kind: 'error', text: `${reasonOf(error)}\n` });
      return 1;
    });
    this.sendEvent(new ExitedEvent(status));
    this.sendEvent(new TerminatedEvent());
  }

  private async stopRun(): Promise<void> {
    this.launched?.run.stop();
    await Promise.race([this.finished, new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS))]);
  }

  private async allow(change: Change, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const id = ++this.questions;
    this.sendEvent(new Event('change', { ...change, id } satisfies ChangeQuestion));
    const [isAllowed] = (await once(this.answers, String(id), { signal })) as unknown[];
    if (isAllowed !== true) throw new Error('The change was refused.');
  }

  private sourceOf(file = this.launched!.program): Dap.Source {
    return { name: path.basename(file).replace(/^untitled:/, ''), path: file };
  }

  private show({ kind, text, place }: Output): void {
    const link = place && { source: this.sourceOf(place.file), line: this.convertDebuggerLineToClient(place.line) };
    this.sendEvent(new Event('output', { category: CATEGORIES[kind], output: text, ...link }));
  }

  private stopped(stop: Stop): void {
    const text = stop.reason === 'exception' ? stop.fault.message : undefined;
    this.sendEvent(new Event('stopped', { reason: stop.reason, text, threadId: THREAD, allThreadsStopped: true }));
  }

  private resume(step?: Step): Dap.ContinueResponse['body'] {
    this.run.resume(step);
    this.references.clear();
    return { allThreadsContinued: true };
  }

  private setBreakpoints({
    source,
    breakpoints = [],
  }: Dap.SetBreakpointsArguments): Dap.SetBreakpointsResponse['body'] {
    const requests = breakpoints.map((each) => ({
      ...each,
      line: this.convertClientLineToDebugger(each.line),
      column: each.column === undefined ? undefined : this.convertClientColumnToDebugger(each.column),
    }));
    return {
      breakpoints: this.run.setBreakpoints(source.path ?? '', requests).map((binding, index) => {
        if ('problem' in binding) return { verified: false, message: binding.problem };
        const isInline = requests[index]?.column !== undefined;
        const column = isInline ? this.convertDebuggerColumnToClient(binding.column) : undefined;
        return { verified: true, line: this.convertDebuggerLineToClient(binding.line), column };
      }),
    };
  }

  /** Frames are numbered from 1, innermost first. */
  private frame(id = 1): Frame {
    const frame = this.run.paused.frames[id - 1];
    if (!frame) throw new Error('That call has returned.');
    return frame;
  }

  private stackTrace({ startFrame = 0, levels }: Dap.StackTraceArguments): Dap.StackTraceResponse['body'] {
    const { frames } = this.run.paused;
    const stackFrames = frames
      .slice(startFrame, levels ? startFrame + levels : undefined)
      .map(({ unit, point }, at) => ({
        id: startFrame + at + 1,
        name: unit.name,
        source: this.sourceOf(point!.file),
        line: this.convertDebuggerLineToClient(point!.line),
        column: this.convertDebuggerColumnToClient(point!.column),
      }));
    return { stackFrames, totalFrames: frames.length };
  }

  private scopes({ frameId }: Dap.ScopesArguments): Dap.ScopesResponse['body'] {
    const frame = this.frame(frameId);
    const scopes = this.run.paused
      .groups(frame)
      .map((group) => ({ name: group.name, variablesReference: this.references.add(group, frame), expensive: false }));
    return { scopes };
  }

  private variables({
    variablesReference,
    filter,
    start,
    count,
  }: Dap.VariablesArguments): Dap.VariablesResponse['body'] {
    const { branch, frame } = this.references.get(variablesReference);
    const isWanted = !filter || (filter === 'indexed') === (branch.size !== undefined);
    return {
      variables: isWanted ? branch.items(start, count).map((item) => this.references.describe(item, frame)) : [],
    };
  }

  private async setVariable(args: Dap.SetVariableArguments): Promise<Dap.SetVariableResponse['body']> {
    const { branch, frame } = this.references.get(args.variablesReference);
    const item = branch.find(args.name);
    if (!item?.set) throw new Error(`${args.name} cannot be changed.`);
    const value = item.set((await this.run.evaluate(frame, args.value, 'watch')) ?? null);
    return this.references.describe({ ...item, value }, frame);
  }

  private async evaluate({
    expression,
    frameId,
    context,
  }: Dap.EvaluateArguments): Promise<Dap.EvaluateResponse['body']> {
    const frame = this.frame(frameId);
    const purpose = context === 'repl' ? 'console' : context === 'watch' ? 'watch' : 'hover';
    const value = await this.run.evaluate(frame, expression, purpose);
    if (value === undefined) {
      this.sendEvent(new InvalidatedEvent(['variables']));
      return { result: '', variablesReference: 0 };
    }
    const shown = this.references.describe({ name: expression, value, path: expression }, frame);
    const { type, variablesReference, indexedVariables } = shown;
    return { result: shown.value, type, variablesReference, indexedVariables };
  }

  private exceptionInfo(): Dap.ExceptionInfoResponse['body'] {
    const { stop } = this.run.paused;
    if (stop.reason !== 'exception') throw new Error('The script did not stop on an error.');
    const { message, details } = stop.fault;
    return {
      exceptionId: details.condition ?? (details.fatal ? 'Error in the script' : 'SQLEXCEPTION'),
      description: message,
      breakMode: stop.isCaught ? 'always' : 'unhandled',
    };
  }
}
