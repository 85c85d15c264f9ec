from dataclasses import replace
from pathlib import Path

from click.testing import CliRunner

from redshank.cli import main
from redshank.output import json_line
from tests.chat.talk import random_chats


def run(*arguments, stdin=None):
    """The exit status, stdout and stderr."""
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    return result.exit_code, result.stdout, result.stderr


def chats(seed, count=40, groups=3):
    """Lines of three times `groups` interleaved conversations."""
    messages = [
        replace(message, conversation=f"{message.conversation}{number % groups}")
        for number, message in enumerate(random_chats(seed, count))
    ]
    return "".join(json_line(message.to_dict()) for message in messages).encode()


def work_folders():
    return list(Path().glob(".redshank-*"))
