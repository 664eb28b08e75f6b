"""Upload to searchable against pypdf's bare extraction, with peak memory and warm start time.

With --scaling: the time and memory of ever longer files, which repeat the filing's pages.
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil
import pypdfium2 as pdfium
from pypdf import PdfReader

from benchmarks.server import Server, running_server

ABOUT_PAGES = 200
SCALING_PAGES = [250, 500, 1000, 2000]
SMALL_FILE = Path(__file__).parents[1] / "examples" / "Italy-111.pdf"


def add_filing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds financebench/pdfs")
    parser.add_argument("--file", help=f"a filing's name; by default the one nearest {ABOUT_PAGES} pages")


def chosen_filing(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> Path:
    filings = sorted((arguments.data / "financebench" / "pdfs").glob(arguments.file or "*.pdf"))
    if not filings:
        parser.error(f"No such filing under {arguments.data / 'financebench' / 'pdfs'}.")
    return min(filings, key=lambda path: abs(PdfReader(path).root_object["/Pages"]["/Count"] - ABOUT_PAGES))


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


def lengthen(filing: Path, pages: int, destination: Path) -> None:
    with closing(pdfium.PdfDocument(filing)) as source, closing(pdfium.PdfDocument.new()) as longer:
        while (missing := pages - len(longer)) > 0:
            longer.import_pages(source, list(range(min(missing, len(source)))))
        longer.save(destination)


def cpu_seconds(server: Server) -> float:
    """Of the server and its workers, those that have ended included."""
    process = psutil.Process(server.pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))


def measure_scaling(filing: Path, sizes: list[int], with_vectors: bool) -> None:
    print(f"{filing.name}, repeated; {'with' if with_vectors else 'without'} vectors")
    print("pages  searchable s  ms/page  ready s  ms/page  CPU ms/page  peak MB  MB over idle")
    for pages in sizes:
        with (
            tempfile.TemporaryDirectory() as folder,
            running_server({} if with_vectors else {"FOOTNOTER_EMBEDDING_MODEL": "none"}) as server,
        ):
            lengthen(filing, pages, path := Path(folder, "long.pdf"))
            upload(server, SMALL_FILE, "ready")
            with memory_samples(server) as memory:
                used, began = cpu_seconds(server), time.perf_counter()
                upload(server, path, "searchable")
                searchable = time.perf_counter() - began
                upload(server, path, "ready")
                ready, used = time.perf_counter() - began, cpu_seconds(server) - used
        each = 1000 / pages
        times = (
            f"{searchable:14.2f}{searchable * each:9.1f}{ready:9.1f}{ready * each:9.1f}{used * each:13.1f}"
        )
        print(f"{pages:5}{times}{max(memory):9.0f}{max(memory) - memory[0]:14.0f}", flush=True)


def measure_against_pypdf(filing: Path, repeats: int) -> None:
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
            for repeat in range(repeats, 0, -1):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_filing_options(parser)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scaling", type=int, nargs="*", metavar="PAGES", help=f"by default {SCALING_PAGES}")
    parser.add_argument("--vectors", action="store_true", help="with --scaling, build the vectors too")
    arguments = parser.parse_args()
    filing = chosen_filing(parser, arguments)
    if arguments.scaling is None:
        measure_against_pypdf(filing, arguments.repeats)
    else:
        measure_scaling(filing, arguments.scaling or SCALING_PAGES, arguments.vectors)


if __name__ == "__main__":
    main()
