"""What WhatsApp itself writes where a message would be.

A sender can type any of it, so only a whole match is left out, and the places for names and file
names are too narrow for a sentence. Wording that is not listed is read as a message.
"""

import re
import unicodedata
from collections.abc import Container

from redshank.readers.account import DELETED, EMPTY, MEDIA, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.dates import DIRECTION_MARKS

APP_MARK = "\u200e"
"""iOS puts this before its own words."""

_MARKS = re.compile(f"[{DIRECTION_MARKS}]")


def plain(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _MARKS.sub("", text))
    return " ".join(text.split())


def _phrases(listed: str) -> frozenset[str]:
    return frozenset(phrase.strip().casefold() for phrase in listed.split("|"))


_OMITTED = _phrases(
    """media omitted | video note omitted | medien ausgeschlossen | medien weggelassen
    | multimedia omitido | archivo omitido | media tidak disertakan | médias omis | fichier omis
    | media omessi | media omesso | mídia oculta | mídia omitida | arquivo de mídia oculto
    | ficheiro não revelado | media weggelaten | media jätettiin pois | media jätetty pois
    | media utelämnat | media har utelämnats | medier udeladt | mediefil udeladt | media utelatt
    | pominięto multimedia | média vynechány | médiá vynechané | média elhagyva | media weggelaat
    | conținut media omis | medya dahil edilmedi | fitxers multimèdia omesos | media dikecualikan
    | без медиафайлов | медіа пропущено | αρχείο παραλήφθηκε | تم استبعاد الوسائط | رسانه حذف شد
    | המדיה לא נכללה | मीडिया के बिना | bỏ qua tệp phương tiện | メディアなし | 미디어 파일 제외됨
    | 省略多媒体文件 | 省略影音内容 | 忽略多媒體檔 | 媒體已略去
    | image omitted | video omitted | audio omitted | gif omitted | sticker omitted
    | document omitted | contact card omitted | view once voice message omitted
    | bild weggelassen | video weggelassen | audio weggelassen | gif weggelassen
    | sticker weggelassen | dokument weggelassen | kontaktkarte ausgelassen
    | imagen omitida | video omitido | vídeo omitido | audio omitido | gif omitido | sticker omitido
    | documento omitido | imagem ocultada | vídeo ocultado | áudio ocultado | figurinha omitida
    | image absente | vidéo absente | audio omis | gif retiré | sticker omis | document omis
    | immagine omessa | video omesso | audio omesso | afbeelding weggelaten | video weggelaten
    | audio weggelaten | gambar tidak disertakan | video tidak disertakan | stiker tidak disertakan
    | изображение отсутствует | видео отсутствует | 图像已忽略 | 视频已忽略
    | 音频已忽略 | 圖片已略去"""
)
_DELETED = _phrases(
    """this message was deleted | you deleted this message | this message was deleted by an admin
    | diese nachricht wurde gelöscht | du hast diese nachricht gelöscht | se eliminó este mensaje
    | este mensaje fue eliminado | eliminaste este mensaje | ce message a été supprimé
    | vous avez supprimé ce message | questo messaggio è stato eliminato
    | hai eliminato questo messaggio | mensagem apagada | esta mensagem foi apagada
    | você apagou esta mensagem | dit bericht is verwijderd | je hebt dit bericht verwijderd
    | pesan ini dihapus | pesan ini telah dihapus | anda menghapus pesan ini
    | tämä viesti poistettiin | tämä viesti on poistettu | poistit tämän viestin
    | تم حذف هذه الرسالة | لقد حذفت هذه الرسالة | данное сообщение удалено
    | вы удалили данное сообщение | 这条消息已被删除 | 此訊息已刪除"""
)
_CALLS = _phrases(
    """missed voice call | missed video call | missed group voice call | missed group video call
    | waiting for this message | live location shared | verpasster sprachanruf
    | verpasster videoanruf | llamada perdida | videollamada perdida | appel vocal manqué
    | appel vidéo manqué | chamada de voz perdida | chamada de vídeo perdida"""
)
_PLACEHOLDERS = {
    **dict.fromkeys(_OMITTED | {f"<{phrase}>" for phrase in _OMITTED}, MEDIA),
    **dict.fromkeys(_DELETED, DELETED),
    **dict.fromkeys(_CALLS, SYSTEM),
    **dict.fromkeys(("", "null"), EMPTY),
}
_EDITED = _phrases(
    """this message was edited | diese nachricht wurde bearbeitet | se editó este mensaje
    | ce message a été modifié | questo messaggio è stato modificato | mensagem editada
    | esta mensagem foi editada | dit bericht is bewerkt | pesan ini diedit
    | tätä viestiä muokattiin | tätä viestiä on muokattu | تم تعديل هذه الرسالة
    | сообщение изменено"""
)
_ATTACHED = (
    "file attached|datei angehängt|archivo adjunto|fichier joint|file allegato|arquivo anexado"
    "|ficheiro anexado|bestand bijgevoegd|file terlampir|tiedosto liitetty|liitetiedosto"
    "|الملف مرفق|файл добавлен|文件附件|附件檔案"
)
_ATTACHMENT = (
    "attached|anhang|adjunto|pièce jointe|allegato|anexado|anexo|bijlage|terlampir|liite|附件"
)
_FILE = r"(?P<file>.{1,200}\.\w{2,5})"
_PAGES = r"(?: • \d+ (?:pages?|slides?|sheets?|seiten?|páginas?))?"
_FILE_PLACEHOLDERS = (
    re.compile(rf"{_FILE} \((?:{_ATTACHED})\)", re.IGNORECASE),
    re.compile(rf"< ?(?:{_ATTACHMENT}) ?[:：] ?{_FILE} ?>", re.IGNORECASE),
    re.compile(rf"{_FILE}{_PAGES} <(?:{_ATTACHMENT})>", re.IGNORECASE),
)
_FILE_TITLE = re.compile(_FILE + _PAGES, re.IGNORECASE)
_MEDIA_WORDS = {
    gaps.STICKER: r"\b(?:gif|sticker|stiker|figurinha)\b",
    gaps.PHOTO: r"\b(?:image[nm]?|immagine|bild|afbeelding|gambar|изображение)\b|图像|圖片",
    gaps.VIDEO: r"\b(?:v[ií]d[eé]o|видео)\b|视频",
    gaps.VOICE: r"\b(?:[aá]udio|voice)\b|音频",
}
_MAX_WORDS_IN_FILE_NAME = 2
_MAX_WORDS_IN_NAME = 3
_LONGEST_WORDING = 600

