"""Places in a chat where something was sent that cannot be assessed."""

from dataclasses import dataclass, field

from redshank.readers.account import DELETED, EMPTY, MEDIA

PHOTO = "photo"
VIDEO = "video"
VOICE = "voice note or audio"
STICKER = "sticker or GIF"
ATTACHMENT = "attachment"
EPHEMERAL = "call or view-once message"
UNDECRYPTABLE = "undecryptable message"
UNSUPPORTED = "unsupported message"

REASONS = {
    **dict.fromkeys((PHOTO, VIDEO, VOICE, STICKER, ATTACHMENT), MEDIA),
    EPHEMERAL: EMPTY,
    **{kind: kind for kind in (DELETED, UNDECRYPTABLE, UNSUPPORTED)},
}
"""Every kind of gap, and what the account calls it."""

_BY_TYPE = {
    **dict.fromkeys("image jpg jpeg png heic heif avif bmp".split(), PHOTO),
    **dict.fromkeys("video mp4 mov 3gp webm mkv avi m4v".split(), VIDEO),
    **dict.fromkeys("audio opus ogg mp3 m4a aac amr wav flac".split(), VOICE),
    **dict.fromkeys("gif webp".split(), STICKER),
}


@dataclass(frozen=True, slots=True)
class Gap:
    """Not a line. `kind` is a key of REASONS, so it holds nothing that a sender wrote."""

    conversation: str
    kind: str
    author: str | None = None
    author_name: str | None = None
    time: str | None = None
    app: str | None = field(default=None, compare=False)
    source_file: str | None = field(default=None, compare=False)
    source_place: str | None = field(default=None, compare=False)


def kind_of_file(name: str = "", media_type: str = "") -> str:
    """By a media type such as `image/png`, or else by the ending of a name or address."""
    suffix = name.partition("?")[0].rpartition(".")[2].lower()
    return _BY_TYPE.get(media_type.partition("/")[0]) or _BY_TYPE.get(suffix, ATTACHMENT)
