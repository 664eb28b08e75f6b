import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { requiredContext } from "../ui/context";
import { useStored } from "../ui/useStored";
import { documentsQuery } from "./queries";
import { useUploads } from "./useUploads";

function useTicked() {
  const { data: documents } = useQuery(documentsQuery);
  const [ids, setIds] = useStored<string[]>("ticked", []);
  // A ticked document may have been deleted since, here or elsewhere.
  const ticked = useMemo(() => {
    const wanted = new Set(ids);
    return (documents ?? []).filter(({ id, status }) => wanted.has(id) && status !== "failed");
  }, [documents, ids]);
  return {
    ticked,
    tick: (id: string, on: boolean) =>
      setIds((all) => (on ? [...all, id] : all.filter((other) => other !== id))),
    tickAll: (wanted: string[]) => setIds((all) => [...new Set([...all, ...wanted])]),
    untickAll: () => setIds([]),
  };
}

const [Library, useLibrary] = requiredContext<ReturnType<typeof useTicked> & ReturnType<typeof useUploads>>(
  "LibraryProvider",
);

export { useLibrary };

export function LibraryProvider({ children }: { children: ReactNode }) {
  return <Library value={{ ...useTicked(), ...useUploads() }}>{children}</Library>;
}
