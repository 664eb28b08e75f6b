import { useMutation, useQueryClient } from "@tanstack/react-query";
import { startRun } from "../api/events";
import type { Question } from "../api/types";
import { conversationQuery, conversationsQuery } from "../conversations/queries";
import { useLibrary } from "../documents/LibraryProvider";
import { openConversation } from "../shell/route";

/** Starts a run, and succeeds once the server holds the question. */
export function useAsk(conversationId: string | null, options: Omit<Question, "query">) {
  const queries = useQueryClient();
  const { ticked } = useLibrary();
  return useMutation({
    mutationFn: async (question: Question) => {
      const askedFrom = location.hash;
      const { conversation_id } = await startRun({
        ...options,
        conversation_id: conversationId,
        selected_documents: ticked.length > 0 ? ticked.map(({ id }) => id) : null,
        ...question,
      });
      const conversation = conversationQuery(conversation_id);
      void queries.invalidateQueries({ queryKey: conversationsQuery.queryKey });
      await queries.cancelQueries({ queryKey: conversation.queryKey });
      await queries.prefetchQuery(conversation);
      if (location.hash === askedFrom) openConversation(conversation_id);
    },
  });
}

export type Ask = ReturnType<typeof useAsk>;
