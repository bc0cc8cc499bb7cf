/** Ctrl+C, a scheduler's stop, a terminal that closes, and Ctrl+Break on Windows. */
export const STOP_SIGNALS: readonly NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK'];
