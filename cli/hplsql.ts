#!/usr/bin/env node
/**
 * Starts the bundle of hplsql-main.ts from V8's compiled form of it, which the first run leaves beside it.
 * Compiling takes longer than most scripts do, and Node 20 has no cache of its own.
 */
import { accessSync, constants, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { attempt } from '../core/files/attempt';

/** The build makes the bundle one function. */
type Bundle = (load: NodeJS.Require, fillsCache: boolean) => void;

const bundle = `${__dirname}/hplsql-main.js`;
const cache = `${__dirname}/hplsql-main.cache`;

// V8 checks its own version and the length of the source, but not its text. It copies a cache that is not aligned.
const stamp = `${statSync(bundle).mtimeMs}`.padEnd(32);

function cached(): Buffer | undefined {
  const bytes = attempt(() => readFileSync(cache));
  return bytes?.toString('utf8', 0, stamp.length) === stamp ? bytes.subarray(stamp.length) : undefined;
}

function saveCache(): void {
  const partial = `${cache}.${process.pid}`;
  try {
    writeFileSync(partial, Buffer.concat([Buffer.from(stamp), script.createCachedData()]), { flush: true });
    renameSync(partial, cache);
  } catch {
    // The disk is full, or on Windows the folder is protected or another start is reading the cache.
    if (existsSync(partial)) rmSync(partial);
  }
}

function folderIsWritable(): boolean {
  return attempt(() => (accessSync(__dirname, constants.W_OK), true)) ?? false;
}

const script = new Script(readFileSync(bundle).toString(), { filename: bundle, cachedData: cached() });
const fillsCache = script.cachedDataRejected !== false && folderIsWritable();
if (fillsCache) process.once('exit', saveCache);
(script.runInThisContext() as Bundle)(require, fillsCache);
