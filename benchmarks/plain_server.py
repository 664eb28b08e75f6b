"""The peer under load: the least that a retrieval server does, on Footnoter's own libraries and embedding model.

It embeds the question, takes the nearest pieces of the file, and makes one streamed call. It does not route, plan,
search by keyword, check a claim, find a box or store anything.
"""

import argparse
import asyncio
import os
from contextlib import closing
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import uvicorn
from fastapi import FastAPI
from openai import AsyncOpenAI
from pydantic import BaseModel

from benchmarks.plain_pipeline import AGENT
from footnoter.llm.embeddings import OnnxEmbedder

PIECE_CHARACTERS = 1500
# About as much text as Footnoter gives the mock model.
PIECES_READ = 14
LOADING_SECONDS = 100


class Question(BaseModel):
    query: str


def plain_app(filing: Path) -> FastAPI:
    with closing(pdfium.PdfDocument(filing)) as pdf:
        text = " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())
    pieces = [text[start : start + PIECE_CHARACTERS] for start in range(0, len(text), PIECE_CHARACTERS)]
    embedder = OnnxEmbedder()
    embedder.wait(LOADING_SECONDS)
    vectors = embedder.embed_passages(pieces)
    model = AsyncOpenAI(base_url=os.environ["FOOTNOTER_COMPATIBLE_BASE_URL"], api_key="none")
    app = FastAPI()

    def sources_for(query: str) -> str:
        cosines = np.einsum("ij,j->i", vectors, embedder.embed_queries([query])[0])
        return "\n\n".join(
            f"[{n}] {pieces[at]}" for n, at in enumerate(np.argsort(-cosines)[:PIECES_READ], 1)
        )

    @app.get("/health")
    async def health() -> str:
        return "ok"

    @app.post("/ask")
    async def ask(question: Question) -> str:
        content = f"{await asyncio.to_thread(sources_for, question.query)}\n\nQuestion: {question.query}"
        messages = [{"role": "system", "content": AGENT}, {"role": "user", "content": content}]
        chunks = await model.chat.completions.create(model="mock", messages=messages, stream=True)
        return "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filing", type=Path)
    parser.add_argument("--port", type=int, required=True)
    arguments = parser.parse_args()
    uvicorn.run(plain_app(arguments.filing), port=arguments.port)


if __name__ == "__main__":
    main()
