from tests.chat.talk import SIGN, said


def test_a_rules_mark_opens_a_case(open_site, chat_model, tmp_path):
    (tmp_path / "r.toml").write_text('[[add]]\nsign = "gift"\nphrases = ["gem drop"]')
    site = open_site(chat_model.with_rules(tmp_path / "r.toml"))
    site.feed(said("a", [SIGN["secrecy"], "the gem drop is on"], to="b"))
    [alert] = site.alerts()
    page = site.signed_in("reviewer").get(f"/cases/{alert['id']}").text
    for part in ("offers a gift", "by the rule <bdi>add 1", site.service.model.rules_version):
        assert part in page