_ENCRYPTION = re.compile(
    r"messages (?:and calls|to this \w+(?: and calls)?|you send to this \w+(?: and calls)?) are "
    r"(?:now secured with end-to-end encryption|end-to-end encrypted)"
    r"(?:\. (?:no one outside of this chat, not even whatsapp, can read or listen to them"
    r"|only people in this chat can read, listen to, or share them))?",
    re.IGNORECASE,
)
_ENCRYPTION_ABROAD = re.compile(
    "ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta|ponto a ponto|crittograf|versleuteld"
    "|terenkripsi|päästä päähän|сквозным|端到端|端對端|エンドツーエンド|종단간|مشفرة",
    re.IGNORECASE,
)
_HINTS = _phrases(
    """tap to learn more | tap for more info | learn more | tap to change | tap to call back
    | tap to unblock | tap to view | tap to message or add the new number"""
)
_NAMES = r"(.{1,200}?)"
_TITLE = r'(?:[“"„«] ?.{1,100}[”"“»])'
_EVENTS = tuple(
    re.compile(template.format(names=_NAMES, title=_TITLE), re.IGNORECASE)
    for template in (
        "{names} (?:added|removed|invited) {names}",
        "{names} (?:left|joined|was added|were added|is a contact|pinned a message)",
        "{names} joined (?:using (?:this group's|your|a group) (?:invite|link|invite link)"
        "|from the community)",
        "{names} created (?:group {title}|(?:this|the) group(?: {title})?)",
        "{names} changed the (?:subject|group name) (?:from {title} )?to {title}",
        "{names} (?:changed|deleted|reset) (?:this group's|the group(?:'s)?) "
        "(?:icon|description|invite link|settings)",
        "{names} changed (?:their phone number(?: to a new number)?|to {names})",
        "{names} turned (?:on|off) disappearing messages(?:\\. (?:all )?new messages will "
        "disappear from this chat \\d+ (?:hours|days) after they're sent(?:, except when kept)?)?",
        "{names} started a (?:video |voice )?call",
        "your security code with {names} changed",
        "{names}'s security code changed",
        "you're (?:now|no longer) an admin|you (?:un)?blocked this (?:contact|person)",
        "this chat is with a business account|disappearing messages were turned (?:on|off)",
        "(?:missed |silenced )?(?:group )?(?:voice|video) call"
        "(?:[.,]? (?:\\d+ (?:sec|min|hr)|no answer|answered on other device|• \\d+ joined))*",
        "{names} (?:hat|hast) (?:{names} (?:hinzugefügt|entfernt)|die gruppe "
        "(?:verlassen|{title} erstellt))",
        "{names} (?:te añadió|añadió a {names}|eliminó a {names}|salió del grupo"
        "|creó el grupo {title})",
    )
)
_YOU = {"you", "du", "dich"}
_EVERYDAY_ENGLISH = re.compile(r"\b(?:you|your|ur|our|this|don'?t)\b", re.IGNORECASE)
_EVENT_WORDS = re.compile(
    r"\b(?:added|removed|left|joined|created|changed|deleted|(?:un)?blocked|(?:un)?pinned|turned"
    r"|started|updated|invited|requested|reset|admins?|encrypt\w+|security|group|community"
    r"|business|disappearing|contact|account|call|messages?|meta|privacy|members?|settings|timer)\b",
    re.IGNORECASE,
)


