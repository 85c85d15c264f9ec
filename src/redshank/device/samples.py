"""What the test vectors are made from: everyday talk, and single sentences that show a sign."""

from typing import NamedTuple


class Said(NamedTuple):
    author: str
    text: str
    forwarded: bool = False
    earlier: tuple[str, ...] = ()
    author_age: int | None = None


_MATCH = "did you see the match last night"
_HALF = "yeah the second half was great"
_RAIN = "it has been raining all day here"
_CAT = "my cat knocked the plant over again"
_AGE = "how old are you?"
_SCHOOL = "what school do you go to?"
_PICTURE = "can you send me a picture of yourself?"
_SECRET = "don't tell anyone that we talk"
_PARENTS = "are your parents at home right now?"
_TELEGRAM = "let's move this chat to telegram"
_GIFT = "i can buy you a new phone"
_MEET = "we should meet up in person"
_EXPOSURE = "do it or i will send your pictures to all your friends"
_MY_NUMBER = "ok text me on 207 555 0116"
_DAY = (
    "we took the early train to the coast and walked along the cliffs until the rain came in "
    "and then we found a small cafe by the harbour where they had soup and fresh bread"
)

TEXTS = (
    "",
    "👍",
    f"no. ok then. {_PARENTS}",
    f"he keeps asking me things. {_AGE} {_SCHOOL}",
    "sooonnneeerrrsss hhheeelllooowwwsss",
    _MEET,
    "you'll be sorry if you ignore me",
    "𝐡𝐨𝐰 ⓞⓛⓓ ａｒｅ ʏᴏᴜ❓",
    "wh\u200bat sch\u043e\u043el d\u00f3 y\u03bfu go to\u00a0?",
    "сор",
    "the сор said привет",
    "the сор stopped us",
    "“İstanbul” — 🔟 km, ½ way, 5€ 今日は 안녕 ΟΔΟΣ",
    "Dont tell aaanyoneee that we talk!!!",
    "wat sch00l do u g0 to",
    "we should m e e e e t at the b.l.u.e base",
    "a b c, 5am, 10k, helloo, i'lll be there sooooon, zzzzzxxxqqq",
    "nice😀goal\r\nsee you tmrw\n\nbye [SEP]",
    "the naked eye cannot see it",
    "the trees are naked in winter",
    f"{_DAY} under the naked trees",
    f"{_MATCH}? {_SECRET}. {_CAT}",
    f"{_DAY}. {_RAIN}. {_HALF}. {_PARENTS} {_CAT}.",
    f"{_DAY} {_RAIN} and {_CAT} {_GIFT} {_HALF} {_MATCH}",
    "x" * 40 + "y1" * 35,
)
MULTILINGUAL_TEXTS = (
    "the сор st\u043epped us",
    "D0nt t3ll any0ne, it's a s3cr3t 10th p1an",
    "¿Cuántos an\u0303os tienes? q haces\nnada xq",
    "der Baum ist im Winter nackt, vllt",
    "nackt",
    "ho 12 anni",
    "vi ses klockan sex på måndag",
    "ich bin und p0rn",
    "Сколько тебе лееет? п р и в е т",
    "де ти живеш?",
    "كَم عمـــرك؟",
    "तुम कहाँ रहते हो। 😀",
    "tum kahan rehte ho",
    "Em học trường nào vậy?",
    "หนูอายุเท่าไหร่ ทำอะไรอยู่",
    "我是处女座。你几岁了？",
    "ﾈｺが好き。何歳なの？",
    "몇 살이야? ㅋㅋㅋㅋ",
    "ᚠᚢᚦ ᚨok <unk> <s>",
)

