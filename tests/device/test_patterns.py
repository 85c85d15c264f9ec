"""The exported patterns, in another language's engine."""

import json
import re
import shutil
import subprocess

import pytest

from redshank.chat.methods import stream_features
from redshank.chat.model import read_signs
from redshank.device.rules import portable, sign_rules
from redshank.device.samples import CHATS, QUOTING, TEXTS

MATCH_ALL = """
const {patterns, texts} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const matches = (source, text) => [...text.matchAll(new RegExp(source, "gu"))].map(m => [...m]);
console.log(JSON.stringify(patterns.map(source => texts.map(text => matches(source, text)))));
"""


@pytest.fixture(scope="module")
def patterns():
    streams = (stream_features.TOKEN, stream_features.PICTURE, stream_features.DIGIT)
    rules = sign_rules(read_signs())
    sources = [s for each in (rules, *rules["languages"]) for s in each["patterns"].values()]
    return [*sources, *(source for source, _ in rules["stand_ins"]), *map(portable, streams)]


def test_none_has_flags_or_pythons_own_syntax(patterns):
    foreign = re.compile(r"\(\?(?![:=!]|<[=!])|\\[AZUN]|(?<!\\)[*+?}]\+|\{,")
    assert [source for source in patterns if foreign.search(re.sub(r"\[.*?]", "x", source))] == []


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_node_finds_the_same_matches(patterns):
    samples = [*TEXTS, *QUOTING, *(said.text for chat in CHATS.values() for said in chat)]
    # CLIENT.md says how the engines differ outside ASCII, and at a carriage return.
    texts = sorted({text.lower() for text in samples if text.isascii() and "\r" not in text})
    given = json.dumps({"patterns": patterns, "texts": texts})
    run = subprocess.run(["node", "-e", MATCH_ALL], input=given, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for source, found in zip(patterns, json.loads(run.stdout), strict=True):
        assert found == [[[m[0], *m.groups()] for m in re.finditer(source, t)] for t in texts]
