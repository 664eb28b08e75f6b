import io
import struct
import zlib

from PIL import Image

from tests.support.app import ok, problem
from tests.support.office import saved, workbook


def test_other_formats_are_cited_by_place_and_served_safely(open_app):
    api = open_app(FOOTNOTER_PROVIDER="extractive")

    def upload(name, content):
        return api.post("/api/upload", files={"file": (name, content)}, data={"password": "unused"})

    ok(upload("prices.PDF", saved(workbook(["Item", "Price"], ["Mug", 3], ["Zephyr samovar", 149]))))
    answer = api.ask("What is the price of the Zephyr samovar?")
    assert answer["citations"][0]["location"] == "Sheet Prices, row 3"

    content = "<html><script>run()</script>Hello".encode("utf-16")
    page = ok(upload("page.html", content))
    served = api.get(f"/api/documents/{page['id']}/file")
    assert (page["media_type"], served.content) == ("text/html", content)
    assert (served.headers["content-type"], served.headers["x-content-type-options"]) == (
        "text/plain",
        "nosniff",
    )
    assert served.headers["content-disposition"].startswith("attachment")

    assert problem(upload("a.png", b"<svg onload='run()'/>")) == (415, "unsupported_type")
    assert problem(upload("a.txt", b" \r\n")) == (422, "no_text")
    assert problem(upload("a.png", vast_picture())) == (413, "too_large")
    assert len(ok(api.get("/api/documents"))["documents"]) == 2


def vast_picture():
    Image.new("L", (1, 1)).save(buffer := io.BytesIO(), "png")
    png = bytearray(buffer.getvalue())
    struct.pack_into(">II", png, 16, 50_000, 50_000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    return bytes(png)
