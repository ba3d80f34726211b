// Numbers and times as people read them, each with its unit.

export const count = (number) =>
  number > 0 && number < 0.005 ? "<0.01" : number.toLocaleString("en", { maximumFractionDigits: 2 });

export const percent = (share) =>
  share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;

export const plural = (number, one, many = `${one}s`) =>
  `${count(number)} ${count(number) === "1" ? one : many}`;

export const cores = (number) => plural(number, "core");
export const files = (number) => plural(number, "file");
export const queries = (number) => plural(number, "query", "queries");
export const rows = (number) => plural(number, "row");

export const sum = (list, valueOf = (item) => item) =>
  list.reduce((total, item) => total + valueOf(item), 0);

export function duration(ms) {
  if (ms > 0 && ms < 0.5) return "<1 ms";
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const [minutes, hours, days] = [60, 3600, 86400].map((unit) => Math.floor(seconds / unit));
  const both = (large, small, unit) => (small ? `${large} ${small} ${unit}` : large);
  if (!hours) return both(`${minutes} min`, seconds % 60, "s");
  return days ? both(`${days} d`, hours % 24, "h") : both(`${hours} h`, minutes % 60, "min");
}

// Round steps for an axis of durations, in ms.
export const DURATION_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500,
  ...[1, 2, 5, 10, 15, 30].flatMap((n) => [n * 1e3, n * 60e3]),
  ...[1, 2, 6, 12, 24, 168, 720].map((hours) => hours * 3600e3)].sort((a, b) => a - b);

export function bytes(size) {
  if (size === null) return "–";
  const units = ["B", "KB", "MB", "GB", "TB", "PB"];
  let unit = 0;
  for (; size >= 1000 && unit < units.length - 1; unit++) size /= 1024;
  return `${size.toFixed(unit && size < 9.95 ? 1 : 0)} ${units[unit]}`;
}

const toSecond = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const toMinute = new Intl.DateTimeFormat([], { timeStyle: "short", hourCycle: "h23" });
const dayOfYear = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });

// The server's times are microseconds since 1970. They are shown in the browser's time zone.
export function clock(microseconds) {
  const time = new Date(microseconds / 1000);
  const isToday = time.toDateString() === new Date().toDateString();
  return `${isToday ? "" : `${dayOfYear.format(time)} `}${toSecond.format(time)}`;
}

// For an axis of times, whose ticks are in seconds since 1970.
export function tickLabels(ticks) {
  const precision = ticks.some((tick) => tick % 60) ? toSecond : toMinute;
  return ticks.map((tick) => new Date(tick * 1000)).map((time) =>
    (time.getHours() || time.getMinutes() || time.getSeconds() ? precision : dayOfYear).format(time));
}
