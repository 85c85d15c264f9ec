"""The `redshank` command. A subcommand is imported only when it is asked for."""

import atexit
import gc
import io
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from redshank.cli.common import notice
from redshank.cli.endings import tidy_endings
from redshank.errors import RedshankError

# Each is a function in the module of the same name, with an underscore after a keyword.
# The summaries stand here, so that `redshank --help` imports none of them.
_COMMANDS = {
    "scan": "Rank chats by their warning signs.",
    "convert": "Print chats as Message JSON Lines.",
    "extract": "Decode the contact details in documents.",
    "link": "Group the records that share a contact.",
    "pick": "Pick the lines that are most worth labelling.",
    "train": "Teach a sign, or train a chat model or an entity tagger.",
    "evaluate": "Score a model on labelled data.",
    "compare": "Compare two models or rule files, or encoders for entities.",
    "calibrate": "Set a threshold from your own ordinary chats.",
    "export": "Write a model for a phone or desktop client.",
    "corpus": "Read, split and compare labelled corpora.",
    "reproduce": "Run a paper's whole protocol.",
    "serve": "Watch live chats, with a console for reviewers.",
    "keys": "Manage the service's keys.",
    "import": "Load chat files into the service.",
    "erase": "Erase an author or a conversation from the service.",
}


class _Redshank(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = getattr(import_module(f"redshank.cli.{name}"), name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RedshankError as error:
            notice(f"error: {error}")
        except BrokenPipeError:
            raise  # click ends quietly, as `redshank ... | head` expects.
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            notice(f"error: {where}{error.strerror or error}.")
        return ctx.exit(1)


@click.group(cls=_Redshank, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="redshank")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Find warning signs of online exploitation, for a trained person to review.

    Start with: redshank scan CHAT_FILE --report report.html
    """
    if ctx.invoked_subcommand != "serve":  # Its web server handles the signals.
        ctx.with_resource(tidy_endings())
        # By default the collector keeps walking the word lists and caches, for a tenth of the time.
        # This is more objects than the batches in hand have, so it runs only if garbage piles up.
        # A server cannot wait so long: each failed request's cycle holds on to its body.
        gc.set_threshold(500_000)
    # Taking them apart at the exit would only keep the user waiting.
    atexit.register(gc.freeze)
    # A network's call lasts a few milliseconds, and by default waits 5 more to start the next.
    sys.setswitchinterval(0.001)
    # Redirected output on Windows would otherwise use a code page that lacks most of Unicode.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
