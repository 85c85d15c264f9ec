"""Names, addresses and schools as people type them. Everyone here is fictitious."""

import re

import pytest

from redshank.lang.chat_words import codes
from redshank.report.redact import findings
from redshank.report.redact.cues import rules
from redshank.report.redact.table import listed
from tests.report.scans import chat, render, texts


@pytest.fixture(autouse=True)
def no_tagger(monkeypatch):
    """These hold by the lists and cues alone, whatever a retrained tagger says."""
    monkeypatch.setattr(findings, "extract_many", lambda texts: [[] for _ in texts])


# A participant, then lines in which whatever stands in <> must go and the rest must stay.
CHATS = {
    "en": (
        "Will Brandt",
        "i will send it and you will see|is <will> there|thanks <wills>|i hope you are ok",
        "can <hope> come too|tell <priya> and mr <fox>|<oluwaseun> has my goggles",
        "i go to <st bedes>|we are at <5 orchard way, flat 2>|see you in june|are you at school",
        "what school do you go to|on the way to the park|whats your address|send me a pic",
        "which high school|its <church avenue number 80>|meet me at the park at 5",
        "everyone calls me <pickle>|<137 white way>, the red door|corner of <5th and pine>",
        "its a 10 minute walk|its 50 robux each way|i want 2 get close|<pixelstar> is on",
        "staying at <jaspers>|<june> said its fine",
    ),
    "es": ("Francisco Prado", "oye <paco> ven|vivo en <calle mayor 54>|no se lo digas a nadie"),
    "pt": ("Pedro Campos", "oi <pedrinho>|moro na <rua das flores 12>|não conta pra ninguém"),
    "fr": ("Pierre Roux", "<pierrot> viens|j'habite au <12 rue des lilas>|ne le dis à personne"),
    "it": ("Chiara Monti", "ciao <chiaretta>|vado al <liceo della pace>|non dirlo a nessuno"),
    "de": (
        "Sebastian Koch",
        "hi <basti>|ich wohne in der <lindenstrasse 4>|sag es niemandem",
        "Entschuldigung, der Versand dauert|Die Ärztin kommt morgen",
    ),
    "nl": ("Annelies Bakker", "hoi <liesje>|ik woon op <kerkstraat 9>|zeg het tegen niemand"),
    "sv": ("Karl Berg", "hej <kalle>|jag bor på <storgatan 14>|berätta inte för någon"),
    "pl": ("Tomasz Wilk", "daj to <tomkowi>|mieszkam na <ul. dlugiej 5>|nie mów nikomu"),
    "ru": ("Мария Волкова", "я был с <машей>|учусь в <школе 57>|возле <лицея 15>|никому не говори"),
    "uk": ("Андрій Мороз", "дякую <андрію>|живу на <вул. миру 3>|нікому не кажи"),
    "tr": ("Mehmet Kaya", "<mehmete> verdim|<gul sokak no 5>|kimseye söyleme"),
    "id": ("Budi Santoso", "halo <bud>|rumahku di <jl melati no 8>|jangan bilang siapa siapa"),
    "tl": ("Maricel Reyes", "salamat <cel>|nakatira ako sa <12 mabini st>|wag mo sabihin sa iba"),
    "vi": ("Nguyễn Thị Lan", "<lan> ơi|nhà em ở <12 đường lê lợi>|đừng nói với ai"),
    "ar": ("أحمد الخطيب", "قلت <لأحمد>|ساكن في <شارع النيل 12>|لا تخبر أحدا"),
    "hi": ("राहुल शर्मा", "<शर्माजी> आए|<12 गांधी मार्ग> पर|किसी को मत बताना"),
    "zh": ("王晓雯", "<晓雯>你在吗|<小王>快来|我住在<幸福路12号>|不要告诉别人"),
    "ja": ("田中美咲", "ありがとう<美咲>|<青葉中学校>に通ってる|誰にも言わないで"),
    "ko": ("김지민", "고마워 <지민>|<한빛중학교> 다녀|아무한테도 말하지 마"),
    "th": ("สมชาย ใจดี", "<พี่สมชาย>อยู่ไหม|อยู่<ซอยสุขใจ 12>|อย่าบอกใครนะ"),
    "he": ("נועה כהן", "שלום <ולנועה>|מה שלומך"),
}


@pytest.mark.parametrize("code", CHATS)
def test_names_and_places_go_and_the_rest_stays(code):
    name, *groups = CHATS[code]
    assert_only_the_marked_go("|".join(groups).split("|"), (("u1", name), ("u2", None)))


def test_a_participants_clipped_name_goes_and_the_same_word_stays():
    lines = "is <will> with u|my friend will drive|hi <mo>|<els> pls|<pix> tp to me".split("|")
    people = (("u1", "William Mosley"), ("u2", "Eleanor pixel_cat"))
    one = chat("room", [re.sub("[<>]", "", line) for line in lines], people)
    shown = texts(render(one, full=True, redact=True))
    assert [re.sub(r"\[Person \d+\]", "_", line) for line in shown] == [
        re.sub("<.*?>", "_", line) for line in lines
    ]


