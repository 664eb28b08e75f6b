"""Clients, questions and a mock model for the trials under load.

They share the server's cores, so they speak just enough HTTP, on one event loop.
"""

import asyncio
import json
import random
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pypdfium2 as pdfium

from footnoter.core.words import STOP_WORDS
from tests.support.providers import chat_stream

WORDINGS = ("What does it say about {}?", "What changed in {} this year?", "How large is the effect of {}?")
_SUBJECT = re.compile("|".join(re.escape(wording).replace(r"\{\}", "(.+)") for wording in WORDINGS) + "$")
_SENTENCE = re.compile(r"\. ([A-Z][^.\[\]<>]{60,240})(?=\. )")
_LONGEST_LINE = 2**22


def questions_about(filing: Path) -> Iterator[str]:
    """No two are alike, and their subjects come from all over the file, so that no cache is flattered."""
    with closing(pdfium.PdfDocument(filing)) as pdf:
        text = " ".join(page.get_textpage().get_text_range() for page in pdf)
    pairs = re.findall(r"(?= ([a-z]{5,} [a-z]{5,})\b)", text)
    subjects = sorted({pair for pair in pairs if STOP_WORDS.isdisjoint(pair.split())})
    random.Random(0).shuffle(subjects)
    for turn in range(len(WORDINGS)):
        for n, subject in enumerate(subjects):
            yield WORDINGS[(n + turn) % len(WORDINGS)].format(subject)


def reply_to(body: dict[str, Any]) -> str:
    """A plan, or three cited sentences. The first is reworded, since the claim check knows a copy at a glance."""
    if "response_format" in body:
        return json.dumps({"steps": [{"agent": "internal_agent", "task": ""}]})
    sources, _, question = body["messages"][-1]["content"].rpartition("Question: ")
    subject = next(filter(None, asked.groups())) if (asked := _SUBJECT.match(question)) else question
    blocks = sorted(sources.split("\n\n["), key=lambda block: subject not in block)
    said: list[str] = []
    for block in blocks:
        if number := re.search(r"(\d+)\] ", block):
            said += [
                f"{sentence} [{number[1]}]." for sentence in _SENTENCE.findall(" ".join(block.split()))[:2]
            ]
        if len(said) >= 3:
            break
    return f"Notably, {said[0][0].lower()}{' '.join(said[:3])[1:]}" if said else "NOT_FOUND"


@dataclass
class MockModel:
    """A Chat Completions server that sends a word a chunk. With no waits, all of them at once."""

    first_word_seconds: float = 0
    word_seconds: float = 0
    base_url: str = ""
    writing: int = 0

    @property
    def settings(self) -> dict[str, str]:
        return {"FOOTNOTER_PROVIDER": "compatible", "FOOTNOTER_COMPATIBLE_BASE_URL": self.base_url}

    @asynccontextmanager
    async def serving(self) -> AsyncIterator["MockModel"]:
        async with await asyncio.start_server(self._converse, "127.0.0.1", backlog=1024) as server:
            self.base_url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
            yield self

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                _, headers = await _head(reader)
                if length := int(headers.get("content-length", 0)):
                    await self._complete(json.loads(await reader.readexactly(length)), writer)
                else:
                    listing = json.dumps({"data": [{"id": "mock"}]})
                    writer.write(_opening("application/json") + _chunk(listing) + _chunk(""))

    async def _complete(self, body: dict[str, Any], writer: asyncio.StreamWriter) -> None:
        pieces = [_opening("text/event-stream"), *map(_chunk, chat_stream(reply_to(body), body)), _chunk("")]
        if not self.word_seconds:
            writer.write(b"".join(pieces))
            return
        await asyncio.sleep(self.first_word_seconds)
        self.writing += 1
        try:
            for piece in pieces:
                writer.write(piece)
                await writer.drain()
                await asyncio.sleep(self.word_seconds * (b'"content"' in piece))
        finally:
            self.writing -= 1


def _opening(media_type: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\ntransfer-encoding: chunked\r\n\r\n".encode()


def _chunk(text: str) -> bytes:
    data = text.encode()
    return b"%x\r\n%s\r\n" % (len(data), data)


async def _head(reader: asyncio.StreamReader) -> tuple[str, dict[str, str]]:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    return first, {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}


class RequestFailed(Exception):
    pass


class Client:
    """One kept connection, opened again after a failure."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._address = urlsplit(url)
        every = {"Host": self._address.netloc, "Content-Type": "application/json", **(headers or {})}
        self._headers = "".join(f"{name}: {value}\r\n" for name, value in every.items())
        self._open: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def fetch(self, path: str, body: object = None) -> Any:
        return json.loads(b"".join([piece async for piece in self.stream(path, body)]))

    async def stream(self, path: str, body: object = None) -> AsyncIterator[bytes]:
        """A POST if there is a body. Any status but 200 is a RequestFailed, as is a broken connection."""
        data = b"" if body is None else json.dumps(body).encode()
        head = f"{'POST' if data else 'GET'} {path} HTTP/1.1\r\n{self._headers}Content-Length: {len(data)}\r\n\r\n"
        try:
            reader, writer = self._open = self._open or await asyncio.open_connection(
                self._address.hostname, self._address.port, limit=_LONGEST_LINE
            )
            writer.write(head.encode() + data)
            status, headers = await _head(reader)
            if " 200 " not in status:
                detail = b"".join([piece async for piece in _body(reader, headers)])
                raise RequestFailed(f"{status} {detail[:160].decode(errors='replace')}")
            async for piece in _body(reader, headers):
                yield piece
        except (OSError, asyncio.IncompleteReadError) as error:
            self.close()
            raise RequestFailed(type(error).__name__) from error

    def close(self) -> None:
        if self._open:
            self._open[1].close()
            self._open = None


async def _body(reader: asyncio.StreamReader, headers: Mapping[str, str]) -> AsyncIterator[bytes]:
    if "content-length" in headers:
        yield await reader.readexactly(int(headers["content-length"]))
        return
    while size := int(await reader.readuntil(b"\r\n"), 16):
        yield (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2)


def centile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(share * len(values)))] if values else float("nan")
