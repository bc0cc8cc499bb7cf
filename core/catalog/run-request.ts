/** Everything that one execution can be given, as the catalog knows it. */
import type { PackagePath } from './browse';
import type { PropertyOverride } from './overrides';
import type { PackageParameter } from './parameters';
import type { Id } from './sql';

interface ScaleOutRequest {
  /** Any worker when empty. */
  workerIds: string[];
  retries: number;
}

export interface RunRequest {
  path: PackagePath;
  referenceId?: Id;
  /** A built-in level's number, or a customized level's name. The catalog's own default when absent. */
  loggingLevel?: number | string;
  values: ReadonlyMap<PackageParameter, string>;
  overrides?: readonly PropertyOverride[];
  use32Bit?: boolean;
  /** False runs it on the catalog's own server. The catalog's default when absent. */
  scaleOut?: ScaleOutRequest | false;
  dumpOnError?: boolean;
  /** Event codes, separated by semicolons. */
  dumpOnCodes?: string;
}

/** The run was described wrongly, and nothing was sent. The message never holds a value, which may be a secret. */
export class InvalidRunError extends Error {}
