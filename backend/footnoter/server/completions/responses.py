"""Sends a run's reply. A chat client can't reattach, so one that hangs up cancels its run."""

import asyncio
from collections.abc import AsyncIterator

from fastapi import Response
from starlette.types import Receive, Scope, Send

from footnoter.core.errors import FootnoterError
from footnoter.core.events import RunFinished
from footnoter.runs.plain_text import failure_of, lost_sight
from footnoter.runs.service import RunService
from footnoter.server.completions.replies import Reply
from footnoter.server.problems import problem_for
from footnoter.server.sse import frame_stream


class CompletionResponse(Response):
    def __init__(self, runs: RunService, owner: str, reply: Reply, streaming: bool) -> None:
        super().__init__()
        self._runs = runs
        self._owner = owner
        self._reply = reply
        self._streaming = streaming
        # Cancelling a run that has paused would throw away its approval.
        self._has_ended = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._streaming:
            # It returns early when the client hangs up.
            await frame_stream(self._chunks())(scope, receive, send)
        elif response := await self._whole_unless_hung_up(receive):
            await response(scope, receive, send)
        if not self._has_ended:
            await self._runs.cancel(self._owner, self._reply.run_id)

    async def _chunks(self) -> AsyncIterator[bytes]:
        yield self._reply.opening()
        failure = lost_sight(self._reply.run_id)
        try:
            async for event in await self._runs.follow(self._owner, self._reply.run_id):
                if isinstance(event, RunFinished):
                    self._has_ended = True
                    yield self._reply.ending(event.result)
                    return
                if chunk := self._reply.meanwhile(event):
                    yield chunk
        except FootnoterError as error:
            failure = error
        self._has_ended = True
        yield self._reply.failing(failure)

    async def _whole_unless_hung_up(self, receive: Receive) -> Response | None:
        async def hang_up() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        whole, gone = asyncio.create_task(self._whole()), asyncio.create_task(hang_up())
        try:
            await asyncio.wait([whole, gone], return_when=asyncio.FIRST_COMPLETED)
            self._has_ended = whole.done()
            return whole.result() if whole.done() else None
        finally:
            whole.cancel()
            gone.cancel()

    async def _whole(self) -> Response:
        try:
            result = await self._runs.wait(self._owner, self._reply.run_id)
            if failure := failure_of(result):
                raise failure
        except FootnoterError as error:
            response = problem_for(error, run_id=self._reply.run_id)
            # OpenAI's SDKs would send it again, and its tools may have acted already.
            response.headers["X-Should-Retry"] = "false"
            return response
        return Response(self._reply.whole(result).model_dump_json(), media_type="application/json")
