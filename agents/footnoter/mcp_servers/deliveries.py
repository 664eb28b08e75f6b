"""How the tools that send email report what went wrong."""

from mcp_types import CallToolResult, TextContent

from footnoter.core.mail import Delivery, DeliveryUnknown
from footnoter.mcp_servers.bundled import literal


def refusals(delivery: Delivery) -> str:
    """A sentence to add, or nothing."""
    listed = "; ".join(f"{address} ({why})" for address, why in delivery.refused.items())
    return listed and f" Not sent to {literal(listed)}."


def unconfirmed(error: DeliveryUnknown) -> CallToolResult:
    """Marked, so that the agent stops instead of trying again."""
    text = TextContent(text=literal(error.detail))
    return CallToolResult(content=[text], is_error=True, _meta={"footnoter/outcome": "unknown"})
