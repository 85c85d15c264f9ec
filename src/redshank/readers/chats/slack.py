"""A Slack workspace's export: a folder for each conversation, with a file for each day."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from redshank.readers.account import DELETED, SYSTEM
from redshank.readers.chats import gaps
from redshank.readers.chats.drafts import Draft, Export, Thread, from_epoch
from redshank.readers.chats.format import ExportFormat, title_of
from redshank.readers.chats.slack_text import files_of, words_of
from redshank.readers.decoding import without_surrogates
from redshank.readers.files import InputFile
from redshank.readers.hyperlinks import with_target
from redshank.readers.jsonstream import keys_under, mapping, string

_USERS = ("users.json", "org_users.json")
_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")
_DAY = r"\d{4}-\d\d-\d\d\.json"
_NOTICE = (
    r"(?:channel|group)_(?:join|leave|topic|purpose|name|(?:un)?archive|convert_to_\w+"
    r"|posting_permissions)|(?:un)?pinned_item|bot_(?:add|remove|enable|disable)|reminder_add"
    r"|joiner_notification\w*|huddle_thread|sh_room_created|tabbed_canvas_updated"
)
_BEFORE = ("original", "previous", "previous_message")
_ABOUT = ("user", "bot_id", "username", "user_profile", "bot_profile", "thread_ts")
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}


@dataclass(slots=True)
class _Workspace:
    """Its lists of users and channels may be read after the messages, or be missing."""

    export: Export
    names: dict[str, str] = field(default_factory=dict)
    folders: dict[str, Thread] = field(default_factory=dict)

    def thread(self, folder: str) -> Thread:
        return self.folders.setdefault(folder, Thread(self.export, without_surrogates(folder)))

    def resolve(self, author: str | None, name: str | None, text: str) -> tuple[str | None, str]:
        # One pass, so that what a sender typed as `&lt;@U1&gt;` or `&amp;lt;` is not read twice.
        text = re.sub(r"<([^<>|]*)(?:\|([^<>]*))?>|&(?:amp|lt|gt);", self._markup, text)
        return self.names.get(author or "") or name, text

    def _markup(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return _ESCAPES[match[0]]
        target, label = _unescaped(match[1]), _unescaped(match[2] or "")
        if target.startswith(("@", "#")):
            return target[0] + (self.names.get(target[1:]) or label or target[1:])
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        return with_target(label, target) if ":" in target else _unescaped(match[0])


class Slack(ExportFormat):
    name = "slack"
    app = "Slack"
    order = 450
    comes_in_parts = True

    def recognises(self, file: InputFile, start: str) -> bool:
        keys = keys_under(start, "[")
        if file.path.name in _USERS:
            return "id" in keys and bool(keys & {"profile", "real_name", "name"})
        if file.path.name in _LISTS:
            return "id" in keys and bool(keys & {"members", "name"}) and "messages" not in keys
        return "ts" in keys and bool(keys & {"type", "user", "bot_id"})

    @cached_property
    def _workspaces(self) -> dict[PurePosixPath, _Workspace]:
        return {}

    def _workspace(self, root: PurePosixPath) -> _Workspace:
        if root not in self._workspaces:
            workspace = self._workspaces[root] = _Workspace(Export(self.name))
            workspace.export.resolve = workspace.resolve
        return self._workspaces[root]

    def drafts(self, file: InputFile) -> Iterator[tuple[Thread, Draft]]:
        path, rows = file.path, self.json(file).rows()
        if path.name in (*_USERS, *_LISTS):
            workspace = self._workspace(path.parent)
            for _, row in rows:
                _learn(workspace, row, is_user=path.name in _USERS)
            return
        if re.fullmatch(_DAY, path.name):
            thread = self._workspace(path.parent.parent).thread(path.parent.name or "Slack chat")
        else:  # Renamed, so its folder says nothing.
            thread = self._workspace(path).thread(title_of(file))
        for line, row in rows:
            if re.fullmatch(_NOTICE, string(row.get("subtype"))):
                self.account.left_out[SYSTEM] += 1
            else:
                for draft in _drafts(line, row):
                    yield thread, draft


def _learn(workspace: _Workspace, row: dict[str, Any], *, is_user: bool) -> None:
    id_, name = string(row.get("id"))[:200], string(row.get("name"))
    workspace.names[id_] = _name(mapping(row.get("profile")), row) if is_user else name
    for folder in () if is_user else filter(None, (name, id_)):
        thread = workspace.thread(folder)
        thread.id = id_ or None
        # An id is unique only within its workspace, which an export does not name.
        if created := string(row.get("created")):
            thread.identity = f"{id_} {created} {string(row.get('creator'))}"


def _name(*records: dict[str, Any]) -> str:
    keys = ("display_name", "real_name", "username", "name")
    return next(filter(None, (string(each.get(key)) for key in keys for each in records)), "")


def _drafts(line: int, event: dict[str, Any]) -> Iterator[Draft]:
    """A record of an edit or a deletion may be the only place where a wording survives."""
    if event.get("subtype") not in ("message_changed", "message_deleted"):
        yield _draft(line, event)
        return
    before = mapping(next(filter(None, map(event.get, _BEFORE)), None))
    after = mapping(event.get("message")) or event
    times = (event.get("original_ts"), before.get("ts"), event.get("deleted_ts"), after.get("ts"))
    id_ = next(filter(None, map(string, times)), "")
    # An administrator can edit or delete another's message.
    about = {key: row[key] for row in (event, after, before) for key in _ABOUT if row.get(key)}
    at = from_epoch(event.get("ts")).at or 1
    old, new = (_draft(line, {**row, **about, "ts": id_}) for row in (before, after))
    is_deletion = event["subtype"] == "message_deleted" or new.gap == DELETED
    if is_deletion:
        yield new._replace(text="", gap=DELETED, order=at)
        old = old if old.text else new
        old = old._replace(extras={**(old.extras or {}), "deleted": True})
    if old.text:
        yield old._replace(gap=None, order=at, edits=id_, edited=at - 1)
    if not is_deletion:
        yield new._replace(gap=None, order=at, edits=id_, edited=at)


def _draft(line: int, row: dict[str, Any]) -> Draft:
    comment = mapping(row.get("comment"))
    if comment.get("comment"):  # Its `text` repeats the comment, after Slack's own words.
        author = comment.get("user") or row.get("user")
        row = {**row, "user": author, "text": comment["comment"], "file": None, "files": None}
    (text, extras), gap = words_of(row), None
    if row.get("subtype") == "tombstone":
        text, gap = "", DELETED
    elif files := files_of(row):
        gap = gaps.kind_of_file(string(files[0].get("name")), string(files[0].get("mimetype")))
    elif row.get("attachments") and not text:
        gap = gaps.ATTACHMENT
    id_, parent = string(row.get("ts")), string(row.get("thread_ts"))
    name = _name(mapping(row.get("user_profile")), mapping(row.get("bot_profile")))
    return Draft(
        line,
        text,
        string(row.get("user") or row.get("bot_id")) or None,
        name or string(row.get("username")),
        from_epoch(id_),
        id_,
        parent if parent != id_ else None,
        gap,
        extras=extras,
        edited=from_epoch(mapping(row.get("edited")).get("ts")).at or 0,
    )


def _unescaped(text: str) -> str:
    return re.sub("&(?:amp|lt|gt);", lambda match: _ESCAPES[match[0]], text)
