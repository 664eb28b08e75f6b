"""The one error that callers are meant to see."""


class FootnoterError(Exception):
    """A failure with a stable `code`, and a `detail` that names the cause and the fix."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class TryLater(FootnoterError):
    """A refusal that will lift by itself."""

    def __init__(self, code: str, detail: str, seconds: float) -> None:
        super().__init__(code, detail)
        self.seconds = seconds