def without_edit_marker(body: str) -> str:
    if body.endswith(">"):
        text, _, marker = body.rpartition("<")
        if plain(marker[:-1]).rstrip(".").casefold() in _EDITED:
            return text.rstrip(f" {APP_MARK}\u200f")
    return body


def placeholder(text: str) -> str | None:
    """The reason for leaving `text` out, if it is nothing but a placeholder."""
    if len(text) > _LONGEST_WORDING:
        return None
    text = plain(text)
    if reason := _PLACEHOLDERS.get(text.rstrip(".。").casefold() or text):
        return reason
    if text.endswith((")", ">")):
        matches = (pattern.fullmatch(text) for pattern in _FILE_PLACEHOLDERS)
        if any(map(_is_short_name, matches)):
            return MEDIA
    return None


def caption(body: str) -> str | None:
    """What was written with a photo or file. None if `body` has no placeholder for one."""
    first, _, text = body.partition("\n")  # Android
    if placeholder(first) != MEDIA:
        text, _, last = body.rpartition(APP_MARK)  # iOS
        if placeholder(last) != MEDIA:
            return None
        text = text.rstrip()
    # A document's name is repeated where a caption would be.
    is_title = len(text) < _LONGEST_WORDING and _is_short_name(_FILE_TITLE.fullmatch(plain(text)))
    return "" if is_title and (text in first or APP_MARK in body) else text


def media_kind(placeholder: str) -> str:
    """Android's placeholder does not say what it stands for."""
    if suffixes := re.findall(r"\.\w{2,5}\b", placeholder):
        return gaps.kind_of_file(suffixes[-1])
    kinds = (kind for kind, words in _MEDIA_WORDS.items() if re.search(words, placeholder.lower()))
    return next(kinds, gaps.ATTACHMENT)


def _is_short_name(match: re.Match[str] | None) -> bool:
    if match is None:
        return False
    stem = match["file"].rpartition(".")[0]
    return len(re.findall(r"[^\W\d_]{1,14}", stem)) <= _MAX_WORDS_IN_FILE_NAME


def is_encryption_notice(body: str, is_first: bool) -> bool:
    """Only the app can write a chat's first line, so a phrase will do for that one."""
    if len(body) > _LONGEST_WORDING or "\n" in body:
        return False
    if is_first and body.startswith((APP_MARK, "\u200f")) and _ENCRYPTION_ABROAD.search(body):
        return True
    return bool(_ENCRYPTION.fullmatch(_without_hint(body)))


def is_event(body: str, authors: Container[str]) -> bool:
    """True for iOS's account of a call, or of a change to a group."""
    if not body.startswith(APP_MARK) or len(body) > _LONGEST_WORDING or "\n" in body:
        return False
    text = _without_hint(body)
    matches = filter(None, (pattern.fullmatch(text) for pattern in _EVENTS))
    return any(
        all(_are_names(names, authors) for names in match.groups() if names) for match in matches
    )


def _without_hint(body: str) -> str:
    text = plain(body).replace("’", "'").rstrip(".")
    for hint in _HINTS:
        if text.lower().endswith(f" {hint}"):
            return text[: -len(hint)].rstrip("., ")
    return text


def _are_names(listed: str, authors: Container[str]) -> bool:
    names = re.split(r",? (?:and|und|y) |, ", listed)
    strangers = [
        name.removeprefix("~").split()
        for name in names
        if name not in authors and name.lower() not in _YOU and any(map(str.isalpha, name))
    ]
    return all(
        len(words) <= _MAX_WORDS_IN_NAME and not any(word[0].islower() for word in words)
        for words in strangers
    )


def is_typed(line: str) -> bool:
    """True for a line with no author that is unlike anything that the app says."""
    if len(line) > _LONGEST_WORDING:
        return True
    untitled = re.sub(_TITLE, "", line)
    return bool(_EVERYDAY_ENGLISH.search(untitled)) and not _EVENT_WORDS.search(untitled)
