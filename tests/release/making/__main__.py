"""Made everything in `stored/`, with the code of Redshank 0.1.0 (commit cc8ffa2).

    mkdir RELEASE && git archive cc8ffa2 | tar -x -C RELEASE
    PYTHONPATH=RELEASE/src python -m tests.release.making [models|states|databases|surface]...

This package uses the release's internals, so it runs on no other version, and no test imports it.
A failing test is no reason to run it again: users cannot make their files again either.
"""

import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import redshank
from tests.release.programs import STORED

if hasattr(redshank.Message, "forwarded"):
    sys.exit("Put the release's src folder on PYTHONPATH.")
for part in sys.argv[1:] or ["models", "states", "databases", "surface"]:
    (STORED / part).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        record = import_module(f"{__package__}.{part}").make(STORED / part, Path(scratch))
    (STORED / f"{part}.json").write_text(json.dumps(record) + "\n")
