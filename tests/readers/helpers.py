import io
import json
import zipfile

from redshank.readers import Reading, ReadOptions


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_all(*paths, **options):
    reading = Reading(paths, ReadOptions(**options))
    return [message for message, _ in reading], reading.account


def said(messages):
    return [(each.author_name or each.author, each.time, each.text) for each in messages]


def texts(messages):
    return [message.text for message in messages]


def json_lines(*texts, conversation="c"):
    rows = ({"conversation": conversation, "author": "a", "text": text} for text in texts)
    return "".join(json.dumps(row) + "\n" for row in rows)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()
