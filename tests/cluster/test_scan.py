import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import dask
import psutil
import pyarrow.parquet
import pytest

from redshank.chat.model import open_folder
from redshank.cluster import identity, tasks
from redshank.cluster.folder import WorkFolder
from redshank.cluster.pool import Pool
from redshank.cluster.run import ClusterRun
from redshank.errors import RedshankError
from redshank.models.folder import BUILT_IN
from redshank.output import json_line
from tests.accounts.talk import to_many
from tests.cluster.runs import chats, run, work_folders
from tests.readers.helpers import saved, zipped
from tests.scanning import phone

HERE = Path()


@pytest.fixture
def chat_file():
    return saved(HERE, "chats.jsonl", chats(0))


def test_untidy_input_gives_what_one_process_gives(cluster, small_blocks):
    damage = b'\n{"text": 1}\n\xff\n{"conversation":"x0","author":7,"text":"","author_age":"?"}\n'
    saved(HERE, "in/0.jsonl", b"oops\n" + (chats(1, 20) + damage) * 5)
    saved(HERE, "in/1.jsonl", b'{"conversation": "c", "author": []}\n')
    saved(HERE, "in/2.jsonl.gz", gzip.compress(chats(2) + damage + b" " * 70_000 + chats(3))[:-99])
    saved(HERE, "in/3.zip", zipped({"a.jsonl": chats(4).decode().encode("utf-16")[:-1]}))
    saved(HERE, "in/4.csv", "conversation,author,text\ny2,a,how old are you?\n")
    rows = pyarrow.Table.from_pylist(list(map(json.loads, chats(5).splitlines())))
    for number in (0, 1):
        pyarrow.parquet.write_table(rows.slice(20 * number, 20), f"in/part-{number}.parquet")
    arguments = "scan", "in", "missing", "-", "--jsonl"
    alone = run(*arguments, stdin=chats(6))
    assert run(*arguments, *cluster, stdin=chats(6)) == alone
    assert alone[0] == 1
    assert all(words in alone[2] for words in ("more problems", "cut short", "blank rows"))
    assert max(len(json.loads(line)["sources"]) for line in alone[1].splitlines()) == 4
    assert not work_folders()


def test_the_table_and_the_report_are_the_same(cluster, chat_file):
    arguments = "scan", chat_file, "--report", "report.html", "--full"
    alone = run(*arguments), Path("report.html").read_bytes()
    Path("report.html").unlink()
    assert (run(*arguments, *cluster), Path("report.html").read_bytes()) == alone


def test_with_nothing_to_read_an_earlier_output_stays(cluster):
    saved(HERE, "out.jsonl", "earlier")
    arguments = "scan", "missing", "--output", "out.jsonl"
    assert run(*arguments, *cluster) == run(*arguments)
    assert (Path("out.jsonl").read_text(), work_folders()) == ("earlier", [])


@pytest.fixture
def interrupt(cluster, monkeypatch):
    """Runs a command up to Ctrl-C after two parts, and gives those."""

    def interrupted(*arguments):
        keep, kept = WorkFolder.keep, []

        def keep_two(*arguments):
            if len(kept) == 2:
                raise KeyboardInterrupt
            kept.append(keep(*arguments))
            return kept[-1]

        with monkeypatch.context() as patch:
            patch.setattr(WorkFolder, "keep", keep_two)
            status, _, notes = run(*arguments, *cluster)
        assert (status, "will resume" in notes) == (1, True)
        return kept

    return interrupted


def test_a_resumed_run_repeats_only_a_damaged_part(cluster, chat_file, interrupt, monkeypatch):
    arguments = "scan", chat_file, "--output", "out.parquet"
    run("scan", chat_file, "--output", "alone.parquet")
    sound, damaged = interrupt(*arguments)
    damaged.path.write_bytes(damaged.path.read_bytes()[:-1])
    assert not Path("out.parquet").exists()
    keep, buckets = WorkFolder.keep, set()
    monkeypatch.setattr(WorkFolder, "keep", lambda *each: buckets.update(each[1]) or keep(*each))
    assert "resuming" in run(*arguments, *cluster)[2]
    assert (buckets.isdisjoint(sound.buckets), buckets.isdisjoint(damaged.buckets)) == (True, False)
    assert Path("out.parquet").read_bytes() == Path("alone.parquet").read_bytes()
    assert not work_folders()


