import random

import pytest

from redshank.errors import RedshankError
from redshank.links import Collector, Key, Typed, follow, link
from redshank.links.days import Days
from redshank.records import Document, Message
from tests.links.build import listing, prose, records

HELP = Key("phone", "+18005550100")


def grouped(*templates, **options):
    return [group.records for group in link(records(*templates), **options).groups]


def test_groups_run_through_shared_values_and_come_largest_first():
    links = link(
        records(
            *("{phone:1}", "{phone:1}", "{phone:2} {email:a}", "{email:a} {snapchat:s}"),
            *("{snapchat:s} {phone:3}", "{phone:4} {phone:4}"),
        )
    )
    assert [(group.number, group.records) for group in links.groups] == [
        (1, [2, 3, 4]),
        (2, [0, 1]),
    ]
    assert links.groups[0].evidence == {Key("email", "a"): [2, 3], Key("snapchat", "s"): [3, 4]}


@pytest.mark.parametrize(
    ("first", "second", "are_linked"),
    [
        ("{instagram:wren}", "{instagram:wren}", True),
        ("{instagram:wren}", "{username/instagram:wren}", True),
        ("{username/kik:wren}", "{username/kik:wren}", True),
        ("{instagram:wren}", "{snapchat:wren}", False),
        ("{username/kik:wren}", "{username/telegram:wren}", False),
        ("{username:wren}", "{username:wren}", False),
        ("{name:Wren} {location:Leeds}", "{name:Wren} {location:Leeds}", False),
        ("{phone:}", "{phone:}", False),
    ],
)
def test_what_links(first, second, are_linked):
    assert grouped(first, second) == ([[0, 1]] if are_linked else [])


@pytest.mark.parametrize("seed", range(10))
def test_groups_equal_a_plain_search(seed):
    rng = random.Random(seed)
    values = [set(rng.sample(range(150), rng.randint(0, 3))) for _ in range(80)]
    expected = []
    for number, own in enumerate(values):
        touching = [each for each in expected if any(own & values[other] for other in each)]
        expected = [each for each in expected if each not in touching]
        expected.append({number}.union(*touching))
    found = grouped(*(" ".join(f"{{phone:{value}}}" for value in own) for own in values))
    assert sorted(found) == sorted(sorted(each) for each in expected if len(each) > 1)


@pytest.mark.parametrize(
    "template",
    [
        "{text} {{phone:{n}}} {{phone:+18005550100}}",
        "{text} {{phone:+18005550100}}",
        "{same} {{phone:{n}}} {{phone:+18005550100}}",
        "{same} Site help line: {{phone:+18005550100}}",
        "{text} {{phone:{n}}} {{phone:+18005550100}} {{email:info@example.com}}",
        "{text} {{phone:+18005550100}} {{email:support@example.com}}",
    ],
)
def test_a_hub_merges_nobody_and_hides_no_real_link(template):
    templates = [template.format(n=n, text=prose(n), same=prose(0)) for n in range(300)]
    templates[7] += " {email:pair}"
    templates[9] += " {email:pair}"
    links = link(records(*templates))
    assert [group.records for group in links.groups] == [[7, 9]]
    assert {hub.key: len(hub.records) for hub in links.hubs}[HELP] == 300


def test_a_hub_over_advertisers_who_each_post_often():
    links = link(records(*(f"{{phone:{n // 60}}} {{phone:{HELP.value}}}" for n in range(1500))))
    assert [len(group.records) for group in links.groups] == [60] * 25
    assert [hub.key for hub in links.hubs] == [HELP]


def test_a_worded_help_line_is_a_hub_even_on_a_few_pages():
    assert grouped(*(f"{{phone:{n}}} Report abuse: {{phone:9}}" for n in range(3))) == []


@pytest.mark.parametrize(
    "template",
    [
        "{text} {{phone:1}} {{email:a}}",
        "{text} {{phone:1}} {{email:{few}}}",
        "{repost} number {n} {{phone:1}}",
        "{repost} {{phone:1}} Help line {{phone:+18005550100}}",
    ],
)
def test_one_busy_advertiser_is_one_group(template):
    templates = [
        template.format(n=n, text=prose(n), few=n % 5, repost=prose(n % 8)) for n in range(400)
    ]
    assert grouped(*templates) == [list(range(400))]


