from dataclasses import replace

from redshank.corpora.labelled import labelled_chats
from redshank.corpora.seen import SEEN, Overlap, Seen
from redshank.models.folder import write_model_folder
from tests.chat.talk import everyday, said


def test_a_folder_names_shared_keys_and_copied_text_and_holds_neither(tmp_path):
    train = everyday(6, ["marguerite", "bartholomew"], "kitchen") + said("x", ["hi"], "short")
    record = Seen.of(labelled_chats(train)).to_bytes()
    about = {"kind": "stream", "name": "m", "labels": [], "settings": {}, "provenance": {}}
    folder = write_model_folder(tmp_path / "m", {SEEN: record}, **about)
    assert not any(word in record for word in (b"marguerite", b"kitchen", b"match"))
    test = [
        *said("p", ["something new"], "kitchen"),
        *(replace(each, text=each.text.upper()) for each in everyday(6, "qr", "copy")),
        *said("marguerite", ["hi"], "fresh"),
    ]
    overlap = Seen.in_folder(folder).overlap(labelled_chats(test))
    assert overlap == Overlap(["kitchen", "copy"], ["marguerite"])
    assert Seen.in_folder(write_model_folder(tmp_path / "bare", {}, **about)) is None
