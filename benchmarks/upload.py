"""Upload to searchable against pypdf's bare extraction, with peak memory and warm start time."""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pypdf import PdfReader

from benchmarks.server import Server, running_server

ABOUT_PAGES = 200
SMALL_FILE = Path(__file__).parents[1] / "examples" / "Italy-111.pdf"


def upload(server: Server, path: Path, wait: str) -> dict[str, Any]:
    with path.open("rb") as file:
        response = server.client.post("/api/upload", params={"wait": wait}, files={"file": (path.name, file)})
    return dict(response.raise_for_status().json())


@contextmanager
def memory_samples(server: Server) -> Iterator[list[float]]:
    samples = [server.megabytes()]
    done = threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            samples.append(server.megabytes())

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds financebench/pdfs")
    parser.add_argument("--file", help=f"a filing's name; by default the one nearest {ABOUT_PAGES} pages")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    filings = sorted((arguments.data / "financebench" / "pdfs").glob(arguments.file or "*.pdf"))
    if not filings:
        parser.error(f"No such filing under {arguments.data / 'financebench' / 'pdfs'}.")
    filing = min(filings, key=lambda path: abs(PdfReader(path).root_object["/Pages"]["/Count"] - ABOUT_PAGES))

    began = time.perf_counter()
    for page in PdfReader(filing).pages:
        page.extract_text()
    peer_seconds = time.perf_counter() - began

    with tempfile.TemporaryDirectory() as data_dir:
        env = {"FOOTNOTER_DATA_DIR": data_dir}
        with running_server(env) as server, memory_samples(server) as memory:
            # The job system and the embedding model load after /health first answers.
            upload(server, SMALL_FILE, "ready")
            seconds = []
            for repeat in range(arguments.repeats, 0, -1):
                began = time.perf_counter()
                document = upload(server, filing, "searchable")
                seconds.append(time.perf_counter() - began)
                if repeat > 1:
                    server.client.delete(f"/api/documents/{document['id']}").raise_for_status()
            document = upload(server, filing, "ready")
            ready_seconds = time.perf_counter() - began
        with running_server(env) as server:
            start_seconds = server.start_seconds

    median = statistics.median(seconds)
    print(f"{filing.name}, {document['pages']} pages; warnings: {document['warnings'] or 'none'}")
    print(f"pypdf extraction      {peer_seconds:6.2f} s")
    print(f"upload to searchable  {median:6.2f} s  (median of {', '.join(f'{s:.2f}' for s in seconds)})")
    print(f"ratio                 {peer_seconds / median:6.1f} x  (target 10)")
    print(f"upload to ready       {ready_seconds:6.2f} s")
    print(f"peak memory           {max(memory):6.0f} MB (target under 600)")
    print(f"warm start            {start_seconds:6.2f} s  (target under 4)")


if __name__ == "__main__":
    main()
