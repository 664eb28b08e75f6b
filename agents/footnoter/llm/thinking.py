"""Separates a leading <think> block from the answer, as the text streams."""

OPEN, CLOSE = "<think>", "</think>"


class ThinkFilter:
    """Only a block at the very start is thinking: later on, the tag may be quoted from a document."""

    def __init__(self) -> None:
        self.thinking = ""
        self._held = ""
        self._answering = False

    def feed(self, piece: str) -> str:
        """The part of the answer that is now certain."""
        if self._answering:
            return piece
        self._held += piece
        text = self._held.lstrip()
        if OPEN.startswith(text):
            return ""
        if text.startswith(OPEN):
            thought, _, rest = text.removeprefix(OPEN).partition(CLOSE)
            self.thinking = thought.strip()
            text = rest.lstrip()
        self._answering = bool(text)
        return text

    def flush(self) -> str:
        """Text held back because it might have become the opening tag."""
        text = self._held.lstrip()
        return "" if self._answering or text.startswith(OPEN) else text
