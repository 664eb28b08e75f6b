import { CircleCheck, CircleDashed, CircleHelp, CircleX, type LucideIcon, SearchCheck } from "lucide-react";
import type { ComparisonRow } from "../api/types";

/** `rank` puts what needs attention first. */
export const VERDICTS: Record<ComparisonRow["verdict"], { word: string; icon: LucideIcon; rank: number }> = {
  not_met: { word: "Not met", icon: CircleX, rank: 0 },
  unclear: { word: "Unclear", icon: CircleHelp, rank: 1 },
  not_stated: { word: "Not stated", icon: CircleDashed, rank: 2 },
  to_verify: { word: "To verify", icon: SearchCheck, rank: 3 },
  met: { word: "Met", icon: CircleCheck, rank: 4 },
};
