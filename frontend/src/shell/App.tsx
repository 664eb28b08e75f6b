import { PanelLeft, SquarePen } from "lucide-react";
import { useState } from "react";
import { QUESTION_BOX } from "../asking/Composer";
import { ConversationView } from "../conversations/ConversationView";
import { DropTarget } from "../documents/DropTarget";
import { IconButton } from "../ui/IconButton";
import { Modal } from "../ui/Modal";
import { useMinWidth } from "../ui/useMinWidth";
import { ViewerPane } from "../viewer/ViewerPane";
import { useViewer } from "../viewer/ViewerProvider";
import { openConversation } from "./route";
import { Sidebar } from "./Sidebar";
import { ThemePicker } from "./ThemePicker";
import { useTheme } from "./useTheme";
import { Wordmark } from "./Wordmark";

const TWO_COLUMNS = 900;
const THREE_COLUMNS = 1400;

export function App() {
  const { place } = useViewer();
  const [theme, setTheme] = useTheme();
  const [drawerOpen, setDrawerOpen] = useState(false);
  const wide = useMinWidth(TWO_COLUMNS);
  const docked = useMinWidth(place ? THREE_COLUMNS : TWO_COLUMNS);
  const themePicker = <ThemePicker theme={theme} onChange={setTheme} />;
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
            onClick={() => document.getElementById(QUESTION_BOX)?.focus()}
          >
            Skip to the question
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
        <ConversationView onFilesAdded={showLibrary} />
      </main>
      {place && <ViewerPane place={place} beside={wide} />}
      <DropTarget onDrop={showLibrary} />
    </div>
  );
}
