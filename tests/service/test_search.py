"""Finding cases, and the admin's figures."""

import random
import time
from urllib.parse import urlencode

from redshank.service.delivery.webhook import Webhook
from redshank.service.store.audit import iso
from tests.accounts.talk import to_many
from tests.chat.talk import EXPOSURE, FIVE, said
from tests.service.delivery.test_delivery import NEW, deliver
from tests.service.site import alerting

DAY = 24 * 60 * 60
SPANISH = "hoy hace mucho calor en la ciudad y no quiero salir de casa con mis amigos"


def values_of(alert):
    return {
        **{name: [alert[name]] for name in ("author", "status", "kind")},
        "conversation": [alert["conversation"], *(e["conversation"] for e in alert["evidence"])],
        "sign": alert["signs"],
        "language": alert["languages"],
        "claimant": [alert["claimed_by"]],
        "date": [alert["opened"][:10]],
    }


def test_any_filters_give_just_the_cases_that_pass_them_all(site, monkeypatch):
    site.feed(alerting() + alerting("d", "z", texts=FIVE[:3]) + to_many())
    tomorrow = time.time() + DAY
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    site.report(conversation="es")
    site.feed(said("a", [SPANISH] * 3, "es") + said("kit", [EXPOSURE], "fw", forwarded=True))
    site.decide("d", "dismiss")
    site.post(f"{site.case()}/claim")
    alerts, rng = site.alerts(), random.Random(0)
    assert {tuple(one["languages"]) for one in alerts} == {("en",), ("es",)}
    pairs = [(k, v) for one in alerts for k, some in values_of(one).items() for v in some if v]
    pairs = sorted({*pairs, ("author", "kit")})
    for filters in [[pair] for pair in pairs] + [rng.sample(pairs, 2) for _ in range(15)]:
        wanted = [a for a in alerts if all(v in values_of(a)[k] for k, v in dict(filters).items())]
        assert site.get(f"/v1/alerts?{urlencode(dict(filters))}")["alerts"] == wanted, filters
    first = site.get(f"/v1/alerts?since={iso(tomorrow)[:10]}&status=open&limit=1")
    rest = site.get(f"/v1/alerts?since={iso(tomorrow)[:10]}&cursor={first['next']}")
    assert first["alerts"] + rest["alerts"] == alerts[3:]
    assert site.get(f"/v1/alerts?until={iso(tomorrow - DAY)[:10]}")["alerts"] == alerts[:3]
    page = site.signed_in("reviewer").get("/search?author=+a+&status=&since=&language=es").text
    assert ("Case 4:" in page, "Case 1:" in page, SPANISH in page) == (True, False, False)
    entry = site.get("/v1/audit")["entries"][0]
    assert entry["detail"] == {"by": ["author", "language"], "cases": [4]}


def test_an_outage_does_not_look_like_a_quiet_day(open_site, monkeypatch):
    def health():
        return {name: (one["ok"], one["since"]) for name, one in site.status()["health"].items()}

    site, start = open_site(targets=[Webhook("http://127.0.0.1:1", NEW)]), time.time()
    monkeypatch.setattr(time, "time", lambda: start)
    assert health()["arrivals"] == (False, None)
    site.feed(alerting() + alerting("d", "z", texts=FIVE[:3]))
    site.send(said("a", ["lol"]))
    assert set(health().values()) == {(True, None)}
    deliver(site)
    assert health()["deliveries"] == (False, iso(start))
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    assert set(health().values()) == {(False, iso(start))}
    assert "No messages are arriving" in site.signed_in("admin").get("/status").text
    site.decide("c", "escalate")
    site.decide("d", "dismiss")
    trends = site.get("/v1/trends")
    whole = trends["all"]
    assert (whole["share_dismissed"], round(whole["median_seconds_to_decision"])) == (0.5, 3600)
    assert (trends["by_sign"]["gift"]["share_dismissed"], trends["by_language"]["en"]) == (0, whole)
