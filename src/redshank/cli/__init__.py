"""The `redshank` command. Subcommands import their machinery only when they run."""

import io
import sys
from typing import Any

import click

from redshank.cli.common import notice
from redshank.errors import RedshankError


class _Redshank(click.Group):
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
        ctx.exit(1)


@click.group(cls=_Redshank, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="redshank")
def main() -> None:
    """Find warning signs of online exploitation, for a trained person to review.

    Start with: redshank scan CHAT_FILE --report report.html
    """
    # Redirected output on Windows would otherwise use a code page that lacks most of Unicode.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