def test_the_user_can_overrule_hubs():
    templates = [f"{{phone:{n}}} {{phone:{HELP.value}}}" for n in range(300)]
    assert grouped(*templates, not_hubs=[HELP]) == [list(range(300))]
    assert grouped(*templates[:3], hubs=[HELP]) == []


def test_a_directory_does_not_chain_the_people_in_it():
    directory = " ".join(f"{{phone:{n}}}" for n in range(40))
    links = link(records(directory, "{phone:1}", "{phone:2}", "{phone:2}"))
    assert ([group.records for group in links.groups], links.directories) == ([[2, 3]], [0])


def test_similar_text_is_reported_and_merges_nothing():
    text = prose(1)
    links = link(
        records(
            *(f"{text} {{phone:1}}", "{phone:1}", f"{text.upper()} today {{phone:2}}", "{phone:2}"),
            *(prose(2), "bike for sale", "bike for sale"),
        )
    )
    assert [group.records for group in links.groups] == [[0, 1], [2, 3]]
    assert [each.pairs for each in links.loose_text_sets()] == [{0: (2, 0.96), 2: (0, 0.96)}]


def test_edited_reposts_are_found_and_half_shared_texts_are_not():
    templates = []
    for seed in range(200):
        words = prose(seed, 30).split()
        edited = [*words[:10], "changed", *words[11:20], "again", *words[21:]]
        templates += [
            " ".join(words),
            " ".join(edited),
            " ".join(words[:15]) + prose(f"x{seed}", 15),
        ]
    found = [list(each.pairs) for each in link(records(*templates)).text_sets]
    assert len(found) >= 196
    assert all(pair == [pair[0], pair[0] + 1] and pair[0] % 3 == 0 for pair in found)


def test_chat_authors_link_with_documents_across_conversations():
    collector = Collector()
    collector.add_document(Document("ann", "A bike", title="Call 207-555-0116"))
    collector.add_message(Message("c1", "bob", "hello"))
    collector.add_message(Message("c1", "ann", "call me on 207-555-0116"), "one")
    collector.add_message(Message("c2", "ann", "or call 305-555-0177"), "two")
    collector.add_message(Message("c3", "cy", "call 305 555 0177"))
    links = link(collector.records)
    assert [links.ids(group.records) for group in links.groups] == [["ann", "ann#2", "cy"]]
    places = [(each.conversation, each.line, each.source) for each in links.records[1].passages]
    assert places == [("c1", 2, "one"), ("c2", 1, "two")]


def test_following_a_seed_counts_steps_and_stops_at_hubs():
    found = records(
        *("{phone:1} {email:a}", "{email:a} {email:b} {phone:9}", "{email:b}"),
        *("{phone:2} {phone:9}", "{phone:2}"),
    )
    links = follow(link(found, hubs=[Key("phone", "9")]), [Key("phone", "1")])
    assert [group.records for group in links.groups] == [[0, 1, 2]]
    assert links.steps == {0: 0, 1: 1, 2: 2}
    assert [hub.key.value for hub in links.hubs] == ["9"]


@pytest.mark.parametrize(
    ("typed", "kinds"),
    [
        *((each, ["phone"]) for each in ("(207) 555-0116", "2075550116", "12075550116")),
        *((each, ["phone"]) for each in (" +1 207 555 0116 ", "'+12075550116", "tel:207.555.0116")),
        *((each, ["email"]) for each in ("Wren@Example.com", "<wren@example.com>")),
        *((each, ["instagram", "kik"]) for each in ("@Wren.Mends", "wren.mends")),
        ("instagram:wren.mends", ["instagram"]),
        ("https://www.instagram.com/wren.mends/", ["instagram"]),
        ("kik wren.mends", ["kik"]),
        ("305-555-0177", []),
    ],
)
def test_a_seed_as_people_type_it(typed, kinds):
    found = records(
        "{phone:+12075550116} {email:wren@example.com}",
        "{instagram:wren.mends} {username/kik:wren.mends}",
    )
    assert [key.kind for key in Typed(typed).among(found)] == kinds


