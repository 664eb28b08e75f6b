import { useMutation } from "@tanstack/react-query";
import { ArrowUp, Paperclip, Square } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import TextareaAutosize from "react-textarea-autosize";
import { api, body, byId } from "../api/client";
import { AddButton } from "../documents/AddButton";
import { DomainStatus } from "../tools/DomainStatus";
import { ToolPickers } from "../tools/ToolPickers";
import type { ToolChoice } from "../tools/useToolChoice";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useStored } from "../ui/useStored";
import { ModelPickers } from "./ModelPickers";
import { ProviderStatus } from "./ProviderStatus";
import { TickedChip } from "./TickedChip";
import type { Ask } from "./useAsk";
import type { ModelChoice } from "./useModelChoice";

export const QUESTION_BOX = "question";

/** `running` is the id of the run in progress, if there is one. */
type Props = {
  ask: Ask;
  choice: ModelChoice;
  tools: ToolChoice;
  running?: string;
  following: boolean;
  replying: boolean;
  onFilesAdded: () => void;
};

export function Composer({ ask, choice, tools, running, following, replying, onFilesAdded }: Props) {
  const [draft, setDraft] = useStored("draft", "", "sessionStorage");
  const box = useRef<HTMLTextAreaElement>(null);
  const stop = useMutation({ mutationFn: (id: string) => body(api.POST("/runs/{id}/cancel", byId(id))) });
  const ready = draft.trim() !== "" && !running && !ask.isPending;
  const { provider } = choice;
  // An unusable provider is explained once, not again as the reason a question was refused.
  const refused = ask.error && !(provider && !provider.available && provider.detail === ask.error.message);
  const opening = tools.domain ? "Say what you need done" : "Ask about your documents";
  const clearError = () => ask.error && ask.reset();

  useEffect(() => {
    // On a touch screen, focus would cover the page with a keyboard.
    if (!following && !matchMedia("(pointer: coarse)").matches) box.current?.focus();
  }, [following]);

  function send() {
    if (!ready) return;
    // The text stays until the server holds it, and whatever was typed meanwhile stays after.
    const forget = () => setDraft((now) => (now.startsWith(draft) ? now.slice(draft.length) : now));
    ask.mutate({ query: draft }, { onSuccess: forget });
  }

  function sendOnEnter(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <div className="composer-area">
      {provider && <ProviderStatus provider={provider} />}
      <DomainStatus choice={tools} />
      {ask.error && (
        <Notice tone="error" title="The question was not sent">
          {refused ? ask.error.message : "Set this provider up, or choose another."}
        </Notice>
      )}
      {running && stop.variables === running && stop.error && (
        <Notice tone="error">{stop.error.message}</Notice>
      )}
      <div className="composer">
        <TextareaAutosize
          ref={box}
          id={QUESTION_BOX}
          aria-label="Question"
          placeholder={replying ? "Type your reply" : following ? "Ask a follow-up" : opening}
          enterKeyHint="send"
          maxRows={8}
          value={draft}
          onChange={(event) => {
            setDraft(event.target.value);
            clearError();
          }}
          onKeyDown={sendOnEnter}
        />
        <AddButton
          className="icon-button attach"
          aria-label="Add documents"
          title="Add documents"
          onAdded={onFilesAdded}
        >
          <Paperclip aria-hidden />
        </AddButton>
        <div className="composer-options">
          <ModelPickers choice={choice} onChange={clearError} />
          <ToolPickers choice={tools} onChange={clearError} />
          <TickedChip />
        </div>
        <IconButton
          className="send"
          icon={running ? Square : ArrowUp}
          label={running ? "Stop" : "Send"}
          aria-disabled={!running && !ready}
          onClick={() => (running ? stop.mutate(running) : send())}
        />
      </div>
    </div>
  );
}
