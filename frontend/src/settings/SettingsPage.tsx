import { ArrowLeft } from "lucide-react";
import { useEffect, useRef } from "react";
import { useSession } from "../accounts/SessionProvider";
import { settingsHref } from "../shell/route";
import { useTitle } from "../ui/useTitle";
import { AccountSettings } from "./AccountSettings";
import { KeySettings } from "./KeySettings";
import { MemorySettings } from "./MemorySettings";
import { ScriptSettings } from "./ScriptSettings";
import { ServerSettings } from "./ServerSettings";
import "../styles/settings.css";

const ACCOUNT = { name: "account", label: "Account", content: <AccountSettings /> };
const SECTIONS = [
  ACCOUNT,
  { name: "keys", label: "API keys", content: <KeySettings /> },
  { name: "memory", label: "Memory", content: <MemorySettings /> },
  {
    name: "tools",
    label: "Tools",
    content: (
      <>
        <ScriptSettings />
        <ServerSettings />
      </>
    ),
  },
];

export default function SettingsPage({ section, back }: { section: string; back: string }) {
  const { accounts } = useSession();
  const heading = useRef<HTMLHeadingElement>(null);
  const sections = SECTIONS.filter(({ name }) => accounts || name !== "keys");
  const current = sections.find(({ name }) => name === section) ?? ACCOUNT;
  useTitle(`${current.label} · Settings`);
  useEffect(() => heading.current?.focus(), []);

  return (
    <div className="scroller">
      <div className="column settings">
        <header>
          <h1 ref={heading} tabIndex={-1}>
            Settings
          </h1>
          <a className="button quiet" href={back}>
            <ArrowLeft aria-hidden /> Back to asking
          </a>
        </header>
        <nav aria-label="Settings">
          {sections.map(({ name, label }) => (
            <a key={name} href={settingsHref(name)} aria-current={name === current.name ? "page" : undefined}>
              {label}
            </a>
          ))}
        </nav>
        {current.content}
      </div>
    </div>
  );
}
