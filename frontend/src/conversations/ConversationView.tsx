import { useQuery } from "@tanstack/react-query";
import { useSession } from "../accounts/SessionProvider";
import { hasCode } from "../api/errors";
import { Composer } from "../asking/Composer";
import { useAsk } from "../asking/useAsk";
import { useModelChoice } from "../asking/useModelChoice";
import { Welcome } from "../asking/Welcome";
import { conversationHref, useConversationId } from "../shell/route";
import { useToolChoice } from "../tools/useToolChoice";
import { Notice } from "../ui/Notice";
import { useTitle } from "../ui/useTitle";
import { conversationQuery } from "./queries";
import { Thread } from "./Thread";

export function ConversationView({ onFilesAdded }: { onFilesAdded: () => void }) {
  const id = useConversationId();
  const { data, error, refetch } = useQuery({ ...conversationQuery(id ?? ""), enabled: id !== null });
  const gone = hasCode(error, "unknown_conversation");
  const conversation = gone ? undefined : data;
  const choice = useModelChoice();
  const tools = useToolChoice();
  const ask = useAsk(gone ? null : id, { ...choice.request, ...tools.request });
  const running = conversation?.turns.findLast(({ result }) => result.status === "running")?.result.run_id;
  const busy = ask.isPending || running !== undefined;

  // The browser's history keeps titles, where the next person to sign in could read them.
  useTitle(useSession().accounts ? undefined : conversation?.title);

  return (
    <>
      {conversation ? (
        <Thread key={id} conversation={conversation} onAsk={busy ? undefined : ask.mutate} />
      ) : (
        <div className="scroller">
          <div className="column">
            {id === null && <Welcome busy={busy} onAsk={ask.mutate} />}
            {error && (
              <Notice tone="error" onRetry={gone ? undefined : refetch}>
                {gone ? (
                  <>
                    This conversation no longer exists. <a href={conversationHref(null)}>Start a new one.</a>
                  </>
                ) : (
                  error.message
                )}
              </Notice>
            )}
          </div>
        </div>
      )}
      <Composer
        ask={ask}
        onFilesAdded={onFilesAdded}
        choice={choice}
        tools={tools}
        replying={conversation?.turns.at(-1)?.result.status === "needs_input"}
        running={running}
        following={conversation !== undefined}
      />
    </>
  );
}
