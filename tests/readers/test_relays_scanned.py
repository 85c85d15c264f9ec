"""From an app's export to the result of `scan`, directly and by way of `convert`."""

import json

import pytest
from click.testing import CliRunner

from redshank.cli import main
from tests.readers.test_apps import edit, matrix, slack, telegram
from tests.readers.test_passed_on import contact_details, forwards, in_sms, quotations, read

THREAT = "answer me now or i will show your photos to all your friends"


def printed(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def scanned(tmp_path, exports):
    """Each export's result, once it is known to be the same after `convert`."""
    folder, converted = tmp_path / "exports", tmp_path / "converted.jsonl"
    for n, files in enumerate(exports):
        read(folder / f"{n:02}", files)
    printed("convert", folder, "--output", converted)
    direct, second = (
        {row["conversation"]: row for row in map(json.loads, output.splitlines())}
        for output in (printed("scan", path, "--jsonl") for path in (folder, converted))
    )
    results = sorted(direct.values(), key=lambda row: row["source"]["file"])
    for row in (*direct.values(), *second.values()):
        del row["source"], row["sources"]
    assert direct == second
    assert len(results) == len(exports)
    return results


def apart(cases):
    """With ids of their own, so that they are not taken for copies of one chat."""
    swaps = [('"id": "9"', '"id": "9{}"'), ("1710410400", "17104104{:02}")]
    swaps += [("2024-03-14T10:00:00", "2024-03-14T10:00:{:02}"), ("inbox/sam_1", "inbox/sam_{}")]
    swaps += [('"personal_chat", "id": 1,', '"personal_chat", "id": 9{},')]
    for n, (files, *_) in enumerate(cases):
        spelled = json.dumps(files)
        for old, new in swaps:
            spelled = spelled.replace(old, new.format(n))
        yield json.loads(spelled)


@pytest.mark.parametrize("passed_on", [forwards, quotations])
def test_a_threat_passed_on_is_urgent_and_names_nobody(tmp_path, passed_on):
    cases = [*passed_on(THREAT), (in_sms(f"Questioned “{THREAT}”"), None)]
    for (files, sender), result in zip(cases, scanned(tmp_path, [*apart(cases)]), strict=True):
        assert (result["urgent"], result["relayed"], result["author"]) == (True, True, None), files
        assert result["relays"][0]["claimed_senders"] == [sender] * bool(sender), files


def test_a_threat_edited_away_or_beside_a_share_names_its_author(tmp_path):
    (first,) = slack({"text": THREAT})
    changed = {"subtype": "message_changed", "text": "sorry", "original": first}
    share = {"is_share": True, "author_name": "Kit", "text": "see you at practice"}
    exports = [
        {"crew/2024-03-14.json": slack(first, changed)},
        {"shed/2024-03-14.json": slack({"text": THREAT, "attachments": [share]})},
        matrix({"content": {"body": THREAT}}, {"content": edit("sorry")}),
        {
            f"{name}/result.json": telegram({"text": text}, type="private_group")
            for name, text in (("a", THREAT), ("b", "sorry"))
        },
    ]
    found = [(row["urgent"], row["author"], row["messages"]) for row in scanned(tmp_path, exports)]
    assert found == [(True, author, 1) for author in ("U1", "U1", "@a:example.org", "user1")]


def test_cards_and_links_give_contacts(tmp_path):
    cases = contact_details()
    for (files, _, value), result in zip(cases, scanned(tmp_path, [*apart(cases)]), strict=True):
        assert [(each["value"], each.get("relayed")) for each in result["contacts"]] == [
            (value, None)
        ], files
