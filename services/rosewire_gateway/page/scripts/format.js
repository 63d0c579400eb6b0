// Numbers and times in words. Times are in the reader's own zone.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
// In a stream without times, this many milliseconds stand for one post.
export const ONE_POST = 1000;

const numbers = new Intl.NumberFormat("en");
const dates = (options) => new Intl.DateTimeFormat("en-GB", options);
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const DATE = { day: "numeric", month: "short" };

export const formatNumber = numbers.format;
export const formatClock = dates(CLOCK).format;
export const formatSecond = dates({ ...CLOCK, second: "2-digit" }).format;
export const formatDay = dates(DATE).format;
export const formatDate = dates({ ...DATE, year: "numeric" }).format;
const formatBareMoment = dates({ ...DATE, ...CLOCK }).format;

export const formatFullMoment = dates({ ...DATE, ...CLOCK, year: "numeric" }).format;
// A citation travels, so it has the zone of a briefing and not the reader's.
export const formatCitedMoment = dates({
  ...{ ...DATE, ...CLOCK, year: "numeric", second: "2-digit" },
  ...{ timeZone: "UTC", timeZoneName: "short" },
}).format;

const yearOf = (time) => new Date(time).getFullYear();
let presentYear = null;

/** Names a time in the year that goes without saying. */
export function setPresent(time) {
  presentYear = yearOf(time);
}

export function formatMoment(time) {
  return (yearOf(time) === presentYear ? formatBareMoment : formatFullMoment)(time);
}

/** Spells the reader's day as a date field does. */
export function isoDay(time) {
  return new Date(time - new Date(time).getTimezoneOffset() * MINUTE).toISOString().slice(0, 10);
}

export function formatSpan(from, to) {
  const [first, last] = [formatDate(from), formatDate(to)];
  if (first === last) return `${first}, ${formatClock(from)} to ${formatClock(to)}`;
  return `${first.slice(-4) === last.slice(-4) ? formatDay(from) : first} to ${last}`;
}

export function zoneName() {
  const zone = dates({}).resolvedOptions().timeZone;
  return zone.includes("/") && !zone.startsWith("Etc/")
    ? `${zone.split("/").at(-1).replaceAll("_", " ")} time`
    : `times in ${zone}`;
}

export function nounFor(count, noun) {
  return count === 1 ? noun : `${noun.replace(/y$/, "ie")}s`;
}

export function counted(count, noun) {
  return `${formatNumber(count)} ${nounFor(count, noun)}`;
}

export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

export function formatDuration(length) {
  if (length >= 2 * DAY) return counted(Math.round(length / DAY), "day");
  if (length >= 2 * HOUR || length === HOUR) return counted(Math.round(length / HOUR), "hour");
  if (length >= MINUTE) return counted(Math.round(length / MINUTE), "minute");
  return counted(Math.round(length / 1000), "second");
}

/** A place on a chart's axis: a time or, without times, how far into the stream. */
export function formatPosition(position, timed) {
  return timed ? formatMoment(position) : `post ${formatNumber(Math.round(position / ONE_POST))}`;
}

function namer(type) {
  const names = new Intl.DisplayNames("en", { type });
  return (code) => {
    try {
      return names.of(code);
    } catch {
      return code;
    }
  };
}

export const countryName = namer("region");
export const languageName = namer("language");

export function placeName([name, country]) {
  return [...new Set([name, countryName(country)])].filter(Boolean).join(", ");
}