@pytest.mark.parametrize("changed", ["input", "options", "model"])
def test_a_resumed_run_notices_a_change(cluster, chat_file, interrupt, changed):
    arguments = ["scan", chat_file]
    if changed == "model":
        arguments += ["--model", shutil.copytree(BUILT_IN / "signs", "model")]
    interrupt(*arguments, "--output", "out.jsonl")
    if changed == "input":
        status = chat_file.stat()
        chat_file.write_bytes(chat_file.read_bytes().replace(b'"a"', b'"e"'))
        os.utime(chat_file, ns=(status.st_atime_ns, status.st_mtime_ns))
    elif changed == "options":
        arguments += ["--region", "GB"]
    else:
        manifest = json.loads(Path("model/manifest.json").read_text())
        manifest["settings"]["mark_threshold"] = 0.999
        Path("model/manifest.json").write_text(json.dumps(manifest))
    assert "starts again" in run(*arguments, "--output", "out.jsonl", *cluster)[2]
    assert Path("out.jsonl").read_text("utf-8") == run(*arguments, "--jsonl")[1]


def test_a_worker_with_another_version_or_model_does_no_work(cluster, chat_file, monkeypatch):
    ours = {**tasks.identity(None), "Redshank": "newer", "the --model folder": "another"}
    monkeypatch.setattr("redshank.cluster.run.identity", lambda model: ours)
    status, printed, notes = run("scan", chat_file, *cluster)
    assert (status, printed, notes.count("\n"), work_folders()) == (1, "", 1, [])
    assert "differs from this machine in Redshank, the --model folder" in notes


def test_the_identity_covers_every_file_that_decides_a_result():
    package = BUILT_IN.parents[1]
    rules = (
        file for part in ("chat", "contacts", "lang") for file in (package / part).rglob("*.*")
    )
    assert {file.suffix for file in rules} <= {".pyc", *identity._CODE_AND_RULES}
    models = {file.name for file in BUILT_IN.glob("*/*")}
    assert models == {"manifest.json", *open_folder(None).hashes}


def test_a_worker_without_the_work_folder_says_so(cluster, chat_file, monkeypatch):
    def elsewhere(self, *arguments):
        start(self, *arguments)
        self._setup = tasks.Setup(self._setup.job, self._setup.identity, Path("not/shared"))

    start = ClusterRun.__init__
    monkeypatch.setattr(ClusterRun, "__init__", elsewhere)
    assert "--work-dir" in run("scan", chat_file, *cluster)[2]


@pytest.mark.parametrize("address", ["", "inproc://a/1/2", "localhost", "tcp://:8786"])
def test_an_address_that_dask_would_guess_at_is_refused(chat_file, address):
    status, _, notes = run("scan", chat_file, "--cluster", address)
    assert (status, "not a scheduler's address" in notes, work_folders()) == (1, True, [])


def test_a_port_that_would_wrap_round_to_another_is_refused():
    with pytest.raises(RedshankError, match="not a scheduler's address"):
        Pool("127.0.0.1:87860", None, HERE, print)


@pytest.mark.parametrize(
    ("scheme", "settings"),
    [
        ("tls", {}),
        ("tls", {"tls.ca-file": "missing.pem", "tls.client.cert": "missing.pem"}),
        ("tls", {"tls.ca-file": "chats.jsonl", "tls.client.cert": "chats.jsonl"}),
        ("tcp", {"require-encryption": True}),
    ],
)
def test_unusable_tls_settings_get_one_line_that_names_them(chat_file, scheme, settings):
    settings = {f"distributed.comm.{name}": value for name, value in settings.items()}
    with socket.create_server(("127.0.0.1", 0)) as own, dask.config.set(settings):
        address = f"{scheme}://127.0.0.1:{own.getsockname()[1]}"
        status, _, notes = run("scan", chat_file, "--cluster", address)
    assert (status, notes.count("\n"), "TLS__CLIENT__CERT" in notes) == (1, 1, True)


