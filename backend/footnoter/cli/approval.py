"""Asks in the terminal whether a tool call may go ahead."""

import json

from footnoter.cli.display import Display
from footnoter.cli.terminal import read_line
from footnoter.core.results import Approval, Decision
from footnoter.runs.approvals import edit_faults


async def ask_for_decision(approval: Approval, display: Display) -> Decision:
    """With nobody there to answer, the call is denied."""
    arguments = json.dumps(approval.arguments, indent=2, ensure_ascii=False)
    display.note(f"{approval.server} wants to call {approval.tool} with {arguments}", "bold yellow")
    if approval.description:
        display.note(approval.description, "yellow")
    while (reply := await read_line("Allow it? [y]es, [n]o, [e]dit: ")) is not None:
        if reply.lower() in ("y", "yes"):
            return Decision(decision="approve")
        if reply.lower() in ("", "n", "no"):
            break
        if reply.lower() in ("e", "edit"):
            try:
                edited = json.loads(await read_line("Arguments, as JSON on one line: ") or "")
            except (ValueError, RecursionError):
                edited = None
            if not (faults := edit_faults(approval, edited)):
                return Decision(decision="approve", arguments=edited)
            display.note(f"Those arguments don't fit: {faults}.", "yellow")
    return Decision(decision="deny")
