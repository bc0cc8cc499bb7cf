/** Below this, loading the module `v8` costs more than is won. */
const LONG_SCRIPT = 50_000;

/**
 * While a long script is parsed and compiled, V8 spends more on inlining those parts of this program than it wins.
 * This stops its inlining until the script first waits, or until the function that it gives is called.
 */
export async function holdInlining(script: string): Promise<() => void> {
  if (script.length < LONG_SCRIPT) return () => {};
  const { setFlagsFromString } = await import('node:v8');
  let isHeld = true;
  const release = (): void => {
    if (isHeld) setFlagsFromString('--turbo-inlining');
    isHeld = false;
  };
  setFlagsFromString('--no-turbo-inlining');
  setImmediate(release);
  // V8 rejects a cache of compiled code that was made under other flags.
  process.prependListener('exit', release);
  return release;
}
