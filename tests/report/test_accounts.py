from redshank.output import json_line
from tests.accounts.talk import TWO, lobby_then_private, to_many
from tests.chat.talk import said
from tests.cluster.runs import run

HOSTILE = "<img src=x onerror=alert(1)>Wendlesham"


def report(folder, *options):
    chats = (
        to_many(HOSTILE) + lobby_then_private() + said("ola", ["what year are you in?"], "quiet")
    )
    (path := folder / "in.jsonl").write_text("".join(json_line(one.to_dict()) for one in chats))
    assert run("scan", path, "--by", "account", "--report", folder / "r.html", *options)[0] == 0
    return folder / "r.html"


def test_each_account_has_a_page_that_leads_to_its_chats(tmp_path, open_page):
    page = open_page(path := report(tmp_path))
    detail = page.locator("#detail")
    assert detail.locator("h2").inner_text() == HOSTILE
    assert "8 of the 8 people" in page.inner_text("#why")
    assert (detail.locator(".lead").count(), TWO[0] in detail.inner_text()) == (8, False)
    detail.get_by_text("Show these lines").nth(1).click()
    assert detail.inner_text().count(TWO[0]) == 1
    detail.get_by_text("In context").first.click()
    assert page.evaluate("document.activeElement.dataset.line") == "5"
    page.click("#by-account")
    page.fill("#account-search", "ola")
    page.click("#accounts button")
    assert "No alert was raised" in detail.inner_text()
    assert "what year" not in path.read_text("utf-8")


def test_redaction_covers_the_accounts(tmp_path, open_page):
    path = report(tmp_path, "--redact")
    assert not any(name in path.read_text("utf-8") for name in ("Wendlesham", "mover", "kid3"))
    assert open_page(path).locator("#detail .lead").count() == 8