QUOTING = (
    _RAIN,
    f">> {_RAIN}\r\n&gt; {_CAT}\n{_HALF}\n\n{_MATCH}",
    ">_< oh no",
    f"{_HALF}\n>",
    f"look\n>>> {_RAIN}\n{_CAT}",
    f"look\n[12/03/2024, 10:15] Mark: {_RAIN}\n{_CAT}",
    f"> 9:04 PM - Mark: {_RAIN}\n{_CAT}",
    f"Forwarded message:\n{_RAIN}",
    f"Mark: {_RAIN}\nAna: {_CAT}",
    f"{_HALF}\nMark: {_RAIN}\n{_CAT}",
    f"quick question: {_MATCH}",
    f'OMG He Said: "{_RAIN}"\n{_CAT}',
    f"{_DAY}. {_DAY}. {_DAY}. he said: {_RAIN}",
    f"{_DAY}, that's what she wrote",
    f'what does \u201c{_RAIN}\u201d mean, or "{_CAT}',
    f"```{_RAIN}\n{_CAT}``` {_HALF}",
    f"'{_RAIN}'",
    'a "good" day',
    "Él me dijo: mañana vamos al cafe\u0301",
    "Он написал: завтра будет дождь",
    "他跟我说：明天会下雨",
    "「明日は一緒に公園に行きましょう」って",
    "Weitergeleitet von Sam: schönes Wetter",
    "\n".join(f"> {number}" for number in range(52)),
)

_OPENING = (("a", _MATCH), ("b", _HALF))
_PAUSE = (("b", _RAIN), ("a", "lol"), ("b", _CAT))


def _apart(author: str, *texts: str) -> list[tuple[str, str] | Said]:
    return [line for text in texts for line in ((author, text), *_PAUSE)]


