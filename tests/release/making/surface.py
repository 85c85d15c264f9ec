"""The commands, options, imports and Python examples that the release shows its users."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import click

import redshank
from redshank.cli import main

RELEASE = Path(redshank.__file__).parents[2]
IN_PROSE = """
    redshank.contacts:extract redshank.contacts:extract_many redshank.contacts:find_contacts
    redshank.contacts.tracker:ContactTracker.from_dict
    redshank.contacts.tracker:ContactTracker.to_dict
    redshank.corpora.entity_splits:folds redshank.corpora.entity_splits:split
    redshank.links:Collector.add_message redshank.tagger:Tagger.certainty_many
    redshank.readers:FORMATS redshank.readers:Reading redshank.readers:read
    redshank.readers.chats.format:ExportFormat.comes_in_parts
    redshank.readers.chats.format:ExportFormat.json redshank.readers.chats.gaps:PHOTO
    redshank.report.scan:write_report redshank.report.transcripts:Transcripts.add
    redshank.report.transcripts:Transcripts.add_gap
""".split()


def make(out, _):
    shutil.copytree(RELEASE / "examples", out / "examples", dirs_exist_ok=True)
    pages = {path.name: path.read_text() for path in [RELEASE / "README.md", *docs()]}
    examples = {
        f"{name}-{number}": code
        for name, page in pages.items()
        for number, code in enumerate(re.findall(r"```python\n(.*?)```", page, re.DOTALL), 1)
    }
    imported = [
        f"{node.module}:{alias.name}"
        for code in examples.values()
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("redshank")
        for alias in node.names
    ]
    text = "\n".join(pages.values()).replace("\\\n", "")
    typed = re.findall(r"^(?:\$ )?redshank ([a-z][^#\n]*)", text, re.MULTILINE)
    return {
        "commands": dict(commands(main, [])),
        "typed": sorted({shlex.join(shlex.split(command)) for command in typed}),
        "scripts": sorted(set(re.findall(r"python -m ((?:benchmarks|training)\.\w+)", text))),
        "names": sorted({*imported, *IN_PROSE, *(f"redshank:{x}" for x in redshank.__all__)}),
        "examples": examples,
    }


def docs():
    return sorted(RELEASE.glob("docs/*.md"))


def commands(command, words):
    """Each command's options with their choices. The docs name no option that `--help` lacks."""
    options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
    choices = {name: getattr(one.type, "choices", ()) for one in options for name in one.opts}
    yield " ".join(words), choices
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), [*words, name])
