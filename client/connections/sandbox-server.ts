import { fork, type ChildProcess } from 'node:child_process';
import { mkdtempSync, rm } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import * as vscode from 'vscode';
import type { DatabaseError } from '../../core/databases/connection';
import { parseConnectionString } from '../../core/databases/sqlserver/connection-string';
import type { SqlServerSettings } from '../../core/databases/sqlserver/settings';
import { Server } from './server';

export const SANDBOX_NAME = 'Sandbox';

function removeDisk(disk: string): void {
  // On Windows a file can still be open. What is left is in the temporary folder.
  rm(disk, { recursive: true, force: true }, () => {});
}

/** The simulated server. Its process starts when it is first needed, and again if it has died. */
export class SandboxServer extends Server {
  readonly name = SANDBOX_NAME;
  readonly description = 'simulated SQL Server';
  readonly address = SANDBOX_NAME;
  readonly signInName = "The sandbox's own login";
  readonly production = false;
  readonly contextValue = 'sandbox';
  private running: { process: ChildProcess; disk: string; settings: Promise<SqlServerSettings> } | undefined;

  /** `onReset`: the process has died, and all that was changed in it is gone. */
  constructor(private readonly onReset: () => void) {
    super();
  }

  settings(): Promise<SqlServerSettings> {
    return (this.running ??= this.start()).settings;
  }

  async signIn(): Promise<void> {}

  explain(error: DatabaseError): DatabaseError {
    return error;
  }

  override dispose(): void {
    super.dispose();
    this.running?.process.kill();
    // The window may be gone before the process is.
    if (this.running) removeDisk(this.running.disk);
  }

  private start(): NonNullable<SandboxServer['running']> {
    // A new one each time: the tables are gone with the last process, and its checkpoint files must be too.
    const disk = mkdtempSync(path.join(tmpdir(), 'etlops-sandbox-'));
    this.serverPaths['C:\\'] = path.join(disk, 'C');
    const process = fork(path.join(__dirname, 'etlops.js'), ['sandbox', '--disk', disk], {
      execArgv: [],
      silent: true,
    });
    const settings = new Promise<string>((resolve, reject) => {
      let complaint = '';
      process.stderr!.setEncoding('utf8').on('data', (text: string) => (complaint = text));
      createInterface(process.stdout!).once('line', (line) => {
        resolve(line);
        process.once('close', () => {
          if (process.killed) return;
          void vscode.window.showWarningMessage('The sandbox stopped, and is back to its sample data.');
          this.onReset();
        });
      });
      process.once('error', reject).once('close', () => {
        this.running = undefined;
        removeDisk(disk);
        reject(new Error(`The sandbox did not start. ${complaint.trim()}`));
      });
    }).then(parseConnectionString);
    return { process, disk, settings };
  }
}
