import asyncio
import threading
from email import message_from_bytes
from email.policy import default

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footnoter.core.mail import Letter
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.gmail.account import Host
from footnoter.mcp_servers.gmail.addresses import Address
from footnoter.mcp_servers.gmail.sending import SmtpMailer, compose
from footnoter.mcp_servers.gmail.server import build
from tests.support.mail import ADDRESS, account, make_certificate, smtp_server

NOTE = {"to": ["ann@example.com"], "subject": "Hello", "body": "It moved to 3pm."}


@pytest.fixture
def outbox():
    with smtp_server() as outbox:
        yield outbox


@pytest.fixture
def mail(caller):
    return lambda url, **fields: caller(build(account(smtp_url=url, **fields), Callers.trusting()))


@pytest.mark.parametrize("security", ["tls", "starttls"])
async def test_the_password_goes_only_to_a_server_whose_certificate_holds(mail, security, tmp_path):
    certificate = make_certificate(tmp_path)
    with smtp_server(security, certificate) as outbox:
        assert "FOOTNOTER_MAIL_CA_FILE" in await mail(outbox.url).refused("send_email", **NOTE)
        misnamed = mail(outbox.url.replace("127.0.0.1", "localhost"), ca_file=certificate)
        assert "Hostname mismatch" in await misnamed.refused("send_email", **NOTE)
        assert outbox.logins == 0
        sent = await mail(outbox.url, ca_file=certificate).ok("send_email", **NOTE)
    assert sent["text"] == "Sent the email “Hello” to ann@example.com."
    assert (outbox.logins, outbox.messages[0]["From"]) == (1, ADDRESS)


async def test_beyond_loopback_plain_text_needs_the_operators_word(mail, outbox, monkeypatch):
    monkeypatch.setattr(Host, "is_loopback", False)
    assert "offers no encryption" in await mail(outbox.url).refused("send_email", **NOTE)
    assert outbox.logins == 0
    await mail(outbox.url, allow_plain=True).ok("send_email", **NOTE)


async def test_any_script_arrives_as_written_and_refusals_are_named(mail, outbox):
    to = ['"Müller, Zoë" <zoe@bücher.example>, nobody@example.com', "明@example.com", "ZOE@bücher.example"]
    subject, body = "Café ☕ 会议" * 12, "Grüße\n.\nMAIL FROM:<x@example.com>\n" + "長" * 2000
    sent = await mail(outbox.url, address=f"Åsa <{ADDRESS}>").ok(
        "send_email", to=to, subject=subject, body=body
    )
    assert sent["accepted"] == outbox.envelopes[0].rcpt_tos == ["zoe@xn--bcher-kva.example", "明@example.com"]
    assert "Not sent to nobody@example.com (550 5.1.1 No such user)" in sent["text"]
    (message,) = outbox.messages
    assert (message["Subject"], message["From"]) == (subject, f"Åsa <{ADDRESS}>")
    assert message["To"].addresses[0].display_name == "Müller, Zoë"
    assert message.get_content().splitlines() == body.splitlines()


async def test_an_older_server_gets_auth_login_and_only_ascii_addresses(mail):
    with smtp_server(auth_exclude_mechanism=["PLAIN"], enable_SMTPUTF8=False) as outbox:
        sent = await mail(outbox.url).ok("send_email", **NOTE | {"to": "明@example.com; ann@example.com"})
    assert (list(sent["refused"]), outbox.logins) == (["明@example.com"], 1)
    assert outbox.envelopes[0].content.isascii()


async def test_a_bad_call_sends_nothing_and_says_why(mail, outbox):
    ann = mail(outbox.url)
    for change, advice in [
        ({"to": ["ann@example.com\r\nBcc: eve@example.com"]}, "not an email address"),
        ({"to": ["boss@example.com <eve@example.com>"]}, "not an email address"),
        ({"to": ["=?utf-8?q?eve=40example.org?=@example.com"]}, "not an email address"),
        ({"to": ["ann@straße.example"]}, "not an email address"),
        ({"to": ["Ann"]}, "not an email address"),
        ({"to": [f"a{n}@example.com" for n in range(101)]}, "at most 100 recipients"),
        ({"to": ["nobody@example.com"]}, "refused every recipient"),
        ({"subject": "Hi\nBcc: eve@example.com"}, "one line"),
        ({"body": "x" * 100_001}, "at most 100,000"),
        ({"subject": "", "body": " "}, "neither a subject nor a body"),
    ]:
        refusal = await ann.refused("send_email", **NOTE | change)
        assert advice in refusal
        assert refusal.endswith("Nothing was sent.")
    assert not outbox.envelopes


async def test_a_bad_login_is_tried_once_and_never_shown(mail, outbox):
    refusal = await mail(outbox.url, password="hunter2").refused("send_email", **NOTE)
    assert "(535)" in refusal
    assert "app password" in refusal
    assert ("hunter2" in refusal, outbox.logins) == (False, 1)


@pytest.mark.parametrize(
    ("answer", "told"),
    [(None, "The outcome is unknown"), ("451 4.7.0 Too fast", "Try again later"), ("554 Spam", "(554 Spam)")],
)
async def test_a_message_is_handed_over_only_once(mail, outbox, answer, told):
    outbox.after_data = answer
    refusal = await mail(outbox.url).refused("send_email", **NOTE)
    assert told in refusal
    assert ("Nothing was sent" in refusal, len(outbox.envelopes)) == (answer is not None, 1)


async def test_a_server_that_is_down_is_named(mail, dead_url):
    refusal = await mail(dead_url.replace("http", "smtp")).refused("send_email", **NOTE)
    assert "could not be reached (Connection refused). Check the network and FOOTNOTER_SMTP_URL" in refusal


async def test_a_cancelled_call_does_not_go_on_to_send(outbox):
    reached, cancelled, sign_in = threading.Event(), threading.Event(), SmtpMailer._sign_in

    class Slow(SmtpMailer):
        def _sign_in(self, client, host):
            reached.set()
            cancelled.wait(30)
            sign_in(self, client, host)

    sending = asyncio.create_task(Slow(account(smtp_url=outbox.url)).send(Letter(**NOTE)))
    await asyncio.to_thread(reached.wait, 30)
    sending.cancel()
    await asyncio.wait([sending])
    cancelled.set()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert (outbox.logins, outbox.envelopes) == (1, [])


@given(
    st.lists(
        st.sampled_from(["=?utf-8?q?a=0D=0ABcc:_eve@example.com?=", "é", "a", ":", '"', "\\"]), min_size=1
    )
)
def test_no_subject_or_name_adds_a_header(pieces):
    text, ann = "".join(pieces), Address("", "ann@example.com")
    message = message_from_bytes(
        compose(ann, [Address(text[:20], ann.mailbox)], Letter([], text, "Hi")), policy=default
    )
    assert (message["Subject"], message["Bcc"], len(message)) == (text, None, 8)
    assert [to.addr_spec for to in message["To"].addresses] == [ann.mailbox]


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"password": ""}, "Set FOOTNOTER_MAIL_ADDRESS and FOOTNOTER_MAIL_PASSWORD"),
        ({"address": "ann"}, "to one address"),
        ({"password": "a\r\nb"}, "line break"),
        ({"smtp_url": "127.0.0.1:25"}, "smtps://host[:port]"),
        ({"smtp_url": "smtp://127.0.0.1:port"}, "smtps://host[:port]"),
    ],
)
def test_what_the_settings_lack_is_found_without_connecting(fields, advice):
    assert advice in account(**{"smtp_url": "smtp://127.0.0.1:1"} | fields).lacks()
