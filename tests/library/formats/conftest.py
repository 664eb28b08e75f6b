from types import SimpleNamespace

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.library.formats import reader
from footnoter.library.formats.detection import media_type_of


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Detects and reads bytes or text as an upload does, though in this process."""
    path = tmp_path_factory.mktemp("formats") / "original"

    def reading(data, name="", max_pages=100, max_unpacked_mb=10):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        media_type = media_type_of(path, name)
        result = reader.read(str(path), media_type, name, max_pages, max_unpacked_mb)
        pages = result["pages"]
        text = "\n\n".join(page.text for page in pages)
        return SimpleNamespace(
            **result,
            media_type=media_type,
            text=text,
            lines=[line for line in text.split("\n") if line],
            tables=[(table.header, table.caption) for page in pages for table in page.tables],
            place_of=lambda words: next(p.place_of(p.text.index(words)) for p in pages if words in p.text),
        )

    return reading


@pytest.fixture(scope="session")
def refusal(read):
    """The code and the detail, on one line."""

    def refused(*arguments, **limits):
        with pytest.raises(FootnoterError) as raised:
            read(*arguments, **limits)
        return f"{raised.value.code}: {raised.value.detail}"

    return refused
