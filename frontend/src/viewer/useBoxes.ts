import { useQuery } from "@tanstack/react-query";
import type { Box, Citation } from "../api/types";
import { conversationQuery } from "../conversations/queries";
import { useConversationId } from "../shell/route";

/** A footnote opened while its answer streams has no boxes yet. They come with the run's result. */
export function useBoxes(citation?: Citation): Box[] | undefined {
  const { data } = useQuery({ ...conversationQuery(useConversationId() ?? ""), enabled: false });
  if (!citation || citation.boxes.length > 0) return citation?.boxes;
  const same = (other: Citation) =>
    (["document_id", "page", "start", "quote"] as const).every((key) => other[key] === citation[key]);
  const boxes = data?.turns.flatMap(({ result }) => result.citations).findLast(same)?.boxes;
  return boxes?.length ? boxes : undefined;
}
