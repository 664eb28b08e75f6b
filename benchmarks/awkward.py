"""Awkward PDFs through a real server: is every expected phrase in its page's text once the file is ready?"""

import argparse
import json
import time
import unicodedata
from pathlib import Path

from benchmarks.server import running_server


def plain(text):
    return " ".join(unicodedata.normalize("NFKC", text).split())


def upload(client, path, password=None):
    with path.open("rb") as file:
        form = {"password": password} if password else None
        return client.post("/api/upload?wait=ready", files={"file": (path.name, file)}, data=form).json()


def refusal_faults(client, path, code):
    given = upload(client, path).get("code")
    return [] if given == code else [f"expected the error {code}, got {given}"]


def reading_faults(client, path, case, verbose):
    code = case.get("expect_error_without_password")
    faults = refusal_faults(client, path, code) if code else []
    document = upload(client, path, case["password"])
    if "code" in document:
        return [*faults, f"refused: {document['code']}"]
    for expected in case["expect"]:
        page = client.get(f"/api/documents/{document['id']}/pages/{expected['page']}").raise_for_status()
        if plain(expected["phrase"]) not in plain(text := page.json()["text"]):
            faults.append(f"page {expected['page']} lacks {expected['phrase']!r}" + f":\n{text}" * verbose)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds awkward/")
    parser.add_argument("--only", nargs="+", metavar="FILE", help="these files alone, by name")
    parser.add_argument("--verbose", action="store_true", help="print each page that lacks a phrase")
    arguments = parser.parse_args()
    folder = arguments.data / "awkward"
    if not (folder / "manifest.jsonl").is_file():
        parser.error(f"There is no manifest.jsonl in {folder}.")
    lines = (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["file"] in (arguments.only or [case["file"]])]
    read, refused = [], []
    # Vectors change no page's text.
    with running_server({"FOOTNOTER_EMBEDDING_MODEL": "none"}) as server:
        for case in cases:
            began, path = time.perf_counter(), folder / case["file"]
            if code := case.get("expect_error"):
                faults = refusal_faults(server.client, path, code)
            else:
                faults = reading_faults(server.client, path, case, arguments.verbose)
            (refused if code else read).append(not faults)
            seconds = time.perf_counter() - began
            print(
                f"{'FAIL' if faults else 'ok':5}{path.name:26}{seconds:5.1f} s", *faults, sep="  ", flush=True
            )
    print(f"fully read: {sum(read)} of {len(read)}; the right error: {sum(refused)} of {len(refused)}")


if __name__ == "__main__":
    main()
