"""Files that no format reads. One that may hold a chat must not pass for a stray photo."""

import re

from redshank.errors import InputError
from redshank.readers.files import InputFile

_CONVERT = "Convert it to Message JSON Lines or CSV"
_EXPORTS = (
    ("a Discord export", r'"guild"\s*:'),
    ("a Telegram export", r'"(from_id|date_unixtime|left_chats)"\s*:|Telegram Desktop|"from_name"'),
    ("an Instagram or Messenger export", r'"(sender_name|senderName|thread_path)"\s*:'),
    ("a Snapchat export", r'"Media Type"\s*:'),
    ("a Matrix export", r'"(origin_server_ts|room_creator)"\s*:'),
    ("a Slack export", r'"ts"\s*:\s*"\d{9,}\.\d+"'),
    ("a ConvoKit corpus", r'"reply-to"\s*:'),
    ("an SMS backup", r"<smses\b"),
    ("a chat export", r'"(messages|chats|conversations?|text|content|body)"\s*:'),
    ("a chat export", r'<(conversation|message|chatlog)\b|class="[^"]{0,40}\b(message|chatlog)'),
)
_TIMED_LINE = re.compile(r"^\W{0,3}(\d[\d./-]{4,9}\D{1,8})?\d{1,2}[:.]\d\d\b", re.MULTILINE)
_SPOKEN_LINE = re.compile(r"^(<[^<>\n]{1,30}>|[^\W\d][^:\n]{0,30}:) \S", re.MULTILINE)
_CONTAINERS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".parquet"), "Save it as CSV"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"), "Unpack it first"),
    **dict.fromkeys((".db", ".sqlite", ".crypt14", ".crypt15"), "Export the chats from the app"),
}


def refusal(file: InputFile, start: str) -> InputError | None:
    if file.path.name.startswith("._"):  # macOS keeps a file's metadata under its name.
        return None
    if remedy := _CONTAINERS.get(file.suffix):
        return file.error(f"is a {file.suffix} file, which cannot be read", remedy)
    if file.suffix == ".zip":
        return file.error("is not a whole zip", "Copy or export it again")
    if start.lstrip().startswith(("{", "[", "<")):
        for kind, marker in _EXPORTS:
            if re.search(marker, start):
                return file.error(f"looks like {kind} in a format that cannot be read", _CONVERT)
    if not file.head and file.suffix in (".jsonl", ".ndjson", ".csv", ".tsv"):
        return file.error("is empty", "Check that the export or the copy finished")
    if file.suffix in (".jsonl", ".ndjson"):
        remedy = 'Write one JSON object a line, with "conversation", "author" and "text"'
        return file.error("is not Message JSON Lines", remedy, 1)
    if re.search(r"^_chat$|whatsapp", file.path.stem, re.IGNORECASE) and file.suffix == ".txt":
        return file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
    if _is_chat_log(start):
        return file.error("looks like a chat log in a format that cannot be read", _CONVERT, 1)
    if file.named:
        remedy = "Give Message JSON Lines, CSV, TSV or a WhatsApp export, or use --format"
        return file.error("is in no known format", remedy, 1 if start else None)
    return None


def _is_chat_log(start: str) -> bool:
    lines = sum(1 for line in start.split("\n") if line.strip())
    speakers = _SPOKEN_LINE.findall(start)
    taking_turns = len(speakers) if len(speakers) >= 2 * len(set(speakers)) else 0
    return max(len(_TIMED_LINE.findall(start)), taking_turns) >= max(3, lines // 5)
