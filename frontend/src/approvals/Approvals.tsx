import { useMutation, useQueryClient } from "@tanstack/react-query";
import { api, body, byId } from "../api/client";
import { hasCode } from "../api/errors";
import type { Decision, Result } from "../api/types";
import { conversationQuery } from "../conversations/queries";
import { Notice } from "../ui/Notice";
import { ApprovalCard } from "./ApprovalCard";

type Reply = { approvalId: string; decision: Decision | "cancel" };

function send(id: string, { approvalId, decision }: Reply) {
  if (decision === "cancel") return body(api.POST("/runs/{id}/cancel", byId(id)));
  const params = { path: { id, approval_id: approvalId }, query: { wait: false } };
  return body(api.POST("/runs/{id}/approvals/{approval_id}", { params, body: decision }));
}

/** Stays when its cards go, to say so if another tab decided first. */
export function Approvals({ result, onDecided }: { result: Result; onDecided: () => void }) {
  const queries = useQueryClient();
  const { queryKey } = conversationQuery(result.conversation_id);
  const reply = useMutation({
    mutationFn: (reply: Reply) => send(result.run_id, reply),
    onSuccess: onDecided,
    // Also after an error: the run may have been settled elsewhere, or have failed as it resumed.
    onSettled: () => queries.invalidateQueries({ queryKey }),
  });
  const open = result.status === "needs_approval" ? result.approvals : [];
  const tooLate = hasCode(reply.error, "already_decided");
  return (
    <>
      {tooLate && <Notice tone="warning">Your decision was not used: this call was already settled.</Notice>}
      {open.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          busy={reply.isPending}
          error={reply.variables?.approvalId === approval.id ? reply.error?.message : undefined}
          onDecide={(decision) => reply.isPending || reply.mutate({ approvalId: approval.id, decision })}
          onEdit={() => reply.isError && reply.reset()}
        />
      ))}
    </>
  );
}
