"""Files that no format reads. One that may hold a chat must not pass for a stray photo."""

import email
import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.chats.lookalikes import (
    is_chat_data,
    is_chat_log,
    is_chat_markup,
    is_chat_table,
    visible_text,
)
from redshank.readers.databases import is_log
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import JsonStream, outline
from redshank.readers.streams import CHUNK, tapped

_CONVERT = "Convert it to Message JSON Lines or CSV"
_PAGES = (
    ("a Telegram", r'"from_name"|class="page_body chat_page"'),
    ("a Discord", r'class="?chatlog'),
    ("a Matrix", r'class="mx_'),
    ("an Instagram or Messenger", r"/message_\d+\.html\n"),
)
_METADATA = (
    # ConvoKit
    r"(speakers|users|conversations|corpus|index)\.json|info\..*\.jsonl|.*-bin\.p|vectors\..*\.p"
    # Slack
    r"|(channels|groups|dms|mpims|org_users|integration_logs|canvases|lists)\.json"
    # Discord's data package, and Google Chat
    r"|(channel|user|group_info|user_info)\.json"
)
_EXPORT_NAME = r"(result|export|message_\d+|chat_history|utterances|\d{4}-\d\d-\d\d)\.json"
_UNPACK, _EXPORT = "Unpack it first", "Export the chats from the app"
_DECRYPT = "Give the decrypted database from the forensic tool, or export the chats from the app"
_CONTAINERS = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst", ".lz4"), _UNPACK),
    **dict.fromkeys((".zipx", ".z01", ".001", ".cab", ".dmg", ".iso", ".e01", ".ab"), _UNPACK),
    **dict.fromkeys((".realm", ".backup"), _EXPORT),
    **dict.fromkeys((".pst", ".ost", ".mbox", ".msg", ".ichat", ".vmg", ".vmsg"), _CONVERT),
}
_ARCHIVE = re.compile(
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|ANDROID BACKUP"
    rb"|PK\x07\x08|.{257}ustar",
    re.DOTALL,
)
_OPAQUE = (".pdf", ".doc", ".pages", ".plist", ".bak", ".dat", ".bin", ".enc")
_CHAT_NAME = re.compile(r"(?i)chat|message|conversation|whatsapp|\bsms")
_CODE = (".css", ".py", ".vcf", ".ics", ".svg", ".ini", ".toml")
_SCRIPT_DATA = re.compile(r"\A\s*(?:var |let |const )?[\w.]+\s*=\s*(?=[\[{])")
_DEEPEST_LOOK = 32_000_000


def is_metadata(file: InputFile) -> bool:
    """True for what an export keeps beside its messages."""
    return bool(re.fullmatch(_METADATA, file.path.name))


def is_about(file: InputFile) -> bool:
    """True for a README and its kin."""
    return bool(re.match(r"(?i)read.?me|licen[cs]e|copy(right|ing)|change(s|log)", file.path.stem))


def refusal(file: InputFile, start: str) -> InputError | None:
    """The error for a file that may hold a chat, or None. It reads on, far past `start`."""
    if file.path.name.startswith(("._", "~$")):  # macOS metadata, and Excel's lock files.
        return None
    if is_log(file):
        problem = "is a database's log, without its database"
        return file.error(problem, "Put both in one folder, under their own names")
    if error := _container(file):
        return error
    is_paged = start.startswith("%PDF")
    content = file.stream.read(_DEEPEST_LOOK) if start and not is_paged else b""
    file = replace(file, stream=tapped(file.stream, start=content))
    text = content.decode(json.detect_encoding(file.head), "replace").lstrip("\ufeff")
    # A file that is not Unicode, or whose encoding was named, is judged by its start.
    text = text if text.startswith(start[:1000]) or not text else start
    if error := page_refusal(file, text):
        return error
    data = _SCRIPT_DATA.sub("", text)
    if file.suffix == ".json":  # An edited copy may have a remark above it.
        data = re.sub(r"\A[^\[{]+(?=[\[{])", "", data)
    is_markup = bool(re.match(r"\s*<(?:[?!]|[\w:]+(?:>\s*<|\s+[\w:]+=))", text))
    is_chat = is_chat_data(data, file.path.name) or (
        is_markup and file.suffix not in _CODE and is_chat_markup(text)
    )
    is_json = file.suffix == ".json" and (is_chat or (file.named and outline(data[:CHUNK])))
    if (is_json or re.fullmatch(_EXPORT_NAME, file.path.name)) and (error := _damage(file)):
        return error
    if is_chat:
        return file.error("looks like a chat export in a format that cannot be read", _CONVERT)
    if is_metadata(file) and not file.named:
        return None
    if not file.head and file.suffix in (".jsonl", ".ndjson", ".csv", ".tsv"):
        return file.error("is empty", "Check that the export or the copy finished")
    if file.suffix in (".jsonl", ".ndjson"):
        remedy = 'Write one JSON object a line, with "conversation", "author" and "text"'
        return file.error("is not Message JSON Lines", remedy, 1)
    is_data = is_markup or re.match(r'\s*(?:\[\s*)?\{\s*"', data) or file.suffix in _CODE
    if not is_data and (error := log_refusal(file, _prose(file, text))):
        return error
    if file.named:
        remedy = "Give an app's export, a table or Message JSON Lines, or use --format"
        return file.error("is in no known format", remedy, 1 if start else None)
    return None


