// The legacy build also runs in browsers that are a year or two old.
import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import workerUrl from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";
import { useEffect, useState } from "react";
import { fileUrl } from "../api/upload";

const ASSETS = `${import.meta.env.BASE_URL}pdfjs`;

export function usePdf(documentId: string) {
  const [state, setState] = useState<{ pdf?: PDFDocumentProxy; error?: string }>({});
  useEffect(() => {
    GlobalWorkerOptions.workerSrc = workerUrl;
    const loading = getDocument({
      url: fileUrl(documentId, true),
      cMapUrl: `${ASSETS}/cmaps/`,
      iccUrl: `${ASSETS}/iccs/`,
      standardFontDataUrl: `${ASSETS}/standard_fonts/`,
      wasmUrl: `${ASSETS}/wasm/`,
      // A large file is fetched in ranges, only as far as the page on show needs.
      disableAutoFetch: true,
      disableStream: true,
    });
    loading.promise.then(
      (pdf) => setState({ pdf }),
      (error) => {
        if (loading.destroyed) return;
        const advice = "Check that Footnoter is running and open it again, or download the file.";
        setState({ error: error.status === 404 ? "It has been deleted." : `${error.message} ${advice}` });
      },
    );
    return () => void loading.destroy();
  }, [documentId]);
  return state;
}
