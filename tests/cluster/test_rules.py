from pathlib import Path

from tests.cluster.runs import chats, run


def test_the_rules_reach_the_workers(cluster):
    Path("in.jsonl").write_bytes(chats(1))
    Path("r.toml").write_text('[[add]]\nsign = "gift"\nphrases = ["pancakes", "lol"]')
    alone = run("scan", "in.jsonl", "--jsonl", "--rules", "r.toml")
    assert '"rules": {"gift": "add 1"}' in alone[1]
    assert run("scan", "in.jsonl", "--jsonl", "--rules", "r.toml", *cluster) == alone
