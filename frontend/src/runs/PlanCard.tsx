import { Route } from "lucide-react";
import type { Plan } from "../api/types";
import { count, duration } from "../ui/format";
import { agentName } from "./agentNames";
import { Card } from "./Card";

const MOST_DOCUMENTS = 8;
const TITLES = { llm: "Plan", direct: "Plan", fallback: "Plan, made by matching words" };

export function PlanCard({ plan, seconds }: { plan: Plan; seconds: number }) {
  const agents = plan.steps.map(({ agent }) => agentName(agent).toLowerCase());
  const more = plan.documents.length - MOST_DOCUMENTS;
  return (
    <Card icon={Route} title={TITLES[plan.source]} aside={duration(seconds)}>
      <p>{agents.length > 0 ? `Consult ${agents.join(", then ")}.` : "Reply directly."}</p>
      {plan.documents.slice(0, MOST_DOCUMENTS).map(({ id, filename, reason }) => (
        <p key={id}>
          <strong>{filename}</strong> · {reason}
        </p>
      ))}
      {more > 0 && <p>And {count(more, "more document")}.</p>}
    </Card>
  );
}
