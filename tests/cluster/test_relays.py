import json
from pathlib import Path

from tests.cluster.runs import run
from tests.readers.helpers import saved
from tests.readers.test_apps import edit, matrix
from tests.readers.test_passed_on import in_slack, in_telegram
from tests.readers.test_relays_scanned import THREAT


def test_forwards_and_edits_reach_the_workers(cluster, small_blocks):
    share = {"is_share": True, "author_name": "Kit", "text": THREAT}
    files = in_telegram(text=THREAT, forwarded_from="Kit") | in_slack(text="!", attachments=[share])
    files |= matrix({"content": {"body": THREAT}}, {"content": edit("sorry")})
    for name, content in files.items():
        saved(Path("in"), name, json.dumps(content))
    run("convert", "in", "--output", "converted.jsonl")
    for path in ("in", "converted.jsonl"):
        alone = run("scan", path, "--jsonl")
        assert run("scan", path, "--jsonl", *cluster) == alone
        results = [json.loads(line) for line in alone[1].splitlines()]
        assert sorted((row["urgent"], row["relayed"]) for row in results) == [
            *((True, False), (True, True), (True, True))
        ]
