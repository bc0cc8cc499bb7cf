import * as vscode from 'vscode';
import type { Servers } from '../connections/servers';
import type { Executions } from '../executions/executions';
import { registerCommands } from '../ui/commands';
import { withoutIcons } from '../ui/errors';
import { savedConfigurations } from './configurations';
import type { RunTask } from './task';

const TASK_TYPE = 'etlops';
const COMMANDS = ['runPackage', 'rerun', 'editAndRerun', 'showJobs', 'openRunConfiguration'] as const;

export function registerRun(context: vscode.ExtensionContext, servers: Servers, executions: Executions): void {
  const services = { servers, executions };
  const handlers = COMMANDS.map((name) => [
    name,
    async (argument: never) => (await import('./commands'))[name](services, argument),
  ]);
  registerCommands(context, Object.fromEntries(handlers));

  const taskFor = (definition: vscode.TaskDefinition, scope: vscode.Task['scope']): vscode.Task => {
    const run = new vscode.CustomExecution(async (resolved) =>
      (await import('./commands')).taskTerminal(services, resolved as RunTask),
    );
    const name = String(definition['configuration']);
    return new vscode.Task(definition, scope ?? vscode.TaskScope.Workspace, name, TASK_TYPE, run, []);
  };
  context.subscriptions.push(
    vscode.tasks.registerTaskProvider(TASK_TYPE, {
      provideTasks: () =>
        savedConfigurations().map(({ name, connection, package: path }) =>
          Object.assign(taskFor({ type: TASK_TYPE, configuration: name }, undefined), {
            detail: withoutIcons(`${path} on ${connection}`),
          }),
        ),
      resolveTask: (task) => taskFor(task.definition, task.scope),
    }),
  );
}
