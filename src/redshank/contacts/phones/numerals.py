"""One word read as digits: "415", "fiveoh", "thr33", "6I7", "zweiundvierzig"."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from redshank.lang.dictionary import is_word


class Form(Enum):
    DIGITS = auto()
    WORD = auto()
    SOUND = auto()
    LOOK = auto()
    REPEAT = auto()
    PLURAL = auto()


class Piece(NamedTuple):
    """A stretch of text that may stand for `digits`. A `weak` one is as likely plain text."""

    start: int
    end: int
    digits: str
    form: Form
    weak: bool = False


# Spelled as `fold` leaves them, without accents. A slash separates spellings of one number.
_FROM_ZERO = (
    "zero/oh/nought/naught/nil one two three four five six seven eight nine ten eleven twelve "
    "thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    "cero uno dos tres cuatro/quatro cinco seis siete ocho nueve diez once doce trece catorce "
    "quince dieciseis diecisiete dieciocho diecinueve",
    "zero un/une deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze "
    "seize",
    "null eins zwei/zwo drei vier funf/fuenf sechs sieben acht neun zehn elf zwolf/zwoelf dreizehn "
    "vierzehn funfzehn/fuenfzehn sechzehn siebzehn achtzehn neunzehn",
    "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici "
    "quindici sedici diciassette diciotto diciannove",
    "zero um/uma dois/duas tres quatro cinco seis/meia sete oito nove dez onze doze treze catorze "
    "quinze dezesseis/dezasseis dezessete/dezassete dezoito dezenove/dezanove",
    "nul een twee drie vier vijf zes zeven acht negen tien elf twaalf dertien veertien vijftien "
    "zestien zeventien achttien negentien",
    "zero jeden dwa trzy cztery piec szesc siedem osiem dziewiec",
    "zero unu doi trei patru cinci sase sapte opt noua",
    "noll ett tva tre fyra fem sex/seks sju/syv atta/otte nio",
    # Among Latin words, `fold` reads some Russian ones as Latin letters.
    "ноль/нуль один два три/tpn четыре пять/nrtb шесть/wectb семь/cemb восемь/bocemb девять",
    "零/〇 一/壹/幺 二/贰 三/叁 四/肆 五/伍 六/陆 七/柒 八/捌 九/玖",
    "공/영 일 이 삼 사 오 육 칠 팔 구",
    "zero isa dalawa tatlo apat lima anim pito walo siyam",
    "sifir bir iki uc dort bes alti yedi sekiz dokuz",
)
_GERMAN_TENS = "zwanzig dreißig/dreissig vierzig funfzig/fuenfzig sechzig siebzig achtzig neunzig"
_DUTCH_TENS = "twintig dertig veertig vijftig zestig zeventig tachtig negentig"
_FROM_TWENTY = (
    "twenty thirty forty/fourty fifty sixty seventy eighty ninety/ninty hundred",
    "veinte/veinti treinta cuarenta cincuenta sesenta setenta ochenta noventa cien/ciento",
    "vingt/vingts trente quarante cinquante soixante septante huitante nonante cent/cents",
    "venti/vent trenta/trent quaranta/quarant cinquanta/cinquant sessanta/sessant "
    "settanta/settant ottanta/ottant novanta/novant cento",
    "vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem",
    f"{_GERMAN_TENS} hundert",
    f"{_DUTCH_TENS} honderd",
)
_FROM_TWO_HUNDRED = (
    "doscientos/duzentos trescientos/trezentos cuatrocientos/quatrocentos quinientos/quinhentos "
    "seiscientos/seiscentos setecientos/setecentos ochocientos/oitocentos "
    "novecientos/novecentos thousand"
)
_SOUNDS = (
    "zro/zeero/ziro/zeroh/sero/xero/zip/zilch/nada/owe/ohh won/wun/wan/juan/uan "
    "to/too/tu/tew/tue/twu/tou/tuu thr/tree/free/thre/thri/threa/tri "
    "for/fore/fower/foor/foure/fo/fr fiv/fife/fyve/faiv/fve/hive "
    "sicks/siks/sics/syx/sx/sixx/sick/sticks sev/se7en/sevn/sevin/svn/sevan/sven/heaven "
    "ate/ait/eit/eigth/eyt/aight/eite/ayt/eght "
    "nein/niner/nyne/nien/nin/nain/nyn"
)
_MISSPELLINGS = re.compile(
    r"([zx]+[eiy]*a?r+o+[hw]?e?)|(w[uo]+n+e?|o+n+e+)|(t+w+[ou]+h?|to{3,})|(t+h+r+[eiy]+)"
    r"|((?:f+|ph)(?:o+[uwa]+e?r+e?|o+r+h?))|((?:f+|ph)a?[iy]+e?[vf]+e*)|(s+[iy]+(?:x+e?|c?k+[sxz]))"
    r"|(s+e+[vb]+[eiuaoy]*n+e?)|((?:e+[iy]+|a[iy])(?:g+h*|h)?t+[eh]?)|(n+a?[iy]+n+e*r?)"
)
_EVERYDAY_WORDS = frozenset(
    """oh nil once quince un une seize elf due tre sei otto um uma doze dos null opt sex cent cents
    vent trent zip nada owe ohh won wan juan to too tu tue tree free tri for fore fo fr hive sick
    sticks heaven ate aight nein sept een bir uc bes fem atta doi nin sven
    isa lima anim sev thr""".split()
)
_SURE_LOOKS = dict(zip("OoΟοОоΘθIlΙІSЅBВZΖЗзбЧ", "0000000011115588223364", strict=True))
_RARE_LOOKS = dict(zip("iLszGbgqQDTAE", "1152669900743", strict=True))
_SYMBOL_LOOKS = {"!": "1", "|": "1", "$": "5"}
_LOOKS = _SURE_LOOKS | _RARE_LOOKS | _SYMBOL_LOOKS
_LOOK_LETTERS = "".join(_LOOKS)
_NOT_DISGUISED = frozenset("is so s g l go Is IS AT Go".split())
_LEET = {"o": "0", "i": "1!l", "e": "3", "s": "5$", "t": "7", "g": "9", "z": "2", "a": "4"}
_LONGEST_WORD = 120


def _numbered(spellings: str, first: int = 0, step: int = 1) -> dict[str, str]:
    return {
        word: str(first + step * index)
        for index, words in enumerate(spellings.split())
        for word in words.split("/")
    }


def _leet_spellings(word: str) -> list[str]:
    spellings = [""]
    for letter in word:
        spellings = [head + tail for head in spellings for tail in letter + _LEET.get(letter, "")]
    return [spelling for spelling in spellings[1:] if re.search("[a-z]", spelling)]


def _build_lexicon() -> dict[str, tuple[str, Form]]:
    words = _numbered(_FROM_TWO_HUNDRED, 200, 100)
    for spellings in _FROM_ZERO:
        words |= _numbered(spellings)
    for spellings in _FROM_TWENTY:
        words |= _numbered(spellings, 20, 10)
    for units, joint, tens in (
        ("ein zwei drei vier funf/fuenf sechs sieben acht neun", "und", _GERMAN_TENS),
        ("een twee drie vier vijf zes zeven acht negen", "en", _DUTCH_TENS),
    ):
        for unit, ones in _numbered(units, 1).items():
            for ten, digit in _numbered(tens, 2).items():
                words[unit + joint + ten] = digit + ones

    sounds = _numbered(_SOUNDS)
    english = _numbered("zero one two three four five six seven eight nine")
    spanish = _numbered("cero uno dos tres cuatro cinco seis siete ocho nueve")
    for word, digit in (spanish | english).items():
        if word != "dos":
            sounds |= dict.fromkeys(_leet_spellings(word), digit)
    sounds |= {digit + word[1:]: digit for word, digit in english.items() if word != "zero"}
    plurals = _numbered("zeros/zeroes/ohs ones twos threes fours fives sixes sevens eights nines")
    repeats = _numbered("double/dbl/doble/doppel/doppio/dubbel triple/treble/tripple/triplo", 2)
    tables = (
        (Form.SOUND, sounds),
        (Form.PLURAL, plurals),
        (Form.REPEAT, repeats | {"quad": "4", "quadruple": "4"}),
        (Form.WORD, words),
    )
    return {word: (digits, form) for form, table in tables for word, digits in table.items()}


_LEXICON = _build_lexicon()
_STEMS = frozenset(word[:size] for word in _LEXICON for size in range(1, len(word) + 1))
_DIGITS = re.compile("[0-9]+")
_SHORTHAND = re.compile(r"[0-9]{1,4}(?:[GT]i?[Bb]|gb|gigs?|lbs?|oz)|b4")
_PRICE = re.compile(r"\$[0-9]+!*")
_PADDED = re.compile(r"([0-9]{3})[a-zA-Z]{1,10}([0-9]{3})[a-zA-Z]{1,10}([0-9]{4})")
_GLUED_START = re.compile(r"[^\W\d_]{2,}?(?=[0-9])|[^\x00-\x7f]+|(?i:(?:call|te?xt)(?:me)?(?:at)?)")
_GLUED_END = re.compile(r"(?<=[0-9])(?:[^\W\d_]{2,}!*|(?i:x|ext)[0-9]{1,5})|[^\x00-\x7f]+")


def is_rare_look(letters: str) -> bool:
    """Whether these look-alikes include one that few people would take for a digit."""
    return any(letter in _RARE_LOOKS for letter in letters)


def _one_letter_short(word: str) -> set[str]:
    return {word, *(word[:cut] + word[cut + 1 :] for cut in range(1, len(word)))}


_NEAR_MISSES = [
    (_one_letter_short(word), digit)
    for word, digit in _numbered(
        "zero one/wun two/too three/tree four/for five/fife six/siks seven eight/ate nine"
    ).items()
]


@lru_cache(maxsize=8192)
def guess_digit(word: str) -> str | None:
    """The one digit whose name is a letter away from `word`, if `word` is no word itself."""
    forms = _one_letter_short(word)
    digits = {digit for spellings, digit in _NEAR_MISSES if not forms.isdisjoint(spellings)}
    return digits.pop() if len(digits) == 1 and not is_word(word) else None


def read_word(word: str) -> tuple[Piece, ...]:
    """The pieces of `word`, or none. Plain text may be glued on, as in "call207"."""
    return _read_word(word) if len(word) <= _LONGEST_WORD else ()


@lru_cache(maxsize=32_768)
def _read_word(word: str) -> tuple[Piece, ...]:
    lower = word.lower()
    if word.isascii() and word.isdigit():
        return (Piece(0, len(word), word, Form.DIGITS),)
    if lower in _LEXICON:
        return (Piece(0, len(word), *_LEXICON[lower], lower in _EVERYDAY_WORDS),)
    if misspelt := _MISSPELLINGS.fullmatch(lower):
        return (Piece(0, len(word), str((misspelt.lastindex or 0) - 1), Form.SOUND),)
    if not word.strip(_LOOK_LETTERS):
        if is_rare_look("" if word in ("ss", "sss") else word) or not word.strip("!|"):
            return ()
        return (Piece(0, len(word), "".join(map(_LOOKS.__getitem__, word)), Form.LOOK, True),)
    if word.isascii() and word.isalpha() and len(word) < 16:
        stem = lower.lstrip("ol")
        if lower[:3] not in _STEMS and lower[:2] not in _LEXICON and stem[:3] not in _STEMS:
            return ()
    if _SHORTHAND.fullmatch(word) or _PRICE.fullmatch(word):
        return ()
    if padded := _PADDED.fullmatch(word):
        groups = (padded.span(group) for group in (1, 2, 3))
        if not read_word(word[padded.end(1) : padded.start(2)]):
            return tuple(Piece(start, end, word[start:end], Form.DIGITS) for start, end in groups)
    pieces = _segment(word, 0)
    if not pieces and (glued := _GLUED_START.match(word)):
        starts = range(1, glued.end() + 1) if not word[0].isascii() else [glued.end()]
        pieces = next(filter(None, (_segment(word, start) for start in starts)), ())
    if word.isalpha() and word.isascii():
        # "tooth" or "often" is not a number, though "fiveoh" is.
        spoken = [piece for piece in pieces if piece.form is not Form.LOOK]
        if all(piece.weak for piece in spoken) and len(spoken) < 3:
            return ()
        if len(spoken) < 2:
            return tuple(piece._replace(weak=True) for piece in pieces)
    return tuple(piece._replace(weak=False) if _is_anchored(piece) else piece for piece in pieces)


def _is_anchored(piece: Piece) -> bool:
    return piece.weak and piece.form is not Form.LOOK


def _segment(word: str, start: int) -> tuple[Piece, ...]:
    """The cheapest way to cover `word[start:]` with pieces, by dynamic programming."""
    lower = word.lower()
    best: dict[int, tuple[float, tuple[Piece, ...]]] = {start: (0, ())}
    for position in range(start, len(word)):
        if position not in best:
            continue
        cost, pieces = best[position]
        steps: list[tuple[float, int, tuple[Piece, ...]]] = [
            (price, piece.end, (piece,)) for price, piece in _pieces_at(word, lower, position)
        ]
        if pieces and _GLUED_END.fullmatch(word, position):
            steps.append((200 + 10 * (len(word) - position), len(word), ()))
        for price, end, added in steps:
            if end not in best or cost + price < best[end][0]:
                best[end] = (cost + price, pieces + added)
    return best.get(len(word), (0, ()))[1]


def _pieces_at(word: str, lower: str, start: int) -> list[tuple[float, Piece]]:
    found: list[tuple[float, Piece]] = []
    end = start + 1
    while end <= len(word) and lower[start:end] in _STEMS:
        if (spelling := lower[start:end]) in _LEXICON:
            digits, form = _LEXICON[spelling]
            price = {Form.SOUND: 1.2, Form.PLURAL: 3}.get(form, 1)
            found.append((price, Piece(start, end, digits, form, spelling in _EVERYDAY_WORDS)))
        end += 1
    if run := _DIGITS.match(word, start):
        found.append((1, Piece(start, run.end(), run[0], Form.DIGITS)))
        if len(run[0]) > 1:  # The last digit may begin a word, as in "550ne".
            found.append((1, Piece(start, run.end() - 1, run[0][:-1], Form.DIGITS)))
    symbols = word[start] in _SYMBOL_LOOKS
    end = start
    while end < len(word) and word[end] in _LOOKS and (word[end] in _SYMBOL_LOOKS) == symbols:
        end += 1
        letters = word[start:end]
        wordy = letters in _NOT_DISGUISED or bool(re.search("[gqb][iobs]|[iob][gqb]", letters))
        weak = symbols or (wordy and (start == 0 or end == len(word)))
        digits = "".join(map(_LOOKS.__getitem__, letters))
        found.append((0.5 + 1.5 * len(letters), Piece(start, end, digits, Form.LOOK, weak)))
        if len(letters) == 10:
            break
    return found
