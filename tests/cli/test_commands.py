import json
import socket
from pathlib import Path

import pytest

from tests.support.app import footnoter, ok, server_process
from tests.support.model import plan_reply
from tests.support.scans import box_in, marked, picture, saved

EXAMPLE = Path(__file__).parents[2] / "examples/Italy-111.pdf"
QUESTION = "How long is the warranty?"

pytestmark = pytest.mark.usefixtures("data_dir")


def refusal(done):
    assert done.returncode == 1 and not done.stdout and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_ask_prints_a_cited_answer_without_a_server(llm):
    llm.will_say(plan_reply("internal_agent"), "The warranty is 24 months.\nGoodbye\x1b[2J")
    done = footnoter("ask", QUESTION, EXAMPLE, "--trace", "--model", "other-model")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("The warranty is 24 months. [1]") and "Italy-111.pdf, page 3" in done.stdout
    assert "\x1b" not in done.stdout
    assert "internal_agent" in done.stderr and "internal_agent" not in done.stdout
    assert {body["model"] for body in llm.calls} == {"other-model"}


def test_ask_waits_for_ocr_and_cites_the_scan(tmp_path):
    text = "The warranty lasts 24 months."
    (tmp_path / "scan.png").write_bytes(saved(picture(text)))
    done = footnoter("ask", QUESTION, "scan.png", "--json")
    assert "scan.png: OCR at 0%, 1 page left" in done.stderr
    (citation,) = json.loads(done.stdout)["citations"]
    assert citation["quote"] == text
    assert citation["boxes"] == [pytest.approx(box_in(marked(text, text)), abs=0.06)]


def test_commands_work_beside_a_running_server():
    with server_process() as (api, process):
        result = json.loads(footnoter("ask", QUESTION, EXAMPLE, "--json").stdout)
        assert "24 months" in result["answer"] and ok(api.get(f"/runs/{result['run_id']}")) == result
        assert "unknown_provider" in refusal(footnoter("ask", QUESTION, "--provider", "nonesuch"))
        assert str(api.base_url).rstrip("/") in refusal(footnoter("serve", "--port", 0))
        doctor = footnoter("doctor")
        assert doctor.returncode == 0 and "internal_agent" in doctor.stdout
        assert "RapidOCR read" in doctor.stdout
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["ask", " "], "invalid_request"),
        (["ask", QUESTION, "absent.pdf"], "absent.pdf"),
        (["serve", "--host", "not-loopback.invalid"], "accounts_required"),
    ],
)
def test_a_mistake_gets_a_plain_message(arguments, expected):
    assert expected in refusal(footnoter(*arguments))


def test_a_taken_port_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "port_unavailable" in refusal(footnoter("serve", "--port", taken.getsockname()[1]))


def test_doctor_fails_on_a_broken_set_up_and_names_the_fix(monkeypatch, data_dir):
    monkeypatch.setenv("FOOTNOTER_PROVIDER", "openai")
    monkeypatch.setenv("FOOTNOTER_OCR", "false")
    monkeypatch.setenv("COLUMNS", "400")
    monkeypatch.setenv("PATH", str(data_dir))
    data_dir.mkdir()
    (data_dir / "footnoter.db").write_bytes(b"not a database" * 100)
    done = footnoter("doctor")
    problems = "\n".join(line for line in done.stdout.splitlines() if line.strip().startswith("problem"))
    assert done.returncode == 1 and "OPENAI_API_KEY" in problems and "footnoter.db" in problems
    assert "FOOTNOTER_OCR=true" in done.stdout and "apt install bubblewrap" in problems


def test_doctor_names_a_dead_tool_server_and_its_fix(monkeypatch, dead_url):
    monkeypatch.setenv("PARTY_MCP_URL", dead_url)
    monkeypatch.setenv("FOOTNOTER_OCR", "false")
    monkeypatch.setenv("COLUMNS", "400")
    done = footnoter("doctor")
    (line,) = (line for line in done.stdout.splitlines() if line.strip().startswith("problem"))
    assert done.returncode == 1 and "footnoter tool-server party" in line and "tools travel" in done.stdout
