"""Writes code with the run's model, and runs Python in the sandbox."""

import ast
import re
import textwrap
import warnings
from typing import Literal

from footnoter.core.attribution import Attributed
from footnoter.core.budget import writing_budget
from footnoter.core.errors import FootnoterError
from footnoter.core.model import Message, Prompt
from footnoter.core.run_model import RunModel
from footnoter.core.sandbox import Sandbox
from footnoter.core.schema import Schema
from footnoter.mcp_servers.quoting import code_block, inline

_LEAST_TOKENS = 600
_MOST_OUTPUT_CHARACTERS = 20_000
_MOST_ERROR_CHARACTERS = 2_000
_INSTRUCTIONS = (
    "Write short, complete {language} code for the task. Reply with one code block and nothing else."
)
_FOR_THE_SANDBOX = " Use only the standard library. Never call input(). End by printing the result."
_BLOCK = re.compile(r"(?ms)^[ \t]*(`{3,})([^\n`]*)\n(.*?)(^[ \t]*\1`*[ \t\r]*$|\Z)")


class Written(Attributed):
    kind: Literal["code"] = "code"
    # Named after the parameter of `code_executor` that it fills.
    code: str
    language: str
    syntax_checked: bool


class Ran(Schema):
    kind: Literal["execution"] = "execution"
    result: str
    errors: str


async def write(model: RunModel, task: str, language: str) -> tuple[str, Written]:
    is_python = bool(re.fullmatch(r"(?i)(?:py|python ?3?[\d.]*)?", language.strip()))
    language = "python" if is_python else language.strip().lower()
    instructions = _INSTRUCTIONS.format(language=language.title()) + _FOR_THE_SANDBOX * is_python
    messages = [Message("system", instructions), Message("user", task)]
    tokens = max(writing_budget(model.profile), min(_LEAST_TOKENS, model.profile.context_tokens // 4))
    for _ in range(2):
        completion = await model.ask("code", Prompt(tuple(messages), tokens))
        code, closed = _code_in(completion.text, language)
        # Half a script often parses.
        if completion.finish == "length" and not closed:
            raise FootnoterError(
                "model_failed", f"The code did not fit in {tokens} tokens. Ask for a smaller part."
            )
        if not (fault := "it is empty" if not code else _syntax_fault(code) if is_python else ""):
            checked = "It parses; nothing else about it was checked." if is_python else "It was not checked."
            text = f"The model wrote this code. {checked}\n\n{code_block(code, language)}"
            return text, Written(code=code, language=language, syntax_checked=is_python, model_written=[code])
        again = f"That code is not valid: {fault}. Write all of it again."
        messages += [Message("assistant", completion.text or "…"), Message("user", again)]
    raise FootnoterError(
        "model_failed", f"The model twice wrote code that is not valid: {inline(fault)}. Reword the task."
    )


async def execute(sandbox: Sandbox, code: str) -> tuple[str, Ran]:
    # A script may hold a Markdown block in a string, so only one that doesn't parse is unwrapped.
    if _syntax_fault(code):
        code = _code_in(code, "python")[0].strip("`")
    if fault := _syntax_fault(code):
        raise FootnoterError(
            "invalid_arguments", f"That is not valid Python, so it was not run: {inline(fault)}."
        )
    done = await sandbox.run_python(code)
    output, errors = done.output[:_MOST_OUTPUT_CHARACTERS], done.errors[-_MOST_ERROR_CHARACTERS:]
    blocks = [f"It printed:\n\n{code_block(output)}" if output.strip() else "It printed nothing."]
    if output != done.output:
        blocks.append(f"Those are the first {len(output):,} of {len(done.output):,} characters.")
    if errors.strip():
        blocks.append(f"Its error output ends:\n\n{code_block(errors)}")
    shown = "\n\n".join(blocks)
    if done.exceeded:
        raise FootnoterError(
            "code_failed", f"The sandbox stopped the code: {done.exceeded.rstrip('.')}. {shown}"
        )
    if done.exit_code:
        raise FootnoterError("code_failed", f"The code failed with exit code {done.exit_code}. {shown}")
    return f"The code ran in the sandbox. {shown}", Ran(result=output.strip("\n"), errors=errors)


def _code_in(text: str, language: str) -> tuple[str, bool]:
    """The block in that language, or else the first, or else all the text; and whether a fence closed it."""
    blocks = list(_BLOCK.finditer(text))
    block = next((b for b in blocks if b[2].strip().lower() == language), blocks[0] if blocks else None)
    return textwrap.dedent(block[3] if block else text).strip(), bool(block and block[4])


def _syntax_fault(code: str) -> str:
    try:
        # Its warnings about the script would land in the server's log.
        with warnings.catch_warnings(action="ignore"):
            return "" if ast.parse(code).body else "it holds no statement"
    except SyntaxError as error:
        return error.msg + (f" in line {error.lineno}" if error.lineno else "")
    except (ValueError, RecursionError, MemoryError):
        return "it is nested too deeply or holds characters that Python refuses"
