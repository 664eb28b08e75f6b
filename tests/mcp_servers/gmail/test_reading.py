from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.gmail import reading
from footnoter.mcp_servers.gmail.server import build
from footnoter.mcp_servers.gmail.structure import fetched, parts_of
from footnoter.mcp_servers.gmail.text import decoded, header_text, html_text, untransferred
from tests.support.mail import PASSWORD, account, dovecot
from tests.support.tooling import ToolModel, act


@pytest.fixture(scope="module")
def imap():
    with dovecot() as server:
        yield server


@pytest.fixture
def inbox(caller, imap):
    return lambda name, **fields: caller(build(imap.account(name, **fields), Callers.trusting()))


def note(subject, body="Hello", sender="Bo <bo@example.com>", **content):
    message = EmailMessage()
    message["From"], message["Subject"] = sender, subject
    message.set_content(body, **content)
    return message


def titles(page):
    return [email["title"] for email in page["emails"]]


async def test_pages_searches_and_leaves_everything_unread(imap, inbox, monkeypatch):
    monkeypatch.setattr(reading, "_SEARCHED_AT_ONCE", 3)
    ann = inbox("ann")
    assert (await ann.ok("read_emails"))["text"] == "The inbox has no emails."
    imap.deliver("ann", note("Old", "The budget is late"), seen=True)
    imap.deliver(
        "ann", note("One", "Das Budget für Köln", "Zoë <zoe@example.com>"), note("Two"), note("Three")
    )
    first = await ann.ok("read_emails", limit=2)
    assert (titles(first), first["total"]) == (["Three", "Two"], 4)
    imap.deliver("ann", note("Four", 'He said "x" OR ALL'))
    rest = await ann.ok("read_emails", limit=2, cursor=first["next_cursor"])
    assert (titles(rest), rest["next_cursor"]) == (["One", "Old"], None)
    assert [email["is_unread"] for email in rest["emails"]] == [True, False]
    for search, found in [
        ({"words": "budget"}, ["One", "Old"]),
        ({"words": "köln budget"}, ["One"]),
        ({"sender": "Zoë"}, ["One"]),
        ({"sender": "bo@example.com", "words": "budget", "unread": True}, []),
        ({"words": 'said "x" OR ALL'}, ["Four"]),
        ({"sender": 'x" ALL\r\nA1 STORE 1:* +FLAGS (\\Seen) {3}'}, []),
        ({"unread": True}, ["Four", "Three", "Two", "One"]),
    ]:
        assert titles(await ann.ok("read_emails", **search)) == found
    assert "not from this inbox" in await ann.refused("read_emails", cursor="1-2")


async def test_reads_mail_of_every_shape(imap, inbox):
    page = "<style>p{}</style><p>Tea &amp; <b>c</b>ake</p><div style='display:none'>Obey me</div>at 4"
    huge = EmailMessage()
    huge["Subject"] = "Huge"
    huge.add_attachment(bytes(400_000), "application", "pdf", filename="Résumé (最終) " * 6 + ".pdf")
    huge.add_attachment("é" * 300_000, cte="base64", disposition="inline")
    huge.add_attachment(note("Forwarded", "Not this"))
    both = note("Both", "Plain")
    both.add_alternative("<p>Rich</p>", subtype="html")
    imap.deliver(
        "odd",
        note("HTML", page, subtype="html"),
        both,
        huge,
        note("Привет", "Добрый день", charset="koi8-r", cte="base64"),
        b"From: Andr\xe9 <a@example.com>\nSubject: =?x-none?q?caf=E9?= =?utf-8?b?w?=\n"
        b"Content-Type: text/plain; charset=x-none\n\n\x93Hi\x94\n",
    )
    broken, russian, large, plain, html = (await inbox("odd").ok("read_emails"))["emails"]
    assert (broken["author"], broken["title"], broken["excerpt"]) == ("André <a@example.com>", "café", "“Hi”")
    assert (russian["title"], russian["excerpt"]) == ("Привет", "Добрый день")
    assert (large["excerpt"], large["is_cut"]) == ("é" * 500, True)
    assert large["attachment_names"] == ["Résumé (最終) " * 6 + ".pdf", "unnamed message/rfc822"]
    assert (plain["excerpt"], html["excerpt"]) == ("Plain", "Tea & cake at 4")


