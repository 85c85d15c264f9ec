"""Every import, example, command and option that 0.1.0 showed its users still works."""

import inspect
import io
import pkgutil
import shlex
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.release import talk
from tests.release.programs import STORED, json_lines, recorded, redshank, write_lines

SHOWN = recorded("surface.json")
TRAINING = ("training.md-1", "taggers.md-1")
PRINTED = {
    "contacts.md-1": "phone +19185550161\nsnapchat alpine_axolotl3\n",
    "contacts.md-2": "mossy.gecko88 False True\n",
}
NEEDS_MORE = ("train ", "compare ", "reproduce ", "serve", "--cluster", "--false-alarms 1%")


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A folder with the files that the docs speak of."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REDSHANK_DB", raising=False)
    shutil.copytree(STORED / "surface/examples", "examples")
    shutil.copytree(STORED / "models/stream", "my-model")
    shutil.copytree(STORED / "models/tagger-onnx-int8", "my-tagger")
    shutil.copytree(STORED / "imports", "exports")
    shutil.copy("examples/listings.jsonl", ".")
    before, after = talk.halves(talk.SOLD)
    chats = [
        row | {"author_label": int(row["author"] == "sal"), "line_labels": []}
        for row in before + after
    ]
    for name in ("test", "today", "first", "second"):
        write_lines(f"{name}.jsonl", chats)
    listings = [
        {
            "id": at,
            "text": f"ask Ana on 202-555-01{at}",
            "label": [[4, 7, "name"], [11, 23, "phone"]],
        }
        for at in range(10, 30)
    ]
    for name in ("all.jsonl", "data/test.jsonl", "benchmarks/data/contacts_test.jsonl"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        write_lines(name, listings)


@pytest.mark.parametrize("name", SHOWN["names"])
def test_a_name_is_where_it_was(name):
    if name.startswith("redshank.train"):
        pytest.importorskip("torch")
    assert pkgutil.resolve_name(name) is not None


@pytest.mark.parametrize("name", [name for name in SHOWN["examples"] if name not in TRAINING])
def test_an_example_runs(name, workspace, capsys):
    # One example goes on from an earlier one.
    earlier = SHOWN["examples"]["README.md-1"] if name == "monitor.md-3" else ""
    exec(earlier + SHOWN["examples"][name], {})
    assert capsys.readouterr().out.startswith(PRINTED.get(name, ""))


def test_the_training_examples_still_fit_their_functions():
    pytest.importorskip("torch")
    from redshank.train.chat import ChatOptions, train_chat
    from redshank.train.entities import EntityOptions, train_entities

    options = ChatOptions(seed=1), EntityOptions(encoder="roberta-base")
    for function, chosen in zip((train_chat, train_entities), options, strict=True):
        assert inspect.signature(function).bind([], [], Path("my-model"), chosen, say=print)


def test_the_calls_that_the_docs_describe_in_words(workspace):
    import redshank as package
    from redshank.contacts import extract, extract_many, find_contacts
    from redshank.contacts.tracker import ContactTracker
    from redshank.corpora.entities import read_labelled
    from redshank.corpora.entity_splits import folds, split
    from redshank.links import Collector, link
    from redshank.readers import Reading
    from redshank.report.scan import write_report
    from redshank.report.transcripts import Transcripts
    from redshank.tagger import Tagger

    text = talk.LISTINGS[0]
    assert [one.value for one in find_contacts(text, region="US")] == ["+12025550143"]
    found = extract(text, region="US", model="my-tagger")
    assert [found] == list(extract_many([text], region="US", model="my-tagger"))
    assert found == package.extract(text, model="my-tagger")
    assert 0 < Tagger.load("my-tagger").certainty_many([text])[0] <= 1

    tracker = ContactTracker()
    tracker.observe(1, "ana", "what's your snap")
    sighting = ContactTracker.from_dict(tracker.to_dict(), "US").observe(2, "ben", "mossy.gecko88")
    assert (sighting.answered, sighting.replaces) == (True, None)

    texts = read_labelled("all.jsonl")
    assert sorted(map(len, split(texts, 0.25, 0))) == [5, 15]
    assert len(list(folds(texts, 4, 0))) == 4

    collector = Collector(region="US", model="my-tagger")
    for key in "ab":
        collector.add_message(package.Message(key, key, "my number is 202-555-0143"))
    assert len(link(collector.records).groups) == 1

    monitor = package.Monitor(package.Monitor("my-model").model)
    monitor.observe(package.Message("c", "a", talk.EVERYDAY[0]))
    monitor.forget("c")
    assert monitor.observe(package.Message("c", "a", talk.EVERYDAY[0])).messages == 1
    with pytest.raises(package.StateError):
        monitor.restore({"format": 1})
    with pytest.raises(package.InputError):
        list(package.scan("missing.jsonl"))

    reading, page = Reading(["examples/chats.jsonl"]), io.StringIO()
    with Transcripts() as transcripts:
        reading.on_gap = transcripts.add_gap
        for message, _ in reading:
            transcripts.add(message)
        results = package.scan("examples/chats.jsonl")
        write_report(page, results, transcripts, model="built-in", full=False, redact=False)
    assert reading.account is not None
    assert "skyblock-dm" in page.getvalue()


@pytest.mark.parametrize("command", SHOWN["commands"])
def test_a_command_has_its_options_and_their_choices(command):
    described = "".join(redshank(*command.split(), "--help").stdout.split())
    for option, choices in SHOWN["commands"][command].items():
        # An unknown option is refused before --help is acted on. A flag leaves the 1 over.
        redshank(*command.split(), "--help", option, "1")
        assert all(choice in described for choice in choices)
    redshank(*command.split(), "--help", "--no-such-option", fails=True)


@pytest.mark.parametrize("typed", SHOWN["typed"])
def test_a_command_line_runs_or_at_least_parses(typed, workspace):
    """It is run if it is quick and its input is at hand."""
    words = shlex.split(typed)
    inputs = [word for word in words if word.endswith(("/", ".jsonl", ".xml", ".zip", ".gz"))]
    written = {words[at + 1] for at, word in enumerate(words) if word in ("--output", "--out")}
    if typed == "export --out device-model" or not (
        all(Path(word).exists() for word in set(inputs) - written)
        and not any(part in typed for part in NEEDS_MORE)
    ):
        assert "Usage:" in redshank(*words, "--help").stdout
        return
    if typed.startswith("evaluate entities"):
        shutil.copy("all.jsonl", "test.jsonl")
    run = redshank(*words)
    reports = {words[at + 1] for at, word in enumerate(words) if word == "--report"}
    assert run.output
    assert all(Path(name).exists() for name in written | reports)


def test_a_scan_result_has_its_fields():
    chats = STORED / "surface/examples/chats.jsonl"
    fields = """conversation messages alert alert_line author urgent risk assessed reason leads
        mutual minor lines contacts source sources names risk_steps""".split()
    results = json_lines(redshank("scan", chats, "--jsonl").stdout)
    assert [set(fields) - set(result) for result in results] == [set()] * 5


@pytest.mark.parametrize("module", SHOWN["scripts"])
def test_a_script_is_where_it_was(module):
    assert find_spec(module)
