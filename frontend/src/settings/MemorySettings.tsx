import { type QueryClient, useInfiniteQuery, useMutation, useQueryClient } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { use, useState } from "react";
import { api, body, byId } from "../api/client";
import type { Memory } from "../api/types";
import { conversationHref } from "../shell/route";
import { FormDialog } from "../ui/FormDialog";
import { moment } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { PagedList } from "./PagedList";
import { memoryQuery } from "./queries";
import { FocusSection, Section } from "./Section";

const LABEL_LENGTH = 60;

/** Without an id, everything. */
async function forget(queries: QueryClient, id?: string): Promise<void> {
  await body(id ? api.DELETE("/memory/{id}", byId(id)) : api.DELETE("/memory"));
  await queries.invalidateQueries({ queryKey: ["memory"] });
}

function MemoryRow({ memory: { id, text, conversation_id, created_at } }: { memory: Memory }) {
  const queries = useQueryClient();
  const focusSection = use(FocusSection);
  const remove = useMutation({ mutationFn: () => forget(queries, id), onSuccess: focusSection });
  return (
    <li>
      <div>
        <p className="notes">{text}</p>
        <p className="hint">
          {moment(created_at)} · <a href={conversationHref(conversation_id)}>Its conversation</a>
        </p>
        {remove.error && (
          <p role="alert" className="error-text">
            {remove.error.message}
          </p>
        )}
      </div>
      <IconButton
        icon={Trash2}
        label={`Forget ${text.slice(0, LABEL_LENGTH)}`}
        aria-disabled={remove.isPending}
        onClick={() => remove.isPending || remove.mutate()}
      />
    </li>
  );
}

function Memories({ kind, empty }: { kind: Memory["kind"]; empty: string }) {
  return (
    <PagedList query={useInfiniteQuery(memoryQuery(kind))} empty={empty}>
      {(page) => page.memories.map((memory) => <MemoryRow key={memory.id} memory={memory} />)}
    </PagedList>
  );
}

export function MemorySettings() {
  const queries = useQueryClient();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Section title="Facts about you">
        <p className="hint">
          Taken only from your own words, such as “I fly from Lisbon”, and used in later conversations.
        </p>
        <Memories kind="fact" empty="No facts are remembered." />
      </Section>
      <Section title="Past turns">
        <p className="hint">What you asked, for when you refer to it in another conversation.</p>
        <Memories kind="turn" empty="No turns are remembered." />
      </Section>
      <Section title="Start again">
        <button type="button" className="button" onClick={() => setAsking(true)}>
          <Trash2 aria-hidden /> Forget everything
        </button>
      </Section>
      {asking && (
        <FormDialog
          title="Forget everything?"
          action="Forget"
          onSubmit={() => forget(queries)}
          onClose={() => setAsking(false)}
        >
          <p>Every fact and past turn is forgotten for good. Your conversations and documents stay.</p>
        </FormDialog>
      )}
    </>
  );
}
