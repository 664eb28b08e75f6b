"""Counting tokens, and keeping control tokens in users' text from acting as markup."""

import json
import math
import re
from collections.abc import Sequence
from pathlib import Path

# Invisible, and enough to stop llama.cpp from matching a control token.
_JOINER = "\u2060"


def describe_tokenizer(tokens: Sequence[str], merges: Sequence[str]) -> str:
    """A tokenizer.json for a GGUF's byte-level vocabulary.

    It splits text as SmolLM does. Other families split less finely, so their counts err upwards.
    """
    from gguf.vocab import bytes_to_unicode

    vocabulary = {token: index for index, token in enumerate(tokens)}
    pairs = [(left, right) for left, _, right in (merge.partition(" ") for merge in merges)]
    known = [(a, b) for a, b in pairs if a in vocabulary and b in vocabulary and a + b in vocabulary]
    missing = [byte for byte in bytes_to_unicode().values() if byte not in vocabulary]
    vocabulary |= {byte: index for index, byte in enumerate(missing, len(tokens))}
    splitters = [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True},
    ]
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [],
            "pre_tokenizer": {"type": "Sequence", "pretokenizers": splitters},
            "model": {"type": "BPE", "vocab": vocabulary, "merges": known},
        }
    )


class Vocabulary:
    def __init__(self, tokenizer: Path | None, control_tokens: Sequence[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile() if tokenizer else None
        # A lookahead, so that overlapping control tokens are each broken.
        choices = "|".join(map(re.escape, control_tokens)) or "(?!)"
        self._control = re.compile(f"(?=(?:{choices}))(.)", re.DOTALL)

    def as_plain_text(self, text: str) -> str:
        return self._control.sub(rf"\1{_JOINER}", text.encode(errors="replace").decode())

    def restore(self, text: str) -> str:
        """Undo `as_plain_text` in what the model copied."""
        return text.replace(_JOINER, "")

    def count(self, text: str) -> int:
        text = self.as_plain_text(text)
        if self._tokenizer:
            return len(self._tokenizer.encode(text).ids)
        # SentencePiece vocabularies: letters merge, anything else may cost a token a byte.
        letters = len(re.findall("[A-Za-z ]", text))
        return math.ceil(letters / 3) + len(text.encode()) - letters
