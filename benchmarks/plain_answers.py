"""The plain baseline's answers to the held-out questions: `python -m benchmarks.plain_answers`."""

import argparse
import asyncio
import json
import tempfile
from pathlib import Path

import pypdfium2 as pdfium

from benchmarks import plain_pipeline
from benchmarks.datasets import held_out_questions
from benchmarks.harness import add_model_arguments, settings_for
from footnoter.agents.caller import ModelCaller
from footnoter.wiring import open_services

_QUESTION_AND_ANSWER_TOKENS = 500


def text_that_fits(path, model):
    pages = (page.get_textpage().get_text_range() for page in pdfium.PdfDocument(path))
    room = model.profile.context_tokens - _QUESTION_AND_ANSWER_TOKENS
    text = "\n".join(pages).replace("\r\n", "\n")[: 6 * room]
    while model.count_tokens(text) > room:
        text = text[:-200]
    return text


async def main(arguments):
    cases = held_out_questions(arguments.data)
    lines = arguments.out.read_text().splitlines() if arguments.out.exists() else []
    done = {json.loads(line)["id"] for line in lines}
    paths = sorted({case["path"] for case in cases})[arguments.share[0] - 1 :: arguments.share[1]]
    with tempfile.TemporaryDirectory() as folder:
        async with open_services(settings_for(arguments, folder)) as app:
            model = ModelCaller(await (await app.models.choose()).load(lambda *_: None), lambda _: None)
            for path in paths:
                text = text_that_fits(path, model)
                own = [case for case in cases if case["path"] == path and case["id"] not in done]
                print(f"{path.name}: {len(own)} questions, {model.count_tokens(text)} tokens", flush=True)
                # All reading comes first, while the text is in the prompt cache. The analysis call is
                # left out, as nothing uses its reply.
                found = [await plain_pipeline.read(case["question"], path.name, text, model) for case in own]
                for case, finding in zip(own, found, strict=True):
                    answer = await plain_pipeline.synthesize(case["question"], finding, model)
                    with arguments.out.open("a") as out:
                        print(json.dumps({"id": case["id"], "answer": answer, "finding": finding}), file=out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True)
    parser.add_argument("--out", type=Path, required=True, help="JSONL; a run goes on from what it holds")
    parser.add_argument(
        "--share", type=int, nargs=2, default=(1, 1), metavar=("K", "N"), help="every Nth file"
    )
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
