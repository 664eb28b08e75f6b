"""Loopback stand-ins for the web APIs that the standard tool servers call."""

from tests.support.providers import Reply, serve

__all__ = ["Reply", "in_turn", "rate_limited", "web_service"]


def web_service(routes):
    """Serves `routes`: path to a JSON body, a Reply, or a function of the request that gives either.

    The dict may be changed while it is served. The server has `.url`, and `.requests` with their `.query`.
    """

    def respond(request):
        reply = routes.get(request.path, Reply({"message": "Not Found"}, 404))
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)

    return serve(respond)


def in_turn(*replies):
    """A route that gives each reply once, and then keeps giving the last."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def rate_limited(seconds=None, body=None):
    return Reply(body or {}, 429, {} if seconds is None else {"retry-after": str(seconds)})
