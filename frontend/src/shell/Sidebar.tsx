import { SquarePen, X } from "lucide-react";
import type { ReactNode } from "react";
import { AccountBar } from "../accounts/AccountBar";
import { ConversationList } from "../conversations/ConversationList";
import { DocumentPanel } from "../documents/DocumentPanel";
import { IconButton } from "../ui/IconButton";
import { conversationHref } from "./route";
import { Wordmark } from "./Wordmark";

/** `onClose` is given when the sidebar is a drawer. */
export function Sidebar({ onClose, children }: { onClose?: () => void; children: ReactNode }) {
  return (
    <aside className="sidebar" aria-label="Library">
      <header>
        <Wordmark />
        {onClose && <IconButton icon={X} label="Close the library" onClick={onClose} />}
      </header>
      <a className="button" href={conversationHref(null)} onClick={onClose}>
        <SquarePen aria-hidden /> New conversation
      </a>
      <ConversationList onOpen={onClose} />
      <DocumentPanel />
      <AccountBar onOpen={onClose} />
      <footer>
        <a href="/docs" target="_blank" rel="noreferrer">
          API reference
        </a>
        {children}
      </footer>
    </aside>
  );
}
