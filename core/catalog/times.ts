/** Times as `timeAsText` gives them, in the server's zone: `2024-01-31 08:00:00.1234567 +01:00`. */

/** `2024-01-31T08:00:00.1234567+01:00` */
export function isoTime(time: string): string {
  return time.replace(' ', 'T').replace(' ', '');
}

/** Milliseconds since 1970. */
export function instantOf(time: string): number {
  return Date.parse(isoTime(time));
}

/** `2024-01-31 08:00:00 +01:00` */
export function withoutFraction(time: string): string {
  return time.replace(/\.\d+/, '');
}

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** `Jan 31 08:00` for a narrow row, with the year when it is not this one. */
export function shortTime(time: string): string {
  const year = time.startsWith(String(new Date().getFullYear())) ? '' : ` ${time.slice(0, 4)}`;
  return `${MONTHS[Number(time.slice(5, 7)) - 1]} ${Number(time.slice(8, 10))}${year} ${time.slice(11, 16)}`;
}

/** The two largest units: `2 h 5 min`, `3 min 20 s`, `0.4 s`. */
export function formatDuration(seconds: number): string {
  if (seconds < 9.95) return `${Number(Math.max(seconds, 0).toFixed(1))} s`;
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours > 0) return `${hours} h ${minutes} min`;
  return minutes > 0 ? `${minutes} min ${whole % 60} s` : `${whole} s`;
}

/** A moment on this machine's clock, written as the server's times are: `2024-01-31 08:00:00 +01:00`. */
export function localTime(moment: Date): string {
  const offset = -moment.getTimezoneOffset();
  const clock = new Date(moment.getTime() + offset * 60_000).toISOString().slice(0, 19).replace('T', ' ');
  return `${clock} ${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
}
