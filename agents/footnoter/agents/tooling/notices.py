"""What an approval says about a call."""

import re

from footnoter.agents.base import Context
from footnoter.agents.tooling.grounding import emails_in
from footnoter.core.arguments import parameters_of, plain_schema
from footnoter.core.model import JsonObject
from footnoter.core.tools import Tool


def approval_text(tool: Tool, arguments: JsonObject, context: Context) -> str:
    if not tool.notice:
        return tool.description
    notice = re.sub(r"\{(\w+)\}", lambda slot: str(arguments.get(slot[1], slot[0])), tool.notice)
    strangers = _addresses_not_given(tool, arguments, context)
    return f"{notice} Check {', '.join(strangers)}, which you did not type." if strangers else notice


def _addresses_not_given(tool: Tool, arguments: JsonObject, context: Context) -> list[str]:
    """A model may have made one up, or taken it from a document or a stranger's email."""
    said = [context.request.query, *(turn.query for turn in context.history)]
    given = emails_in(" ".join([*said, *(fact.text for fact in context.memory.facts)]).lower())
    recipients = [
        str(entry)
        for name, schema in parameters_of(tool).items()
        if plain_schema(schema.get("items")).get("format") == "email"
        for entry in arguments.get(name) or ()
    ]
    return [address for address in emails_in(" ".join(recipients)) if address.lower() not in given]
