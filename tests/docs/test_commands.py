"""The README's and the tutorial's commands run in a shell as written, and print what they show."""

import os
import re
import shutil
import socket
import subprocess
import sysconfig
from contextlib import ExitStack, suppress

import httpx
import pytest

from tests.docs.pages import ROOT, blocks, commands
from tests.release.programs import wait_for

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the commands are for bash")


class Terminal(ExitStack):
    """Runs a page's commands in the current folder. A server runs until the terminal is closed."""

    def __init__(self):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        self.env = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
        self.env.pop("REDSHANK_DB", None)
        url = f"http://127.0.0.1:{self.port}"
        self.client = self.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))

    def follow(self, page):
        """Run all but the installing, and give each command's standard output."""
        printed = {}
        for command, shown in commands(page):
            here = command.replace("8000", self.port)
            if command.startswith(("make ", "pip ")):
                continue
            if command.startswith("redshank serve"):
                assert self.port in here
                self.serve(here)
            elif exported := re.match(r"export (\w+)=", command):
                self.env[exported[1]] = self.run(f'{here}; printf %s "${exported[1]}"').stdout
            else:
                run = self.run(here)
                printed[command] = run.stdout
                # What a model learns from so few chats differs between processors.
                if "--model my-model" in command:
                    shown = [line for line in shown if not re.search(r"\d\.\d", line)]
                assert missing(shown, run.stdout + "\n" + run.stderr) == [], run.stdout
        return printed

    def run(self, command):
        if command.startswith("curl") and not shutil.which("curl"):
            pytest.skip("the last step needs curl on PATH")
        shell = ["bash", "-c", command]
        run = subprocess.run(shell, env=self.env, capture_output=True, encoding="utf-8")
        assert run.returncode == 0, f"{command}\n{run.stderr}"
        return run

    def serve(self, command):
        shell = ["bash", "-c", f"exec {command}"]
        server = self.enter_context(subprocess.Popen(shell, env=self.env))
        self.callback(server.terminate)

        def is_up():
            assert server.poll() is None, "the service has stopped"
            with suppress(httpx.TransportError):
                return self.client.get("/healthz").is_success

        wait_for(is_up)


def missing(shown, printed):
    """The shown lines that were not printed, spacing aside. A last `...` stands for any ending."""
    lines = [line.split() for line in printed.splitlines()]

    def was_printed(words):
        if words[-1:] == ["..."]:
            return any(line[: len(words) - 1] == words[:-1] for line in lines)
        return words in lines

    return [line for line in shown if not was_printed(line.split())]


@pytest.fixture
def terminal(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with Terminal() as opened:
        yield opened


def test_the_readme(terminal, tmp_path):
    assert len(terminal.follow("README.md")) == 3
    assert {page.name for page in tmp_path.glob("*.html")} == {"report.html", "links.html"}
    [example] = blocks("README.md", "python")
    names = {}
    exec(example, names)
    assert names["update"].messages == 1


def test_the_tutorial(terminal):
    pytest.importorskip("torch")
    printed = terminal.follow("docs/tutorial.md")
    key = printed["redshank keys create --role admin --name me"].strip()

    def get(path):
        answer = terminal.client.get(path, headers={"Authorization": f"Bearer {key}"})
        return answer.raise_for_status().json()

    wait_for(lambda: not get("/v1/status")["pending"])
    assert get("/v1/status")["received"] == 60
    cases = {alert["conversation"] for alert in get("/v1/alerts")["alerts"]}
    assert cases >= {"art-server-dm", "skyblock-dm"}
