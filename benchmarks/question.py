"""Ten questions about a 3-page document, against a plain pipeline: `python -m benchmarks.question`."""

import argparse
import asyncio
import io
import re
import tempfile
import textwrap
import time
from pathlib import Path

from benchmarks.harness import add_model_arguments, load_cases, settings_for
from benchmarks.plain_pipeline import plain_answer
from footnoter.agents.caller import ModelCaller
from footnoter.core.results import Request
from footnoter.store.database import LOCAL_OWNER
from footnoter.wiring import open_services
from tests.support.pdfs import make_pdf

TEXT = Path(__file__).with_name("cases").joinpath("handbook.txt").read_text(encoding="utf-8")
PAGES = ["\n".join(textwrap.fill(line, 90) for line in page.splitlines()) for page in TEXT.split("---\n")]


async def main(arguments):
    with tempfile.TemporaryDirectory() as folder:
        async with open_services(settings_for(arguments, folder)) as app:
            model = ModelCaller(await (await app.models.choose()).load(lambda *_: None), lambda _: None)

            async def upload(name, pages):
                return await app.library.add(
                    LOCAL_OWNER, name, io.BytesIO(make_pdf(*pages, title=name)), wait="ready"
                )

            async def ours(question, document):
                request = Request(query=question, selected_documents=[document.id])
                result = await app.runs.wait(LOCAL_OWNER, await app.runs.start(LOCAL_OWNER, request))
                return result.answer

            async def plain(question, document):
                pages = [
                    await app.library.page_text(LOCAL_OWNER, document.id, n + 1)
                    for n in range(document.pages)
                ]
                return await plain_answer(question, document.filename, "\n".join(pages), model)

            # Both get their fixed instructions into the engine's prompt cache first.
            note = await upload("note.pdf", ["The door code is 4411."])
            for answer in (ours, plain):
                await answer("What is the door code?", note)

            for mode in arguments.modes:
                seconds, right = {ours: 0, plain: 0}, {ours: 0, plain: 0}
                for number, case in enumerate(load_cases("handbook")):
                    # A new name makes the text new to the prompt cache.
                    document = await upload(f"{number if mode == 'new' else 'the'}-handbook.pdf", PAGES)
                    for answer in (ours, plain):
                        started = time.perf_counter()
                        text = await answer(case["question"], document)
                        seconds[answer] += (took := time.perf_counter() - started)
                        right[answer] += bool(re.search(case["answer"], text, re.IGNORECASE))
                        if arguments.verbose:
                            print(f"  {answer.__name__} {took:.1f} s: {text!r}", flush=True)
                print(
                    f"{mode} document: Footnoter {seconds[ours] / 10:.1f} s, {right[ours]}/10 right; "
                    f"plain {seconds[plain] / 10:.1f} s, {right[plain]}/10 right; "
                    f"{seconds[plain] / seconds[ours]:.2f}x",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modes", nargs="+", choices=["new", "same"], default=["new", "same"])
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
