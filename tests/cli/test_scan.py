import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import redshank
from redshank.cli import main
from redshank.output import json_line
from redshank.report.terminal.scan import OTHERS_SHOWN
from tests.chat.talk import FIVE, everyday, random_chats, said, spread

EXAMPLE = Path(__file__).parents[2] / "examples/chats.jsonl"


def scan(*arguments, stdin=None):
    return CliRunner().invoke(main, ["scan", *map(str, arguments)], stdin, catch_exceptions=False)


def results(run):
    return {record["conversation"]: record for record in map(json.loads, run.stdout.splitlines())}


def saved(path, messages):
    path.write_text("".join(json_line(message.to_dict()) for message in messages), "utf-8")
    return path


def test_the_example_as_json_lines():
    run = scan(EXAMPLE, "--jsonl")
    found = results(run)
    assert run.exit_code == 0
    assert list(found)[:2] == ["art-server-dm", "skyblock-dm"]
    assert {key: (r["author"], r["urgent"], r["assessed"]) for key, r in found.items()} == {
        "art-server-dm": ("quillon", True, True),
        "skyblock-dm": ("ironpick", False, True),
        "biology-homework": (None, False, True),
        "football-club": (None, False, True),
        "cocina": (None, False, True),
    }
    alerted = found["skyblock-dm"]
    assert (alerted["messages"], alerted["alert"]) == (30, True)
    assert alerted["lines"][0] == {"line": 9, "author": "ironpick", "signs": ["age"]}
    assert [(c["line"], c["type"]) for c in alerted["contacts"]] == [(16, "snapchat")]
    sha256 = hashlib.sha256(EXAMPLE.read_bytes()).hexdigest()
    assert alerted["source"] == {"file": str(EXAMPLE), "sha256": sha256}
    assert found["biology-homework"]["lines"] == [
        {"line": 4, "author": "okapi", "signs": ["meeting"]}
    ]


def test_the_table_says_who_from_which_line_and_why():
    table = scan(EXAMPLE).stdout
    urgent = next(row for row in table.splitlines() if "URGENT" in row)
    assert urgent.split()[2:6] == ["art-server-dm", "8", "quillon", "7"]
    assert all(
        words in table for words in ("secrecy (23)", "Not assessed: 0", "does not mean safe")
    )


def test_the_table_lists_every_alert_and_counts_what_it_leaves_out(tmp_path):
    messages = [m for n in range(30) for m in everyday(2, conversation=f"quiet{n}")]
    messages += [m for n in range(25) for m in said("a", FIVE, f"loud{n}")]
    path = saved(tmp_path / "chats.jsonl", messages)
    table = scan(path).stdout
    assert (table.count("loud"), table.count("quiet")) == (25, OTHERS_SHOWN)
    assert f"Not listed: {30 - OTHERS_SHOWN} more" in table
    assert scan(path, "--all").stdout.count("quiet") == 30


def test_names_cannot_steer_the_terminal(tmp_path):
    name = "\x1b[2J\r\u202e\x9bx"
    path = saved(tmp_path / "chats.jsonl", said(name, FIVE, name))
    for options in ([], ["--jsonl"]):
        printed = scan(path, *options).stdout
        assert "\\u001b" in printed
        assert not set(printed) & set(name[:1] + name[4:7])


def test_stdin_gzip_folders_and_the_library_agree(tmp_path):
    def verdicts(records):
        return [(r["conversation"], r["alert_line"], r["risk"]) for r in records]

    (tmp_path / "chats.jsonl.gz").write_bytes(gzip.compress(EXAMPLE.read_bytes()))
    expected = verdicts(result.to_dict() for result in redshank.scan(EXAMPLE))
    for run in (scan("-", "--jsonl", stdin=EXAMPLE.read_bytes()), scan(tmp_path, "--jsonl")):
        assert verdicts(results(run).values()) == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_scan_equals_the_live_stream(monitor, chat_model, tmp_path, seed):
    messages = [message for message in random_chats(seed) if message.text]
    updates = [monitor.observe(message) for message in messages]
    for result in redshank.scan(saved(tmp_path / "chats.jsonl", messages), model=chat_model):
        own = [update for update in updates if update.conversation == result.conversation]
        assert (result.risk, result.leads) == (own[-1].risk, own[-1].leads)
        assert [(m.line, m.signs) for m in result.lines] == [
            (update.messages, update.signs) for update in own if update.signs
        ]


def test_a_conversation_goes_on_across_files(tmp_path):
    messages = spread(said("a", FIVE))
    parts = [saved(tmp_path / f"{n}.jsonl", messages[n * 20 : n * 20 + 20]) for n in (0, 1)]
    [result] = results(scan(*parts, "--jsonl")).values()
    assert (result["messages"], result["author"], len(result["sources"])) == (40, "a", 2)


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0", b"\x1f\x8b\x08 cut"])
def test_a_bad_file_gets_one_line_and_the_others_are_still_scanned(tmp_path, content):
    bad = tmp_path / "bad.jsonl"
    if content is not None:
        bad.write_bytes(content)
    run = scan(bad, EXAMPLE, "--jsonl")
    assert (run.exit_code, len(results(run))) == (1, 5)
    assert sum("bad.jsonl" in line for line in run.stderr.splitlines()) == 1
    with pytest.raises(redshank.InputError, match=r"bad\.jsonl"):
        redshank.scan(bad, EXAMPLE)


def test_outputs_are_utf8_and_private(tmp_path):
    path = saved(tmp_path / "in.jsonl", said("zoë🦊", FIVE))
    output, report = tmp_path / "out.txt", tmp_path / "report.html"
    run = scan(path, "--output", output, "--report", report)
    assert (run.exit_code, run.stdout) == (0, "")
    assert "zoë🦊" in output.read_text("utf-8")
    assert FIVE[0] in report.read_text("utf-8")
    if os.name == "posix":
        assert output.stat().st_mode & 0o077 == report.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("option", ["--output", "--report"])
def test_no_input_and_no_earlier_result_is_lost(tmp_path, option):
    path = saved(tmp_path / "in.jsonl", everyday(3))
    before = path.read_bytes()
    for source in (path, tmp_path, tmp_path / "missing"):
        assert scan(source, option, path).exit_code == 1
        assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "nowhere"], "no readable manifest"),
        (["--region", "XX"], "Unknown region"),
        (["--redact"], "Add --report"),
        (["--report", "no/such/folder/report.html"], "Cannot write"),
    ],
)
def test_bad_options_get_a_plain_message(options, message):
    run = scan(EXAMPLE, *options)
    assert run.exit_code != 0
    assert message in run.stderr


def test_a_contact_split_over_messages_is_given_once_and_whole(tmp_path):
    messages = said("a", ["my snap is mossygecko", "_88", "or text 207 555", "0116"])
    [result] = results(scan(saved(tmp_path / "chat.jsonl", messages), "--jsonl")).values()
    found = [(c["value"], [part["line"] for part in c["parts"]]) for c in result["contacts"]]
    assert found == [("mossygecko_88", [1, 2]), ("+12075550116", [3, 4])]
