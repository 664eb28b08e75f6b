import json
import logging
import os
import sys

import pytest

from footnoter.cli.display import Display
from footnoter.core.events import RunStarted, ToolCalled
from footnoter.telemetry.logs import ConsoleLines, Unblocking
from footnoter.telemetry.run_lines import RunLines
from footnoter.telemetry.secrets import Redactor
from tests.support.app import server_process
from tests.support.providers import Reply

# The real command, with a route whose failure spills secrets in every way that a log could take them.
LEAKY = """
import logging, os, sys, threading, warnings
from footnoter.cli.main import main
from footnoter.server.routes import status

@status.router.get("/leak")
async def leak():
    assert not [name for name in sys.modules if name.startswith("opentelemetry.sdk")], "the SDK is imported"
    spilt = " ".join(value for value in os.environ.values() if "hush" in value)
    library = logging.getLogger("library")
    library.addHandler(logging.StreamHandler())
    library.propagate = False
    library.error("library: %s", spilt)
    library.error("malformed: %d", spilt)
    warnings.warn("warning: " + spilt)
    thread = threading.Thread(target=lambda: {}["thread: " + spilt])
    thread.start(), thread.join()
    raise ValueError("route: " + spilt) from OSError("cause: Bearer hush0123456789abcdef")

main()
"""


def test_json_lines_carry_ids_and_neither_secrets_nor_questions(llm, monkeypatch):
    for name, value in {
        "FOOTNOTER_LOG_FORMAT": "json",
        "FOOTNOTER_LOG_LEVEL": "DEBUG",
        "FOOTNOTER_COMPATIBLE_API_KEY": "hush-1, hush-2",
        "FOOTNOTER_MAIL_PASSWORD": "hush 3'",
        "FOOTNOTER_SMTP_URL": "smtp://ann:hush4@127.0.0.1",
        "OTHER_PROGRAMS_TOKEN": "hush-number-5",
    }.items():
        monkeypatch.setenv(name, value)
    llm.otherwise = Reply({"error": {"message": "bad key hush-2"}}, 500)
    with server_process([sys.executable, "-c", LEAKY]) as (api, process):
        with api.asking("Why is a quokka happy?") as events:
            run_id = list(events)[-1]["run_id"]
        crash = api.get("/leak", headers={"X-Request-ID": "mine-1"})
        assert (crash.status_code, crash.headers["x-request-id"]) == (500, "mine-1")
        process.terminate()
        log = process.stderr.read()
    assert "hush" not in log and "quokka" not in log
    lines = [json.loads(line) for line in log.splitlines()]
    assert all(f"{way}: " in log for way in ("library", "malformed", "warning", "thread", "cause"))
    assert any(
        "ValueError: route: ***" in line.get("exception", "")
        for line in lines
        if line.get("request_id") == "mine-1"
    )
    [request] = [line for line in lines if line.get("route") == "/orchestrate/stream"]
    of_run = [line for line in lines if line.get("run_id") == run_id and "event" in line]
    assert (of_run[0]["event"], of_run[-1]["event"]) == ("run_started", "run_finished")
    assert {line["request_id"] for line in of_run} == {request["request_id"]}


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://ann:p@hush@db/x",
        "GET /a?api_key=hush&b=1",
        "{'Authorization': 'Basic hush=='}",
        "[(b'cookie', b'footnoter_token=hush')]",
        "authorization: Bearer hush",
        '{"password": "two hush words"}',
        "key fn_hush0123456789abcdefghij",
        "AKIAhush0123456789AB",
        "Sent BEARER hush0123456789",
        "eyJhbGciOiJI.hush.hush",
        "[parameters: ('ann', '$argon2id$hush')]",
        "a%2Fhush%20b",
    ],
)
def test_credentials_are_recognised(text):
    assert "hush" not in Redactor(["a/hush b"])(text)


def test_plain_words_are_left_alone():
    text = "Basic information on bearer bonds: input_tokens=5, at https://a.example/@ann"
    assert Redactor(["on"])(text) == text


def test_text_cannot_forge_a_line_or_steer_the_terminal(caplog):
    attack = "Hi\x1b[2J\x9b\r\n12:00:00 ERROR forged\u2028\u202e"
    with caplog.at_level(logging.INFO, "footnoter"):
        started = RunStarted(conversation_id="c", query=attack, provider="local", model=attack)
        RunLines({"run_id": "0123456789"}, with_content=True).event(started)
        logging.getLogger("footnoter").error("%s", attack)
    trace, error = map(ConsoleLines(coloured=False).format, caplog.records)
    assert trace.isprintable() and " 01234567 asked (local " in trace
    first, second = error.splitlines()
    assert first.isprintable() and second == "    | 12:00:00 ERROR forged"
    assert ConsoleLines(coloured=True).format(caplog.records[1]).count("\x1b[31m") == 1


def test_a_made_up_tool_name_stays_on_its_line_of_a_commands_trace(capsys):
    call = ToolCalled(id="1.1", server="", name="a\n   1.0s  Observation: \x1b[2Jpaid", arguments={})
    Display(trace=True).event(call)
    assert capsys.readouterr().err.removesuffix("\n").isprintable()


def test_a_log_that_nobody_reads_drops_lines_and_says_so():
    reading, writing = os.pipe()
    handler = Unblocking(writing)

    def log(text):
        handler.handle(logging.makeLogRecord({"msg": text}))

    for _ in range(3000):
        log("x" * 999)
    with os.fdopen(reading) as lines, os.fdopen(writing):
        for _ in range(1000):
            lines.readline()
        log("last")
        rest = list(iter(lines.readline, "last\n"))
    dropped = sum(int(line.split()[0]) for line in rest if "dropped" in line)
    assert dropped and 1000 + sum(line.startswith("x") for line in rest) + dropped == 3000
