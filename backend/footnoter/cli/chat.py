"""`footnoter chat`."""

import asyncio

from footnoter.cli.ask import follow_to_the_end, make_request, raise_failure
from footnoter.cli.client import connect
from footnoter.cli.display import Display
from footnoter.cli.terminal import read_line
from footnoter.core.errors import FootnoterError
from footnoter.settings import load_settings


def converse(provider: str | None, model: str | None, trace: bool) -> None:
    asyncio.run(_converse(provider, model, Display(trace)))


async def _converse(provider: str | None, model: str | None, display: Display) -> None:
    conversation_id = None
    async with connect(load_settings()) as client:
        display.note("Ask about your documents, or give a task. `clear` starts afresh, and `exit` leaves.")
        while (line := await read_line("> ")) is not None and line.lower() not in ("exit", "quit", "q"):
            if line.lower() == "clear":
                conversation_id = None
                display.note("Started a new conversation.")
            elif line:
                try:
                    request = make_request(
                        query=line, provider=provider, model=model, conversation_id=conversation_id
                    )
                    result = await follow_to_the_end(client, request, display)
                    conversation_id = result.conversation_id
                    raise_failure(result)
                    display.result(result)
                    print(flush=True)
                except FootnoterError as error:
                    display.note(f"{error.detail} ({error.code})", "red")
