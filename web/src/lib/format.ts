// Figures and times for people. What is absent is empty text.

const whole = new Intl.NumberFormat('en-US');
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export const formatCount = (count?: number | string): string => (count === undefined ? '' : whole.format(+count));
export const formatCompact = (value: number): string => compact.format(value);

export const countOf = (count: number, noun: string, plural = `${noun}s`): string =>
  `${formatCount(count)} ${count === 1 ? noun : plural}`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** "CalculationNeeded" becomes "Calculation needed". */
export const inWords = (name: string): string =>
  capitalized(name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));

/** In units of 1,000, as the command line has them. */
export function formatBytes(bytes?: number): string {
  if (bytes === undefined) return '';
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${units[power] ?? ''}`;
}

export function formatDuration(milliseconds?: number): string {
  if (milliseconds === undefined) return '';
  if (milliseconds < 999.5) return `${Math.round(Math.max(milliseconds, 0))} ms`;
  if (milliseconds < 59_950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `2025-01-15T02:30:00.000Z`, but with the digits of the browser's time zone. */
const localDigits = (time: number): string =>
  new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString();

export const formatTime = (time?: number): string =>
  time === undefined ? '' : localDigits(time).slice(0, 19).replace('T', ' ');

export const formatClock = (time?: number): string => (time === undefined ? '' : localDigits(time).slice(11, 23));

export function formatAge(time?: number): string {
  if (time === undefined) return '';
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

export const includesText = (text: string | undefined, sought: string): boolean =>
  (text ?? '').toLowerCase().includes(sought.trim().toLowerCase());
