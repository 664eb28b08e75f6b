"""Works out which of this machine's files a sandbox needs, however Python was installed."""

import os
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path, PurePath

from packaging.requirements import Requirement

OFFERED = ("mcp", "requests")
PACKAGES = PurePath("/packages")
_TIME_ZONES = Path("/usr/share/zoneinfo")


@dataclass(frozen=True)
class Runtime:
    python: Path
    # Each place in the sandbox, and the file or folder that appears there.
    files: dict[PurePath, Path]
    # Other packages, which some installations keep inside the standard library's folder.
    hidden: list[Path]
    environment: dict[str, str]


@cache
def find_runtime() -> Runtime:
    # A virtual environment's interpreter may be a copy, which could not find its library alone.
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    base = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    standard = {Path(sysconfig.get_path(name, vars=base)) for name in ("stdlib", "platstdlib")}
    extensions = [module for folder in standard for module in folder.glob("lib-dynload/*.so")]

    packages: dict[PurePath, Path] = {}
    for distribution in _distributions():
        listed = [PurePath(file) for file in _listed_files(distribution) if not file.startswith(("..", "/"))]
        home = Path(str(distribution.locate_file("")))
        extensions += [home / file for file in listed if file.suffix == ".so"]
        _compile_missing([home / file for file in listed if file.suffix == ".py"])
        packages |= {PACKAGES / root: home / root for root in _roots(listed) if (home / root).exists()}

    libraries = _libraries([python, *extensions])
    same_place = [python, *standard, *filter(Path.exists, [_TIME_ZONES])]
    same_place += [path for path in libraries if not any(map(path.is_relative_to, standard))]
    return Runtime(
        python=python,
        files={path: path for path in same_place} | packages,
        hidden=[other for folder in standard for other in folder.glob("*-packages")],
        environment={
            "PYTHONHOME": f"{sys.base_prefix}:{sys.base_exec_prefix}",
            "LD_LIBRARY_PATH": ":".join(dict.fromkeys(str(path.parent) for path in libraries)),
        },
    )


def _distributions() -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    seen: set[str] = set()
    wanted = [Requirement(name) for name in OFFERED]
    while wanted:
        requirement = wanted.pop()
        if str(requirement) in seen:
            continue
        seen.add(str(requirement))
        distribution = metadata.distribution(requirement.name)
        found[distribution.name] = distribution
        for needed in map(Requirement, distribution.requires or ()):
            extras = ("", *requirement.extras)
            if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                wanted.append(needed)
    return list(found.values())


def _listed_files(distribution: metadata.Distribution) -> list[str]:
    if distribution.files:
        return [str(file) for file in distribution.files]
    # A Linux distribution's own packages may list only their top-level names.
    names = (distribution.read_text("top_level.txt") or distribution.name.replace("-", "_")).split()
    return [file for name in names for file in (f"{name}/__init__.py", f"{name}.py")]


def _roots(files: list[PurePath]) -> set[PurePath]:
    """Whole packages, but not a namespace's folder, which other distributions share."""
    whole = {file.parent for file in files if file.name in ("__init__.py", "METADATA")}
    roots = {next((up for up in reversed(file.parents) if up in whole), file) for file in files}
    return roots | {PurePath(cache_from_source(str(root))) for root in roots if root.suffix == ".py"}


def _compile_missing(sources: list[Path]) -> None:
    """uv installs no bytecode, and a read-only sandbox would compile the SDK again for every call."""
    missing = [
        str(source)
        for source in sources
        if not Path(cache_from_source(str(source))).exists() and os.access(source, os.W_OK)
    ]
    if missing:
        command = [sys.executable, "-I", "-m", "compileall", "-qq", "-i", "-"]
        subprocess.run(command, input="\n".join(missing), text=True, capture_output=True, timeout=300)


def _libraries(programs: Iterable[Path]) -> list[Path]:
    listing = subprocess.run(
        ["ldd", *map(str, programs)], capture_output=True, text=True, timeout=120, env=_loader_environment()
    )
    return list(dict.fromkeys(_paths_in(listing.stdout)))


def _loader_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}


def _paths_in(listing: str) -> Iterator[Path]:
    for line in listing.splitlines():
        if found := re.fullmatch(r"\s+(?:(/.+) => )?(?:\S+ => )?(/.+) \(0x\w+\)", line):
            yield from (Path(os.path.normpath(path)) for path in found.groups() if path)
