/*
 * The Gregorian calendar from the year 0, in 32-bit arithmetic, which is several times quicker than `Date`.
 * Days count from 1970-01-01.
 */

export interface CalendarDate {
  year: number;
  /** From 1. */
  month: number;
  day: number;
}

const DAYS_BEFORE_MONTH = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
const DAYS_BEFORE_1970 = 719_528;

function newYear(year: number): number {
  const leapDays = ((year + 3) >> 2) - (((year + 99) / 100) | 0) + (((year + 399) / 400) | 0);
  return year * 365 + leapDays - DAYS_BEFORE_1970;
}

function daysBefore(month: number, year: number): number {
  const followsLeapDay = month > 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return (DAYS_BEFORE_MONTH[month - 1] as number) + (followsLeapDay ? 1 : 0);
}

/** Nothing if there is no such date. */
export function daysOf(year: number, month: number, day: number): number | undefined {
  if (month < 1 || month > 12 || day < 1) return undefined;
  const ofYear = daysBefore(month, year) + day - 1;
  return ofYear < daysBefore(month + 1, year) ? newYear(year) + ofYear : undefined;
}

export function dateOf(days: number): CalendarDate {
  // Both guesses are right, or one too high.
  let year = ((days + DAYS_BEFORE_1970 + 2) / 365.2425) | 0;
  if (days < newYear(year)) year--;
  const ofYear = (days - newYear(year)) | 0;
  let month = (ofYear >> 5) + 2;
  if (ofYear < daysBefore(month, year)) month--;
  return { year, month, day: ofYear - daysBefore(month, year) + 1 };
}
