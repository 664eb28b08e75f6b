import importlib
import sys
import uuid

import pytest

from footnoter.orchestrator.discovery import discover_agents

AGENT = """
from footnoter.agents.base import Agent, Answer

class Mine(Agent):
    name = {name!r}
    description = {description!r}

    async def run(self, task, context):
        return Answer(task)
"""


def agent(name, description="Repeats the task."):
    return AGENT.format(name=name, description=description)


@pytest.fixture
def package(tmp_path, monkeypatch):
    def make(**modules):
        (tmp_path / "trial_agents").mkdir()
        for name, source in {"__init__": "", **modules}.items():
            (tmp_path / "trial_agents" / f"{name}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        return importlib.import_module("trial_agents")

    yield make
    for name in [name for name in sys.modules if name.startswith("trial_agents")]:
        del sys.modules[name]


def test_the_built_in_agents_load_with_ids_that_never_change():
    found = discover_agents()
    assert found.problems == [] and {"internal_agent", "external_agent"} <= found.agents.keys()
    assert len({uuid.UUID(each.id) for each in found.agents.values()}) == len(found.agents)
    assert found.agents["internal_agent"].id == "024de669-e439-5198-8e45-0966473c79b0"


@pytest.mark.parametrize(
    "broken",
    ["import nonesuch", "def (", "raise SystemExit", agent("echo_agent"), agent("a b"), agent("mute", "")],
    ids=["import", "syntax", "exit", "taken name", "bad name", "no description"],
)
def test_one_file_adds_an_agent_and_a_broken_one_is_reported(package, broken):
    found = discover_agents(package(echo=agent("echo_agent"), faulty=broken, last=agent("last_agent")))
    assert list(found.agents) == ["echo_agent", "last_agent"]
    (problem,) = found.problems
    assert "trial_agents.faulty" in problem


def test_an_installed_package_adds_agents_by_entry_point(package, tmp_path):
    info = tmp_path / "trial-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: trial\nVersion: 1.0\n")
    points = "a = trial_agents.one:Mine\nb = trial_agents.two\nc = trial_agents.one:Answer\n"
    (info / "entry_points.txt").write_text(f"[footnoter.agents]\n{points}")
    package(one=agent("by_class"), two=agent("by_module"))
    found = discover_agents()
    assert {"internal_agent", "by_class", "by_module"} <= found.agents.keys()
    assert len(found.problems) == 1 and "one:Answer" in found.problems[0]
