export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

const MOST_RANGES = 12;

/** [1, 2, 3, 7] becomes "pages 1–3, 7". */
export function pageList(pages: number[]): string {
  const ranges: [number, number][] = [];
  for (const page of pages.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && page <= last[1] + 1) last[1] = page;
    else ranges.push([page, page]);
  }
  if (ranges.length > MOST_RANGES) return count(pages.length, "page");
  const listed = ranges.map(([first, last]) => (first === last ? first : `${first}–${last}`));
  return `${pages.length === 1 ? "page" : "pages"} ${listed.join(", ")}`;
}
