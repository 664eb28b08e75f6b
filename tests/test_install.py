"""Installs the project alone into a temporary folder. Its dependencies come from this environment."""

import json
import re
import shutil
import site
import subprocess
import sys

import pytest

from tests.support.app import footnoter, server_process
from tests.support.needs import unavailable


def pip(action, *arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", action, *offline, *arguments], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_outside_the_checkout(source, data_dir, tmp_path, pytestconfig, monkeypatch):
    root, target = pytestconfig.rootpath, tmp_path / "installed"
    if source == "wheel":
        pip("wheel", "--wheel-dir", tmp_path, root)
        pip("install", "--target", target, *tmp_path.glob("*.whl"))
    elif shutil.which("git") and (root / ".git").exists():
        pip("install", "--target", target, f"git+{root.as_uri()}")
    else:
        unavailable("this is not a git checkout")
    assert not (target / "footnoter/__init__.py").exists()

    # -S leaves out the .pth file through which the checkout's own source would fill any gap.
    monkeypatch.setenv("PYTHONPATH", ":".join([str(target), *site.getsitepackages()]))
    command = [sys.executable, "-S", str(target / "bin/footnoter")]
    done = footnoter(
        "ask", "What is the voltage?", root / "examples/Italy-111.pdf", "--json", command=command
    )
    assert done.returncode == 0, done.stderr
    assert "230 V" in json.loads(done.stdout)["citations"][0]["quote"]
    with server_process(command) as (api, _):
        files = re.findall(r'"(/static/[^"]+)"', api.get("/").text)
        assert files and all(api.get(path).is_success for path in files)
