"""Each of the paper's eight families, as a tiny model with its own kind of tokenizer."""

import random

import numpy as np
import pytest

from redshank.tagger import Tagger
from tests.taggers import FAMILIES, WORDS, labelled, listings, tiny_encoder, tiny_tagger

torch = pytest.importorskip("torch")
from redshank.tagger.families import band, canine_states  # noqa: E402
from redshank.tagger.torch_network import TokenNetwork  # noqa: E402
from redshank.train.entities import EntityOptions  # noqa: E402
from redshank.train.entities.pretrained import TaggingEncoder  # noqa: E402


@pytest.fixture(scope="module", params=FAMILIES)
def tagger(request, tmp_path_factory):
    return Tagger.load(tiny_tagger(tmp_path_factory.mktemp(request.param), request.param), 2)


def spans(entities):
    return [(entity.start, entity.end, entity.type) for entity in entities]


def pieces(splitter, text):
    return [text[unit.start : unit.end] for unit in splitter.split(text).units]


def test_it_exports_and_keeps_torchs_f1(tagger):
    dev = tagger.folder.provenance["dev"]
    assert tagger.settings.runtime.startswith("onnx")
    assert dev["strict_f1"] > 0.9
    assert abs(dev["strict_f1"] - dev["torch_strict_f1"]) <= 0.01
    assert tagger.labels == ("Name", "Phone")


def test_an_entity_at_the_end_of_20000_tokens(tagger):
    count = 20_000 if tagger.splitter.definition else 5_500
    filler = " ".join(random.Random(0).choices(WORDS, k=count))
    text = labelled("😀 𝓈ofa ", filler, " call ", ("202-555-0143", "Phone"))
    assert len(tagger.splitter.split(text.text).ids) >= 20_000
    assert spans(tagger.find_many([text.text])[0])[-1:] == spans(text.entities)


def test_a_result_does_not_depend_on_its_neighbours(tagger):
    texts = [text.text for text in listings(6, 2, longest=90)] + ["", " \n", "a", "\u200b\ud83d"]
    together = tagger.tag_many(texts)
    assert together == [tagger.tag_many([text])[0] for text in texts]
    assert together[-4] == together[-3] == together[-1] == ([], 1.0)


def test_units_part_letters_digits_and_symbols(tagger):
    text = "Zoe\u0301:(@jo555 2🔥0️⃣2\n 𝓭𝓮𝓿\u200b 東京 ½"
    assert pieces(tagger.splitter, text) == [
        *["Zoe\u0301", ":", "(", "@", "jo", "555", "2", "🔥", "0️⃣2", "𝓭𝓮𝓿", "東", "京", "½"]
    ]


def test_an_unknown_emoji_hides_no_digits(tagger):
    ids = tagger.splitter.split("202🔥555").ids
    assert ids.count(tagger.splitter.layout.unknown) <= 1 < len(ids) - 1


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_any_text_gives_ordered_units_and_no_special_tokens(tagger, preset):
    pretrained = TaggingEncoder.open(str(tagger.folder.path.with_name("encoder")))
    splitter = pretrained.splitter(EntityOptions(preset=preset), whole_words=False)
    if tokenizer := pretrained.tokenizer:
        typed = tokenizer.all_special_tokens
        special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    else:
        typed, special = "\ue000\ue001", {0, 0xE000, 0xE001}
    parts = [*typed, *"a5 \n\t\0é😀ﬁ▁\u0301\ud800\u200d", "sofa"]
    rng = random.Random(0)
    for _ in range(40):
        text = "".join(rng.choices(parts, k=8))
        tokens = splitter.split(text)
        assert not special & set(tokens.ids)
        edges = [edge for unit in tokens.units for edge in (unit.start, unit.end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
        found = pieces(splitter, text)
        assert all(piece and piece == piece.strip() for piece in found)
        assert "".join(found).count("5") == text.count("5")


@pytest.mark.parametrize("family", ["canine", "gpt2", "longformer"])
def test_a_rewritten_family_computes_the_same(tmp_path, family):
    pretrained = TaggingEncoder.open(tiny_encoder(tmp_path, family))
    original, network = pretrained.load_encoder(), TokenNetwork.around(pretrained.load_encoder(), 1)
    network.eval()
    for length in (3, 21, 22, 40, *([127, 150] if family == "canine" else [])):
        ids = torch.randint(8, 200, (1, length), generator=torch.Generator().manual_seed(length))
        mask = torch.ones_like(ids)
        if family == "canine":
            padded = (torch.nn.functional.pad(part, (0, 256 - length)) for part in (ids, mask))
            expected = original(*padded)[0][:, :length]
            found = canine_states(network.encoder, ids, mask)
        else:
            expected = original(ids)[0]
            seen = band(mask, network.reach) if network.reach else mask
            found = network.encoder(ids, attention_mask=seen)[0]
        assert torch.allclose(found, expected, atol=1e-4)


def test_padding_in_training_changes_no_logits(tagger):
    pretrained = TaggingEncoder.open(str(tagger.folder.path.with_name("encoder")))
    network = TokenNetwork.around(pretrained.load_encoder(), 2).eval()
    rows = [list(range(8, 8 + length)) for length in (3, 9, 10, 30)]
    for row, logits in zip(rows, network.run_many(rows), strict=True):
        assert np.allclose(logits, network.run_many([row])[0], atol=1e-4)
