"""The `solve_math` tool. SymPy can't be interrupted, so each problem gets a process that can be killed."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.errors import FootnoterError
from footnoter.core.schema import Schema
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.math.wording import Problem, read_problem

MAX_RESULT_CHARACTERS = 10_000
_AT_ONCE = 2


@dataclass(frozen=True)
class Limits:
    cpu_seconds: int = 10
    seconds: float = 45
    megabytes: int = 512


class Solution(Schema):
    kind: Literal["solution"] = "solution"
    result: str


def build(limits: Limits | None, callers: Callers) -> BundledServer:
    server = BundledServer(
        "math", "Does algebra and calculus: equations, factoring, derivatives, integrals and limits.", callers
    )
    turns = asyncio.Semaphore(_AT_ONCE)

    @server.offer(
        "solve equation, solve for, equation, simultaneous equations, inequality, quadratic, polynomial, algebra, "
        "calculus, derivative, differentiate, integral, integrate, antiderivative, limit approaches, limit tends, "
        "factorise, factorize, prime factors, simplify expression, expand brackets",
        read_only=True,
    )
    async def solve_math(
        problem: Annotated[str, Field(description="What to do and the formula, such as: factor x^2 - 9")],
    ) -> Annotated[CallToolResult, Solution]:
        """Solve equations, or simplify, factor, expand, differentiate, integrate or take a limit."""
        asked = read_problem(problem)
        async with turns:
            lead, result = await _in_child(asked, limits or Limits())
        if len(result) > MAX_RESULT_CHARACTERS:
            raise _refusal(
                f"The result is over {MAX_RESULT_CHARACTERS:,} characters. Ask for a smaller part."
            )
        return reply(f"{lead} {result}.", Solution(result=result))

    return server


async def _in_child(problem: Problem, limits: Limits) -> tuple[str, str]:
    # -P keeps the working folder, which tools can write to, off the import path.
    command = [
        "-P",
        "-m",
        "footnoter.mcp_servers.math.worker",
        str(limits.cpu_seconds),
        str(limits.megabytes),
    ]
    child = await asyncio.create_subprocess_exec(
        sys.executable, *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    output = b""
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.seconds):
                output, _ = await child.communicate(json.dumps(asdict(problem)).encode())
    finally:
        if child.returncode is None:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
    if child.returncode or not output:
        raise _refusal(
            f"That was stopped at the limit of {limits.cpu_seconds} s of work or {limits.megabytes} MB. "
            "Try a simpler form."
        )
    answer = json.loads(output)
    if "error" in answer:
        raise _refusal(answer["error"])
    return answer["lead"], answer["result"]


def _refusal(detail: str) -> FootnoterError:
    return FootnoterError("not_solved", detail)