def page_refusal(file: InputFile, text: str) -> InputError | None:
    """The error for HTML that an app is known to export, or None."""
    for app, marker in _PAGES if text.lstrip().startswith("<") else ():
        if re.search(marker, f"/{file.path}\n{text}"):
            problem = f"looks like {app} export in HTML, which cannot be read"
            return file.error(problem, "Export it again, and choose JSON")
    return None


def log_refusal(file: InputFile, text: str) -> InputError | None:
    if re.search(r"^_chat$|whatsapp", file.path.stem, re.IGNORECASE) and file.suffix == ".txt":
        return file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
    if is_chat_log(text, is_about=is_about(file)) or (not is_about(file) and is_chat_table(text)):
        return file.error("looks like a chat log in a format that cannot be read", _CONVERT, 1)
    return None


def _container(file: InputFile) -> InputError | None:
    if file.path.name.lower() in ("thumbs.db", "ehthumbs.db"):  # Windows' copies of photos.
        return None
    if re.fullmatch(r"\.crypt\d*", file.suffix):
        return file.error("is an encrypted WhatsApp backup", _DECRYPT)
    # An iPhone's backup names its files by their hashes.
    is_hashed = file.named and re.fullmatch("[0-9a-f]{40}", file.path.name)
    if is_hashed or file.suffix in (".db", ".sqlite", ".sqlite3", ".sqlitedb"):
        return file.error("is encrypted or damaged, or is not an SQLite database", _DECRYPT)
    remedy = _CONTAINERS.get(file.suffix)
    if file.suffix in _OPAQUE and _CHAT_NAME.search(file.path.stem):
        remedy = _CONVERT
    if remedy:
        return file.error(f"is a {file.suffix} file, which cannot be read", remedy)
    if _ARCHIVE.match(file.head):
        return file.error("is an archive of a kind that cannot be read", _UNPACK)
    if file.suffix in (".zip", ".ufdr", ".xlsx", ".parquet"):
        problem = "is damaged, cut short or protected by a password"
        return file.error(problem, "Copy or export it again")
    return None


def _prose(file: InputFile, text: str) -> str:
    """The text of a word processor's file or an email, or else `text` itself."""
    if file.suffix in (".eml", ".mht", ".mhtml"):
        texts = []
        for body in email.message_from_bytes(text.encode(errors="replace")).walk():
            content = body.get_payload(decode=True)
            if body.get_content_maintype() == "text" and isinstance(content, bytes):
                words = content.decode(errors="replace")
                texts.append(visible_text(words) if body.get_content_subtype() == "html" else words)
        return "\n".join(texts)
    if text.startswith("{\\rtf"):
        return re.sub(r"\\\w+ ?|[{}]", "", re.sub(r"\\(?:par\b|line\b|\n)", "\n", text))
    if not file.head.startswith(b"PK\x03\x04"):
        return text
    with zipfile.ZipFile(io.BytesIO(file.read_all())) as archive:
        for part in archive.filelist:
            is_plain = part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            if part.filename in ("word/document.xml", "content.xml") and is_plain:
                with suppress(RuntimeError), archive.open(part) as xml:  # It may have a password.
                    return visible_text(xml.read(_DEEPEST_LOOK).decode(errors="replace"))
    return ""


def _damage(file: InputFile) -> InputError | None:
    """An export can be cut short before the first key that would have given it away."""
    try:
        JsonStream(file, None, Account()).skip()
    except InputError as error:
        return error
    return None
