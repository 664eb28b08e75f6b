import { useInfiniteQuery } from "@tanstack/react-query";
import { Notice } from "../ui/Notice";
import { ConversationRow } from "./ConversationRow";
import { conversationsQuery } from "./queries";

export function ConversationList({ onOpen }: { onOpen?: () => void }) {
  const { data, error, refetch, hasNextPage, fetchNextPage } = useInfiniteQuery(conversationsQuery);
  const conversations = data?.pages.flatMap((page) => page.conversations) ?? [];
  if (!error && conversations.length === 0) return null;
  return (
    <nav className="conversations" aria-labelledby="conversations-heading">
      <div className="section-head">
        <h2 id="conversations-heading" className="eyebrow">
          Conversations
        </h2>
      </div>
      {error && (
        <Notice tone="error" onRetry={refetch}>
          {error.message}
        </Notice>
      )}
      <ul>
        {conversations.map((conversation) => (
          <ConversationRow key={conversation.id} conversation={conversation} onOpen={onOpen} />
        ))}
        {hasNextPage && (
          <li>
            <button type="button" className="button quiet" onClick={() => fetchNextPage()}>
              Show older
            </button>
          </li>
        )}
      </ul>
    </nav>
  );
}
