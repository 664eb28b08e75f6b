from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from footnoter.mcp_servers.quoting import cited, code_block, code_span, gist, inline, link

PIECES = [
    "![",
    "[",
    "]",
    "(",
    ")",
    "`",
    "```",
    "\\",
    "<",
    ">",
    "img src=x",
    "\n",
    "\r",
    " ",
    "# ",
    "- ",
    "1. ",
]
PIECES += ["12) ", "*", "_", "https://a.test/x", "www.a.test", "x@a.test", "&#58;", "a", "!", "~", "\0", "|"]
markup = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def parsed(markdown):
    return [each for token in MarkdownIt().parse(markdown) for each in token.children or [token]]


def kinds(markdown):
    return [token.type for token in parsed(markdown) if not token.type.startswith("paragraph")]


@given(markup)
def test_outside_text_adds_no_markup(text):
    assert set(kinds(inline(text))) <= {"text", "code_inline", "inline"}
    # The web app's Markdown would make a link of a bare address.
    assert not any("a.test" in token.content for token in parsed(inline(text)) if token.type == "text")
    assert kinds(code_span(text)) == ["code_inline"]
    assert kinds(code_block(text, text) + "\n\nafter") == ["fence", "text"]
    links = [t.attrs["href"] for t in parsed(link(text, "https://b.test/(a) b")) if t.type == "link_open"]
    assert links == ["https://b.test/%28a%29%20b"]


def test_only_web_addresses_are_linked_or_cited():
    assert link("Title", "javascript:alert(1)") == "Title"
    assert cited("javascript:alert(1)", "Title", "text") == []


def test_a_gist_is_whole_opening_sentences():
    first = "We study how bees, e.g. Apis mellifera, find their way home across open water at dusk."
    assert gist(f"{first}\n  They {'really ' * 60}do.") == first
    assert gist("word " * 100) == "word " * 59 + "word…"
    assert gist("Short.") == "Short."
