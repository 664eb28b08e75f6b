/** Without a fraction, the bar only shows that work is going on. */
export function ProgressBar({ label, fraction }: { label: string; fraction: number | null }) {
  return (
    <div className="progress">
      <span>{label}</span>
      {fraction !== null && <span className="numeric">{Math.round(fraction * 100)}%</span>}
      <progress aria-label={label} value={fraction ?? undefined} />
    </div>
  );
}
