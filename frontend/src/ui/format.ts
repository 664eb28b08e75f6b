export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

export function estimate(seconds: number): string {
  const minutes = Math.max(1, Math.round(seconds / 60));
  return `about ${minutes < 120 ? count(minutes, "minute") : count(Math.round(minutes / 60), "hour")}`;
}

/** "guest_count" becomes "Guest count". */
export function readable(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/** [1, 2, 3, 7] becomes ["1–3", "7"]. */
export function ranges(numbers: number[]): string[] {
  const found: [number, number][] = [];
  for (const n of numbers.toSorted((a, b) => a - b)) {
    const last = found.at(-1);
    if (last && n <= last[1] + 1) last[1] = n;
    else found.push([n, n]);
  }
  return found.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
}

const MOST_RANGES = 12;

export function pageList(pages: number[], unit = "page"): string {
  const listed = ranges(pages);
  if (listed.length > MOST_RANGES) return count(pages.length, unit);
  return `${unit}${pages.length === 1 ? "" : "s"} ${listed.join(", ")}`;
}

const SIZES = ["KB", "MB", "GB", "TB"];

/** In steps of 1,024, as the server's limits are. */
export function size(bytes: number): string {
  if (bytes < 1024) return count(bytes, "byte");
  const step = Math.min(SIZES.length, Math.floor(Math.log2(bytes) / 10));
  return `${(bytes / 1024 ** step).toLocaleString("en", { maximumFractionDigits: 1 })} ${SIZES[step - 1]}`;
}

export function moment(time: string): string {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}