def test_losing_every_worker_gives_a_note_while_waiting(client, cluster, monkeypatch):
    monkeypatch.setattr("redshank.cluster.pool._LOOK_SECONDS", 0.01)
    notes = []
    with Pool(cluster[1], None, HERE, notes.append) as pool:
        assert pool.threads == 2
        monkeypatch.setattr(pool._client, "nthreads", dict)
        assert pool.take() == pool.take() == []
    assert notes == [f"waiting for a worker to join {cluster[1]}."]


def test_without_the_extra_one_line_says_how_to_install_it(chat_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run("scan", chat_file, "--cluster", "local")[2].endswith('".[dask]"\n')


ONLY_LOOPBACK = """
import os, sys

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open(os.environ["HOSTS_LOG"], "a") as log:
        print(host, file=log)
    if host != "127.0.0.1":
        raise PermissionError(host)

sys.addaudithook(watch)
"""


@pytest.mark.skipif(os.name == "nt", reason="signals a process group")
def test_a_local_run_keeps_to_loopback_and_ctrl_c_leaves_only_results(cluster, tmp_path):
    saved(HERE, "chats.jsonl", chats(7, 1_500, groups=20))
    saved(HERE, "site/sitecustomize.py", ONLY_LOOPBACK)
    (tmp_path / "temp").mkdir()
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *sys.path]),
        "HOSTS_LOG": str(tmp_path / "hosts"),
        "TMPDIR": str(tmp_path / "temp"),
    }
    arguments = ["scan", "chats.jsonl", "--output", "out.jsonl"]
    command = [sys.executable, "-m", "redshank", *arguments, "--cluster", "local", "--workers", "1"]
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while process.poll() is None and not any(HERE.glob(".redshank-*/done-*/*")):
            time.sleep(0.005)
        assert process.poll() is None, process.stderr.read()
        os.killpg(process.pid, signal.SIGINT)
        notes = process.communicate()[1]
    assert (process.returncode, "will resume" in notes, "Traceback" in notes) == (1, True, False)
    assert set(Path("hosts").read_text().split()) == {"127.0.0.1"}
    [folder] = work_folders()
    left = [folder, *folder.rglob("*"), *Path("temp").iterdir()]
    assert not any(path.stat().st_mode & 0o077 for path in left)
    assert not any(b"pancakes" in path.read_bytes() for path in left if path.is_file())
    assert "resuming" in run(*arguments, *cluster)[2]
    assert Path("out.jsonl").read_text("utf-8") == run("scan", "chats.jsonl", "--jsonl")[1]


def test_a_worker_killed_part_way_changes_nothing(client, cluster, monkeypatch):
    saved(HERE, "chats.jsonl", chats(8, 600, groups=10))
    workers, submit, given, killed = client.run(os.getpid), Pool.submit, [], []

    def submit_and_kill(pool, tag, task, *arguments):
        submit(pool, tag, task, *arguments)
        given.append(task)
        if given.count(tasks.work) >= 3 and not killed:
            killed.extend([each for each, keys in client.processing().items() if keys][:1])
            if killed:
                psutil.Process(workers[killed[0]]).kill()

    monkeypatch.setattr(Pool, "submit", submit_and_kill)
    assert run("scan", "chats.jsonl", "--jsonl", *cluster) == run("scan", "chats.jsonl", "--jsonl")
    assert killed[0] not in client.nthreads()
    client.wait_for_workers(2)


def test_accounts_are_those_that_one_process_finds(cluster, small_blocks):
    spread = "".join(json_line(message.to_dict()) for message in to_many(people=20))
    path = saved(HERE, "chats.jsonl", chats(0) + spread.encode())
    arguments = "scan", path, "--by", "account", "--jsonl"
    alone = run(*arguments)
    assert run(*arguments, *cluster) == alone
    assert '"spread"' in alone[1]


def test_people_are_joined_as_on_one_machine(cluster, tmp_path):
    chats, people = phone.saved(tmp_path)
    command = "scan", chats, "--by", "account", "--people", people, "--jsonl"
    status, rows, _ = run(*command, *cluster)
    assert (status, rows) == run(*command)[:2]
    assert '"pair_alerts": ["Wick Fenner"]' in rows
