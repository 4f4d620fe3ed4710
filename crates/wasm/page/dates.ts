// Counts of time as dates: NumPy's datetime64, and the CF conventions' "days since 2000-01-01".
import type { ZarrArray } from "../js/index.js";

/** Gives nothing for a count that is no date of JavaScript's. */
export type DateOf = (count: number | bigint) => string | undefined;

const SECOND = 1_000_000_000n;
const NANOSECONDS = new Map(
  Object.entries({
    "W weeks": 604_800n * SECOND,
    "D days": 86_400n * SECOND,
    "h hours": 3600n * SECOND,
    "m minutes": 60n * SECOND,
    "s seconds": SECOND,
    "ms milliseconds": 1_000_000n,
    "us μs microseconds": 1000n,
    "ns nanoseconds": 1n,
  }).flatMap(([names, length]) => names.split(" ").map((name) => [name, length] as const)),
);
const CF_UNITS = /^([a-z]+?)s? since (\d{1,4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::([\d.]+))?)? ?(?:Z|UTC|\+00:?00)?$/i;
/** Before this, CF's standard calendar is the Julian one (CF conventions, "Calendar"). */
const GREGORIAN = BigInt(Date.UTC(1582, 9, 15)) * 1_000_000n;

function isoOf(nanoseconds: bigint): string | undefined {
  const fraction = ((nanoseconds % SECOND) + SECOND) % SECOND;
  const date = new Date(Number((nanoseconds - fraction) / 1_000_000n));
  if (Number.isNaN(date.getTime())) return undefined;
  const digits = fraction ? `.${`${fraction}`.padStart(9, "0").replace(/0+$/, "")}` : "";
  return (date.toISOString().slice(0, -5) + digits).replace(/T00:00:00$/, "");
}

function counting(unit: bigint, epoch: bigint, earliest?: bigint): DateOf {
  return (count) => {
    if (typeof count === "number" && !Number.isFinite(count)) return undefined;
    const whole = typeof count === "bigint" ? count : BigInt(Math.trunc(count));
    // A float's fraction of a day means no more than microseconds.
    const part = typeof count === "bigint" ? 0n : BigInt(Math.round(((count % 1) * Number(unit)) / 1000)) * 1000n;
    const time = epoch + whole * unit + part;
    return earliest !== undefined && (time < earliest || epoch < earliest) ? undefined : isoOf(time);
  };
}

/** How the array's values are dates, if they are. */
export function datesOf({ dataType, attributes }: ZarrArray): DateOf | undefined {
  if (typeof dataType !== "string" && dataType.name === "numpy.datetime64") {
    const { unit, scale_factor: scale } = dataType.configuration as { unit: string; scale_factor: number };
    const length = NANOSECONDS.get(unit);
    if (length) return counting(length * BigInt(scale), 0n);
    if (unit !== "Y" && unit !== "M") return undefined;
    const months = scale * (unit === "Y" ? 12 : 1);
    return (count) => new Date(Date.UTC(1970, Number(count) * months)).toJSON()?.slice(0, unit === "Y" ? -20 : -17);
  }
  const [, unit, ...fields] = CF_UNITS.exec(String(attributes.units).trim()) ?? [];
  const length = unit?.length > 2 ? NANOSECONDS.get(`${unit.toLowerCase()}s`) : undefined;
  const calendar = String(attributes.calendar ?? "standard").toLowerCase();
  const isPacked = "scale_factor" in attributes || "add_offset" in attributes;
  if (!length || isPacked || !/^(standard|(proleptic_)?gregorian)$/.test(calendar)) return undefined;
  const [year, month, day, hours, minutes, seconds] = fields.map((field) => Number(field ?? 0));
  const millis = new Date(0).setUTCFullYear(year, month - 1, day) + (hours * 60 + minutes) * 60_000;
  const epoch = BigInt(millis) * 1_000_000n + BigInt(Math.round((seconds || 0) * 1e9));
  return counting(length, epoch, calendar.startsWith("proleptic") ? undefined : GREGORIAN);
}
