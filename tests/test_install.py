"""The package as a user gets it: outside the checkout, with only its base dependencies, offline."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
GUARDED_COMMAND = """
import os, sys
sys.modules.update(dict.fromkeys(sys.argv.pop(1).split()))  # None makes an import fail.

def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "socket.gethostbyname"):
        os._exit(90)
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(guard)
import redshank.cli
assert redshank.cli.__file__.startswith(os.environ["PYTHONPATH"])
redshank.cli.main()
"""


def needed_by(name, extras=()):
    needed = {canonicalize_name(name)}
    for requirement in map(Requirement, distribution(name).requires or ()):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            needed |= needed_by(requirement.name, requirement.extras)
    return needed


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *offline], check=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_scans_offline_without_torch(tmp_path, route):
    if route == "wheel":
        pip("wheel", ROOT, "--wheel-dir", tmp_path)
        [package] = tmp_path.glob("*.whl")
    elif shutil.which("git") and (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("installing from a git URL needs git and a clone")
    site = tmp_path / "site"
    pip("install", package, "--target", site)
    assert (site / "redshank/py.typed").exists()

    base = needed_by("redshank")
    absent = [
        module
        for module, owners in packages_distributions().items()
        if base.isdisjoint(map(canonicalize_name, owners)) and module not in sys.stdlib_module_names
    ]
    assert "torch" not in base
    shutil.copy(ROOT / "examples/chats.jsonl", tmp_path)
    arguments = ["scan", "chats.jsonl", "--jsonl", "--report", "report.html", "--redact"]
    run = subprocess.run(
        [sys.executable, "-c", GUARDED_COMMAND, " ".join(absent), *arguments],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
    assert sum(json.loads(line)["alert"] for line in run.stdout.splitlines()) == 2


def test_the_help_lists_commands_without_importing_them():
    program = """
import sys, redshank.cli
redshank.cli.main(["--help"], standalone_mode=False)
sys.exit(" ".join({"numpy", "redshank.cli.scan", "redshank.readers"} & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "Rank chats by their warning signs." in run.stdout
