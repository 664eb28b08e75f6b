import type { Parent, PhrasingContent, Root, Text } from "mdast";
import type { Claim } from "../api/types";

type Options = { source: string; claims: Claim[]; footnotes: number[] };

const MARK = /( ?\[\d+\]| ?[†‡])/;
const LEGEND = /^\*(?:[†‡] |General knowledge from the model).*\*$/;

/** The claim that each UTF-16 unit of the text belongs to. The server counts code points. */
function claimAtEachUnit(source: string, claims: Claim[]): (Claim | undefined)[] {
  const points = Array.from(source);
  const owners = new Array<Claim | undefined>(points.length);
  for (const claim of claims) owners.fill(claim, claim.start, claim.end);
  return points.flatMap((point, index) => new Array(point.length).fill(owners[index]));
}

function element(hName: string, hProperties: Record<string, string>, value: string): PhrasingContent {
  return { type: "emphasis", data: { hName, hProperties }, children: [{ type: "text", value }] };
}

/** Wraps each claim in a span that names its source, and turns the marks between claims into `sup`s. */
export function remarkClaims({ source, claims, footnotes }: Options) {
  const owners = claimAtEachUnit(source, claims);
  let cursor = 0;

  // Escapes and indentation make a node's value shorter than its source, so each unit is looked up in turn.
  function stretches({ value, position }: Text) {
    cursor = position?.start.offset ?? cursor;
    const end = position?.end.offset ?? source.length;
    const found: { text: string; claim?: Claim }[] = [];
    for (const unit of value.split("")) {
      const index = source.indexOf(unit, cursor);
      if (index >= 0 && index < end) cursor = index + 1;
      const claim = owners[cursor - 1];
      const last = found.at(-1);
      if (last && last.claim === claim) last.text += unit;
      else found.push({ text: unit, claim });
    }
    return found;
  }

  function withMarks(text: string): PhrasingContent[] {
    return text.split(MARK).map((piece) => {
      const mark = piece.trim();
      const n = /^\[(\d+)\]$/.exec(mark)?.[1];
      if (n && footnotes.includes(Number(n))) return element("sup", {}, n);
      return mark === "†" || mark === "‡" ? element("sup", {}, mark) : { type: "text", value: piece };
    });
  }

  function visit(parent: Parent): void {
    parent.children = parent.children.flatMap((node): Parent["children"] => {
      if (node.type === "text") {
        return stretches(node).flatMap(({ text, claim }) =>
          claim ? element("span", { dataSource: claim.source }, text) : withMarks(text),
        );
      }
      const { start, end } = node.position ?? {};
      if (node.type === "paragraph" && LEGEND.test(source.slice(start?.offset, end?.offset))) {
        node.data = { hProperties: { className: ["legend"] } };
      } else if ("children" in node) visit(node);
      return [node];
    });
  }

  return (tree: Root) => visit(tree);
}
