import json

import pytest

from redshank import ModelError
from redshank.models.folder import (
    BUILT_IN,
    MANIFEST,
    NETWORK,
    TOKENIZER,
    ModelFolder,
    write_model_folder,
)


def write(path, network=b"net", **changes):
    about = {"kind": "signs", "name": "tiny", "labels": ["age"], "settings": {}, "provenance": {}}
    return write_model_folder(path, {NETWORK: network, TOKENIZER: b"{}"}, **about | changes)


def test_a_changed_file_is_refused(tmp_path):
    folder = write(tmp_path / "model")
    assert folder.read(NETWORK) == b"net"
    (folder.path / NETWORK).write_bytes(b"other")
    with pytest.raises(ModelError, match="has changed"):
        folder.read(NETWORK)


def test_a_missing_newer_or_other_model_is_named_as_such(tmp_path):
    with pytest.raises(ModelError, match="no readable manifest"):
        ModelFolder.open(tmp_path, "signs")
    manifest = write(tmp_path / "model").path / MANIFEST
    with pytest.raises(ModelError, match='of kind "signs"'):
        ModelFolder.open(manifest.parent, "entities")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 3}))
    with pytest.raises(ModelError, match="Upgrade"):
        ModelFolder.open(manifest.parent, "signs")


def test_the_version_follows_weights_and_thresholds(tmp_path):
    versions = [
        write(tmp_path / "model").version,
        write(tmp_path / "model", b"retrained").version,
        write(tmp_path / "model", settings={"threshold": 1}).version,
    ]
    assert len(set(versions)) == 3
    assert write(tmp_path / "copy").version == versions[0]


def test_a_failed_write_leaves_the_old_model(tmp_path):
    write(tmp_path / "model")
    with pytest.raises(TypeError):
        write(tmp_path / "model", b"new", provenance={"not JSON": object()})
    assert ModelFolder.open(tmp_path / "model", "signs").read(NETWORK) == b"net"
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_folder_of_other_files_is_not_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="other files"):
        write(tmp_path)


def test_the_built_in_models_fit_in_50_mb():
    assert sum(file.stat().st_size for file in BUILT_IN.rglob("*") if file.is_file()) <= 50e6
