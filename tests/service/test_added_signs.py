from redshank.chat.model import ChatModel
from tests.chat.talk import said
from tests.chat.test_added_signs import OFFER, PRIZE, URGENT, with_sign


def test_the_console_knows_a_sign_from_the_manifest(open_site, tmp_path):
    site = open_site(ChatModel.load(with_sign(tmp_path / "m", PRIZE | {"urgent": URGENT})))
    site.feed(said("a", [OFFER], to="b"))
    [alert] = site.alerts()
    page = site.signed_in("reviewer").get(f"/cases/{alert['id']}").text
    assert "There is a prize offer." in page
    assert "offers a &lt;secret&gt; prize" in page
    assert site.post(f"{site.case()}/labels", line=1, labels=["prize"]).is_success
    site.decide("c", "dismiss")
    site.feed(said("a", [OFFER], to="b"))
    assert site.alerts()[0]["status"] == "open"
