"""From a model's name to a GGUF file on disk and its card. Runs in a child process."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import gguf
from filelock import FileLock, Timeout

from footnoter.core.errors import FootnoterError
from footnoter.llm.hub import ModelFiles, unavailable
from footnoter.llm.local.card import ModelCard, file_stem, stamp, write_atomically
from footnoter.llm.local.convert import check_convertible, convert
from footnoter.llm.local.tokens import describe_tokenizer

Report = Callable[[str, str, float | None], None]

MAX_CONTEXT_TOKENS = 8192
_PREFERRED_QUANTS = ("q4_k_m", "q4_0", "q4", "q5", "q8_0", "")
_SPLIT_PART = re.compile(r"-\d{5}-of-(\d{5})\.gguf$")
_INDEX = "model.safetensors.index.json"
_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")


def prepare(name: str, folder: Path, report: Report) -> ModelCard:
    lock = FileLock(folder / f"{file_stem(name)}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        report("downloading", f"Waiting for another Footnoter process that is preparing {name}", None)
        lock.acquire()
    try:
        parts, sources = _obtain(name, folder, report)
        return _describe(name, parts, sources, folder)
    finally:
        lock.release()


def choose_gguf(listing: Sequence[str], wanted: str) -> list[str]:
    """The file, or all parts of it, that a quantization or file name selects."""
    files = [file for file in listing if file.endswith(".gguf") and "mmproj" not in file.lower()]
    for part in (wanted.lower(),) if wanted else _PREFERRED_QUANTS:
        pattern = re.compile(rf"(?<![a-z0-9]){re.escape(part)}")
        if matches := [file for file in files if pattern.search(file.lower())]:
            return _parts(min(matches, key=len))
    return []


def _parts(file: str) -> list[str]:
    split = _SPLIT_PART.search(file)
    if not split:
        return [file]
    return [f"{file[: split.start()]}-{n:05}-of-{split[1]}.gguf" for n in range(1, int(split[1]) + 1)]


def _obtain(name: str, folder: Path, report: Report) -> tuple[list[Path], list[Path]]:
    """The GGUF's parts, and the user's own files that it was made from."""
    path = Path(name)
    if path.is_file():
        return [Path(part) for part in _parts(name)], []
    repo, wanted = name, ""
    if not path.is_dir():
        named = re.fullmatch(r"(\w[\w.-]*/[\w.-]+)(?:[:/](.+))?", name)
        if not named or named[1].endswith(".gguf"):
            raise unavailable(
                f"{name} is neither an existing path nor a hub name. "
                "Give a .gguf file, a safetensors folder or a name like owner/model."
            )
        repo, wanted = named[1], named[2] or ""
    files = ModelFiles(repo)

    def fetch(file: str) -> Path:
        return files.fetch(file, partial(report, "downloading", f"Downloading {repo} ({file})"))

    if not wanted and all(map(files.on_disk, (*_REQUIRED, "model.safetensors"))):
        listing = ["model.safetensors"]
    else:
        listing = files.listing()
    if chosen := choose_gguf(listing, wanted):
        return [fetch(file) for file in chosen], []
    if wanted or not {"model.safetensors", _INDEX} & set(listing):
        missing = f"GGUF file matching {wanted}" if wanted else "GGUF or safetensors weights"
        raise unavailable(f"{repo} has no {missing}. Check the name against the model's files.")

    config, *_ = map(fetch, _REQUIRED)
    check_convertible(repo, json.loads(config.read_bytes()))
    if "chat_template.jinja" in listing:
        fetch("chat_template.jinja")
    shard_names = ["model.safetensors"]
    if "model.safetensors" not in listing:
        shard_names = sorted(set(json.loads(fetch(_INDEX).read_bytes())["weight_map"].values()))
    shards = [fetch(shard) for shard in shard_names]
    target = folder / f"{file_stem(name, *map(stamp, shards))}.gguf"
    if not target.exists():
        convert(config.parent, shards, target, partial(report, "converting", f"Converting {repo}"))
    return [target], shards if files.folder else []


def _describe(name: str, parts: list[Path], sources: list[Path], folder: Path) -> ModelCard:
    try:
        readers = [gguf.GGUFReader(part) for part in parts]
    except (ValueError, IndexError, KeyError) as error:
        raise _damaged(parts[0]) from error

    def field(key: str) -> Any:
        found = readers[0].get_field(key)
        return found.contents() if found else None

    tokens = field("tokenizer.ggml.tokens")
    if not tokens:
        raise _damaged(parts[0])
    tokenizer = None
    if field("tokenizer.ggml.model") == "gpt2":
        tokenizer = folder / f"{file_stem(name)}.tokenizer.json"
        write_atomically(tokenizer, describe_tokenizer(tokens, field("tokenizer.ggml.merges")))
    kinds = field("tokenizer.ggml.token_type") or []
    markup = (gguf.TokenType.CONTROL, gguf.TokenType.USER_DEFINED, gguf.TokenType.UNKNOWN)
    trained_context = field(f"{field('general.architecture')}.context_length") or MAX_CONTEXT_TOKENS
    parameters = sum(int(tensor.n_elements) for reader in readers for tensor in reader.tensors)
    return ModelCard(
        name=name,
        gguf=parts[0],
        tokenizer=tokenizer,
        stamps={file: stamp(file) for file in (*parts, *sources, tokenizer) if file},
        context_tokens=min(MAX_CONTEXT_TOKENS, trained_context),
        billions_of_parameters=round(parameters / 1e9, 3),
        control_tokens=[
            token
            for token, kind in zip(tokens, kinds, strict=False)
            if kind in markup and len(token.strip(" \t\r\n▁")) > 1
        ],
    )


def _damaged(path: Path) -> FootnoterError:
    return unavailable(f"{path} is not a complete GGUF chat model. Download it again, or choose another.")
