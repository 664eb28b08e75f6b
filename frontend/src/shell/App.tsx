import { PanelLeft, SquarePen } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { QUESTION_BOX } from "../asking/Composer";
import { ConversationView } from "../conversations/ConversationView";
import { DropTarget } from "../documents/DropTarget";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { IconButton } from "../ui/IconButton";
import { Modal } from "../ui/Modal";
import { useMinWidth } from "../ui/useMinWidth";
import { ViewerPane } from "../viewer/ViewerPane";
import { useViewer } from "../viewer/ViewerProvider";
import { conversationHref, openConversation, useConversationId, useSettingsSection } from "./route";
import { Sidebar } from "./Sidebar";
import { Wordmark } from "./Wordmark";

const SettingsPage = lazy(() => import("../settings/SettingsPage"));

const TWO_COLUMNS = 900;
const THREE_COLUMNS = 1400;

export function App({ themePicker }: { themePicker: ReactNode }) {
  const { place } = useViewer();
  const section = useSettingsSection();
  const conversationId = useConversationId();
  // The settings lead back to the conversation that they were opened from.
  const [lastId, setLastId] = useState(conversationId);
  if (section === null && lastId !== conversationId) setLastId(conversationId);
  const [drawerOpen, setDrawerOpen] = useState(false);
  const wide = useMinWidth(TWO_COLUMNS);
  const docked = useMinWidth(place ? THREE_COLUMNS : TWO_COLUMNS);
  const closeDrawer = () => setDrawerOpen(false);
  const showLibrary = () => setDrawerOpen(!docked);

  return (
    <div className="app">
      {wide && (
        // Hidden, not removed, so that it keeps its filter and scroll while a document takes its room.
        <div className="dock" hidden={!docked}>
          <button
            type="button"
            className="button skip"
            onClick={() => document.querySelector<HTMLElement>(`#${QUESTION_BOX}, .settings h1`)?.focus()}
          >
            Skip to the {section === null ? "question" : "settings"}
          </button>
          <Sidebar>{themePicker}</Sidebar>
        </div>
      )}
      {!docked && drawerOpen && (
        <Modal label="Library" className="drawer" onClose={closeDrawer}>
          <Sidebar onClose={closeDrawer}>{themePicker}</Sidebar>
        </Modal>
      )}
      <main>
        {!docked && (
          <header className="top-bar">
            <button
              type="button"
              className="button quiet"
              aria-haspopup="dialog"
              onClick={() => setDrawerOpen(true)}
            >
              <PanelLeft aria-hidden /> Library
            </button>
            <Wordmark />
            <IconButton icon={SquarePen} label="New conversation" onClick={() => openConversation(null)} />
          </header>
        )}
        {section === null ? (
          <ConversationView onFilesAdded={showLibrary} />
        ) : (
          <ErrorBoundary>
            <Suspense>
              <SettingsPage section={section} back={conversationHref(lastId)} />
            </Suspense>
          </ErrorBoundary>
        )}
      </main>
      {place && <ViewerPane place={place} beside={wide} />}
      <DropTarget onDrop={showLibrary} />
    </div>
  );
}
