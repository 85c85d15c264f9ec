"""The platforms: what people call them, and their rules for names."""

import re
from enum import IntEnum
from typing import NamedTuple

from redshank.lang.lookalikes import as_letters


class Clarity(IntEnum):
    """How surely a word means the platform, as points of evidence."""

    VAGUE = 0
    SLANG = 1
    PLAIN = 2


class Platform(NamedTuple):
    """`plain`, `slang` and `vague` list its names by clarity."""

    name: str
    rule: str
    plain: str = ""
    slang: str = ""
    vague: str = ""

    def allows(self, handle: str) -> bool:
        return re.fullmatch(self.rule, handle) is not None and not handle.isdigit()


_ANY_NAME = r"[a-z0-9_][a-z0-9._-]{2,31}"
OWN_TYPES = ("snapchat", "instagram", "twitter", "onlyfans")
PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform(
            "snapchat",
            r"[a-z][a-z0-9._-]{1,13}[a-z0-9]",
            "snapchat snpcht snapcht snapchatt amosc amos",
            "snap sc snp snapp snapz snappy snapy schat ghostapp yellowapp 👻",
            "ghost",
        ),
        Platform(
            "instagram",
            r"(?!.*\.\.)[a-z0-9_](?:[a-z0-9._]{0,28}[a-z0-9_])?",
            "instagram instagr instgram nstagram instagrm",
            "insta nsta instaa ig gram inst 📸 📷",
        ),
        Platform(
            "twitter",
            r"[a-z0-9_]{1,15}",
            "twitter twiter twttr",
            "twt twtr twit birdapp birdsite 🐦 🐤",
            "x tw tweet",
        ),
        Platform(
            "onlyfans",
            _ANY_NAME,
            "onlyfans onlyfanz onlyfan onlyfns",
            "onlyf ofans",
            "of",
        ),
        Platform(
            "telegram",
            r"[a-z][a-z0-9_]{2,30}[a-z0-9]",
            "telegram telegrm tgram",
            "tele tg",
            "telly ✈",
        ),
        Platform("kik", r"[a-z0-9_][a-z0-9._]{1,31}", "kik"),
        Platform(
            "tiktok",
            r"[a-z0-9._]{1,23}[a-z0-9_]",
            "tiktok ticktock tictok",
            "clockapp",
            "tt 🎵",
        ),
        Platform(
            "discord",
            r"(?!.*\.\.)[a-z0-9._]{2,32}(?:#\d{4})?",
            slang="discord dscrd dcord discrd",
            vague="disc dc cord",
        ),
        Platform("cashapp", r"[a-z0-9_-]{1,20}", "cashapp cashtag", "capp 💲"),
        Platform("venmo", r"[a-z0-9_-]{5,30}", "venmo", "vmo"),
        Platform("paypal", _ANY_NAME, slang="paypal"),
        Platform("psn", r"[a-z][a-z0-9_-]{2,15}", "psn", vague="playstation"),
        Platform("xbox", r"[a-z][a-z0-9_]{2,14}(?:#\d{3,4})?", "gamertag", "xbl", "xbox gt"),
        Platform("roblox", r"[a-z0-9][a-z0-9_]{1,18}[a-z0-9]", slang="roblox rblx"),
        Platform("twitch", r"[a-z0-9]\w{3,24}", slang="twitch ttv"),
        Platform("youtube", _ANY_NAME, vague="youtube yt"),
        Platform("facebook", r"[a-z0-9._]{5,50}", vague="facebook fb"),
        Platform("reddit", r"[\w-]{3,20}", vague="reddit"),
        Platform("fansly", _ANY_NAME, "fansly"),
        Platform("patreon", _ANY_NAME, slang="patreon"),
        Platform("linktree", _ANY_NAME, slang="linktree"),
        Platform("threads", _ANY_NAME, vague="threads"),
        Platform("bluesky", r"[a-z0-9_][a-z0-9._-]{2,252}", slang="bluesky bsky"),
        Platform("steam", _ANY_NAME, vague="steam"),
        Platform("skype", r"(?:live:)?[a-z.][a-z0-9._-]{5,31}", vague="skype"),
        Platform("signal", _ANY_NAME, vague="signal"),
        Platform("line", _ANY_NAME, slang="lineid"),
        Platform("epic", _ANY_NAME, vague="epic fortnite"),
        *(
            Platform(name, _ANY_NAME, slang=name)
            for name in "wechat wickr tumblr pinterest depop etsy vsco yubo wizz bereal "
            "soundcloud kofi revolut vinted".split()
        ),
        Platform("", _ANY_NAME, vague="username handle screenname ign 🎮"),
    )
}
UNKNOWN = PLATFORMS[""]

_STRETCH = re.compile(r"(.)\1\1+")
_UNLEET = as_letters(leave="29")


def skeleton(word: str) -> str:
    """A lower-case word with digits read as letters and stretched letters cut to one."""
    return _STRETCH.sub(lambda letters: letters[1], word.translate(_UNLEET))


NAMES = {
    skeleton(word): (platform, clarity)
    for platform in PLATFORMS.values()
    for clarity, words in zip(
        Clarity, (platform.vague, platform.slang, platform.plain), strict=True
    )
    for word in words.split()
}
"""Each platform and the clarity of a name for it, by that name's skeleton."""