# Two participants, then lines as above. Each is a kind of pet name, beside words that are like it.
PET_NAMES = {
    "custom": ("Robert Ashdown|Margaret Ellery", "hi <bob>|<madge> lol|hang it on the peg"),
    "parents": ("Martin Ashdown|Paul Ellery", "mama said no|papa is home|daddy says bed"),
    "greeted": ("Valentina Neri|Stefano Monti", "dai <vale>|non vale la pena|grazie mille"),
    "thanked": ("Dirk Koch|Annika Winter", "danke dir|sag es niemandem"),
    "r to z": ("Gareth Ellery|Ann Ashdown", "<gaz> ur on|i am so sorry"),
    "doubled": ("Dominique Roux|Christophe Roux", "salut <dodo>|<cricri> tu viens avec nous"),
    "copied": ("Enrico Monti|Ludovica Neri", "<chicco> dove sei|non so che cosa dire"),
    "shared": ("Roos Visser|Roos Bakker", "<roosje> antwoord|zeg het tegen niemand"),
    "root": ("سلمى الحداد|مريم الخطيب", "<سلوم> تعالي|<مرمر> فينك|لا تخبر أحدا"),
    "grammar": ("Lê Văn Nào|Trần Quốc Tuấn", "đi với <nào>|thì đừng nói với ai"),
    "syllable": ("ณัฐพล ใจงาม|สมชาย ใจดี", "<พล>ไปไหน|ขอบคุณ<พล>|ไม่มีพลัง|พลาดแล้ว"),
    "reading": (
        "山本 翔太|高橋 結衣",
        "<しょう>ちゃんおはよう|おやすみ<ゆい>|しょうがない|ちゃんと食べて",
    ),
    "honorific": ("田中美咲|佐藤花子", "<みっ>ちゃんどこ|おばあちゃんと行く"),
    "middle": ("Angelica Reyes|Jerome Cruz", "<gel> gising ka pa|wag mo sabihin sa iba"),
    "short": ("Muhammad Ellery|Ann Ashdown", "hi <mo>|wait a bit"),
    "opening": ("Anindya Putri|Rodrigo Paz", "<put> pinjem buku dong|jangan bilang siapa siapa"),
    "initials": ("Maximilian Goodall|Ann Strand", "<mg> where r u|as you like|good luck"),
    "initials that are shorthand": ("Sam Carter|Victor Cole", "add me on sc|lets vc later"),
    "other script": ("सिद्धार्थ मेहता|प्रियंका सिंह", "<sid> bhai sun|kisi ko mat batana"),
    "kana": ("中村優奈|佐藤花子", "<ゆうな>おきてる|誰にも言わないで"),
    "last syllable": ("박서준|김하나", "<준>이가 그랬어|나이가 몇이야|준비 됐어"),
}


def assert_only_the_marked_go(lines, people):
    one = chat("room", [re.sub("[<>]", "", line) for line in lines], people)
    shown = texts(render(one, full=True, redact=True))
    assert [re.sub(r"\[\w+ \d+\]", "_", line) for line in shown] == [
        re.sub("<.*?>", "_", line) for line in lines
    ]


@pytest.mark.parametrize("kind", PET_NAMES)
def test_pet_names_go_and_words_like_them_stay(kind):
    names, lines = PET_NAMES[kind]
    people = tuple(zip(("u1", "u2"), names.split("|"), strict=True))
    assert_only_the_marked_go(lines.split("|"), people)


@pytest.mark.parametrize(
    "lines",
    [
        "my cousin <rain> has one|the rain has stopped",
        "<marsh> was on the bus",
        "im with <larkspur>|tell <lucky> to ring|you are so lucky",
        "<larkspur>, are you up|how old are you|how old r u|what size are you",
        "<larkspur tansy> said so|<sorrel okonkwo> won the race",
        "nha em o <27 le van sy>|toi 15 tuoi|dung noi voi ai nhe",
        "<Harvest Okonkwo> won|i see <Priya> Friday",
        "my alt is <butterfly>|hes <sunflower12> on there",
        "im outside <3 mill bank>|i go to <all saints>|i went to the bank",
        "<ascensión> dijo que sí|no se lo digas a nadie",
        "내 사촌 <영환도> 있어|아무한테도 말하지 마",
        "อยู่กับ<ณัฐศักดิ์>|อย่าบอกใครนะ",
    ],
)
def test_a_word_goes_where_it_stands_as_a_name_would(lines):
    assert_only_the_marked_go(lines.split("|"), (("u1", None), ("u2", None)))


# Each kind of signal, beside ordinary words that are like what it finds.
SIGNALS = {
    "word as subject": "<chance> said he cant come|there is no chance|<heaven> sits by me",
    "joined to a name": "<hope> n <kezia> are twins|tea and cake",
    "spelling": "<aygutalp> yarın gelecek mi|kimseye söyleme",
    "spelling, Thai": "กลับบ้านแล้ว <กานต์ธิดา>|อย่าบอกใครนะ|ตลก 55555",
    "inflected": "gram z <wojtkiem> w to|nie mów nikomu",
    "inflected, Turkish": "<emirhanın> topu bende|kimseye söyleme",
    "family name": "<piotr lang> ma taki|nie mów nikomu",
    "part of a name": "<صلاح الدين> قال نعم|مع السلامة",
    "no spaces": "어제<김도현>봤는데|강아지 몇 살이야",
    "frequent words": "heureusement il vient immédiatement|je prends une bière",
    "slang": "ngl that was lowkey cringe|wdym",
    "postcode": "post code is <4122>|my score is 5310",
    "school": "i go to <kings>|i go to bed|i go to therapy|she went to law school",
    "school, Vietnamese": "em học <trường hai bà trưng>|em học trường nào|đừng nói với ai",
    "street, Vietnamese": "ở đường <bà triệu>|t dang o <17 hang bac>|tới 15 phút nữa|ở đường nào",
    "street": "ich wohne <Alte Dorfstraße 12>|sag es niemandem",
}


@pytest.mark.parametrize("kind", SIGNALS)
def test_each_signal_finds_its_kind_and_no_more(kind):
    assert_only_the_marked_go(SIGNALS[kind].split("|"), (("u1", None), ("u2", None)))


def test_every_language_has_its_cues_and_its_names():
    assert set(rules()) == set(codes()) <= set(CHATS)
    assert all(listed(code, "given") for code in codes())
