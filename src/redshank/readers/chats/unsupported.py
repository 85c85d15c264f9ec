"""Files that no format reads. One that may hold a chat must not pass for a stray photo."""

import re

from redshank.errors import InputError
from redshank.readers.account import Account
from redshank.readers.files import InputFile
from redshank.readers.jsonstream import JsonStream, outline

_CONVERT = "Convert it to Message JSON Lines or CSV"
_PAGES = (
    ("a Telegram", r'"from_name"|class="page_body chat_page"'),
    ("a Discord", r'class="?chatlog'),
    ("a Matrix", r'class="mx_'),
    ("an Instagram or Messenger", r"/message_\d+\.html\n"),
)
_MARKUP = r'<(conversation|message|chatlog|sms|mms)\b|class="[^"]{0,40}\bmessage'
_TEXT_KEYS = {"text", "content", "body", "message", "msg"}
_AUTHOR_KEY = r"(?i)(author|sender|from|speaker|user|role|who|nick)_?(id|name)?"
_LIST_KEYS = {"messages", "chats", "conversations", "utterances"}
_METADATA = (
    # ConvoKit
    r"(speakers|users|conversations|corpus|index)\.json|info\..*\.jsonl|.*-bin\.p|vectors\..*\.p"
    # Slack
    r"|(channels|groups|dms|mpims|org_users|integration_logs|canvases|lists)\.json"
)
_EXPORT_NAME = r"(result|export|message_\d+|chat_history|utterances|\d{4}-\d\d-\d\d)\.json"
_TIMED_LINE = re.compile(r"^\W{0,3}(\d[\d./-]{4,9}\D{1,8})?\d{1,2}[:.]\d\d\b", re.MULTILINE)
_SPOKEN_LINE = re.compile(r"^(<[^<>\n]{1,30}>|[^\W\d][^:\n]{0,30}:) \S", re.MULTILINE)
_CONTAINERS = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as .xlsx or CSV"),
    **dict.fromkeys((".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst"), "Unpack it first"),
    **dict.fromkeys((".db", ".sqlite", ".crypt14", ".crypt15"), "Export the chats from the app"),
}


def is_metadata(file: InputFile) -> bool:
    """True for what an export keeps beside its messages."""
    return bool(re.fullmatch(_METADATA, file.path.name))


def refusal(file: InputFile, start: str) -> InputError | None:
    if file.path.name.startswith(("._", "~$")):  # macOS metadata, and Excel's lock files.
        return None
    if remedy := _CONTAINERS.get(file.suffix):
        return file.error(f"is a {file.suffix} file, which cannot be read", remedy)
    if file.suffix in (".zip", ".xlsx", ".parquet"):
        problem = "is damaged, cut short or protected by a password"
        return file.error(problem, "Copy or export it again")
    if start.lstrip().startswith("<"):
        for app, marker in _PAGES:
            if re.search(marker, f"/{file.path}\n{start}"):
                problem = f"looks like {app} export in HTML, which cannot be read"
                return file.error(problem, "Export it again, and choose JSON")
    if file.suffix == ".json":  # An edited copy may have a remark above it.
        start = re.sub(r"\A[^\[{]+(?=[\[{])", "", start)
    is_chat = _is_chat_data(start) or (start.lstrip().startswith("<") and re.search(_MARKUP, start))
    is_json = file.suffix == ".json" and (is_chat or (file.named and outline(start)))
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
    if re.search(r"^_chat$|whatsapp", file.path.stem, re.IGNORECASE) and file.suffix == ".txt":
        return file.error("has no line that starts as WhatsApp's do", "Export the chat again", 1)
    if _is_chat_log(start):
        return file.error("looks like a chat log in a format that cannot be read", _CONVERT, 1)
    if file.named:
        remedy = "Give an app's export, a table or Message JSON Lines, or use --format"
        return file.error("is in no known format", remedy, 1 if start else None)
    return None


def _damage(file: InputFile) -> InputError | None:
    """An export can be cut short before the first key that would have given it away."""
    try:
        JsonStream(file, None, Account()).skip()
    except InputError as error:
        return error
    return None


def _is_chat_data(start: str) -> bool:
    """Settings and posts have text too, but no author beside it, and no list of messages."""
    paths = [path for path in outline(start) if "meta" not in path]
    with_text = {path[:-1] for path in paths if path[-1].lower() in _TEXT_KEYS}
    return any(_LIST_KEYS.intersection(parent) for parent in with_text) or any(
        path[:-1] in with_text and re.fullmatch(_AUTHOR_KEY, path[-1]) for path in paths
    )


def _is_chat_log(start: str) -> bool:
    lines = sum(1 for line in start.split("\n") if line.strip())
    speakers = _SPOKEN_LINE.findall(start)
    taking_turns = len(speakers) if len(speakers) >= 2 * len(set(speakers)) else 0
    return max(len(_TIMED_LINE.findall(start)), taking_turns) >= max(3, lines // 5)
