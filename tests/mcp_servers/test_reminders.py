import json
from types import SimpleNamespace

import pytest

from footnoter.core.grants import AllGranted
from footnoter.core.mail import Post
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.gmail.sending import SmtpMailer
from footnoter.mcp_servers.party.server import build
from footnoter.settings import load_settings
from footnoter.standard_servers import Provisions, party_post
from tests.support.app import ok
from tests.support.mail import ADDRESS, PASSWORD, account, smtp_server
from tests.support.providers import Reply, chat_chunk
from tests.support.tooling import ToolModel, act


@pytest.fixture
def outbox(data_dir, monkeypatch):
    """Mail is set up. Name this fixture before `hub`."""
    with smtp_server() as outbox:
        for name, value in {
            "TOOL_SERVERS": "gmail",
            "MAIL_ADDRESS": ADDRESS,
            "MAIL_PASSWORD": PASSWORD,
            "SMTP_URL": outbox.url,
            "IMAP_URL": outbox.url.replace("smtp", "imap"),
            "TOOL_POLICIES": '{"party": "allow", "send_email": "allow"}',
        }.items():
            monkeypatch.setenv(f"FOOTNOTER_{name}", value)
        yield outbox


@pytest.fixture
def party(outbox, store):
    async def withheld(owner):
        return () if owner == "ann" else ("gmail",)

    post = Post(SmtpMailer(account(smtp_url=outbox.url)), SimpleNamespace(withheld=withheld))
    return build(store, Callers.trusting(), post)


async def test_reminders_go_to_the_addresses_given_and_name_the_rest(caller, party, outbox):
    ann = caller(party)
    invited = await ann.ok("invite_guests", guest_names="Bo (bo@work.test), Sandy and nobody@work.test")
    assert invited["guest_emails"] == ["bo@work.test", "Sandy", "nobody@work.test"]
    assert not outbox.envelopes
    sent = await ann.ok("send_reminders", guest_emails=invited["guest_emails"], location="Café {Rex}")
    assert sent["text"] == (
        "Reminded bo@work.test of the party at Café {Rex} (a real email was sent). "
        "Not sent to nobody@work.test (550 5.1.1 No such user). No address was given for Sandy."
    )
    assert (sent["simulated"], outbox.envelopes[0].rcpt_tos) == (False, ["bo@work.test"])
    assert b"work.test" not in outbox.envelopes[0].content
    for guests, advice in [("Bo, Sandy", "given for Bo, Sandy"), ("x!bo@work.test", "not an email address")]:
        assert advice in await ann.refused("send_reminders", guest_emails=guests, location="Hall")
    assert len(outbox.envelopes) == 1


async def test_without_a_grant_they_are_simulated(caller, party, outbox):
    bo = caller(party, "bo")
    invited = await bo.ok("invite_guests", guest_names="Sandy")
    sent = await bo.ok("send_reminders", guest_emails=invited["guest_emails"], location="Hall")
    assert "simulated: no email was sent, since the admin has not granted you gmail" in sent["text"]
    assert (sent["simulated"], outbox.logins) == (True, 0)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TOOL_SERVERS", ""),
        ("MAIL_PASSWORD", ""),
        ("SMTP_URL", ""),
        *(("TOOL_POLICIES", f'{{"{key}": "deny"}}') for key in ("gmail", "send_email", "gmail.send_email")),
    ],
)
def test_they_are_real_only_where_send_email_could_send_them(outbox, monkeypatch, name, value):
    assert party_post(Provisions(load_settings(), None, AllGranted()))
    monkeypatch.setenv(f"FOOTNOTER_{name}", value)
    assert party_post(Provisions(load_settings(), None, AllGranted())) is None


@pytest.mark.parametrize(
    "task",
    [
        "Remind Sandy and Bo (bo@work.test) of the party at Cozy Club",
        "Invite Sandy and Bo (bo@work.test), then remind them of the party at Cozy Club",
    ],
)
async def test_a_small_model_loses_neither_an_address_nor_a_guest(outbox, hub, task):
    model = ToolModel(small=True, values={"guest_names": ["Sandy", "Bo"], "location": "Cozy Club"})
    (approval,) = (await act(hub, task, model, domain="party")).result.approvals
    assert sorted(approval.arguments["guest_emails"]) == ["Sandy", "bo@work.test"]
    assert "did not type" not in approval.description


def test_no_email_leaves_before_it_is_approved_nor_twice(outbox, llm, open_app):
    def paused(domain, tool, **arguments):
        llm.will_say(_calling(tool, json.dumps(arguments)))
        return api.ask(f"Please {tool.replace('_', ' ')}", domain=domain, strategy="react")

    api = open_app()
    reminder = {"guest_emails": ["bo@work.test"], "location": "Cozy Club"}
    ok(api.decide(paused("party", "send_reminders", **reminder), "deny"))
    waiting = paused("party", "send_reminders", **reminder)
    assert outbox.logins == 0
    llm.will_say(_calling("order_cake", '{"flavor": "lemon"}'), "Done.")
    (warning,) = ok(api.decide(waiting, "approve"))["warnings"]
    assert warning == "The results of order_cake are simulated. The others are real."
    (message,), (approval,) = outbox.messages, waiting["approvals"]
    assert f"“{message['Subject']}” and the text “{message.get_content().strip()}”" in approval["description"]

    outbox.after_data = None
    waiting = paused("gmail", "send_email", to=["cy@work.test"], subject="Hi", body="At 3pm.")
    assert len(outbox.envelopes) == 1
    assert "Check cy@work.test, which you did not type." in waiting["approvals"][0]["description"]
    (call,) = ok(api.decide(waiting, "approve"))["tool_calls"]
    assert (call["outcome_unknown"], len(outbox.envelopes)) == (True, 2)


def _calling(tool, arguments):
    call = {"index": 0, "id": "c1", "function": {"name": tool, "arguments": arguments}}
    return Reply(chunks=[chat_chunk("tool_calls", tool_calls=[call])])
