"""The package as a user gets it: outside the checkout, with only its base dependencies, offline."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from redshank.device.export import export_model
from redshank.models.folder import BUILT_IN, ModelFolder

ROOT = Path(__file__).parents[1]
ABOUT = re.compile(r"(LICENSE|NOTICE|METADATA|PKG-INFO)$")
APACHE = b"TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION"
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


def test_the_wheel_and_the_sdist_carry_the_licences(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        in_wheel = {name: wheel.read(name) for name in wheel.namelist() if ABOUT.search(name)}
    with tarfile.open(*tmp_path.glob("*.tar.gz")) as sdist:
        members = [member for member in sdist if ABOUT.search(member.name)]
        in_sdist = {member.name: sdist.extractfile(member).read() for member in members}
    for files in (in_wheel, in_sdist):
        for ending, words in (
            ("builtin/signs/LICENSE", APACHE),
            ("builtin/names/LICENSE", APACHE),
            ("/NOTICE", b"UNICODE LICENSE V3"),
            (("METADATA", "PKG-INFO"), b"License-Expression: MIT AND Apache-2.0"),
        ):
            assert any(words in text for name, text in files.items() if name.endswith(ending))


@pytest.mark.parametrize("name", ["signs", "names"])
def test_a_licence_is_in_the_manifest_so_that_copies_of_the_model_carry_it(name):
    assert APACHE in ModelFolder.open(BUILT_IN / name, "signs", "entities").read("LICENSE")


def test_a_device_export_carries_the_licence(tmp_path):
    assert APACHE in export_model(None, tmp_path / "device").read("LICENSE")


def test_the_docs_name_the_pythons_that_the_metadata_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    listed = re.findall(r"Python :: (3\.\d+)", " ".join(project["classifiers"]))
    allowed = SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(40))
    assert listed == list(allowed)
    assert f"Python {listed[0]} to {listed[-1]}" in (ROOT / "docs/install.md").read_text("utf-8")


def test_the_help_lists_commands_without_importing_them():
    program = """
import sys, redshank.cli
redshank.cli.main(["--help"], standalone_mode=False)
sys.exit(" ".join({"numpy", "redshank.cli.scan", "redshank.readers"} & set(sys.modules)) or 0)
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "Rank chats by their warning signs." in run.stdout