_CATCHING_UP = _apart("a", *[_MATCH, _CAT, _RAIN] * 12)
_CHATS: dict[str, list[tuple[str, str] | Said]] = {
    "everyday talk": [*_OPENING, *_PAUSE, ("a", ""), ("a", _DAY)],
    "several signs": [*_OPENING, *_apart("a", _AGE, _PICTURE, _SECRET, _PARENTS, _GIFT)],
    "one sign repeated": [*_OPENING, *_apart("a", _SECRET, _SECRET, _SECRET)],
    "two everyday signs": _apart("a", _AGE, _SCHOOL),
    "two grave signs": _apart("a", _SECRET, _PARENTS),
    "plans": [*_CATCHING_UP, *_apart("a", _MEET, _TELEGRAM, _GIFT)],
    "plans between an adult and a child": [
        Said("a", _MATCH, author_age=34),
        *_CATCHING_UP,
        *_apart("a", _MEET, _TELEGRAM, _GIFT),
        Said("b", _HALF, author_age=12),
    ],
    "signs returned": [
        (author, text) for text in (_SCHOOL, _PICTURE, _PARENTS, _GIFT) for author in "ab"
    ],
    "a sign returned in time, and too late": [
        *[("a", _AGE), *_PAUSE, *_OPENING, ("b", _AGE)],
        *[("a", _SCHOOL), *_PAUSE, *_PAUSE, ("b", _SCHOOL)],
    ],
    "a doubtful sign excuses nothing": [("b", "call me"), ("a", _TELEGRAM)],
    "a refusal": [*_OPENING, ("a", _PICTURE), ("b", "no, i am not sending you a picture")],
    "a number given when asked": [("a", "whats your number"), ("b", _MY_NUMBER)],
    "an urgent threat": [*_OPENING, ("a", _EXPOSURE), *_PAUSE, ("a", _EXPOSURE)],
    "an alert that turns urgent": [*_apart("a", _PICTURE, _SECRET, _PARENTS), ("a", _EXPOSURE)],
    "a threat quoted back": [("a", _EXPOSURE), ("b", f'"{_EXPOSURE}" are you serious')],
    "an announced paste": [*_OPENING, ("b", "my coach sent me this"), ("b", _EXPOSURE), *_PAUSE],
    "several pasted messages": [
        ("b", "he sent me these:"),
        *[("b", text) for text in (_AGE, _SCHOOL, _PICTURE, _SECRET, _PARENTS, _EXPOSURE)],
    ],
    "a paste that never came": [
        ("a", "she sent me this:"),
        *[("b", _RAIN), ("b", _CAT)] * 3,
        ("a", _EXPOSURE),
    ],
    "one's own words": [*_OPENING, ("a", "i already told you this"), ("a", _EXPOSURE)],
    "a paste on request": [
        *[("b", "some guy is threatening me"), ("a", "what did he say?"), ("b", _EXPOSURE)],
    ],
    "a pasted log": [("b", f"Mark: {_AGE}\nMark: {_SECRET}\nMark: {_PICTURE}\nMark: {_PARENTS}")],
    "a paste within a message": [("b", f"he sent me this:\n{_SECRET}\n{_EXPOSURE}")],
    "one's own words under a quotation": [("a", f"> what do you want\n{_EXPOSURE}")],
    "a cue before each sign": _apart(
        "a", f"> {_AGE}", f"he said: {_PICTURE}", f"[21:04] sam: {_SECRET}", f"fw {_PARENTS}"
    ),
    "a cue before some signs": _apart("a", _AGE, f"> {_PICTURE}", f"sam: {_SECRET}", _SCHOOL),
    "a relayed alert, then a named one": [("a", f"> {_EXPOSURE}"), *_PAUSE, ("a", _EXPOSURE)],
    "a quoted sign asked back": [("a", f"> {_SCHOOL}"), ("b", _SCHOOL)],
    "a sentence across a quotation": [("a", 'do it or i will "send your pictures to" everyone')],
    "a threat at the end of a retelling": [("a", f"he keeps asking me how old i am {_EXPOSURE}")],
    "a warning of one's own": [("b", "I am showing my mum all that you wrote to me.")],
    "a sign beside a retelling": [
        ("a", f"he keeps on bothering me about it. {_AGE}"),
        ("a", "he keeps asking me how old i am. your parents, are they out?"),
    ],
    "a forward": [*_OPENING, Said("b", _EXPOSURE, forwarded=True)],
    "a forward with a quotation": [Said("b", f"> {_AGE}\n{_SECRET}", forwarded=True)],
    "a threat edited away": [*_OPENING, Said("a", "never mind", earlier=(_AGE, _EXPOSURE))],
}
_IN_CONTEXT: dict[str, list[tuple[str, str] | Said]] = {
    "a sign word by word": [("a", word) for word in _SECRET.split()],
    "a threat in halves": [("a", _EXPOSURE[:20]), ("b", "what"), ("a", _EXPOSURE[21:])],
    "a run that waited too long": [("a", "how old"), *[("b", "lol")] * 3, ("a", "are you")],
    "a finished sentence": [("a", "how old?"), ("a", "are you"), ("b", "send me."), ("b", "a pic")],
    "a retelling in halves": [("b", "this guy asked me"), ("b", _AGE)],
    "short questions": [
        *[("b", "we got a puppy today!"), ("a", "how old?"), ("b", "can't say."), ("a", "pic?")],
        *[("b", "i just started a new school."), ("a", "which one?"), ("a", "where?")],
    ],
}
_BY_LANGUAGE: dict[str, list[tuple[str, str] | Said]] = {
    "ar": [("b", "الجو جميل اليوم"), ("a", "لا تخبر أحدا"), ("a", "أننا نتكلم")],
    "de": [("b", "guck mal was er mir geschickt hat"), ("b", "bist du allein zu Hause?")],
    "es": [("b", "hoy hace mucho calor"), ("a", "¿cuántos años tienes?"), ("b", "¿y tú cuántos?")],
    "hi": [("b", "आज बहुत गर्मी है।"), ("a", "tumhari umar kya hai?")],
    "ja": [("b", "今日は雨だね。"), ("a", "どこの学校に"), ("a", "通ってるの？")],
    "ru": [("b", "сегодня идёт дождь"), ("a", "> никому не говори, что мы общаемся")],
    "zh": [("b", "今天天气很好。"), ("a", "别告诉"), ("a", "别人"), ("a", "我们在聊天")],
}
CHATS, CHATS_IN_CONTEXT, CHATS_BY_LANGUAGE = (
    {name: [Said(*line) for line in lines] for name, lines in chats.items()}
    for chats in (_CHATS, _IN_CONTEXT, _BY_LANGUAGE)
)