@pytest.mark.parametrize("typed", ["", "555", "no such thing here"])
def test_a_seed_that_is_no_contact_is_refused(typed):
    with pytest.raises(RedshankError, match="--region"):
        Typed(typed)


@pytest.mark.parametrize(
    ("dates", "order", "first_day"),
    [
        (["03/04/2025", "25/04/2025"], None, "2025-04-03"),
        (["03/04/2025", "04/25/2025"], None, "2025-03-04"),
        (["03/04/2025", "05/04/2025"], None, None),
        (["03/04/2025"], "mdy", "2025-03-04"),
        (["3 April 2025"], None, "2025-04-03"),
        (["2025-04-03T10:00:00Z"], None, "2025-04-03"),
        (["last week"], None, None),
    ],
)
def test_day_and_month_are_never_guessed(dates, order, first_day):
    found = records(*(listing(date, "", date) for date in dates))
    assert Days(found, order).of(found[0], found[0].passages[0]) == first_day


def test_the_first_half_of_a_split_handle_links_nobody():
    collector = Collector()
    collector.add_document(Document("stranger", "snap: mossygecko"))
    collector.add_document(Document("same", "snap: mossygecko_88"))
    for text in ("call 207-555-0116 or my snap is mossygecko", "_88"):
        collector.add_message(Message("c1", "ann", text))
    links = link(collector.records)
    assert [links.ids(group.records) for group in links.groups] == [["same", "ann"]]


@pytest.mark.parametrize(
    "contact",
    [
        *("phone:+11234567890", "phone:+19999999999", "phone:+15555555555", "phone:+14150000000"),
        *("email:none@example.com", "email:noreply@example.com", "email:xxxx@example.com"),
    ],
)
def test_a_placeholder_links_nobody(contact):
    assert grouped(f"sofa {{{contact}}}", f"bike {{{contact}}}") == []


@pytest.mark.parametrize("words", ["please call the crisis line", "Childline is free:"])
def test_people_who_pass_on_a_crisis_line_are_not_linked(words):
    mentions = [f"{words} {{phone:{HELP.value}}}"] * 2
    assert grouped(*mentions) == []
    assert grouped(*mentions, not_hubs=[HELP]) == [[0, 1]]


@pytest.mark.parametrize("site", ["phone:site", "email:site", "instagram:site"])
@pytest.mark.parametrize("reposts", [1, 12])
@pytest.mark.parametrize("sellers", [2, 9, 10, 49])
def test_a_value_is_a_hub_from_ten_parties(site, reposts, sellers):
    links = link(records(*(f"{{phone:{n}}} {{{site}}}" for n in [*range(sellers)] * reposts)))
    sizes = [len(group.records) for group in links.groups]
    if sellers < 10:
        assert (sizes, links.hubs) == ([sellers * reposts], [])
    else:
        assert sizes == [reposts] * sellers * (reposts > 1)
        assert [hub.records for hub in links.hubs] == [list(range(sellers * reposts))]


def test_a_hub_that_is_rarer_than_each_sellers_own_number():
    own = [f"{{phone:{n}}}" for n in range(10)]
    found = grouped(*(f"{each} {{phone:site}}" for each in own), *own * 30)
    assert list(map(len, found)) == [31] * 10


def test_a_sellers_several_contacts_make_one_party():
    templates = [
        f"{{phone:{n}}} {{email:{n // 3}}} {{phone:site}}" for n in range(27) for _ in "ab"
    ]
    assert grouped(*templates) == [list(range(54))]


def test_branch_numbers_do_not_hide_the_sites():
    found = grouped(*(f"{{phone:{n}}} {{phone:b{n % 7}}} {{phone:site}}" for n in range(49)))
    assert list(map(len, found)) == [7] * 7
