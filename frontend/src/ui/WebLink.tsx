import { webAddress } from "./webAddress";

/** Shows the address that it leads to. Anything but a web address stays text. */
export function WebLink({ url }: { url: string }) {
  const href = webAddress(url);
  if (!href) return <span className="web-link">{url}</span>;
  return (
    <a className="web-link" href={href} title={href} target="_blank" rel="noreferrer">
      {href}
    </a>
  );
}
