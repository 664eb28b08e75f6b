import { useState } from "react";
import type { Document } from "../api/types";
import { fileUrl } from "../api/upload";
import { Highlights } from "./Highlights";
import type { Shown } from "./Reader";
import { Unplaced } from "./Unplaced";

type Props = Shown & { document: Document; onError: () => void };

export function ImagePage({ document: { id, filename }, width, passage, boxes, onError }: Props) {
  const [loaded, setLoaded] = useState(false);
  return (
    <>
      {passage && !boxes && <Unplaced text={passage.text} />}
      <div className="page" style={{ width }}>
        <img src={fileUrl(id)} alt={filename} onLoad={() => setLoaded(true)} onError={onError} />
        {loaded && boxes && <Highlights boxes={boxes} width={width} />}
      </div>
    </>
  );
}
