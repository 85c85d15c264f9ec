import pytest

from redshank.readers.chats.whatsapp_wording import languages
from tests.readers.helpers import read_all, saved, texts, zipped

LRM = "\u200e"
WORDS = "the ladder is in our shed"
CARD = "BEGIN:VCARD\nFN:Sam Lee\nitem1.TEL;waid=12025550142:+1 202-555-0142\n"
CARD += "EMAIL:sam@example.org\nEND:VCARD\n"


def export(*bodies):
    lines = ("hi", *bodies)
    return "".join(f"[14/03/2024, 10:00:00] Ann: {body}\r\n" for body in lines)


@pytest.fixture
def read(tmp_path):
    return lambda *bodies: read_all(saved(tmp_path, "chat.txt", export(*bodies)))[0][1:]


def filled(wording, who="Kim"):
    return wording.replace("{who}", who).replace("{title}", "“Quiz”").replace("{n}", "5")


@pytest.mark.parametrize("language", languages())
def test_every_listed_wording_is_left_out_and_hides_nothing(read, language):
    listed = languages()[language]
    forms = {
        **dict.fromkeys(("media", "photo", "video", "voice", "sticker", "file"), "<{}>"),
        **dict.fromkeys(("deleted", "notices", "encryption"), "{}."),
        **dict.fromkeys(("calls", "events", "deleted_by"), LRM + "{}"),
        "details": f"{LRM}Voice call. {LRM}{{}}",
        "attached": "IMG-20240314-WA0001.jpg ({})",
        "attachment": LRM + "<{}: 00000012-PHOTO-2024-03-14-10-00-00.jpg>",
    }
    bodies = [form.format(each) for kind, form in forms.items() for each in listed.get(kind, ())]
    assert texts(read(*map(filled, bodies))) == []
    typed = [f"{filled(body)}{gap}{WORDS}" for body in bodies for gap in " \n"]
    typed += [filled(body, WORDS) for body in bodies if "{who}" in body]
    assert sum(WORDS in text for text in texts(read(*typed))) == len(typed)
    assert set(texts(read(*(f"ok {LRM}<{each}>" for each in listed["edited"])))) == {"ok"}


@pytest.mark.parametrize(
    "notice",
    [
        "Live-Standort wird geteilt.",
        "Ta wiadomość została usunięta",
        f"{LRM}Çıkartma dahil edilmedi",
        f"{LRM}Sprachanruf. {LRM}12 Min.",
        f"{LRM}Video call. {LRM}1 hr • {LRM}3 joined",
        f"{LRM}Ann님이 Kim님을 추가했습니다.",
        f"{LRM}Annが退出しました",
        f"{LRM}Сообщения и звонки защищены сквозным шифрованием. Подробнее.",
        f"{LRM}9c1e55aa07b3d2f48861aa03bd7c42e1.jpg (Datei angehängt)",
        "3fa85f64-5717-4562-b3fc-2c963f66afa6.jpeg (file attached)",
        "WhatsApp Image 2024-03-14 at 09.05.00.jpeg (file attached)",
        f"Plan.pdf • {LRM}2 Seiten {LRM}<Anhang: 00000003-Plan.pdf>",
        "<document omitted> Plan.pdf",
        "[Forwarded] <album message>",
    ],
)
def test_notices_as_exported(read, notice):
    assert read(notice) == []


@pytest.mark.parametrize(
    "words",
    ["video call", "Videollamada", "Kim left", "\u200fغادر البيت", "null and void", "poll:\nwho?"],
)
def test_words_that_look_like_a_notice(read, words):
    assert texts(read(words)) == [words]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<image omitted> our shed", "our shed"),
        ("<Media omitted>\nsam.example.org", "sam.example.org"),
        (
            "ladder in the shed.pdf (file attached)\nladder in the shed.pdf",
            "ladder in the shed.pdf",
        ),
        ("POLL:\nLunch?\nOPTION: Soup (1 vote)\nOPTION: Pie (2 votes)", "Lunch?\nSoup\nPie"),
        (f"{LRM}UMFRAGE:\nWann?\n{LRM}OPTION: Heute ({LRM}0 Stimmen)", "Wann?\nHeute"),
        ("Standort: https://maps.google.com/?q=1.5,2.5", "https://maps.google.com/?q=1.5,2.5"),
        ("Cafe: https://foursquare.com/v/1a", "Cafe: https://foursquare.com/v/1a"),
    ],
)
def test_only_the_persons_part_is_kept(read, body, text):
    assert texts(read(body)) == [text]


def test_forwards(read):
    messages = read("[Forwarded] a\nb", "[Forwarded] <video omitted> c", "Forwarded d", "[Note] e")
    assert [(each.text, each.forwarded) for each in messages] == [
        *[("a\nb", True), ("c", True), ("Forwarded d", None), ("[Note] e", None)]
    ]


@pytest.mark.parametrize("packing", ["folder", "zip", "nested"])
@pytest.mark.parametrize("form", ["{} (file attached)", LRM + "<attached: {}>"])
@pytest.mark.parametrize("name", ["00000012-Sam Lee.vcf", "zoë from the shop.vcf"])
def test_a_contact_card_gives_its_details(tmp_path, packing, form, name):
    members = {"_chat.txt": export(form.format(name)), name: CARD}
    if packing != "folder":
        members = {"chat.zip": zipped(members)}
    if packing == "nested":
        members = {"all.zip": zipped(members)}
    for member, content in members.items():
        saved(tmp_path, member, content)
    messages, account = read_all(tmp_path)
    assert texts(messages) == ["hi", "> Sam Lee\n+1 202-555-0142\nsam@example.org"]
    assert not account.problems + account.notices


def test_a_card_outside_the_chats_folder_is_not_opened(tmp_path):
    saved(tmp_path, "Sam.vcf", CARD)
    messages, account = read_all(
        saved(tmp_path, "a/chat.txt", export("../Sam.vcf (file attached)"))
    )
    assert texts(messages) == ["hi"]
    assert "1 contact card not found" in account.notices[0]
