from footnoter.accounts import users
from footnoter.accounts.grants import StoredGrants
from footnoter.core.tools import Tool, ToolOutput, ToolServer
from footnoter.store import accounts

SEND = Tool(name="send_email", server="gmail", description="", parameters={}, wiring="direct")


class Mailbox:
    sent = 0

    def servers(self):
        return [ToolServer(name="gmail", description="", state="ready", wiring="direct", tools=[SEND])]

    async def call(self, tool, arguments):
        self.sent += 1
        return ToolOutput("Sent.")


async def test_a_grant_is_checked_at_each_call(database):
    grants, mailbox = StoredGrants(database, frozenset({"gmail"})), Mailbox()
    with database.writing() as db:
        ann = users.add(db, "ann", "hash").owner
        accounts.grant(db, ann, "gmail")
    tools = await grants.narrow(mailbox, ann)
    assert not (await tools.call(SEND, {})).is_error
    with database.writing() as db:
        accounts.revoke(db, ann, "gmail")
    assert "footnoter users grant" in (await tools.call(SEND, {})).text and mailbox.sent == 1
    assert await grants.withheld("someone removed") == {"gmail"}
