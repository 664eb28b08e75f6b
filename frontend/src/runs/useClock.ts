import { useEffect, useState } from "react";

/** Seconds since the run started: the last event's time, plus what has passed here since it came. */
export function useClock(at: number, running: boolean): number {
  const [now, setNow] = useState(at);
  useEffect(() => {
    if (!running) return;
    const seen = performance.now();
    const timer = setInterval(() => setNow(at + (performance.now() - seen) / 1000), 250);
    return () => clearInterval(timer);
  }, [at, running]);
  return running ? Math.max(now, at) : at;
}
