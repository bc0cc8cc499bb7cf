#!/usr/bin/env node
/**
 * Starts the bundle of hplsql-main.ts from V8's compiled form of it, which the first run leaves beside it.
 * Compiling takes longer than most scripts do, and Node 20 has no cache of its own. The bundle is one function of `require`.
 */
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';

const bundle = `${__dirname}/hplsql-main.js`;
const cache = `${__dirname}/hplsql-main.cache`;

// V8 checks its own version and the length of the source, but not its text. It copies a cache that is not aligned.
const stamp = Buffer.from(`${statSync(bundle).mtimeMs}`.padEnd(32));

function cached(): Buffer | undefined {
  try {
    const bytes = readFileSync(cache);
    return stamp.equals(bytes.subarray(0, stamp.length)) ? bytes.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

const script = new Script(readFileSync(bundle).toString(), { filename: bundle, cachedData: cached() });

if (script.cachedDataRejected !== false) {
  process.once('exit', () => {
    const partial = `${cache}.${process.pid}`;
    try {
      writeFileSync(partial, Buffer.concat([stamp, script.createCachedData()]), { flush: true });
      renameSync(partial, cache);
    } catch {
      // The folder is read-only, or on Windows another start is reading the cache.
      if (existsSync(partial)) rmSync(partial);
    }
  });
}

(script.runInThisContext() as (load: NodeJS.Require) => void)(require);