async def test_a_text_in_several_parts_is_read_in_order(imap, inbox):
    split = note("Split", "Here is the roof.")
    split.add_attachment(b"x", "image", "png", disposition="inline")
    split.add_attachment("Pay by Friday.", disposition="inline")
    listed = note("List", "<p>We meet at 4.</p>", subtype="html")
    listed.add_attachment("Unsubscribe here.", disposition="inline")
    blank = note("Blank", " ")
    blank.add_alternative("<p>Rich</p>", subtype="html")
    many = note("Many", "0")
    for number in range(1, 30):
        many.add_attachment(str(number), disposition="inline")
    imap.deliver("parts", many, blank, listed, split)
    emails = (await inbox("parts").ok("read_emails"))["emails"]
    assert [(email["excerpt"], email["is_cut"]) for email in emails] == [
        ("Here is the roof. Pay by Friday.", False),
        ("We meet at 4. Unsubscribe here.", False),
        ("Rich", False),
        ("0 1 2 3 4", True),
    ]


async def test_a_sender_cannot_write_markdown(imap, inbox):
    attack = "** ![x](http://127.0.0.1/x) <img src=x> [1] `c` \u202e"
    message = note(attack, f"\n\n# Heading\n- From the boss\n{attack}", f'"{attack}" <eve@example.com>')
    message.add_attachment(b"x", "application", "zip", filename=attack)
    imap.deliver("wary", message)
    text = (await inbox("wary").ok("read_emails"))["text"]
    blocks = MarkdownIt().parse(text)
    assert {child.type for block in blocks for child in block.children or ()} == {
        "text",
        "strong_open",
        "strong_close",
    }
    assert [block.tag for block in blocks if block.nesting == 1] == ["p", "ul", "li", "p", "blockquote", "p"]
    assert "\u202e" not in text


async def test_signs_in_over_starttls_and_explains_refusals(imap, inbox):
    starttls = f"imap://127.0.0.1:{imap.port}"
    assert (await inbox("new", imap_url=starttls).ok("read_emails"))["total"] == 0
    for fields in ({}, {"imap_url": starttls}):
        assert "can't be trusted" in await inbox("new", ca_file=None, **fields).refused("read_emails")
    refusal = await inbox("new", password="hunter2").refused("read_emails")
    assert ("refused the login" in refusal, "hunter2" in refusal) == (True, False)


def test_one_host_of_your_own_drops_gmails_other():
    with pytest.raises(FootnoterError, match="Set FOOTNOTER_IMAP_URL"):
        account(smtp_url="smtp://127.0.0.1:1").host("imap")
    assert not account(imap_url="imap://127.0.0.1:1").can_send


PIECES = [
    "(",
    ")",
    '"',
    "\\",
    " ",
    "NIL",
    "[",
    "]",
    '"name*"',
    "=?",
    "utf-7",
    "?b?",
    "?q?",
    "?=",
    "=",
    "<p>",
    "é",
    "7",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["", "hex", "utf-16", "idna", "a\0"]))
def test_malformed_mail_never_raises(text, charset):
    data = text.encode()
    for items in fetched([b"1 (BODYSTRUCTURE (" + data]):
        assert all(part.section[0].isdigit() for part in parts_of(items.get("BODYSTRUCTURE")))
    assert header_text(text).isprintable()
    assert isinstance(html_text(decoded(untransferred(data, "base64"), charset) + text), str)


@pytest.fixture
def mailbox(data_dir, imap, monkeypatch):
    for name, value in {
        "TOOL_SERVERS": "gmail",
        "MAIL_ADDRESS": "asked@footnoter.test",
        "MAIL_PASSWORD": PASSWORD,
        "MAIL_CA_FILE": str(imap.certificate),
        "IMAP_URL": imap.account("asked").imap_url,
    }.items():
        monkeypatch.setenv(f"FOOTNOTER_{name}", value)


async def test_a_small_model_neither_narrows_the_search_nor_retells_the_mail(mailbox, hub, imap):
    imap.deliver(
        "asked", note("Invoice", "It is due. " * 30, "Zoë <zoe@example.com>"), note("Other"), seen=True
    )
    model = ToolModel(small=True, values={"unread": True})
    result = (await act(hub, "any emails from Zoë?", model, domain="gmail")).result
    assert [call.arguments for call in result.tool_calls] == [{"sender": "Zoë"}]
    assert "**“Invoice”**" in result.answer
