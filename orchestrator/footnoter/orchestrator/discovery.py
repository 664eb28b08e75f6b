"""Finds the agents: every module of the agents package, and the `footnoter.agents` entry points."""

import importlib
import inspect
import logging
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import entry_points
from types import ModuleType

import footnoter.agents
from footnoter.agents.base import Agent

ENTRY_POINT_GROUP = "footnoter.agents"

logger = logging.getLogger(__name__)


@dataclass
class Discovery:
    agents: dict[str, Agent] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def discover_agents(package: ModuleType = footnoter.agents) -> Discovery:
    found = Discovery()
    for origin, load in _places(package):
        try:
            for agent_class in _agent_classes(load()):
                _register(agent_class(), found)
        except (Exception, SystemExit) as error:
            found.problems.append(f"{origin} was skipped: {type(error).__name__}: {error}")
            logger.warning(found.problems[-1])
    return found


def _places(package: ModuleType) -> Iterator[tuple[str, Callable[[], object]]]:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        yield module.name, partial(importlib.import_module, module.name)
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        yield entry_point.value, entry_point.load


def _agent_classes(loaded: object) -> list[type[Agent]]:
    members = [loaded]
    if isinstance(loaded, ModuleType):
        members = [m for m in vars(loaded).values() if getattr(m, "__module__", None) == loaded.__name__]
    elif not (inspect.isclass(loaded) and issubclass(loaded, Agent)):
        raise TypeError("an entry point must name an Agent subclass, or a module that defines some")
    # A class without a name is a base for others.
    return [m for m in members if inspect.isclass(m) and issubclass(m, Agent) and hasattr(m, "name")]


def _register(agent: Agent, found: Discovery) -> None:
    if not re.fullmatch(r"[A-Za-z]\w{0,63}", agent.name):
        raise ValueError(f"the name {agent.name!r} must be letters, digits and underscores")
    if not getattr(agent, "description", ""):
        raise ValueError(f"{agent.name} needs a description for the planner")
    if agent.name in found.agents:
        raise ValueError(f"another agent is already called {agent.name}")
    found.agents[agent.name] = agent
