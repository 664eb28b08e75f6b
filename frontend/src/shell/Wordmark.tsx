export function Wordmark() {
  return (
    <span className="wordmark">
      Footnoter<sup aria-hidden>1</sup>
    </span>
  );
}
