from contextlib import nullcontext

import pytest

from tests.support.app import footnoter, server_process
from tests.support.model import plan_reply
from tests.support.tooling import native_call

LETTER = {"to": "Bob", "text": "Hello"}


@pytest.mark.parametrize("beside", [nullcontext, server_process], ids=["alone", "beside a server"])
def test_a_chat_asks_for_approval_remembers_and_clears(post, llm, beside):
    send = native_call("send_letter", **LETTER)
    llm.will_say(plan_reply("post_agent"), send, "The letter was posted.", send, "Hello to you.")
    with beside():
        done = footnoter(
            "chat", input="Send a letter to Bob\ny\ndo it again\nn\n\nclear\nhello\nexit\nunread\n"
        )
    assert done.returncode == 0 and post.letters == [LETTER], done.stderr
    assert all(words in done.stdout for words in ("was posted", "declined", "Hello to you."))
    assert "Bob" not in str(llm.calls[-1])
