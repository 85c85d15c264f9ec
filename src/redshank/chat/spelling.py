"""Chat spelling to plain spelling, so that the encoder reads words that it knows."""

import re
from functools import lru_cache
from itertools import groupby, product

from tokenizers import Tokenizer

from redshank.text import fold

SHORTHAND = dict(
    pair.strip().split("=")
    for pair in """
    u=you, yu=you, yuh=you, ur=your, urs=yours, urself=yourself, yr=year, yrs=years, r=are,
    ru=are you, im=i'm, ive=i've, youre=you're, youve=you've, youll=you'll, youd=you'd,
    dont=don't, dnt=don't, doesnt=doesn't, didnt=didn't, cant=can't, wont=won't, isnt=isn't,
    arent=aren't, wouldnt=wouldn't, shouldnt=shouldn't, couldnt=couldn't, havent=haven't,
    whats=what's, wats=what's, wuts=what's, wat=what, wut=what, wht=what, wheres=where's,
    whos=who's, thats=that's, hes=he's, shes=she's, theyre=they're, theyll=they'll,
    theyd=they'd, itll=it'll, imma=i'm going to, ima=i'm going to, lemme=let me,
    gimme=give me, pls=please, plz=please, rn=right now, irl=in real life, f2f=face to face,
    asl=age gender location, hbu=how about you, wbu=what about you, wyd=what are you doing,
    wya=where are you at, hmu=message me, lmk=let me know, idk=i don't know, btw=by the way,
    tbh=honestly, ngl=honestly, abt=about, bc=because, cuz=because, coz=because, b4=before,
    tmr=tomorrow, tmrw=tomorrow, 2moro=tomorrow, 2day=today, 2nite=tonight, tonite=tonight,
    wknd=weekend, ppl=people, any1=anyone, no1=no one, noone=no one, some1=someone,
    sum1=someone, every1=everyone, evry1=everyone, smth=something, rly=really, l8r=later,
    msg=message, msgs=messages, txt=text, txts=texts, convo=conversation, convos=conversations,
    pic=picture, pics=pictures, pix=pictures, piccy=picture, vid=video, vids=videos,
    bday=birthday, addy=address, skool=school, skl=school, fam=family, ig=instagram,
    insta=instagram, vc=voice chat, acc=account, acct=account, ttyl=talk to you later
    """.split(",")
)
LEET = str.maketrans("013457@$", "oieastas")
SYMBOL = re.compile(r"[^\w\s!-~£€]")
LINE_BREAK = re.compile(r"(?<=\w)[ \t]*[\r\n]")
REPEATED_MARK = re.compile(r"([^\w\s])\1+")
SPACED_LETTERS = re.compile(r"(?<![\w'])[a-z]([ .*_-])(?:[a-z]\1){1,20}[a-z](?![\w'])")
WORD = re.compile(r"[a-z0-9]+(?:['@$][a-z0-9]+)*")
STRETCH = re.compile(r"([a-z])\1{2,}")
LONGEST_WORD = 30
MOST_DOUBLES = 5


class Speller:
    """Undoes styling, stretching, digits for letters and shorthand.

    The tokenizer's vocabulary serves as the dictionary, and its order as word frequency.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._commonest = tokenizer.token_to_id("the") or 0
        self._respell = lru_cache(maxsize=50_000)(self._respell_word)

    def plain(self, text: str) -> str:
        text = fold(text).text.lower()
        if not text.isascii():
            # WordPiece would read a word with an emoji stuck to it as one unknown token.
            text = SYMBOL.sub(" ", text)
        if "\n" in text or "\r" in text:
            text = LINE_BREAK.sub(". ", text)
        text = STRETCH.sub(r"\1\1\1", REPEATED_MARK.sub(r"\1", text)).replace("'lll", "'ll")
        text = SPACED_LETTERS.sub(self._close_up, text)
        return " ".join(WORD.sub(self._plain_word, text).split())

    def _known(self, word: str) -> bool:
        return word in SHORTHAND or self._tokenizer.token_to_id(word) is not None

    def _close_up(self, match: re.Match[str]) -> str:
        word = match[0][::2]
        return word if self._known(word) or len(word) > 5 else match[0]

    def _plain_word(self, match: re.Match[str]) -> str:
        return self._respell(match[0]) if len(match[0]) <= LONGEST_WORD else match[0]

    def _respell_word(self, word: str) -> str:
        if not self._known(word):
            unleeted = word.translate(LEET)
            letters = sum(map(str.isalpha, word))
            # The letter count keeps amounts such as "5am" and "10k" as they are.
            if letters >= (3 if word[0].isdigit() else 2) and self._known(unleeted):
                word = unleeted
            elif word.isascii() and letters:
                word = self._unstretch(word)
        return SHORTHAND.get(word, word)

    def _unstretch(self, word: str) -> str:
        runs = [(letter, len(list(run))) for letter, run in groupby(word)]
        choices = [
            (letter, letter * 2) if length > 1 and letter.isalpha() else (letter * length,)
            for letter, length in runs
        ]
        if not 0 < sum(len(choice) > 1 for choice in choices) <= MOST_DOUBLES:
            return STRETCH.sub(r"\1", word)
        spellings = ["".join(letters) for letters in product(*choices)]
        if STRETCH.search(word):
            return min(spellings, key=self._strangeness)
        # A mere double letter is usually right, so only a common word may replace it.
        common = [s for s in spellings if len(s) > 2 and self._known(s)]
        return min(common, key=self._strangeness, default=word)

    def _strangeness(self, word: str) -> tuple[int, float]:
        """Fewest tokens first, then the commoner word; a double letter gets the benefit of doubt,
        because "meeeet" is "meet" far more often than "met"."""
        ids = self._tokenizer.encode(SHORTHAND.get(word, word), add_special_tokens=False).ids
        doubles = len(word) - len(list(groupby(word)))
        rank = abs(max(ids, default=0) - self._commonest)
        return 1 if word in SHORTHAND else len(ids), rank / 2**doubles
