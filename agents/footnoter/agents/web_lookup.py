"""The web search behind `external_agent`. Only the person's own words are sent out."""

from dataclasses import dataclass, field

from footnoter.agents.base import Context
from footnoter.agents.tooling.evidence import pages_of
from footnoter.agents.tooling.session import DECLINED, ToolSession
from footnoter.core.results import Evidence
from footnoter.core.tools import Tool, Toolset
from footnoter.core.words import terms

SERVER, TOOL = "websearch", "web_search"
_LONGEST_QUERY = 400


@dataclass(frozen=True)
class Lookup:
    pages: list[Evidence] = field(default_factory=list)
    # Why there are none.
    problem: str = ""


@dataclass(frozen=True)
class WebSearch:
    toolset: Toolset
    tool: Tool

    @classmethod
    def among(cls, toolset: Toolset) -> "WebSearch | None":
        """None if it is off, denied, or left out by the request."""
        tools = (tool for server in toolset.servers() if server.name == SERVER for tool in server.tools)
        return next((cls(toolset, t) for t in tools if t.name == TOOL and t.policy != "deny"), None)

    async def look_up(self, query: str, context: Context) -> Lookup:
        """The call is logged, and waits for approval if its policy says so, like any other."""
        session = ToolSession(self.toolset, [self.tool], context)
        await session.resume()
        call = session.calls[-1] if session.calls else await session.call(TOOL, {"query": query})
        if call.result == DECLINED:
            return Lookup(problem="You declined the web search.")
        if call.is_error:
            return Lookup(problem=f"The web search failed: {call.result[:300]}")
        pages = pages_of(call)
        return Lookup(pages, "" if pages else "The web search found nothing.")


def query_for(task: str, context: Context) -> str:
    """The planner wrote the task, and it has seen the documents' names and earlier answers from them.

    So a word stays only if the person typed it, or an earlier answer of this agent's own held it. It may be empty.
    """
    said = [context.request.query]
    for turn in context.history:
        is_public = all(step.agent == "external_agent" for step in turn.result.steps)
        said += [turn.query, turn.result.answer * is_public]
    known = terms(" ".join(said))
    words = task.replace("(following on from: ", "(").split()
    kept = " ".join(word for word in words if terms(word) <= known)
    # With most of its subject gone, the person's whole message makes the better query, if it is about the same.
    whole = " ".join(context.request.query.split()) if terms(context.request.query) & terms(task) else ""
    query = kept if 2 * len(terms(kept)) >= len(terms(task)) else whole
    return query if len(query) <= _LONGEST_QUERY else query[:_LONGEST_QUERY].rsplit(" ", 1)[0]
