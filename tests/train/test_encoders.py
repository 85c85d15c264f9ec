import json

import pytest

pytest.importorskip("torch")

from redshank.errors import ModelError
from redshank.train.chat.papers.window_network import load_pretrained
from redshank.train.entities.pretrained import TaggingEncoder


@pytest.mark.parametrize("load", [TaggingEncoder.open, lambda name: load_pretrained(name, 50)])
def test_an_encoders_own_code_is_never_run_or_offered(tmp_path, monkeypatch, load):
    asked = []
    monkeypatch.setattr("builtins.input", lambda prompt: asked.append(prompt) or "n")
    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": own}))
    (tmp_path / "own.py").write_text("raise AssertionError")
    with pytest.raises(ModelError, match="custom code"):
        load(str(tmp_path))
    assert not asked
